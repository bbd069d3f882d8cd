"""A log's rulings as a replay needs them: in order, as penalties that move a player, and as corrections."""

import polars as pl

from ladder_audit.cache import once
from ladder_audit.log.identity.game_ids import with_game
from ladder_audit.log.log import Log
from ladder_audit.log.moments import latest_in
from ladder_audit.schemas import models

RULED = "ruling"  # the `kind` of a correction or an event that a ruling made, and the `cause` of such a move


@once
def rulings(log: Log) -> pl.DataFrame:
    """In the order of taking effect. A bare date is the end of that day, and so follows that day's games."""
    rows = log.scan("rulings")
    if log.has("rulings.at_precision"):
        rows = rows.with_columns(at=latest_in("at", log.tz), at_precision=pl.lit(None, models.PRECISION))
    return rows.sort("at", "seq", maintain_order=True).collect()


def penalties(log: Log) -> pl.DataFrame:
    """The rulings that move a player."""
    return rulings(log).filter(pl.col("penalty").str.contains(models.OF_A_PLAYER))


@once
def corrections(log: Log) -> pl.DataFrame:
    """The `corrections` table and the rulings that void or reverse a game, in order, each with its `game`.

    The `result` is blank where a game with no winner was to be reversed.
    """
    rows = log.scan("corrections").collect()
    if log.has("rulings.penalty"):
        ruled = rulings(log).filter(pl.col("penalty").is_in(models.OF_A_GAME))
        # Two findings about one game may each be given the same ruling, and those must not undo each other.
        ruled = ruled.unique(["ladder", "game_id", "at", "penalty"], keep="first", maintain_order=True).select(
            *("ladder", "seq", "game_id", "at", "note", "source_file", "source_line"),
            result=pl.when(penalty="void").then(pl.lit(models.VOID, models.RESULT)),
            kind=pl.lit(RULED),
        )
        rows = pl.concat([rows, ruled], how="diagonal")
    rows = with_game(rows.sort("at", "seq", maintain_order=True), log.games)
    rows = rows.drop_nulls("game").drop("matches")
    if not rows["result"].has_nulls():
        return rows
    standing, results = dict(zip(rows["game"], log.games["result"].gather(rows["game"]), strict=True)), []
    for game, result in rows.select("game", "result").rows():
        results.append(result or models.REVERSED.get(standing[game]))
        standing[game] = results[-1] or standing[game]
    return rows.with_columns(result=pl.Series(results, dtype=models.RESULT))
