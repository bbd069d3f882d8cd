"""Walking one ladder of rungs or ratings from table to table, resuming wherever the two part."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import numbers
from ladder_audit.engine.kernel.machine import FOREVER, UNFINISHED
from ladder_audit.engine.plan import Plan
from ladder_audit.engine.views.doubts import SAME_DAY
from ladder_audit.reconciling.budget import THOROUGH, Budget
from ladder_audit.reconciling.divergences import KINDS, Cause, Parting, Verdicts, as_published
from ladder_audit.reconciling.gaps import Footing, Gaps
from ladder_audit.reconciling.hypotheses import Hypothesis, Stretch
from ladder_audit.reconciling.orders import every_order
from ladder_audit.reconciling.proof import AFTER_GUESS, MIDDAY, UNLOGGED_JOINS, Proof
from ladder_audit.reconciling.rewind import Action, Bench, Checkpoint, Edit
from ladder_audit.reconciling.search import Fit, Search
from ladder_audit.reconciling.tables import Reading, Table

_LOOK_AHEAD, _LOOK_BACK = 12, 16  # tables
_POOR_FIT = 12  # partings


class Corrections:
    """Those with a time, which a table knows of only once they are made."""

    def __init__(self, plan: Plan) -> None:
        rows = plan.corrections.drop_nulls("at")
        rows = rows.with_columns(home=plan.timeline.fixtures.games["ladder"].gather(rows["game"]).to_physical())
        self._rows = rows.select("home", pl.col("at", "result").to_physical(), "game")
        self.ladders = set(rows["home"])
        self.games = numbers(rows["game"])
        before_any = replace(plan, options=replace(plan.options, as_of=datetime(1, 1, 2, tzinfo=UTC), restated=False))
        self.originals = before_any.outcomes[self.games] if rows.height else self.games

    def of(self, ladder: int) -> list[tuple[int, int, int]]:
        """Each one's time, outcome and game."""
        return self._rows.filter(pl.col("home") == ladder).drop("home").rows()


class Walk:
    """With no `proof`, no cause is sought: each table that differs is simply resumed from."""

    def __init__(
        self,
        bench: Bench,
        corrections: Corrections,
        tables: list[Table],
        proof: Proof | None,
        budget: Budget = THOROUGH,
    ) -> None:
        self.bench, self.plan, self.tables, self.proof = bench, bench.plan, tables, proof
        self.settings = self.plan.rules.each[tables[0].ladder]
        self.verdicts = Verdicts()
        self.budget, self.spent, self.spent_in_doubt = budget, 0, 0
        self.gameless = 0  # partings that no game explains
        self.edits: list[Edit] = []  # what the keeper is taken to have done
        bench.outcomes[corrections.games] = corrections.originals
        bench.open(tables[0].ladder)
        self.pending = corrections.of(tables[0].ladder)
        self.anchors = [bench.save()]  # from which a corrected game can be replayed
        self.recent = [self.anchors[0]]  # since the last table that showed the whole ladder
        self.kept: list[Table] = []  # the tables since then
        self.unheeded: list[Hypothesis] = []
        self.footing = Footing(bench.position, bench.order())
        self.unsure_until = bench.position  # up to this step, the replay's order may not have been the ladder's
        self.guessed = self.vouched = False

    def run(self) -> Verdicts:
        bench, place = self.bench, 0
        while place < len(self.tables):
            table = self.tables[place]
            self._correct(table)
            bench.play(table.step, self.edits)
            reading = bench.read(table)
            if table.opens or (not place and not len(bench.order()) and table.step == self.anchors[0].position + 1):
                self._resume(replace(table, opens=True))
                self.verdicts.openings.append(table)
                reading = as_published(table)
            self.verdicts.readings[table] = reading
            if not reading.matches:
                place += self._part(place, reading)
            self._note(self.tables[place], parted=not reading.matches)
            place += 1
        return self.verdicts

    def _correct(self, table: Table) -> None:
        """Apply the corrections made by a table's time at their games' own places, and come back."""
        bench, starts = self.bench, self.plan.timeline.start_step
        known = [row for row in self.pending if row[0] <= (table.tick if table.at else FOREVER)]
        self.pending, self.unheeded, position = self.pending[len(known) :], [], bench.position
        for _, outcome, game in known:
            steps = self.plan.timeline
            ends = np.flatnonzero(steps.row[starts[game] : table.step] == game) + starts[game]
            ends = ends[np.isin(steps.kind[ends], Stretch.ENDINGS)]
            if len(ends) and bench.outcomes[game] != UNFINISHED:
                edit = Edit(int(ends[0]), Action.FINISH_AS, game, int(bench.outcomes[game]))
                self.unheeded.append(
                    Hypothesis("not_applied", "the correction of {0} was never applied", (edit,), (game,))
                )
            bench.outcomes[game] = outcome
        earliest = min((int(starts[game]) for _, _, game in known), default=position + 1)
        if earliest <= position:
            self.anchors = [anchor for anchor in self.anchors if anchor.position < earliest]
            bench.restore(self.anchors[-1])
            bench.play(position, self.edits)
            self.recent, self.kept = [bench.save()], []
            self.guessed |= any(edit.table and edit.step >= earliest for edit in self.edits)
        if any(position < starts[game] <= table.step for _, _, game in self.pending):
            self.anchors.append(bench.save())

    def _resume(self, table: Table) -> None:
        self.edits.append(Edit(table.step, Action.RESUME, table=table))
        self.bench.make(self.edits[-1])
        self.bench.tolerance_factor = 2  # ratings now carry that table's rounding as well as the next one's

    def _note(self, table: Table, *, parted: bool) -> None:
        if not self.proof:
            return
        now = self.bench.read(table)
        whole = (
            now.matches and not now.omitted and (self.settings.ranked_by == "rung" or not np.isnan(table.scores).any())
        )
        if whole or parted:
            # A lost defense can cause a demotion after the next table, however whole that was.
            keep = self.settings.has_daily_check and not parted
            self.recent, self.kept = self.recent[-1:] * keep, []
        if self.guessed:
            self.unsure_until = table.step
        # After a table that may have been taken at midday, the rest of that day is not accounted for.
        if whole and not (self.guessed and self.proof.own_day(table)):
            self.footing = Footing(table.step, self.bench.order())
            self.vouched |= self.proof.is_whole(table)
            # A table does not say who is close to a demotion or a removal.
            self.guessed &= self.settings.has_daily_check
        self.recent, self.kept = [*self.recent, self.bench.save()][-_LOOK_BACK:], [*self.kept, table][-_LOOK_BACK:]

    def _part(self, place: int, reading: Reading) -> int:
        """Record a parting and get back in step. Returns how many more tables it covers."""
        bench, table = self.bench, self.tables[place]
        if not self.proof:
            self._resume(table)
            return 0
        here, after = bench.save(), self._ahead(place)
        known = self.vouched or self.proof.has_opening(table.ladder)
        doubt = self._doubt(self.proof, table, reading, known)
        allowance = self._allowance(doubted=bool(doubt))
        horizon = after[-1].step if after else table.step
        starts = (self.recent[-1], self.recent[0]) if allowance else ()
        stretches = [Stretch(bench, one.position, table, horizon, reading) for one in starts]
        checkpoints = self._checkpoints(table) if allowance else self.recent
        search = Search(bench, self.edits, checkpoints, self.kept, table, after, self.budget.family)

        before = bench.effort
        search.allow(allowance)
        doubt = doubt or self._doubt_of_hours(self.proof, search)
        search.allow(min(allowance - (bench.effort - before), self._allowance(doubted=bool(doubt))))
        # With no opening, almost any order can be had from two causes; but not ratings, or once tables have matched.
        anchored = known or self.settings.ranked_by == "rating" or bool(self.kept and not self.verdicts.partings)
        fits = None if search.exhausted else self._fits(search, stretches, anchored)
        self.spent += bench.effort - before
        self.spent_in_doubt += (bench.effort - before) * bool(doubt)

        bench.restore(here)
        as_logged = search.reach(self.edits, after)
        bench.restore(here)
        bench.make(Edit(table.step, Action.RESUME, table=table))
        can_resume = bench.read(table).matches
        resumed = search.reach(self.edits, after) if can_resume else 0
        best = max([as_logged, resumed, *(fit.reach for fit in fits or ())])
        holding = sorted((fit for fit in fits or () if fit.reach == best), key=self._likelihood)

        parting = Parting(table, reading, [], doubt=doubt, cut_short=search.cut_short or fits is None)
        bench.restore(here)
        if holding:
            self._adopt(parting, search, holding)
        elif as_logged > resumed:
            words = "that table alone is off, since the replay gives the next one"
            parting.causes.append(Cause("table_error", words + "; no other cause was sought" * (fits is None)))
        else:
            parting.causes.append(self._no_cause(known, doubt, searched=fits is not None, fully=not search.cut_short))
            self.guessed = True
            if can_resume:
                self._resume(table)
            else:
                self._carry_on(parting, self.tables[place + 1 :])
        self.guessed |= bool(doubt)  # a cause that fits may then be chance
        self.gameless += not parting.causes[0].games
        self.verdicts.partings.append(parting)
        return next(
            (count for count, later in enumerate(self.tables[place + 1 :]) if later not in self.verdicts.readings),
            len(self.tables) - place - 1,
        )

    def _ahead(self, place: int) -> list[Table]:
        """The next few tables, which tell apart causes that fit this one equally."""
        step = self.tables[place].step
        limit = step + max(500, 2 * (step - self.recent[-1].position))
        after = self.tables[place + 1 : place + 1 + _LOOK_AHEAD]
        after = after[:1] + [table for table in after[1:] if table.step <= limit]
        return [table for table in after if not self.pending or (table.at and table.tick < self.pending[0][0])]

    def _checkpoints(self, table: Table) -> list[Checkpoint]:
        """Some within a long stretch too, so that a trial starts near its first edit."""
        found = [anchor for anchor in self.anchors if anchor.position < self.recent[0].position] + self.recent
        self.bench.restore(found[-1])
        gap = max(20, (table.step - found[-1].position) // 12)
        for step in range(found[-1].position + gap, table.step, gap):
            self.bench.play(step, self.edits)
            found.append(self.bench.save())
        return found

    def _allowance(self, *, doubted: bool) -> int:
        """None where the rules plainly do not fit, since any cause that was found would be chance."""
        if self.gameless >= max(_POOR_FIT, len(self.verdicts.readings) // 3):
            return 0
        return self.budget.allowance(self.spent, self.spent_in_doubt, doubted=doubted)

    def _fits(self, search: Search, stretches: Sequence[Stretch], anchored: bool) -> list[Fit]:
        last, longer = stretches
        fits = search.among(self.unheeded)
        by_admin = search.among(last.admin_moves(last.reading))  # these cost little, so they go before effort runs out
        fits += search.in_games(last)
        simple = (fit for fit in fits if fit.hypotheses[0].kind in ("not_applied", "reversed"))
        if longer.first < last.first and not search.settled(simple):  # a fault lower down can take a while to show
            fits += search.in_games(longer)
        fits += by_admin
        if anchored and not search.settled(fit for fit in fits if not fit.hypotheses[0].remote):
            fits += search.among(last.earlier_admin_moves(), share=0.5)
        return fits or (search.together(last) if anchored else [])

    def _likelihood(self, fit: Fit) -> tuple[object, ...]:
        first = fit.hypotheses[0]
        return len(fit.hypotheses), first.remote, KINDS.index(first.kind), first.judged_at is not None

    @cached_property
    def gaps(self) -> Gaps:
        assert self.proof
        return Gaps(self.proof.history, self.tables, has_opening=self.proof.has_opening(self.tables[0].ladder))

    def _doubt(self, proof: Proof, table: Table, reading: Reading, known: bool) -> str | None:
        if doubt := proof.doubt(table, known=known) or (AFTER_GUESS if self.guessed else None):
            return doubt
        if doubt := self.gaps.doubt(self.footing, table, reading):
            return doubt
        if self.gaps.settled_by(self.footing, table) < self.unsure_until:
            return AFTER_GUESS
        joins_enter = self.settings.ranked_by == "rung" and self.settings.entry != "first_win"
        strangers = (reading.differs & (reading.ranks == 0)).any()
        return UNLOGGED_JOINS if joins_enter and strangers and not self.plan.log.has("events") else None

    def _doubt_of_hours(self, proof: Proof, search: Search) -> str | None:
        """With bare dates, the table must be wrong however the days went."""
        table = search.table
        days, own_day = proof.unordered_days(table, self.gaps.settled_by(self.footing, table)), proof.own_day(table)
        if not (days or own_day):
            return None
        orders = every_order(self.plan.timeline, self.recent[0].position, table, days, own_day)
        if orders is not None and search.rules_out(orders):
            return None
        return SAME_DAY.reason if days else MIDDAY

    def _adopt(self, parting: Parting, search: Search, fits: list[Fit]) -> None:
        bench, table, chosen = self.bench, parting.table, fits[0]
        parting.together = len(chosen.hypotheses) > 1
        found = chosen.hypotheses if parting.together else [fit.hypotheses[0] for fit in fits]
        distinct = {(one.kind, one.games[:1], one.players): one for one in reversed(found)}.values()
        parting.offer(list(dict.fromkeys(one.cause(self.plan, table) for one in found if one in distinct)))
        self.guessed |= not found[0].games and (parting.reading.omitted > 0 or self.settings.has_daily_check)
        # Until a late result lands, the tables are judged on the log as it stands.
        spanned = [later for later in search.after if later.step < max(edit.step for edit in chosen.edits)]
        for later in spanned:
            bench.play(later.step, self.edits)
            self.verdicts.readings[later] = bench.read(later)
        parting.also = [later for later in spanned if not self.verdicts.readings[later].matches]
        start = search.start_for(chosen.edits)
        self.edits += chosen.edits
        self.anchors = [anchor for anchor in self.anchors if anchor.position <= start.position]
        bench.restore(start)
        bench.play([table, *spanned][-1].step, self.edits)

    def _carry_on(self, parting: Parting, later_tables: Sequence[Table]) -> None:
        """Ranks alone give no ratings to resume from, so the tables that go on differing are one parting."""
        for later in later_tables:
            self._correct(later)
            self.bench.play(later.step, self.edits)
            self.verdicts.readings[later] = self.bench.read(later)
            if self.verdicts.readings[later].matches:
                return
            parting.also.append(later)

    def _no_cause(self, known: bool, doubt: str | None, *, searched: bool, fully: bool) -> Cause:
        found = "no cause was found" if searched else "no cause was sought"
        if not known:
            return Cause(
                "unknown_opening", f"{found}, but the log does not say how the ladder stood before its first game"
            )
        further = ", and `reconcile` searches further" * (self.budget != THOROUGH)
        if not searched:
            why = "none could be proved" if doubt else "so many tables differ that the rule set may not fit"
            return Cause("unexplained", f"{found}, since {why}{further}")
        tried = "" if fully else f" among the likeliest games, which were all that was tried{further}"
        return Cause("unexplained", f"{found}{tried}; games may be missing, or the rule set may not fit")
