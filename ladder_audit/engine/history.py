"""`History`: a replayed log, and the one interface through which checks, investigations and charts read it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl

from ladder_audit import background, text
from ladder_audit.display import presenter
from ladder_audit.engine.arrays import column, enum, numbers
from ladder_audit.engine.plan import Plan
from ladder_audit.engine.runner import run
from ladder_audit.engine.setup import Setup
from ladder_audit.engine.ticks import FOREVER, microseconds
from ladder_audit.engine.timeline.challenges import is_timed
from ladder_audit.engine.unknowns.shuffled import rung_bounds
from ladder_audit.engine.views import games, ladders, seats, trajectories
from ladder_audit.engine.views.catalog import VIEWS
from ladder_audit.engine.views.doubts import UNORDERED, spans_without
from ladder_audit.engine.views.replay_warnings import replay_warnings
from ladder_audit.engine.views.standings import standings
from ladder_audit.errors import LadderError, unknown
from ladder_audit.log.database import database_of, run_sql
from ladder_audit.log.log import Log, extent, sql_tables
from ladder_audit.log.moments import Moment, instant, latest_in
from ladder_audit.log.rulings import RULED, penalties
from ladder_audit.rules.ruleset import RuleSet
from ladder_audit.schemas import models

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_REPLAYED = ("counts", "rung1_start", "rung2_start", "rung1_end", "rung2_end", "ladder_size", "start_step")
_MEASURES = {"rung": "rungs", "rating": "ratings", "points": "standings"}


class History(Setup):
    """A log replayed under a rule set. Made by `replay`. Every view of it derives from one ledger of moves."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        if plan.options.resumes and plan.log.games.height > background.WORTH_A_THREAD:
            steps = plan.timeline
            # An audit needs these next, and they need no replay.
            background.in_background(lambda: (steps.meetings, extent(plan.log)))
        self._replay = run(plan)

    @cached_property
    def warnings(self) -> list[str]:
        """What may limit how far the replay can be trusted."""
        return [text.printable(warning) for warning in replay_warnings(self._replay)]

    @property
    def now(self) -> datetime | None:
        """How far the log tells of play: `as_of`, or else its last game or event. None if it has no times."""
        last: datetime | None = ladders.by_ladder(self._replay, "now").to_frame().max().item()
        elsewhere = self.log.batch.ends if self.log.batch else None
        return self.as_of or max(filter(None, (last, elsewhere)), default=None)

    @property
    def until(self) -> datetime | None:
        """The date of the standings: `now`, or a later penalty."""
        return self.as_of or max(filter(None, (self.now, *penalties(self.log)["at"].tail(1))), default=None)

    def standings(self, at: Moment | None = None, *, ladder: str | None = None) -> pl.DataFrame:
        """The table at an instant, best first; by default, at the end. A bare date is the end of that day.

        Columns:
            ladder, rank, player, wins, losses, draws: Always there. The record includes the opening one.
            rating: Under rules with ratings. Then come a rating system's other figures, such as `deviation`.
            points, games, cumulative: Under `club_points`.
            in_progress: Under `compulsory_challenges`, the player's open games.
        """
        if at is None:
            return self.standings_at_tick(FOREVER, ladder)
        moment = cut_off(self.log, self.rules, at)
        if self.as_of and moment > self.as_of:
            raise LadderError(f"this history was replayed as of {text.iso(self.as_of)}. Replay it again for {at}.")
        history = run_on(self, moment, self.log.names.ladder_numbers(ladder))
        return history.standings_at_tick(microseconds(moment), ladder)

    def trajectory(self, players: str | Sequence[str], *, ladder: str | None = None) -> pl.DataFrame:
        """Each change of the players' rung, or rating, with its cause and the player `by` whose move it came.

        Columns:
            ladder, player, at: Whose place changed, and when.
            rung, rating: Whichever the ladder ranks by, after the change. Blank is off the ladder.
            cause, by, game_id: Why, by whose move, and in which game.
            note: Only if the log has rulings: that of the ruling which made the move.
        """
        names = list(dict.fromkeys(map(self.log.player, [players] if isinstance(players, str) else players)))
        homes = [self.log.ladders[number] for number in self.log.names.ladder_numbers(ladder)]
        if len(homes) > 1:
            joined = self.view("memberships").filter(pl.col("player").is_in(names)).collect()
            homes = joined["ladder"].unique().sort().to_list()
        paths = [self.follow(names, home) for home in homes]
        found = pl.concat([pl.DataFrame(schema=trajectories.SCHEMA), *paths])
        return with_notes(self, found, "by").drop("tick", "game", "move")

    @cached_property
    def moves(self) -> pl.DataFrame:
        """The ledger: one row per direct move, in order. A blank rung is off the ladder.

        Columns:
            ladder, at, player, from_rung, to_rung, cause, game_id: As in the view `ledger`.
            note: As in `trajectory`.
        """
        return with_notes(self, self.lookup(self.view("ledger").collect(), "game_id").drop("game", "tick"), "player")

    @cached_property
    def games(self) -> pl.DataFrame:
        """The games as replayed, in order of starting: with corrections and forfeits, and each side's rungs.

        Columns:
            Those that the log's `games` table was given, and `termination`.
            counts, rung1_start, rung2_start, rung1_end, rung2_end, ladder_size, start_step: As in `all_games`.
        """
        own = [name for name in self.log.games.columns if name not in (*_REPLAYED, "started_at", "ended_at", "result")]
        own += [name for name in ("termination",) if name not in own]
        # A user's own column may share its name with one of the view's, so it is taken from the log's rows.
        kept = self._replay.plan.timeline.games.rows.lazy().select(
            name for name in own if name not in models.fields("games")
        )
        replayed = self.view("all_games").select(
            *(name for name in own if name in models.fields("games")),
            "started_at",
            "result",
            "started",
            *_REPLAYED,
            ended_at="end",
        )
        first = ["ladder", "game_id", "started_at", "ended_at", "player1", "player2", "result"]
        found = pl.concat([replayed, kept], how="horizontal").filter("started").drop("started").sort("start_step")
        return found.select(*first, pl.exclude(first)).collect()

    @cached_property
    def rating_changes(self) -> pl.DataFrame:
        """Each change of rating, in order. Under `point_exchange` it is the sum of `base`, `bonus` and `newcomer`.

        Columns:
            ladder, at, player, before, after, change, base, bonus, newcomer, cause, game_id: As in the view.
        """
        changes = self.view("rating_changes").select(
            *("ladder", "at", "player", "before", "after"),
            (pl.col("after") - pl.col("before")).alias("change"),
            *("base", "bonus", "newcomer", "cause"),
            games.of_game(self._replay, "game_id"),
        )
        return changes.collect()

    def sql(self, query: str, parameters: Sequence[object] | None = None) -> pl.DataFrame:
        """As `Log.sql`, with `ranking` (the standings), `ledger` (the moves), `replayed_games` and `rating_changes`."""
        return run_sql(self.connection, query, parameters)

    @cached_property
    def connection(self) -> "DuckDBPyConnection":
        """The DuckDB database that `sql` queries."""
        return database_of(sql_tables(self.log) | replay_tables(self), self.log.tz)

    def doubt(self, step: pl.Expr | str = "start_step", *, in_any_order: pl.Expr | None = None) -> pl.Expr:
        """Why the rungs or ratings at a step of the replay are not proved by the log. Blank where they are.

        Where `in_any_order` holds, an unknown order within a day or a minute is no reason: see `rung_bounds`.
        """
        place = (pl.col(step) if isinstance(step, str) else step).cast(pl.Int32)

        def reason_besides(*kinds: str) -> pl.Expr:
            spans = spans_without(self._replay, kinds)
            return pl.lit(spans["reason"]).gather(pl.lit(spans["step"]).search_sorted(place, "right") - 1)

        reason = reason_besides()
        if in_any_order is not None:
            reason = pl.when(in_any_order).then(reason_besides(*UNORDERED)).otherwise(reason)
        return pl.format("the {} are not known: {}", self.settings.value(lambda one: _MEASURES[one.ranked_by]), reason)

    def rung_bounds(self, rows: pl.DataFrame, step: str, *rungs: str) -> pl.DataFrame:
        """For columns of rungs at a step, add the `_best` and `_worst` that another order of results could give.

        They equal the rung wherever the order is known. The `_worst` may lie below the bottom of the ladder.
        """
        shuffled = self.doubt(step).is_not_null() & self.doubt(step, in_any_order=pl.lit(True)).is_null()
        asked = pl.concat(rows.select("ladder", step=step, rung=pl.when(shuffled).then(rung)) for rung in rungs)
        found = rung_bounds(self._replay, asked)
        return rows.with_columns(
            pl.coalesce(pl.lit(found[bound].slice(place * rows.height, rows.height)), rung).alias(f"{rung}_{word}")
            for place, rung in enumerate(rungs)
            for bound, word in (("low", "best"), ("high", "worst"))
        )

    def view(self, name: str) -> pl.LazyFrame:
        """One of the tables that checks are written against. Only the columns that you select are worked out."""
        if name not in VIEWS:
            raise unknown("view", name, VIEWS)
        return VIEWS[name](self._replay).lazy()

    def lookup(self, rows: pl.DataFrame, *columns: str, game: str = "game", prefix: str = "") -> pl.DataFrame:
        """Add columns of the view `all_games` to rows that have a game's number. The cost follows the rows."""
        return games.lookup(self._replay, rows, *columns, game=game, prefix=prefix)

    def seats_of(self, games: pl.Series) -> pl.DataFrame:
        """The rows of the view `seats` for the games with these numbers. The cost follows the games."""
        return seats.seats_of(self._replay, numbers(games, np.int64))

    def of_ladder(self, name: str) -> pl.Expr:
        """A column of the view `ladders`, for each row of a frame with a `ladder` column."""
        return ladders.of_ladder(self._replay, name)

    def step_after(self, rows: pl.DataFrame, moment: pl.Expr) -> pl.Series:
        """For each row, the first step of its `ladder` that comes after a time or tick."""
        ticks = numbers(rows.with_columns(_moment=moment)["_moment"], np.int64)
        return column(self._replay.plan.timeline.steps_until(numbers(rows["ladder"]), ticks)).alias("step")

    def rungs_at(self, rows: pl.DataFrame, player: str, moment: pl.Expr, **others: str) -> pl.DataFrame:
        """For each row, the `rung` of the player in a column at a time or tick, and the `ladder_size` then.

        The rung is blank if they were not on the row's `ladder`. A keyword such as `their="defender"` adds a column
        with another player's rung.
        """
        ticks = numbers(rows.with_columns(_moment=moment)["_moment"], np.int64)
        players = np.column_stack([numbers(rows[name]) for name in (player, *others.values())])
        rungs, sizes = self._replay.ledger.rungs_at(numbers(rows["ladder"]), players, ticks)
        found = pl.from_numpy(rungs, ["rung", *others], orient="row")
        return found.with_columns(pl.all().replace(0, None), ladder_size=column(sizes))

    def standings_at_tick(self, tick: int, ladder: str | None = None) -> pl.DataFrame:
        """As `standings`, after every step up to a tick, and with no daily check beyond those that were replayed."""
        return standings(self._replay, np.array(self.log.names.ladder_numbers(ladder)), tick)

    def order_at(self, tick: int, ladder: str) -> pl.Series:
        """The players on a ladder of rungs after every step up to a tick, top first. It tallies no records."""
        players, _ = self._replay.ledger.orders(np.array([self.log.ladders.index(ladder)]), tick)
        return enum(players, self.log.names.players).alias("player")

    def follow(self, players: Sequence[str], ladder: str, by: Literal["rung", "rating"] | None = None) -> pl.DataFrame:
        """As `trajectory` on one ladder, with each change's `tick`, `game` and `move`: its row in the view `ledger`.

        `by` chooses what to follow, where it is not what the ladder ranks by.
        """
        return trajectories.trajectory(self._replay, self.log.ladders.index(ladder), players, by)

    def as_seen(self, ticks: Mapping[str, int]) -> "History":
        """The replay as the players saw it up to a tick on each of some ladders: without any later correction.

        Only what it says up to that tick means anything. It is this history if nothing before then was corrected later.
        """
        until = pl.col("ladder").cast(pl.String).replace_strict(ticks, default=None, return_dtype=pl.Int64)
        rows = self.lookup(self.view("corrections").drop("ladder").collect(), "ladder", "made")
        later = rows.with_row_index().filter(latest_in("at", self.log.tz).to_physical() >= until)
        if later.filter((pl.col("made").to_physical() <= until).fill_null(True)).is_empty():
            return self
        # Later tables show the corrections. The first stays if it differs even so, since that casts doubt backwards.
        tables = self.view("published").filter(pl.col("at").to_physical() >= until).collect()
        is_first = pl.col("table") == pl.col("table").min().over("ladder")
        skipped = tables.remove(is_first & pl.col("differs").any().over("table"))["table"]
        return self.replayed_with(unmade_corrections=frozenset(later["index"]), skipped_tables=frozenset(skipped))

    def replayed_with(self, **options: Any) -> "History":
        """The same log and rules, replayed with some of the `options` changed."""
        return History(Plan(self.log, self.rules, replace(self.options, **options)))

    def __repr__(self) -> str:
        until = f" as of {text.iso(self.until)}" if self.until else ""
        return f"<History under {self.rules.name}{until}: {text.count(len(self._replay.ledger.rows.at), 'move')}>"

    def _repr_html_(self) -> str:
        return str(presenter("history").as_html(self))


def run_on(history: History, moment: datetime | None, ladders: Sequence[int]) -> History:
    """The history; or, for a time after the end of any of these ladders, one with the daily checks up to then."""
    if moment is None or not history.settings.any(lambda one: one.moves_with_time):
        return history
    asked = enum(np.array(ladders), history.log.names.ladders).to_frame("ladder")
    is_later = asked.select((history.of_ladder("end_tick") < microseconds(moment)).any()).item()
    return history.replayed_with(as_of=moment, restated=True) if is_later else history


def with_notes(history: History, moves: pl.DataFrame, mover: str) -> pl.DataFrame:
    """If the log has rulings, moves with the `note` of the one that made each. `mover` names a column."""
    if not history.log.has("rulings"):
        return moves
    key = {name: moves.schema[name] for name in ("ladder", "at", mover, "cause")}
    notes = history.view("events").filter(kind=RULED).drop_nulls("note").rename({"player": mover, "kind": "cause"})
    by_move = notes.group_by(pl.col(name).cast(dtype) for name, dtype in key.items())
    joined = by_move.agg(pl.col("note").unique(maintain_order=True).str.join("; ")).collect()
    return moves.join(joined, on=list(key), how="left", maintain_order="left")


def replay_tables(history: History) -> models.Tables:
    """What a replay adds to the log's tables in SQL."""
    return {
        "ranking": history.standings(),
        "ledger": history.moves,
        "replayed_games": history.games,
        "rating_changes": history.rating_changes,
    }


def cut_off(log: Log, rules: RuleSet, moment: Moment, *, end_of_day: bool = True) -> datetime:
    """A time that a user gave, as an instant. A bare date is the end, or else the start, of that day on the ladder."""
    if not is_timed(log):
        raise LadderError(f"the games have no times, so nothing can be said as of {moment}. Add a date column.")
    return instant(moment, rules.settings.tz or log.tz, end_of_day=end_of_day)
