"""`Log`: a loaded log's tables, its names, and where it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from ladder_audit import text
from ladder_audit.cache import once
from ladder_audit.display import Public, presenter
from ladder_audit.errors import unknown
from ladder_audit.log.database import database_of, run_sql
from ladder_audit.log.extent import Extent, measure
from ladder_audit.log.identity.names import Names
from ladder_audit.log.problems import CELL, SOURCE
from ladder_audit.log.recognize.parsing import Reading
from ladder_audit.schemas import models
from ladder_audit.schemas.models import Tables

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@dataclass(frozen=True)
class Origin:
    """What a log was read from, and how. Files go by the names that their rows cite."""

    digests: Mapping[str, str] | None = None  # None if any part was no file
    paths: Mapping[str, Path] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)  # those that were given, and that the Log does not keep
    readings: Sequence[Reading] = ()  # how each sheet's columns were understood
    source: Path | None = None  # the first file or folder that was given


@dataclass(frozen=True)
class Batch:
    """What a log that holds only some ladders' rows knows of the log that it was taken from."""

    has: frozenset[str]
    begins: datetime | None
    ladders: tuple[str, ...]  # those whose rows it holds
    extent: Extent
    # Only where one ladder was asked for: the store that has the others, and the time of their last game or event.
    store: Path | None = None
    ends: datetime | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Log(Public):
    """Validated tables, each a Polars frame and a DuckDB table over the same memory. Made by `load`."""

    _tables: dict[str, pl.DataFrame]
    names: Names
    """The players and ladders, with the Enum types that their columns have."""
    tz: str
    order: str
    rejected: pl.DataFrame
    """One row for each row left out by `skip_bad_rows`, with its problem and its cells.

    Columns:
        table, file, line: Where the row is.
        column, value, problem, remedy: As in `BadRowsError.problems`. Several are joined by ` | `.
        row: Its cells, as JSON.
        ladder, at, until: Its ladder, and its first and last time, where those could be read.
    """
    warnings: Sequence[str] = ()
    folder: Path | None = None
    """What the `source_file` of each row is relative to."""
    origin: Origin = field(default_factory=Origin)
    """The files that it was read from, and how they were read."""
    batch: Batch | None = None
    """Set if the log holds the rows of just the `batch.ladders`."""
    source_cells: pl.DataFrame = field(default_factory=pl.DataFrame)
    """For each game, the cells of its recognized columns as they were written, under their headers."""

    _internal = ("origin", "batch", "source_cells", "with_tables")

    @property
    def tables(self) -> list[str]:
        """The tables that were given. An empty table says that nothing happened; a missing one says nothing."""
        return list(self._tables)

    @property
    def games(self) -> pl.DataFrame:
        """One row for each game, as it was logged. Corrections apply at replay.

        Columns:
            ladder, game_id, started_at, ended_at, player1, player2, result: Always there.
            id_occurrence: If ids were generated, how many games like this one came before it.
            The rest: As in `table`.
        """
        return self._tables["games"]

    @cached_property
    def ladders(self) -> list[str]:
        return self.names.ladders.categories.to_list()

    @property
    def players(self) -> list[str]:
        """Everyone whom the log names, in order of name."""
        return self.names.players.categories.to_list()

    @property
    def incomplete(self) -> bool:
        return not self.rejected.is_empty()

    def table(self, name: str) -> pl.DataFrame:
        """A table with the columns that it was given, or an empty one if the log has none.

        Columns:
            Those of the table's schema that the log gave, and always `ladder`. Unknown ones are kept.
            <time>_precision: `day`, `month` or `year`, where a time is known no better.
            <player>_as_written: The log's own spelling, where it differs from the player's name.
            source_file, source_line: Where the row was read.
        """
        if name not in models.MODELS:
            raise unknown("table", name, models.MODELS)
        return self._tables[name] if name in self._tables else self.scan(name).collect()

    def scan(self, name: str) -> pl.LazyFrame:
        """A table with every column of its schema, blank where the log lacks it."""
        if name not in self._scans:
            schema = models.column_dtypes(name, self.names.players, self.names.ladders)
            given = self._tables[name] if name in self._tables else pl.DataFrame(schema=schema)
            blanks = (pl.lit(None, dtype).alias(column) for column, dtype in schema.items() if column not in given)
            self._scans[name] = given.lazy().with_columns(blanks)
        return self._scans[name]

    @cached_property
    def _scans(self) -> dict[str, pl.LazyFrame]:
        return {}

    def with_tables(self, **tables: pl.DataFrame) -> "Log":
        """A copy with some tables replaced or added. They are not validated, and must have the log's own types."""
        same_rows = "games" not in tables or tables["games"].select(SOURCE).equals(self.games.select(SOURCE))
        cells = self.source_cells if same_rows else pl.DataFrame()
        return replace(self, _tables=self._tables | tables, source_cells=cells)

    def has(self, need: str) -> bool:
        """Whether the log has a table (`vacations`), or any value in a column (`games.white`); `a|b` for either."""
        if "|" in need:
            return any(map(self.has, need.split("|")))
        if self.batch:
            return need in self.batch.has
        table, _, column = need.partition(".")
        frame = self._tables.get(table)
        return frame is not None and (not column or (column in frame.columns and frame[column].count() > 0))

    def player(self, name: str) -> str:
        """The player whom a name means, in any spelling, alias or former name."""
        names = self.names.players.categories
        found = self.names.find(str(name))
        if found is None:
            raise unknown("player", name, names)
        return found

    def sql(self, query: str, parameters: Sequence[object] | None = None) -> pl.DataFrame:
        """Run DuckDB SQL over the tables and `rejected`. Pass values as `parameters`, for each `?`."""
        return run_sql(self.connection, query, parameters)

    @cached_property
    def connection(self) -> "DuckDBPyConnection":
        """The DuckDB database that `sql` queries, for JupySQL and the like. Changes to it do not change the log."""
        return database_of(sql_tables(self), self.tz)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name}: {frame.height:,}" for name, frame in self._tables.items())
        skipped = f"; incomplete, {text.count(self.rejected.height, 'row')} skipped" if self.incomplete else ""
        return f"<Log of {text.count(len(self.ladders), 'ladder')} ({sizes}){skipped}>"

    def _repr_html_(self) -> str:
        return str(presenter("log").as_html(self))


def sql_tables(log: Log) -> Tables:
    """Every table that SQL sees, also those that the log lacks."""
    return {name: log.table(name) for name in models.MODELS} | {"rejected": log.rejected}


def split_source_cells(tables: Tables) -> tuple[Tables, pl.DataFrame]:
    """The tables without the cells that travel with the games through a load or a store; and those cells."""
    cells = pl.DataFrame([column for column in tables["games"] if column.name.startswith(CELL)])
    return tables | {"games": tables["games"].drop(cells.columns)}, cells.rename(lambda name: name.removeprefix(CELL))


def with_source_cells(log: Log) -> Tables:
    """The reverse of `split_source_cells`."""
    games = log.games.hstack([column.rename(CELL + column.name) for column in log.source_cells])
    return {name: log.table(name) for name in log.tables} | {"games": games}


def every_ladder(log: Log) -> pl.DataFrame:
    """A row for each `ladder`, also those of other batches."""
    return pl.DataFrame({"ladder": pl.Series(log.ladders, dtype=log.names.ladders)})


def own_ladders(log: Log) -> Sequence[str]:
    """The ladders whose rows a log holds: all of them, unless it is a batch."""
    return log.batch.ladders if log.batch else log.ladders


@once
def extent(log: Log) -> Extent:
    """Of a batch, that of the whole log."""
    return log.batch.extent if log.batch else measure(log.scan, log.has)


@once
def first_game_at(log: Log) -> datetime | None:
    """The earliest time of any game, also in other batches."""
    if log.batch:
        return log.batch.begins
    first: datetime | None = log.games.select(pl.min_horizontal(pl.col("started_at", "ended_at").min())).item()
    return first
