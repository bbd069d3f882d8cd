"""Players near the top must keep playing those below them."""

from datetime import timedelta

import numpy as np
import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, Severity, check, finding
from ladder_audit.checks.phrases import after_the_log, day, doubt, said
from ladder_audit.engine.arrays import column, numbers
from ladder_audit.engine.history import History
from ladder_audit.text import count_of


@check(
    "delinquent-defense",
    Severity.BREACH,
    needs=[TIMES],
    wants=["games.started_at"],
    setting="defenses",
    uses_rungs=True,
)
def delinquent_defense(history: History) -> Findings:
    """Flag each unbroken run of midnights at which a player had too few defenses."""
    days = history.view("delinquencies").collect().sort("ladder", "player", "at")
    window_opens = days.select(pl.col("at") - history.setting("defense_window")).to_series()
    steps = history._replay.plan.timeline.steps_until(numbers(days["ladder"]), numbers(window_opens, np.int64), "left")
    unproved = pl.coalesce(
        history.doubt("step"),
        history.doubt(pl.min_horizontal(pl.lit(column(steps)), "step")),
        doubt(
            history.of_ladder("starts_missing"),
            "a defense depends on the rungs when a game started, which the log does not say",
        ),
        after_the_log(history, pl.col("at")),
    )
    # Midnights are 23 to 25 hours apart.
    starts_run = (pl.col("at").diff().over("ladder", "player") > timedelta(hours=36)).fill_null(True)
    runs = (
        days.with_columns(unproved=unproved)
        .group_by("ladder", "player", run=starts_run.cum_sum())
        .agg(
            pl.col("at", "rung", "defenses", "quota").first(),
            last=pl.col("at").last(),
            days=pl.len(),
            rungs_lost=(pl.col("target") - pl.col("rung")).sum(),
            unproved=pl.when(pl.col("unproved").is_not_null().all()).then(pl.col("unproved").first()),
        )
    )
    return runs.select(
        finding(
            pl.format(
                "{}, on rung {}, had {} of {} in {}; short for {} from {}, and dropped {}",
                "player",
                "rung",
                "defenses",
                count_of(pl.col("quota"), "defense"),
                said(history, "defense_window"),
                count_of(pl.col("days"), "day"),
                day(history, "at"),
                count_of(pl.col("rungs_lost"), "rung"),
            ),
            at="at",
            players=["player"],
            responsible="player",
            doubts=[pl.col("unproved")],
            sourced=False,
            days="days",
            last_day="last",
            rung="rung",
            defenses="defenses",
            quota="quota",
            rungs_lost="rungs_lost",
        )
    )
