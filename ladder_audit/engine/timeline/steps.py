"""Sort a log's games, events, challenges and published tables into the steps that a replay takes."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from ladder_audit.background import in_background_if_large
from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array, column, numbers, offsets, owners_of, stable_order
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.kernel.machine import ANSWER, END, EXPIRE, ISSUE, LEAVE, PLAY, START, TABLE
from ladder_audit.engine.ticks import FOREVER, NEVER, NO_STEP
from ladder_audit.engine.timeline.challenges import is_timed
from ladder_audit.engine.timeline.games import GamesToReplay, games_to_replay
from ladder_audit.engine.timeline.ladders import on_every_ladder, on_own_ladders
from ladder_audit.engine.timeline.meetings import meetings
from ladder_audit.log.log import Log
from ladder_audit.log.moments import latest_in
from ladder_audit.log.rulings import RULED, corrections
from ladder_audit.schemas import models

_EVENT_STEPS = {"join": machine.JOIN, "leave": LEAVE, "move_to": machine.MOVE_TO}


@dataclass
class Timeline:
    """Steps by ladder, then in replay order. A step's `row` is in the games, events, challenges, tables or months."""

    games: GamesToReplay
    timed: bool  # if not, `at` only counts the steps
    ladder_from: Array
    kind: Array
    row: Array
    at: Array
    events: pl.DataFrame
    listed: pl.DataFrame  # published rows, by `table` and then best first
    forfeits: pl.DataFrame  # game, and the `loser` team, of games that ended because a player left
    month_starts: Array = field(default_factory=lambda: np.zeros(0, np.int64))

    @cached_property
    def start_step(self) -> Array:
        """By game. A stand-in starts when its challenge is refused or expires."""
        steps = self.step_of(self.games.rows.height, START, PLAY)
        if self.games.rows.height == self.games.logged:
            return steps
        count, games = self.games.challenges.height, numbers(self.games.challenges["game"])
        unlogged = games >= self.games.logged
        steps[games[unlogged]] = np.minimum(self.step_of(count, ANSWER), self.step_of(count, EXPIRE))[unlogged]
        return steps

    @cached_property
    def issue_step(self) -> Array:
        """By challenge. It is made when its game starts, if not before."""
        if not self.games.challenges.height:
            return np.zeros(0, np.int32)
        own = self.step_of(self.games.challenges.height, ISSUE)
        return np.minimum(own, self.start_step[numbers(self.games.challenges["game"])])

    @cached_property
    def made_step(self) -> Array:
        """By game, when its challenge was made."""
        if not (self.timed and self.games.challenges.height):
            return self.start_step
        steps = self.start_step.copy()
        np.minimum.at(steps, numbers(self.games.challenges["game"]), self.issue_step)
        return steps

    @cached_property
    def table_step(self) -> Array:
        return self.step_of(self.listed["table"].n_unique(), TABLE)

    @cached_property
    def started_at(self) -> Array:
        return (
            np.take(self.at, self.start_step, mode="clip") if len(self.at) else np.zeros(len(self.start_step), np.int64)
        )

    def step_of(self, rows: int, *kinds: int) -> Array:
        """By row of the games, challenges or tables: its step of one of these two kinds, or NO_STEP."""
        steps = np.flatnonzero((self.kind == kinds[0]) | (self.kind == kinds[-1]))
        found = np.full(rows, NO_STEP, np.int32)
        found[self.row[steps]] = steps
        return found

    @cached_property
    def meetings(self) -> pl.DataFrame:
        return meetings(self.games, self.start_step, several_ladders=len(self.ladder_from) > 2)

    def steps_until(self, ladders: Array, moments: Array, side: str = "right") -> Array:
        """For each ladder and time, the first of that ladder's steps after it (or, from the left, not before it)."""
        return search_within(self.at, self.ladder_from[ladders], self.ladder_from[ladders + 1], moments, side)

    def with_steps(self, added: pl.DataFrame) -> "Timeline":
        """Add steps, each with its `ladder`, `at`, `kind` and `row`, after all else at their time but a table."""
        if added.is_empty():
            return self
        added = added.sort("ladder", "at", "kind", "row")
        ladders, moments = numbers(added["ladder"]), numbers(added["at"], np.int64)
        places = self.steps_until(ladders, moments)
        places -= (
            (places > self.ladder_from[ladders]) & (self.kind[places - 1] == TABLE) & (self.at[places - 1] == moments)
        )
        return replace(
            self,
            ladder_from=self.ladder_from + offsets(ladders, len(self.ladder_from) - 1),
            kind=np.insert(self.kind, places, numbers(added["kind"], np.int8)),
            row=np.insert(self.row, places, numbers(added["row"])),
            at=np.insert(self.at, places, moments),
        )


def search_within(values: Array, low: Array, high: Array, wanted: Array, side: str = "right") -> Array:
    """`searchsorted`, with each search in a sorted slice of its own."""
    low, high = low.astype(np.int64), high.astype(np.int64)
    while (searching := low < high).any():
        middle = (low + high) // 2
        found = np.take(values, middle, mode="clip")
        after = (found <= wanted) if side == "right" else (found < wanted)
        low, high = np.where(searching & after, middle + 1, low), np.where(searching & ~after, middle, high)
    return low


@once
def timeline(log: Log, playing_on: tuple[int, ...]) -> Timeline:
    """`playing_on` has the numbers of the ladders on which a leaver's games do not end when they go."""
    to_replay = games_to_replay(log)
    # The replay needs these next.
    in_background_if_large(lambda: (to_replay.seat_players, to_replay.challenging_team), to_replay.rows.height)
    timed = is_timed(log)
    events, listed = _events(log), _listed(log, timed)
    by_file = log.order == "file"
    refusals, other_challenges = _challenge_steps(to_replay, timed)
    # In the order that holds at one instant.
    parts = [
        events.lazy().select(_step(pl.col("kind").replace_strict(_EVENT_STEPS, return_dtype=pl.Int8), pl.col("at"))),
        refusals,
        *_game_steps(log, timed),
        other_challenges,
    ]
    use_seq = not by_file and any(log.has(f"{table}.seq") for table in ("games", "events", "challenges"))
    ladders = len(log.ladders)
    wanted = ["kind", "row", "at"] + (["ladder", "seq"] if use_seq else ["ladder"] if ladders > 1 else [])
    listings = [part.select(wanted).collect(engine="in-memory") for part in parts]
    if not timed:
        listings = [listing.with_columns(at=pl.lit(0, pl.Int64)) for listing in listings]
    if use_seq:
        everyone_has_it = pl.col("seq").is_not_null().all().over("ladder", "at")
        by_seq = pl.concat(listings).sort("ladder", "at", pl.when(everyone_has_it).then("seq"), maintain_order=True)
        listings = [by_seq]
    steps = _in_order(listings, ladders)
    if not timed:
        steps = steps._replace(at=np.arange(len(steps.at)) - steps.ladder_from[owners_of(steps.ladder_from)] + 1)
    if listed.height:
        steps = _with_tables(steps, listed.unique("table", maintain_order=True))
    no_forfeits = pl.DataFrame(schema={"game": pl.UInt32, "loser": pl.Int16})
    found = Timeline(to_replay, timed, *steps, events, listed, no_forfeits)
    return with_forfeits(found, playing_on, pl.col("kind") == "leave")


def _step(kind: pl.Expr | int, at: pl.Expr) -> list[pl.Expr]:
    kind = pl.lit(kind, pl.Int8) if isinstance(kind, int) else kind.cast(pl.Int8)
    row = pl.int_range(pl.len(), dtype=pl.Int32)
    return [pl.col("ladder"), kind.alias("kind"), row.alias("row"), at.to_physical().alias("at"), pl.col("seq")]


class _Steps(NamedTuple):
    ladder_from: Array
    kind: Array
    row: Array
    at: Array


def _in_order(listings: list[pl.DataFrame], ladders: int) -> _Steps:
    """Stable sorts, so that ties keep the order in which the steps were listed."""

    def joined(name: str) -> Array:
        chunks = (chunk for listing in listings for chunk in listing[name].to_physical().get_chunks())
        return np.concatenate([chunk.to_numpy() for chunk in chunks])

    at = joined("at")
    unordered = in_background_if_large(lambda: (joined("kind"), joined("row")), len(at))
    ladder_from = np.array([0, len(at)], np.int32)
    if ladders == 1 and (at[1:] >= at[:-1]).all():
        return _Steps(ladder_from, *unordered.result(), at)
    order = stable_order(at)
    if ladders > 1:
        ladder = joined("ladder")
        order, ladder_from = order[np.argsort(ladder.take(order), kind="stable")], offsets(ladder, ladders)
    times, (kind, row) = in_background_if_large(lambda: at.take(order), len(at)), unordered.result()
    return _Steps(ladder_from, kind.take(order), row.take(order), times.result())


def _with_tables(steps: _Steps, tables: pl.DataFrame) -> _Steps:
    """Each after all else at its time. One with no time comes at the end of its ladder."""
    ladders, given = numbers(tables["ladder"]), tables["at"].is_not_null().to_numpy()
    first, stop = steps.ladder_from[ladders], steps.ladder_from[ladders + 1]
    last = np.where(stop > first, steps.at.take(stop - 1), 0) if len(steps.at) else 0
    moments = np.where(given, numbers(tables["at"], np.int64), last)
    order = np.lexsort((moments, ladders))
    places = search_within(steps.at, first, stop, moments)[order]
    return _Steps(
        steps.ladder_from + offsets(ladders, len(steps.ladder_from) - 1),
        np.insert(steps.kind, places, TABLE),
        np.insert(steps.row, places, numbers(tables["table"])[order]),
        np.insert(steps.at, places, moments[order]),
    )


def _events(log: Log) -> pl.DataFrame:
    events = log.scan("events").with_row_index("_event")
    arrivals = on_every_ladder(log, events.filter(pl.col("kind").is_in(["join", "move_to"])))
    leaves = on_own_ladders(log, events.filter(pl.col("kind") == "leave"))
    rung = pl.when(pl.col("kind") == "move_to").then(
        pl.col("value").str.extract(r"^(\d+)").cast(pl.Int32, strict=False)
    )
    return pl.concat([arrivals, leaves]).sort("_event", "ladder").with_columns(rung=rung).collect()


def _challenge_steps(to_replay: GamesToReplay, timed: bool) -> tuple[pl.LazyFrame, pl.LazyFrame]:
    """The issues and answers of refused challenges, and the issues of the others.

    One that was issued no earlier than its game started has no step of its own.
    """
    rows, refused = to_replay.challenges, pl.col("response").eq_missing("declined")
    starts = to_replay.rows.select(pl.col("started_at", "ended_at").gather(rows["game"]))
    before_its_game = (pl.col("issued_at") < starts["started_at"].fill_null(starts["ended_at"])).fill_null(True)

    def steps(kind: int, where: pl.Expr, at: str) -> pl.LazyFrame:
        return rows.lazy().select(_step(kind, pl.when(where).then(at))).drop_nulls("at")

    first = refused | (not timed)
    early = pl.concat([steps(ISSUE, first, "issued_at"), steps(ANSWER, refused, "answered_at")])
    return early.sort("row", "kind"), steps(ISSUE, ~first & before_its_game, "issued_at")


def _game_steps(log: Log, timed: bool) -> list[pl.LazyFrame]:
    games, is_open = log.scan("games"), pl.col("result") == models.OPEN
    start = pl.coalesce("started_at", "ended_at")
    # A finished game with no end is placed at the last that is known of it.
    last_known = pl.when(start.is_not_null()).then(pl.max_horizontal("started_at", "last_contact_at"))
    end: pl.Expr = pl.when(~is_open).then(pl.coalesce("ended_at", last_known))
    if not timed:
        return [games.select(_step(PLAY, pl.when(~is_open).then(pl.lit(0, pl.Int64)))).drop_nulls("at")]
    if log.has("corrections|rulings"):
        # An open game has no end of its own, so a correction closes it.
        made = corrections(log).drop_nulls("result").group_by("game").agg(_corrected=pl.col("at").min(), _known=True)
        games = games.with_row_index("game").join(made.lazy(), on="game", how="left", maintain_order="left")
        end = pl.coalesce(
            end, pl.when(pl.col("_known") & start.is_not_null()).then(pl.max_horizontal("_corrected", start))
        )
    games = games.with_columns(_start=start, _end=end, _instant=(start == end).fill_null(False))
    if log.order == "file":  # a date that steps back takes the latest one above it
        games = games.with_columns(_end=pl.col("_end").cum_max().over("ladder"))
        games = games.with_columns(_start=pl.when("_instant").then("_end").otherwise("_start"))
    ends = games.select(_step(END, pl.when(~pl.col("_instant")).then("_end"))).drop_nulls("at")
    starts = games.select(_step(pl.when("_instant").then(PLAY).otherwise(START), pl.col("_start"))).drop_nulls("at")
    return [pl.concat([starts, ends]).sort("row", maintain_order=True)] if log.order == "file" else [ends, starts]


def _listed(log: Log, timed: bool) -> pl.DataFrame:
    rows = on_own_ladders(log, log.scan("standings"))
    rows = rows.with_columns(at=latest_in("at", log.tz))
    if not timed:  # only the last table has a known place: the end
        rows = rows.filter(pl.col("at").eq_missing(pl.col("at").max().over("ladder"))).with_columns(
            at=pl.lit(None, models.TIME)
        )
    table = pl.struct("ladder", "at").rle_id()
    return rows.sort("ladder", "at", "rank", nulls_last=True, maintain_order=True).with_columns(table=table).collect()


def with_forfeits(steps: Timeline, playing_on: tuple[int, ...], leaving: pl.Expr) -> Timeline:
    """End a player's open games just before each event that is their `leaving`, in the order that the games started.

    A game with no start in the log is open from its challenge. If it is dated as the leave is, its result stands.
    """
    if not len(events := steps.events.select(leaving.arg_true()).to_series()):
        return steps
    leave_steps = np.sort(steps.step_of(steps.events.height, LEAVE, machine.PENALTY)[numbers(events)])
    leaves = steps.events[steps.row[leave_steps]].select("ladder", "player", leave=column(leave_steps).cast(pl.Int32))
    leaves = leaves.filter(~pl.col("ladder").to_physical().is_in(playing_on))
    to_replay, end_step = steps.games, steps.step_of(steps.games.rows.height, END, PLAY)
    seats = to_replay.seats
    if not to_replay.all_singles:  # with more than two sides, nobody can be named the winner
        seats = seats.filter(pl.col("team").max().over("game") < 2)
    opened = steps.start_step
    if to_replay.challenges.height:
        no_start = to_replay.rows.select(pl.col("started_at").is_null()).to_series().to_numpy()
        opened = np.where(no_start, steps.made_step, opened)
    forfeits = (
        seats.filter(pl.col("player").is_in(leaves["player"].implode()) & (pl.col("game") < to_replay.logged))
        .with_columns(
            ladder=pl.lit(to_replay.rows["ladder"]).gather("game"),
            start=pl.lit(column(opened)).gather("game"),
            end=pl.lit(column(end_step)).gather("game"),
        )
        .sort("start")
        .join_asof(
            leaves,
            left_on="start",
            right_on="leave",
            by=["ladder", "player"],
            strategy="forward",
            check_sortedness=False,
        )
        .filter(pl.col("leave") < pl.col("end"), pl.lit(column(steps.start_step)).gather("game") != NO_STEP)
        .sort("leave", "start")
        .unique("game", keep="first", maintain_order=True)
    )
    places, old_ends = numbers(forfeits["leave"]), numbers(forfeits["end"])
    started = steps.start_step[numbers(forfeits["game"])] < places
    stands = ~started & (steps.at.take(old_ends, mode="clip") == steps.at[places])
    old_ends, lost = np.sort(old_ends[old_ends != NO_STEP]), forfeits.filter(~stands).select("game", loser="team")

    def rebuilt(values: Array, added: Array) -> Array:
        return np.insert(np.delete(values, old_ends), places - np.searchsorted(old_ends, places), added)

    moved = np.searchsorted(places, steps.ladder_from) - np.searchsorted(old_ends, steps.ladder_from)
    return replace(
        steps,
        ladder_from=(steps.ladder_from + moved).astype(np.int32),
        kind=rebuilt(steps.kind, np.where(started, END, PLAY)),
        row=rebuilt(steps.row, numbers(forfeits["game"])),
        at=rebuilt(steps.at, steps.at[places]),
        forfeits=pl.concat([steps.forfeits, lost], how="vertical_relaxed").unique(
            "game", keep="last", maintain_order=True
        ),
    )


@once
def clocks(log: Log, playing_on: tuple[int, ...]) -> tuple[Array, Array]:
    """Each ladder's first and last game or event. FOREVER and NEVER where it has none."""
    steps = timeline(log, playing_on)
    start, end = np.full(len(log.ladders), FOREVER), np.full(len(log.ladders), NEVER)
    at, bounds = steps.at, steps.ladder_from
    if steps.listed.height or log.has("rulings.penalty"):
        no_play = np.union1d(steps.table_step, _ended_by_rulings(log, steps))
        at, bounds = np.delete(at, no_play), bounds - np.searchsorted(no_play, bounds)
    used = bounds[1:] > bounds[:-1]
    start[used], end[used] = at[bounds[:-1][used]], at[bounds[1:][used] - 1]
    if steps.timed:
        for table, name in (("events", "at"), ("challenges", "responded_at"), ("games", "responded_at")):
            if not log.has(f"{table}.{name}"):
                continue
            last = log.scan(table).group_by("ladder").agg(pl.col(name).max()).drop_nulls(name)
            found = on_every_ladder(log, last).collect()
            np.maximum.at(end, numbers(found["ladder"]), numbers(found[name], np.int64))
    return start, np.where(used, end, NEVER)


def _ended_by_rulings(log: Log, steps: Timeline) -> Array:
    """The steps at which a ruling closes a game that the log has as open."""
    games = corrections(log).filter(kind=RULED)["game"]
    ends = steps.step_of(steps.games.rows.height, END)[numbers(games.filter(log.games["result"][games] == models.OPEN))]
    return np.extract(ends != NO_STEP, ends)
