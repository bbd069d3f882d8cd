"""Every game and its challenge must be reported."""

import polars as pl

from ladder_audit.checks.challenges.challenge_games import challenges_with_games
from ladder_audit.checks.definition import TIMES, Findings, Severity, check, finding
from ladder_audit.checks.phrases import challenger_or_first, day, defender_or_second
from ladder_audit.engine.history import History


@check("unreported-game", Severity.LEAD, needs=["challenges", TIMES], setting="report_games")
def unreported_game(history: History) -> Findings:
    """Flag accepted challenges with no game, and games with no challenge."""
    challenges = challenges_with_games(history)
    unplayed = challenges.filter(pl.col("response") == "accepted", pl.col("game").is_null()).select(
        finding(
            pl.format(
                "{} accepted a challenge from {} on {}, but the log has no such game",
                "defender",
                "challenger",
                day(history, "answered_at"),
            ),
            at="answered_at",
            players=["challenger", "defender"],
            responsible="unknown",
        )
    )
    games = (
        history.view("games")
        .filter("in_log", ~pl.col("game").is_in(challenges["game"].drop_nulls().implode()))
        .collect()
    )
    unannounced = games.select(
        finding(
            pl.format("game {} between {} and {} has no challenge in the log", "game_id", "player1", "player2"),
            at="start",
            players=[challenger_or_first(), defender_or_second()],
            games=["game_id"],
            responsible="unknown",
        )
    )
    return pl.concat([unplayed, unannounced], how="diagonal_relaxed")
