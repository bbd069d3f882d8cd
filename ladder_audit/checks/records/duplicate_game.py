"""No game should be in the log twice."""

from datetime import timedelta

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, NotCheckedError, Severity, as_findings, check
from ladder_audit.checks.pairs import pair_games
from ladder_audit.checks.phrases import AT_START
from ladder_audit.engine.history import History
from ladder_audit.schemas import models


@check("duplicate-game", Severity.LEAD, needs=[TIMES])
def duplicate_game(history: History) -> Findings:
    """Flag a game with the same players, exact time and result as another.

    A time of day is needed, since people do play twice in a day.

    Excused if the two did play twice, and one game was given the wrong time.

    Flagged: Games g1 and g2 both have ann beating bo at 14:00 on 1 March.

    Not flagged: g2 is at 14:30, or bo wins it.
    """
    log = history.log
    times = [name for name in ("started_at", "ended_at") if log.has(f"games.{name}")]
    if all(
        log.has(f"games.{name}_precision") and log.games[name].count() == log.games[f"{name}_precision"].count()
        for name in times
    ):
        raise NotCheckedError("the games have bare dates; add times of day")
    overlapping = pair_games(history, timedelta()).select("game").unique()
    games = history.lookup(overlapping, *AT_START, "ended_at", "end", "end_latest", "result")
    exact = (pl.col("start") == pl.col("start_latest")) | (pl.col("end") == pl.col("end_latest"))
    when = ("ladder", "start", "ended_at")
    games = games.filter(exact, pl.col("result") != models.VOID, pl.struct(when).is_duplicated())
    if games.is_empty():
        return pl.DataFrame(schema={"message": pl.String})
    seats = history.lookup(history.seats_of(games["game"]), "result").sort("player")
    winning_team = pl.when(result=models.FIRST_WINS).then(0).when(result=models.SECOND_WINS).then(1)
    winners = pl.col("player").filter(pl.col("team") == winning_team)
    sides = seats.group_by("game").agg(everyone="player", winners=winners)
    who = pl.col("everyone", "winners").cast(pl.List(pl.String)).list.join("\n")
    games = games.join(sides, on="game").sort("start_step").with_columns(same=pl.struct(*when, who))
    games = games.with_columns(original=pl.col("game_id").first().over("same"))
    message = pl.format("game {game_id} has the same players, time and result as game {original}")
    copies, both = games.filter(pl.col("original") != pl.col("game_id")), ["game_id", "original"]
    return as_findings(copies, message, at="start", players=["everyone"], games=both, responsible="operator")
