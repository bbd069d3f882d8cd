"""Searching presets and their settings for those that give the published tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import Array
from ladder_audit.engine.history import History
from ladder_audit.engine.kernel.machine import DRAWN
from ladder_audit.engine.plan import Plan
from ladder_audit.investigate.scenarios import other_values
from ladder_audit.reconciling.points import walk_points
from ladder_audit.reconciling.rewind import Bench
from ladder_audit.reconciling.tables import Reading, Table, tables_of
from ladder_audit.reconciling.walk import Corrections, Walk
from ladder_audit.rules import prose
from ladder_audit.rules.reading import rule_set
from ladder_audit.rules.ruleset import RuleSet
from ladder_audit.rules.settings import Settings

Changes = Mapping[str, object]
_USUAL_K = (10, 16, 20, 24, 32, 40, 50, 64)
# Movements that no preset has without further rules that also move players.
_BARE_MOVEMENTS = ("halfway", "halfway_and_drop")
_NEWCOMER_WAYS: tuple[Changes, ...] = ({}, {"newcomer_winner_only": True}, {"newcomer_games": None})
_WHOLE_CHANGES: tuple[Changes, ...] = ({"round_elo": True}, {"truncate_elo": True})
_MOST_ROUND_FITS = 6
_CLOSE = 0.2  # the share of changed tables that may differ in a close fit
_LEADERS = 3
_MOST_POINTS_TABLES = 60  # each costs a query, so ranks alone are tried as points only in a log of a season's size


@dataclass(frozen=True, eq=False)
class Candidate:
    preset: str
    changes: Changes
    rules: RuleSet
    matching: int
    rows: int
    rows_matching: int
    error: float  # the mean distance of a row, in rungs, rating or points
    gaps: bytes  # each row's distance

    @property
    def fit(self) -> tuple[int, float]:
        """Lower is better."""
        return -self.matching, round(self.error, 9)


class Fitter:
    def __init__(self, plan: Plan, ladders: Sequence[int]) -> None:
        self.plan, self.ladders, self.corrections = plan, ladders, Corrections(plan)
        self.tried: dict[tuple[str, Settings], Candidate] = {}
        listed = plan.timeline.listed
        self.listed = listed.filter(listed["ladder"].to_physical().is_in(ladders))
        self.scores = [name for name in ("rating", "points") if self.listed[name].count()]
        self.tables = self.changed = 0
        self.round_fits: list[Candidate] = []  # with the figures that a keeper would choose, near the estimates

    def _plan_for(self, preset: str, changes: Changes) -> Plan:
        return replace(self.plan, rule_set=rule_set({"extends": preset, "name": preset, **changes}))

    def _readings(self, plan: Plan, bench: Bench | None = None) -> dict[Table, Reading]:
        """Resuming from each table that differs. One that the replay opens from says nothing of the rules."""
        found: dict[Table, Reading] = {}
        history = None
        for ladder, published in tables_of(plan).items():
            if ladder not in self.ladders or not (tables := [table for table in published if table.comparable]):
                continue
            if plan.rules.each[ladder].ranked_by == "points":
                verdicts = walk_points(history := history or History(plan), tables, None)
            else:
                verdicts = Walk(bench := bench or Bench(plan), self.corrections, tables, None).run()
            found |= {table: reading for table, reading in verdicts.readings.items() if table not in verdicts.openings}
        return found

    def attempt(self, preset: str, changes: Changes) -> Candidate:
        defaults = rule_set(preset).settings
        changes = {name: value for name, value in changes.items() if value != getattr(defaults, name)}
        plan = self._plan_for(preset, changes)
        key = (preset, plan.rule_set.settings)
        if key not in self.tried:
            readings = self._readings(plan)
            gaps = np.concatenate([np.zeros(0), *(reading.gaps for reading in readings.values())])
            right = sum(int(np.count_nonzero(~reading.differs)) for reading in readings.values())
            matching = sum(reading.matches for reading in readings.values())
            error = float(gaps.mean()) if len(gaps) else np.inf
            self.tried[key] = Candidate(
                preset, changes, plan.rule_set, matching, len(gaps), right, error, gaps.tobytes()
            )
            if len(readings) > self.tables:
                self.tables, self.changed = len(readings), _changed(list(readings))
        return self.tried[key]

    def is_close(self, candidate: Candidate) -> bool:
        """Any rule gives a table in which nobody moved, so misses are weighed against the tables that changed."""
        return self.tables > 0 and self.tables - candidate.matching <= _CLOSE * self.changed

    def gives_scores(self, candidate: Candidate) -> bool:
        """Whether it is judged on published ratings or points, and not on ranks alone."""
        return candidate.rules.settings.ranked_by in self.scores

    def fit_equally(self, one: Candidate, other: Candidate) -> bool:
        in_one_unit = one.matching == self.tables or self.gives_scores(one) == self.gives_scores(other)
        return in_one_unit and one.fit == other.fit

    def ranked(self) -> list[Candidate]:
        """Errors in ranks and in scores cannot be compared, so ranks alone come first only by giving the tables."""

        def order(one: Candidate) -> tuple[object, ...]:
            ranks_alone, size = not self.gives_scores(one), len(list(prose.statements(one.rules.settings)))
            fit = (ranks_alone and not self.is_close(one), -one.matching, ranks_alone, one.fit)
            return fit, len(one.changes), size, one.preset, str(one.changes)

        return sorted((one for one in self.tried.values() if one.rows), key=order)

    def but_for_a_slip(self) -> list[Candidate]:
        """Those worth a search for one slip. A slip bends the estimates, so round figures go before the nearest."""
        ranked = self.ranked()
        nearest = sorted(self.round_fits, key=lambda one: one.fit)[:_MOST_ROUND_FITS]
        found = [*sorted(nearest, key=lambda one: one.rules.settings.k not in _USUAL_K), ranked[0]]
        # Scores that do not follow the ranks are only shown beside them.
        if any(self._out_of_rank_order(score) for score in self.scores):
            found += [one for one in ranked if not self.gives_scores(one)][:1]
        return list(dict.fromkeys(found))

    def _out_of_rank_order(self, score: str) -> bool:
        rows = self.listed.drop_nulls(["rank", score]).sort("rank", score, descending=[False, True])
        return bool(rows.select((pl.col(score).diff().over("table") > 0).any()).item())

    def search(self, presets: Sequence[str]) -> None:
        has = {name: self.listed[name].count() > 0 for name in ("rank", "rating", "points")}
        kinds = {preset: rule_set(preset).settings.ranked_by for preset in presets}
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
            seeds += [self.attempt("leapfrog", {"movement": movement}) for movement in _BARE_MOVEMENTS]
        seeds.sort(key=lambda seed: (-seed.matching, not self.gives_scores(seed), seed.fit))
        for place, seed in enumerate(seeds):
            best = self.ranked()[:1]
            if best and self.is_close(best[0]) and (place >= _LEADERS or best[0].matching == self.tables) and place:
                break
            self._climb(seed)
        if any(one.rules.settings.ranked_by == "rating" and self.is_close(one) for one in seeds) and has["rating"]:
            return  # points would not account for those ratings
        if has["rank"] and not has["points"] and self.tables <= _MOST_POINTS_TABLES and self.plan.timeline.timed:
            for preset in (preset for preset, kind in kinds.items() if kind == "points"):
                if not any(one.matching == self.tables for one in self.tried.values()):
                    self._climb(self.attempt(preset, {}))

    def _climb(self, start: Candidate) -> None:
        """Change one thing at a time, for as long as that fits better."""
        while True:
            steps = [self.attempt(start.preset, {**start.changes, **step}) for step in self._variations(start)]
            best = min(steps, key=lambda one: one.fit, default=start)
            if best.fit >= start.fit:
                return
            start = best

    def _variations(self, candidate: Candidate) -> Iterator[Changes]:
        """Only settings that this log could tell apart."""
        settings, games = candidate.rules.settings, self.plan.log.games
        exact = candidate.matching == self.tables
        names = ["on_timeout"] * ("termination" in games.columns and "timeout" in games["termination"])
        if settings.ranked_by == "rung":
            names += ["beaten_lower_drops", "entry", *["on_draw"] * (DRAWN in self.plan.outcomes)]
            names += ["climb_rounding"] * settings.movement.startswith("halfway")
            names += ["defense_grace", "defense_nearest", "defense_counts"] * bool(settings.defenses)
            names += ["over_quota"] * bool(settings.vacation_quota and self.plan.log.has("vacations"))
            names += ["decline_forfeits"] * (settings.compulsory_challenges and self.plan.log.has("challenges"))
        elif settings.ranked_by == "points":
            names += ["games_tiebreak", "cumulative"] * bool(self.listed["rank"].count())
        elif settings.movement == "point_exchange":
            names += ["halves", *["newcomer_winner_only"] * bool(settings.newcomer_games)]
        yield from ({name: value} for name in names for value in other_values(settings, name))
        if settings.movement == "elo":
            rated = self.listed["rating"].count()
            yield from ({"k": k} for k in ((settings.k - 1, settings.k + 1) if rated else _USUAL_K) if k > 0)
        if exact:
            return
        limits = ("rematch_wait", "inactivity", "defenses", "newcomer_games")
        yield from ({name: None} for name in limits if getattr(settings, name))
        if settings.movement == "leapfrog_and_drop":
            yield from ({"drop_per_ten": drop} for drop in (0, 1, 2, 3, 4, 5, 10))
            yield from ({"drop_least": drop} for drop in (1, 2, 3))
        if settings.ranked_by == "points":
            yield from ({"win_points": win, "draw_points": draw} for win, draw in ((1, 0.5), (2, 1), (3, 1), (1, 0)))

    def _fit_ratings(self, preset: str, given: Changes) -> Candidate:
        """Estimate the start, and Elo's K, and then try the round figures near the estimates, roundest first."""
        first = self.attempt(preset, given)
        is_elo = first.rules.settings.movement == "elo"
        whole = bool((self.listed["rating"] % 1 == 0).all())
        roundings: list[Changes] = [{}, *_WHOLE_CHANGES] if is_elo and whole else [{}]
        start, k = self._estimate(self._plan_for(preset, given), is_elo)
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
                self.round_fits += [one] * (one not in self.round_fits)
        return min(found, key=lambda one: one.fit)

    def _estimate(self, plan: Plan, with_k: bool) -> tuple[float, float]:
        """Gauss-Newton, reweighted towards least absolute error so that a keeper's slip does not drag it."""
        bench, settings = Bench(plan), plan.rule_set.settings

        def errors(values: Array) -> Array:
            bench.tune(start=float(values[0]), k=float(values[1]))
            rows = (table.scores - reading.scores for table, reading in self._readings(plan, bench).items())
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


def _changed(tables: Sequence[Table]) -> int:
    def content(table: Table) -> tuple[object, ...]:
        return table.ladder, table.players.tobytes(), table.ranks.tobytes(), table.scores.tobytes()

    return sum(not place or content(table) != content(tables[place - 1]) for place, table in enumerate(tables))
