"""A published table as arrays, and the comparison of its rows with a replay's rungs, ratings or points."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import Array, column, numbers
from ladder_audit.engine.history import History
from ladder_audit.engine.kernel.machine import OPEN_AT
from ladder_audit.engine.plan import Plan
from ladder_audit.rules.per_ladder import LadderRules


@dataclass(frozen=True, eq=False)
class PublishedTable:
    """The standings that one ladder published at one time. Each array has an entry for each row, best first."""

    number: int
    ladder: int
    step: int
    tick: int
    at: datetime | None  # none for the final standings
    first_row: int  # in the frame that it was made from
    players: Array
    ranks: Array  # 0 is blank
    scores: Array  # ratings or points, whichever decides the order; NaN is blank
    tolerance: float  # how far a rating may differ, given how the table rounds
    opens: bool  # the replay was told to open from it

    @property
    def comparable(self) -> bool:
        return bool(self.ranks.any() or not np.isnan(self.scores).all())


class ReplayedTable(NamedTuple):
    """The replay's own figures for each row of a published table."""

    ranks: Array  # 0 is off the ladder
    scores: Array
    differs: Array
    distances: Array  # how far each row is out
    omitted: int  # players on the ladder whom the table does not list

    @classmethod
    def matching(cls, ranks: Array, scores: Array) -> "ReplayedTable":
        return cls(ranks, scores, np.zeros(len(ranks), bool), np.zeros(len(ranks)), 0)

    @property
    def matches(self) -> bool:
        return not self.differs.any()

    def worst_first(self) -> list[int]:
        """The rows that differ, starting with the furthest out."""
        rows: list[int] = np.argsort(-self.distances, kind="stable")[: np.count_nonzero(self.differs)].tolist()
        return rows


def published_tables(history: History) -> dict[int, list[PublishedTable]]:
    """The tables in the view `published`, by ladder and in order, from the one that the replay opens from."""
    rows, ticks = history.view("published").collect(), history.view("steps").select("tick").collect()
    tables = rows.with_row_index("first_row").filter(pl.col("table").is_first_distinct())
    return _by_ladder(tables, rows, history.settings, ticks["tick"], history.of_ladder("opened_at"))


def planned_tables(plan: Plan) -> dict[int, list[PublishedTable]]:
    """As `published_tables`, without running the replay."""
    steps, size = plan.timeline, pl.col("size")
    tables = plan.tables.with_columns(
        step=column(steps.table_step),
        first_row=size.cum_sum() - size,
        opened_at=pl.when(action=OPEN_AT).then("at").max().over("ladder"),
    ).filter(pl.col("step") < column(plan.stop_step[numbers(plan.tables["ladder"])]))
    return _by_ladder(tables, steps.listed, plan.rules, column(steps.at), pl.col("opened_at"))


def _by_ladder(
    tables: pl.DataFrame, rows: pl.DataFrame, settings: LadderRules, ticks: pl.Series, opened_at: pl.Expr
) -> dict[int, list[PublishedTable]]:
    players, ranks = numbers(rows["player"]), numbers(rows["rank"], np.int64, 0)
    scores = numbers(rows.with_columns(score=published_score(settings))["score"], np.float64, np.nan)
    tables = tables.remove(pl.col("at") < opened_at).sort("step")
    found: dict[int, list[PublishedTable]] = {}
    for number, ladder, step, at, first, size, tolerance, action in tables.select(
        "table", pl.col("ladder").to_physical(), "step", "at", "first_row", "size", "tolerance", "action"
    ).iter_rows():
        own = slice(first, first + size)
        figures = (players[own], ranks[own], scores[own], tolerance)
        table = PublishedTable(number, ladder, step, ticks[step], at, first, *figures, opens=action == OPEN_AT)
        found.setdefault(ladder, []).append(table)
    return found


def as_known_at(history: History, table: PublishedTable, corrected_at: pl.Series) -> History:
    """Without the corrections, made at these times, that came after a table."""
    if table.at and (corrected_at > table.at).any():
        return history.replayed_with(as_of=table.at, restated=False, opens_between=None)
    return history


def published_score(settings: LadderRules) -> pl.Expr:
    """A published row's rating or points, whichever its ladder ranks by. Blank on a ladder of rungs."""
    ranked_by = settings.value(lambda one: one.ranked_by)
    return pl.when(ranked_by == "rating").then("rating").when(ranked_by == "points").then("points")


def by_rung(table: PublishedTable, rungs: Array, size: int) -> ReplayedTable:
    """Compare a table with its players' `rungs` on a replayed ladder of this size."""
    differs = (table.ranks > 0) & (table.ranks != rungs)
    distances = differs * np.maximum(np.abs(table.ranks - np.where(rungs > 0, rungs, size + 1)), 1)
    return ReplayedTable(rungs, table.scores, differs, distances, size - int(np.count_nonzero(rungs)))


def by_score(
    table: PublishedTable, scores: Array, on_ladder: Array, everyone: Array, tolerance: float
) -> ReplayedTable:
    """Compare a table with its players' replayed `scores`. A row with none is judged on its rank among `everyone`."""
    ranks, misplaced = ranks_among(table, scores, everyone)
    ranks = ranks * on_ladder
    distances = np.abs(table.scores - scores)
    blank = np.isnan(table.scores)
    differs = np.where(blank, misplaced | ((table.ranks > 0) & ~on_ladder), distances >= tolerance)
    distances = differs * np.where(blank, np.maximum(np.abs(table.ranks - ranks), 1), distances)
    return ReplayedTable(ranks, scores, differs, distances, len(everyone) - int(on_ladder.sum()))


def ranks_among(table: PublishedTable, scores: Array, everyone: Array) -> tuple[Array, Array]:
    """Each score's rank, and whether the table has another. Equals may be numbered 1 2 2 4, 1 2 3 4 or 1 2 2 3."""
    ordered = np.sort(-everyone)
    best, worst = np.searchsorted(ordered, -scores) + 1, np.searchsorted(ordered, -scores, "right")
    ranked = table.ranks > 0
    misplaced = ranked & ((table.ranks < best) | (table.ranks > worst))
    if misplaced.any() and (table.ranks == np.searchsorted(np.unique(ordered), -scores) + 1)[ranked].all():
        misplaced[:] = False
    return best, misplaced
