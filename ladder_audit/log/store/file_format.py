"""Read and write a store: a DuckDB file with a log's tables, readable by any DuckDB client.

Format 1 has one table for each table of the log, in file order; `rejected`; and `ladder_audit`, whose `key` and
`value` hold `format_version` and the options that shape the data. Times are TIMESTAMP, in UTC. A name stands as
resolved, with its original in `<column>_as_written`, so that a later alias or rename can still apply. Any
`replaced_games` and `replaced_seats` are only for people to read. A column of `games` named `_cell:<header>` has a
recognized column's cells as they were written.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import polars as pl

from ladder_audit.errors import LadderError
from ladder_audit.log.database import open_database, quoted, read_table, table_names
from ladder_audit.log.identity.game_ids import OCCURRENCE
from ladder_audit.log.log import Log, with_source_cells
from ladder_audit.log.problems import PART, REJECTED_SCHEMA
from ladder_audit.log.read.binary import is_duckdb
from ladder_audit.log.recognize.cells import by_distinct
from ladder_audit.log.recognize.endings import termination_of
from ladder_audit.messages import Message, option
from ladder_audit.plugins import refuse_plugin_key
from ladder_audit.schemas import models
from ladder_audit.schemas.models import Tables

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

FORMAT_VERSION = 1
META = "ladder_audit"
_Frame = TypeVar("_Frame", pl.DataFrame, pl.LazyFrame)
_LATER_FIELDS = ("responded_at", "rating1_before", "rating1_after", "rating2_before", "rating2_after")
IN_UTC = pl.col(pl.Datetime(time_zone=None)).dt.replace_time_zone("UTC")  # stored times have no zone


@dataclass
class Store:
    """A store's content, with names as they were written."""

    path: Path
    options: dict[str, Any]
    tables: dict[str, pl.DataFrame]
    rejected: pl.DataFrame

    def with_stored_options(self, given: dict[str, Any]) -> dict[str, Any]:
        """The store's options fill in those not given. Its times are fixed, so its zone cannot change."""
        if given.get("tz", tz := self.options["tz"]) != tz:
            fault = f"{self.path} was loaded with " + option("tz", tz) + f", not {given['tz']}. "
            remedy = "Leave out " + option("tz") + ", or build a new store. To move only the ladder's midnights, use "
            raise LadderError(fault + remedy + Message('rule_set(…, tz="ZONE").', "--set tz=ZONE."))
        return self.options | given


def read_store(path: Path | None) -> Store | None:
    """A store's content, or None if there is no path or the file is no store."""
    try:
        if not path or not is_duckdb(path):
            return None
    except OSError:
        return None  # reported when it is read as an ordinary file
    with open_database(path, read_only=True) as database:
        return fetch_store(database, path)


def fetch_store(database: "DuckDBPyConnection", path: Path) -> Store | None:
    """As `read_store`, from a database that is open already."""
    names = table_names(database)
    if META not in names:
        return None
    options = stored_options(database, path)
    try:
        tables = {name: as_written(name, read_table(database, name)) for name in models.MODELS if name in names}
        return Store(path, options, tables, read_table(database, "rejected").with_columns(IN_UTC).cast(REJECTED_SCHEMA))
    except (pl.exceptions.PolarsError, KeyError, ValueError) as error:
        raise altered(path, error) from error


def stored_options(database: "DuckDBPyConnection", path: Path) -> dict[str, Any]:
    """The options that shaped a store's data. A newer format is refused."""
    meta = dict(database.execute(f"select key, value from {META}").fetchall())
    version = str(meta.get("format_version"))
    if not version.isdecimal() or int(version) > FORMAT_VERSION:
        raise LadderError(
            f"{path} has store format version {version}, newer than the {FORMAT_VERSION} that this release reads. "
            "Upgrade ladder-audit."
        )
    try:
        given = json.loads(meta["options"])
        options = {name: given[name] for name in ("tz", "order", "exact_names")}
    except (KeyError, TypeError, ValueError) as error:
        raise altered(path, error) from error
    refuse_plugin_key([*meta, *given], path)
    return options


def altered(path: Path, sign: object) -> LadderError:
    """The error for a store that something else has changed. `sign` is what showed it."""
    reason = str(sign).partition("\n")[0]
    return LadderError(f"{path}: the store was altered and cannot be read ({reason}). Build it anew.")


def as_written(table: str, frame: pl.DataFrame) -> pl.DataFrame:
    """A stored table as it was before its names were resolved and its ids generated."""
    written = {name: name.removesuffix("_as_written") for name in frame.columns if name.endswith("_as_written")}
    frame = frame.with_columns(pl.coalesce(name, resolved).alias(resolved) for name, resolved in written.items())
    if OCCURRENCE in frame.columns:  # made again, in case an alias has since merged two players
        frame = frame.with_columns(game_id=pl.when(pl.col(OCCURRENCE).is_null()).then("game_id"))
    if table == "games" and "termination" in frame.columns:  # so that it agrees with the same export read again
        frame = frame.with_columns(termination=by_distinct(frame["termination"], termination_of, pl.String()))
    types = models.column_dtypes(table, pl.String(), pl.String())
    ids = ["game_id"] if table == "games" else []
    if table == "games":
        frame = with_old_columns_kept(frame)
    frame.select(*models.required(table), *ids, "source_file", "source_line")  # fails if one was dropped
    frame = frame.drop(*written).with_columns(IN_UTC)
    return frame.with_columns(pl.col(name).cast(dtype) for name, dtype in types.items() if name in frame.columns)


def with_old_columns_kept(games: _Frame) -> _Frame:
    """A release that did not know a field stored its column unread, which stays the user's own."""
    stored, types = games.collect_schema(), models.column_dtypes("games", pl.String(), pl.String())
    others = [name for name in _LATER_FIELDS if name in stored and stored[name].base_type() != types[name].base_type()]
    if "response" in stored and "issued_at" not in stored:  # ours comes only with that, which no such release stored
        others.append("response")
    return games.rename({name: f"{name} (kept)" for name in others})


def date_final_standings(tables: Tables, stored_parts: list[int]) -> Tables:
    """Stored standings with no time were the final ones. Once later games arrive, they belong to the old end."""
    if not stored_parts or "standings" not in tables:
        return tables
    stored, standings = pl.col(PART).is_in(stored_parts), tables["standings"]
    time = pl.max_horizontal("started_at", "ended_at")
    then, now = tables["games"].select(then=time.filter(stored).max(), now=time.max()).row(0)
    if then is None or then == now:
        return tables
    given = pl.col("at") if "at" in standings.columns else pl.lit(None, models.TIME)
    at = pl.coalesce(given, pl.when(stored).then(pl.lit(then, models.TIME)))
    return tables | {"standings": standings.with_columns(at=at)}


def write_store(database: "DuckDBPyConnection", log: Log, replaced: Tables) -> None:
    """In one transaction, so that a load that is killed leaves the store as it was. `replaced` rows pile up."""
    options = {"tz": log.tz, "order": log.order, "exact_names": log.names.exact}
    meta = pl.DataFrame({"key": ["format_version", "options"], "value": [str(FORMAT_VERSION), json.dumps(options)]})
    tables = with_source_cells(log) | {"rejected": log.rejected, META: meta}
    piles = {f"replaced_{name}": rows for name, rows in replaced.items() if rows.height}
    begun = piles.keys() & table_names(database)
    database.begin()
    for name, frame in (tables | piles).items():
        database.register("incoming", frame.with_columns(pl.col(models.TIME).dt.replace_time_zone(None)))
        earlier = f"select * from {quoted(name)} union all by name " if name in begun else ""
        database.execute(f"create or replace table {quoted(name)} as {earlier}select * from incoming")
        database.unregister("incoming")
    database.commit()
