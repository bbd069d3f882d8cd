"""Adds second accounts and win feeders to a simulation's people, and the innocent people who look like them."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from random import Random

from ladder_audit.errors import LadderError
from ladder_audit.simulation.people import Outcome, Person, by_skill, invent_names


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


@dataclass(eq=False)
class Feeder(Person):
    main: str = ""
    throws: float = 1
    """The share of games against `main` that are lost on purpose."""
    haste: float = 1
    """The share of those that are over in a few moves."""

    def decide(self, rng: Random, opponent: Person) -> Outcome | None:
        if opponent.name != self.main or rng.random() >= self.throws:
            return None
        if rng.random() >= self.haste:
            return Outcome(self.main, rng.randint(22, 50), rng.choice(("resign", "normal")))
        return Outcome(self.main, rng.randint(2, 16), "timeout" if rng.random() < 0.15 else "resign")


@dataclass(eq=False)
class PlainFeeder(Feeder):
    """Seeks out the main account until it has given enough."""

    to_give: int = 10

    def decide(self, rng: Random, opponent: Person) -> Outcome | None:
        self.to_give -= opponent.name == self.main
        if self.to_give <= 0:
            self.appetite = 0
        return super().decide(rng, opponent)


@dataclass(eq=False)
class Quitter(Person):
    def decide(self, rng: Random, opponent: Person) -> Outcome | None:
        if isinstance(opponent, Feeder) and opponent.main == self.name:
            return None
        outcome = by_skill(rng, self, opponent)
        gives_up = outcome.winner == opponent.name and rng.random() < 0.7
        return Outcome(opponent.name, rng.randint(5, 20), "resign") if gives_up else outcome


@dataclass
class Habits:
    """Where an account logs in from. Each place and device is named after whoever it belongs to."""

    home: str
    own_devices: str
    campus: bool = False
    vpn: bool = False
    borrows: str | None = None
    """Another's computer, used for `borrow_share` of logins unless they are on it."""
    borrow_share: float = 0


class Cast:
    """Everyone in a simulation, with where they log in from and the part that each added account plays."""

    def __init__(self, rng: Random, people: Sequence[Person], days: int) -> None:
        self.rng, self.days, self.people = rng, days, list(people)
        self.habits = {person.name: Habits(person.name, person.name) for person in people}
        self.owner: dict[str, str] = {}  # the main account behind each second account
        self.role: dict[str, str] = {}
        self.as_faults: list[str] = []  # the accounts that were added to plant a fault, and not for the mix
        stayers = [person for person in people if person.leaves is None and person.joins < days / 4]
        self.free = rng.sample(stayers, len(stayers))  # those who could still be given a part

    def someone(self, *, weakest: bool = False) -> Person:
        if not self.free:
            raise LadderError("there are too few players for so many second accounts and look-alikes. Give more.")
        chosen = min(self.free, key=lambda person: person.skill) if weakest else self.free[-1]
        self.free.remove(chosen)
        return chosen

    def plain_second(self, main: Person) -> None:
        second = Person(self._name(), main.skill, visits_a_day=0, joins=main.joins, vacations=main.vacations)
        second.follows, second.follow_rate, second.only_rivals = main.name, 0.9, True
        self._add(second, "second account", Habits(main.name, main.name), owner=main)
        self.as_faults.append(second.name)

    def plain_feeder(self, main: Person) -> None:
        feeder = PlainFeeder(self._name(), main.skill, main=main.name, appetite=6, rivals=[main.name], loyalty=1)
        feeder.only_rivals = True
        self._add(feeder, "feeder")
        self.as_faults.append(feeder.name)

    def careless(self, main: Person, *, always_feeds: bool = False) -> None:
        rng = self.rng
        feeds = always_feeds or rng.random() < 0.7
        name = self._name(main.name + rng.choice(("2", "_2", "99", "_alt")) if rng.random() < 0.35 else None)
        second = self._feeder(name, main, haste=rng.uniform(0.6, 1)) if feeds else self._like(Person(name), main)
        second.follows, second.follow_rate = main.name, rng.uniform(0.3, 0.8)
        second.visits_a_day = rng.uniform(0.1, 0.6)
        second.vacations = main.vacations if rng.random() < 0.7 else ()
        self._add(second, "careless", Habits(main.name, main.name), owner=main)

    def careful(self, main: Person) -> None:
        rng, name = self.rng, self._name()
        second = self._feeder(name, main, haste=rng.uniform(0.1, 0.7))
        second.throws, second.loyalty, second.only_rivals = rng.uniform(0.8, 1), rng.uniform(0.4, 0.8), False
        second.follows, second.follow_rate = main.name, rng.uniform(0.1, 0.5)
        second.visits_a_day = rng.uniform(0.2, 0.8)
        slips = rng.choice((0, 0.02, 0.06))
        self._add(second, "careful", Habits(main.name, name, False, rng.random() < 0.5, main.name, slips), owner=main)

    def ring(self, main: Person) -> None:
        own = self.rng.random() < 0.5
        for _ in range(self.rng.randint(3, 5)):
            self.careless(main, always_feeds=True) if own else self.friend(main)
            self.role[self.people[-1].name] = "ring of accounts" if own else "ring of friends"

    def friend(self, main: Person) -> None:
        feeder = self._feeder(self._name(), main, haste=self.rng.uniform(0.4, 1))
        feeder.visits_a_day = self.rng.uniform(0.6, 1.5)
        self._add(feeder, "friend")

    def household(self, first: Person) -> None:
        rng, names = self.rng, [first.name]
        # Most homes have a device each, some share a computer at times, and a few have little else.
        borrow_share = rng.choices((0, rng.uniform(0.1, 0.4), 0.9), (6, 3, 1))[0]
        surname, together = rng.random() < 0.4, rng.random() < 0.5
        for _ in range(rng.choice((1, 1, 2))):
            name = self._name(rng.choice(("jo", "sam", "kit", "max", "lee")) + first.name if surname else None)
            person = self._like(Person(name), first)
            person.skill, person.vacations = rng.gauss(1450, 220), first.vacations
            person.joins = first.joins if together else person.joins
            person.rivals, person.loyalty = list(names), rng.uniform(0, 0.5)
            person.follows, person.follow_rate = first.name, rng.uniform(0, 0.25)
            self._add(person, "household", Habits(first.name, name, borrows=first.name, borrow_share=borrow_share))
            names.append(name)

    def rival(self, first: Person) -> None:
        rng, name = self.rng, self._name()
        person = self._like(Person(name), first)
        person.skill = rng.gauss(first.skill, 150)
        person.rivals, person.loyalty, person.only_rivals = [first.name], rng.uniform(0.6, 1), rng.random() < 0.4
        person.follows, person.follow_rate = first.name, rng.uniform(0, 0.2)
        first.rivals, first.loyalty = [name], rng.uniform(0.3, 0.8)
        self._add(person, "rival")

    def quitter(self) -> None:
        rng, name = self.rng, self._name()
        person = Quitter(name, skill=rng.gauss(1150, 100), hour=rng.uniform(8, 22))
        if rng.random() < 0.3:  # has a favorite opponent, and keeps losing to them
            person.rivals, person.loyalty = [rng.choice(self.people).name], rng.uniform(0.2, 0.5)
        self._add(person, "quitter")

    def _feeder(self, name: str, main: Person, *, haste: float) -> Feeder:
        rng = self.rng
        feeder = Feeder(name, main=main.name, haste=haste, rivals=[main.name], loyalty=rng.uniform(0.7, 1))
        feeder.only_rivals = rng.random() < 0.6
        self._like(feeder, main)
        return feeder

    def _like(self, person: Person, other: Person) -> Person:
        """Keeping the same hours, and on the ladder by the middle of the history."""
        person.skill, person.hour, person.hour_spread = other.skill, other.hour, other.hour_spread
        person.joins = self.rng.uniform(other.joins, self.days / 2) if other.joins or self.rng.random() < 0.7 else 0
        return person

    def _name(self, wanted: str | None = None) -> str:
        taken = self.habits
        return wanted if wanted and wanted not in taken else invent_names(self.rng, 1, taken)[0]

    def _add(self, person: Person, role: str, habits: Habits | None = None, owner: Person | None = None) -> None:
        """By default they have a home and devices of their own."""
        self.people.append(person)
        self.habits[person.name], self.role[person.name] = habits or Habits(person.name, person.name), role
        if owner:
            self.owner[person.name] = owner.name


def cast(rng: Random, people: Sequence[Person], days: int, mix: Mix, *, seconds: int = 0, feeders: int = 0) -> Cast:
    """Give some of `people` a part, and add the accounts that go with it. Nobody gets two parts.

    `seconds` and `feeders` are planted faults, which hide nothing.
    """
    people = [copy(person) for person in people]
    casting = Cast(rng, people, days)
    for _ in range(feeders):
        # A feeder sinks to the bottom, and under a range of challenges can reach only those who are near it.
        casting.plain_feeder(casting.someone(weakest=True))
    for times, add_to in (
        (seconds, casting.plain_second),
        (mix.careless, casting.careless),
        (mix.careful, casting.careful),
        (mix.rings, casting.ring),
        (mix.friends, casting.friend),
        (mix.households, casting.household),
        (mix.rivals, casting.rival),
    ):
        for _ in range(times):
            add_to(casting.someone())
    for _ in range(mix.quitters):
        casting.quitter()
    for person in rng.sample(people, min(mix.campus, len(people))):
        home = casting.habits[person.name].home
        for habits in casting.habits.values():
            habits.campus |= habits.home == home
    return casting
