"""A log copied to Parquet files, from which any process can read one batch of ladders at a time."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from ladder_audit.errors import LadderError
from ladder_audit.log.extent import Extent, measure
from ladder_audit.log.identity.names import Names
from ladder_audit.log.log import Batch, Log, split_source_cells, with_source_cells
from ladder_audit.log.problems import REJECTED_SCHEMA
from ladder_audit.log.store.file_format import IN_UTC, with_old_columns_kept
from ladder_audit.messages import option
from ladder_audit.schemas import models

_ABOUT = "about.json"
_ROW_GROUP = 2**17
# These say something of the whole site, so every batch has all of them.
_WHOLE_TABLES = ("ladders", "aliases", "logins")
# These are too large for an outline, or mean nothing without games.
_NOT_IN_OUTLINE = ("games", "seats", "moves", "corrections", "challenges", "standings", "logins")


@dataclass(frozen=True)
class Partitions:
    """A folder with one file for each table, with names as text. Only the folder's path need travel to a worker."""

    folder: Path

    @classmethod
    def of_log(cls, log: Log, folder: Path) -> "Partitions":
        partitions = cls(folder)
        for name, table in with_source_cells(log).items():
            rows = table.lazy()
            # A worker can then pass over the row groups of other ladders.
            rows = rows.sort("ladder", maintain_order=True) if name == "games" else rows
            rows.with_columns(pl.col(pl.Enum, pl.Categorical).cast(pl.String)).sink_parquet(
                partitions.path(name), compression="lz4", row_group_size=_ROW_GROUP
            )
        partitions.describe(log.tables, log.names, log.rejected, log.tz, log.order)
        return partitions

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.parquet"

    def scan(self, name: str) -> pl.LazyFrame:
        rows = pl.scan_parquet(self.path(name), glob=False).with_columns(IN_UTC)
        return with_old_columns_kept(rows) if name == "games" else rows

    def describe(self, tables: Sequence[str], names: Names, rejected: pl.DataFrame, tz: str, order: str) -> None:
        """Once the tables are written, add what a batch must know of the whole log."""
        has = list(tables)
        for name in tables:
            counts = self.scan(name).select(pl.all().count()).collect(engine="streaming")
            has += [f"{name}.{column.name}" for column in counts if column.item()]
        begins = self.scan("games").select(pl.min_horizontal(pl.col("started_at", "ended_at").min()))
        first = begins.collect(engine="streaming").item()
        about = {
            "tables": list(tables),
            "has": has,
            "begins": first and first.isoformat(),
            "extent": measure(self.scan, has.__contains__).model_dump(mode="json"),
            "tz": tz,
            "order": order,
            "players": names.players.categories.to_list(),
            "ladders": names.ladders.categories.to_list(),
            "keys": names.player_keys.to_list(),
            "known_as": names.known_as,
            "exact": names.exact,
            "misspellings": names.misspellings,
        }
        rejected.write_parquet(self.path("rejected"))
        (self.folder / _ABOUT).write_text(json.dumps(about), "utf-8")

    @cached_property
    def _about(self) -> dict[str, Any]:
        if not (self.folder / _ABOUT).is_file():
            remedy = "Give " + option("scratch") + " a folder that every worker has at the same path."
            raise LadderError(f"a worker cannot see {self.folder}. " + remedy)
        about: dict[str, Any] = json.loads((self.folder / _ABOUT).read_text("utf-8"))
        return about

    @cached_property
    def _names(self) -> Names:
        about = self._about
        players, ladders = pl.Enum(about["players"]), pl.Enum(about["ladders"])
        keys = pl.Series(about["keys"], dtype=pl.String)
        return Names(players, ladders, keys, about["known_as"], about["exact"], about["misspellings"])

    def _is_whole(self, table: str) -> bool:
        """With logins, anyone's moves also show how busy an address was."""
        return table in _WHOLE_TABLES or (table == "moves" and "logins" in self._about["tables"])

    def rows_by_ladder(self) -> dict[str, Mapping[str | None, int]]:
        """By table, how many rows a batch reads for each of its ladders, and under None, whichever they are."""
        return {name: dict(self._count(name).collect(engine="streaming").rows()) for name in self._about["tables"]}

    def _count(self, name: str) -> pl.LazyFrame:
        rows = self.scan(name)
        if self._is_whole(name):
            return rows.with_columns(ladder=pl.lit(None, pl.String)).group_by("ladder").len()
        if name != "moves":
            return rows.group_by("ladder").len()
        # A ladder reads all the moves of anyone who has a game on it.
        sides = [seat for seat in models.SEATS if f"games.{seat}" in self._about["has"]]
        players = pl.concat(self.scan("games").select("ladder", player=side).unique() for side in sides).unique()
        return players.join(rows.group_by("player").len(), on="player").group_by("ladder").agg(pl.col("len").sum())

    def batch(self, ladders: Sequence[str]) -> Log:
        """The rows of some ladders, and those that apply to every ladder. The other ladders are there, but empty."""
        ladder, names = pl.col("ladder"), self._about["tables"]
        # The range is what lets the reader skip row groups.
        own = ladder.is_between(pl.lit(min(ladders)), pl.lit(max(ladders))) & ladder.is_in(ladders)
        tables = {"games": self._read("games", own)}
        tables |= {name: self._read(name, pl.lit(True)) for name in filter(self._is_whole, names)}
        for name in [name for name in names if name not in (*tables, "moves")]:
            rows = own | ladder.is_null()
            if f"{name}.game_id" in self._about["has"]:
                rows &= ladder.is_not_null() | ~pl.col("game_id").is_in(self._ids_elsewhere(name, own)).fill_null(False)
            tables[name] = self._read(name, rows)
        if "moves" in names and "moves" not in tables:
            # When someone was active counts on all their ladders, whichever game they moved in.
            named = (
                frame[column].drop_nulls().unique().cast(pl.String)
                for name, frame in tables.items()
                for column in models.columns_holding(name, "player")
                if name not in _WHOLE_TABLES and column in frame.columns
            )
            tables["moves"] = self._read("moves", pl.col("player").is_in(pl.concat(named).unique().implode()))
        return self._log({name: tables[name] for name in names}, ladders)

    def _ids_elsewhere(self, name: str, own: pl.Expr) -> pl.Series:
        """A row with no ladder belongs to that of its game."""
        wanted = self.scan(name).filter(pl.col("ladder").is_null()).select("game_id")
        games = self.scan("games").filter(~own).select("game_id").join(wanted.unique(), on="game_id", how="semi")
        return games.collect(engine="streaming").to_series().implode()

    def outline(self) -> Log:
        """A log of every ladder, with its players and events but no games."""
        tables = {name: self._read(name, pl.lit(name not in _NOT_IN_OUTLINE)) for name in self._about["tables"]}
        return self._log(tables, self._about["ladders"])

    def _read(self, name: str, wanted: pl.Expr) -> pl.DataFrame:
        rows = self.scan(name).filter(wanted)
        types = models.column_dtypes(name, self._names.players, self._names.ladders)
        rows = rows.cast({column: types[column] for column in rows.collect_schema() if column in types})
        return rows.collect(engine="streaming").rechunk()

    def _log(self, tables: dict[str, pl.DataFrame], ladders: Sequence[str]) -> Log:
        about = self._about
        begins = about["begins"] and datetime.fromisoformat(about["begins"])
        batch = Batch(frozenset(about["has"]), begins, tuple(ladders), Extent.model_validate(about["extent"]))
        rejected = self.scan("rejected").collect().cast(REJECTED_SCHEMA)
        tables, cells = split_source_cells(tables)
        return Log(tables, self._names, about["tz"], about["order"], rejected, batch=batch, source_cells=cells)
