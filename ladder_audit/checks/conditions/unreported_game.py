"""Every game and its challenge must be reported."""

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import GAME, challenger_or_first, defender_or_second, local_date
from ladder_audit.engine.history import History


@check("unreported-game", Severity.LEAD, needs=["challenges", TIMES], setting="report_games")
def unreported_game(history: History) -> Findings:
    """Flag accepted challenges with no game, and games with no challenge.

    Excused if the game or its challenge was reported and is missing from the log, or was called off.

    Flagged: ann accepts a challenge from bo on 1 March, and the log has no game between them.

    Not flagged: The log has a game of theirs that starts on 2 March.
    """
    challenges = history.view("challenge_games").collect()
    accepted = pl.format("{defender} accepted a challenge from {challenger} on {}", local_date(history, "answered_at"))
    message = pl.format("{}, but the log has no such game", accepted)
    rows = challenges.filter(pl.col("game").is_null(), response="accepted").drop("game_id")
    pair = ["challenger", "defender"]
    lost = history.missing_rows("games", since="issued_at", player=pair)
    unplayed = as_findings(rows, message, at="answered_at", players=pair, responsible="unknown", missing_rows=lost)
    games = history.view("games").filter("in_log", ~pl.col("game").is_in(challenges["game"].drop_nulls().implode()))
    message, sides = pl.format("{} has no challenge in the log", GAME), [challenger_or_first(), defender_or_second()]
    lost = history.missing_rows("challenges", until="start", player=["player1", "player2"])
    unannounced = as_findings(games, message, at="start", players=sides, responsible="unknown", missing_rows=lost)
    return pl.concat([unplayed, unannounced.collect()], how="diagonal_relaxed")
