"""The view of a club's league games, in which one side is a member and the other an outsider."""

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.timeline.ladders import on_own_ladders
from ladder_audit.engine.views.games import all_games
from ladder_audit.schemas import models
from ladder_audit.schemas.models import LEAGUE_KINDS

_WHO = ("ladder", "player")


@once
def league_games(replay: Replay) -> pl.DataFrame:
    """One row for each league game that has started, under rules that have them.

    Columns:
        ladder, game: Which game.
        player: The club's member, in whichever seat.
        score: Their 1, 0.5 or 0. Blank if the game has no result.
        guessed: Whether the log does not tell the two sides apart. The member is then taken to be `player1`.
    """
    in_league = ~pl.col("on_ladder") & pl.col("kind").is_in(LEAGUE_KINDS)
    games = all_games(replay).filter("started", in_league).select("ladder", "game", "player1", "player2", "result")
    ties = _ties_to_the_club(replay)
    for side in "12":
        own = ties.rename({"player": f"player{side}", "tie": f"tie{side}"})
        games = games.join(own, on=["ladder", f"player{side}"], how="left", maintain_order="left")
    first, second = pl.col("tie1").fill_null(0), pl.col("tie2").fill_null(0)
    score = pl.col("result").cast(pl.String).replace_strict(models.FIRST_SCORES, default=None)
    return games.select(
        "ladder",
        "game",
        player=pl.when(second > first).then("player2").otherwise("player1"),
        score=pl.when(second > first).then(1 - score).otherwise(score),
        guessed=first == second,
    ).collect()


def _ties_to_the_club(replay: Replay) -> pl.LazyFrame:
    """By player: 2 for taking part in the season, or 1 for a row in `players`, which may list an outsider's rating."""
    log = replay.plan.log
    games = log.scan("games").filter(~pl.col("kind").is_in(LEAGUE_KINDS).fill_null(False))
    ties = [games.select("ladder", player=side, tie=pl.lit(2)).unique() for side in ("player1", "player2")]
    for table, tie in (("events", 2), ("standings", 2), ("players", 1)):
        ties.append(on_own_ladders(log, log.scan(table).select(_WHO)).with_columns(tie=pl.lit(tie)))
    return pl.concat(ties).group_by(_WHO).agg(pl.col("tie").max())
