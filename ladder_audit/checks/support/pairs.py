"""Games between the same two players. They are sorted by pair once, for every check that needs it."""

from datetime import timedelta

import numpy as np
import polars as pl

from ladder_audit.engine import History, frames
from ladder_audit.engine.arrays import Array, numbers
from ladder_audit.engine.kernel.machine import NEVER
from ladder_audit.engine.memo import once
from ladder_audit.engine.plan import microseconds
from ladder_audit.engine.timeline import NO_STEP


@once
def _gaps(history: History) -> tuple[Array, Array, Array]:
    """Each meeting's group (a pair on a ladder); those that are not its first; their time since the rest ended."""
    steps = history._plan.timeline
    order = numbers(steps.meetings["by_pair"])
    games, is_first = numbers(steps.meetings["game"])[order], numbers(steps.meetings["before"])[order] < 0
    group = np.cumsum(is_first, dtype=np.int32)
    ends = numbers(frames.whole_column(history, "end_step"))[games]
    last_end = np.roll(np.maximum.accumulate(group.astype(np.int64) << 32 | ends) & 0xFFFFFFFF, 1)
    again = np.flatnonzero(~is_first)
    last_end = last_end[again]
    at = steps.at if len(steps.at) else np.zeros(1, np.int64)
    gaps = np.take(at, steps.start_step[games[again]], mode="clip") - np.take(at, last_end, mode="clip")
    gaps[last_end == NO_STEP] = NEVER
    return group, again, gaps


def pair_games(history: History, within: timedelta | None = None) -> pl.DataFrame:
    """The games of pairs that met more than once, by `group` and in order, with the players `one` and `other`.

    With `within`, only pairs that ever started a game at most that long after their last one ended, or before it had.
    """
    steps = history._plan.timeline
    group, again, gaps = _gaps(history)
    wanted = np.zeros(group[-1] + 1, bool)
    wanted[group[again if within is None else again[gaps <= microseconds(within)]]] = True
    kept = np.flatnonzero(wanted[group])
    seated = pl.lit(steps.fixtures.seats["player"])
    rows = steps.meetings[numbers(steps.meetings["by_pair"])[kept]].select(
        "game", group=pl.Series(group[kept]), one=seated.gather("seat"), other=seated.gather("other_seat")
    )
    rows = frames.attach(history, rows, "started", "on_ladder", "in_log", "ladder", "start_step", "end_step")
    return rows.filter("started", "on_ladder", "in_log").drop("started", "on_ladder", "in_log")


def challenger_first() -> dict[str, pl.Expr]:
    turned = pl.col("challenger") == pl.col("other")
    return {
        "one": pl.when(turned).then("other").otherwise("one"),
        "other": pl.when(turned).then("one").otherwise("other"),
    }
