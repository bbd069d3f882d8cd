"""A training match counts only if it was played to win."""

from collections.abc import Iterator

import polars as pl

from ladder_audit.checks.definition import Findings, Severity, as_findings, check
from ladder_audit.engine.history import History
from ladder_audit.reasons import Counted, Reason
from ladder_audit.schemas import models


def _gaps(history: History) -> Iterator[Reason]:
    blank = history.view("games").filter("training", pl.col("competitive").is_null())
    if unknown := blank.select(pl.len()).collect().item():
        yield Counted("games.competitive is blank in {}", unknown, "training game")


@check(
    "training-not-competitive", Severity.BREACH, needs=["games.training"], setting="competitive_training", gaps=_gaps
)
def training_not_competitive(history: History) -> Findings:
    """Flag training matches that counted although they were not played competitively.

    Excused if the match was played competitively after all, or was not counted.

    Flagged: A finished game has `training` true and `competitive` false, and counts.

    Not flagged: It has `competitive` true, or `counted` false.
    """
    games = history.view("games").filter("counts", "training", ~pl.col("competitive"), pl.col("result") != models.OPEN)
    match = pl.format("training match {game_id} between {player1} and {player2}")
    message = pl.format("{} counted, but was not played competitively", match)
    return as_findings(games, message, at="end", players=["player1", "player2"], responsible="player")
