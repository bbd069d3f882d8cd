"""On one ladder of rungs or ratings, find why each published table that differs does, and get back in step."""

from collections.abc import Sequence

import numpy as np

from ladder_audit.engine.kernel.machine import UNFINISHED
from ladder_audit.engine.views.doubts import Doubt
from ladder_audit.reconciling.budget import THOROUGH, Budget
from ladder_audit.reconciling.divergences import KINDS, Cause, Divergence
from ladder_audit.reconciling.hypotheses import Hypothesis, Stretch
from ladder_audit.reconciling.missing_facts import ENDINGS, LastMatch, MissingFacts
from ladder_audit.reconciling.rewind import Action, Edit, Rewinder, SavedState
from ladder_audit.reconciling.same_day_orders import every_order
from ladder_audit.reconciling.search import Fit, Search
from ladder_audit.reconciling.table_by_table import TableByTable
from ladder_audit.reconciling.table_doubts import LAGGING, MIDDAY, OUT_OF_STEP, TableDoubts
from ladder_audit.reconciling.tables import PublishedTable, ReplayedTable
from ladder_audit.reconciling.wording import ONE_TABLE_OFF, POOR_LOG_OR_RULES

_LOOK_AHEAD, _LOOK_BACK = 12, 16  # tables
_POOR_FIT = 12  # divergences that no game explains


class Diagnosis(TableByTable):
    """Compares one ladder's tables, and records a `Divergence`, with its causes and any doubt, for each fault."""

    def __init__(self, rewinder: Rewinder, tables: list[PublishedTable], doubts: TableDoubts, budget: Budget) -> None:
        super().__init__(rewinder, tables)
        self.doubts, self.missing = doubts, MissingFacts(doubts, tables)
        self.settings = doubts.history.settings.each[tables[0].ladder]
        self.budget, self.spent, self.spent_in_doubt = budget, 0, 0
        self.unexplained = 0  # how many divergences no game explains
        # A fault may lie anywhere since the last table that showed the whole ladder. These cover that span.
        self.checkpoints = [self.restarts[0]]
        self.recent_tables: list[PublishedTable] = []
        self.ignored_corrections: list[Hypothesis] = []  # one for each correction that the next table should show
        self.last_match = LastMatch(rewinder.position, rewinder.order())
        self.opening_known = tables[0].ladder in doubts.with_opening  # from the log, or else from a whole table
        self.unsure = False  # the replay went on from a guess, so it may not stand as the ladder did
        self.unsure_until = rewinder.position  # the last step at which that was so

    def _correct(self, game: int, outcome: int, table: PublishedTable) -> None:
        start, original = self.steps.start_step[game], int(self.rewinder.outcomes[game])
        ends = np.flatnonzero(self.steps.row[start : table.step] == game) + start
        ends = ends[np.isin(self.steps.kind[ends], ENDINGS)]
        if len(ends) and original != UNFINISHED:
            edits = (Edit(int(ends[0]), Action.FINISH_AS, game, original),)
            words = "the correction of {0} was never applied"
            self.ignored_corrections.append(Hypothesis("not_applied", words, edits, (game,)))
        super()._correct(game, outcome, table)

    def _replay_from(self, step: int) -> None:
        super()._replay_from(step)
        self.checkpoints, self.recent_tables = [self.rewinder.save()], []
        # Resuming from a table that still had the wrong result undoes the correction.
        self.unsure |= any(edit.table and edit.step >= step for edit in self.edits)

    def _leave(self, place: int, replayed: ReplayedTable) -> None:
        diverged = not replayed.matches
        if diverged:
            self._diagnose(place, replayed)
        table = next(reversed(self.agreement.replayed))  # the divergence may have covered later tables
        now = self.rewinder.read(table)
        all_figures = self.settings.ranked_by == "rung" or not np.isnan(table.scores).any()
        whole = now.matches and not now.omitted and all_figures
        if whole or diverged:
            # A lost defense can cause a demotion after the next table, however whole that was.
            self.checkpoints = self.checkpoints[-1:] if self.settings.has_daily_check and not diverged else []
            self.recent_tables = []
        if self.unsure:
            self.unsure_until = table.step
        # After a table that may have been taken at midday, the rest of that day is not accounted for.
        if whole and not (self.unsure and (self.doubts.own_day(table) or self.doubts.just_before(table))):
            self.last_match = LastMatch(table.step, self.rewinder.order())
            self.opening_known |= self.doubts.lists_everyone(table)
            # A table does not say who is close to a demotion or a removal.
            self.unsure &= self.settings.has_daily_check
        self.checkpoints = [*self.checkpoints, self.rewinder.save()][-_LOOK_BACK:]
        self.recent_tables = [*self.recent_tables, table][-_LOOK_BACK:]
        self.ignored_corrections = []

    def _diagnose(self, place: int, replayed: ReplayedTable) -> None:
        """Record a divergence, and go on in whichever way gives the most of the next tables.

        The ways are: with a slip that fits, as logged, or from the table as published.
        """
        rewinder, table = self.rewinder, self.tables[place]
        here, after = rewinder.save(), self._tables_after(place)
        divergence = Divergence(table, replayed, self._doubt(table, replayed))
        search, fits = self._search(divergence, after)
        divergence.cut_short = search.cut_short or fits is None

        rewinder.restore(here)
        as_logged = search.count_matches(self.edits, after)
        rewinder.restore(here)
        rewinder.make(Edit(table.step, Action.RESUME, table=table))
        can_resume = rewinder.read(table).matches
        resumed = search.count_matches(self.edits, after) if can_resume else 0
        most = max([as_logged, resumed, *(fit.later_matches for fit in fits or ())])

        rewinder.restore(here)
        if best := [fit for fit in fits or () if fit.later_matches == most]:
            self._adopt(divergence, search, sorted(best, key=_likeliest_first))
        elif as_logged > resumed:
            unsought = "; no other cause was sought" if fits is None else ""
            divergence.causes = [Cause("table_error", ONE_TABLE_OFF + unsought)]
        else:
            divergence.causes = [self._no_cause(divergence, searched=fits is not None)]
            self.unsure = True
            if can_resume:
                self._resume(table)
            else:
                self._play_until_a_match(divergence, self.tables[place + 1 :])
        self.unsure |= bool(divergence.doubt)  # a cause that fits may then be chance
        self.unexplained += not divergence.causes[0].games
        self.agreement.divergences.append(divergence)

    def _tables_after(self, place: int) -> list[PublishedTable]:
        """The next few tables, up to the next correction. They tell apart causes that fit this one equally."""
        step = self.tables[place].step
        limit = step + max(500, 2 * (step - self.checkpoints[-1].position))
        after = self.tables[place + 1 : place + 1 + _LOOK_AHEAD]
        after = after[:1] + [table for table in after[1:] if table.step <= limit]
        return [table for table in after if not self.pending or (table.at and table.tick < self.pending[0][0])]

    def _search(self, divergence: Divergence, after: list[PublishedTable]) -> tuple[Search, list[Fit] | None]:
        """Find the slips that give the table, or None if the budget allows no search. It may add a doubt."""
        rewinder, table = self.rewinder, divergence.table
        allowance = self._allowance(divergence)
        last_step = after[-1].step if after else table.step
        starts = (self.checkpoints[-1], self.checkpoints[0]) if allowance else ()
        stretches = [Stretch(rewinder, one.position, table, last_step, divergence.replayed) for one in starts]
        checkpoints = self._closer_checkpoints(table) if allowance else self.checkpoints
        search = Search(rewinder, self.edits, checkpoints, self.recent_tables, table, after, self.budget.family)

        before = rewinder.effort
        search.allow(allowance)
        divergence.doubt = divergence.doubt or self._doubt_of_hours(search)
        search.allow(min(allowance - (rewinder.effort - before), self._allowance(divergence)))
        fits = None if search.exhausted else self._fits(search, *stretches)
        self.spent += rewinder.effort - before
        if divergence.doubt:
            self.spent_in_doubt += rewinder.effort - before
        return search, fits

    def _closer_checkpoints(self, table: PublishedTable) -> list[SavedState]:
        """The checkpoints, and more within a long stretch, so that a trial starts near its first edit."""
        found = [one for one in self.restarts if one.position < self.checkpoints[0].position] + self.checkpoints
        self.rewinder.restore(found[-1])
        spacing = max(20, (table.step - found[-1].position) // 12)
        for step in range(found[-1].position + spacing, table.step, spacing):
            self.rewinder.play(step, self.edits)
            found.append(self.rewinder.save())
        return found

    def _allowance(self, divergence: Divergence) -> int:
        """The effort for one divergence. Zero where the rules plainly do not fit, since any cause would be chance."""
        if self.unexplained >= max(_POOR_FIT, len(self.agreement.replayed) // 3):
            return 0
        return self.budget.allowance(self.spent, self.spent_in_doubt, doubted=bool(divergence.doubt))

    def _fits(self, search: Search, latest: Stretch, longest: Stretch) -> list[Fit]:
        """Try each family of hypotheses in turn: since the last table, and then since the last whole one."""
        # With no opening, almost any order can be had from two causes; but not ratings, or once tables have matched.
        all_matched = self.recent_tables and not self.agreement.divergences
        constrained = self.opening_known or self.settings.ranked_by == "rating" or all_matched
        fits = search.try_each([*self.ignored_corrections, *latest.ignored_events()])
        by_admin = search.try_each(latest.admin_moves(latest.replayed))  # cheap, so they go before effort runs out
        fits += search.slips_in_games(latest)
        simple = (fit for fit in fits if fit.hypotheses[0].kind in ("not_applied", "reversed"))
        if longest.first < latest.first and not search.is_solved(simple):  # a fault lower down takes a while to show
            fits += search.slips_in_games(longest)
        fits += by_admin
        if constrained and not search.is_solved(fit for fit in fits if not fit.hypotheses[0].far_fetched):
            fits += search.try_each(latest.earlier_admin_moves(), share=0.5)
        return fits or (search.several_slips(latest) if constrained else [])

    def _doubt(self, table: PublishedTable, replayed: ReplayedTable) -> Doubt | None:
        """Why a keeper who made no slip could have published this table, as far as can be told without a search."""
        since = self.missing.depends_back_to(self.last_match, table)
        if doubt := self.doubts.doubt(table, since, opening_known=self.opening_known):
            return doubt
        if doubt := OUT_OF_STEP if self.unsure else self.missing.doubt(self.last_match, table, replayed):
            return doubt
        if since < self.unsure_until:
            return OUT_OF_STEP
        return self.missing.unlogged(self.last_match, table, replayed, self.rewinder.order()) or self._lagging(table)

    def _lagging(self, table: PublishedTable) -> Doubt | None:
        """Whether the replay gave the table at some point within the publishing delay. It ends back at the table."""
        rewinder, steps = self.rewinder, self.doubts.just_before(table)
        if not steps:
            return None
        here, gave_it = rewinder.save(), False
        rewinder.restore(self.checkpoints[-1])
        for step in steps:
            rewinder.play(step, self.edits)
            gave_it |= rewinder.read(table).matches
        rewinder.restore(here)
        return LAGGING if gave_it else None

    def _doubt_of_hours(self, search: Search) -> Doubt | None:
        """With bare dates, a table is proved wrong only if no order of each day's results gives it."""
        table = search.table
        days = self.doubts.unordered(table, self.missing.depends_back_to(self.last_match, table))
        own_day = self.doubts.own_day(table)
        if not (days or own_day):
            return None
        orders = every_order(self.steps, self.checkpoints[0].position, table, list(days), own_day)
        if orders is not None and search.rules_out(orders):
            return None
        return next(iter(days.values()), MIDDAY)

    def _adopt(self, divergence: Divergence, search: Search, fits: list[Fit]) -> None:
        """List the fits as causes, and go on as if the first had happened."""
        rewinder, table, chosen = self.rewinder, divergence.table, fits[0]
        divergence.together = len(chosen.hypotheses) > 1
        found = chosen.hypotheses if divergence.together else [fit.hypotheses[0] for fit in fits]
        distinct = {(one.kind, one.games[:1], one.players): one for one in reversed(found)}.values()
        causes = (one.cause(self.doubts.history, table) for one in found if one in distinct)
        divergence.set_causes(list(dict.fromkeys(causes)))
        self.unsure |= not found[0].games and (divergence.replayed.omitted > 0 or self.settings.has_daily_check)
        # Until a late result lands, the tables are judged on the log as it stands.
        spanned = [later for later in search.after if later.step < max(edit.step for edit in chosen.edits)]
        for later in spanned:
            rewinder.play(later.step, self.edits)
            self.agreement.replayed[later] = rewinder.read(later)
        divergence.later_tables = [later for later in spanned if not self.agreement.replayed[later].matches]
        start = search.checkpoint_before(chosen.edits)
        self.edits += chosen.edits
        self.restarts = [one for one in self.restarts if one.position <= start.position]
        rewinder.restore(start)
        rewinder.play([table, *spanned][-1].step, self.edits)

    def _play_until_a_match(self, divergence: Divergence, later_tables: Sequence[PublishedTable]) -> None:
        """Ranks alone give no ratings to resume from, so the tables that go on differing are one divergence."""
        for later in later_tables:
            if self._play_to(later).matches:
                return
            divergence.later_tables.append(later)

    def _no_cause(self, divergence: Divergence, *, searched: bool) -> Cause:
        found = "no cause was found" if searched else "no cause was sought"
        if not self.opening_known:
            words = f"{found}, but the log does not say how the ladder stood before its first game"
            return Cause("unknown_opening", words)
        further = "" if self.budget == THOROUGH else ", and `reconcile` searches further"
        if not searched:
            why = "none could be proved" if divergence.doubt else "so many tables differ that the rule set may not fit"
            return Cause("unexplained", f"{found}, since {why}{further}")
        if divergence.cut_short:
            found += f" among the likeliest games, which were all that was tried{further}"
        return Cause("unexplained", f"{found}; {POOR_LOG_OR_RULES}")


def _likeliest_first(fit: Fit) -> tuple[object, ...]:
    first = fit.hypotheses[0]
    return len(fit.hypotheses), first.far_fetched, KINDS.index(first.kind), first.table_step is not None
