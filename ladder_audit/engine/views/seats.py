"""The view of seats: each player's part in each game."""

import numpy as np
import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array, column
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.views.columns import or_blank


def behind(replay: Replay) -> pl.Expr:
    """Whether a seat was placed behind another. In a free-for-all, only those who share first place draw."""
    place = pl.col("place")
    return (place > place.min().over("game")).fill_null(False) if replay.plan.log.has("seats") else pl.lit(False)


@once
def seats(replay: Replay) -> pl.LazyFrame:
    """One row for each player of each game, by game.

    Columns:
        ladder, game, player: Who played in which game.
        team: The side, from 0. `player1` is on team 0.
        place: The finishing place, in a free-for-all.
        score: 1, 0.5 or 0, once the game has ended and counted. Otherwise blank.
        end_step: The step at which the game ended. It means something only where there is a `score`.
        rung_start, rung_end: The player's rung at the start, and just before the result.
        rating_before, rating_after: Under rules with ratings, the player's rating around the result.
        newcomer: Under `point_exchange`, the points given for being new.
    """
    return _with_results(replay, replay.plan.timeline.games.seats, slice(None))


def seats_of(replay: Replay, games: Array) -> pl.DataFrame:
    """The rows of `seats` for some games, at a cost that does not grow with the log."""
    to_replay = replay.plan.timeline.games
    bounds = pl.DataFrame({"first": to_replay.seats_from[games], "stop": to_replay.seats_from[games + 1]})
    rows = bounds.select(pl.int_ranges("first", "stop").explode().drop_nulls()).to_series().to_numpy()
    return _with_results(replay, to_replay.seats_at(rows), rows).collect()


def _with_results(replay: Replay, seated: pl.DataFrame, rows: Array | slice) -> pl.LazyFrame:
    record = replay.record

    def by_game(buffer: object) -> pl.Expr:
        return pl.lit(column(buffer)).gather("game")

    def by_seat(buffer: object) -> pl.Expr:
        return pl.lit(column(np.asarray(buffer)[rows]))

    outcome, applied = by_game(replay.plan.outcomes), machine.ENDED | machine.COUNTS
    score = (
        pl.when(outcome == machine.DRAWN)
        .then(pl.when(behind(replay)).then(0.0).otherwise(0.5))
        .otherwise((outcome == pl.col("team")).cast(pl.Float64))
    )
    return seated.lazy().with_columns(
        ladder=pl.lit(replay.plan.timeline.games.rows["ladder"]).gather("game"),
        score=pl.when((by_game(record.status) & applied == applied) & (outcome < machine.UNFINISHED)).then(score),
        end_step=by_game(record.end_step),
        rung_start=or_blank(by_seat(record.rung_at_start)),
        rung_end=or_blank(by_seat(record.rung_at_end)),
        rating_before=by_seat(record.rating_before),
        rating_after=by_seat(record.rating_after),
        newcomer=by_seat(record.newcomer),
    )


def meetings(replay: Replay) -> pl.LazyFrame:
    """One row for each two opponents in each game, by game. A game of singles has one.

    Columns:
        game: The game in which they met.
        seat, other_seat: Their rows in `seats`.
        before: The row here of the same two players' previous meeting on that ladder, or -1.
        by_pair: The row numbers of this view, sorted by pair and then in order of starting.
    """
    return replay.plan.timeline.meetings.lazy()
