"""Copy a store to Parquet files for an audit in batches, without ever holding its games in memory."""

from pathlib import Path
from typing import Any

import polars as pl

from ladder_audit.log import validation
from ladder_audit.log.database import open_database, quoted, read_table, table_names
from ladder_audit.log.identity import misspellings
from ladder_audit.log.identity.names import Names
from ladder_audit.log.identity.players import resolve_names
from ladder_audit.log.identity.repeated_rows import has_distinct
from ladder_audit.log.log import Log
from ladder_audit.log.problems import PART, REJECTED_SCHEMA, ROW, BadRowsError, Problems
from ladder_audit.log.read.binary import is_duckdb
from ladder_audit.log.store.file_format import IN_UTC, META, altered, as_written, stored_options
from ladder_audit.log.store.partitions import Partitions
from ladder_audit.schemas import models

_LEAST_MEMORY = 2**27  # DuckDB needs about this to copy a table at all


def store_options(path: Path) -> dict[str, Any] | None:
    """The options that a store was loaded with, or None if the file is no store."""
    if not is_duckdb(path):
        return None
    with open_database(path, read_only=True) as database:
        return stored_options(database, path) if META in table_names(database) else None


def partition_store(path: Path, folder: Path, memory: int | None) -> Partitions:
    """Copy a store's tables into `folder`, using about `memory` bytes at most."""
    partitions = Partitions(folder)
    with open_database(path, read_only=True) as database:
        options = stored_options(database, path)
        if memory:
            # More threads would each hold a row group, and wait on each other to keep the rows in order.
            database.execute("set threads = 1")
            database.execute("set memory_limit = ?", [f"{max(memory, _LEAST_MEMORY)}B"])
        tables = [name for name in models.MODELS if name in table_names(database)]
        for name in tables:
            database.sql(f"select * from {quoted(name)}").write_parquet(str(partitions.path(name).resolve()))
        rejected = read_table(database, "rejected").with_columns(IN_UTC)
    try:
        names = _names(partitions, tables, options["exact_names"], path)
        if misspellings.may_be_typed(names):
            names = _with_misspellings(partitions, tables, names)
        partitions.describe(tables, names, rejected.cast(REJECTED_SCHEMA), options["tz"], options["order"])
    except pl.exceptions.PolarsError as error:
        raise altered(path, error) from error
    return partitions


def _distinct(rows: pl.LazyFrame, column: pl.Expr) -> pl.Series:
    return rows.select(column).drop_nulls().unique().collect(engine="streaming").to_series().cast(pl.String)


def _names(partitions: Partitions, tables: list[str], exact: bool, path: Path) -> Names:
    """The same names as a whole load gives, from the distinct spellings alone."""
    shown, written = [], []
    for name in tables:
        rows = partitions.scan(name)
        given = rows.collect_schema()
        for column in (column for column in models.columns_holding(name, "player") if column in given):
            shown.append(_distinct(rows, pl.col(column)))
            differs = f"{column}_as_written" in given
            written.append(_distinct(rows, pl.coalesce(f"{column}_as_written", column)) if differs else shown[-1])
    stored, spellings = pl.concat(shown).unique(), pl.concat(written)
    # The first spelling of a name is the one that is shown, so those that the store shows come first.
    players = spellings.unique().to_frame("player").sort(~pl.col("player").is_in(stored.implode()), "player")
    numbered = {"players": _numbered(players)}
    for name in {"aliases", "events"}.intersection(tables):
        numbered[name] = _numbered(as_written(name, partitions.scan(name).collect()))
    ladders = pl.concat(_distinct(partitions.scan(name), pl.col("ladder")) for name in tables).unique().sort()
    _, names = resolve_names(numbered, pl.Enum(ladders), Problems(), exact)
    if len(strangers := stored.filter(~stored.is_in(names.players.categories.implode()))):
        raise altered(path, f"{strangers.min()!r} is another spelling of a player's name")
    return names


def _with_misspellings(partitions: Partitions, tables: list[str], names: Names) -> Names:
    """The same misspellings as a whole load finds, from who played whom how often."""
    summed = {}
    for name in {"games", "seats", "players", "events", "standings"}.intersection(tables):
        rows = partitions.scan(name)
        given = models.fields(name).keys() & rows.collect_schema()
        named = [column for column in (*models.SEATS, "player") if column in given]
        counts = (
            rows.group_by(*named, *(given & {"ladder", "at"} if name == "standings" else ()))
            .len(misspellings.ROWS)
            .collect(engine="streaming")
        )
        summed[name] = counts.cast(dict.fromkeys(named, names.players))
    return misspellings.with_misspellings(names, misspellings.suggest_aliases(summed, names), summed, Problems())


def _numbered(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_row_index(ROW).with_columns(pl.lit(0, pl.UInt32).alias(PART))


def validate_batch(log: Log, path: Path) -> None:
    """Any DuckDB client can write to a store, so its rows are not taken on trust."""
    problems, tables = Problems(), {name: _numbered(log.table(name)) for name in log.tables}
    for name, frame in tables.items():
        validation.validate(name, frame, problems)
    if (bad_cells := problems.frame([])).height:
        raise BadRowsError(bad_cells)
    ids = log.games.select("ladder", "game_id")
    if not has_distinct(ids, ids.columns) and (twice := ids.filter(ids.is_duplicated())).height:
        raise altered(path, f"the game {twice['game_id'][0]!r} is in it twice")
