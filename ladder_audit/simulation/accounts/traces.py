"""Adds to a finished simulation what its second accounts and feeders did, and everyone's logins."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from itertools import combinations
from random import Random

import polars as pl

from ladder_audit.schemas import models
from ladder_audit.simulation.accounts.casting import Cast, Feeder, Habits
from ladder_audit.simulation.result import Simulation

_REMEMBERED = 0.15  # of visits, which need no login
_CARRIER_ADDRESSES, _VPN_ADDRESSES, _LAB_COMPUTERS = 6, 4, 8
_LEASE_DAYS = 30  # after which a home gets a new address
_LEAST_FED = 3  # wins, below which a would-be feeder is not listed


def with_traces(simulation: Simulation, people: Cast) -> Simulation:
    """Add a logins table to a simulation of `people.people`, and list their second accounts and feeding as planted."""
    found = pl.DataFrame(list(_planted_rows(people, simulation.tables)), simulation.planted.schema)
    logins = _logins(Random(f"logins {simulation.seed}"), people, simulation.sessions)
    return replace(simulation, tables=simulation.tables | {"logins": logins}, planted=simulation.planted.vstack(found))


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


def _logins(rng: Random, cast: Cast, sessions: pl.DataFrame) -> pl.DataFrame:
    """The address and device of each visit."""
    rows = []
    in_use: dict[str, tuple[str, datetime]] = {}  # by device: who is on it, and until when
    on_phone = {name: rng.choice((0, 0.2, 0.5)) for name in cast.habits}
    uses_vpn = {name: rng.random() < 0.03 for name in cast.habits}
    for player, at, until in sessions.select("player", "at", "until").iter_rows():
        habits, person = cast.habits[player], cast.owner.get(player, player)
        place, device = _whereabouts(rng, habits, at, on_phone[habits.own_devices])
        user, busy_until = in_use.get(device, (person, at))
        if user != person and busy_until > at:
            device = f"phone of {habits.own_devices}"
        in_use[device] = (person, until)
        if habits.vpn or uses_vpn[habits.own_devices]:
            place = f"vpn {rng.randrange(_VPN_ADDRESSES)}"
        if rng.random() >= _REMEMBERED:
            # Addresses are from the range that is kept for documentation.
            rows.append((player, at, f"2001:db8:{_digest(place, 2)}::{_digest(place, 4)[4:]}", _digest(device, 6)))
    schema = {"player": pl.String(), "at": models.TIME, "ip": pl.String(), "device": pl.String()}
    return pl.DataFrame(rows, schema, orient="row")


def _whereabouts(rng: Random, habits: Habits, at: datetime, on_phone: float) -> tuple[str, str]:
    home = "campus" if habits.campus else f"home of {habits.home} {at.toordinal() // _LEASE_DAYS}"
    if habits.borrows and rng.random() < habits.borrow_share:
        return home, f"computer of {habits.borrows}"
    if rng.random() < on_phone:
        place = home if rng.random() < 0.5 else f"carrier {rng.randrange(_CARRIER_ADDRESSES)}"
        return place, f"phone of {habits.own_devices}"
    if habits.campus and rng.random() < 0.2:
        return home, f"lab {rng.randrange(_LAB_COMPUTERS)}"
    return home, f"computer of {habits.own_devices}"


def _digest(words: str, size: int) -> str:
    return hashlib.blake2b(words.encode(), digest_size=size).hexdigest()
