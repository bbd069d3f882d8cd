"""One player's path through the ledger."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import enum
from ladder_audit.engine.views import club_points, frames

if TYPE_CHECKING:
    from ladder_audit.engine.history import History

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
    }
)


def trajectory(history: "History", ladder: int, players: list[str]) -> pl.DataFrame:
    ranked_by = history._plan.rules.each[ladder].ranked_by
    if ranked_by == "points":
        paths = [_by_night(history, ladder, players)]
    else:
        paths = [(_rungs if ranked_by == "rung" else _ratings)(history, ladder, player) for player in players]
    empty = pl.DataFrame(schema=SCHEMA)
    found = pl.concat(
        [empty, *(path.cast({name: SCHEMA[name] for name in path.columns}) for path in paths)], how="diagonal"
    )
    return found.with_columns(ladder=pl.lit(history.log.ladders[ladder]))


def _game_id(history: "History") -> pl.Expr:
    return pl.lit(history._plan.timeline.fixtures.games["game_id"]).gather("game").alias("game_id")


def _rungs(history: "History", ladder: int, player: str) -> pl.DataFrame:
    ledger, dtype = history._run.ledger, history.log._roster.dtype
    rows, rungs = ledger.follow(ladder, history.log._roster.number(player))
    at, mover, _, _, cause, game = (np.asarray(buffer)[rows] for buffer in ledger.rows)
    found = pl.DataFrame(
        {"tick": at, "rung": rungs, "by": enum(mover, dtype), "cause": enum(cause, frames.CAUSE), "game": game}
    )
    found = found.with_columns(
        rung=pl.when(pl.col("rung") > 0).then("rung"), game=pl.when(pl.col("game") >= 0).then("game")
    )
    return found.select(
        "tick", "rung", "by", "cause", _game_id(history), player=pl.lit(player), at=frames.moments(history, at)
    )


def _ratings(history: "History", ladder: int, player: str) -> pl.DataFrame:
    own = (pl.col("ladder").to_physical() == ladder) & (pl.col("player") == player)
    opening = history._plan.opening.filter(own)["rating"].first()
    start = history._plan.rules.each[ladder].start if opening is None else opening
    changes = (
        frames.rating_changes(history).filter(own).select("tick", "at", "cause", "game", rating="after", late=pl.lit(1))
    )
    doors = frames.moves(history).filter(own, pl.col("from_rung").is_null() | pl.col("to_rung").is_null())
    doors = doors.select("tick", "at", "cause", "game", late=pl.col("to_rung").is_null().cast(pl.Int32) * 2)
    rating = pl.when(pl.col("late") < 2).then(pl.col("rating").forward_fill().fill_null(pl.lit(start)))
    path = pl.concat([doors, changes], how="diagonal").sort("tick", "late", maintain_order=True)
    return path.select(
        "tick", "at", "cause", _game_id(history), rating=rating, player=pl.lit(player), by=pl.lit(player)
    )


def _by_night(history: "History", ladder: int, players: list[str]) -> pl.DataFrame:
    """A points table is ranked afresh after each night."""
    from ladder_audit.engine.views.standings import standings

    steps = history._plan.timeline
    starts = club_points.nights(history).filter(pl.col("ladder").to_physical() == ladder)["at"].to_physical().to_numpy()
    ticks = steps.at[steps.ladder_from[ladder] : history._plan.stop_step[ladder]]
    ends = np.append(ticks[np.maximum(np.searchsorted(ticks, starts[1:]) - 1, 0)], ticks[-1:]) if len(ticks) else ticks
    tables = [
        standings(history, np.array([ladder]), end)
        .filter(pl.col("player").is_in(players))
        .select("player", rung="rank", tick=pl.lit(end, pl.Int64))
        for end in np.unique(ends).tolist()
    ]
    found = pl.concat([pl.DataFrame(schema={"player": pl.String, "rung": pl.Int64, "tick": pl.Int64}), *tables]).sort(
        "player", "tick"
    )
    return found.with_columns(at=frames.moments(history, found["tick"].to_numpy()), cause=pl.lit("night"))
