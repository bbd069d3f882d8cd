"""Makes up the `logins` table: the address and device of each simulated visit."""

import hashlib
from datetime import datetime
from random import Random

import polars as pl

from ladder_audit.schemas import models
from ladder_audit.simulation.accounts.casting import Cast, Habits

_REMEMBERED = 0.15  # of visits, which need no login
_CARRIER_ADDRESSES, _VPN_ADDRESSES, _LAB_COMPUTERS = 6, 4, 8
_LEASE_DAYS = 30  # after which a home gets a new address


def logins(rng: Random, cast: Cast, sessions: pl.DataFrame) -> pl.DataFrame:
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
