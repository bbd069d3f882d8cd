"""Open folders, zip archives, files, stdin and data frames, and keep track of the files that were read."""

import re
import shutil
import sys
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from ladder_audit.errors import LadderError, unknown
from ladder_audit.files import absolute
from ladder_audit.log.digests import digest_file
from ladder_audit.log.find.source import Source
from ladder_audit.log.log import Origin
from ladder_audit.log.options import ReadOptions
from ladder_audit.log.read import size_limits
from ladder_audit.log.read.formats import PACKED_SUFFIXES, SUFFIXES, read_file
from ladder_audit.log.read.sheet import Sheet, from_frame
from ladder_audit.log.read.sources import STDIN, LogSource, as_path, as_polars
from ladder_audit.log.recognize.parsing import Reading
from ladder_audit.log.recognize.vocabulary import squeeze


class Opener:
    """Labels are relative to `root`. What is unpacked lasts until `scratch` is closed."""

    def __init__(self, options: ReadOptions, root: Path | None, scratch: ExitStack) -> None:
        self._options, self._root, self._scratch = options, root, scratch
        self._digests: dict[Path, Future[str]] = {}
        self._labels: dict[Path, str] = {}
        self.only_files = True

    def register(self, path: Path) -> str:
        """Start on a file's digest, and give the name by which its rows are cited."""
        place = absolute(path)
        self._labels[place] = self._label(path)
        if path.is_file():
            self._digests[place] = digest_file(path)
        else:
            self.only_files = False
        return self._labels[place]

    def origin(self, readings: Sequence[Reading]) -> Origin:
        digests = {self._labels[place]: digest.result() for place, digest in self._digests.items()}
        kept = ("map", "columns", "sheet", "query", "date_format", "encoding", "blank_result")
        given = {name: one for name in kept if (one := getattr(self._options, name)) != getattr(ReadOptions(), name)}
        paths = {label: place for place, label in self._labels.items()}
        # Two attached files from different folders can share a name.
        is_whole = self.only_files and len(digests) == len(self._digests)
        return Origin(digests if is_whole else None, paths, given, readings)

    def open(self, given: LogSource, name: str = "games") -> Source:
        """`name` is for what has none of its own."""
        if isinstance(given, Mapping):
            members = [self.open(one, key) for key, one in given.items()]
            for key, member in zip(given, members, strict=True):
                member.name = key
            return Source(name, "the dict of tables", lambda: members, is_folder=True)
        path = as_path(given)
        if path is None:
            self.only_files = False
            return Source(name, f"<{name}>", lambda: from_frame(as_polars(given), f"<{name}>", "data frame"))
        if path == STDIN:
            return self._stdin(name)
        if not path.exists():
            return self._cited_sheet(path)
        return self._path(path, None)

    def _label(self, path: Path) -> str:
        place, root = absolute(path), self._root
        label = place.relative_to(root).as_posix() if root and place.is_relative_to(root) else path.name
        return label.encode(errors="replace").decode()

    def _path(self, path: Path, label: str | None) -> Source:
        """A `label` is given for what was unpacked, since its path means nothing to the user."""
        name = _unpacked_name(path).stem
        if path.is_dir():
            return Source(name, label or str(path), lambda: self._folder(path, label), path, is_folder=True)
        shown = label or self._label(path)
        if _is_archive(path):
            return Source(name, shown, lambda: self._archive(path, label or self.register(path)), path, is_folder=True)
        return Source(name, shown, lambda: self._file(path, label or self.register(path)), path)

    def _folder(self, folder: Path, label: str | None) -> list[Source]:
        files = sorted(path for path in folder.iterdir() if _is_data_file(path) and not _is_paperwork(path))
        return [self._path(path, label and f"{label}/{path.name}") for path in files]

    def _file(self, path: Path, label: str) -> Sheet | list[Source]:
        sheets = read_file(path, label, self._options.encoding)
        if not sheets:
            raise LadderError(f"{label}: it holds no table. Export it again.")
        return sheets[0] if len(sheets) == 1 else list(map(Source.of_sheet, sheets))

    def _archive(self, path: Path, label: str) -> list[Source]:
        folder = self._temporary_folder()
        try:
            with zipfile.ZipFile(path) as archive:
                size_limits.check_unpacked(label, path.stat().st_size, sum(one.file_size for one in archive.infolist()))
                archive.extractall(folder, [name for name in archive.namelist() if not name.startswith("__MACOSX/")])
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
            raise LadderError(f"{label}: cannot be unpacked ({error}). Unpack it yourself, and load that.") from error
        # A folder that was zipped whole is the only thing in its archive.
        while not any(map(_is_data_file, folder.iterdir())) and len(inner := [*folder.glob("*/")]) == 1:
            folder, label = inner[0], f"{label}/{inner[0].name}"
        return self._folder(folder, label)

    def _stdin(self, name: str) -> Source:
        """Through a file, since most formats are not read from start to end."""
        path = self._temporary_folder() / name
        with path.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        self.only_files = False
        return self._path(path, "<stdin>")

    def _temporary_folder(self) -> Path:
        return Path(self._scratch.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))

    def _cited_sheet(self, path: Path) -> Source:
        """`club.xlsx[Start]` is one sheet, named as its rows are cited."""
        cited = re.fullmatch(r"(.+)\[(.+)\]", str(path))
        if cited and Path(cited[1]).is_file():
            return self._path(Path(cited[1]), None).sheet_named(cited[2])
        siblings = [sibling.name for sibling in path.parent.iterdir()] if path.parent.is_dir() else []
        remedy = unknown("file", path.name, siblings).suggestion or "Check the path."
        raise LadderError(f"{path}: no such file or folder. {remedy}")


def _is_archive(path: Path) -> bool:
    """Workbooks are zip archives too. A store is not opened, since closing it would let go of a load's lock."""
    try:
        if path.suffix == ".duckdb" or not path.is_file() or not zipfile.is_zipfile(path):
            return False
        with zipfile.ZipFile(path) as archive:
            return {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}.isdisjoint(archive.namelist())
    except (zipfile.BadZipFile, OSError):
        return False  # reported when it is read


def _is_data_file(path: Path) -> bool:
    return not path.name.startswith((".", "~$")) and path.is_file() and _unpacked_name(path).suffix.lower() in SUFFIXES


def _is_paperwork(path: Path) -> bool:
    """A readme, a license or an earlier audit, all of which are often kept with a log."""
    if squeeze(_unpacked_name(path).stem) in ("readme", "license"):
        return True
    if path.suffix != ".json":
        return False
    try:
        with path.open("rb") as file:
            return b'"name": "ladder-audit"' in file.read(200)
    except OSError:
        return False


def _unpacked_name(path: Path) -> Path:
    return Path(path.stem if path.suffix.lower() in PACKED_SUFFIXES else path.name)
