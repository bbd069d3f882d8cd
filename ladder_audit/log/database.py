"""DuckDB connections that never download anything and never use the host's time zone."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from ladder_audit.errors import LadderError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


# So that DuckDB clients from 1.0 on can open a store.
_PORTABLE = "v1.0.0"


def connect(path: Path | None = None, *, read_only: bool = False, tz: str = "UTC") -> "DuckDBPyConnection":
    import duckdb

    # An absolute path cannot be taken for one of DuckDB's prefixes, such as `md:`.
    database = duckdb.connect(
        str(path.resolve()) if path else ":memory:",
        read_only=read_only,
        config={"storage_compatibility_version": _PORTABLE},
    )
    database.execute("set autoinstall_known_extensions = false")
    with suppress(duckdb.InvalidInputException):  # raised in a notebook without ipywidgets, where it has no bar anyway
        database.execute("set enable_progress_bar = false")
    database.execute("set TimeZone = ?", [tz])
    return database


def sandbox(tz: str) -> "DuckDBPyConnection":
    """For SQL that came with a log or a rule file. It sees only what it is handed: no file, network or variable."""
    database = connect(tz=tz)
    database.execute("set enable_external_access = false")
    database.execute("set lock_configuration = true")
    return database


@contextmanager
def open_database(path: Path, *, read_only: bool) -> Iterator["DuckDBPyConnection"]:
    """A connection to a file, with DuckDB's errors turned into ones that name a remedy."""
    import duckdb

    try:
        with connect(path, read_only=read_only) as database:
            yield database
    except duckdb.Error as error:
        reason = str(error).partition("\n")[0]
        if "lock" in reason.lower().split() or isinstance(error, duckdb.ConnectionException):
            raise LadderError(
                f"{path} is locked: another process or connection has it open. Close that one, or wait for it to "
                f"finish, and try again. ({reason})"
            ) from error
        raise LadderError(f"{path}: DuckDB cannot use this file ({reason}). Check it, or build it anew.") from error


def quoted(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def read_table(database: "DuckDBPyConnection", name: str) -> pl.DataFrame:
    frame: pl.DataFrame = database.sql(f"select * from {quoted(name)}").pl()
    return frame


def table_names(database: "DuckDBPyConnection") -> list[str]:
    """Tables only: a view in someone else's file could read anything on this machine."""
    listing = "select table_name from duckdb_tables() where schema_name = 'main' and not temporary order by 1"
    return [name for (name,) in database.execute(listing).fetchall()]
