"""Compare all of a log's published tables with its replay, for `reconcile`, `infer` and `standings-mismatch`."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import column, numbers
from ladder_audit.engine.history import History
from ladder_audit.engine.timeline.ladders import on_own_ladders
from ladder_audit.log.log import own_ladders
from ladder_audit.reasons import Counted, Listed, Reason
from ladder_audit.reconciling.budget import Budget
from ladder_audit.reconciling.diagnosis import Diagnosis
from ladder_audit.reconciling.divergences import Agreement
from ladder_audit.reconciling.lookups import plan_of
from ladder_audit.reconciling.points_diagnosis import PointsDiagnosis
from ladder_audit.reconciling.records import compare_records
from ladder_audit.reconciling.rewind import Rewinder
from ladder_audit.reconciling.table_doubts import TableDoubts
from ladder_audit.reconciling.tables import PublishedTable, ReplayedTable, published_tables


@dataclass(kw_only=True)
class ComparedTables(Agreement):
    """The agreement over every ladder of a log."""

    published: pl.DataFrame  # the view of that name, in which each table has its `first_row`
    left_out: list[Reason]  # why some published standings were not compared
    records: pl.DataFrame = field(default_factory=pl.DataFrame)  # the wins, losses and draws that differ

    def wrong_records(self) -> list[tuple[PublishedTable, pl.DataFrame]]:
        """Each table in which some `records` first differ, with those."""
        by_table = self.records.filter("is_new").partition_by("table", as_dict=True)
        return [(table, by_table[table.number,]) for table in self.replayed if (table.number,) in by_table]

    def rows(self) -> pl.DataFrame:
        """The `published` rows that were compared, with `replayed_rank`, `replayed_score` and `differs`."""
        figures = [
            (np.arange(len(table.players)) + table.first_row, one.ranks, one.scores, one.differs)
            for table, one in self.replayed.items()
        ]
        nothing = tuple(np.zeros(0, dtype) for dtype in (np.int64, np.int64, np.float64, bool))
        rows, ranks, scores, differs = map(np.concatenate, zip(nothing, *figures, strict=True))
        return self.published[rows].with_columns(
            replayed_rank=column(ranks.astype(np.int64)).replace(0, None),
            replayed_score=column(scores).fill_nan(None),
            differs=column(differs),
        )


@once
def compare_tables(history: History, budget: Budget) -> ComparedTables:
    """Compare each published table with the replay, and spend the budget on finding why any differ."""
    if not history.options.resumes:
        history = history.replayed_with(resumes=True)
    by_ladder, doubts = published_tables(history), TableDoubts(history)
    found = ComparedTables(published=history.view("published").collect(), left_out=_left_out(history, by_ladder))
    matching, rewinder = _already_matching(history), None
    for ladder, published in by_ladder.items():
        if not (tables := [table for table in published if table.comparable]):
            continue
        if history.settings.each[ladder].ranked_by == "points":
            agreement = PointsDiagnosis(history, tables, doubts).run()
        elif all(table.number in matching for table in tables):
            agreement = Agreement({table: _as_replayed(history, found.published, table) for table in tables})
        else:
            rewinder = rewinder or Rewinder(plan_of(history))
            agreement = Diagnosis(rewinder, tables, doubts, budget).run()
        found.replayed |= agreement.replayed
        found.divergences += agreement.divergences
        found.openings += agreement.openings
    found.records, unknown = compare_records(history, found.published, found.replayed)
    found.left_out += unknown
    return found


def _already_matching(history: History) -> set[int]:
    """The tables that the history's own replay compared in full and found right, so that they need no other.

    That replay knows every correction from the start, so it cannot judge a ladder that was corrected along the way.
    """
    corrected = history.view("corrections").drop_nulls("at").select("game").collect()["game"]
    on_rungs = history.settings.value(lambda settings: settings.ranked_by == "rung")
    right = ~pl.col("differs") & (on_rungs | pl.col("all_rated"))
    right &= ~pl.col("ladder").is_in(history.log.games["ladder"].gather(corrected).implode())
    return set(history.view("published").group_by("table").agg(right=right.all()).filter("right").collect()["table"])


def _as_replayed(history: History, published: pl.DataFrame, table: PublishedTable) -> ReplayedTable:
    """The figures that the history's own replay had at a table that it matched."""
    if history.settings.each[table.ladder].ranked_by == "rung":
        rungs = published["replayed_rung"].slice(table.first_row, len(table.players))
        return ReplayedTable.matching(numbers(rungs), table.scores)
    ratings = published["replayed_rating"].slice(table.first_row, len(table.players))
    return ReplayedTable.matching(numbers(ratings.rank("min", descending=True)), ratings.to_numpy())


def _left_out(history: History, by_ladder: dict[int, list[PublishedTable]]) -> list[Reason]:
    log = history.log
    reasons: list[Reason] = []
    if blank := sum(not table.comparable for tables in by_ladder.values() for table in tables):
        template = "{} had no figure that these rules give; add rank, or the rating or points"
        reasons.append(Counted(template, blank, "table"))
    times = on_own_ladders(log, log.scan("standings")).group_by("ladder").agg(pl.col("at").n_unique())
    if not history.timed and (times.collect()["at"] > 1).any():
        reasons.append("the games have no times, so only the last table was compared; add a date column")
    unpublished = pl.DataFrame({"ladder": own_ladders(log)}, {"ladder": log.names.ladders}).filter(
        ~pl.col("ladder").to_physical().is_in(list(by_ladder)), history.of_ladder("opened_at").is_null()
    )
    if unpublished.height:
        by_then = " by the as-of time" if history.as_of else ""
        reasons.append(Listed(f"no table was published{by_then} for {{}}", tuple(unpublished["ladder"])))
    return reasons
