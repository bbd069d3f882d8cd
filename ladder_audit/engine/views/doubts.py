"""When the replay's rungs or ratings are not proved by the log, and why."""

from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import column, enum, numbers, owners_of, times
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.timeline.ladders import ladders, on_every_ladder
from ladder_audit.engine.timeline.steps import clocks
from ladder_audit.engine.views import frames
from ladder_audit.log.recognize.times import latest

if TYPE_CHECKING:
    from ladder_audit.engine.history import History

NO_OPENING = (
    "the log may start in the middle of the ladder's life; give an opening order or a full published table, "
    "or pass --complete"
)
SKIPPED = "a bad row was skipped, which may change all that follows"
MISMATCH = "the replay does not match the standings published around then"
SAME_DAY = (
    "things that happened on one day have no times, so their order is not known; add times, or pass "
    "--order file if the rows are in order"
)
CORRECTED = "a result was corrected later, so the players saw other standings at the time"
AFTER_END = "the log ends before this"
# Tables whose rows can move a player.
_MOVING = ("games", "seats", "players", "events", "corrections", "challenges", "aliases", "ladders")

# A doubt from one step up to another. With no end, it lasts until the next full table.
_Doubt = tuple[int, int | None, str]


@once
def from_the_start(history: "History") -> pl.Series:
    """By ladder: whether the log is known to begin where the ladder did, or says how it stood then."""
    plan = history._plan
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
        from ladder_audit.engine.views.club_points import nights

        whole_season = plan.rules.value(
            lambda s: (s.season_months or 0) * (s.nights_per_month or 0) or None, pl.Int64()
        )
        known = pl.concat([known, nights(history).filter(pl.len().over("ladder") >= whole_season)["ladder"]])
    return pl.Series(history.log.ladders, dtype=history.log._ladder_dtype).is_in(known.implode()) | plan.complete


@once
def spans(history: "History") -> pl.DataFrame:
    """The `reason` for doubt that holds from each `step` to the next row's. Blank where there is none."""
    bounds = history._plan.timeline.ladder_from
    doubts: defaultdict[int, list[_Doubt]] = defaultdict(list)
    for ladder in (~from_the_start(history)).arg_true():
        doubts[ladder].append((bounds[ladder], None, NO_OPENING))
    resumptions = _tables(history, doubts)
    _corrections(history, doubts, resumptions)
    _skipped_rows(history, doubts)
    _same_day(history, doubts)
    _slips(history, doubts)
    rows: list[tuple[int, str | None]] = [(-1, None)]
    for ladder in range(len(bounds) - 1):
        ends = np.array([*resumptions[ladder], bounds[ladder + 1]])
        closed = [
            (
                start,
                ends[min(int(np.searchsorted(ends, start, "right")), len(ends) - 1)] if end is None else end,
                reason,
            )
            for start, end, reason in doubts[ladder]
        ]
        rows.append((bounds[ladder], None))
        reach = bounds[ladder]
        for start, end, reason in sorted(closed, key=lambda doubt: doubt[0]):
            if end > max(reach, start):
                rows += [(max(reach, start), reason), (end, None)]
                reach = end
    frame = pl.DataFrame(
        [(int(step), reason) for step, reason in rows], schema={"step": pl.Int32, "reason": pl.String}, orient="row"
    )
    return frame.unique("step", keep="last", maintain_order=True)


def _tables(history: "History", doubts: dict[int, list[_Doubt]]) -> dict[int, list[int]]:
    """Add the doubts that mismatches raise, and give the steps from which a table settles all doubt."""
    plan = history._plan
    tables = (
        frames.published(history)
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
    precision = table_precision(history)
    on_its_day = latest(before, precision, history.log.tz) >= pl.col("at")
    midday = precision.is_not_null() & on_its_day & (pl.col("step") > first_step) & pl.col("differs")
    # Soon after a cut, a second table that differs shows that unseen games were still open.
    parts_again = pl.col("differs") & (pl.col("step") > pl.col("step").first().over("ladder"))
    before_a_gap = pl.lit(False)
    if tables.height:
        is_soon = soon_after_the_cut(history, pl.col("at"))
        before_a_gap = is_soon & (is_soon & parts_again).any().over("ladder")
    tables = tables.select(
        pl.col("ladder").to_physical(),
        "step",
        "differs",
        settles=pl.col("resumed")
        & ~is_top_only
        & ~((midday | before_a_gap) & (pl.col("action") != machine.OPEN_AT)).fill_null(False)
        & ~(hidden_state & ((pl.col("step") > first_step) | ~pl.lit(plan.complete))),
        since=(pl.col("step").shift().over("ladder") + 1).fill_null(first_step),
    )
    resumptions: defaultdict[int, list[int]] = defaultdict(list)
    for ladder, step, differs, settles, since in tables.iter_rows():
        if differs:  # the two parted at some point since the table before
            doubts[ladder].append((min(since, step), None, MISMATCH))
        if settles:
            resumptions[ladder].append(step + 1)
    return resumptions


def table_precision(history: "History") -> pl.Expr:
    """How roughly a published table is placed among the steps: by its own time, or by theirs. Blank if exactly."""
    rough = any(map(history.log.has, frames.ROUGH_TIMES))
    return pl.col("at_precision").fill_null("day") if rough else pl.col("at_precision")


def _steps_at(history: "History", rows: pl.DataFrame, moment: str, blank: int, side: str) -> list[int]:
    moments = numbers(rows[moment], np.int64, blank) if history._plan.timeline.timed else np.array(blank)
    steps: list[int] = history._plan.timeline.steps_until(numbers(rows["ladder"]), moments, side).tolist()
    return steps


def _skipped_rows(history: "History", doubts: dict[int, list[_Doubt]]) -> None:
    log = history.log
    absences_matter = history._plan.rules.any(lambda s: s.compulsory_challenges or s.over_quota == "removed")
    rows = log.rejected.filter(pl.col("table").is_in([*_MOVING, *["vacations"] * absences_matter]))
    # Only a game's or an event's own time says where it belonged.
    placed = pl.col("table").is_in(["games", "events", "challenges", "vacations"])
    rows = rows.select(
        pl.col("ladder").cast(log._ladder_dtype, strict=False), pl.when(placed).then(pl.col("at", "until")).name.keep()
    )
    rows = on_every_ladder(log, rows.unique().lazy()).collect()
    starts, ends = (
        _steps_at(history, rows, "at", machine.NEVER, "left"),
        _steps_at(history, rows, "until", machine.FOREVER, "right"),
    )
    for ladder, start, end in zip(rows["ladder"].to_physical(), starts, ends, strict=True):
        doubts[ladder] += [(start, end, SKIPPED), (end, None, SKIPPED)]


def _slips(history: "History", doubts: dict[int, list[_Doubt]]) -> None:
    """A misspelt name takes a rung of its own, and its games move the wrong player."""
    if not (slips := history.log._slips):
        return
    rows = (
        frames.moves(history)
        .filter(pl.col("player").is_in(list(slips)))
        .unique(["ladder", "player"], keep="first", maintain_order=True)
    )
    starts = history._plan.timeline.steps_until(numbers(rows["ladder"]), numbers(rows["tick"], np.int64), "left")
    for ladder, name, start in zip(rows["ladder"].to_physical(), rows["player"], starts.tolist(), strict=True):
        reason = f"{name!r} may be a misspelling of {slips[name]!r}; give an alias, or pass --exact-names if it is not"
        doubts[ladder].append((start, None, reason))


def _corrections(history: "History", doubts: dict[int, list[_Doubt]], resumptions: dict[int, list[int]]) -> None:
    rows = history._plan.corrections.drop_nulls("at")
    if rows.is_empty():
        return
    rows = rows.select("at", frames.of_game(history, "ladder"), frames.of_game(history, "end_step"))
    made = _steps_at(history, rows, "at", machine.NEVER, "right")
    for ladder, ended, step in zip(rows["ladder"].to_physical(), rows["end_step"], made, strict=True):
        doubts[ladder].append((ended + 1, step, CORRECTED))
        # Resuming from a table that still had the wrong result has undone the correction.
        if any(ended < resumed <= step for resumed in resumptions[ladder]):
            doubts[ladder].append((step, None, CORRECTED))


def _same_day(history: "History", doubts: dict[int, list[_Doubt]]) -> None:
    """With bare dates, a result may have come before or after anything else on its day."""
    log, steps = history.log, history._plan.timeline
    if log.order == "file" or not any(map(log.has, frames.ROUGH_TIMES)):
        return
    kind, row = pl.col("kind"), pl.col("row")
    is_game, is_event = kind.is_between(machine.END, machine.PLAY), kind <= machine.REMOVE
    is_challenge = kind.is_between(machine.ISSUE, machine.ANSWER)

    def of_row(game: str, event: str, challenge: str) -> pl.Expr:
        return pl.coalesce(
            frames.of_game(history, game, pl.when(is_game).then(row)),
            pl.lit(steps.events[event]).gather(pl.when(is_event).then(row)),
            pl.lit(steps.fixtures.challenges[challenge]).gather(pl.when(is_challenge).then(row)),
        )

    moved = frames.moves(history)
    entering = moved.filter(pl.col("cause") == "entry")["game"].cast(pl.Int32).implode()
    decided = frames.of_game(history, "result", pl.when(is_game).then(row)).is_in(["1-0", "0-1"])
    draws_matter = history._plan.rules.value(lambda s: s.ranked_by != "rung" or s.on_draw != "nothing")
    ends = kind.is_in([machine.END, machine.PLAY]) & (decided | draws_matter)
    moving = is_event | (kind == machine.ANSWER) | ends | (is_game & (kind != machine.END) & row.is_in(entering))
    # Whether a refusal was a forfeit depends on all else that happened on the day of the challenge.
    response = pl.lit(steps.fixtures.challenges["response"]).gather(pl.when(kind == machine.ISSUE).then(row))
    refused = (response == "declined") & history._plan.rules.value(
        lambda s: s.compulsory_challenges and s.decline_forfeits
    )
    absences = history._plan.vacation_rows
    turning = pl.concat([absences["start"], absences["end"]]).dt.convert_time_zone(log.tz).dt.date()
    precision = pl.when(kind == machine.START).then(
        of_row("started_at_precision", "at_precision", "issued_at_precision")
    )
    homes = owners_of(steps.ladder_from)
    days = (
        pl.DataFrame(
            {"ladder": enum(homes, log._ladder_dtype), "kind": steps.kind, "row": steps.row, "at": times(steps.at)}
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
        doubts[ladder].append((first, None if movers > 1 else last + 1, SAME_DAY))


def of_ladder(values: pl.Series) -> pl.Expr:
    """A value by ladder, for each row."""
    return pl.lit(values).gather(pl.col("ladder").to_physical())


def soon_after_the_cut(history: "History", moment: pl.Expr) -> pl.Expr:
    """Whether games from before the log may still have been open. Its longest game is only a sample, so twice that."""
    known = from_the_start(history)
    if known.all() or history._plan.opens_between:  # with --from, the user says that those games are in the log
        return pl.lit(False)
    lasted = pl.coalesce("end", now(history)) - pl.col("start")
    longest = frames.games(history).with_columns(lasted=lasted).group_by("ladder").agg(pl.col("lasted").max())
    by_ladder = ladders(history.log, every=True).join(longest, on="ladder", how="left", maintain_order="left").collect()
    return (~of_ladder(known) & (moment < log_start(history) + 2 * of_ladder(by_ladder["lasted"]))).fill_null(False)


def starts_missing(history: "History") -> pl.Expr:
    """Whether each row's ladder has a game with an end but no start."""
    games = history.log.games
    lacking = games.lazy().filter(pl.col("started_at").is_null() & pl.col("ended_at").is_not_null())
    ladders = lacking.select(pl.col("ladder").unique()).collect().to_series()
    return pl.col("ladder").is_in(ladders.implode()) | (not history.log.has("games.started_at"))


def _clock(history: "History", microseconds: np.ndarray) -> pl.Expr:
    known = (np.abs(microseconds) < machine.FOREVER) & history._plan.timeline.timed
    return of_ladder(pl.select(pl.when(column(known)).then(times(np.where(known, microseconds, 0)))).to_series())


def log_start(history: "History") -> pl.Expr:
    """The first game or event of each row's ladder."""
    return _clock(history, clocks(history.log)[0])


def log_end(history: "History") -> pl.Expr:
    """The last game or event of each row's ladder, whatever the cut-off."""
    return _clock(history, clocks(history.log)[1])


def now(history: "History") -> pl.Expr:
    """How far the clock of each row's ladder has run."""
    return _clock(history, history._plan.clock_end)
