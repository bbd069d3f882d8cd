"""Adds to a simulation's people its second accounts and feeders, and innocent people who look like them."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from random import Random

from ladder_audit.simulation.accounts import guilty, innocent
from ladder_audit.simulation.accounts.casting import Cast
from ladder_audit.simulation.people import Person


@dataclass(frozen=True)
class Mix:
    """How many of each kind to add to a population, or to make of its people."""

    careless: int = 0
    """Second accounts on their owner's devices. Most of them feed."""
    careful: int = 0
    """Second accounts on another device, and half of them behind a VPN, which feed with some restraint."""
    rings: int = 0
    """Players with three to five feeders, who are either all their own accounts or all friends."""
    friends: int = 0
    """People who hand wins to a friend."""
    households: int = 0
    campus: int = 0
    """People behind one address, who sometimes use its shared computers."""
    rivals: int = 0
    """Pairs who mostly play each other."""
    quitters: int = 0
    """Weak players who resign early against everyone."""
    alternates: int = 0
    """Second accounts that their owner uses on other days of the week. They never feed."""
    shadows: int = 0
    """Second accounts that their owner uses about an hour later. They never feed."""
    returners: int = 0
    """Players who retire, and come back under a new name."""
    traders: int = 0
    """Pairs who take turns to lose at once."""
    favors: int = 0
    """Players to whom three to six regulars each give a few games."""
    families: int = 0
    """People who take turns at one computer."""
    heirs: int = 0
    """Newcomers with a device that a player sold or handed down."""
    offices: int = 0
    couples: int = 0
    """Pairs who log in together."""


def cast(rng: Random, people: Sequence[Person], days: int, mix: Mix, *, seconds: int = 0, feeders: int = 0) -> Cast:
    """Give some of `people` a part, and add the accounts that go with it. Nobody gets two parts.

    `seconds` and `feeders` are planted faults, which hide nothing.
    """
    people = [copy(person) for person in people]
    casting = Cast(rng, people, days)
    for _ in range(feeders):
        # A feeder sinks to the bottom, and under a range of challenges can reach only those who are near it.
        guilty.plain_feeder(casting, casting.someone(weakest=True))
    for times, add_to in (
        (seconds, guilty.plain_second),
        (mix.careless, guilty.careless),
        (mix.careful, guilty.careful),
        (mix.rings, guilty.ring),
        (mix.friends, guilty.friend),
        (mix.households, innocent.household),
        (mix.rivals, innocent.rival),
        (mix.alternates, guilty.alternate),
        (mix.shadows, guilty.shadow),
        (mix.returners, guilty.returner),
        (mix.traders, guilty.trader),
        (mix.favors, guilty.favor),
        (mix.families, innocent.family),
        (mix.heirs, innocent.heir),
        (mix.couples, innocent.couple),
    ):
        for _ in range(times):
            add_to(casting, casting.someone())
    for _ in range(mix.quitters):
        innocent.quitter(casting)
    for _ in range(mix.offices):
        innocent.office(casting)
    for person in rng.sample(people, min(mix.campus, len(people))):
        home = casting.habits[person.name].home
        for habits in casting.habits.values():
            habits.campus |= habits.home == home
    return casting
