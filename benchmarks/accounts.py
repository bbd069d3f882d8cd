"""Precision and recall of `multi-account` and `win-feeding` on simulated ladders.

python benchmarks/accounts.py tuning      the mixes and seeds on which the weights were chosen
python benchmarks/accounts.py held-out    others, for measuring only
python benchmarks/accounts.py chance      false leads among ten million coin-flip games
"""

import argparse
import warnings
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import numpy as np
import polars as pl

import ladder_audit as la
from ladder_audit.accounts.play.head_to_head import head_to_head
from ladder_audit.simulation import Simulation, population
from ladder_audit.simulation.accounts import Cast, Mix, cast, with_traces

CHECKS = ("multi-account", "win-feeding")
# The columns of logins that each export keeps. With none, it has only the games.
EXPORTS = {"with logins": ("ip", "device"), "device only": ("device",), "ip only": ("ip",), "games alone": ()}


class Scene(NamedTuple):
    rules: str
    players: int
    days: int
    mix: Mix
    seeds: range


def mix(seconds: tuple[int, ...], feeders: tuple[int, ...], homes: tuple[int, ...], others: tuple[int, ...]) -> Mix:
    parts = (
        *zip(("careless", "careful", "alternates", "shadows", "returners"), seconds, strict=True),
        *zip(("friends", "rings", "favors", "traders"), feeders, strict=True),
        *zip(("households", "families", "couples", "heirs"), homes, strict=True),
        *zip(("offices", "campus", "rivals", "quitters"), others, strict=True),
    )
    return Mix(**dict(parts))


SCENES = {
    "tuning": [
        Scene("leapfrog", 200, 60, mix((5, 3, 3, 3, 3), (1, 1, 1, 2), (8, 5, 4, 4), (2, 25, 6, 6)), range(5)),
        Scene("elo", 60, 90, mix((2, 1, 1, 1, 1), (1, 0, 1, 1), (3, 2, 2, 2), (1, 10, 3, 2)), range(10, 18)),
        Scene("itsyourturn", 100, 150, mix((3, 2, 2, 2, 2), (0, 1, 1, 1), (5, 3, 3, 3), (1, 15, 3, 3)), range(20, 23)),
        Scene("netchess", 60, 150, mix((2, 1, 1, 1, 1), (1, 0, 0, 1), (3, 2, 2, 2), (1, 0, 2, 2)), range(30, 33)),
        Scene("swap", 400, 45, mix((8, 5, 4, 4, 4), (3, 2, 2, 2), (20, 10, 8, 8), (4, 80, 10, 12)), range(40, 42)),
        Scene("squadleader", 120, 200, mix((3, 2, 2, 2, 2), (1, 1, 1, 1), (4, 3, 3, 3), (1, 12, 6, 2)), range(50, 53)),
        Scene("elo", 30, 120, mix((1, 1, 1, 0, 1), (0, 0, 0, 0), (2, 1, 1, 1), (0, 0, 1, 2)), range(60, 66)),
        Scene("yahoo", 80, 45, mix((2, 2, 1, 2, 1), (1, 0, 1, 1), (4, 3, 2, 2), (1, 10, 4, 3)), range(70, 72)),
        Scene("leapfrog", 150, 90, mix((0, 0, 0, 0, 0), (0, 0, 0, 0), (12, 10, 8, 8), (3, 30, 10, 10)), range(80, 83)),
    ],
    # Once the weights are changed in view of these, move them to the list above and write new ones.
    "held-out": [
        Scene("leapfrog", 300, 70, mix((8, 4, 4, 3, 4), (2, 2, 2, 2), (14, 6, 6, 6), (3, 50, 8, 9)), range(300, 304)),
        Scene("swap", 45, 100, mix((2, 1, 1, 1, 1), (1, 0, 0, 1), (3, 2, 1, 1), (1, 8, 2, 2)), range(310, 318)),
        Scene("elo", 180, 50, mix((5, 3, 2, 3, 2), (2, 1, 2, 1), (8, 4, 5, 3), (2, 0, 7, 5)), range(320, 324)),
        Scene("cases", 90, 110, mix((4, 1, 2, 1, 2), (0, 1, 1, 1), (6, 3, 2, 3), (1, 20, 4, 4)), range(330, 334)),
        Scene("squadleader", 70, 240, mix((3, 2, 1, 2, 1), (2, 0, 0, 1), (4, 2, 2, 2), (0, 0, 3, 3)), range(340, 344)),
        Scene("yahoo", 60, 60, mix((3, 1, 2, 1, 1), (0, 1, 0, 1), (4, 2, 2, 1), (1, 12, 2, 2)), range(350, 353)),
        Scene(
            "itsyourturn", 120, 200, mix((5, 3, 2, 2, 3), (1, 1, 0, 0), (6, 4, 3, 3), (2, 20, 4, 4)), range(360, 363)
        ),
        Scene("netchess", 80, 180, mix((4, 2, 1, 2, 2), (1, 0, 1, 0), (5, 2, 3, 2), (1, 10, 3, 3)), range(370, 373)),
        Scene("ogs", 70, 150, mix((3, 1, 2, 1, 1), (1, 0, 0, 0), (4, 3, 2, 2), (1, 15, 2, 2)), range(380, 383)),
        Scene("pyramid", 36, 120, mix((2, 1, 1, 1, 1), (0, 0, 0, 0), (2, 1, 1, 1), (0, 0, 2, 1)), range(390, 394)),
        Scene("elo", 220, 80, mix((0, 0, 0, 0, 0), (0, 0, 0, 0), (20, 9, 9, 9), (4, 60, 12, 12)), range(400, 403)),
    ],
}


def simulated(scene: Scene, seed: int) -> tuple[Simulation, Cast]:
    rng = Random(f"cast {seed}")
    people = cast(rng, population(rng, scene.players, scene.days), scene.days, scene.mix)
    simulation = la.simulate(scene.rules, players=people.people, days=scene.days, seed=seed, side_ladders=False)
    return with_traces(simulation, people), people


def outcomes(simulation: Simulation, people: Cast) -> Iterator[tuple[str, str, str, bool]]:
    """By export and story: whether each lead is right (`precision`), and each planted account is found (`recall`).

    With logins, `multi-account` must find second accounts. From games alone, either check must find those that feed.
    """
    planted = {check: simulation.planted.filter(check=check)["players"].to_list() for check in CHECKS}
    held = set(map(frozenset, planted["multi-account"]))
    feeding = {frozenset((person.main, person.name)) for person in people.people if hasattr(person, "main")}
    feeders = {feeder for _, feeder in planted["win-feeding"]}
    for export, columns in EXPORTS.items():
        tables = simulation.tables
        if columns:
            tables = tables | {"logins": tables["logins"].select("player", "at", *columns)}
            checks, true_pairs = CHECKS[:1], held
            wanted = {name for pair in held for name in pair if name in people.owner}
        else:
            tables, checks, true_pairs = {"games": tables["games"]}, CHECKS, held | feeding
            wanted = feeders
        findings = la.audit(la.load(tables), simulation.rules, select=checks).findings
        leads = set(map(frozenset, findings["players"].to_list()))
        for pair in leads:
            yield (
                export,
                max(people.role.get(name, "") for name in pair) or "strangers",
                "precision",
                pair in true_pairs,
            )
        for name in wanted:
            yield export, people.role[name], "recall", any(name in pair for pair in leads & true_pairs)
            yield export, people.role[name], "never feed", name not in feeders


def report(rows: list[tuple[str, str, str, bool]]) -> None:
    results, right = pl.DataFrame(rows, ["export", "story", "measure", "right"], orient="row"), pl.col("right")
    share = pl.format("{} of {}", right.sum(), pl.len())
    tables = {
        "In all": results.group_by("export", "measure").agg(figure=pl.format("{} ({})", right.mean().round(3), share)),
        "Found": results.filter(measure="recall").group_by("export", "story").agg(figure=share),
        "False leads": results.filter(~right, measure="precision").group_by("export", "story").agg(figure=pl.len()),
    }
    with pl.Config(tbl_rows=-1, tbl_hide_dataframe_shape=True, tbl_hide_column_data_types=True, tbl_width_chars=160):
        for title, table in tables.items():
            print(title, table.pivot("export", list(EXPORTS), values="figure").sort(pl.first()), sep="\n")


def by_chance(games: int = 10_000_000, players: int = 100_000) -> None:
    """Each game is between players at most 20 apart in a list. One in ten is short."""
    rng = np.random.default_rng(0)
    one = rng.integers(players, size=games)
    flips = {
        "player1": one,
        "player2": (one + rng.integers(1, 21, size=games)) % players,
        "result": pl.Series(["1-0", "0-1"]).gather(rng.integers(2, size=games)),
        "plies": rng.integers(11, 111, size=games),
    }
    audit = la.audit(la.load(pl.DataFrame(flips)), "leapfrog", select=CHECKS)
    pairs = head_to_head(audit.history)
    one_way = ((pairs.games >= 5) & (pairs.lost.max(axis=0) == pairs.games)).sum()
    print(f"Pairs: {len(pairs.games):,}; one-way over five games or more: {one_way:,}; leads: {len(audit.findings)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=[*SCENES, "chance"])
    part = parser.parse_args().part
    warnings.simplefilter("ignore", la.LadderWarning)
    if part == "chance":
        by_chance()
    else:
        report([row for scene in SCENES[part] for seed in scene.seeds for row in outcomes(*simulated(scene, seed))])


if __name__ == "__main__":
    main()
