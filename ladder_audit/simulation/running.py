"""`la.simulate`, which checks what is asked for and plays a history out."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from datetime import timedelta
from functools import partial
from random import Random

import polars as pl

from ladder_audit import text
from ladder_audit.checks.catalog import CHECKS
from ladder_audit.errors import LadderError, unknown
from ladder_audit.rules.reading import Rules, rule_set
from ladder_audit.rules.ruleset import RuleSet
from ladder_audit.rules.settings import Settings
from ladder_audit.simulation import accounts, ladder_kind
from ladder_audit.simulation.clock import DAY, FIRST_DAY
from ladder_audit.simulation.club.seasons import PLANTABLE, Club
from ladder_audit.simulation.ladder import KNOWN_MOVEMENTS
from ladder_audit.simulation.online.faults import NEED_LONG_GAMES, SLOW
from ladder_audit.simulation.online.site import open_site
from ladder_audit.simulation.people import Person, population
from ladder_audit.simulation.result import Simulation, from_world
from ladder_audit.simulation.world import World

Faults = str | Iterable[str] | Mapping[str, int]
_MOST_PLAYERS, _MOST_IN_A_CLUB, _MOST_DAYS = 10_000, 500, 36_500
_AT_THE_OUTSET = ("waiting-list", "season-length", "cup-field")  # settled when a ladder or a season is planned
_BY_PEOPLE = ("multi-account", "win-feeding")  # planted by adding an account


def simulate(
    rules: Rules,
    *,
    players: int | Sequence[Person] | None = None,
    games: int | None = None,
    days: int | None = None,
    seed: int = 0,
    faults: Faults = (),
    cast: Mapping[str, int] | None = None,
    standings: bool = False,
    side_ladders: bool = True,
) -> Simulation:
    """Make up a ladder's history. It is legal, but for the faults that its `planted` frame lists.

    Args:
        rules: A preset, a TOML file or a rule set.
        players: How many, with late joiners and leavers. By default, enough for the rules.
        games: Stop at this many games.
        days: Or stop after this many days, counted from 1 January 2024.
        seed: The same arguments and seed give the same history.
        faults: Names of checks to break, once for each mention, or a dict of counts by name.
        cast: How many to add of each part. The log then has logins. Second accounts are `careless`, `careful`,
            `alternates`, `shadows` and `returners`. Wins are handed over by `friends`, `rings`, `favors` and `traders`.
            The innocent are `households`, `families`, `couples`, `heirs`, `offices`, `campus`, `rivals` and `quitters`.
        standings: Publish a table each week, or after each club night.
        side_ladders: Where the rules have membership, let members open two more ladders from waiting lists.

    Returns:
        The simulation, with its `log` and what was `planted`.

    Raises:
        LadderError: If a fault does not apply to the rules, or the history gave no chance to plant it.

    Example:
        >>> made = la.simulate("leapfrog", players=8, days=20, faults="duplicate-game")
        >>> made.planted["check"].to_list()
        ['duplicate-game']
    """
    chosen = rule_set(rules)
    _check_movement(chosen.settings)
    players = ladder_kind.usual_players(chosen.settings) if players is None else players
    _check_size(chosen, players, games, days)
    wanted = _counted(chosen, faults)
    mix = _mix(chosen, cast or {})
    seconds, feeders = (wanted[check] for check in _BY_PEOPLE)
    days = days or ladder_kind.usual_days(chosen.settings)

    def run(days: int, planted: Counter[str], last_day: int) -> tuple[World, accounts.Cast]:
        rng = Random(f"ladder {seed}")  # as text, so that a seed and its negative differ
        ordinary = population(rng, players, days) if isinstance(players, int) else players
        people = accounts.cast(Random(f"cast {seed}"), ordinary, days, mix, seconds=seconds, feeders=feeders)
        world = World(chosen.settings, people.people, rng, days, games)
        world.publishes = standings or wanted["standings-mismatch"] > 0
        _play(world, planted, side_ladders, last_day)
        return world, people

    if games:
        # A trial shows how long so many games take, so that joiners, leavers and faults can be spread over that time.
        trial, _ = run(days, Counter(), days)
        rate = max(1, len(trial.rows["games"])) / (trial.clock.day + 1)
        days = min(math.ceil(games / rate), _MOST_DAYS)
    world, people = run(days, wanted, min(3 * days + 365, _MOST_DAYS) if games else days)
    if len(world.rows["games"]) < (games or 1):
        played = text.count(len(world.rows["games"]), "game")
        raise LadderError(f"these players had {played} in {world.clock.day + 1} days. Give more players or more days.")
    made, done = from_world(world, chosen, seed), world.done
    if seconds or feeders or mix != accounts.Mix():
        made = accounts.with_traces(made, people)
        added = pl.col("players").list.last().is_in(people.as_faults)
        done += Counter(made.planted.filter(pl.col("check").is_in(_BY_PEOPLE), added)["check"])
    if missing := wanted - done:
        listed = ", ".join(f"{check} ({done[check]} of {wanted[check]})" for check in missing)
        raise LadderError(
            f"this history gave too few chances to plant {listed}. Give more players, days or games, or another seed."
        )
    return made


def _play(world: World, faults: Counter[str], side_ladders: bool, last_day: int) -> None:
    for check in sorted(faults.elements()):
        if check in _AT_THE_OUTSET:
            world.wanted[check] += 1
        elif check not in _BY_PEOPLE:
            share = world.rng.uniform(0.05, 0.25) if check in SLOW else world.rng.uniform(0.15, 0.55)
            world.clock.after(share * world.days * DAY, partial(world.wanted.update, [check]))
    if world.pace == "club_nights":
        Club(world)
    else:
        open_site(world, side_ladders)
    world.clock.run(world.clock.moment(FIRST_DAY + timedelta(days=last_day)))


def _check_movement(rules: Settings) -> None:
    if rules.movement not in KNOWN_MOVEMENTS:
        known = ", ".join(KNOWN_MOVEMENTS)
        raise LadderError(f"the movement {rules.movement} cannot be simulated. Use one of: {known}.")
    if rules.movement == "glicko2" and rules.rating_period != "game":
        raise LadderError("a rating_period of more than one game cannot be simulated. Set it to 'game'.")
    for name in ("k", "elo_scale", "advantage", "outcome") if rules.uses_elo else ():
        value = getattr(rules, name)
        if name in ("advantage", "outcome") and value is not None:
            raise LadderError(f"the setting {name} cannot be simulated. Leave it out.")
        if isinstance(value, str):
            raise LadderError(f"a formula for {name} cannot be simulated. Give a number.")


def _check_size(rules: RuleSet, players: int | Sequence[Person], games: int | None, days: int | None) -> None:
    if games is not None and days is not None:
        raise LadderError("give games or days, not both.")
    most = _MOST_IN_A_CLUB if ladder_kind.pace(rules.settings) == "club_nights" else _MOST_PLAYERS
    size = len(players) if isinstance(players, Sequence) and not isinstance(players, str) else players
    ranges = (("players", size, 2, most), ("games", games, 1, 10**6), ("days", days, 1, _MOST_DAYS))
    for name, value, low, high in ranges:
        if value is not None and not (isinstance(value, int) and low <= value <= high):
            raise LadderError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")
    if isinstance(players, int):
        return
    if not all(isinstance(person, Person) for person in players):
        raise LadderError("players must be a number, or a list of ladder_audit.simulation.Person.")
    names = [person.name for person in players]
    for name, uses in Counter(name.strip().casefold() for name in names).most_common(1):
        if uses > 1:
            raise LadderError(f"{uses} people are named {name!r}. Give each a name of their own.")
    for other in (other for person in players for other in (*person.rivals, *person.avoids, person.follows)):
        if other is not None and other not in names:
            raise unknown("person", other, names)


def _mix(rules: RuleSet, cast: Mapping[str, int]) -> accounts.Mix:
    if not isinstance(cast, Mapping):
        raise LadderError(f"cast is a dict of counts, such as {{'households': 3}}, not {cast!r}.")
    parts = [part.name for part in fields(accounts.Mix)]
    for name, times in cast.items():
        if name not in parts:
            raise unknown("part", name, parts)
        if not isinstance(times, int) or not 0 <= times <= _MOST_PLAYERS:
            raise LadderError(f"{name}: give a whole number from 0 to {_MOST_PLAYERS:,}, not {times!r}.")
        if times and ladder_kind.pace(rules.settings) == "club_nights":
            raise LadderError(
                f"{name} cannot be cast: the rule set {rules.name} is played on club nights. Leave it out."
            )
    return accounts.Mix(**cast)


def _counted(rules: RuleSet, faults: Faults) -> Counter[str]:
    wanted = Counter([faults] if isinstance(faults, str) else faults)
    checks = {check.name: check for check in CHECKS}
    for name, times in wanted.items():
        if name not in checks:
            raise unknown("check", name, checks)
        if not isinstance(times, int) or not 0 <= times <= 10_000:
            raise LadderError(f"{name}: give a whole number of faults from 0 to 10,000, not {times!r}.")
        if not checks[name].is_on(rules.settings):
            needed = " or ".join(checks[name].settings)
            raise LadderError(f"{name} cannot be planted: the rule set {rules.name} has no such rule. Set {needed}.")
        pace = ladder_kind.pace(rules.settings)
        if (pace == "club_nights" and name not in PLANTABLE) or (pace == "live" and name in NEED_LONG_GAMES):
            how = "on club nights" if pace == "club_nights" else "in games of minutes, to meet the quota of defenses"
            raise LadderError(f"{name} cannot be planted: the rule set {rules.name} is played {how}. Leave it out.")
    return +wanted
