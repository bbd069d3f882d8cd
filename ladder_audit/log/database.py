"""DuckDB connections and queries. They never download anything, and never use the host's time zone."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import polars as pl

from ladder_audit.errors import LadderError
from ladder_audit.files import cannot_write, disk_fault, replacing

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation


# So that DuckDB clients from 1.0 on can open a store.
_PORTABLE = "v1.0.0"
_OPENING = Lock()  # of two threads that open one file at once, one can get it before it is ready to read frames
_LOCKED = re.compile(r"\block\b|another process|already open in", re.IGNORECASE)  # the last two are Windows's words
_DAMAGED = re.compile("corrupt|not a valid|could not read enough bytes|serializ", re.IGNORECASE)


def connect(path: Path | None = None, *, read_only: bool = False, tz: str = "UTC") -> "DuckDBPyConnection":
    import duckdb

    name = str(path.resolve()) if path else ":memory:"  # absolute, or it could be taken for a prefix such as `md:`
    with _OPENING:
        database = duckdb.connect(name, read_only=read_only, config={"storage_compatibility_version": _PORTABLE})
    database.execute("set autoinstall_known_extensions = false")
    with suppress(duckdb.InvalidInputException):  # raised in a notebook without ipywidgets, where it has no bar anyway
        database.execute("set enable_progress_bar = false")
    database.execute("set global TimeZone = ?" if path is None else "set TimeZone = ?", [tz])  # global is for cursors
    return database


def sandbox(tz: str) -> "DuckDBPyConnection":
    """For SQL that came with a log or a rule file. It sees only what it is handed: no file, network or variable."""
    database = connect(tz=tz)
    database.execute("set temp_directory = ''")  # which would stay open to it
    database.execute("set threads = 1")  # so that rows come in the same order every time
    database.execute("set enable_external_access = false")
    database.execute("set lock_configuration = true")
    return database


@contextmanager
def open_database(path: Path, *, read_only: bool, known_as: Path | None = None) -> Iterator["DuckDBPyConnection"]:
    """A connection to a file, with DuckDB's errors turned into ones that name a remedy."""
    import duckdb

    try:
        with connect(path, read_only=read_only) as database:
            yield database
    except duckdb.Error as error:
        raise _explained(known_as or path, error) from error


@contextmanager
def new_database(path: Path) -> Iterator["DuckDBPyConnection"]:
    """A database that appears at `path` only once it is whole."""
    with replacing(path) as draft, open_database(draft, read_only=False, known_as=path) as database:
        yield database
        database.execute("checkpoint")  # closing does this too, but would not report a full disk


def _explained(path: Path, error: Exception) -> LadderError:
    """Only signs of damage lead to the advice to build the file again."""
    import duckdb

    reason = str(error).partition("\n")[0]
    if path.exists() and not os.access(path, os.R_OK):
        return LadderError(f"{path}: cannot be read. Check its rights.")
    if disk_fault(error):
        return cannot_write(path, error)
    if _LOCKED.search(str(error)) or isinstance(error, duckdb.ConnectionException):
        return LadderError(
            f"{path} is locked: another process or connection has it open. Close that one, or wait for it to "
            f"finish, and try again. ({reason})"
        )
    if isinstance(error, duckdb.OutOfMemoryException):
        return LadderError(f"{path}: there is too little memory to work on it ({reason}). The file is unharmed.")
    remedy = " Restore it from a copy, or build it anew." if _DAMAGED.search(reason) else ""
    return LadderError(f"{path}: DuckDB cannot use this file ({reason}).{remedy}")


def database_of(tables: Mapping[str, pl.DataFrame], tz: str) -> "DuckDBPyConnection":
    """A database whose tables are views of frames. Unlike registered frames, they are there for its cursors too."""
    database = connect(tz=tz)
    for name, frame in tables.items():
        small = (pl.Int8, pl.Int16, pl.Int32, pl.UInt8, pl.UInt16, pl.UInt32)
        database.from_arrow(frame.with_columns(pl.col(small).cast(pl.Int64))).create_view(name)
    return database


def run_sql(database: "DuckDBPyConnection", query: str, parameters: Sequence[object] | None = None) -> pl.DataFrame:
    """A user's query. A statement that gives no rows gives an empty frame."""
    import duckdb

    try:
        rows = database.sql(query, params=parameters)
        return pl.DataFrame() if rows is None else _as_frame(rows)
    except duckdb.Error as error:
        raise LadderError(f"the query failed: {error}") from error
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise LadderError("the query gives a type that no data frame can hold. Cast that column to varchar.") from error


def _as_frame(rows: "DuckDBPyRelation") -> pl.DataFrame:
    """Polars has no intervals, so they become durations. A month is 30 days."""
    spans = [place for place, kind in enumerate(rows.types) if str(kind) == "INTERVAL"]
    if spans:
        columns = enumerate(map(quoted, rows.columns))
        rows = rows.select(", ".join(f"{'epoch_us' * (n in spans)}(#{n + 1}) as {name}" for n, name in columns))
    found: pl.DataFrame = rows.pl()
    for times in found.select(pl.col(pl.Date), pl.col(pl.Datetime)):  # which Polars would fail to print
        if times.to_physical().abs().is_in([2**31 - 1 if times.dtype == pl.Date else 2**63 - 1]).any():
            raise LadderError(f"the query gives an infinite time in {times.name!r}. Use a date such as 2100-01-01.")
    return found.with_columns(pl.nth(spans).cast(pl.Duration("us")))


def select(query: str, **frames: pl.DataFrame) -> pl.DataFrame:
    """One of our own queries, over frames that go by their keywords. Enums go in as their numbers."""
    with _shared().cursor() as cursor:
        for name, frame in frames.items():
            cursor.register(name, frame.with_columns(pl.col(pl.Enum).to_physical()))
        found: pl.DataFrame = cursor.sql(query).pl()
    return found


@cache
def _shared() -> "DuckDBPyConnection":
    """It holds no tables. Opening a database takes longer than most of these queries."""
    return connect()


def quoted(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def sql_types(table: "DuckDBPyRelation") -> dict[str, str]:
    return dict(zip(table.columns, map(str, table.types), strict=True))


def table_names(database: "DuckDBPyConnection") -> list[str]:
    """Tables only: a view in someone else's file could read anything on this machine."""
    listing = "select table_name from duckdb_tables() where schema_name = 'main' and not temporary order by 1"
    return [name for (name,) in database.execute(listing).fetchall()]
