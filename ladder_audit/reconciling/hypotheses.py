"""List the slips that a ladder's keeper might have made, each as edits to try on the replay."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl

from ladder_audit import text
from ladder_audit.engine.arrays import Array
from ladder_audit.engine.history import History
from ladder_audit.engine.kernel import machine
from ladder_audit.reconciling import wording
from ladder_audit.reconciling.divergences import Cause
from ladder_audit.reconciling.missing_facts import ENDINGS
from ladder_audit.reconciling.rewind import Action, Edit, Rewinder
from ladder_audit.reconciling.tables import PublishedTable, ReplayedTable
from ladder_audit.reconciling.wording import game_title, player_name, table_title

_REACH = 10  # how many results away a game is tried, when it may have been applied out of order
_STEPS_BACK = 200  # how long before a stretch a game is sought that was applied again in it
_SUSPECTS = 3  # how many of the games or players that are furthest out get the widest search
_EVENT_WORDS = {"join": "join", "leave": "leave", "move_to": "move by an admin", "ruling": "penalty"}

# A step at which a result could have been applied, and the place in `Stretch.games` of the last result before it.
_Slot = tuple[int, int]


class Hypothesis(NamedTuple):
    """One possible slip. If it fits, it becomes a `Cause`, and only then is its `template` put into words.

    The template may hold `{0}` and `{1}` for its games, `{players}` and `{table}`.
    """

    kind: str
    template: str
    edits: tuple[Edit, ...]
    games: tuple[int, ...] = ()
    players: tuple[int, ...] = ()
    table_step: int | None = None  # the step at which the table was really taken, if not its own
    far_fetched: bool = False  # far from its game: some of those fit by chance, so even an admin move is likelier

    def cause(self, history: History, table: PublishedTable) -> Cause:
        words = self.template.format(
            *(game_title(history, game) for game in self.games),
            players=text.some(player_name(history, player) for player in self.players),
            table=table_title(history, table),
        )
        return Cause(self.kind, words, self.games, self.players)


class Stretch:
    """The results from just after step `first` up to a table that differs, and the slips that could lie among them.

    Make it while the replay stands at that table. `games` and `steps` list the results in order, from a while before
    `first` up to `last_step`. A *place* is an index into both, and `inside` is the places of the stretch itself.
    """

    def __init__(
        self, rewinder: Rewinder, first: int, table: PublishedTable, last_step: int, replayed: ReplayedTable
    ) -> None:
        self.table, self.first, self.last_step, self.replayed = table, first, last_step, replayed
        self.plan, self.order, self.outcomes = rewinder.plan, rewinder.order(), rewinder.outcomes
        self.on_rungs = self.plan.rules.each[table.ladder].ranked_by == "rung"
        self.status = np.array(rewinder.machine.record.status)
        self.rungs = np.asarray(rewinder.machine.record.rung_at_end)  # trials overwrite it; a hint only
        steps = self.plan.timeline
        low = max(int(steps.ladder_from[table.ladder]), first - _STEPS_BACK)
        kinds, rows = steps.kind[low:last_step], steps.row[low:last_step]
        ends = np.flatnonzero(np.isin(kinds, ENDINGS))
        games = rows[ends]
        # A challenge that was forfeited ends at its answer or its deadline.
        answers = np.flatnonzero(np.isin(kinds, (machine.ANSWER, machine.EXPIRE)))
        forfeits = np.asarray(rewinder.machine.given.challenge_game)[rows[answers]]
        taken = self.status[forfeits] & machine.ENDED != 0
        ends, games = np.append(ends, answers[taken]), np.append(games, forfeits[taken])
        playable = np.asarray(rewinder.machine.given.flags)[games] & machine.OFF_LADDER == 0
        playable &= self.outcomes[games] != machine.UNFINISHED
        order = np.argsort(ends[playable])
        once = np.sort(np.unique(games[playable][order], return_index=True)[1])
        self.steps: Array = ends[playable][order][once] + low
        self.games: Array = games[playable][order][once]
        self.inside = range(*np.searchsorted(self.steps, [first, table.step], "right").tolist())

    def _unlisted(self) -> Array:
        """Players whom the replay has within the table's span, and the table does not list."""
        above = self.order[: int(self.table.ranks.max()) + np.count_nonzero(self.replayed.differs)]
        above = above[: max(np.flatnonzero(np.isin(above, self.table.players)), default=len(above))]
        return np.union1d(
            *(np.setdiff1d(part, self.table.players) for part in (above, self.order[: len(self.table.players)]))
        )

    def by_suspicion(self, replayed: ReplayedTable, among: range | None = None) -> list[int]:
        """Sort some places, by default those `inside`: games whose players are furthest out first, then the latest."""
        to_replay, places = self.plan.timeline.games, np.array(self.inside if among is None else among, np.int64)
        distances = np.zeros(len(self.plan.log.names.player_keys))
        distances[self.table.players] = replayed.distances
        if self.on_rungs:
            distances[self._unlisted()] = 2
        seats = to_replay.seats_from[self.games[places]]
        one, other = (np.sqrt(distances[to_replay.seat_players[seats + side]]) for side in (0, 1))
        ordered: list[int] = places[np.lexsort((-places, -(one + other)))].tolist()
        return ordered

    def wrong_results(self, replayed: ReplayedTable) -> Iterator[Hypothesis]:
        """Every slip in the likeliest games; then, since effort may run out, the rest by the commonest slip first."""
        places = self.by_suspicion(replayed)
        for place in places[:_REACH]:
            yield from self._slips(place)
        rest = places[_REACH:]
        upsets = [place for place in rest if not self.on_rungs or self._was_upset(int(self.games[place]))]
        others = [place for place in rest if self.on_rungs and not self._was_upset(int(self.games[place]))]
        for among, kinds in (
            (upsets, {"not_applied", "counted"}),
            (upsets + others, {"reversed"}),
            (others, {"not_applied", "counted"}),
            (upsets + others, {"applied_twice", "wrong_result"}),
        ):
            yield from (one for place in among for one in self._slips(place) if one.kind in kinds)

    def _was_upset(self, game: int) -> bool:
        seat = self.plan.timeline.games.seats_from[game]
        return bool((self.rungs[seat] > self.rungs[seat + 1]) == (self.outcomes[game] == machine.FIRST_WON))

    def _slips(self, place: int) -> Iterator[Hypothesis]:
        """Each way in which one result could have been misapplied at its own step."""
        step, game = int(self.steps[place]), int(self.games[place])
        outcome = int(self.outcomes[game])

        def slip(kind: str, words: str, *actions: Action, result: int = 0) -> Hypothesis:
            edits = tuple(Edit(step, action, game, result) for action in actions)
            return Hypothesis(kind, f"{{0}} {words}", edits, (game,))

        if not self.status[game] & machine.COUNTS:
            logged = int(self.plan.timeline.games.rows["result"].to_physical()[game])
            action = Action.FINISH_AS if outcome == machine.VOIDED else Action.FINISH_COUNTED
            if min(logged, outcome) <= machine.DRAWN:
                yield slip("counted", "was applied, although it does not count", action, result=logged)
            return
        yield slip("not_applied", wording.NEVER_APPLIED, Action.FINISH_UNCOUNTED)
        if outcome == machine.DRAWN:
            for won, as_win in enumerate(wording.APPLIED_AS_WINS):
                yield slip("wrong_result", as_win, Action.FINISH_AS, result=won)
        else:
            yield slip("reversed", wording.APPLIED_REVERSED, Action.FINISH_AS, result=1 - outcome)
            if not self.on_rungs:  # on rungs, a draw is much the same as no result
                yield slip("wrong_result", wording.APPLIED_AS_DRAW, Action.FINISH_AS, result=machine.DRAWN)
        yield slip("applied_twice", wording.APPLIED_TWICE, Action.FINISH, Action.REPEAT)

    def _late(self, place: int, after: int, step: int) -> Hypothesis:
        """That the result at one place was applied at a later step, `after` the result at another."""
        game = int(self.games[place])
        edits = (Edit(int(self.steps[place]), Action.DEFER), Edit(step, Action.FINISH, game))
        if after == place:
            return Hypothesis("out_of_order", "{0} was applied late", edits, (game,))
        return Hypothesis("out_of_order", "{0} was applied late, after {1}", edits, (game, int(self.games[after])))

    def _slots_between(self, start: int, stop: int) -> list[_Slot]:
        """The slots after one step, up to another."""
        kinds = self.plan.timeline.kind[start:stop]
        steps = np.flatnonzero(~np.isin(kinds, (machine.START, machine.ISSUE))) + start + 1
        return list(zip(steps.tolist(), (np.searchsorted(self.steps, steps) - 1).tolist(), strict=True))

    def _slots(self, place: int) -> list[_Slot]:
        """The slots soon after a result, and the one just before the table."""
        last = min(place + _REACH, len(self.games) - 1)
        stop = int(self.steps[last + 1]) if last + 1 < len(self.games) else self.last_step
        soon = self._slots_between(int(self.steps[place]) + 1, stop)[: 4 * _REACH]
        return [*soon, (self.table.step, self.inside.stop - 1)] if self.table.step > stop else soon

    def wrong_order(self) -> Iterator[Hypothesis]:
        """Results applied a little early, a little late or again, including those from just outside the stretch."""
        table, inside = self.table, self.inside
        for place in range(inside.stop, min(inside.stop + _REACH, len(self.games))):
            game = int(self.games[place])
            edits = (Edit(table.step, Action.FINISH, game),)
            yield Hypothesis("out_of_order", "{0} was applied early, before {table}", edits, (game,))
        if inside:  # a keeper who enters an old result may stamp the new table with that result's date
            for step, after in self._slots(inside[-1]):
                if step > table.step:
                    late = self._late(inside[-1], after, step)
                    yield late._replace(template=late.template + ", and {table} was taken then", table_step=step)
        for place in self.by_suspicion(self.replayed):
            game = int(self.games[place])
            for step, after in self._slots(place):
                if step <= table.step and self._interact(place, after):
                    yield self._late(place, after, step)
            for earlier in range(place - 2, max(place - _REACH, inside.start) - 1, -1):
                if self._interact(place, earlier):
                    edits, other = (Edit(int(self.steps[earlier]), Action.FINISH, game),), int(self.games[earlier])
                    yield Hypothesis("out_of_order", "{0} was applied early, before {1}", edits, (game, other))
            yield from self._repeats(place, self._slots(place))
        for place in range(inside.start - 1, max(inside.start - _REACH, 0) - 1, -1):
            yield from self._repeats(place, self._slots(place))

    def _repeats(self, place: int, slots: list[_Slot]) -> Iterator[Hypothesis]:
        """That a result was applied again, in each of these slots that is inside the stretch."""
        game = int(self.games[place])
        for step, after in self._distinct(place, [slot for slot in slots if self.first < slot[0] <= self.table.step]):
            if self.status[game] & machine.COUNTS:
                edits = (Edit(step, Action.REPEAT, game),)
                far_fetched = place not in self.inside or after > place + _REACH
                yield Hypothesis("applied_twice", "{0} was applied twice", edits, (game,), far_fetched=far_fetched)

    def applied_later(self, game: int, lacking: PublishedTable, differing: PublishedTable) -> Iterator[Hypothesis]:
        """That a result which the tables lack, up to `lacking`, came after all, and is why the next is `differing`."""
        place = int(np.flatnonzero(self.games == game)[0])
        soon = self._slots(max(place, self.inside.stop - 1))
        between = self._distinct(place, self._slots_between(lacking.step, differing.step))
        for step, after in dict.fromkeys([*soon, *between]):
            if step > self.table.step:
                yield self._late(place, after, step)

    def far_out_of_order(self) -> Iterator[Hypothesis]:
        """Results applied late or again at any later point, including earlier games of the players furthest out."""
        inside, earlier = (self.by_suspicion(self.replayed, among) for among in (None, range(self.inside.start)))
        for place in [*inside[:_SUSPECTS], *earlier[:_REACH], *inside[_SUSPECTS:]]:
            slots = self._slots_between(max(int(self.steps[place]), self.first) + 1, self.table.step)
            if place in self.inside:
                late = (self._late(place, after, step) for step, after in self._distinct(place, slots))
                yield from (one._replace(far_fetched=True) for one in late)
            yield from self._repeats(place, slots)

    def _distinct(self, place: int, slots: list[_Slot]) -> list[_Slot]:
        """The first slot, and each at which this result could have another effect than at the slot before."""
        return slots[:1] + [slot for slot in slots[1:] if self._interact(place, slot[1])]

    def _interact(self, *places: int) -> bool:
        """Whether two results' order can matter. For ratings, they must share a player."""
        if self.on_rungs:
            return True
        to_replay = self.plan.timeline.games
        one, other = (
            set(to_replay.seat_players[to_replay.seats_from[game] : to_replay.seats_from[game + 1]].tolist())
            for game in self.games[list(places)]
        )
        return bool(one & other)

    def ignored_events(self) -> Iterator[Hypothesis]:
        """That a join, a leave or an admin's move was logged, but never applied."""
        steps, start = self.plan.timeline, max(self.first + 1, int(self.plan.timeline.ladder_from[self.table.ladder]))
        for step in (np.flatnonzero(steps.kind[start : self.table.step] <= machine.REMOVE) + start).tolist()[::-1]:
            kind, player = steps.events.select("kind", pl.col("player").to_physical()).row(int(steps.row[step]))
            words = f"{{players}}'s {_EVENT_WORDS.get(kind, 'removal for too much vacation')} was never applied"
            yield Hypothesis("not_applied", words, (Edit(step, Action.DEFER),), (), (player,))

    def admin_moves(self, replayed: ReplayedTable) -> Iterator[Hypothesis]:
        """That an admin moved, added, removed or rated a player just before the table."""
        table, rows = self.table, replayed.worst_first()
        if not self.on_rungs:
            if len(rows) == 1 and not np.isnan(rating := float(table.scores[rows[0]])):
                player = int(table.players[rows[0]])
                words = f"an admin set the rating of {{players}} to {text.figure(rating)} without logging it"
                yield Hypothesis("admin_move", words, (Edit(table.step, Action.PLACE, player, rating),), (), (player,))
            return
        if len(added := np.flatnonzero((replayed.ranks == 0) & (table.ranks > 0))):
            places = zip(table.players[added].tolist(), table.ranks[added].tolist(), strict=True)
            edits = tuple(Edit(table.step, Action.PLACE, player, rung) for player, rung in places)
            words = "{players} joined the ladder without its being logged"
            yield Hypothesis("admin_move", words, edits, (), tuple(edit.subject for edit in edits))
        yield from self._placings(table.step, rows, (0,))

    def earlier_admin_moves(self) -> Iterator[Hypothesis]:
        """That an admin moved a player before some of the stretch's games, which then moved them on."""
        if self.on_rungs:
            rows, size = self.replayed.worst_first(), len(self.order)
            for shifts in ((0,), (1, -1, 2, -2), [way * shift for shift in range(3, min(size, 30)) for way in (1, -1)]):
                for place in reversed(self.inside):
                    yield from self._placings(int(self.steps[place]), rows, shifts)

    def _placings(self, step: int, rows: list[int], shifts: Sequence[int]) -> Iterator[Hypothesis]:
        """That at a step, the players of some rows were put on their published rungs, give or take each shift."""
        table, unlisted = self.table, self._unlisted().tolist()
        if unlisted and 0 in shifts:
            edits = tuple(Edit(step, Action.REMOVE, player) for player in unlisted)
            yield Hypothesis("admin_move", "an admin removed {players} without logging it", edits, (), tuple(unlisted))
        targets = [(int(table.players[row]), int(table.ranks[row])) for row in rows[:_SUSPECTS]]
        targets += [(player, int(table.ranks.max()) + 1) for player in unlisted[:_SUSPECTS]]
        for (player, rung), shift in product(targets, shifts):
            if 1 <= rung + shift <= len(self.order) + 1:
                words = f"an admin put {{players}} on rung {rung + shift} without logging it"
                yield Hypothesis("admin_move", words, (Edit(step, Action.PLACE, player, rung + shift),), (), (player,))
