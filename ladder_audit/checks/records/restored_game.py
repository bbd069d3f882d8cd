"""Results are final."""

import polars as pl

from ladder_audit.checks.definition import Findings, Severity, check, finding
from ladder_audit.checks.phrases import doubt, either
from ladder_audit.engine.history import History
from ladder_audit.schemas import models


@check("restored-game", Severity.BREACH, needs=["corrections"], setting="results_final")
def restored_game(history: History) -> Findings:
    """Flag a timed-out game that was restored, or a started game that was cancelled.

    A clerical correction is allowed. One with no kind is a lead.
    """
    made = history.view("corrections").collect().drop("ladder")
    games = history.lookup(
        made, "ladder", "player1", "player2", "termination", "logged_result", "started", "end", "start"
    )
    kind, timed_out = pl.col("kind"), pl.col("termination") == "timeout"
    restored = (kind == "restored") | (
        timed_out & (pl.col("result") != pl.col("logged_result")) & kind.ne_missing("cancelled")
    )
    restored, cancelled = (
        restored.fill_null(False),
        (kind == "cancelled").fill_null(False) | (pl.col("result") == models.VOID),
    )
    return games.filter("started", kind.ne_missing("clerical"), restored | cancelled).select(
        finding(
            pl.format(
                "game {} between {} and {} was {}",
                "game_id",
                "player1",
                "player2",
                either(restored, "restored after a timeout", "cancelled after it had started"),
            ),
            at=pl.coalesce("at", "end", "start"),
            players=["player1", "player2"],
            games=["game_id"],
            key=pl.col("at").to_physical(),
            responsible="operator",
            doubts=[
                doubt(
                    ~kind.is_in(["restored", "cancelled"]).fill_null(False),
                    "the correction may be clerical; give its kind",
                ),
                doubt(restored & ~timed_out, "the log does not show the game ending in a timeout"),
            ],
            original_result="logged_result",
            corrected_result="result",
        )
    )
