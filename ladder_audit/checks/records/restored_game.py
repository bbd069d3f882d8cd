"""Results are final: a game may not be restored or cancelled afterwards."""

import polars as pl

from ladder_audit.checks.definition import Findings, NotCheckedError, Severity, as_findings, check
from ladder_audit.checks.phrases import GAME, doubt
from ladder_audit.engine.history import History
from ladder_audit.log.rulings import RULED
from ladder_audit.schemas import models
from ladder_audit.text import either


@check("restored-game", Severity.BREACH, wants=["corrections"], setting="results_final", hindsight=True)
def restored_game(history: History) -> Findings:
    """Flag a timed-out game that was restored, or a started game that was cancelled.

    A ruling or a clerical correction is allowed. A correction with no kind is a lead, and so is a void game whose
    `termination` is not `cancelled`.

    Excused if the change only mended a slip in the record, or was made by a ruling.

    Flagged: bo loses a game on time, and a correction of the kind `restored` gives him the win.

    Not flagged: The correction is of the kind `clerical`.
    """
    corrections = history.view("corrections").collect()
    void = history.view("games").filter(~pl.col("game").is_in(corrections["game"].implode()), result=models.VOID)
    voided = as_findings(
        void.drop_nulls("started_at"),
        pl.format("{} was cancelled after it had started", GAME),
        at="end",
        players=["player1", "player2"],
        responsible="operator",
        doubts=[
            doubt(pl.col("termination").ne_missing("cancelled"), "the log does not say why it is void"),
            doubt(pl.col("end") <= pl.col("start_latest"), "it may have been cancelled before play began"),
        ],
    ).collect()
    if voided.is_empty() and not history.log.has("corrections"):
        raise NotCheckedError("the log has no corrections table")
    of_game = ("ladder", "player1", "player2", "termination", "logged_result", "started", "end", "start")
    games = history.lookup(corrections, *of_game)
    kind, timed_out = pl.col("kind").cast(pl.String).fill_null(""), pl.col("termination") == "timeout"
    overturned = timed_out & (pl.col("result") != pl.col("logged_result")) & (kind != "cancelled")
    restored = (kind == "restored") | overturned.fill_null(False)
    cancelled = (kind == "cancelled") | (pl.col("result") == models.VOID)
    corrected = as_findings(
        games.filter("started", ~kind.is_in(["clerical", RULED]), restored | cancelled),
        pl.format("{} was {}", GAME, either(restored, "restored after a timeout", "cancelled after it had started")),
        at=pl.coalesce("at", "end", "start"),
        players=["player1", "player2"],
        key=pl.col("at").to_physical(),
        responsible="operator",
        doubts=[
            doubt(~kind.is_in(["restored", "cancelled"]), "the correction may be clerical; give its kind"),
            doubt(restored & ~timed_out, "the log does not show the game ending in a timeout"),
        ],
        original_result="logged_result",
        corrected_result="result",
    )
    return pl.concat([corrected, voided], how="diagonal_relaxed")
