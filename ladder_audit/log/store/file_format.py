"""Read and write a store: a DuckDB file with a log's tables, readable by any DuckDB client.

Format 1 has one table for each table of the log, in file order; `rejected`; and `ladder_audit`, whose `key` and
`value` hold `format_version` and the options that shape the data. Times are TIMESTAMP, in UTC. A name stands as
resolved, with its original in `<column>_as_written`, so that a later alias or rename can still apply. Any
`replaced_games` and `replaced_seats` are only for people to read. A column of `games` named `_cell:<header>` has a
recognized column's cells as they were written. A saved audit is a store with its results and `about_audit` added.
`ladder_audit_spellings` only saves time, and may be missing.

Format 2 is the same with a `rulings` table. A store takes that number only with its first ruling, so that a release
which would pass over the penalties refuses it, and still opens any other.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from ladder_audit.errors import LadderError
from ladder_audit.log.database import open_database, quoted, sql_types, table_names
from ladder_audit.log.identity.game_ids import OCCURRENCE
from ladder_audit.log.log import Log, with_source_cells
from ladder_audit.log.problems import REJECTED_SCHEMA, ROW, SOURCE
from ladder_audit.log.read.binary import is_duckdb
from ladder_audit.log.recognize.cells import by_distinct
from ladder_audit.log.recognize.outcomes.endings import termination_of
from ladder_audit.messages import Message, option
from ladder_audit.plugins import refuse_plugin_key
from ladder_audit.schemas import models
from ladder_audit.schemas.models import Tables

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

FORMAT_VERSION = 2
META, ABOUT_AUDIT = "ladder_audit", "about_audit"
_LATER_FIELDS = {
    "responded_at": "TIMESTAMP",
    **dict.fromkeys(("rating1_before", "rating1_after", "rating2_before", "rating2_after"), "DOUBLE"),
}
CACHE, SMALL_CACHE = 256, 64  # megabytes for DuckDB, in work on part of a store
_PER_THREAD = 32  # with less, a large join runs out of memory
_IN_UTC = pl.col(pl.Datetime(time_zone=None)).dt.replace_time_zone("UTC")  # stored times have no zone
WITHOUT_ZONE = pl.col(models.TIME).dt.replace_time_zone(None)


class Store:
    """An open store. A newer format is refused."""

    def __init__(self, database: "DuckDBPyConnection", path: Path) -> None:
        self.database, self.path = database, path
        names = table_names(database)
        self.tables = [name for name in models.MODELS if name in names]
        self.is_saved_audit = ABOUT_AUDIT in names
        self.options = self._options()
        self.types = {name: sql_types(database.table(name)) for name in self.tables}  # by table and column, in SQL
        needed = {name: [*models.required(name), "ladder", *SOURCE] for name in self.tables}
        needed["games"] = [*needed.get("games", ()), "game_id", "started_at", "ended_at"]
        for name, columns in needed.items():
            if lost := [column for column in columns if column not in self.types.get(name, ())]:
                raise altered(path, f"it has no column {name}.{lost[0]}")

    def _options(self) -> dict[str, Any]:
        """Those that shaped its data."""
        meta = dict(self.database.execute(f"select key, value from {META}").fetchall())
        version = str(meta.get("format_version"))
        if not version.isdecimal() or int(version) > FORMAT_VERSION:
            raise LadderError(
                f"{self.path} has store format version {version}, newer than the {FORMAT_VERSION} that this release "
                "reads. Upgrade ladder-audit."
            )
        try:
            given = json.loads(meta["options"])
            options = {name: given[name] for name in ("tz", "order", "exact_names")}
        except (KeyError, TypeError, ValueError) as error:
            raise altered(self.path, error) from error
        refuse_plugin_key([*meta, *given], self.path)
        return options

    def with_stored_options(self, given: dict[str, Any]) -> dict[str, Any]:
        """The store's options fill in those not given. Its times are fixed, so its zone cannot change."""
        if given.get("tz", tz := self.options["tz"]) != tz:
            fault = f"{self.path} was loaded with " + option("tz", tz) + f", not {given['tz']}. "
            remedy = "Leave out " + option("tz") + ", or build a new store. To move only the ladder's midnights, use "
            raise LadderError(fault + remedy + Message('rule_set(…, tz="ZONE").', "--set tz=ZONE."))
        return self.options | given

    def limit_memory(self, megabytes: int = CACHE) -> None:
        """For work on part of a store. Left to itself, DuckDB keeps every block that it has scanned."""
        self.database.execute(f"set threads = {min(os.cpu_count() or 1, megabytes // _PER_THREAD)}")
        self.database.execute(f"set memory_limit = '{megabytes}MB'")

    def select(self, query: str, parameters: Sequence[object] = (), /, **frames: pl.DataFrame) -> pl.DataFrame:
        """A query of ours over the store, and over frames that go by their keywords."""
        with self.database.cursor() as cursor:
            for name, frame in frames.items():
                cursor.register(name, frame.with_columns(WITHOUT_ZONE))
            found: pl.DataFrame = cursor.sql(query, params=parameters).pl()
        return found.with_columns(_IN_UTC)

    def rows(self, name: str, condition: str = "true", **frames: pl.DataFrame) -> pl.DataFrame:
        """Some of a table's rows as they are stored, each with its `rowid` as `ROW`."""
        query = f"select *, rowid::uinteger as {ROW} from {name} where {condition}"
        return self.select(query, **frames).sort(ROW)

    def scan(self, name: str) -> pl.LazyFrame:
        """A table as it is stored, of which only what is asked for is read."""
        import pyarrow  # type: ignore[import-untyped, unused-ignore]
        from polars.io.plugins import register_io_source

        # DuckDB's own `pl(lazy=True)` does the same, but before 2.0 it cannot be read twice.
        def batches(
            columns: list[str] | None, wanted: pl.Expr | None, most: int | None, _: int | None
        ) -> Iterator[pl.DataFrame]:
            with self.database.cursor() as cursor:
                rows = cursor.table(name).select(", ".join(map(quoted, columns or self.types[name])))
                for batch in pyarrow.RecordBatchReader.from_stream(rows if most is None else rows.limit(most)):
                    yield pl.DataFrame(batch).filter(True if wanted is None else wanted)

        schema = self.database.table(name).limit(0).pl().schema
        return register_io_source(batches, schema=schema).with_columns(_IN_UTC)

    def count(self, name: str) -> int:
        return int(self.select(f"select count(*) from {name}").item())

    @cached_property
    def rejected(self) -> pl.DataFrame:
        with self.refusing_if_altered():
            return self.select("from rejected").cast(REJECTED_SCHEMA)

    @cached_property
    def old_columns(self) -> dict[str, str]:
        """New names for the columns of games that a release stored unread, before we had a field of that name."""
        stored = self.types["games"]
        unread = [name for name, ours in _LATER_FIELDS.items() if stored.get(name, ours) != ours]
        if "response" in stored and "issued_at" not in stored:  # ours comes only with that
            unread.append("response")
        return {name: f"{name} (kept)" for name in unread}

    def typed(self, name: str, rows: pl.DataFrame, players: pl.DataType, ladders: pl.DataType) -> pl.DataFrame:
        """Stored rows with the types of a log's table."""
        types = models.column_dtypes(name, players, ladders) | {OCCURRENCE: pl.UInt32()}
        with self.refusing_if_altered():
            rows = rows.rename(self.old_columns, strict=False) if name == "games" else rows
            return rows.cast({column: types[column] for column in rows.columns if column in types})

    def as_written(self, name: str, rows: pl.DataFrame | None = None) -> pl.DataFrame:
        """Stored rows, by default all, as they were before their names were resolved and their ids generated."""
        rows = self.typed(name, self.select(f"from {name}") if rows is None else rows, pl.String(), pl.String())
        written = {column: column.removesuffix("_as_written") for column in rows.columns}
        written = {column: shown for column, shown in written.items() if column != shown}
        with self.refusing_if_altered():
            rows = rows.with_columns(pl.coalesce(column, shown).alias(shown) for column, shown in written.items())
        if OCCURRENCE in rows.columns:  # made again, in case an alias has since merged two players
            rows = rows.with_columns(game_id=pl.when(pl.col(OCCURRENCE).is_null()).then("game_id"))
        if name == "games" and "termination" in rows.columns:  # so that it agrees with the same export read again
            rows = rows.with_columns(termination=by_distinct(rows["termination"], termination_of, pl.String()))
        return rows.drop(*written)

    @contextmanager
    def refusing_if_altered(self) -> Iterator[None]:
        try:
            yield
        except pl.exceptions.PolarsError as error:
            raise altered(self.path, error) from error


@contextmanager
def open_store(path: Path | None, *, read_only: bool = True) -> Iterator[Store | None]:
    """None if there is no path, or the file is no store."""
    try:
        is_database = path is not None and is_duckdb(path)
    except OSError:
        is_database = False  # reported when it is read as an ordinary file
    if path is None or not is_database:
        yield None
        return
    with open_database(path, read_only=read_only) as database:
        yield Store(database, path) if META in table_names(database) else None


def altered(path: Path, sign: object) -> LadderError:
    """The error for a store that something else has changed. `sign` is what showed it."""
    reason = str(sign).partition("\n")[0]
    return LadderError(f"{path}: the store was altered and cannot be read ({reason}). Build it anew.")


def write_store(
    database: "DuckDBPyConnection", log: Log, replaced: Tables | None = None, more: Tables | None = None
) -> None:
    """Write every table anew, in one transaction, so that a load that is killed leaves the store as it was."""
    database.begin()
    for name, frame in (with_source_cells(log) | (more or {})).items():
        write_table(database, name, frame)
    write_records(database, log, replaced or {})
    database.commit()


def write_records(database: "DuckDBPyConnection", log: Log, replaced: Tables) -> None:
    """What a store keeps beside the log's tables. `replaced` rows pile up."""
    options = {"tz": log.tz, "order": log.order, "exact_names": log.names.exact}
    version = FORMAT_VERSION if log.table("rulings").height else 1
    meta = pl.DataFrame({"key": ["format_version", "options"], "value": [str(version), json.dumps(options)]})
    write_table(database, META, meta)
    write_table(database, "rejected", log.rejected)
    for name, rows in replaced.items():
        if rows.height:
            write_table(database, f"replaced_{name}", rows, adding=f"replaced_{name}" in table_names(database))


def write_table(database: "DuckDBPyConnection", name: str, rows: pl.DataFrame, *, adding: bool = False) -> None:
    database.register("incoming", rows.with_columns(WITHOUT_ZONE))
    earlier = f"from {quoted(name)} union all by name " if adding else ""
    database.execute(f"create or replace table {quoted(name)} as {earlier}from incoming")
    database.unregister("incoming")
