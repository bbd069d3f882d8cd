"""Adds to a finished simulation what its second accounts and feeders did, and everyone's logins."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations

import polars as pl

from ladder_audit.schemas import models
from ladder_audit.simulation.accounts.casting import Cast
from ladder_audit.simulation.accounts.fixers import Feeder
from ladder_audit.simulation.accounts.logins import logins
from ladder_audit.simulation.result import Simulation

_LEAST_FED = 3  # wins, below which a would-be feeder is not listed


def with_traces(simulation: Simulation, people: Cast) -> Simulation:
    """Add a logins table to a simulation of `people.people`, and list their second accounts and feeding as planted."""
    found = pl.DataFrame(list(_planted_rows(people, simulation.tables)), simulation.planted.schema)
    tables = simulation.tables | {"logins": logins(simulation.seed, people.habits, people.owner, simulation.sessions)}
    return replace(simulation, tables=tables, planted=simulation.planted.vstack(found))


def _planted_rows(cast: Cast, tables: Mapping[str, pl.DataFrame]) -> Iterator[dict[str, object]]:
    """A row for each two accounts of one person on a ladder, and each feeder that gave enough wins."""
    log = {
        name: rows if "ladder" in rows.columns else rows.with_columns(ladder=pl.lit(models.DEFAULT_LADDER))
        for name, rows in tables.items()
    }
    for (ladder,), own in log["games"].group_by("ladder", maintain_order=True):
        present = {*own["player1"], *own["player2"]}
        if "events" in log:
            present.update(log["events"].filter(ladder=ladder, kind="join")["player"])
        if "players" in log and "rank" in log["players"].columns:
            present.update(log["players"].filter(ladder=ladder).drop_nulls("rank")["player"])
        for main in dict.fromkeys(cast.owner.values()):
            held = [main, *(second for second, owner in cast.owner.items() if owner == main)]
            for pair in combinations([name for name in held if name in present], 2):
                note = cast.role[pair[1]] if pair[0] == main else "side effect: both have the same owner"
                yield {"check": "multi-account", "ladder": ladder, "players": list(pair), "games": [], "note": note}
        for feeder in (person for person in cast.people if isinstance(person, Feeder)):
            main, players = feeder.main, [feeder.main, feeder.name]
            winner = pl.when(result=models.FIRST_WINS).then("player1").when(result=models.SECOND_WINS).then("player2")
            handed = own.filter(pl.col("player1").is_in(players), pl.col("player2").is_in(players), winner == main)
            if handed.height >= _LEAST_FED:
                row = {"check": "win-feeding", "ladder": ladder, "players": players, "note": cast.role[feeder.name]}
                yield row | {"games": handed["game_id"].to_list(), "at": handed["ended_at"].max()}
