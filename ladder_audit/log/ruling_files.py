"""Append a ruling to where a log is kept. A keeper's own files are never rewritten."""

import codecs
import csv
from pathlib import Path

import polars as pl

from ladder_audit.bundled import is_bundled
from ladder_audit.errors import LadderError
from ladder_audit.files import cannot_write
from ladder_audit.frames import as_csv
from ladder_audit.log.find.choosing import RULINGS_ENDING, rulings_beside
from ladder_audit.log.log import Log
from ladder_audit.log.store.appending import load_into
from ladder_audit.log.store.file_format import open_store
from ladder_audit.messages import option

COLUMNS = ("at", "decision", "finding", "ladder", "player", "game_id", "penalty", "note")
_HEADER = ",".join(COLUMNS)


def append(log: Log, cells: dict[str, str | None], to: Path | None) -> tuple[Path, bool]:
    """The file that now holds it, and whether it is new there. `to` is where the log is, if not where it was read."""
    home = to or log.origin.source
    if home is None or is_bundled(home):
        what = "is a sample that came with the package" if home else "was not read from a file"
        raise LadderError(f"this log {what}. Say where to keep the ruling with " + option("to") + ".")
    row = pl.DataFrame([cells], dict.fromkeys(COLUMNS, pl.String))
    with open_store(home) as store:
        stored: pl.DataFrame | None = None
        if store:
            stored = store.select("from rulings") if "rulings" in store.tables else row.clear()
    if stored is not None:
        kept = as_csv(stored.select(pl.coalesce(f"^{name}$", None).alias(name) for name in COLUMNS))
        if is_new := _is_new(row, kept):
            load_into(home, [], {"rulings": row}, {})
        return home, is_new
    encoding = log.origin.options.get("encoding", "utf-8")
    files = _files(log, home, given=to is not None)
    try:
        file = next((file for file in files if not file.exists() or _has_our_header(file, encoding)), None)
        if file is None:
            raise LadderError(
                f"{files[-1]} does not begin with the line {_HEADER}, so no ruling can be added to it. Add the row "
                "yourself, or save it as CSV in UTF-8 with those columns."
            )
        return file, _add_line(file, row, encoding)
    except OSError as error:
        raise cannot_write(files[0], error) from error
    except UnicodeEncodeError as error:
        raise LadderError(f"{home}: the ruling cannot be written ({error}). Give " + option("to") + ".") from error


def _is_new(row: pl.DataFrame, kept: str) -> bool:
    """`kept` is CSV. The hour does not tell two rulings apart, and nor does the day if they are on a finding.

    Another note makes another ruling only at another time and with no penalty, or mending a note would punish twice.
    """
    day = 0 if row["finding"].count() else len("2024-03-09")
    (when, *wanted, why), *others = (cells for cells in csv.reader([_line(row), *kept.splitlines()]) if len(cells) > 1)
    return not any(
        (at[:day], rest) == (when[:day], wanted) and (note == why or at == when or row["penalty"].count())
        for at, *rest, note in others
    )


def _line(row: pl.DataFrame) -> str:
    return as_csv(row).partition("\n")[2]


def _files(log: Log, home: Path, *, given: bool) -> list[Path]:
    """Those that a later load will read, best first."""
    read = (log.origin.paths.get(one.file) for one in log.origin.readings if one.table == "rulings" and not given)
    files = [file for file in read if file and file.suffix.lower() == ".csv"]
    if home.is_dir():
        return [*files, home / "rulings.csv", home / f"added{RULINGS_ENDING}"]
    if home.name.lower().endswith(RULINGS_ENDING.lstrip(".")):
        return [home]
    if not home.exists():
        raise LadderError(f"{home}: no such log. Give its folder, file or store, or a new file named rulings.csv.")
    return [*files, rulings_beside(home)]


def _has_our_header(file: Path, encoding: str) -> bool:
    """And is still in the encoding that will be added to it."""
    try:
        return file.read_bytes().decode(encoding).lstrip("\ufeff").splitlines()[:1] in ([], [_HEADER])
    except UnicodeError:
        return False


def _add_line(file: Path, row: pl.DataFrame, encoding: str) -> bool:
    """In one write at the end of the file, so that two admins cannot lose each other's rulings."""
    _line(row).encode(encoding)  # or fail before a file is made
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a+", encoding=encoding, newline="") as stream:
        stream.seek(0)
        kept = stream.read()
        if not _is_new(row, kept):
            return False
        mark = "\ufeff" if not kept and codecs.lookup(encoding).name == "utf-8" else ""  # or Excel garbles names
        start = f"{mark}{_HEADER}\n" if not kept.strip("\ufeff") else "" if kept.endswith("\n") else "\n"
        stream.write(start + _line(row))
    return True
