"""Each change of one player's rung, rating or rank, read from the ledger."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import enum
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.views.columns import CAUSE, moments
from ladder_audit.engine.views.moves import ledger
from ladder_audit.engine.views.nights import nights
from ladder_audit.engine.views.rating_changes import rating_changes
from ladder_audit.engine.views.standings import standings

SCHEMA = pl.Schema(
    {
        "ladder": pl.String(),
        "player": pl.String(),
        "at": pl.Datetime("us", "UTC"),
        "rung": pl.Int64(),
        "rating": pl.Float64(),
        "cause": pl.String(),
        "by": pl.String(),
        "game_id": pl.String(),
        "tick": pl.Int64(),
        "game": pl.UInt32(),
        "move": pl.Int64(),
    }
)


def trajectory(replay: Replay, ladder: int, players: Sequence[str], by: str | None) -> pl.DataFrame:
    ranked_by = by or replay.plan.rules.each[ladder].ranked_by
    if ranked_by == "points":
        paths = [_by_night(replay, ladder, players)]
    else:
        paths = [(_rungs if ranked_by == "rung" else _ratings)(replay, ladder, player) for player in players]
    empty = pl.DataFrame(schema=SCHEMA)
    found = pl.concat(
        [empty, *(path.cast({name: SCHEMA[name] for name in path.columns}) for path in paths)], how="diagonal"
    )
    return found.with_columns(ladder=pl.lit(replay.plan.log.ladders[ladder]))


def _game_id(replay: Replay) -> pl.Expr:
    return pl.lit(replay.plan.timeline.games.rows["game_id"]).gather("game").alias("game_id")


def _rungs(replay: Replay, ladder: int, player: str) -> pl.DataFrame:
    dtype = replay.plan.log.names.players
    rows, rungs = replay.ledger.follow(ladder, replay.plan.log.names.player_number(player))
    at, mover, _, _, cause, game = (np.asarray(buffer)[rows] for buffer in replay.ledger.rows)
    found = pl.DataFrame(
        {"tick": at, "rung": rungs, "by": enum(mover, dtype), "cause": enum(cause, CAUSE), "game": game, "move": rows}
    )
    found = found.with_columns(
        rung=pl.when(pl.col("rung") > 0).then("rung"), game=pl.when(pl.col("game") >= 0).then("game")
    )
    return found.select(
        "tick", "rung", "by", "cause", "game", "move", _game_id(replay), player=pl.lit(player), at=moments(replay, at)
    )


def _ratings(replay: Replay, ladder: int, player: str) -> pl.DataFrame:
    own = (pl.col("ladder").to_physical() == ladder) & (pl.col("player") == player)
    opening = replay.plan.opening.filter(own)["rating"].first()
    start = replay.plan.rules.each[ladder].start if opening is None else opening
    changes = rating_changes(replay).filter(own).select("tick", "at", "cause", "game", rating="after", late=pl.lit(1))
    doors = ledger(replay).filter(own, pl.col("from_rung").is_null() | pl.col("to_rung").is_null()).collect()
    doors = doors.select("tick", "at", "cause", "game", late=pl.col("to_rung").is_null().cast(pl.Int32) * 2)
    rating = pl.when(pl.col("late") < 2).then(pl.col("rating").forward_fill().fill_null(pl.lit(start)))
    path = pl.concat([doors, changes], how="diagonal").sort("tick", "late", maintain_order=True)
    return path.select(
        "tick", "at", "cause", "game", _game_id(replay), rating=rating, player=pl.lit(player), by=pl.lit(player)
    )


def _by_night(replay: Replay, ladder: int, players: Sequence[str]) -> pl.DataFrame:
    """A points table is ranked afresh after each night."""
    steps = replay.plan.timeline
    starts = nights(replay).filter(pl.col("ladder").to_physical() == ladder)["at"].to_physical().to_numpy()
    ticks = steps.at[steps.ladder_from[ladder] : replay.plan.stop_step[ladder]]
    ends = np.append(ticks[np.maximum(np.searchsorted(ticks, starts[1:]) - 1, 0)], ticks[-1:]) if len(ticks) else ticks
    tables = [
        standings(replay, np.array([ladder]), end)
        .filter(pl.col("player").is_in(players))
        .select("player", rung="rank", tick=pl.lit(end, pl.Int64))
        for end in np.unique(ends).tolist()
    ]
    found = pl.concat([pl.DataFrame(schema={"player": pl.String, "rung": pl.Int64, "tick": pl.Int64}), *tables]).sort(
        "player", "tick"
    )
    return found.with_columns(at=moments(replay, found["tick"].to_numpy()), cause=pl.lit("night"))
