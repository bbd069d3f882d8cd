"""Bound each rung where an unknown order of results has shuffled only parts of a ladder."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import numbers
from ladder_audit.engine.kernel.machine import BOTTOM
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.unknowns.unordered import clashes, described, footprints, unordered_steps
from ladder_audit.engine.views.doubts import settling_steps
from ladder_audit.engine.views.moves import ledger


class _Span(NamedTuple):
    low: int
    high: int

    def overlaps(self, other: "_Span") -> bool:
        return self.low <= other.high and other.low <= self.high


class _Shuffled:
    """The spans of rungs that hold the same players in every possible order, though perhaps not in the same places."""

    def __init__(self, overshoot: tuple[int, int], spans: Iterable[_Span] = ()) -> None:
        self.overshoot, self.spans = overshoot, list(spans)

    def add(self, move: _Span) -> None:
        """Its players may have been anywhere in the spans that it touches, and have moved out of either end."""
        (low, high), (above, below) = self.join(move), self.overshoot
        self.join(_Span(max(low - above, 1), min(high + below, BOTTOM)))

    def join(self, new: _Span) -> _Span:
        joined = [span for span in self.spans if span.overlaps(new)] + [new]
        self.spans = [span for span in self.spans if span not in joined]
        self.spans.append(_Span(min(span.low for span in joined), max(span.high for span in joined)))
        return self.spans[-1]

    def spread(self, moves: list[_Span]) -> None:
        """A move that touches a shuffled span may have gone otherwise too. These came in an unknown order."""
        while touching := [move for move in moves if any(map(move.overlaps, self.spans))]:
            moves = [move for move in moves if move not in touching]
            for move in touching:
                self.add(move)

    def around(self, rung: int) -> _Span:
        return next((span for span in self.spans if span.low <= rung <= span.high), _Span(rung, rung))


def rung_bounds(replay: Replay, asked: pl.DataFrame) -> pl.DataFrame:
    """For each `ladder`, `step` and `rung`, the `low` and `high` that the rung could have been in another order."""
    if not asked["rung"].count():
        return pl.DataFrame(schema={"low": pl.Int32, "high": pl.Int32}).clear(asked.height)
    groups = unordered_steps(replay).select("step", "first", "subject")
    asked = asked.with_columns(pl.col("step").cast(pl.Int64)).with_row_index("row")
    rows = asked.drop_nulls("rung").join(groups, on="step", how="left")
    rows = rows.with_columns(first=pl.coalesce("first", "step")).sort("first")
    settled = np.array(settling_steps(replay)[:-1])
    rows = rows.with_columns(since=settled[np.searchsorted(settled, numbers(rows["step"]), "right") - 1])
    found = [bounds for (since,), own in rows.group_by("since") for bounds in _since_settled(replay, since, own)]
    bounds = pl.DataFrame(found, {"row": pl.UInt32, "low": pl.Int32, "high": pl.Int32}, orient="row")
    return asked.join(bounds, on="row", how="left", maintain_order="left").select("low", "high")


def _since_settled(replay: Replay, since: int, asked: pl.DataFrame) -> Iterator[tuple[int, int, int]]:
    """Follow the shuffling from a step at which the order was known, and answer each question on the way."""
    stop, ladder = asked["first"][-1], asked["ladder"].to_physical()[0]
    settings = replay.plan.rules.each[ladder]
    own = clashes(replay).filter("lasting", pl.col("first").is_between(since, stop))
    seeds = own.select("first", "low", "high").rows_by_key("first")
    moves = _moves(replay, ladder, min([*seeds, asked["first"][0]]), stop)
    questions = asked.select("first", "row", "rung", "subject").rows_by_key("first")
    above, below = settings.mover.overshoot
    shuffled = _Shuffled((above, BOTTOM if settings.has_daily_check else below))  # a demotion may fall on anyone in it
    for first in sorted({*seeds, *moves, *questions}):
        for row, rung, subject in questions.get(first, ()):
            then = _Shuffled(shuffled.overshoot, shuffled.spans)
            for other, move in moves.get(first, ()):
                if subject is not None and other != subject:  # it may have come before the step in question
                    then.add(move)
            yield row, *then.around(rung)
        for low, high in seeds.get(first, ()):
            shuffled.join(_Span(low, high))
        shuffled.spread([move for _, move in moves.get(first, ())])


def _moves(replay: Replay, ladder: int, start: int, stop: int) -> dict[float, list[tuple[int | None, _Span]]]:
    """Each move's subject and footprint, by the first step of its group. One at midnight comes between two steps."""
    steps, groups = replay.plan.timeline, unordered_steps(replay)
    last = max([stop, *groups.filter(first=stop)["last"]])
    chosen = np.arange(start, min(last + 1, steps.ladder_from[ladder + 1]))
    rows = footprints(replay, described(replay, chosen)).filter("moves")
    rows = rows.join(groups.select("step", "first", in_group="subject"), on="step", how="left")
    found = defaultdict(list)
    for first, subject, low, high in rows.select(pl.coalesce("first", "step"), "in_group", "low", "high").iter_rows():
        found[first].append((subject, _Span(low, high)))
    by_night = pl.col("cause").is_in(["demotion", "inactivity", "idle"]) & (pl.col("ladder").to_physical() == ladder)
    nightly = ledger(replay).filter(by_night).collect()
    before = steps.steps_until(numbers(nightly["ladder"]), numbers(nightly["tick"], np.int64), "left")
    for step, rung in zip(before.tolist(), nightly["from_rung"], strict=True):
        found[step - 0.5].append((None, _Span(rung, BOTTOM)))
    return found
