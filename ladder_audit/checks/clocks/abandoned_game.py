"""A started game must be finished."""

import polars as pl

from ladder_audit.checks.clocks.moves import open_games_by_silence
from ladder_audit.checks.definition import TIMES, Findings, Severity, check, finding
from ladder_audit.engine.history import History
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
    """Flag started games that were voided, and open ones with no sign of life for too long."""
    players, limit = ["player1", "player2"], history.setting("abandoned_after")
    voided = (
        history.view("games")
        .filter(pl.col("result") == models.VOID)
        .collect()
        .select(
            finding(
                pl.format("game {} between {} and {} was started and then voided", "game_id", *players),
                at="end",
                players=players,
                games=["game_id"],
                responsible="unknown",
            )
        )
    )
    games = open_games_by_silence(history).with_columns(last_sign=pl.max_horizontal("contact", "start"))
    silence = history.of_ladder("now") - pl.col("last_sign")
    silent = games.filter(silence > limit).select(
        finding(
            pl.format(
                "game {} between {} and {} is open, with no sign of life in the log for {}",
                "game_id",
                *players,
                duration_of(silence),
            ),
            at=pl.col("last_sign") + limit,
            players=players,
            games=["game_id"],
            responsible="unknown",
            last_sign_at="last_sign",
        )
    )
    return pl.concat([voided, silent], how="diagonal_relaxed")
