"""Find a log's tables in a file, a folder, a workbook, a database or data frames."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path

from ladder_audit import text
from ladder_audit.errors import LadderError, unknown
from ladder_audit.log.digests import digest_file
from ladder_audit.log.log import Origin
from ladder_audit.log.options import ReadOptions, pair_option
from ladder_audit.log.read.formats import SUFFIXES, read_file
from ladder_audit.log.read.sheet import Sheet, from_frame
from ladder_audit.log.read.sources import LogSource, TableSource, absolute, as_path, as_polars
from ladder_audit.log.recognize.header_row import lay_out
from ladder_audit.log.recognize.headers import SAMPLE_ROWS
from ladder_audit.log.recognize.parsing import Reading
from ladder_audit.log.recognize.vocabulary import squeeze
from ladder_audit.messages import option
from ladder_audit.schemas.models import MODELS

# A sheet called Ladder holds the standings or the games, and no rule settings.
_TABLE_NAMES = {name: name for name in MODELS} | {name.removesuffix("s"): name for name in MODELS if name != "ladders"}
_TABLE_NAMES |= {"alias": "aliases", "absences": "vacations"}
_TABLE_NAMES |= dict.fromkeys(("startingorder", "openingorder", "startorder"), "players")
_GAMES_BY_ANOTHER_NAME = ("matches", "match", "results", "gamelog")


class TableFinder:
    """Opens sources, decides which sheet is which table, and keeps track of the files that it has read.

    `adding` says that a source is one of several, and so need hold no games.
    """

    def __init__(self, options: ReadOptions, root: Path | None, warnings: list[str], *, adding: bool) -> None:
        self.options, self.root, self.warnings, self.adding = options, root, warnings, adding
        self.digests: dict[Path, Future[str]] = {}
        self.labels: dict[Path, str] = {}
        self.only_files = True
        self._unread: list[str] = []

    def register(self, path: Path) -> str:
        """Start on a file's digest, and give the name by which its rows are cited."""
        place = absolute(path)
        label = place.relative_to(self.root).as_posix() if self.root and place.is_relative_to(self.root) else path.name
        self.labels[place] = label.encode(errors="replace").decode()
        if path.is_file():
            self.digests[place] = digest_file(path)
        else:
            self.only_files = False
        return self.labels[place]

    def origin(self, readings: Sequence[Reading]) -> Origin:
        digests = {self.labels[place]: digest.result() for place, digest in self.digests.items()}
        kept = ("map", "columns", "sheet", "query", "date_format", "encoding", "blank_result")
        given = {name: value for name in kept if (value := getattr(self.options, name)) != getattr(ReadOptions(), name)}
        paths = {label: place for place, label in self.labels.items()}
        # Two attached files from different folders can share a name.
        is_whole = self.only_files and len(digests) == len(self.digests)
        return Origin(digests if is_whole else None, paths, given, readings)

    def find(self, source: LogSource) -> dict[str, Sheet]:
        """Every table that a source holds."""
        if isinstance(source, Mapping):
            return {name: self.table(name, table) for name, table in source.items()}
        path = as_path(source)
        if path and path.is_dir():
            return self._folder(path)
        if path and self.adding and (table := _TABLE_NAMES.get(_file_key(path), "games")) != "games":
            return {table: self.table(table, path)}
        return self._choose(self._sheets(source, "games"), "games", self.options.sheet)

    def table(self, name: str, source: TableSource) -> Sheet:
        """One table, from a source that was given for it."""
        if name not in MODELS:
            raise unknown("table", name, MODELS)
        sheet, path = self.options.sheet if name == "games" else None, as_path(source)
        if path and not path.exists() and (cited := re.fullmatch(r"(.+)\[(.+)\]", str(path))):
            source, sheet = cited.groups()  # as its rows are cited
        sheets = self._sheets(source, name)
        return self._choose(sheets, name, sheet if len(sheets) > 1 else None, alone=True)[name]

    def _sheets(self, source: TableSource, table: str) -> list[Sheet]:
        path = as_path(source)
        if path is None:
            self.only_files = False
            return [from_frame(as_polars(source), f"<{table}>", "data frame")]
        if not path.exists():
            siblings = [sibling.name for sibling in path.parent.iterdir()] if path.parent.is_dir() else []
            remedy = unknown("file", path.name, siblings).suggestion or "Check the path."
            raise LadderError(f"{path}: no such file or folder. {remedy}")
        label = self.register(path)
        sheets = read_file(path, label, self.options.encoding)
        if not sheets:
            raise LadderError(f"{label}: it holds no table, so there are no {table}. Export it again.")
        return sheets

    def _choose(self, sheets: list[Sheet], table: str, wanted: str | None, *, alone: bool = False) -> dict[str, Sheet]:
        """Sheets named after tables are those tables. A file's only other sheet is `table`."""
        names = [sheet.name or "" for sheet in sheets]
        file = sheets[0].file.removesuffix(f"[{names[0]}]")
        pick = option("sheet", "NAME")
        found: dict[str, Sheet] = {}
        for sheet in sheets:
            name = _TABLE_NAMES.get(_sheet_key(sheet))
            if name and found.setdefault(name, sheet) is not sheet and not (wanted and name == table):
                raise LadderError(f"{file}: both {found[name].name!r} and {sheet.name!r} are {name}. Use " + pick + ".")
        if wanted is not None:
            chosen = [sheet for sheet in sheets if (sheet.name or "").casefold() == wanted.casefold()]
            if not chosen:
                raise unknown(f"sheet in {file}:", wanted, filter(None, names))
            found = {name: sheet for name, sheet in found.items() if sheet is not chosen[0]} | {table: chosen[0]}
        elif len(sheets) == 1 and table not in found:
            found = {table: sheets[0]}
        others = [sheet for sheet in sheets if sheet not in found.values()]
        if table not in found:
            readable = [sheet for sheet in others if self._can_be(table, sheet)]
            likely = readable or [sheet for sheet in others if _sheet_key(sheet) in _GAMES_BY_ANOTHER_NAME] or others
            if len(likely) != 1:
                fault = f"{file}: none of its sheets ({text.some(map(repr, names))}) is named {table}. "
                raise LadderError(fault + "Pick one with " + pick + ".")
            found[table] = likely[0]
            others.remove(likely[0])
        if others and wanted is None and not alone:
            self._unread += [sheet.file for sheet in others]
        return found

    def _can_be(self, table: str, sheet: Sheet) -> bool:
        try:
            lay_out(table, sheet.slice(0, SAMPLE_ROWS), self.options)
        except LadderError:
            return False
        return True

    def _folder(self, folder: Path) -> dict[str, Sheet]:
        files = sorted(filter(_is_data_file, folder.iterdir()))
        named: dict[str, Path] = {}
        for path in files:
            table = _TABLE_NAMES.get(_file_key(path))
            if table and named.setdefault(table, path) != path:
                raise LadderError(f"{folder}: both {named[table].name} and {path.name} are {table}. Remove one.")
        others = [path for path in files if path not in named.values() and not _is_paperwork(path)]
        found = {}
        if "games" not in named and not (self.adding and named and not others):
            likely = [path for path in others if _file_key(path) in _GAMES_BY_ANOTHER_NAME] or others
            if len(likely) != 1:
                holds = text.some(path.name for path in files) or "no data files"
                raise LadderError(
                    f"{folder}: no games file among what it holds ({holds}). Name one games.csv, or give its path."
                )
            found = self.find(likely[0])
            others.remove(likely[0])
        self._unread += [path.name for path in others]
        for table, path in named.items():
            if path.stat().st_size or table == "games":
                found[table] = self.table(table, path)
            else:
                self.warnings.append(f"{path.name} is empty, without even a header, and was not read")
        return found

    def warn_of_unread(self, read: set[str]) -> None:
        if unread := [name for name in self._unread if name not in read]:
            self.warnings.append(
                f"not read, since not named after a table: {text.some(unread)}. Attach one with "
                + pair_option("tables", {"TABLE": unread[0]})
                + ", where TABLE is players for an opening order, standings for published ones, or one of "
                + ", ".join(name for name in MODELS if name not in ("games", "players", "standings"))
            )


def _is_data_file(path: Path) -> bool:
    return not path.name.startswith((".", "~$")) and path.is_file() and _unzipped(path).suffix in SUFFIXES


def _is_paperwork(path: Path) -> bool:
    """A readme, a license or an earlier audit, all of which are often kept with a log."""
    if _file_key(path) in ("readme", "license"):
        return True
    try:
        with path.open("rb") as file:
            return path.suffix == ".json" and b'"name": "ladder-audit"' in file.read(200)
    except OSError:
        return False


def _sheet_key(sheet: Sheet) -> str:
    """Its name as `_TABLE_NAMES` spells it. Of a list nested in JSON, the last key."""
    return squeeze((sheet.name or "").rpartition(".")[2])


def _file_key(path: Path) -> str:
    return squeeze(_unzipped(path).stem)


def _unzipped(path: Path) -> Path:
    return Path(path.name.lower().removesuffix(".gz"))
