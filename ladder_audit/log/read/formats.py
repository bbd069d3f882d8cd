"""Tell a file's format from its content, and hand it to that format's reader."""

from collections.abc import Callable
from pathlib import Path

from ladder_audit.errors import LadderError
from ladder_audit.log.read import binary, csv_files, json_records, pgn, workbook
from ladder_audit.log.read.sheet import Sheet
from ladder_audit.log.read.text_files import Text, read_text

SUFFIXES = frozenset(
    (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".ndjson", ".pgn")
)
SUFFIXES |= frozenset((".duckdb", ".db", ".sqlite", ".sqlite3"))


def read_file(path: Path, label: str, encoding: str | None) -> list[Sheet]:
    """A file's sheets. Its suffix is not consulted, since it is often wrong. `label` is what messages call it."""
    try:
        reader = _binary_reader(path) if path.is_file() else None
        if reader:
            return reader(path, label)
        text = read_text(path, label, encoding)
        sheets = _text_reader(text)(text, label)
    except OSError as error:
        raise LadderError(f"{label}: cannot be read ({error.strerror or error}). Check its path and rights.") from error
    for sheet in sheets:
        sheet.notes["encoding"] = text.encoding
        sheet.warnings += text.warnings
    return sheets


def _binary_reader(path: Path) -> Callable[[Path, str], list[Sheet]] | None:
    with path.open("rb") as file:
        head = file.read(16)
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return workbook.read_workbook
    if head.startswith(b"PAR1"):
        return binary.read_parquet
    if head.startswith(b"SQLite format 3"):
        return binary.read_sqlite
    return binary.read_duckdb if binary.is_duckdb(path) else None


def _text_reader(text: Text) -> Callable[[Text, str], list[Sheet]]:
    head = text.head()
    if pgn.looks_like_pgn(head):
        return pgn.read_pgn
    return json_records.read_json if json_records.looks_like_json(head) else csv_files.read_delimited
