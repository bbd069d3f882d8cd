"""Read Parquet, SQLite and DuckDB files. All are opened read-only."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path, PurePath
from urllib.parse import quote

import polars as pl

from ladder_audit.errors import LadderError
from ladder_audit.log.database import open_database, quoted, table_names
from ladder_audit.log.read import size_limits
from ladder_audit.log.read.sheet import Sheet, from_frame, from_records


def read_parquet(path: Path, label: str) -> Sheet:
    import pyarrow.parquet  # type: ignore[import-untyped, unused-ignore]

    try:
        # Arrow reports a damaged file as an error, where Polars may panic.
        with pyarrow.parquet.ParquetFile(path) as file:
            size_limits.check_columns(label, file.metadata.num_columns)
            groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
            size_limits.check_unpacked(label, path.stat().st_size, sum(group.total_byte_size for group in groups))
            table = file.read()
        table.validate(full=True)
        # Naming the fields decodes their names, which Polars would take on trust.
        frame = pl.DataFrame(table.rename_columns([field.name for field in table.schema]).replace_schema_metadata())
    except (pyarrow.ArrowException, pl.exceptions.PolarsError, OSError, UnicodeError) as error:
        raise LadderError(f"{label}: the Parquet file is damaged ({error}). Export it again.") from error
    return from_frame(frame, label, "Parquet")


def read_sqlite(path: Path, label: str) -> list[Sheet]:
    sheets = []
    try:
        with closing(sqlite3.connect(sqlite_uri(path.resolve()), uri=True)) as database:
            listing = "select name from sqlite_master where type = 'table' and name not like 'sqlite_%' order by name"
            for (name,) in database.execute(listing).fetchall():
                cursor = database.execute(f"select * from {quoted(name)}")
                headers = [column[0] for column in cursor.description]
                # SQLite types its cells one by one, so a column can mix numbers and text.
                records = (dict(zip(headers, map(_cell, row), strict=True)) for row in cursor)
                sheets.append(from_records(enumerate(records, 1), f"{label}[{name}]", "SQLite", name))
    except (sqlite3.Error, UnicodeError) as error:
        raise LadderError(f"{label}: SQLite cannot read it ({error}). Close other programs, or export it.") from error
    return sheets


def sqlite_uri(path: PurePath) -> str:
    """`Path.as_uri` would give a network share's server as the host, which SQLite refuses."""
    return f"file:{quote(os.fsencode(path), safe='')}?mode=ro"


def _cell(value: object) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value is None else value.hex() if isinstance(value, bytes) else str(value)


def first_bytes(path: Path) -> bytes:
    """Enough to tell a binary format. None are taken from a pipe, which can be read only once."""
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(16)


def is_duckdb(path: Path) -> bool:
    try:
        return first_bytes(path)[8:12] == b"DUCK"
    except PermissionError:  # Windows lets nobody read a database that is being written, and DuckDB will say so
        return path.suffix.lower() == ".duckdb"


def read_duckdb(path: Path, label: str) -> list[Sheet]:
    with open_database(path, read_only=True) as database:
        tables = {name: database.sql(f"from {quoted(name)}").pl() for name in table_names(database)}
    return [from_frame(table, f"{label}[{name}]", "DuckDB", name) for name, table in tables.items()]
