"""A started game must be finished."""

import polars as pl

from ladder_audit.checks.clocks.moves import open_games
from ladder_audit.checks.definition import TIMES, Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import GAME, latest_of
from ladder_audit.engine.history import History
from ladder_audit.log.rulings import RULED
from ladder_audit.schemas import models
from ladder_audit.text import duration_of


@check(
    "abandoned-game",
    Severity.LEAD,
    needs=[TIMES],
    wants=["games.started_at", "moves.at|games.last_contact_at"],
    setting="abandoned_after",
)
def abandoned_game(history: History) -> Findings:
    """Flag started games that were voided with no ruling, and open ones with no sign of life for too long.

    Excused if the log lacks later moves or the result, or the game was voided for a reason that the rules allow.

    Flagged: With a limit of 30 days, an open game's last move is on 1 March, and the log ends on 5 April.

    Not flagged: It has another move on 20 March.
    """
    players, limit = ["player1", "player2"], history.setting("abandoned_after")
    message = pl.format("{} was started and then voided", GAME)
    corrected = (
        history.view("corrections")
        .unique("game", keep="last")
        .select("game", by="kind", corrected_at=latest_of(history, "at"))
    )
    voided = history.view("games").filter(result=models.VOID).join(corrected, on="game", how="left")
    voided = voided.filter(pl.col("by").ne_missing(RULED))
    voided = as_findings(
        voided, message, at=pl.max_horizontal("end", "corrected_at"), players=players, responsible="unknown"
    )
    last_sign = pl.max_horizontal("contact", "start")
    silence = history.of_ladder("now") - last_sign
    silent = open_games(history).filter(silence > limit)
    message = pl.format("{} is open, with no sign of life in the log for {}", GAME, duration_of(silence))
    ran_out = last_sign + limit
    silent = as_findings(silent, message, at=ran_out, players=players, responsible="unknown", last_sign_at=last_sign)
    return pl.concat([voided.collect(), silent], how="diagonal_relaxed")
