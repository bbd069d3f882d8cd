"""The views of doubt: when the log does not prove the replay's rungs or ratings, and why."""

from bisect import bisect_right
from collections import defaultdict
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import column, numbers, times
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.ticks import FOREVER, NEVER, microseconds
from ladder_audit.engine.timeline.ladders import on_every_ladder
from ladder_audit.engine.unknowns.deadlines import unproved_moves
from ladder_audit.engine.unknowns.refusals import refusals
from ladder_audit.engine.unknowns.unordered import clashes, may_be_unordered
from ladder_audit.engine.views.games import games, of_game
from ladder_audit.engine.views.ladders import NO_END, by_ladder, from_the_start, of_ladder
from ladder_audit.engine.views.moves import ledger
from ladder_audit.engine.views.published import published
from ladder_audit.log.log import Log, extent
from ladder_audit.log.moments import latest
from ladder_audit.rules.settings.model import Settings
from ladder_audit.schemas import models

# Tables whose rows can move a player.
_MOVING = ("games", "seats", "players", "events", "corrections", "rulings", "challenges", "aliases", "ladders")
_COLUMNS = pl.Schema({"kind": pl.String, "fact": pl.String, "reason": pl.String})


class Doubt(NamedTuple):
    """Why the log does not prove the standings: a code, what is wrong, and what the user can do about it."""

    kind: str
    fact: str
    remedy: str = ""

    @property
    def reason(self) -> str:
        return f"{self.fact}; {self.remedy}" if self.remedy else self.fact


NO_OPENING = Doubt(
    "no_opening",
    "the log may start in the middle of the ladder's life",
    "give an opening order or a full published table, or pass --complete",
)
SKIPPED = Doubt("skipped_row", "a bad row was skipped, which may change all that follows")
MISMATCH = Doubt("mismatch", "the replay does not match the standings published around then")
SAME_DAY = Doubt(
    "same_day",
    "things that happened on one day have no times, so their order is not known",
    "add times, or pass --order file if the rows are in order",
)
SAME_MINUTE = Doubt(
    "same_minute",
    "things happened within one minute, and the times have no seconds, so their order is not known",
    "add seconds, or pass --order file if the rows are in order",
)
UNORDERED = (SAME_DAY.kind, SAME_MINUTE.kind)
NO_ENDS = Doubt(
    "no_ends", "the log does not say when games ended, so the order of results is not known", "add ended_at"
)
MISSING_ROWS, REFUSAL, DEADLINE = "missing_rows", "refusal", "deadline"  # kinds whose words vary
CORRECTED = Doubt("corrected", "a result was corrected later, so the players saw other standings at the time")

# By ladder: each doubt's first step, and the step at which it ends. With no end, it lasts until the next full table.
_Doubts = dict[int, list[tuple[int, int | None, Doubt]]]


def doubts(replay: Replay) -> pl.DataFrame:
    """Each reason why the log does not prove a ladder's rungs or ratings for a time. They may overlap.

    Columns:
        ladder: The ladder in doubt.
        from_step, to_step: From one step up to another. With no end, it lasts until the next full table.
        kind: `no_opening`, `mismatch`, `corrected`, `skipped_row`, `missing_rows`, `no_ends`, `refusal`,
            `deadline`, `same_day`, `same_minute` or `misspelling`.
        fact, reason: What is wrong, in words; and the same with its remedy.
    """
    found, _ = _collect(replay)
    log = replay.plan.log
    rows = [
        (log.ladders[ladder], int(start), end and int(end), doubt.kind, doubt.fact, doubt.reason)
        for ladder in sorted(found)
        for start, end, doubt in found[ladder]
    ]
    steps = pl.Schema({"ladder": log.names.ladders, "from_step": pl.Int32(), "to_step": pl.Int32()})
    return pl.DataFrame(rows, steps | _COLUMNS, orient="row")


def doubt_spans(replay: Replay) -> pl.DataFrame:
    """The one doubt that is given at each step, where several may hold. `History.doubt` reads this.

    Columns:
        step: The row holds from this step up to the next row's.
        kind, fact, reason: As in `doubts`. Blank while there is no doubt.
    """
    return spans_without(replay, ())


@once
def spans_without(replay: Replay, kinds: tuple[str, ...]) -> pl.DataFrame:
    """As `doubt_spans`, leaving out these kinds."""
    bounds, (found, resumptions) = replay.plan.timeline.ladder_from, _collect(replay)
    spans: list[tuple[int, Doubt | None]] = [(-1, None)]
    for ladder in range(len(bounds) - 1):
        ends = [*resumptions[ladder], bounds[ladder + 1]]
        reach = bounds[ladder]
        spans.append((reach, None))
        for start, end, doubt in sorted(found[ladder], key=lambda span: span[0]):
            if end is None:
                end = ends[min(bisect_right(ends, start), len(ends) - 1)]
            if end > max(reach, start) and doubt.kind not in kinds:
                spans += [(max(reach, start), doubt), (end, None)]
                reach = end
    rows = [(int(step), *(doubt and getattr(doubt, name) for name in _COLUMNS)) for step, doubt in spans]
    frame = pl.DataFrame(rows, {"step": pl.Int32} | _COLUMNS, orient="row")
    return frame.unique("step", keep="last", maintain_order=True)


def settling_steps(replay: Replay) -> list[int]:
    """In order, each ladder's first step, and those from which a full table settles the doubts that came before."""
    _, resumptions = _collect(replay)
    return sorted([*replay.plan.timeline.ladder_from.tolist(), *chain.from_iterable(resumptions.values())])


@once
def _collect(replay: Replay) -> tuple[_Doubts, dict[int, list[int]]]:
    """Every doubt; and by ladder, the steps from which a full table settles those that came before."""
    found: _Doubts = {ladder: [] for ladder in range(len(replay.plan.log.ladders))}
    for ladder in (~from_the_start(replay)).arg_true():
        found[ladder].append((replay.plan.timeline.ladder_from[ladder], None, NO_OPENING))
    _missing_rows(replay, found)
    resumptions = _tables(replay, found)
    _corrections(replay, found, resumptions)
    for add in (_skipped_rows, _missing_ends, _unordered, _refusals, _deadlines, _misspellings):
        add(replay, found)
    return found, resumptions


def _tables(replay: Replay, found: _Doubts) -> dict[int, list[int]]:
    """Add the doubts that mismatches raise, and give the steps from which a table settles all doubt."""
    plan = replay.plan
    tables = (
        published(replay)
        .group_by("ladder", "step", maintain_order=True)
        .agg(pl.col("resumed", "omitted", "size", "action", "at", "at_precision").first(), pl.col("differs").any())
    )
    # A table as long as one that left players out is probably the same top ten, however few the log has seen.
    is_top_only = (pl.col("omitted") > 0).any().over("ladder", "size") & (pl.col("action") != machine.OPEN_AT)
    # A table does not say who is close to a demotion or a removal, so under a daily check it must also match.
    hidden_state = plan.rules.value(lambda settings: settings.has_daily_check) & pl.col("differs")
    first_step = pl.lit(column(plan.timeline.ladder_from)).gather(pl.col("ladder").to_physical())
    # With bare dates, one may differ because it was taken before that day's last results, which resuming then loses.
    before = pl.lit(times(plan.timeline.at)).gather((pl.col("step") - 1).clip(0))
    precision = table_precision(replay.plan.log)
    on_its_day = latest(before, precision, replay.plan.log.tz) >= pl.col("at")
    just_before = (pl.col("at") - before).to_physical() < plan.rules.value(partial(table_lag, plan.log), pl.Int64())
    midday = ((precision.is_not_null() & on_its_day) | just_before) & (pl.col("step") > first_step) & pl.col("differs")
    # Soon after a cut, a second table that differs shows that unseen games were still open.
    parts_again = pl.col("differs") & (pl.col("step") > pl.col("step").first().over("ladder"))
    before_a_gap = pl.lit(False)
    if tables.height:
        is_soon = (pl.col("at") < of_ladder(replay, "unseen_until")).fill_null(False)
        before_a_gap = is_soon & (is_soon & parts_again).any().over("ladder")
    tables = tables.select(
        pl.col("ladder").to_physical(),
        "step",
        "differs",
        settles=pl.col("resumed")
        & ~is_top_only
        & ~((midday | before_a_gap) & (pl.col("action") != machine.OPEN_AT)).fill_null(False)
        & ~(hidden_state & ((pl.col("step") > first_step) | ~pl.lit(plan.options.complete))),
        since=(pl.col("step").shift().over("ladder") + 1).fill_null(first_step),
    )
    resumptions: defaultdict[int, list[int]] = defaultdict(list)
    for ladder, step, differs, settles, since in tables.iter_rows():
        if differs:  # the two parted at some point since the table before
            found[ladder].append((min(since, step), None, MISMATCH))
        if settles:
            resumptions[ladder].append(step + 1)
    return resumptions


def table_precision(log: Log) -> pl.Expr:
    """How roughly a published table is placed among the steps: by its own time, or by theirs. Blank if exactly."""
    return pl.col("at_precision").fill_null("day") if log.has(models.BARE_DATES) else pl.col("at_precision")


def table_lag(log: Log, settings: Settings) -> int:
    """A table may lack what happened less than this many ticks before it, or in the same minute."""
    return max(microseconds(settings.publish_every), int(extent(log).to_the_minute))


def _steps_at(replay: Replay, rows: pl.DataFrame, moment: str, blank: int, side: str) -> list[int]:
    moments = numbers(rows[moment], np.int64, blank) if replay.plan.timeline.timed else np.array(blank)
    steps: list[int] = replay.plan.timeline.steps_until(numbers(rows["ladder"]), moments, side).tolist()
    return steps


def _skipped_rows(replay: Replay, found: _Doubts) -> None:
    log = replay.plan.log
    absences_matter = replay.plan.rules.any(lambda one: one.has_compulsory or _absences_move(one))
    rows = log.rejected.filter(pl.col("table").is_in([*_MOVING, "vacations"] if absences_matter else _MOVING))
    # Only a game's or an event's own time says where it belonged.
    placed = pl.col("table").is_in(["games", "events", "challenges", "vacations"])
    rows = rows.select(
        pl.col("ladder").cast(log.names.ladders, strict=False), pl.when(placed).then(pl.col("at", "until")).name.keep()
    )
    rows = on_every_ladder(log, rows.unique().lazy()).collect()
    starts, ends = (
        _steps_at(replay, rows, "at", NEVER, "left"),
        _steps_at(replay, rows, "until", FOREVER, "right"),
    )
    for ladder, start, end in zip(rows["ladder"].to_physical(), starts, ends, strict=True):
        found[ladder] += [(start, end, SKIPPED), (end, None, SKIPPED)]


def _absences_move(settings: Settings) -> bool:
    return settings.over_quota == "removed" or (settings.vacation_pauses and settings.moves_with_time)


def _misspellings(replay: Replay, found: _Doubts) -> None:
    """A misspelt name takes a rung of its own, and its games move the wrong player."""
    if not (slips := replay.plan.log.names.misspellings):
        return
    rows = (
        ledger(replay)
        .collect()
        .filter(pl.col("player").is_in(list(slips)))
        .unique(["ladder", "player"], keep="first", maintain_order=True)
    )
    starts = replay.plan.timeline.steps_until(numbers(rows["ladder"]), numbers(rows["tick"], np.int64), "left")
    for ladder, name, start in zip(rows["ladder"].to_physical(), rows["player"], starts.tolist(), strict=True):
        fact = f"{name!r} may be a misspelling of {slips[name]!r}"
        found[ladder].append(
            (start, None, Doubt("misspelling", fact, "give an alias, or pass --exact-names if it is not"))
        )


def _corrections(replay: Replay, found: _Doubts, resumptions: dict[int, list[int]]) -> None:
    rows = replay.plan.corrections.drop_nulls("at")
    if rows.is_empty():
        return
    rows = rows.select("at", of_game(replay, "ladder"), of_game(replay, "end_step"))
    made = _steps_at(replay, rows, "at", NEVER, "right")
    for ladder, ended, step in zip(rows["ladder"].to_physical(), rows["end_step"], made, strict=True):
        found[ladder].append((ended + 1, step, CORRECTED))
        # Resuming from a table that still had the wrong result has undone the correction.
        if any(ended < resumed <= step for resumed in resumptions[ladder]):
            found[ladder].append((step, None, CORRECTED))


def _missing_rows(replay: Replay, found: _Doubts) -> None:
    """Within a blind spot, not even a table settles the standings. One after it does."""
    plan, log = replay.plan, replay.plan.log
    ladders = np.arange(len(log.ladders))
    forfeits = plan.rules.any(lambda one: one.forfeits_refusals or one.on_expiry == "forfeit") and log.has("challenges")
    # Not events: most logs have none, and a table that stops early is no worse than that.
    moving = {"games": True, "challenges": forfeits, "vacations": plan.rules.any(_absences_move)}
    for spot in (spot for spot in plan.blind_spots if moving.get(spot.table) and spot.kind != "no_table"):
        lingers = extent(log).game_lasts * (spot.table == "games")  # a missing game may end long after it began
        since, until = microseconds(spot.since) if spot.since else NEVER, FOREVER
        if spot.until:
            until = microseconds(spot.until + lingers)
        starts, ends = (plan.timeline.steps_until(ladders, np.array(tick)).tolist() for tick in (since, until))
        doubt = Doubt(MISSING_ROWS, spot.fact, spot.remedy)
        for ladder, start, end in zip(ladders.tolist(), starts, ends, strict=True):
            found[ladder] += [(start, end, doubt), (end, None, doubt)]


def _missing_ends(replay: Replay, found: _Doubts) -> None:
    """Such a result is applied at its game's start. It may have come as much later as a game can last."""
    if not by_ladder(replay, "ends_missing").any():
        return
    in_any_order = replay.plan.rules.value(lambda one: one.ranked_by == "points" and not one.needs_rungs)
    untimed = games(replay).filter(NO_END, "counts", ~pl.col("forfeited_by_leaving"), ~in_any_order)
    longest = extent(replay.plan.log).game_lasts
    until = pl.when(bool(longest)).then(pl.col("start").max() + longest)
    rows = (
        untimed.group_by("ladder", *(["game"] if longest else [])).agg(pl.col("end_step").min(), until=until).collect()
    )
    ends = _steps_at(replay, rows, "until", FOREVER, "right")
    for ladder, step, end in sorted(zip(rows["ladder"].to_physical(), rows["end_step"], ends, strict=True)):
        found[ladder] += [(step + 1, end, NO_ENDS), (end, None, NO_ENDS)]


def _refusals(replay: Replay, found: _Doubts) -> None:
    forfeits = replay.plan.rules.value(lambda one: one.forfeits_refusals)
    rows = refusals(replay).drop_nulls("doubt").filter(forfeits)
    answered = _steps_at(replay, rows, "answered_at", FOREVER, "left")
    for ladder, issued, step, why in zip(
        rows["ladder"].to_physical(), rows["step"], answered, rows["doubt"], strict=True
    ):
        doubt = Doubt(REFUSAL, f"a refusal may or may not have been a forfeit, since {why}")
        found[ladder].append((max(step, issued + 1), None, doubt))


def _deadlines(replay: Replay, found: _Doubts) -> None:
    for ladder, step, fact, remedy in unproved_moves(replay):
        found[ladder].append((step, None, Doubt(DEADLINE, fact, remedy)))


def _unordered(replay: Replay, found: _Doubts) -> None:
    if not may_be_unordered(replay):
        return
    groups = clashes(replay).group_by("ladder", "first", "last", "whole_day", maintain_order=True)
    rows = groups.agg(pl.col("lasting").any()).with_columns(pl.col("ladder").to_physical())
    for ladder, first, last, whole_day, lasting in rows.iter_rows():
        found[ladder].append((first, None if lasting else last + 1, SAME_DAY if whole_day else SAME_MINUTE))
