"""Turns visits into logins as untidy as a real site's: addresses rotate, ids reset, and some values are missing."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from random import Random
from typing import Literal, NamedTuple

import polars as pl

from ladder_audit.schemas import models
from ladder_audit.simulation.clock import FIRST_DAY

_REMEMBERED, _NO_DEVICE, _RETRIED = 0.15, 0.02, 0.02  # shares of visits
_CARRIERS = (6, 60, 600)  # how many addresses each has
_HOME_ADDRESSES, _VPN_ADDRESSES, _CAFES, _LAB_COMPUTERS, _PHONE_MODELS = 20_000, 4, 30, 8, 3
_STAYS_PUT = timedelta(minutes=15)  # someone who comes back so soon is where they were


class Device(NamedTuple):
    kind: Literal["computer", "tablet", "laptop", "phone", "desk"]
    owner: str  # a person, or for a desk, its place
    number: int = 0


Devices = dict[Device, float]  # each with its share of an account's visits


@dataclass
class Habits:
    """Where an account logs in from. A home is named after someone who lives there."""

    home: str
    devices: Devices
    campus: bool = False
    vpn: bool = False
    replaces: tuple[float, Device] | None = None
    """The day on which a device is given up for a new one."""


def usual_habits(name: str) -> Habits:
    """A home of their own. Most people have a phone and a computer or laptop, and some only one of them."""
    rng = Random(f"habits {name}")
    on_phone = rng.choice((0, 0.2, 0.3, 0.4, 0.5, 0.7, 1))
    devices = {
        Device(rng.choice(("computer", "computer", "laptop")), name): 1 - on_phone,
        Device("phone", name): on_phone,
    }
    return Habits(name, {device: share for device, share in devices.items() if share}, vpn=rng.random() < 0.03)


def logins(seed: int, habits: Mapping[str, Habits], owners: Mapping[str, str], visits: pl.DataFrame) -> pl.DataFrame:
    """`owners` gives the main account behind each second account."""
    rng, network, rows = Random(f"logins {seed}"), _Network(seed), []
    in_use: dict[Device, tuple[str, datetime]] = {}  # who is on it, and until when
    latest: dict[str, tuple[datetime, Device, str]] = {}  # by person: until when, on what, and where
    for player, at, until in visits.select("player", "at", "until").iter_rows():
        own, person, day = habits[player], owners.get(player, player), (at.date() - FIRST_DAY).days
        if person in latest and at - latest[person][0] <= _STAYS_PUT and latest[person][1] in own.devices:
            _, device, place = latest[person]
        else:
            taken = {one for one in own.devices if one in in_use and in_use[one][0] != person and in_use[one][1] > at}
            device = _pick(rng, own, day, taken)
            place = network.place(rng, own, device, day)
        in_use[device], latest[person] = (person, until), (until, device, place)
        if rng.random() >= _REMEMBERED:
            # Addresses are from the range that is kept for documentation.
            address = f"2001:db8:{_digest(place, 2)}::{_digest(place, 4)[4:]}"
            known_as = None if rng.random() < _NO_DEVICE else _digest(network.id(rng, device, day), 6)
            tries = 1 + (rng.random() < _RETRIED)
            rows += [(player, at + timedelta(seconds=5 * turn), address, known_as) for turn in range(tries)]
    schema = {"player": pl.String(), "at": models.TIME, "ip": pl.String(), "device": pl.String()}
    return pl.DataFrame(rows, schema, orient="row").sort("at", "player")


def _pick(rng: Random, habits: Habits, day: int, taken: set[Device]) -> Device:
    """One that nobody else is on, if there is one."""
    free = {device: share for device, share in habits.devices.items() if device not in taken} or habits.devices
    (device,) = rng.choices(list(free), list(free.values()))
    if habits.campus and device.kind == "computer" and rng.random() < 0.2:
        return Device("desk", "campus", rng.randrange(_LAB_COMPUTERS))
    if habits.replaces and day >= habits.replaces[0] and device == habits.replaces[1]:
        return device._replace(number=device.number + 1)
    return device


class _Network:
    """What a site sees of places and devices. Each home and device has quirks of its own."""

    def __init__(self, seed: int) -> None:
        @cache
        def luck(*thing: object) -> float:
            """From 0 to 1, and the same each time that it is asked."""
            return Random(f"{seed} {thing}").random()

        self.luck = luck

    def place(self, rng: Random, habits: Habits, device: Device, day: int) -> str:
        if device.kind == "desk":
            return device.owner
        if habits.vpn:
            return f"vpn {rng.randrange(_VPN_ADDRESSES)}"
        if device.kind == "phone" and rng.random() < 0.5:
            addresses = self._one_of(_CARRIERS, "carrier", device)
            return f"carrier {addresses} {rng.randrange(addresses)}"
        if device.kind == "laptop" and rng.random() < 0.2:
            return f"cafe {int(_CAFES * self.luck('cafe', device, rng.randrange(4)))}"
        if habits.campus:
            return "campus"
        lease = self._period((1, 7, 30, 30, 365), day, "lease", habits.home)
        return f"home {int(_HOME_ADDRESSES * self.luck('address', habits.home, lease))}"

    def id(self, rng: Random, device: Device, day: int) -> str:
        quirk = self.luck("quirk", device)
        if quirk < 0.02:  # private browsing
            return str(rng.random())
        if quirk < 0.06 and device.kind == "phone":  # a fingerprint, which all phones of its model have
            return f"model {self._one_of(tuple(range(_PHONE_MODELS)), 'model', device)}"
        browser = quirk < 0.06 and rng.random() < 0.2
        return f"{device} {browser} {self._period((10, 30, 90, 365, 365), day, 'cookie', device)}"

    def _one_of(self, choices: tuple[int, ...], *thing: object) -> int:
        return choices[int(len(choices) * self.luck(*thing))]

    def _period(self, lengths: tuple[int, ...], day: int, *thing: object) -> int:
        """Which period a day is in, for something that is renewed after one of these numbers of days."""
        return int(day / self._one_of(lengths, *thing) + self.luck("since", *thing))


def _digest(words: str, size: int) -> str:
    return hashlib.blake2b(words.encode(), digest_size=size).hexdigest()
