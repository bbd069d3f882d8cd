"""Replaying a stretch of one ladder with edits, and winding it back to try others.

A whole replay spends most of a small log's time on setting up. Here that is done once, so a trial costs only its steps.
"""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ladder_audit.engine import runner
from ladder_audit.engine.arrays import COMPILE_ABOVE, Array, frozen, step_cost
from ladder_audit.engine.kernel import games, machine, players
from ladder_audit.engine.kernel.machine import COUNTS, ENDED, STARTED, STEP, Machine
from ladder_audit.engine.kernel_input import kernel_input, kernel_rules, movers
from ladder_audit.engine.plan import Plan
from ladder_audit.engine.ticks import NO_STEP
from ladder_audit.reconciling.tables import PublishedTable, ReplayedTable, by_rung, by_score

_COMPILED_SPEEDUP = 50


class Action(Enum):
    DEFER = auto()  # do not take this step
    FINISH = auto()  # a game, now
    FINISH_AS = auto()  # with the outcome `value`
    FINISH_UNCOUNTED = auto()
    FINISH_COUNTED = auto()
    REPEAT = auto()  # a game that has finished
    PLACE = auto()  # a player, on the rung or rating `value`
    REMOVE = auto()
    RESUME = auto()  # from a table


class Edit(NamedTuple):
    """Something done once the clock has reached a step, and before that step is taken."""

    step: int
    action: Action
    subject: int = -1
    value: float = 0
    table: PublishedTable | None = None


class SavedState(NamedTuple):
    position: int
    buffers: list[Array]


class Rewinder:
    """A replay of one ladder at a time that can be stopped, edited, saved and restored.

    `effort` counts work in steps of the plain kernel. Searches are limited by it, so no result depends on speed.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan, self.effort, self.position, self.ladder = plan, 0, -1, 0
        given, count = kernel_input(plan), len(plan.log.names.player_keys)
        self.outcomes = np.array(given.outcome)
        given = given._replace(
            outcome=frozen(self.outcomes),
            stop_step=frozen(np.full(len(given.stop_step), NO_STEP, np.int32)),
            table_action=frozen(np.full(len(given.table_action) + 1, machine.SKIP, np.int8)),
        )
        # Steps that do nothing, for running the clock, and its daily checks, up to a step without taking it.
        self._idle = given._replace(
            step_kind=frozen(np.full(len(given.step_at), machine.TABLE, np.int8)),
            step_row=frozen(np.zeros(len(given.step_at), np.int32)),
        )
        self._rules = [kernel_rules(variant.settings, plan, given) for variant in plan.rules.variants]
        room = 2 * runner.room_needed(count) + 10_000
        self.machine = m = runner.new_machine(plan, given, self._rules, moves=room, delinquencies=room)
        self._functions = [movers(variant.settings, plan, m) for variant in plan.rules.variants]
        self._movers = self._functions[0]
        self._work = runner.work_of(given, count, self._rules)
        carried = [*m.rungs[:-1], *m.state, m.record.status]
        if any(rules.has_challenges or rules.judges_games for rules in self._rules):
            carried.append(m.record.challenge_status)
        if any(rules.defenses for rules in self._rules):
            carried.append(m.record.rung_at_start)
        self._buffers = [np.asarray(buffer) for buffer in carried]
        self._copying, self._compiled = 0, False
        self._unopened = self.save()
        self.tolerance_factor = 1

    def open(self, ladder: int) -> None:
        """Start a ladder afresh from its opening order."""
        self.restore(self._unopened)
        self.ladder, self.tolerance_factor = ladder, 1
        # Effort is priced by this ladder alone, so that it is the same whichever others are in the batch.
        own = int(self.plan.timeline.ladder_from[ladder + 1] - self.plan.timeline.ladder_from[ladder])
        self._copying = 3 + len(self.machine.rungs.slot_of) // 500 + own // 5_000
        self._compiled = own > COMPILE_ABOVE
        variant = self.plan.rules.variant_of[ladder]
        self.machine = self.machine._replace(rules=self._rules[variant])
        self._movers = self._functions[variant]
        self.machine.state.cursor[machine.LADDER] = ladder
        self._call(self.machine, 1)
        self.position = self.machine.state.cursor[STEP] - 1

    def tune(self, *, start: float, k: float) -> None:
        """Change two figures of the rating rule, for the ladders opened from now on."""
        self._rules = [
            rules._replace(start=start, movement_settings=rules.movement_settings._replace(k=k))
            for rules in self._rules
        ]

    def save(self) -> SavedState:
        return SavedState(self.position, [buffer.copy() for buffer in self._buffers])

    def restore(self, checkpoint: SavedState) -> None:
        self.position = checkpoint.position
        self.effort += self._copying
        for buffer, saved in zip(self._buffers, checkpoint.buffers, strict=True):
            buffer[:] = saved

    def play(self, stop: int, edits: Sequence[Edit] = ()) -> None:
        """Go on to just before step `stop`, making the edits on the way and those at `stop` itself."""
        due = sorted((edit for edit in edits if self.position < edit.step <= stop), key=lambda edit: edit.step)
        for step, group in groupby(due, lambda edit: edit.step):
            self._reach(step)
            for edit in group:
                self.make(edit)
        if self.position < stop:
            self._reach(stop)

    def _reach(self, step: int) -> None:
        m, cursor = self.machine, self.machine.state.cursor
        while cursor[STEP] < step:
            self._call(m, step - cursor[STEP])
        if m.rules.midnights[cursor[machine.MIDNIGHT]] <= m.given.step_at[step]:
            while cursor[STEP] == step:
                self._call(m._replace(given=self._idle), 1)
        cursor[STEP], cursor[machine.NOW], self.position = step, m.given.step_at[step], step

    def _call(self, m: Machine, budget: int) -> None:
        cursor = m.state.cursor
        cursor[machine.MOVES] = cursor[machine.DELINQUENCIES] = 0  # the ledger is only scratch here
        step, midnight, opened = cursor[STEP], cursor[machine.MIDNIGHT], cursor[machine.OPENED]
        runner.advance(m, self._movers, self._work, self.ladder + 1, min(budget, runner.CHUNK))
        size = m.rungs.size[0]
        work = (cursor[STEP] - step) * step_cost(size) + (cursor[machine.MIDNIGHT] - midnight) * (size // 4)
        if opened:
            self.effort += 40 + work // _COMPILED_SPEEDUP if self._compiled else 1 + work

    def make(self, edit: Edit) -> None:
        """Make an edit now, whatever its step."""
        m, subject = self.machine, edit.subject
        m.state.cursor[machine.MOVES] = 0
        if edit.action == Action.DEFER:
            m.state.cursor[STEP] = edit.step + 1
        elif edit.table:
            self._resume(edit.table)
        elif edit.action == Action.REMOVE:
            players.remove(m, subject, machine.BY_ADMIN, -1)
        elif edit.action == Action.PLACE:
            self._place(subject, edit.value)
        else:
            self._finish(subject, edit)

    def _finish(self, game: int, edit: Edit) -> None:
        m, status, logged = self.machine, self.machine.record.status, self.outcomes[game]
        if not status[game] & STARTED:
            games.start_game(m, game)
        if edit.action == Action.FINISH_AS:
            self.outcomes[game] = edit.value
        if edit.action == Action.FINISH_UNCOUNTED or self.outcomes[game] == machine.VOIDED:
            status[game] &= ~COUNTS
        elif edit.action == Action.FINISH_COUNTED or logged == machine.VOIDED:
            status[game] |= COUNTS
        if not status[game] & ENDED:
            games.end_game(m, self._movers, game)
        elif edit.action == Action.REPEAT:
            # The game is no longer open, and there is room to note each defense only once.
            games.end_game(m._replace(rules=m.rules._replace(counts_open_games=False, defenses=0)), self._movers, game)
        self.outcomes[game] = logged

    def _place(self, player: int, value: float) -> None:
        m = self.machine
        m.state.cursor[machine.MOVES] = 0
        players.enter(m, player, machine.BY_ADMIN, -1)
        if m.rules.moves_by_rung:
            players.move_to(m, player, int(value), machine.BY_ADMIN, -1)
        else:
            players.set_rating(m, player, value, -1)

    def _resume(self, table: PublishedTable) -> None:
        """Those whom a table leaves out keep their order, below the rest."""
        if table.opens:
            for player in np.setdiff1d(self.order(), table.players).tolist():
                self.make(Edit(table.step, Action.REMOVE, player))
        on_rungs = self.machine.rules.moves_by_rung
        if on_rungs and np.array_equal(table.ranks, np.arange(len(np.unique(table.players))) + 1):
            self._put_on_top(table.players)
            return
        values = table.ranks if on_rungs else table.scores
        # Within a table's rounding, the replay's own rating is the more exact.
        wanted = table.ranks > 0 if on_rungs else ~np.isnan(values) & (self.read(table).differs | table.opens)
        for player, value in zip(table.players[wanted].tolist(), values[wanted].tolist(), strict=True):
            self._place(player, value)

    def _put_on_top(self, top: Array) -> None:
        """At one stroke, since moving each player of a long ladder in turn takes longer than replaying it."""
        m = self.machine
        for player in top[np.asarray(m.rungs.slot_of)[top] < 0].tolist():
            m.state.cursor[machine.MOVES] = 0
            players.enter(m, player, machine.BY_ADMIN, -1)
        order = self.order()
        order = np.concatenate([top, order[~np.isin(order, top)]])
        np.asarray(m.rungs.turn)[:] = 0
        np.asarray(m.rungs.player_in)[: len(order)] = order
        np.asarray(m.rungs.slot_of)[order] = np.arange(len(order))

    def order(self) -> Array:
        return runner.order_of(self.machine.rungs)

    def read(self, table: PublishedTable) -> ReplayedTable:
        """Compare a published table with the replay as it stands."""
        m, order = self.machine, self.order()
        self.effort += 3 + len(order) // 500
        rungs = np.zeros(len(m.rungs.slot_of), np.int64)
        rungs[order] = np.arange(1, len(order) + 1)
        if m.rules.moves_by_rung:
            return by_rung(table, rungs[table.players], len(order))
        ratings, met = np.asarray(m.state.rating), np.asarray(m.state.known_on)[table.players] == self.ladder
        own = np.where(met, ratings[table.players], m.rules.start)
        return by_score(table, own, rungs[table.players] > 0, ratings[order], table.tolerance * self.tolerance_factor)
