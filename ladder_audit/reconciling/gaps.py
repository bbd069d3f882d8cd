"""What one ladder's log leaves unsaid between two tables: its past, its starts, and the hours of its days."""

from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import Array, numbers
from ladder_audit.engine.history import History
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.timeline.steps import clocks
from ladder_audit.reconciling.tables import Reading, Table

_REMEDY = "give an opening order, or pass --complete or --from"
OPEN_AT_THE_CUT = f"games from before the log began may still have been moving players; {_REMEDY}"
PAST_UNKNOWN = "these rules look back to before the log began; give an opening order, or pass --complete"
RATING_UNKNOWN = "a player may have brought a rating from before the log began; add players.rating, or pass --complete"
NEWCOMERS_UNKNOWN = "the log does not say who was still a newcomer; add players.games, or pass --complete"
ENTRY_UNKNOWN = "who was on the ladder, and who came first, depends on when games started; add started_at"
STARTS_UNKNOWN = "these rules depend on when games started; add started_at"
REMATCH_UNKNOWN = "whether a rematch counted depends on the hour at which each game started; add times to started_at"

_ENDS = (machine.END, machine.PLAY)
_ARRIVALS, _DEPARTURES = (machine.JOIN, machine.MOVE_TO), (machine.LEAVE, machine.REMOVE)


class Footing(NamedTuple):
    """The last point at which the replay was known to stand as the ladder did."""

    step: int
    order: Array  # who was then on the ladder


def _ticks(*durations: timedelta | None) -> int:
    return sum(duration // timedelta(microseconds=1) for duration in durations if duration)


class Gaps:
    """Each question gives the reason why a keeper who made no slip could have published another table, or None."""

    def __init__(self, history: History, tables: list[Table], *, has_opening: bool) -> None:
        self.history, self.plan, self.steps = history, history._replay.plan, history._replay.plan.timeline
        self.tables, self.ladder, self.has_opening = tables, tables[0].ladder, has_opening
        self.settings = self.plan.rules.each[self.ladder]
        self.first, self.stop = int(self.steps.ladder_from[self.ladder]), int(self.plan.stop_step[self.ladder])

    def doubt(self, footing: Footing, table: Table, reading: Reading) -> str | None:
        return (
            self.before_the_log(footing.step)
            or self._starts(footing, table, reading)
            or self._past_records(footing, table, reading)
        )

    def settled_by(self, footing: Footing, table: Table) -> int:
        """The step back to which a table depends on more than the order at the footing shows."""
        if self.settings.has_daily_check:
            return self.first - 1
        earliest = [footing.step + 1]
        if self.settings.rematch_wait and self.settings.rematch_top:
            earliest += self.steps.start_step[self._between(footing.step, table.step, _ENDS)[1]].tolist()
        if self._refusals_forfeit:
            earliest += self.steps.issue_step[self._between(footing.step, table.step, (machine.ANSWER,))[1]].tolist()
        return min(earliest) - 1

    @property
    def _refusals_forfeit(self) -> bool:
        return self.settings.compulsory_challenges and self.settings.decline_forfeits

    def _between(self, after: int, stop: int, kinds: tuple[int, ...]) -> tuple[Array, Array]:
        """Steps of these kinds, and their rows."""
        start = max(after + 1, self.first)
        found = np.flatnonzero(np.isin(self.steps.kind[start:stop], kinds)) + start
        return found, self.steps.row[found]

    def _seat_numbers(self, games: Array) -> tuple[Array, Array]:
        """Each seat's place in `games`, and its number."""
        seats_from = self.steps.fixtures.seats_from
        counts = seats_from[games + 1] - seats_from[games]
        places = np.repeat(np.arange(len(games)), counts)
        return places, seats_from[games][places] + np.arange(len(places)) - (np.cumsum(counts) - counts)[places]

    def _seats(self, games: Array) -> tuple[Array, Array]:
        """Each seat's place in `games`, and its player."""
        places, seats = self._seat_numbers(games)
        return places, self.steps.fixtures.seat_players[seats]

    @cached_property
    def _longest_wait(self) -> int:
        """For a game to end, and for a refusal. A game that is still open counts for as long as it has lasted."""
        steps = self.steps
        begun, games = self._between(-1, self.stop, (machine.START,))
        ended = np.minimum(
            self.history.view("all_games").select("end_step").collect().to_series().gather(games).to_numpy(),
            self.stop - 1,
        )
        answered, challenges = self._between(-1, self.stop, (machine.ANSWER,) * self._refusals_forfeit)
        waits = (steps.at[ended] - steps.at[begun], steps.at[answered] - steps.at[steps.issue_step[challenges]])
        return sum(int(one.max(initial=0)) for one in waits)

    def before_the_log(self, step: int) -> str | None:
        """A table shows the order, but not the games then open, nor who is near a demotion or a removal."""
        steps, settings, opening = self.steps, self.settings, self.tables[0]
        if self.has_opening or not steps.timed:
            return None
        began, since = int(clocks(self.plan.log)[0][self.ladder]), int(steps.at[max(step, self.first)])
        if not opening.opens:  # with --from, the user says that the games then open are in the log
            # The longest game in the log is only a sample of how long one can last.
            lingering = 2 * self._longest_wait + _ticks(settings.rematch_wait)
            tables_go_further_back = any(since < later.tick < began for later in self.tables) or (
                opening.tick < since < began
            )
            if tables_go_further_back or (lingering and since < began + lingering):
                return OPEN_AT_THE_CUT
        memories = [_ticks(settings.inactivity), _ticks(settings.vacation_window) * (settings.over_quota == "removed")]
        if settings.defenses:
            memories.append(_ticks(settings.defense_window, timedelta(days=settings.defense_grace + 1)))
        return PAST_UNKNOWN if max(memories) and since < max(began, opening.tick) + max(memories) else None

    @cached_property
    def _startless(self) -> tuple[Array, Array]:
        """Games that may have started at any time before their step, and those steps. An open one comes last."""
        games = self.steps.fixtures.games.head(self.steps.fixtures.logged)
        lacking = pl.col("started_at").is_null() if "started_at" in games.columns else pl.lit(True)
        own = numbers(games.select(pl.arg_where((pl.col("ladder").to_physical() == self.ladder) & lacking)).to_series())
        return own, np.minimum(self.steps.start_step[own], self.steps.ladder_from[self.ladder + 1])

    def _starts(self, footing: Footing, table: Table, reading: Reading) -> str | None:
        startless, _ = self._startless
        if self.steps.timed and len(startless):
            refusals = self._refusals_forfeit and len(self._between(footing.step, table.step, (machine.ANSWER,))[0])
            if self.settings.has_daily_check or refusals:
                return STARTS_UNKNOWN
        if self.steps.timed and self.settings.rematch_wait:
            ended = self._between(footing.step, table.step, _ENDS)[1]
            if (unsure := self._unsure_rematches).size and np.isin(ended, unsure).any():
                return REMATCH_UNKNOWN
        return ENTRY_UNKNOWN if self.steps.timed and self._entries_unknown(footing, table, reading) else None

    @cached_property
    def _unsure_rematches(self) -> Array:
        """Both games of each two meetings in a row that could have started within the wait, by rough times."""
        steps, history = self.steps, self.history
        if not (len(self._startless[0]) or history.log.has("games.started_at_precision")):
            return np.zeros(0, np.int32)
        games, before = numbers(steps.meetings["game"]), numbers(steps.meetings["before"])
        later, earlier = games[before >= 0], games[before[before >= 0]]
        start, latest = (
            numbers(history.view("all_games").select(name).collect().to_series(), np.int64)
            for name in ("start", "start_latest")
        )
        rough = (latest > start)[later] | (latest > start)[earlier]
        near = start[later] - latest[earlier] < _ticks(self.settings.rematch_wait)
        unsure = (rough & near) | np.isin(later, self._startless[0]) | np.isin(earlier, self._startless[0])
        return np.union1d(later[unsure], earlier[unsure])

    def _entries_unknown(self, footing: Footing, table: Table, reading: Reading) -> bool:
        """A start puts a player on the ladder, and decides whether their leaving forfeited the game."""
        games, due = self._startless
        if not len(games):
            return False
        games, due = games[due > footing.step], due[due > footing.step]
        places, seated = self._seats(games)
        due, events = due[places], numbers(self.steps.events["player"])

        def first_steps(steps: Array, players: Array) -> Array:
            found = np.full(len(self.plan.log.names.player_keys), machine.NO_STEP, np.int64)
            np.minimum.at(found, players, steps)
            return found[seated]

        left, rows = self._between(footing.step, table.step, _DEPARTURES)
        if (first_steps(left, events[rows]) < due).any():
            return True
        joined, rows = self._between(footing.step, table.step, _ARRIVALS)
        off = ~np.isin(seated, footing.order) & (first_steps(joined, events[rows]) > due)
        if self.settings.ranked_by != "rung" or self.settings.entry == "first_win":
            # A start enters nobody who matters, but the row of a game that was forfeited can come after the footing.
            gone = events[self._between(-1, footing.step, _DEPARTURES)[1]]
            return bool((off & (due < table.step) & np.isin(seated, gone)).any())
        if self.settings.on_timeout == "remove":
            ended, finished = self._between(footing.step, table.step, _ENDS)
            timed_out = np.asarray(self.history._replay.script.flags)[finished] & machine.TIMED_OUT != 0
            places, seats = self._seat_numbers(finished[timed_out])
            lost = self.steps.fixtures.seat_teams[seats] != self.plan.outcomes[finished[timed_out]][places]
            off |= first_steps(ended[timed_out][places][lost], self.steps.fixtures.seat_players[seats][lost]) < due
        # A whole table shows that those whom it leaves out had not entered yet.
        return bool((off & ((due < table.step) | np.isin(seated, table.players) | (reading.omitted > 0))).any())

    def _past_records(self, footing: Footing, table: Table, reading: Reading) -> str | None:
        """An unknown rating or count of games taints a player's results, and so those of everyone whom they meet."""
        if self.settings.ranked_by != "rating" or self.plan.options.complete:
            return None
        opening = self.plan.opening.filter(pl.col("ladder").to_physical() == self.ladder)
        count = len(self.plan.log.names.player_keys)
        unrated, uncounted = np.full(count, not self.has_opening), np.full(count, not self.has_opening)
        unrated[footing.order] = unrated[numbers(opening.drop_nulls("rating")["player"])] = False
        uncounted[numbers(opening["player"])] = opening["games"].is_null().to_numpy()
        for earlier in self.tables:
            unrated[earlier.players] &= earlier.step > footing.step
        counts = self.history.view("all_games").select("counts").collect().to_series().to_numpy()
        earlier_games, games = (
            self._between(*span, _ENDS)[1] for span in ((-1, footing.step), (footing.step, table.step))
        )
        played = np.bincount(self._seats(earlier_games[counts[earlier_games]])[1], minlength=count)
        uncounted &= (played < (self.settings.newcomer_games or 0)) & bool(self.settings.newcomer_points)
        if not (unrated.any() or uncounted.any()):
            return None
        places, seated = self._seats(games[counts[games]])
        tainted = unrated.copy()
        tainted[seated] |= uncounted[seated]
        reason = NEWCOMERS_UNKNOWN if uncounted[seated].any() else RATING_UNKNOWN
        suspects, players, start = set(np.flatnonzero(tainted).tolist()), seated.tolist(), 0
        for stop in np.cumsum(np.bincount(places)).tolist():
            if not suspects.isdisjoint(players[start:stop]):
                suspects.update(players[start:stop])
            start = stop
        # A row with only a rank can be moved by anyone's rating.
        proved = set(table.players[reading.differs & ~np.isnan(table.scores)].tolist()) - suspects
        return reason if suspects and not proved else None
