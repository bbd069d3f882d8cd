"""Compare one ladder's published tables of club points with its replay.

Points add up in any order, so resuming from a table that differs is carrying each player's difference forward.
"""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import Array, numbers
from ladder_audit.engine.history import History
from ladder_audit.reconciling.tables import PublishedTable, ReplayedTable, as_known_at, ranks_among

TOLERANCE = 1e-6


class ComparedPoints(NamedTuple):
    """One table of points against the replay."""

    table: PublishedTable
    replayed: ReplayedTable
    history: History  # with only the corrections that had been made by then
    excess: Array  # by player: the published points less the replay's
    alone: bool  # it differs, but the next table matches without resuming from this one
    resumed: bool  # differences from earlier tables were carried into it


def compare_points(history: History, tables: list[PublishedTable]) -> Iterator[ComparedPoints]:
    corrected_at = history.view("corrections").select("at").collect()["at"]
    standings = [_Standings(history, table, corrected_at) for table in tables]
    carried = np.zeros(len(history.log.names.player_keys))
    for now, following in zip_longest(standings, standings[1:]):
        replayed, excess, alone = now.compare(carried), np.zeros(len(carried)), False
        if not replayed.matches:
            excess[now.table.players] = np.nan_to_num(now.table.scores - replayed.scores)
            alone = following is not None and following.compare(carried).matches
        yield ComparedPoints(now.table, replayed, now.history, excess, alone, bool(carried.any()))
        if not alone:
            carried += excess


class _Standings:
    """The replay's ranks and points, by player, when a table was published and on what was known then."""

    def __init__(self, history: History, table: PublishedTable, corrected_at: pl.Series) -> None:
        history = as_known_at(history, table, corrected_at)
        self.history, self.table = history, table
        rows = history.standings_at_tick(table.tick, history.log.ladders[table.ladder])
        self.everyone = numbers(rows["player"].cast(history.log.names.players))
        self.ranks, self.points = np.zeros((2, len(history.log.names.player_keys)))
        self.ranks[self.everyone], self.points[self.everyone] = rows["rank"].to_numpy(), rows["points"].to_numpy()

    def compare(self, carried: Array) -> ReplayedTable:
        """Judge the table on its points, with the `carried` differences added; and if those agree, on its ranks."""
        table, points = self.table, self.points + carried
        # Tie-breaks rest on games played and on running totals, which a carried difference does not give.
        order = points if carried.any() else np.where(self.ranks > 0, -self.ranks, -np.inf)
        everyone = np.union1d(self.everyone, table.players)
        ranks, misplaced = ranks_among(table, order[table.players], order[everyone])
        if misplaced.any():  # a keeper may also let all on equal points share a rank
            shared, _ = ranks_among(table, points[table.players], points[everyone])
            misplaced &= not (table.ranks == shared)[table.ranks > 0].all()
        distances = np.nan_to_num(np.abs(table.scores - points[table.players]))
        if not (differs := distances > TOLERANCE).any():
            differs, distances = misplaced, np.abs(table.ranks - ranks)
        omitted = len(everyone) - len(table.players)
        return ReplayedTable(ranks, points[table.players], differs, distances * differs, omitted)
