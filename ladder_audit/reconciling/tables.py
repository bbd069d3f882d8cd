"""Published tables, and what it means for a replay to give one."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import Array, numbers
from ladder_audit.engine.kernel.machine import OPEN_AT
from ladder_audit.engine.plan import Plan


@dataclass(frozen=True, eq=False)
class Table:
    number: int
    ladder: int
    step: int
    tick: int
    at: datetime | None  # none for the final standings
    first_row: int  # in the timeline's `listed`
    players: Array
    ranks: Array  # 0 is blank
    scores: Array  # ratings or points, whichever decides the order; NaN is blank
    tolerance: float
    opens: bool  # the replay was told to open from it

    @property
    def comparable(self) -> bool:
        return bool(self.ranks.any() or not np.isnan(self.scores).all())


class Reading(NamedTuple):
    """The replay's own figures for a table's rows."""

    ranks: Array  # 0 is off the ladder
    scores: Array
    differs: Array
    gaps: Array  # how far each row is out
    omitted: int  # players on the ladder whom the table does not list

    @property
    def matches(self) -> bool:
        return not self.differs.any()


def tables_of(plan: Plan) -> dict[int, list[Table]]:
    """By ladder and in order, those published by the cut-off, from the one that the replay opens at."""
    steps, ranked_by = plan.timeline, plan.rules.value(lambda settings: settings.ranked_by)
    score = pl.when(ranked_by == "rating").then("rating").when(ranked_by == "points").then("points")
    listed = steps.listed.select("player", "rank", score=score)
    players, ranks = numbers(listed["player"]), numbers(listed["rank"], np.int64, 0)
    scores = numbers(listed["score"], np.float64, np.nan)
    found: defaultdict[int, list[Table]] = defaultdict(list)
    stop = 0
    rows = plan.tables.select("table", pl.col("ladder").to_physical(), "at", "size", "tolerance", "action")
    for number, ladder, at, size, tolerance, action in rows.iter_rows():
        first, stop, step = stop, stop + size, int(steps.table_step[number])
        if action == OPEN_AT:
            found[ladder].clear()
        if step < plan.stop_step[ladder]:
            values = (players[first:stop], ranks[first:stop], scores[first:stop])
            tick = int(steps.at[step])
            found[ladder].append(Table(number, ladder, step, tick, at, first, *values, tolerance, action == OPEN_AT))
    return {ladder: sorted(tables, key=lambda table: table.step) for ladder, tables in found.items()}


def by_rung(table: Table, rungs: Array, size: int) -> Reading:
    differs = (table.ranks > 0) & (table.ranks != rungs)
    gaps = differs * np.maximum(np.abs(table.ranks - np.where(rungs > 0, rungs, size + 1)), 1)
    return Reading(rungs, table.scores, differs, gaps, size - int(np.count_nonzero(rungs)))


def by_score(table: Table, scores: Array, on_ladder: Array, everyone: Array, tolerance: float) -> Reading:
    """A row with no score of its own is judged on its rank."""
    ranks, misplaced = placed(table, scores, everyone)
    ranks = ranks * on_ladder
    gaps = np.abs(table.scores - scores)
    blank = np.isnan(table.scores)
    differs = np.where(blank, misplaced | ((table.ranks > 0) & ~on_ladder), gaps >= tolerance)
    gaps = differs * np.where(blank, np.maximum(np.abs(table.ranks - ranks), 1), gaps)
    return Reading(ranks, scores, differs, gaps, len(everyone) - int(on_ladder.sum()))


def placed(table: Table, scores: Array, everyone: Array) -> tuple[Array, Array]:
    """Each score's rank, and whether the table has another. Equals may be numbered 1 2 2 4, 1 2 3 4 or 1 2 2 3."""
    ordered = np.sort(-everyone)
    best, worst = np.searchsorted(ordered, -scores) + 1, np.searchsorted(ordered, -scores, "right")
    ranked = table.ranks > 0
    misplaced = ranked & ((table.ranks < best) | (table.ranks > worst))
    if misplaced.any() and (table.ranks == np.searchsorted(np.unique(ordered), -scores) + 1)[ranked].all():
        misplaced[:] = False
    return best, misplaced
