"""Nobody challenges the player whom they played last."""

import polars as pl

from ladder_audit.checks.challenges.last_results import unless_it_was_the_last, with_last_result
from ladder_audit.checks.limits import limit
from ladder_audit.engine.history import History


@limit("repeat-challenge", setting="no_repeat", needs=["games"], doubts=["start", "challenger"])
def repeat_challenge(history: History, challenges: pl.DataFrame) -> pl.DataFrame:
    """Flag challenges to the opponent of the challenger's last finished game.

    Excused if the log lacks a game that the challenger finished against someone else in between.

    Flagged: ann loses to bo, and her next challenge is to bo.

    Not flagged: She has finished a game with cy in between.
    """
    rows = with_last_result(history, challenges, "challenger", pl.lit(True))
    seats = history.seats_of(rows["earlier"].unique()).select(earlier="game", defender="player", their_team="team")
    rows = rows.join(seats, on=["earlier", "defender"]).filter(pl.col("team") != pl.col("their_team"))
    return rows.with_columns(
        reason=pl.format("{defender} was the opponent in {challenger}'s last game, {cited}"),
        lifts=pl.format("when {challenger} has played someone else"),
        against_all=False,
        doubt="end_doubt",
        missing_rows=unless_it_was_the_last(history, rows),
    )
