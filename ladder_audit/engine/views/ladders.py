"""The view of ladders: the span of time that the log covers for each, and what it leaves unknown."""

from collections.abc import Callable

import numpy as np
import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array, column, numbers, times
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.ticks import FOREVER
from ladder_audit.engine.views.games import games
from ladder_audit.engine.views.nights import nights
from ladder_audit.errors import unknown
from ladder_audit.log.log import every_ladder, own_ladders
from ladder_audit.log.rulings import RULED
from ladder_audit.schemas import models

_IS_DECIDED = ~pl.col("result").is_in([models.OPEN, models.VOID])
NO_END = _IS_DECIDED & pl.col("started_at").is_not_null() & pl.col("ended_at").is_null()


@once
def ladders(replay: Replay) -> pl.DataFrame:
    """One row for each ladder that is being replayed. `History.of_ladder` gives a column for another frame's rows.

    Columns:
        ladder: Its name.
        first_at, last_at: Its first and last game or event, whatever the cut-off.
        now: How far its clock has run: the cut-off, or else `last_at`.
        end_tick: `now`, or a later penalty, as a tick. A ruling does not run the clock on: it shows no games.
        first_tick, now_tick: `first_at` and `now` as ticks. With no games they are 2**62 and -2**62.
        first_step, stop_step, next_step: Its first step, the first beyond the cut-off, and the next ladder's first.
        opened_at: When the table that the replay opened from was published, if it opened from one.
        from_the_start: Whether the log begins where the ladder did, or says how it stood then.
        unseen_until: Until when games from before the log may still have been open. Blank if there were none.
        starts_missing: Whether some game has an end but no start.
        ends_missing: Whether some game has a result and a start, but no end.
    """
    log = replay.plan.log
    rows = every_ladder(replay.plan.log).with_columns(by_ladder(replay, name) for name in _COLUMNS)
    return rows.filter(pl.col("ladder").is_in(own_ladders(log))) if log.batch else rows


def of_ladder(replay: Replay, name: str) -> pl.Expr:
    """A column of `ladders`, for each row's `ladder`. Only that column is worked out."""
    if name not in _COLUMNS:
        raise unknown("column", name, _COLUMNS)
    return pl.lit(by_ladder(replay, name)).gather(pl.col("ladder").to_physical()).alias(name)


@once
def by_ladder(replay: Replay, name: str) -> pl.Series:
    """A column of `ladders`, by ladder number."""
    return _COLUMNS[name](replay).alias(name)


def _aligned(replay: Replay, rows: pl.DataFrame, name: str) -> pl.Series:
    return every_ladder(replay.plan.log).join(rows, on="ladder", how="left", maintain_order="left")[name]


def _as_times(replay: Replay, ticks: Array) -> pl.Series:
    known = (np.abs(ticks) < FOREVER) & replay.plan.timeline.timed
    return pl.select(pl.when(column(known)).then(times(np.where(known, ticks, 0)))).to_series()


@once
def from_the_start(replay: Replay) -> pl.Series:
    """By ladder: whether the log is known to begin where the ladder did, or says how it stood then."""
    plan = replay.plan
    by_rating = plan.rules.value(lambda settings: settings.ranked_by == "rating")
    rank = pl.col("rank")
    given = plan.opening.group_by("ladder").agg(
        ranked=(rank.count() > 0) & (rank.count() == rank.max()) & (rank.count() == rank.drop_nulls().n_unique()),
        # One who has yet to play needs no rating.
        rated=pl.col("rating").is_not_null().any()
        & (pl.col("rating").is_not_null() | pl.col("games").eq_missing(0)).all(),
    )
    by_rung = plan.rules.value(lambda settings: settings.ranked_by == "rung")
    known = given.filter((by_rating & pl.col("rated")) | (by_rung & pl.col("ranked")))["ladder"]
    if plan.rules.any(lambda settings: settings.season_months and settings.nights_per_month):
        whole_season = plan.rules.value(
            lambda s: (s.season_months or 0) * (s.nights_per_month or 0) or None, pl.Int64()
        )
        known = pl.concat([known, nights(replay).filter(pl.len().over("ladder") >= whole_season)["ladder"]])
    return (
        pl.Series(replay.plan.log.ladders, dtype=replay.plan.log.names.ladders).is_in(known.implode())
        | plan.options.complete
    )


def _unseen_until(replay: Replay) -> pl.Series:
    """The log's longest game is only a sample, so a game from before it may last twice that."""
    known = from_the_start(replay)
    if known.all() or replay.plan.options.opens_between:  # whoever opens from a table says that those games are logged
        return pl.Series([None] * len(known), dtype=models.TIME)
    lasted = pl.coalesce("end", of_ladder(replay, "now")) - pl.col("start")
    longest = games(replay).with_columns(lasted=lasted).group_by("ladder").agg(pl.col("lasted").max()).collect()
    until = by_ladder(replay, "first_at") + _aligned(replay, longest, "lasted") * 2
    return pl.select(pl.when(~known).then(until)).to_series()


def _end_tick(replay: Replay) -> pl.Series:
    ends, penalties = replay.plan.clock_end.copy(), replay.plan.timeline.events.filter(kind=RULED)
    if not replay.plan.options.as_of:
        np.maximum.at(ends, numbers(penalties["ladder"]), numbers(penalties["at"], np.int64))
    return column(ends)


def _starts_missing(replay: Replay) -> pl.Series:
    lacking = pl.col("started_at").is_null() & pl.col("ended_at").is_not_null()
    return _has_game(replay, lacking) | (not replay.plan.log.has("games.started_at"))


def _has_game(replay: Replay, condition: pl.Expr) -> pl.Series:
    found = replay.plan.log.scan("games").filter(condition).select(pl.col("ladder").unique()).collect().to_series()
    return every_ladder(replay.plan.log)["ladder"].is_in(found.implode())


_COLUMNS: dict[str, Callable[[Replay], pl.Series]] = {
    "first_at": lambda replay: _as_times(replay, replay.plan.clocks[0]),
    "last_at": lambda replay: _as_times(replay, replay.plan.clocks[1]),
    "now": lambda replay: _as_times(replay, replay.plan.clock_end),
    "first_tick": lambda replay: column(replay.plan.clocks[0]),
    "now_tick": lambda replay: column(replay.plan.clock_end),
    "end_tick": _end_tick,
    "first_step": lambda replay: column(replay.plan.timeline.ladder_from[:-1]),
    "stop_step": lambda replay: column(replay.plan.stop_step),
    "next_step": lambda replay: column(replay.plan.timeline.ladder_from[1:]),
    "opened_at": lambda replay: _aligned(replay, replay.plan.tables.filter(action=machine.OPEN_AT), "at"),
    "from_the_start": from_the_start,
    "unseen_until": _unseen_until,
    "starts_missing": _starts_missing,
    "ends_missing": lambda replay: _has_game(replay, NO_END),
}
