"""A training match counts only if it was played to win."""

from collections.abc import Iterator

import polars as pl

from ladder_audit.checks.definition import Findings, Severity, check, finding
from ladder_audit.engine.history import History
from ladder_audit.reasons import Counted, Reason
from ladder_audit.schemas import models


def _gaps(history: History) -> Iterator[Reason]:
    unknown = (
        history.view("games").filter("training", pl.col("competitive").is_null()).select(pl.len()).collect().item()
    )
    if unknown:
        yield Counted("games.competitive is blank in {}", unknown, "training game")


@check(
    "training-not-competitive", Severity.BREACH, needs=["games.training"], setting="competitive_training", gaps=_gaps
)
def training_not_competitive(history: History) -> Findings:
    """Flag training matches that counted although they were not played competitively."""
    return (
        history.view("games")
        .filter("counts", "training", ~pl.col("competitive"), pl.col("result") != models.OPEN)
        .select(
            finding(
                pl.format(
                    "training match {} between {} and {} counted, but was not played competitively",
                    "game_id",
                    "player1",
                    "player2",
                ),
                at="end",
                players=["player1", "player2"],
                games=["game_id"],
                responsible="player",
            )
        )
    )
