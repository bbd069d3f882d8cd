"""Games between the same two players. They are sorted by pair once, for every check that needs it."""

from datetime import timedelta

import numpy as np
import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array, numbers
from ladder_audit.engine.history import History
from ladder_audit.engine.kernel.machine import NEVER, NO_STEP
from ladder_audit.engine.plan import microseconds


@once
def _gaps(history: History) -> tuple[Array, Array, Array]:
    """Each meeting's group (a pair on a ladder); those that are not its first; their time since the rest ended."""
    steps = history._replay.plan.timeline
    order = numbers(steps.meetings["by_pair"])
    games = order if steps.fixtures.all_singles else numbers(steps.meetings["game"]).take(order)
    is_first = (numbers(steps.meetings["before"]) < 0).take(order)
    group = np.cumsum(is_first, dtype=np.int32)
    # With the group in the high bits, one running maximum starts afresh for each.
    ends = np.left_shift(group, 32, dtype=np.int64)
    ends |= numbers(history.view("all_games").select("end_step").collect().to_series()).take(games)
    again = np.flatnonzero(~is_first)
    last_end = np.maximum.accumulate(ends, out=ends).astype(np.int32).take(again - 1)
    at = steps.at if len(steps.at) else np.zeros(1, np.int64)
    gaps = np.take(at, steps.start_step.take(games.take(again)), mode="clip") - np.take(at, last_end, mode="clip")
    gaps[last_end == NO_STEP] = NEVER
    return group, again, gaps


def pair_games(history: History, within: timedelta | None = None) -> pl.DataFrame:
    """The games of pairs that met more than once, by `group` and in order, with the players `one` and `other`.

    With `within`, only pairs that ever started a game at most that long after their last one ended, or before it had.
    """
    steps = history._replay.plan.timeline
    group, again, gaps = _gaps(history)
    wanted = np.zeros(group[-1] + 1, bool)
    wanted[group[again if within is None else again[gaps <= microseconds(within)]]] = True
    kept = np.flatnonzero(wanted.take(group))
    met = steps.meetings[numbers(steps.meetings["by_pair"])[kept]]
    one, other = (steps.fixtures.players_in(numbers(met[side])) for side in ("seat", "other_seat"))
    rows = met.select("game", group=pl.Series(group[kept]), one=one, other=other)
    rows = history.lookup(rows, "started", "on_ladder", "in_log", "ladder", "start_step", "end_step")
    return rows.filter("started", "on_ladder", "in_log").drop("started", "on_ladder", "in_log")


def challenger_first() -> dict[str, pl.Expr]:
    turned = pl.col("challenger") == pl.col("other")
    return {
        "one": pl.when(turned).then("other").otherwise("one"),
        "other": pl.when(turned).then("one").otherwise("other"),
    }
