"""Tell a file's format from its content, and hand it to that format's reader."""

from pathlib import Path

from ladder_audit.errors import LadderError
from ladder_audit.log.read import binary, csv_files, json_records, pgn, workbook
from ladder_audit.log.read.sheet import Sheet
from ladder_audit.log.read.text_files import HEAD, read_text

SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson", ".pgn"}
SUFFIXES |= {".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".duckdb", ".db", ".sqlite", ".sqlite3"}
PACKED_SUFFIXES = (".gz", ".bz2", ".zst")


def read_file(path: Path, label: str, encoding: str | None) -> list[Sheet]:
    """A file's sheets. Its suffix is not consulted, since it is often wrong. `label` is what messages call it."""
    try:
        start = binary.first_bytes(path)
        if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return workbook.read_workbook(path, label)
        if start.startswith(b"PAR1"):
            return [binary.read_parquet(path, label)]
        if start.startswith(b"SQLite format 3"):
            return binary.read_sqlite(path, label)
        return binary.read_duckdb(path, label) if binary.is_duckdb(path) else _read_text_file(path, label, encoding)
    except OSError as error:
        raise LadderError(f"{label}: cannot be read ({error.strerror or error}). Check its path and rights.") from error


def _read_text_file(path: Path, label: str, encoding: str | None) -> list[Sheet]:
    content, encoding, warnings = read_text(path, label, encoding)
    head = content[:HEAD].decode(errors="ignore")
    if head.lstrip().lower().startswith(("<!doctype html", "<html")):  # often a failed download's error page
        raise LadderError(f"{label}: this is a web page. Export the log again, as CSV or xlsx.")
    if pgn.PGN_START.search(head[:8192]):
        sheets = [pgn.read_pgn(str(content, "utf-8"), label)]
    elif json_records.JSON_START.match(head):
        sheets = json_records.read_json(str(content, "utf-8"), label)
    else:
        sheets = [csv_files.read_delimited(content, head, label)]
    for sheet in sheets:
        sheet.notes["encoding"] = encoding
        sheet.warnings += warnings
    return sheets
