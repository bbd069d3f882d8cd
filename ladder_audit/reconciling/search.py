"""Try hypotheses by replaying with each, and keep those that give a published table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ladder_audit.reconciling.hypotheses import Hypothesis, Stretch
from ladder_audit.reconciling.rewind import Edit, Rewinder, SavedState
from ladder_audit.reconciling.tables import PublishedTable, ReplayedTable

_ENOUGH_FITS = 40
_MOST_TOGETHER = 3


class Fit(NamedTuple):
    """One or more hypotheses that together give the table."""

    hypotheses: tuple[Hypothesis, ...]
    later_matches: int  # how many of the following tables it also gives, unbroken

    @property
    def edits(self) -> list[Edit]:
        return [edit for hypothesis in self.hypotheses for edit in hypothesis.edits]


@dataclass
class Search:
    """The search for why one `table` differs.

    A hypothesis is tried on top of the `edits` made so far. It must not spoil the tables `before`, and is the better
    for each of those `after` that it gives.
    """

    rewinder: Rewinder
    edits: Sequence[Edit]
    checkpoints: Sequence[SavedState]
    before: Sequence[PublishedTable]
    table: PublishedTable
    after: Sequence[PublishedTable]
    family: int  # the effort for each family of hypotheses
    limit: int = 0  # the effort at which the search stops
    cut_short: bool = False
    _near_misses: list[tuple[float, tuple[Hypothesis, ...], ReplayedTable]] = field(default_factory=list)  # best first

    def allow(self, effort: int) -> None:
        self.limit = self.rewinder.effort + effort

    @property
    def exhausted(self) -> bool:
        return self.rewinder.effort >= self.limit

    def rules_out(self, hypotheses: Iterable[Hypothesis]) -> bool:
        """Whether all were tried, and none fits."""
        ruled_out = not any(self.exhausted or self.attempt(one) for one in hypotheses)
        self._near_misses = []
        return ruled_out

    def checkpoint_before(self, edits: Sequence[Edit]) -> SavedState:
        first = min((edit.step for edit in edits), default=self.table.step)
        return next(one for one in reversed(self.checkpoints) if one.position < first)

    def attempt(self, *hypotheses: Hypothesis) -> Fit | None:
        """Replay as if these had all happened. None if that does not give the table."""
        rewinder, own = self.rewinder, Fit(hypotheses, 0).edits
        rewinder.restore(self.checkpoint_before(own))
        edits, last = [*self.edits, *own], max(edit.step for edit in own)
        taken = max(hypothesis.table_step or self.table.step for hypothesis in hypotheses)
        touched = [table for table in self.before if table.step > rewinder.position]
        spanned = [table for table in self.after if table.step < last]
        due = [(taken, self.table), *((one.step, one) for one in touched + spanned)]
        for step, table in sorted(due, key=lambda one: one[0]):
            rewinder.play(step, edits)
            if not (replayed := rewinder.read(table)).matches:
                if table is self.table and not spanned:
                    self._near_misses.append((float(replayed.distances.sum()), hypotheses, replayed))
                    self._near_misses = sorted(self._near_misses, key=lambda miss: miss[0])[:2]
                return None
        return Fit(hypotheses, len(spanned) + self.count_matches(edits, self.after[len(spanned) :]))

    def count_matches(self, edits: Sequence[Edit], tables: Sequence[PublishedTable]) -> int:
        """Play on, and count the tables up to the first that differs."""
        for given, table in enumerate(tables):
            self.rewinder.play(table.step, edits)
            if not self.rewinder.read(table).matches:
                return given
        return len(tables)

    def try_each(
        self, hypotheses: Iterable[Hypothesis], given: tuple[Hypothesis, ...] = (), share: float = 1
    ) -> list[Fit]:
        """Try one family of hypotheses, each together with those `given`, for a `share` of a family's effort."""
        fits: list[Fit] = []
        if self.exhausted:
            self.cut_short = True
            return fits
        # No one family takes all that is left.
        limit = self.rewinder.effort + min(self.family * share, (self.limit - self.rewinder.effort) * 0.6)
        for hypothesis in hypotheses:
            if self.rewinder.effort > limit or len(fits) == _ENOUGH_FITS:
                self.cut_short |= share >= 1 or self.exhausted
                break
            if not any(set(hypothesis.games) & set(other.games) for other in given):
                fits += filter(None, [self.attempt(*given, hypothesis)])
            if self.is_solved(fits):  # only alternatives are sought from here on
                limit = min(limit, self.rewinder.effort + self.family)
        return fits

    def is_solved(self, fits: Iterable[Fit]) -> bool:
        """Whether one of them gives all the later tables too."""
        return any(fit.later_matches == len(self.after) for fit in fits)

    def slips_in_games(self, stretch: Stretch) -> list[Fit]:
        """Try one slip at a time: wrong results, then results a little out of order, then far out of order."""
        fits = self._with_late_results(self.try_each(stretch.wrong_results(stretch.replayed), share=8), stretch)
        # A simpler cause that holds needs few alternatives.
        fits += self.try_each(stretch.wrong_order(), share=0.1 if self.is_solved(fits) else 1)
        return fits or self.try_each(stretch.far_out_of_order(), share=2)

    def _with_late_results(self, fits: list[Fit], stretch: Stretch) -> list[Fit]:
        """A result that seems never to have been applied may have come later, if that gives more of the tables."""
        late: list[Fit] = []
        for fit in (fit for fit in fits if not self.is_solved([fit])):
            lacking, differing = [self.table, *self.after][fit.later_matches : fit.later_matches + 2]
            for lost in (one for one in fit.hypotheses if one.kind == "not_applied"):
                others = tuple(one for one in fit.hypotheses if one is not lost)
                found = self.try_each(stretch.applied_later(lost.games[0], lacking, differing), others, 0.5)
                late += [one for one in found if one.later_matches > fit.later_matches]
        return fits + late

    def several_slips(self, stretch: Stretch) -> list[Fit]:
        """Add a slip to whichever hypotheses came nearest, for as long as each addition comes nearer still."""
        distance = float(stretch.replayed.distances.sum())
        for _ in range(_MOST_TOGETHER - 1):
            nearest, self._near_misses = [miss for miss in self._near_misses if miss[0] < distance], []
            for _, given, replayed in nearest:
                fits = self.try_each(stretch.wrong_results(replayed), given, 0.5)
                if not fits and len(given) == 1:
                    fits = self.try_each(stretch.admin_moves(replayed), given)
                    fits = fits or self.try_each(stretch.wrong_order(), given, 0.25)
                if fits:
                    return self._with_late_results(fits, stretch)
            distance = nearest[0][0] if nearest else 0
        return []
