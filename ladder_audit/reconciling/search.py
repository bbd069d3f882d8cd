"""Trying hypotheses against a table, and against the tables after it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ladder_audit.reconciling.hypotheses import Hypothesis, Stretch
from ladder_audit.reconciling.rewind import Bench, Checkpoint, Edit
from ladder_audit.reconciling.tables import Reading, Table

_ENOUGH = 40  # fits
_MOST_TOGETHER = 3


class Fit(NamedTuple):
    hypotheses: tuple[Hypothesis, ...]
    reach: int  # how many of the following tables it also gives, unbroken

    @property
    def edits(self) -> list[Edit]:
        return [edit for hypothesis in self.hypotheses for edit in hypothesis.edits]


class Search:
    """For one `table`. A hypothesis must also keep the tables `before` it that it could touch."""

    def __init__(
        self,
        bench: Bench,
        edits: Sequence[Edit],
        checkpoints: Sequence[Checkpoint],
        before: Sequence[Table],
        table: Table,
        after: Sequence[Table],
        family: int,
    ) -> None:
        self.bench, self.edits, self.checkpoints = bench, edits, checkpoints
        self.before, self.table, self.after = before, table, after
        self.family, self.limit = (
            family,
            bench.effort,
        )  # the effort for each family of hypotheses, and at which all stop
        self.cut_short = False
        self._near_misses: list[tuple[float, tuple[Hypothesis, ...], Reading]] = []

    def allow(self, effort: int) -> None:
        self.limit = self.bench.effort + effort

    @property
    def exhausted(self) -> bool:
        return self.bench.effort >= self.limit

    def rules_out(self, hypotheses: Iterable[Hypothesis]) -> bool:
        """Whether all were tried, and none fits."""
        ruled_out = not any(self.exhausted or self.attempt(one) for one in hypotheses)
        self._near_misses = []
        return ruled_out

    def start_for(self, edits: Sequence[Edit]) -> Checkpoint:
        first = min((edit.step for edit in edits), default=self.table.step)
        return next(one for one in reversed(self.checkpoints) if one.position < first)

    def attempt(self, *hypotheses: Hypothesis) -> Fit | None:
        bench, own = self.bench, Fit(hypotheses, 0).edits
        bench.restore(self.start_for(own))
        edits, last = [*self.edits, *own], max(edit.step for edit in own)
        taken = max(hypothesis.judged_at or self.table.step for hypothesis in hypotheses)
        touched = [table for table in self.before if table.step > bench.position]
        spanned = [table for table in self.after if table.step < last]
        for step, table in sorted(
            [(taken, self.table), *((one.step, one) for one in touched + spanned)], key=lambda due: due[0]
        ):
            bench.play(step, edits)
            if not (reading := bench.read(table)).matches:
                if table is self.table and not spanned:
                    self._near_misses.append((float(reading.gaps.sum()), hypotheses, reading))
                    self._near_misses = sorted(self._near_misses, key=lambda miss: miss[0])[:2]
                return None
        return Fit(hypotheses, len(spanned) + self.reach(edits, self.after[len(spanned) :]))

    def reach(self, edits: Sequence[Edit], tables: Sequence[Table]) -> int:
        for given, table in enumerate(tables):
            self.bench.play(table.step, edits)
            if not self.bench.read(table).matches:
                return given
        return len(tables)

    def among(
        self, hypotheses: Iterable[Hypothesis], given: tuple[Hypothesis, ...] = (), share: float = 1
    ) -> list[Fit]:
        fits: list[Fit] = []
        if self.exhausted:
            self.cut_short = True
            return fits
        # No one family takes all that is left.
        limit = self.bench.effort + min(self.family * share, (self.limit - self.bench.effort) * 0.6)
        for hypothesis in hypotheses:
            if self.bench.effort > limit or len(fits) == _ENOUGH:
                self.cut_short |= share >= 1 or self.exhausted
                break
            if not any(set(hypothesis.games) & set(other.games) for other in given):
                fits += filter(None, [self.attempt(*given, hypothesis)])
            if self.settled(fits):  # only rivals are sought from here on
                limit = min(limit, self.bench.effort + self.family)
        return fits

    def settled(self, fits: Iterable[Fit]) -> bool:
        return any(fit.reach == len(self.after) for fit in fits)

    def in_games(self, stretch: Stretch) -> list[Fit]:
        fits = self._or_only_late(self.among(stretch.wrong_results(stretch.reading), share=8), stretch)
        # A simpler cause that holds needs few rivals.
        fits += self.among(stretch.wrong_order(), share=0.1 if self.settled(fits) else 1)
        return fits or self.among(stretch.far_out_of_order(), share=2)

    def _or_only_late(self, fits: list[Fit], stretch: Stretch) -> list[Fit]:
        """A result that seems never to have been applied may have come later, if that gives more of the tables."""
        late: list[Fit] = []
        for fit in (fit for fit in fits if not self.settled([fit])):
            lacking, differing = [self.table, *self.after][fit.reach : fit.reach + 2]
            for lost in (one for one in fit.hypotheses if one.kind == "not_applied"):
                others = tuple(one for one in fit.hypotheses if one is not lost)
                found = self.among(stretch.applied_later(lost.games[0], lacking, differing), others, 0.5)
                late += [one for one in found if one.reach > fit.reach]
        return fits + late

    def together(self, stretch: Stretch) -> list[Fit]:
        """Build on whichever hypotheses came nearest, for as long as each addition comes nearer still."""
        distance = float(stretch.reading.gaps.sum())
        for _ in range(_MOST_TOGETHER - 1):
            nearest, self._near_misses = [miss for miss in self._near_misses if miss[0] < distance], []
            for _, given, reading in nearest:
                fits = self.among(stretch.wrong_results(reading), given, 0.5)
                if not fits and len(given) == 1:
                    fits = self.among(stretch.admin_moves(reading), given)
                    fits = fits or self.among(stretch.wrong_order(), given, 0.25)
                if fits:
                    return self._or_only_late(fits, stretch)
            distance = nearest[0][0] if nearest else 0
        return []
