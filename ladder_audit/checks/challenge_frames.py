"""Build the frames that a limit judges: the challenges that were made, and those that could be."""

from datetime import datetime

import polars as pl

from ladder_audit.checks.phrases import SIDES, challenger_or_first, defender_or_second
from ladder_audit.engine.history import History
from ladder_audit.engine.ticks import FOREVER, microseconds
from ladder_audit.schemas import models

# Described in the docstring of `limit`.
COLUMNS = ("ladder", "challenger", "defender", "named_challenger", "at", "at_latest", "step", "game")
RUNGS = ("challenger_rung", "defender_rung", "ladder_size")


def made(history: History, games: pl.DataFrame | None, *, rungs: bool) -> pl.DataFrame:
    """Every challenge that was made, with a game or none; or that of each of these `games`.

    A challenge is between the two sides' first players, unless the rows name two opponents as `one` and `other`.
    """
    needed = ["ladder", "made", "made_latest", "made_step", *SIDES]
    if rungs:
        needed += ["rung1_made", "rung2_made", "size_made"]
    rows = history.view("challenged_games") if games is None else history.lookup(games, *needed).lazy()
    challenger, defender = challenger_or_first(), defender_or_second()
    if rungs:
        own, their = _swapped(defender != pl.col("player2"), "rung1_made", "rung2_made")
        rows = rows.with_columns(challenger_rung=own, defender_rung=their, ladder_size="size_made")
    if games is not None and "one" in games.columns:
        challenger, defender = _swapped(pl.col("challenger") == pl.col("other"), "one", "other")
    rows = rows.with_columns(challenger=challenger, defender=defender, named_challenger="challenger")
    rows = rows.with_columns(at="made", at_latest="made_latest", step="made_step")
    return rows.select(COLUMNS + RUNGS if rungs else COLUMNS).collect()


def _swapped(condition: pl.Expr, one: str, other: str) -> tuple[pl.Expr, pl.Expr]:
    return pl.when(condition).then(other).otherwise(one), pl.when(condition).then(one).otherwise(other)


def possible(history: History, ladder: str, table: pl.DataFrame, player: str, at: datetime | None) -> pl.DataFrame:
    """A challenge from the player to everyone else in a ladder's `table`, after all that happened `at`."""
    names, tick = history.log.names, microseconds(at) if at else FOREVER
    rungs = _rungs(history, ladder, table, player, tick)
    own, challenger = pl.col("player") == player, pl.lit(player).cast(names.players)
    rows = rungs.with_columns(
        ladder=pl.lit(ladder, names.ladders),
        challenger=challenger,
        defender=pl.col("player").cast(names.players),
        named_challenger=challenger,
        at=pl.lit(at, models.TIME),
        at_latest=pl.lit(at, models.TIME),
        game=pl.lit(None, pl.UInt32),
        challenger_rung=pl.col("rung").filter(own).first(),
        defender_rung="rung",
        ladder_size=pl.len().cast(pl.Int32),
    ).filter(~own)
    return rows.with_columns(history.step_after(rows, pl.lit(tick)).cast(pl.Int32)).select(*COLUMNS, *RUNGS)


def _rungs(history: History, ladder: str, table: pl.DataFrame, player: str, tick: int) -> pl.DataFrame:
    """Each `player` and `rung` as the replay would have them at the start of a game, which may bring a newcomer on."""
    settings = history.settings.each[history.log.ladders.index(ladder)]
    measure = {"rung": -pl.col("rank"), "rating": pl.col("rating"), "points": pl.col("points")}[settings.ranked_by]
    if settings.ranked_by == "points" and settings.league_games:  # limits go by the points from ladder games alone
        ended = pl.lit(history.view("steps").collect()["tick"]).gather("end_step") <= tick
        seats = history.view("seats").drop_nulls("score").filter(ended, ladder=ladder)
        worth = pl.col("score").replace_strict({1.0: settings.win_points, 0.5: settings.draw_points}, default=0.0)
        points = dict(seats.group_by("player").agg(worth.sum()).collect().rows())
        measure = pl.col("player").replace_strict(points, default=0.0)
    scores = table.select("player", score=measure.cast(pl.Float64))
    if player not in scores["player"] and settings.entry == "first_game":
        score = -table.height - 1.0 if settings.ranked_by == "rung" else 0.0
        if settings.ranked_by == "rating":
            score = _rating(history, ladder, player, tick, settings.start)
        scores = scores.vstack(pl.DataFrame({"player": player, "score": score}))
    rung = pl.col("score").rank("min", descending=True)
    return scores.select("player", rung=pl.when(settings.needs_rungs).then(rung).cast(pl.Int32))


def _rating(history: History, ladder: str, player: str, tick: int, start: float) -> float:
    """The rating that a player who is off the ladder would bring on to it."""
    opening = history.view("opening").filter(ladder=ladder, player=player).select("rating")
    since = history.view("rating_changes").filter(pl.col("tick") <= tick, ladder=ladder, player=player).select("after")
    known = [rating for rows in (opening, since) for rating in rows.collect().to_series().drop_nulls()]
    return float(known[-1] if known else start)
