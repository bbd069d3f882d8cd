"""A pair swaps colors each time that it meets."""

import polars as pl

from ladder_audit.checks.definition import Findings, Severity, as_findings, check
from ladder_audit.checks.pairs import pair_games
from ladder_audit.checks.phrases import AT_START
from ladder_audit.engine.history import History
from ladder_audit.schemas import models


@check("color-alternation", Severity.BREACH, needs=["games.white"], setting="alternate_colors", relies_on=["games"])
def color_alternation(history: History) -> Findings:
    """Flag games in which the same player had White as in the pair's last game.

    Excused if the log has the colors the wrong way round, or lacks a game of theirs in between.

    Flagged: ann has White against bo in March, and again when they next meet in May.

    Not flagged: bo has White in May.
    """
    games = history.lookup(pair_games(history), *AT_START, "white", "result").filter(pl.col("result") != models.VOID)
    games = games.with_columns(pl.col("white", "game_id", "start").shift().over("group").name.prefix("earlier_"))
    black = pl.when(pl.col("white") == pl.col("one")).then("other").when(pl.col("white") == pl.col("other")).then("one")
    return as_findings(
        games.filter(pl.col("white") == pl.col("earlier_white"), black.is_not_null()),
        pl.format("{white} had White against {} again, as in their game {earlier_game_id}", black),
        at="start",
        players=["white", black],
        games=["game_id", "earlier_game_id"],
        responsible="operator",
        missing_rows=history.missing_rows("games", since="earlier_start", until="start", player=["one", "other"]),
    )
