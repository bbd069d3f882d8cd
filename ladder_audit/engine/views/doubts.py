"""The views of doubt: when the log does not prove the replay's rungs or ratings, and why."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import column, enum, numbers, owners_of, times
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.ticks import FOREVER, NEVER
from ladder_audit.engine.timeline.ladders import on_every_ladder
from ladder_audit.engine.views.games import of_game
from ladder_audit.engine.views.ladders import from_the_start, of_ladder
from ladder_audit.engine.views.moves import ledger
from ladder_audit.engine.views.published import published
from ladder_audit.log.log import Log
from ladder_audit.log.recognize.times import latest
from ladder_audit.schemas import models

# Tables whose rows can move a player.
_MOVING = ("games", "seats", "players", "events", "corrections", "challenges", "aliases", "ladders")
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
CORRECTED = Doubt("corrected", "a result was corrected later, so the players saw other standings at the time")

# By ladder: each doubt's first step, and the step at which it ends. With no end, it lasts until the next full table.
_Doubts = dict[int, list[tuple[int, int | None, Doubt]]]


def doubts(replay: Replay) -> pl.DataFrame:
    """Each reason why the log does not prove a ladder's rungs or ratings for a time. They may overlap.

    Columns:
        ladder: The ladder in doubt.
        from_step, to_step: From one step up to another. With no end, it lasts until the next full table.
        kind: `no_opening`, `mismatch`, `corrected`, `skipped_row`, `same_day` or `misspelling`.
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


@once
def doubt_spans(replay: Replay) -> pl.DataFrame:
    """The one doubt that is given at each step, where several may hold. `History.doubt` reads this.

    Columns:
        step: The row holds from this step up to the next row's.
        kind, fact, reason: As in `doubts`. Blank while there is no doubt.
    """
    bounds, (found, resumptions) = replay.plan.timeline.ladder_from, _collect(replay)
    spans: list[tuple[int, Doubt | None]] = [(-1, None)]
    for ladder in range(len(bounds) - 1):
        ends = np.array([*resumptions[ladder], bounds[ladder + 1]])
        reach = bounds[ladder]
        spans.append((reach, None))
        for start, end, doubt in sorted(found[ladder], key=lambda span: span[0]):
            if end is None:
                end = ends[min(int(np.searchsorted(ends, start, "right")), len(ends) - 1)]
            if end > max(reach, start):
                spans += [(max(reach, start), doubt), (end, None)]
                reach = end
    rows = [(int(step), *(doubt and getattr(doubt, name) for name in _COLUMNS)) for step, doubt in spans]
    frame = pl.DataFrame(rows, {"step": pl.Int32} | _COLUMNS, orient="row")
    return frame.unique("step", keep="last", maintain_order=True)


@once
def _collect(replay: Replay) -> tuple[_Doubts, dict[int, list[int]]]:
    """Every doubt; and by ladder, the steps from which a full table settles those that came before."""
    found: _Doubts = {ladder: [] for ladder in range(len(replay.plan.log.ladders))}
    for ladder in (~from_the_start(replay)).arg_true():
        found[ladder].append((replay.plan.timeline.ladder_from[ladder], None, NO_OPENING))
    resumptions = _tables(replay, found)
    _corrections(replay, found, resumptions)
    _skipped_rows(replay, found)
    _same_day(replay, found)
    _misspellings(replay, found)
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
    midday = precision.is_not_null() & on_its_day & (pl.col("step") > first_step) & pl.col("differs")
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


def _steps_at(replay: Replay, rows: pl.DataFrame, moment: str, blank: int, side: str) -> list[int]:
    moments = numbers(rows[moment], np.int64, blank) if replay.plan.timeline.timed else np.array(blank)
    steps: list[int] = replay.plan.timeline.steps_until(numbers(rows["ladder"]), moments, side).tolist()
    return steps


def _skipped_rows(replay: Replay, found: _Doubts) -> None:
    log = replay.plan.log
    absences_matter = replay.plan.rules.any(lambda s: s.compulsory_challenges or s.over_quota == "removed")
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


def _same_day(replay: Replay, found: _Doubts) -> None:
    """With bare dates, a result may have come before or after anything else on its day."""
    log, steps = replay.plan.log, replay.plan.timeline
    if log.order == "file" or not log.has(models.BARE_DATES):
        return
    kind, row = pl.col("kind"), pl.col("row")
    is_game, is_event = kind.is_between(machine.END, machine.PLAY), kind <= machine.REMOVE
    is_challenge = kind.is_between(machine.ISSUE, machine.ANSWER)

    def of_row(game: str, event: str, challenge: str) -> pl.Expr:
        return pl.coalesce(
            of_game(replay, game, pl.when(is_game).then(row)),
            pl.lit(steps.events[event]).gather(pl.when(is_event).then(row)),
            pl.lit(steps.games.challenges[challenge]).gather(pl.when(is_challenge).then(row)),
        )

    moved = ledger(replay).collect()
    entering = moved.filter(pl.col("cause") == "entry")["game"].cast(pl.Int32).implode()
    decided = of_game(replay, "result", pl.when(is_game).then(row)).is_in(["1-0", "0-1"])
    draws_matter = replay.plan.rules.value(lambda s: s.ranked_by != "rung" or s.on_draw != "nothing")
    ends = kind.is_in([machine.END, machine.PLAY]) & (decided | draws_matter)
    moving = is_event | (kind == machine.ANSWER) | ends | (is_game & (kind != machine.END) & row.is_in(entering))
    # Whether a refusal was a forfeit depends on all else that happened on the day of the challenge.
    response = pl.lit(steps.games.challenges["response"]).gather(pl.when(kind == machine.ISSUE).then(row))
    refused = (response == "declined") & replay.plan.rules.value(
        lambda s: s.compulsory_challenges and s.decline_forfeits
    )
    absences = replay.plan.vacation_rows
    turning = pl.concat([absences["start"], absences["end"]]).dt.convert_time_zone(log.tz).dt.date()
    precision = pl.when(kind == machine.START).then(
        of_row("started_at_precision", "at_precision", "issued_at_precision")
    )
    homes = owners_of(steps.ladder_from)
    days = (
        pl.DataFrame(
            {"ladder": enum(homes, log.names.ladders), "kind": steps.kind, "row": steps.row, "at": times(steps.at)}
        )
        .with_row_index("step")
        .filter(kind != machine.TABLE)
        .with_columns(
            rough=precision.otherwise(
                of_row("ended_at_precision", "at_precision", "issued_at_precision")
            ).is_not_null(),
            ordered=of_row("seq", "seq", "seq").is_not_null(),
            moving=moving.fill_null(False),
            refused=refused.fill_null(False),
            subject=row.cast(pl.Int64) * 3 + is_game + 2 * is_event,
        )
        .group_by("ladder", day=pl.col("at").dt.convert_time_zone(log.tz).dt.date())
        .agg(
            first=pl.col("step").min(),
            last=pl.col("step").max(),
            rough=pl.col("rough").any(),
            refused=pl.col("refused").any(),
            unordered=~pl.col("ordered").all() & (pl.col("subject").n_unique() > 1),
            movers=pl.col("subject").filter("moving").n_unique() + 2 * pl.col("refused").any(),
        )
        .filter(
            "rough",
            pl.col("unordered") | (pl.col("refused") & pl.col("day").is_in(turning.implode())),
            pl.col("movers") > 0,
        )
    )
    for ladder, first, last, movers in days.select(
        pl.col("ladder").to_physical(), "first", "last", "movers"
    ).iter_rows():
        found[ladder].append((first, None if movers > 1 else last + 1, SAME_DAY))
