"""A compulsory challenge must be answered."""

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import format_setting
from ladder_audit.engine.history import History
from ladder_audit.text import duration_of


@check("unanswered-challenge", Severity.LEAD, needs=["challenges", TIMES], setting="answer_within", uses_rungs=True)
def unanswered_challenge(history: History) -> Findings:
    """Flag compulsory challenges that went too long with neither an answer nor a game.

    Flagged: With 14 days to answer, bo challenges ann from just below on 1 March, and she accepts on 20 March.

    Not flagged: She accepts on 15 March, exactly 14 days after.
    """
    challenges = history.view("challenge_games").filter("compulsory")
    silent = pl.col("response").is_null() & pl.col("game").is_null()
    answered = pl.when(silent).then(history.of_ladder("now")).otherwise("responded_at")
    waited, limit = answered - pl.col("issued_at"), history.setting("answer_within")
    unanswered = pl.format("{defender} left a compulsory challenge from {challenger} unanswered")
    return as_findings(
        challenges.filter(waited > limit),
        pl.format(
            "{} for {}; the limit is {}", unanswered, duration_of(waited), format_setting(history, "answer_within")
        ),
        at=pl.col("issued_at") + limit,
        players=["defender", "challenger"],
        games=[],
        responsible="player",
        missing_rows=pl.when(silent).then(history.missing_rows("games", since="issued_at", player="defender")),
        issued_at="issued_at",
        waited=waited,
    )
