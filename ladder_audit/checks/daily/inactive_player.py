"""Players who stop playing are removed."""

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, Severity, check, finding
from ladder_audit.checks.phrases import day, said
from ladder_audit.engine.history import History


@check("inactive-player", Severity.NOTICE, needs=[TIMES], setting="inactivity")
def inactive_player(history: History) -> Findings:
    """Note each removal for inactivity."""
    removals = history.view("ledger").collect().filter(pl.col("cause") == "inactivity")
    return removals.select(
        finding(
            pl.format(
                "{} was removed from the ladder on {}, with no counted game in the log for {}",
                "player",
                day(history, "at"),
                said(history, "inactivity"),
            ),
            at="at",
            players=["player"],
            responsible="player",
            sourced=False,
            rung="from_rung",
        )
    )
