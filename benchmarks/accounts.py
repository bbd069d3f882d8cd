"""Precision and recall of `multi-account` and `win-feeding` on simulated ladders.

python benchmarks/accounts.py tuning      the mixes and seeds on which the weights were chosen
python benchmarks/accounts.py held-out    others, for measuring only
"""

import argparse
import warnings
from collections import Counter
from collections.abc import Iterable
from random import Random
from typing import NamedTuple

import ladder_audit as la
from ladder_audit.simulation import Simulation, population
from ladder_audit.simulation.accounts import Cast, Mix, cast, with_traces

CHECKS = ("multi-account", "win-feeding")


class Scene(NamedTuple):
    rules: str
    players: int
    days: int
    mix: Mix
    seeds: Iterable[int]


# The columns of a mix: careless, careful, rings, friends, households, campus, rivals, quitters.
SCENES = {
    "tuning": [
        Scene("leapfrog", 200, 60, Mix(6, 3, 1, 1, 10, 25, 6, 6), range(8)),
        Scene("elo", 60, 90, Mix(2, 1, 0, 1, 4, 10, 3, 2), range(10)),
        Scene("itsyourturn", 100, 150, Mix(4, 2, 1, 0, 6, 15, 3, 3), range(5)),
        Scene("netchess", 60, 150, Mix(3, 1, 0, 1, 4, 0, 2, 2), range(4)),
        Scene("swap", 400, 45, Mix(10, 5, 2, 3, 25, 80, 10, 12), range(1000, 1003)),
        Scene("squadleader", 120, 200, Mix(4, 2, 1, 1, 5, 12, 6, 2), range(1000, 1003)),
        Scene("elo", 30, 120, Mix(1, 1, 0, 0, 3, 0, 1, 2), range(1000, 1008)),
        Scene("cases", 150, 75, Mix(5, 1, 1, 2, 12, 40, 2, 8), range(1000, 1003)),
        Scene("yahoo", 80, 45, Mix(3, 2, 0, 1, 4, 10, 4, 3), range(1000, 1002)),
        Scene("itsyourturn", 150, 180, Mix(6, 2, 1, 1, 12, 30, 5, 5), range(1000, 1002)),
        Scene("leapfrog", 150, 90, Mix(0, 0, 0, 0, 15, 30, 10, 10), range(1000, 1003)),
    ],
    # Once the weights are changed in view of these, move them to the list above and write new ones.
    "held-out": [
        Scene("leapfrog", 300, 70, Mix(8, 4, 2, 2, 18, 50, 8, 9), range(2000, 2004)),
        Scene("swap", 45, 100, Mix(2, 1, 0, 1, 4, 8, 2, 2), range(2000, 2008)),
        Scene("elo", 180, 50, Mix(5, 3, 1, 2, 9, 0, 7, 5), range(2000, 2004)),
        Scene("cases", 90, 110, Mix(4, 1, 1, 0, 8, 20, 4, 4), range(2000, 2004)),
        Scene("squadleader", 70, 240, Mix(3, 2, 0, 2, 5, 0, 3, 3), range(2000, 2004)),
        Scene("yahoo", 60, 60, Mix(3, 1, 1, 0, 5, 12, 2, 2), range(2000, 2003)),
        Scene("itsyourturn", 120, 200, Mix(5, 3, 1, 1, 8, 20, 4, 4), range(2000, 2003)),
        Scene("netchess", 80, 180, Mix(4, 2, 0, 1, 6, 10, 3, 3), range(2000, 2003)),
        Scene("ogs", 70, 150, Mix(3, 1, 0, 1, 5, 15, 2, 2), range(2000, 2003)),
        Scene("pyramid", 36, 120, Mix(2, 1, 0, 0, 3, 0, 2, 1), range(2000, 2004)),
        Scene("elo", 220, 80, Mix(0, 0, 0, 0, 25, 60, 12, 12), range(2000, 2003)),
    ],
}


def simulated(scene: Scene, seed: int) -> tuple[Simulation, Cast]:
    rng = Random(f"cast {seed}")
    people = cast(rng, population(rng, scene.players, scene.days), scene.days, scene.mix)
    simulation = la.simulate(scene.rules, players=people.people, days=scene.days, seed=seed, side_ladders=False)
    return with_traces(simulation, people), people


def score(simulation: Simulation, people: Cast) -> Counter[tuple[str, str, str]]:
    """Counts by condition, by `leads`, `right`, `planted` or `found`, and by the role of the account concerned."""
    counts: Counter[tuple[str, str, str]] = Counter()
    planted = {
        check: [players for kind, players in simulation.planted.select("check", "players").rows() if kind == check]
        for check in CHECKS
    }
    held = {frozenset(pair) for pair in planted["multi-account"]}
    feeders = {frozenset((person.main, person.name)) for person in people.people if hasattr(person, "main")}
    seconds = {name for pair in held for name in pair if name in people.owner}
    conditions = (
        ("with logins", simulation.log, CHECKS[:1], held, seconds),
        (
            "games alone",
            la.load(simulation.tables["games"]),
            CHECKS,
            held | feeders,
            {feeder for _, feeder in planted["win-feeding"]},
        ),
    )
    for condition, log, checks, true_pairs, wanted in conditions:
        leads = set(map(frozenset, la.audit(log, simulation.rules, select=checks).findings["players"].to_list()))
        for pair in leads:
            role = max(people.role.get(name, "") for name in pair) or "ordinary"
            counts[condition, "leads", role] += 1
            counts[condition, "right", role] += pair in true_pairs
        for name in wanted:
            counts[condition, "planted", people.role[name]] += 1
            counts[condition, "found", people.role[name]] += any(name in pair for pair in leads & true_pairs)
    return counts


def totals(counts: Counter[tuple[str, str, str]], condition: str) -> tuple[int, ...]:
    return tuple(
        sum(count for key, count in counts.items() if key[:2] == (condition, figure))
        for figure in ("right", "leads", "found", "planted")
    )


def summary(counts: Counter[tuple[str, str, str]], condition: str) -> str:
    right, leads, found, planted = totals(counts, condition)
    precision, recall = (f"{part / whole:.3f}" if whole else "-" for part, whole in ((right, leads), (found, planted)))
    return f"{condition}: precision {precision} ({right}/{leads}), recall {recall} ({found}/{planted})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenes", choices=SCENES)
    warnings.simplefilter("ignore", la.LadderWarning)
    conditions, everything = ("with logins", "games alone"), Counter[tuple[str, str, str]]()
    for scene in SCENES[parser.parse_args().scenes]:
        counts = Counter[tuple[str, str, str]]()
        for seed in scene.seeds:
            counts.update(score(*simulated(scene, seed)))
        print(f"{scene.rules:<12}{scene.players:>4} players ", "; ".join(summary(counts, one) for one in conditions))
        everything.update(counts)
    for condition in conditions:
        print(f"\n{summary(everything, condition)}")
        for role in sorted({key[2] for key in everything}):
            right, leads, found, planted = (
                everything[condition, figure, role] for figure in ("right", "leads", "found", "planted")
            )
            if planted or leads > right:
                print(f"  {role:<18}found {found} of {planted}; false leads {leads - right}")


if __name__ == "__main__":
    main()
