"""Players must agree beforehand that a game will count."""

from datetime import timedelta

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import start_unknown, unless_at_any_hour
from ladder_audit.engine.history import History
from ladder_audit.text import duration_of


@check(
    "no-prior-agreement",
    Severity.BREACH,
    needs=["games.agreed_at", TIMES],
    wants=["games.started_at"],
    setting="prior_agreement",
)
def no_prior_agreement(history: History) -> Findings:
    """Flag counted games that were agreed to count only after they had started.

    Excused if the players agreed before the start, and only recorded it later.

    Flagged: ann and bo start a game at 14:00, and agree at 15:00 that it will count.

    Not flagged: They agree at 14:00 or earlier.
    """
    late = pl.col("agreed_at") - pl.col("start")
    known = pl.col("agreed_at") <= history.as_of if history.as_of else pl.lit(True)
    games = history.view("games").filter("counts", known, late > timedelta())
    agreed = pl.format("{player1} and {player2} agreed that game {game_id} would count")
    return as_findings(
        games,
        pl.format("{} {} after it started", agreed, duration_of(late)),
        at="agreed_at",
        players=["player1", "player2"],
        responsible="player",
        doubts=[start_unknown(), unless_at_any_hour(pl.col("agreed_at") > pl.col("start_latest"))],
        started_at="start",
    )
