"""Read a store a few ladders at a time, in this process or in a worker's."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import polars as pl

from ladder_audit.errors import LadderError
from ladder_audit.log import validation
from ladder_audit.log.database import open_database, quoted
from ladder_audit.log.digests import digest_file
from ladder_audit.log.extent import measure
from ladder_audit.log.identity.names import Names
from ladder_audit.log.identity.repeated_rows import has_distinct
from ladder_audit.log.log import Batch, Log, Origin, split_source_cells
from ladder_audit.log.problems import ROW, BadRowsError, Problems, numbered
from ladder_audit.log.read.sources import common_folder
from ladder_audit.log.skipped_rows import lacking_rows
from ladder_audit.log.store import stored_names
from ladder_audit.log.store.file_format import CACHE, Store, altered, open_store
from ladder_audit.messages import option
from ladder_audit.schemas import models
from ladder_audit.schemas.models import Tables

# These say something of the whole site, so every batch has all of them.
_WHOLE_TABLES = ("ladders", "aliases", "logins")
# These are too large for an outline, or mean nothing without games.
_NOT_IN_OUTLINE = ("games", "seats", "moves", "corrections", "challenges", "standings", "logins")
_OWN = "ladder in (from wanted)"


@dataclass(frozen=True)
class ByLadder:
    """A store's path, and what a batch must know of the whole log. It is small enough to travel to a worker."""

    path: Path
    names: Names
    whole: Batch  # of every ladder
    cache: int = CACHE

    @classmethod
    def of(cls, store: Store, names: Names | None = None) -> Self:
        """`names` are the store's, if they are known already."""
        has = set(store.tables)
        for name, columns in store.types.items():
            filled = (f"exists(from {name} where {quoted(column)} is not null)" for column in columns)
            renamed = store.old_columns if name == "games" else {}
            found = zip(columns, store.select(f"select [{', '.join(filled)}]").item(), strict=True)
            has |= {f"{name}.{renamed.get(column, column)}" for column, is_filled in found if is_filled}
        begins = store.select("select least(min(started_at), min(ended_at)) from games").item()
        with store.refusing_if_altered():
            names = names or stored_names.names(store)
            extent = measure(store.scan, has.__contains__)
        whole = Batch(frozenset(has), begins, tuple(names.ladders.categories), extent)
        return cls(store.path.resolve(), names, whole)

    def rows_by_ladder(self) -> dict[str, Mapping[str | None, int]]:
        """By table, how many rows a batch reads for each of its ladders, and under None, whichever they are."""
        with self._opened() as store:
            return {name: dict(store.select(self._counting(name)).rows()) for name in store.tables}

    def _counting(self, name: str) -> str:
        if self._is_whole(name):
            return f"select null, count(*) from {name}"
        if name != "moves":
            return f"select ladder, count(*) from {name} group by all"
        # A ladder reads all the moves of anyone who has a game on it.
        sides = (seat for seat in models.SEATS if f"games.{seat}" in self.whole.has)
        players = " union ".join(f"select distinct ladder, {side} as player from games" for side in sides)
        moves = "select player, count(*) as made from moves group by all"
        return f"select ladder, sum(made)::bigint from ({players}) join ({moves}) using (player) group by all"

    def _is_whole(self, table: str) -> bool:
        """With logins, anyone's moves also show how busy an address was."""
        return table in _WHOLE_TABLES or (table == "moves" and "logins" in self.whole.has)

    def batch(self, ladders: Sequence[str]) -> Log:
        """The rows of some ladders, and those that apply to every ladder. The other ladders are there, but empty."""
        wanted = pl.DataFrame({"ladder": ladders})
        with self._opened() as store:
            by_player = ["moves"] if "moves" in store.tables and not self._is_whole("moves") else []
            names = [name for name in store.tables if name not in by_player]
            tables = {name: self._read(store, name, self._belonging(name), wanted=wanted) for name in names}
            for name in by_player:  # when someone was active counts on all their ladders, whichever game they moved in
                tables[name] = self._read(store, name, "player in (from wanted)", wanted=_players_in(tables))
            log = self._log(store, tables, ladders)
        _validate(log, self.path)
        return log

    def _belonging(self, name: str) -> str:
        """Which of a table's rows a batch reads."""
        if name == "games" or self._is_whole(name):
            return _OWN if name == "games" else "true"
        if f"{name}.game_id" not in self.whole.has:
            return f"{_OWN} or ladder is null"
        # A row with no ladder belongs to that of its game.
        elsewhere = f"exists(from games where games.game_id = {name}.game_id and not games.{_OWN})"
        return f"{_OWN} or (ladder is null and not {elsewhere})"

    def outline(self) -> Log:
        """A log of every ladder, with its players and events but no games."""
        with self._opened() as store:
            tables = {name: self._read(store, name, str(name not in _NOT_IN_OUTLINE)) for name in store.tables}
            return self._log(store, tables, self.whole.ladders)

    @contextmanager
    def _opened(self) -> Iterator[Store]:
        if not self.path.is_file():
            remedy = "Give " + option("scratch") + " a folder that every worker has at the same path."
            raise LadderError(f"a worker cannot see {self.path}. " + remedy)
        # `open_store` would look at the file first, and closing it again would let go of this process's lock.
        with open_database(self.path, read_only=True) as database:
            store = Store(database, self.path)
            store.limit_memory(self.cache)
            yield store

    def _read(self, store: Store, name: str, condition: str, **frames: pl.DataFrame) -> pl.DataFrame:
        rows = store.rows(name, condition, **frames).drop(ROW)
        return store.typed(name, rows, self.names.players, self.names.ladders).rechunk()

    def _log(self, store: Store, tables: Tables, ladders: Sequence[str]) -> Log:
        tables, cells = split_source_cells({name: tables[name] for name in store.tables})
        batch, options = replace(self.whole, ladders=tuple(ladders)), store.options
        return Log(tables, self.names, options["tz"], options["order"], store.rejected, batch=batch, source_cells=cells)


def read_ladder(path: Path | None, ladder: str | None) -> Log | None:
    """One ladder's rows, as a log that gives the same answers about that ladder as the whole store would.

    None if there is no store, no ladder was named, or nothing would be saved.
    """
    with open_store(None if ladder is None else path) as store:
        if store is None or len(stored_names.ladders(store)) < 2:
            return None
        store.limit_memory()
        origin, reader = origin_of(store), ByLadder.of(store)
        own = tuple(reader.whole.ladders[number] for number in reader.names.ladder_numbers(ladder))
        log = reader.batch(own)
        times = ["select greatest(max(started_at), max(ended_at)) from games"]
        times += ['select max("at") from events'] if "events" in store.tables else []
        ends = store.select(" union all ".join(times)).max().item()
    if log.games.is_empty():  # a replay needs a game
        return None
    batch = replace(reader.whole, ladders=own, store=store.path, ends=ends)
    warnings = lacking_rows(log.rejected.height)
    return replace(log, batch=batch, origin=origin, folder=common_folder([store.path]), warnings=warnings)


def origin_of(store: Store) -> Origin:
    name = store.path.name
    return Origin({name: digest_file(store.path).result()}, {name: store.path.absolute()}, source=store.path.absolute())


def _players_in(tables: Tables) -> pl.DataFrame:
    named = (
        frame[column].drop_nulls().unique().cast(pl.String)
        for name, frame in tables.items()
        for column in models.columns_holding(name, "player")
        if name not in _WHOLE_TABLES and column in frame.columns
    )
    return pl.concat(named).unique().to_frame()


def _validate(log: Log, path: Path) -> None:
    """Any DuckDB client can write to a store, so its rows are not taken on trust."""
    problems = Problems()
    for name in log.tables:
        validation.validate(name, numbered(log.table(name)), problems)
    if (bad_cells := problems.frame([])).height:
        raise BadRowsError(bad_cells)
    ids = log.games.select("ladder", "game_id")
    if not has_distinct(ids, ids.columns) and (twice := ids.filter(ids.is_duplicated())).height:
        raise altered(path, f"the game {twice['game_id'][0]!r} is in it twice")
