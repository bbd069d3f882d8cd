"""Replay one ladder of rungs or ratings from each published table to the next, resuming from any that differs."""

from dataclasses import replace
from datetime import UTC, datetime

import polars as pl

from ladder_audit.engine.arrays import numbers
from ladder_audit.engine.kernel.machine import FOREVER
from ladder_audit.engine.plan import Plan
from ladder_audit.reconciling.divergences import Agreement
from ladder_audit.reconciling.rewind import Action, Bench, Edit
from ladder_audit.reconciling.tables import ReplayedTable, Table


class TimedCorrections:
    """The corrections that have a time. A table published before one must be judged on the original result."""

    def __init__(self, plan: Plan) -> None:
        rows = plan.corrections.drop_nulls("at")
        rows = rows.with_columns(ladder=plan.log.games["ladder"].gather(rows["game"]))
        self._rows = rows.select(pl.col("ladder", "at", "result").to_physical(), "game")
        self.games = numbers(rows["game"])
        before_any = replace(plan, options=replace(plan.options, as_of=datetime(1, 1, 2, tzinfo=UTC), restated=False))
        self.original_outcomes = before_any.outcomes[self.games] if rows.height else self.games

    def on(self, ladder: int) -> list[tuple[int, int, int]]:
        """Each one's tick, new outcome and game, in the order that they were made."""
        return self._rows.filter(ladder=ladder).drop("ladder").rows()


class TableByTable:
    """Compares one ladder's tables, and asks nothing about causes. `Diagnosis` adds that."""

    def __init__(self, rewinder: Bench, corrections: TimedCorrections, tables: list[Table]) -> None:
        self.rewinder, self.steps, self.tables = rewinder, rewinder.plan.timeline, tables
        self.agreement = Agreement()
        self.edits: list[Edit] = []  # what the keeper is taken to have done, besides following the log
        rewinder.outcomes[corrections.games] = corrections.original_outcomes
        rewinder.open(tables[0].ladder)
        self.pending = corrections.on(tables[0].ladder)
        self.restarts = [rewinder.save()]  # checkpoints from which a corrected game can be replayed

    def run(self) -> Agreement:
        for place, table in enumerate(self.tables):
            if table in self.agreement.replayed:  # an earlier divergence covers it
                continue
            replayed = self._play_to(table)
            comes_first = not place and table.step == self.restarts[0].position + 1
            if table.opens or (comes_first and not len(self.rewinder.order())):
                self._resume(replace(table, opens=True))
                self.agreement.openings.append(table)
                replayed = self.agreement.replayed[table] = ReplayedTable.matching(table.ranks, table.scores)
            self._leave(place, replayed)
        return self.agreement

    def _play_to(self, table: Table) -> ReplayedTable:
        """Go on to a table, and record the replay's figures for it."""
        self._apply_corrections(table)
        self.rewinder.play(table.step, self.edits)
        replayed = self.agreement.replayed[table] = self.rewinder.read(table)
        return replayed

    def _leave(self, place: int, replayed: ReplayedTable) -> None:
        """Get ready to go on from the table at this place in `tables`."""
        if not replayed.matches:
            self._resume(self.tables[place])

    def _resume(self, table: Table) -> None:
        """Take over a table's order or ratings."""
        self.edits.append(Edit(table.step, Action.RESUME, table=table))
        self.rewinder.make(self.edits[-1])
        self.rewinder.tolerance_factor = 2  # ratings now carry that table's rounding as well as the next one's

    def _apply_corrections(self, table: Table) -> None:
        """Change the results that were corrected by a table's time, as if they had been right all along."""
        starts, position = self.steps.start_step, self.rewinder.position
        made = [row for row in self.pending if row[0] <= (table.tick if table.at else FOREVER)]
        self.pending = self.pending[len(made) :]
        for _, outcome, game in made:
            self._correct(game, outcome, table)
        if (earliest := min((int(starts[game]) for _, _, game in made), default=FOREVER)) <= position:
            self._replay_from(earliest)
        if any(position < starts[game] <= table.step for _, _, game in self.pending):
            self.restarts.append(self.rewinder.save())

    def _correct(self, game: int, outcome: int, table: Table) -> None:
        """Change one result, which `table` is the first to know of."""
        self.rewinder.outcomes[game] = outcome

    def _replay_from(self, step: int) -> None:
        """Rewind to before a step, and play back to where the replay was."""
        position = self.rewinder.position
        self.restarts = [checkpoint for checkpoint in self.restarts if checkpoint.position < step]
        self.rewinder.restore(self.restarts[-1])
        self.rewinder.play(position, self.edits)
