"""Forfeits and drops that fell due in the replay, but that something outside the log may have prevented."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import numbers
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.ticks import microseconds
from ladder_audit.engine.views.challenges import challenges
from ladder_audit.engine.views.games import lookup
from ladder_audit.engine.views.moves import ledger
from ladder_audit.rules.settings import Settings

_PASS_COMPLETE = "or pass --complete if nothing is missing"


def unproved_moves(replay: Replay) -> Iterator[tuple[int, int, str, str]]:
    """For each: its ladder's number, its step, what the log leaves open, and the remedy."""
    plan = replay.plan
    if plan.options.complete or not plan.rules.any(lambda one: one.penalizes_not_playing):
        return
    forfeits = lookup(replay, challenges(replay), "expired", "started", "end_step").filter("expired", "started")
    unseen = forfeits.filter(response="accepted", scheduled=False).select(pl.col("ladder").to_physical(), "end_step")
    for ladder, step in unseen.iter_rows():
        fact = "an accepted challenge was taken as forfeited, but the log may only lack its game"
        yield ladder, step, fact, f"add the game, {_PASS_COMPLETE}"
    if not plan.log.has("vacations") and plan.rules.any(_absence_excuses):
        excusable = forfeits.filter(plan.rules.value(_absence_excuses))
        moves = excusable.select(pl.col("ladder").to_physical(), "end_step").rows()
        for ladder, step in [*moves, *_drops(replay, plan.rules.column("vacation_pauses"), "idle", "inactivity")]:
            fact = "a vacation may have prevented a forfeit or a drop, and the log has no vacations table"
            yield ladder, step, fact, "add one, with only its header if nobody was away"
    for ladder, step in _drops(replay, plan.rules.value(lambda one: one.idle_period == "month"), "idle"):
        if _month_began_unseen(replay, ladder, step):
            fact = "players were dropped for an idle month, but the log starts late in that month"
            yield ladder, step, fact, f"add its earlier games, {_PASS_COMPLETE}"


def _absence_excuses(settings: Settings) -> bool:
    from_deadlines = settings.vacation_blocks_challenges or settings.compulsory_challenges or settings.absence_protects
    return settings.vacation_pauses or (settings.on_expiry == "forfeit" and from_deadlines)


def _drops(replay: Replay, on_ladder: pl.Expr, *causes: str) -> list[tuple[int, int]]:
    """Each ladder and step at which players dropped or were removed for these causes."""
    if not replay.plan.rules.any(lambda one: one.drops_idle or (one.vacation_pauses and one.inactivity)):
        return []
    moves = ledger(replay).filter(on_ladder, pl.col("cause").is_in(causes))
    drops = moves.select("ladder", "tick").unique(maintain_order=True).collect()
    ladders = numbers(drops["ladder"])
    steps = replay.plan.timeline.steps_until(ladders, numbers(drops["tick"], np.int64), "left")
    return list(zip(ladders.tolist(), steps.tolist(), strict=True))


def _month_began_unseen(replay: Replay, ladder: int, step: int) -> bool:
    """Whether the time from the start of this drop's month to the log's is longer than any silence in the log."""
    steps = replay.plan.timeline
    first, stop = steps.ladder_from[ladder : ladder + 2]
    own = steps.kind[first:stop] == machine.MONTH_END
    if step > first + own.argmax():  # a later month
        return False
    logged = steps.at[first:stop][~own]
    unseen = logged[0] - steps.month_starts[steps.row[first + own.argmax()]]
    return bool(unseen > np.diff(logged).max(initial=microseconds(timedelta(days=1))))
