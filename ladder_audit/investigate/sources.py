"""What an investigation is given: a replay or an audit, a player's ladders, a period."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
import polars as pl

from ladder_audit import text
from ladder_audit.auditing.result import Audit
from ladder_audit.engine.arrays import enum
from ladder_audit.engine.history import History, cut_off
from ladder_audit.engine.kernel.machine import FOREVER, NEVER
from ladder_audit.engine.plan import microseconds
from ladder_audit.engine.replaying import replay
from ladder_audit.errors import LadderError
from ladder_audit.log.log import Log
from ladder_audit.log.recognize.times import Moment
from ladder_audit.rules.reading import Rules

Source = Audit | History


def history_of(source: Source | Log, rules: Rules | None = None) -> History:
    if rules is not None:
        if not isinstance(source, Log):
            raise LadderError("rules go with a log. An audit or a history already has its own; pass its `.log`.")
        return replay(source, rules)
    if isinstance(source, Audit):
        return source.history
    if not isinstance(source, History):
        raise LadderError(
            f"expected an audit or a history, not a {type(source).__name__}. "
            "Make one with ladder_audit.audit(log, rules) or ladder_audit.replay(log, rules)."
        )
    return source


def code_of(history: History, player: str) -> int:
    """A player's number in the kernel's arrays."""
    return history.log.names.player_number(player)


def require_standings(log: Log) -> None:
    if not log.has("standings.player"):
        raise LadderError("the log has no published standings. Add a standings table, or --table standings=FILE.")


def ladders_of(history: History, player: str, ladder: str | None) -> list[int]:
    """The ladder asked for, or else each one that the player has been on or played in."""
    ladders = history.log.names.ladder_numbers(ladder)
    if len(ladders) > 1:
        code, ledger, planned = code_of(history, player), history._replay.ledger, history._replay.plan.timeline.fixtures
        moved = np.searchsorted(ledger.first_move, np.flatnonzero(np.asarray(ledger.rows.player) == code), "right") - 1
        games = planned.games_of(np.flatnonzero(planned.seat_players == code))
        ladders = np.union1d(moved, planned.games["ladder"].gather(games).to_physical().to_numpy()).tolist()
    return [int(one) for one in ladders]


def moment_in(history: History, moment: Moment | None, *, end_of_day: bool = True) -> datetime | None:
    """A time that the replay has reached."""
    if moment is None:
        return None
    found = cut_off(history.log, history.rules, moment, end_of_day=end_of_day)
    if history.as_of and found > history.as_of:
        raise LadderError(f"this history was replayed as of {text.iso(history.as_of)}. Replay it again for {moment}.")
    return found


class Period:
    """Both ends are included. `first` and `last` are the same as the kernel's ticks."""

    def __init__(self, history: History, since: Moment | None, until: Moment | None) -> None:
        self.since, self.until = moment_in(history, since, end_of_day=False), moment_in(history, until)
        self.first = microseconds(self.since) if self.since else NEVER + 1
        self.last = microseconds(self.until) if self.until else FOREVER
        if self.first > self.last:
            raise LadderError(f"the period ends ({until}) before it starts ({since}). Swap the two times.")

    @property
    def holds(self) -> pl.Expr:
        return pl.col("tick").is_between(self.first, self.last)


def ladder_frame(history: History, ladders: Sequence[int]) -> pl.DataFrame:
    """Ladders' numbers as a frame with a `ladder` column, which `History.of_ladder` and `step_after` work on."""
    return enum(np.array(ladders, np.int32), history.log.names.ladders).to_frame("ladder")


def doubts_in(history: History, ladder: int, first: int, last: int) -> pl.DataFrame:
    """Why the log does not prove a ladder's standings at some point from one tick to another.

    Columns:
        kind, fact, reason: As in the view `doubt_spans`. Each doubt is given once, in order of `reason`.
    """
    ends = ladder_frame(history, [ladder, ladder]).with_columns(tick=pl.Series([first - 1, last]))
    # A span ends with its ladder, so the state after the last step is judged by that step.
    last_step = pl.max_horizontal(history.of_ladder("next_step") - 1, history.of_ladder("first_step"))
    low, high = ends.select(pl.min_horizontal(history.step_after(ends, pl.col("tick")), last_step)).to_series()
    spans = history.view("doubt_spans").filter(pl.col("step") <= high, (pl.col("step").shift(-1) > low).fill_null(True))
    return spans.select("kind", "fact", "reason").drop_nulls("kind").unique().sort("reason").collect()


def doubts_between(history: History, ladder: int, first: int, last: int) -> list[str]:
    """`doubts_in`, worded for a result's `cautions`."""
    reasons = reasons_for_doubt(history, ladder, first, last)
    return [f"the standings are not proved by the log: {reason}" for reason in reasons]


def reasons_for_doubt(history: History, ladder: int, first: int, last: int) -> list[str]:
    return doubts_in(history, ladder, first, last)["reason"].to_list()
