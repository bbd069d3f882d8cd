"""One game entered twice."""

from datetime import timedelta

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, NotCheckedError, Severity, check, finding
from ladder_audit.checks.pairs import pair_games
from ladder_audit.checks.phrases import AT_START
from ladder_audit.engine.history import History
from ladder_audit.schemas import models


@check("duplicate-game", Severity.LEAD, needs=[TIMES])
def duplicate_game(history: History) -> Findings:
    """Flag a game with the same players, exact time and result as another.

    A time of day is needed, since people do play twice in a day.
    """
    log = history.log
    times = [name for name in ("started_at", "ended_at") if log.has(f"games.{name}")]
    if all(
        log.has(f"games.{name}_precision") and log.games[name].count() == log.games[f"{name}_precision"].count()
        for name in times
    ):
        raise NotCheckedError("the games have bare dates; add times of day")
    games = history.lookup(
        pair_games(history, timedelta()).select("game").unique(),
        *AT_START,
        "ended_at",
        "end",
        "end_latest",
        "result",
    )
    exact = (pl.col("start") == pl.col("start_latest")) | (pl.col("end") == pl.col("end_latest"))
    games = games.filter(
        exact, pl.col("result") != models.VOID, pl.struct("ladder", "start", "ended_at").is_duplicated()
    )
    if games.is_empty():
        return pl.DataFrame(schema={"message": pl.String})
    seats = history._replay.plan.timeline.fixtures.seats.join(games.select("game", "result"), on="game").sort("player")
    won = pl.col("team") == pl.col("result").to_physical()
    decided = pl.col("result").is_in([models.FIRST_WINS, models.SECOND_WINS])
    sides = seats.group_by("game").agg(everyone="player", winners=pl.col("player").filter(won & decided))
    same = ("ladder", "start", "ended_at", pl.col("everyone", "winners").cast(pl.List(pl.String)).list.join("\n"))
    games = games.join(sides, on="game").sort("start_step").with_columns(same=pl.struct(same))
    return (
        games.with_columns(original=pl.col("game_id").first().over("same"))
        .filter(pl.col("original") != pl.col("game_id"))
        .select(
            finding(
                pl.format("game {} has the same players, time and result as game {}", "game_id", "original"),
                at="start",
                players=["everyone"],
                games=["game_id", "original"],
                responsible="operator",
            )
        )
    )
