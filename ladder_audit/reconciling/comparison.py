"""The replay against published standings. `reconcile` and the `standings-mismatch` check report the result."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array, column, numbers
from ladder_audit.engine.history import History
from ladder_audit.engine.timeline.ladders import on_own_ladders
from ladder_audit.log.log import own_ladders
from ladder_audit.reasons import Counted, Listed, Reason
from ladder_audit.reconciling.budget import QUICK, THOROUGH, Budget
from ladder_audit.reconciling.divergences import Parting, Verdicts
from ladder_audit.reconciling.points import walk_points
from ladder_audit.reconciling.proof import Proof
from ladder_audit.reconciling.rewind import Bench
from ladder_audit.reconciling.tables import Reading, Table, tables_of
from ladder_audit.reconciling.walk import Corrections, Walk

__all__ = ["Comparison", "comparison", "left_out", "quick_comparison"]


@dataclass
class Comparison:
    history: History
    readings: dict[Table, Reading]  # by ladder and then in order
    partings: list[Parting]
    openings: list[Table]

    @cached_property
    def rows(self) -> pl.DataFrame:
        """The timeline's `listed` rows that were compared, with `replayed_rank`, `replayed_score` and `differs`."""

        def joined(parts: list[Array], dtype: type[np.generic]) -> pl.Series:
            return column(np.concatenate([np.zeros(0, dtype), *parts]).astype(dtype))

        readings = self.readings.values()
        rows = joined([np.arange(len(table.players)) + table.first_row for table in self.readings], np.int64)
        return self.history._replay.plan.timeline.listed[rows].with_columns(
            replayed_rank=joined([reading.ranks for reading in readings], np.int64).replace(0, None),
            replayed_score=joined([reading.scores for reading in readings], np.float64).fill_nan(None),
            differs=joined([reading.differs for reading in readings], np.bool_),
        )


@once
def comparison(history: History) -> Comparison:
    """With as long a search for causes as someone who asked for them will wait for."""
    return _compare(history, THOROUGH)


@once
def quick_comparison(history: History) -> Comparison:
    """With a search that does not hold up an audit."""
    return _compare(history, QUICK)


def _compare(history: History, budget: Budget) -> Comparison:
    plan = history._replay.plan
    resuming = history if plan.options.resumes else history.replayed_with(resumes=True)
    corrections, proof, bench = Corrections(plan), Proof(resuming), None
    found = Comparison(resuming, {}, [], [])
    agreed = _agreed(resuming)
    for ladder, published in tables_of(plan).items():
        if not (tables := [table for table in published if table.comparable]):
            continue
        if plan.rules.each[ladder].ranked_by == "points":
            verdicts = walk_points(resuming, tables, proof)
        elif ladder not in corrections.ladders and all(table.number in agreed for table in tables):
            verdicts = Verdicts({table: _as_the_kernel_read(resuming, table) for table in tables})
        else:
            bench = bench or Bench(resuming._replay.plan)
            verdicts = Walk(bench, corrections, tables, proof, budget).run()
        found.readings |= verdicts.readings
        found.partings += verdicts.partings
        found.openings += verdicts.openings
    return found


def _agreed(history: History) -> set[int]:
    """Tables that the replay itself compared in full and found right, so that a clean log is not replayed again."""
    by_rung = history.settings.value(lambda settings: settings.ranked_by == "rung")
    right = ~pl.col("differs") & (by_rung | pl.col("all_rated"))
    return set(history.view("published").collect().group_by("table").agg(right=right.all()).filter("right")["table"])


def _as_the_kernel_read(history: History, table: Table) -> Reading:
    record, rows = history._replay.record, slice(table.first_row, table.first_row + len(table.players))
    ranks, scores = np.asarray(record.replayed_rung)[rows], table.scores
    if history.settings.each[table.ladder].ranked_by == "rating":
        scores = np.asarray(record.replayed_rating)[rows]
        ranks = numbers(column(scores).rank("min", descending=True))
    return Reading(ranks, scores, np.zeros(len(ranks), bool), np.zeros(len(ranks)), record.omitted[table.number])


def left_out(found: Comparison) -> list[Reason]:
    """Why some published standings were not compared."""
    plan, log = found.history._replay.plan, found.history.log
    tables = tables_of(plan)
    reasons: list[Reason] = []
    if blank := sum(not table.comparable for own in tables.values() for table in own):
        reasons.append(
            Counted("{} had no figure that these rules give; add rank, or the rating or points", blank, "table")
        )
    times = on_own_ladders(log, log.scan("standings")).group_by("ladder").agg(pl.col("at").n_unique())
    if not plan.timeline.timed and (times.collect()["at"] > 1).any():
        reasons.append("the games have no times, so only the last table was compared; add a date column")
    published = {log.ladders[number] for number in tables}
    if unpublished := tuple(name for name in own_ladders(log) if name not in published):
        by_then = " by the as-of time" * bool(plan.options.as_of)
        reasons.append(Listed(f"no table was published{by_then} for {{}}", unpublished))
    return reasons
