"""Facts that a log lacks and that could explain a table: what came before it, when games started, old ratings."""

from datetime import timedelta
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import Array, numbers, offsets
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.ticks import NO_STEP, microseconds
from ladder_audit.engine.views.doubts import Doubt
from ladder_audit.reconciling.lookups import game_column, plan_of
from ladder_audit.reconciling.table_doubts import TableDoubts
from ladder_audit.reconciling.tables import PublishedTable, ReplayedTable

_OPEN_GAMES = Doubt(
    "open_games",
    "games from before the log began may still have been moving players",
    "give an opening order, or pass --complete or --from",
)
_PAST = Doubt("past", "these rules look back to before the log began", "give an opening order, or pass --complete")
_OLD_RATING = Doubt(
    "old_rating",
    "a player may have brought a rating from before the log began",
    "add players.rating, or pass --complete",
)
_NEWCOMERS = Doubt(
    "newcomers", "the log does not say who was still a newcomer", "add players.games, or pass --complete"
)
_UNSEEN_GAME = Doubt("unseen_game", "the log lacks the game of a challenge that was accepted", "add it")
_ADD_EVENT = "add it to an events table, or pass --complete"
_UNLOGGED_JOIN = Doubt("unlogged_joins", "a player may have joined without its being logged", _ADD_EVENT)
_UNLOGGED_LEAVE = Doubt("unlogged_leaves", "a player may have left without its being logged", _ADD_EVENT)
_ENTRY = Doubt("entry", "who was on the ladder, and who came first, depends on when games started", "add started_at")
_STARTS = Doubt("starts", "these rules depend on when games started", "add started_at")
_REMATCH = Doubt(
    "rematch", "whether a rematch counted depends on the hour at which each game started", "add times to started_at"
)

ENDINGS = (machine.END, machine.PLAY)  # the steps at which a result is applied
_ARRIVALS, _DEPARTURES = (machine.JOIN, machine.MOVE_TO), (machine.LEAVE, machine.PENALTY, machine.REMOVE)


class LastMatch(NamedTuple):
    """The last point at which the replay was known to stand as the ladder did."""

    step: int
    order: Array  # who was then on the ladder


class MissingFacts:
    """For one ladder: whether a keeper who made no slip, but knew more than the log, could have published a table."""

    def __init__(self, doubts: TableDoubts, tables: list[PublishedTable]) -> None:
        self.history, self.tables, self.ladder = doubts.history, tables, tables[0].ladder
        self.plan, self.has_opening = plan_of(self.history), self.ladder in doubts.with_opening
        self.steps, self.settings = self.plan.timeline, self.history.settings.each[self.ladder]
        self.first, self.stop = int(self.steps.ladder_from[self.ladder]), int(self.plan.stop_step[self.ladder])
        self.refusals_forfeit = self.settings.forfeits_refusals

    def doubt(self, last: LastMatch, table: PublishedTable, replayed: ReplayedTable) -> Doubt | None:
        """The first missing fact that could account for the difference since the last match."""
        return (
            self.before_the_log(last.step)
            or self._unknown_starts(last, table, replayed)
            or self._unknown_ratings(last, table, replayed)
        )

    def unlogged(self, last: LastMatch, table: PublishedTable, replayed: ReplayedTable, order: Array) -> Doubt | None:
        """Whether a game, join or leave that the log seems to lack could account for it. `order` is the replay's."""
        if self.history.options.complete:
            return None
        differing = table.players[replayed.differs]
        unseen = self.history.view("unseen_games").filter(pl.col("step") < table.step).collect()
        if np.isin(numbers(unseen.filter(pl.col("ladder").to_physical() == self.ladder)["player"]), differing).any():
            return _UNSEEN_GAME
        by_place = self.settings.ranked_by == "rung" or np.isnan(table.scores[replayed.differs]).any()
        if not by_place or len(self._between(table.step, self.stop, (machine.JOIN, machine.LEAVE))[0]):
            return None  # a later join or leave shows that they were being logged
        joined = numbers(self.steps.events["player"])[self._between(last.step, table.step, _ARRIVALS)[1]]
        new = ~np.isin(differing, np.concatenate([last.order, joined]))
        if self.settings.entry != "first_win" and new.any():
            return _UNLOGGED_JOIN
        size = len(table.players)
        seen_later = [one.players for one in self.tables if one.step >= table.step]
        seen_later.append(self._seats(self._between(table.step, self.stop, (machine.START, machine.PLAY))[1])[1])
        expected = np.intersect1d(order, np.concatenate([order[:size], last.order[: size + 1]]))
        return _UNLOGGED_LEAVE if len(np.setdiff1d(expected, np.concatenate(seen_later))) else None

    def depends_back_to(self, last: LastMatch, table: PublishedTable) -> int:
        """The step since which everything matters to a table. Some rules look further back than the last match."""
        if self.settings.has_daily_check:
            return self.first - 1
        earliest = [last.step + 1, *self.steps.issue_step[self._refusals(last.step, table.step)[1]].tolist()]
        if self.settings.on_expiry == "forfeit":  # a challenge is forfeited only if it was legal when it was made
            earliest += self.steps.issue_step[self._between(last.step, table.step, (machine.EXPIRE,))[1]].tolist()
        if self.settings.rematch_wait and self.settings.rematch_top:
            earliest += self.steps.start_step[self._between(last.step, table.step, ENDINGS)[1]].tolist()
        return min(earliest) - 1

    def before_the_log(self, step: int) -> Doubt | None:
        """Whether things from before the log began could still move players after a step.

        A table shows the order, but not the games then open, nor who is near a demotion or a removal.
        """
        steps, settings, opening = self.steps, self.settings, self.tables[0]
        if self.has_opening or not steps.timed:
            return None
        began, since = int(self.plan.clocks[0][self.ladder]), int(steps.at[max(step, self.first)])
        if not opening.opens:  # whoever opens from a table says that the games then open are in the log
            # The longest game in the log is only a sample of how long one can last.
            lingering = 2 * self._longest_wait + microseconds(settings.rematch_wait)
            lingering += microseconds(timedelta(days=7)) * settings.league_games  # one may replace its week's result
            before_any_game = opening.tick < since < began or any(since < one.tick < began for one in self.tables)
            if before_any_game or (lingering and since < began + lingering):
                return _OPEN_GAMES
        looks_back = microseconds(settings.inactivity)
        if settings.drops_idle:
            period = settings.idle_period
            looks_back = max(looks_back, microseconds(period if isinstance(period, timedelta) else timedelta(days=31)))
        if settings.over_quota == "removed":
            looks_back = max(looks_back, microseconds(settings.vacation_window))
        if settings.defenses:
            looks_back = max(looks_back, microseconds(settings.defense_window + timedelta(settings.defense_grace + 1)))
        return _PAST if looks_back and since < max(began, opening.tick) + looks_back else None

    def _between(self, after: int, stop: int, kinds: tuple[int, ...]) -> tuple[Array, Array]:
        """The ladder's steps of these kinds between two steps, and the game, event or challenge of each."""
        start = max(after + 1, self.first)
        found = np.flatnonzero(np.isin(self.steps.kind[start:stop], kinds)) + start
        return found, self.steps.row[found]

    def _refusals(self, after: int, stop: int) -> tuple[Array, Array]:
        """As `_between`, for refused challenges, under rules that can make one a forfeit."""
        return self._between(after, stop if self.refusals_forfeit else 0, (machine.ANSWER,))

    def _seats(self, games: Array) -> tuple[Array, Array, Array]:
        """For each seat in some games: its game's place in `games`, its player and its team."""
        to_replay = self.steps.games
        counts = to_replay.seats_from[games + 1] - to_replay.seats_from[games]
        places = np.repeat(np.arange(len(games)), counts)
        seats = to_replay.seats_from[games][places] + np.arange(len(places)) - (np.cumsum(counts) - counts)[places]
        return places, to_replay.seat_players[seats], to_replay.seat_teams[seats]

    @cached_property
    def _longest_wait(self) -> int:
        """The longest game, from its challenge, plus the longest wait for a refusal. An open game counts so far."""
        steps = self.steps
        games = self._between(-1, self.stop, (machine.START, machine.PLAY))[1]
        ended = np.minimum(game_column(self.history, "end_step").gather(games).to_numpy(), self.stop - 1)
        answered, challenges = self._refusals(-1, self.stop)
        made, issued = steps.made_step[games], steps.issue_step[challenges]
        waits = (steps.at[ended] - steps.at[made], steps.at[answered] - steps.at[issued])
        return sum(int(one.max(initial=0)) for one in waits)

    @cached_property
    def _without_start(self) -> Array:
        """The ladder's games with no time for their start or challenge, which may have come at any time before."""
        lacking = (pl.col("ladder").to_physical() == self.ladder) & pl.coalesce("started_at", "issued_at").is_null()
        return numbers(self.history.view("all_games").select(pl.arg_where(lacking)).collect().to_series())

    def _unknown_starts(self, last: LastMatch, table: PublishedTable, replayed: ReplayedTable) -> Doubt | None:
        """Whether the table depends on when games started, and the log says that roughly or not at all."""
        if not self.steps.timed:
            return None
        lacks_starts = len(self._without_start) > 0
        if lacks_starts and (self.settings.has_daily_check or len(self._refusals(last.step, table.step)[0])):
            return _STARTS
        if self.settings.rematch_wait:
            ended = self._between(last.step, table.step, ENDINGS)[1]
            if np.isin(ended, self._possible_rematches).any():
                return _REMATCH
        return _ENTRY if lacks_starts and self._entries_unknown(last, table, replayed) else None

    @cached_property
    def _possible_rematches(self) -> Array:
        """Both games of each two meetings in a row whose starts are too rough to show that the pair waited."""
        if not (len(self._without_start) or self.history.log.has("games.started_at_precision")):
            return np.zeros(0, np.int32)
        games, before = numbers(self.steps.meetings["game"]), numbers(self.steps.meetings["before"])
        later, earlier = games[before >= 0], games[before[before >= 0]]
        start, latest = (numbers(game_column(self.history, name), np.int64) for name in ("start", "start_latest"))
        rough = (latest > start)[later] | (latest > start)[earlier]
        near = start[later] - latest[earlier] < microseconds(self.settings.rematch_wait)
        unsure = (rough & near) | np.isin(later, self._without_start) | np.isin(earlier, self._without_start)
        return np.union1d(later[unsure], earlier[unsure])

    def _entries_unknown(self, last: LastMatch, table: PublishedTable, replayed: ReplayedTable) -> bool:
        """Whether a game with no start could have put a player on the ladder earlier, or been forfeited by leaving."""
        # The step by which each had started. One that is still open comes after the ladder's last.
        due = np.minimum(self.steps.start_step[self._without_start], self.steps.ladder_from[self.ladder + 1])
        places, seated, _ = self._seats(self._without_start[due > last.step])
        due, event_players = due[due > last.step][places], numbers(self.steps.events["player"])

        def first_steps(steps: Array, players: Array) -> Array:
            """For each of the seated, the first of these steps that is theirs."""
            found = np.full(len(self.history.log.names.player_keys), NO_STEP, np.int64)
            np.minimum.at(found, players, steps)
            return found[seated]

        left, events = self._between(last.step, table.step, _DEPARTURES)
        if (first_steps(left, event_players[events]) < due).any():
            return True
        joined, events = self._between(last.step, table.step, _ARRIVALS)
        entering = ~np.isin(seated, last.order) & (first_steps(joined, event_players[events]) > due)
        if self.settings.ranked_by != "rung" or self.settings.entry == "first_win":
            # A start enters nobody who matters, but the row of a forfeited game can come after the last match.
            gone = event_players[self._between(-1, last.step, _DEPARTURES)[1]]
            return bool((entering & (due < table.step) & np.isin(seated, gone)).any())
        if "remove" in self.settings.timeout_rules:
            ended, games = self._between(last.step, table.step, ENDINGS)
            timed_out = game_column(self.history, "termination").gather(games).eq_missing("timeout").to_numpy()
            places, players, teams = self._seats(games[timed_out])
            lost = teams != self.plan.outcomes[games[timed_out]][places]
            entering |= first_steps(ended[timed_out][places][lost], players[lost]) < due
        # A whole table shows that those whom it leaves out had not entered yet.
        return bool((entering & ((due < table.step) | np.isin(seated, table.players) | (replayed.omitted > 0))).any())

    def _unknown_ratings(self, last: LastMatch, table: PublishedTable, replayed: ReplayedTable) -> Doubt | None:
        """Whether each rating that differs could rest on an unknown earlier rating or count of games.

        Either one affects a player's own results, and through them the ratings of everyone whom they then meet.
        """
        if self.settings.ranked_by != "rating" or self.history.options.complete:
            return None
        opening = self.history.view("opening").filter(pl.col("ladder").to_physical() == self.ladder).collect()
        count = len(self.history.log.names.player_keys)
        unrated, maybe_new = np.full(count, not self.has_opening), np.full(count, not self.has_opening)
        unrated[last.order] = unrated[numbers(opening.drop_nulls("rating")["player"])] = False
        maybe_new[numbers(opening["player"])] = opening["games"].is_null().to_numpy()
        if any(spot.table == "games" for spot in self.history.blind_spots):  # the count of games may be short
            maybe_new[:] = True
            maybe_new[numbers(opening.filter(pl.col("games") >= (self.settings.newcomer_games or 0))["player"])] = False
        for earlier in self.tables:
            unrated[earlier.players] &= earlier.step > last.step
        counts = game_column(self.history, "counts").to_numpy()
        earlier_games, games = (self._between(*span, ENDINGS)[1] for span in ((-1, last.step), (last.step, table.step)))
        played = np.bincount(self._seats(earlier_games[counts[earlier_games]])[1], minlength=count)
        maybe_new &= (played < (self.settings.newcomer_games or 0)) & bool(self.settings.newcomer_points)
        if not (unrated.any() or maybe_new.any()):
            return None
        places, seated, _ = self._seats(games[counts[games]])
        affected = {*np.flatnonzero(unrated).tolist(), *seated[maybe_new[seated]].tolist()}
        players = seated.tolist()
        for start, stop in pairwise(offsets(places, len(games)).tolist()):
            if not affected.isdisjoint(players[start:stop]):
                affected.update(players[start:stop])
        # A row with only a rank can be moved by anyone's rating.
        proved = set(table.players[replayed.differs & ~np.isnan(table.scores)].tolist()) - affected
        if proved or not affected:
            return None
        return _NEWCOMERS if maybe_new[seated].any() else _OLD_RATING
