"""The view of published standings beside the replay's own figures."""

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import column, numbers
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.runner import Replay


@once
def published(replay: Replay) -> pl.DataFrame:
    """Each row of the published tables that the replay met. Only a replay that resumes or opens from a table meets any.

    Columns:
        Those of the log's `standings` table.
        table, step: The table's number, and the step at which it was published.
        size, omitted: How many players it lists, and how many on the replayed ladder it leaves out.
        from_the_top, all_rated: Whether its ranks run from 1 with no gap, and whether every row has a rating.
        tolerance: How far a rating may differ, given how the table rounds.
        action: What the replay was to do there: 1 compare, 2 resume if the table is full, 3 open from it.
        resumed: Whether the replay took over the table's order or ratings.
        replayed_rung, replayed_rating: The replay's figures just before.
        differs: Whether they differ from the row's.
    """
    plan, record = replay.plan, replay.record
    steps, ranked_by = plan.timeline, plan.rules.value(lambda settings: settings.ranked_by)
    tables = plan.tables.drop("ladder", "at").with_columns(
        step=column(steps.table_step), omitted=column(record.omitted), resumed=column(record.resumed) != 0
    )
    tables = tables.filter(
        pl.Series(steps.table_step < plan.stop_step[numbers(plan.tables["ladder"])]), pl.col("action") != machine.SKIP
    )
    rating_differs = (pl.col("rating") - pl.col("replayed_rating")).abs() >= pl.col("tolerance")
    differs = (
        pl.when(ranked_by == "rung")
        .then(pl.col("rank") != pl.col("replayed_rung"))
        .when(ranked_by == "rating")
        .then(rating_differs)
    )
    return (
        steps.listed.with_columns(
            replayed_rung=column(record.replayed_rung), replayed_rating=column(record.replayed_rating)
        )
        .join(tables, on="table", maintain_order="left")
        .with_columns(differs=differs.fill_null(False))
    )


def resumed_ratings(replay: Replay) -> pl.DataFrame:
    """The published rows whose rating the replay took over."""
    by_rating = replay.plan.rules.value(lambda settings: settings.ranked_by == "rating")
    return published(replay).filter("resumed", "differs", by_rating)
