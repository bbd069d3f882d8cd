"""A game with no communication may be adjudicated."""

from collections.abc import Iterator

import polars as pl

from ladder_audit.checks.clocks.moves import open_games_by_silence
from ladder_audit.checks.definition import Findings, Severity, check, finding
from ladder_audit.engine.history import History
from ladder_audit.reasons import Counted, Reason
from ladder_audit.text import duration_of


def _gaps(history: History) -> Iterator[Reason]:
    if unknown := open_games_by_silence(history)["contact"].null_count():
        yield Counted("no move or last_contact_at is given for {}", unknown, "open game")


@check(
    "stalled-game",
    Severity.LEAD,
    needs=["games.last_contact_at|moves.at", "games.started_at"],
    setting="stalled_after",
    gaps=_gaps,
)
def stalled_game(history: History) -> Findings:
    """Flag open games whose players have not been in touch for too long."""
    silence, limit = history.of_ladder("now") - pl.col("contact"), history.setting("stalled_after")
    return (
        open_games_by_silence(history)
        .filter(silence > limit)
        .select(
            finding(
                pl.format(
                    "{} and {} have not been in touch about game {} for {}, so it may be adjudicated",
                    "player1",
                    "player2",
                    "game_id",
                    duration_of(silence),
                ),
                at=pl.col("contact") + limit,
                players=["player1", "player2"],
                games=["game_id"],
                responsible="unknown",
                last_contact_at="contact",
            )
        )
    )
