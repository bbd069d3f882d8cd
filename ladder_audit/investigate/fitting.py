"""The search behind `infer`: try presets, and vary their settings, until some give the published tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, product

import numpy as np
import polars as pl

from ladder_audit.bundled import preset_names
from ladder_audit.engine.arrays import Array
from ladder_audit.engine.history import History
from ladder_audit.engine.kernel.machine import DRAWN
from ladder_audit.engine.plan import Plan
from ladder_audit.investigate.implied_k import implied_k
from ladder_audit.investigate.scenarios import other_values
from ladder_audit.reconciling.game_ratings import FROM_EACH_ROW, compare_games, rounding_of
from ladder_audit.reconciling.points_tables import compare_points
from ladder_audit.reconciling.rewind import Rewinder
from ladder_audit.reconciling.table_by_table import TableByTable
from ladder_audit.reconciling.tables import PublishedTable, ReplayedTable, planned_tables
from ladder_audit.rules import prose
from ladder_audit.rules.movements.table import MOVEMENTS
from ladder_audit.rules.reading import rule_set
from ladder_audit.rules.ruleset import RuleSet
from ladder_audit.rules.settings import Settings
from ladder_audit.schemas.models import GAME_RATINGS

Changes = Mapping[str, object]
_USUAL_K = (10, 16, 20, 24, 32, 40, 50, 64)
_HALFWAY = ("halfway", "halfway_and_drop")
_NEWCOMER_WAYS: tuple[Changes, ...] = ({}, {"newcomer_winner_only": True}, {"newcomer_games": None})
_WHOLE_CHANGES: tuple[Changes, ...] = ({"round_elo": True}, {"truncate_elo": True})
_IDLE_PERIODS = ("month", "30 days", "14 days", "28 days", "21 days", "7 days", "60 days")
_IDLE_DROPS = (1, 2, 3, 5, "bottom")
_RATING_PERIODS = ("game", "1 day", "7 days", "14 days", "30 days")
_MOST_ROUND_FITS = 6
_CLOSE = 0.2  # the share of changed tables that may differ in a close fit
_LEADERS = 3  # once some candidate is close, only this many presets have their settings varied
_MOST_POINTS_TABLES = 60  # each costs a query, so ranks alone are tried as points only in a log of a season's size


@dataclass(frozen=True, eq=False)
class Candidate:
    """A preset with some settings changed, and how near it comes to the published tables."""

    preset: str
    changes: Changes
    rules: RuleSet
    matching: int  # tables, and games whose ratings were published: each of those counts as a table of one row
    games_matching: int
    rows: int
    rows_matching: int
    error: float  # the mean distance of a row, in rungs, rating or points
    distances: bytes  # of each row

    @property
    def misfit(self) -> tuple[int, float]:
        """Lower is better."""
        return -self.matching, self.error


class Fitter:
    """Tries candidates on some ladders of a log, and remembers each."""

    def __init__(self, plan: Plan, ladders: Sequence[int]) -> None:
        self.plan, self.ladders = plan, ladders
        self.tried: dict[tuple[str, Settings], Candidate] = {}
        self.listed = plan.timeline.listed.filter(pl.col("ladder").to_physical().is_in(ladders))
        self.has = {name: self.listed[name].count() > 0 for name in ("rank", "rating", "points")}
        self.has["rating"] |= plan.log.has(GAME_RATINGS)
        self.scores = [name for name in ("rating", "points") if self.has[name]]
        self.implied = implied_k(History(plan), list(ladders)) if plan.log.has(GAME_RATINGS) else None
        self.games = 0  # how many of the `tables` are games
        self.tables = self.changed = 0  # how many tables can be compared, and how many differ from the one before
        self.round_fits: list[Candidate] = []  # with the figures that a keeper would choose, near the estimates

    def _plan_for(self, preset: str, changes: Changes) -> Plan:
        return replace(self.plan, rule_set=rule_set({"extends": preset, "name": preset, **changes}))

    def _replayed(self, plan: Plan, rewinder: Rewinder | None = None) -> dict[PublishedTable, ReplayedTable]:
        """The replay's figures for each table, but for one that it opens from, which says nothing of the rules."""
        found: dict[PublishedTable, ReplayedTable] = {}
        history = None
        for ladder, published in planned_tables(plan).items():
            if ladder not in self.ladders or not (tables := [table for table in published if table.comparable]):
                continue
            if plan.rules.each[ladder].ranked_by == "points":
                history = history or History(plan)
                found |= {one.table: one.replayed for one in compare_points(history, tables)}
            else:
                rewinder = rewinder or Rewinder(plan)
                agreement = TableByTable(rewinder, tables).run()
                found |= {table: one for table, one in agreement.replayed.items() if table not in agreement.openings}
        return found

    def _games(self, plan: Plan) -> pl.DataFrame:
        """The `distance` of each game's published ratings from the rules', and whether it `differs`."""
        if not (self.implied and plan.rules.any(lambda settings: settings.has_ratings)):
            return pl.DataFrame(schema={"distance": pl.Float64, "differs": pl.Boolean})
        options = replace(plan.options, **FROM_EACH_ROW)
        rows = compare_games(History(replace(plan, options=options))).rows
        return rows.filter(pl.col("ladder").to_physical().is_in(self.ladders))

    def attempt(self, preset: str, changes: Changes) -> Candidate:
        defaults = rule_set(preset).settings
        changes = {name: value for name, value in changes.items() if value != getattr(defaults, name)}
        plan = self._plan_for(preset, changes)
        key = (preset, plan.rule_set.settings)
        if key not in self.tried:
            replayed, games = self._replayed(plan), self._games(plan)
            of_games, right_games = (
                (games["distance"] * games["differs"]).to_numpy(),
                games.filter(differs=False).height,
            )
            distances = np.concatenate([of_games, *(one.distances for one in replayed.values())])
            right = right_games + sum(int(np.count_nonzero(~one.differs)) for one in replayed.values())
            matching = right_games + sum(one.matches for one in replayed.values())
            error = round(float(distances.mean()), 9) if len(distances) else np.inf
            self.tried[key] = Candidate(
                preset, changes, plan.rule_set, matching, right_games, len(distances), right, error, distances.tobytes()
            )
            if len(replayed) + games.height > self.tables:
                contents = [(t.ladder, t.players.tobytes(), t.ranks.tobytes(), t.scores.tobytes()) for t in replayed]
                self.games, self.tables = games.height, len(replayed) + games.height
                self.changed = len(list(groupby(contents))) + games.height
        return self.tried[key]

    def is_close(self, candidate: Candidate) -> bool:
        """Whether it misses few of the tables that changed. Any rules give a table in which nobody moved."""
        return self.tables > 0 and self.tables - candidate.matching <= _CLOSE * self.changed

    def gives_scores(self, candidate: Candidate) -> bool:
        """Whether it is judged on published ratings or points, and not on ranks alone."""
        return candidate.rules.settings.ranked_by in self.scores

    def fit_equally(self, one: Candidate, other: Candidate) -> bool:
        in_one_unit = one.matching == self.tables or self.gives_scores(one) == self.gives_scores(other)
        return in_one_unit and one.misfit == other.misfit

    def ranked(self) -> list[Candidate]:
        """The candidates, best first, and the simplest first among equals.

        Errors in ranks and in scores cannot be compared, so one judged on ranks alone leads only if it is close.
        """

        def order(one: Candidate) -> tuple[object, ...]:
            ranks_alone, size = not self.gives_scores(one), len(list(prose.statements(one.rules.settings)))
            fit = (ranks_alone and not self.is_close(one), -one.matching, ranks_alone, one.misfit)
            return fit, len(one.changes), size, one.preset, str(one.changes)

        return sorted((one for one in self.tried.values() if one.rows), key=order)

    def worth_a_search(self) -> list[Candidate]:
        """Those that one slip might mend. A slip bends the estimates, so round figures go before the nearest."""
        ranked = self.ranked()
        nearest = sorted(self.round_fits, key=lambda one: one.misfit)[:_MOST_ROUND_FITS]
        found = [*sorted(nearest, key=lambda one: one.rules.settings.k not in _USUAL_K), ranked[0]]
        # Scores that do not follow the ranks are only shown beside them.
        if any(self._out_of_rank_order(score) for score in self.scores):
            found += [one for one in ranked if not self.gives_scores(one)][:1]
        return list(dict.fromkeys(found))

    def _out_of_rank_order(self, score: str) -> bool:
        rows = self.listed.drop_nulls(["rank", score]).sort("rank", score, descending=[False, True])
        return bool(rows.select((pl.col(score).diff().over("table") > 0).any()).item())

    def search(self, presets: Sequence[str]) -> None:
        """Try each preset that the tables have a column for, and then improve on the best of them."""
        has, kinds = self.has, {preset: rule_set(preset).settings.ranked_by for preset in presets}
        seeds = []
        for preset, kind in kinds.items():
            if kind == "rating" and has["rating"]:
                # Newcomer points shift the estimate of the start, so each way of giving them is fitted apart.
                ways = _NEWCOMER_WAYS if rule_set(preset).settings.newcomer_games else _NEWCOMER_WAYS[:1]
                for way in ways:
                    seeds.append(self._fit_ratings(preset, way))
                    if any(seed.matching == self.tables for seed in seeds):
                        break
            elif has["points" if kind == "points" else "rank"]:
                seeds.append(self.attempt(preset, {}))
        if has["rank"] and "leapfrog" in presets:
            seeds += [self.attempt("leapfrog", {"movement": movement}) for movement in _bare_movements()]
        seeds.sort(key=lambda seed: (-seed.matching, not self.gives_scores(seed), seed.misfit))
        for place, seed in enumerate(seeds):
            best = self.ranked()[:1]
            if best and self.is_close(best[0]) and (place >= _LEADERS or best[0].matching == self.tables) and place:
                break
            self._climb(seed)
        self._try_idle_drops()
        if any(self.is_close(one) for one in self.tried.values() if one.rows):
            return  # points would not account for tables that rungs or ratings nearly give
        if has["rank"] and not has["points"] and self.tables <= _MOST_POINTS_TABLES and self.plan.timeline.timed:
            for preset in (preset for preset, kind in kinds.items() if kind == "points"):
                if not any(one.matching == self.tables for one in self.tried.values()):
                    self._climb(self.attempt(preset, {}))

    def _try_idle_drops(self) -> None:
        """On the best fit alone, since a drop and its period must be right together before either helps."""
        on_rungs = [one for one in self.ranked() if one.rules.settings.ranked_by == "rung"]
        if not (on_rungs and self.plan.timeline.timed) or self.ranked()[0].matching == self.tables:
            return
        best = on_rungs[0]
        for period, drop in product(_IDLE_PERIODS, _IDLE_DROPS):
            tried = self.attempt(on_rungs[0].preset, {**on_rungs[0].changes, "idle_drop": drop, "idle_period": period})
            best = min(best, tried, key=lambda one: one.misfit)
            if best.matching == self.tables:
                break
        if best is not on_rungs[0]:
            self._climb(best)

    def _climb(self, start: Candidate) -> None:
        """Change one thing at a time, for as long as that fits better."""
        while True:
            steps = [self.attempt(start.preset, {**start.changes, **step}) for step in self._variations(start)]
            best = min(steps, key=lambda one: one.misfit, default=start)
            if best.misfit >= start.misfit:
                return
            start = best

    def _variations(self, candidate: Candidate) -> Iterator[Changes]:
        """The changes to try on a candidate, in only those settings that this log could tell apart."""
        settings, log = candidate.rules.settings, self.plan.log
        on_rungs, exchanges = settings.ranked_by == "rung", settings.movement == "point_exchange"
        breaks_ties = settings.ranked_by == "points" and self.listed["rank"].count()
        matters = {
            ("on_timeout",): "termination" in log.games.columns and "timeout" in log.games["termination"],
            ("beaten_lower_drops", "entry"): on_rungs,
            ("on_draw",): on_rungs and DRAWN in self.plan.outcomes,
            ("climb_rounding",): settings.movement in _HALFWAY,
            ("defense_grace", "defense_nearest", "defense_counts"): on_rungs and settings.defenses,
            ("over_quota",): on_rungs and settings.vacation_quota and log.has("vacations"),
            ("decline_forfeits",): on_rungs and settings.has_compulsory and log.has("challenges"),
            ("games_tiebreak", "cumulative"): breaks_ties,
            ("halves",): exchanges,
            ("newcomer_winner_only",): exchanges and settings.newcomer_games,
        }
        names = [name for group, does in matters.items() if does for name in group]
        yield from ({name: value} for name in names for value in other_values(settings, name))
        k_is_implied = self.implied and self.implied.spans  # and a slip would pull a search away from it
        if settings.movement == "elo" and not isinstance(k := settings.k, str) and not k_is_implied:
            yield from ({"k": other} for other in ((k - 1, k + 1) if self.has["rating"] else _USUAL_K) if other > 0)
        if candidate.matching == self.tables:
            return
        if settings.movement == "glicko2" and self.has["rating"]:
            yield from ({"tau": tau} for tau in (0.3, 0.5, 0.75, 1, 1.2))
            yield from ({"start_deviation": deviation} for deviation in (200, 250, 300, 350, 500))
            yield from ({"rating_period": period} for period in _RATING_PERIODS if self.plan.timeline.timed)
        if settings.drops_idle and log.has("vacations"):
            yield {"vacation_pauses": True}
        limits = ("rematch_wait", "inactivity", "defenses", "newcomer_games")
        yield from ({name: None} for name in limits if getattr(settings, name))
        if settings.movement == "leapfrog_and_drop":
            yield from ({"drop_per_ten": drop} for drop in (0, 1, 2, 3, 4, 5, 10))
            yield from ({"drop_least": drop} for drop in (1, 2, 3))
        if settings.ranked_by == "points":
            yield from ({"win_points": win, "draw_points": draw} for win, draw in ((1, 0.5), (2, 1), (3, 1), (1, 0)))

    def _fit_ratings(self, preset: str, given: Changes) -> Candidate:
        """Estimate the start, and Elo's K, and then try the round figures near the estimates, roundest first."""
        movement = rule_set(preset).settings.movement
        is_elo = movement == "elo"
        whole = bool((self.listed["rating"] % 1 == 0).all()) and (not self.implied or rounding_of(self.plan.log) == 1)
        roundings: list[Changes] = [{}, *_WHOLE_CHANGES] if is_elo and whole else [{}]
        if self.implied and self.implied.start is not None:
            factors: list[Changes] = [
                {"k": k} for k in (*(span.k for span in self.implied.spans), self.implied.formula) if k
            ]
            ways = product(factors if is_elo and factors else [{}], roundings)
            tried = [
                self.attempt(preset, {**given, "start": self.implied.start, **k, **rounding}) for k, rounding in ways
            ]
            return min(tried, key=lambda one: one.misfit)
        first = self.attempt(preset, given)
        start, k = self._estimate(self._plan_for(preset, given), is_elo)
        if movement == "glicko2":  # its other figures are not yet right, and bend the estimate
            return self.attempt(preset, {**given, "start": round(start / 100) * 100})
        found = [first]
        for digits in range(1 if whole and not is_elo else 4):
            starts = [round(start, places) for places in ((-2, -1, 0) if not digits else (digits,))]
            near = (min(_USUAL_K, key=lambda usual: abs(usual - k)), round(k)) if not digits else (round(k, digits),)
            for one_start, one_k in product(starts, near):
                if one_k > 0 and not any(one.matching == self.tables for one in found[1:]):
                    figures = {**given, "start": one_start, **({"k": one_k} if is_elo else {})}
                    found += [self.attempt(preset, {**figures, **rounding}) for rounding in roundings]
            if any(map(self.is_close, found)):
                break
        if not any(map(self.is_close, found)):
            usual = sorted(_USUAL_K, key=lambda usual: abs(usual - k))[:2]
            factors = [{"k": one} for one in (*usual, max(round(k), 1))] if is_elo else [{}]
            for factor, rounding in product(factors, roundings):
                one = self.attempt(preset, {**given, "start": round(start / 50) * 50, **factor, **rounding})
                if one not in self.round_fits:
                    self.round_fits.append(one)
        return min(found, key=lambda one: one.misfit)

    def _estimate(self, plan: Plan, with_k: bool) -> tuple[float, float]:
        """The starting rating and K that come nearest to the published ratings.

        This is Gauss-Newton, reweighted towards least absolute error so that a keeper's slip does not drag it.
        """
        rewinder, settings = Rewinder(plan), plan.rule_set.settings

        def errors(values: Array) -> Array:
            rewinder.tune(start=float(values[0]), k=float(values[1]))
            rows = (table.scores - one.scores for table, one in self._replayed(plan, rewinder).items())
            return np.asarray(np.nan_to_num(np.concatenate([np.zeros(1), *rows])))

        values, nudges = np.array([settings.start, settings.k], float), np.diag([20.0, 1.0])[: 1 + with_k]
        for _ in range(12):
            now = errors(values)
            slopes = np.stack([now - errors(values + nudge) for nudge in nudges], axis=1)
            step = np.zeros(len(nudges))
            for attempt in range(20):
                weights = np.maximum(np.abs(now - slopes @ step), 1e-6) ** -0.5 if attempt else np.ones(len(now))
                step = np.linalg.lstsq(slopes * weights[:, None], now * weights, rcond=1e-9)[0]
            values = np.clip(values + step @ nudges, [-(10**5), 0.1], [10**5, 10**4])
            if np.abs(step @ nudges).max() < 1e-4:
                break
        return float(values[0]), float(values[1])


def _bare_movements() -> list[str]:
    """The movements on rungs that no preset has, or has only beside other rules that move players too."""
    covered = {rule_set(preset).settings.movement for preset in preset_names()}.difference(_HALFWAY)
    return [name for name, movement in MOVEMENTS.items() if movement.ranks_by == "rung" and name not in covered]
