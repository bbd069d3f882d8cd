"""Replay one ladder of rungs or ratings from each published table to the next, resuming from any that differs."""

from dataclasses import replace
from datetime import UTC, datetime

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import numbers
from ladder_audit.engine.plan import Plan
from ladder_audit.engine.ticks import FOREVER
from ladder_audit.reconciling.divergences import Agreement
from ladder_audit.reconciling.rewind import Action, Edit, Rewinder
from ladder_audit.reconciling.tables import PublishedTable, ReplayedTable


@once
def _timed_corrections(plan: Plan) -> pl.DataFrame:
    """The corrections that have a time. A table published before one must be judged on the `original` result."""
    rows = plan.corrections.drop_nulls("at")
    before_any = replace(plan, options=replace(plan.options, as_of=datetime(1, 1, 2, tzinfo=UTC), restated=False))
    original = pl.Series(before_any.outcomes[numbers(rows["game"])] if rows.height else [], dtype=pl.Int8)
    rows = rows.with_columns(ladder=plan.log.games["ladder"].gather(rows["game"]), original=original)
    return rows.select(pl.col("ladder", "at", "result").to_physical(), "game", "original")


class TableByTable:
    """Compares one ladder's tables, and asks nothing about causes. `Diagnosis` adds that."""

    def __init__(self, rewinder: Rewinder, tables: list[PublishedTable]) -> None:
        self.rewinder, self.steps, self.tables = rewinder, rewinder.plan.timeline, tables
        self.agreement = Agreement()
        self.edits: list[Edit] = []  # what the keeper is taken to have done, besides following the log
        corrections = _timed_corrections(rewinder.plan)
        rewinder.outcomes[numbers(corrections["game"])] = numbers(corrections["original"])
        rewinder.open(tables[0].ladder)
        self.pending = corrections.filter(ladder=tables[0].ladder).select("at", "result", "game").rows()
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

    def _play_to(self, table: PublishedTable) -> ReplayedTable:
        """Go on to a table, and record the replay's figures for it."""
        self._apply_corrections(table)
        self.rewinder.play(table.step, self.edits)
        replayed = self.agreement.replayed[table] = self.rewinder.read(table)
        return replayed

    def _leave(self, place: int, replayed: ReplayedTable) -> None:
        """Get ready to go on from the table at this place in `tables`."""
        if not replayed.matches:
            self._resume(self.tables[place])

    def _resume(self, table: PublishedTable) -> None:
        """Take over a table's order or ratings."""
        self.edits.append(Edit(table.step, Action.RESUME, table=table))
        self.rewinder.make(self.edits[-1])
        self.rewinder.tolerance_factor = 2  # ratings now carry that table's rounding as well as the next one's

    def _apply_corrections(self, table: PublishedTable) -> None:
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

    def _correct(self, game: int, outcome: int, table: PublishedTable) -> None:
        """Change one result, which `table` is the first to know of."""
        self.rewinder.outcomes[game] = outcome

    def _replay_from(self, step: int) -> None:
        """Rewind to before a step, and play back to where the replay was."""
        position = self.rewinder.position
        self.restarts = [checkpoint for checkpoint in self.restarts if checkpoint.position < step]
        self.rewinder.restore(self.restarts[-1])
        self.rewinder.play(position, self.edits)
