"""Adds second accounts and win feeders to a simulation's people, and the innocent people who look like them."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from random import Random

from ladder_audit.errors import LadderError
from ladder_audit.simulation.accounts.fixers import BriefFeeder, Feeder, Quitter, Trader
from ladder_audit.simulation.accounts.logins import Device, Devices, Habits, usual_habits
from ladder_audit.simulation.people import Person, invent_names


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


class Cast:
    """Everyone in a simulation, with where they log in from and the part that each added account plays."""

    def __init__(self, rng: Random, people: Sequence[Person], days: int) -> None:
        self.rng, self.days, self.people = rng, days, list(people)
        self.habits = {person.name: usual_habits(person.name) for person in people}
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
        self._add(second, "second account", owner=main)
        self.as_faults.append(second.name)

    def plain_feeder(self, main: Person) -> None:
        feeder = BriefFeeder(self._name(), main.skill, main=main.name, appetite=6, rivals=[main.name], loyalty=1)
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
        self._add(second, "careless", owner=main)

    def careful(self, main: Person) -> None:
        rng, name = self.rng, self._name()
        second = self._feeder(name, main, haste=rng.uniform(0.1, 0.7))
        second.throws, second.loyalty, second.only_rivals = rng.uniform(0.8, 1), rng.uniform(0.4, 0.8), False
        second.follows, second.follow_rate = main.name, rng.uniform(0.1, 0.5)
        second.visits_a_day = rng.uniform(0.2, 0.8)
        slips = rng.choice((0, 0.02, 0.06))
        habits = Habits(main.name, self._borrowing(name, main, slips), vpn=rng.random() < 0.5)
        self._add(second, "careful", habits, owner=main)

    def alternate(self, main: Person) -> None:
        second, days = self._quiet_second(main), self.rng.sample(range(7), 7)
        second.weekdays, main.weekdays = days[:3], days[3:]
        self._add(second, "other days", owner=main)

    def shadow(self, main: Person) -> None:
        second = self._quiet_second(main)
        second.visits_a_day, second.follows, second.follow_minutes = 0, main.name, (40, 100)
        second.follow_rate = self.rng.uniform(0.2, 0.7)
        self._add(second, "an hour later", owner=main)

    def returner(self, main: Person) -> None:
        second = self._quiet_second(main)
        main.leaves = self.rng.uniform(0.35, 0.6) * self.days
        second.joins = main.leaves + self.rng.uniform(0, 0.2) * self.days
        self._add(second, "returned", owner=main)

    def ring(self, main: Person) -> None:
        own = self.rng.random() < 0.5
        for _ in range(self.rng.randint(3, 5)):
            self.careless(main, always_feeds=True) if own else self.friend(main)
            self.role[self.people[-1].name] = "ring of accounts" if own else "ring of friends"

    def friend(self, main: Person) -> None:
        feeder = self._feeder(self._name(), main, haste=self.rng.uniform(0.4, 1))
        feeder.visits_a_day = self.rng.uniform(0.6, 1.5)
        self._add(feeder, "friend")

    def trader(self, main: Person) -> None:
        rng = self.rng
        trader = Trader(self._name(), main=main.name, throws=rng.uniform(0.8, 1), haste=rng.uniform(0.8, 1))
        trader.rivals, trader.loyalty = [main.name], rng.uniform(0.3, 1)
        self._add(self._like(trader, main), "trader")

    def favor(self, main: Person) -> None:
        rng = self.rng
        for _ in range(rng.randint(3, 6)):
            friend = BriefFeeder(self._name(), main=main.name, haste=rng.uniform(0.6, 1), rivals=[main.name])
            friend.to_give, friend.plays_on = rng.randint(3, 5), True
            self._add(self._like(friend, main), "ring of regulars")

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
            self._add(person, "household", Habits(first.name, self._borrowing(name, first, borrow_share)))
            names.append(name)

    def family(self, first: Person) -> None:
        rng, computer = self.rng, Device("computer", first.name)
        shared = {computer: 0.7} | ({Device("tablet", first.name): 0.3} if rng.random() < 0.15 else {})

        def habits(name: str) -> Habits:
            return Habits(first.name, shared | ({Device("phone", name): 0.4} if rng.random() < 0.6 else {}))

        self.habits[first.name] = habits(first.name)
        for _ in range(rng.choice((1, 1, 2))):
            person = self._companion(first, rng.uniform(0.1, 0.4), (10, 60))
            self._add(person, "family", habits(person.name))

    def couple(self, first: Person) -> None:
        rng, person = self.rng, self._companion(first, self.rng.uniform(0.3, 0.8), (-5, 5))
        computer, slips = {Device("computer", first.name): rng.choice((0.1, 0.5))}, rng.choice((0.001, 0.04))
        phones = Device("phone", first.name), Device("phone", person.name)
        self.habits[first.name] = Habits(first.name, computer | {phones[0]: 0.7, phones[1]: slips})
        self._add(person, "couple", Habits(first.name, computer | {phones[0]: slips, phones[1]: 0.7}))

    def heir(self, giver: Person) -> None:
        rng, name, day = self.rng, self._name(), self.rng.uniform(0.35, 0.6) * self.days
        person = Person(name, rng.gauss(1450, 220), rng.uniform(8, 22), joins=day + rng.uniform(1, 10))
        device, sold, habits = rng.choice(list(self.habits[giver.name].devices)), rng.random() < 0.5, usual_habits(name)
        self.habits[giver.name].replaces = day, device
        giver.leaves = day if rng.random() < 0.3 else None
        habits.devices = {own: share for own, share in habits.devices.items() if own.kind != device.kind} | {
            device: 0.6
        }
        habits.home = name if sold else giver.name
        self._add(person, "bought a device" if sold else "was handed a device", habits)

    def office(self) -> None:
        """Colleagues who play at lunch. In half of the offices, they sit at whichever desk is free."""
        rng, names = self.rng, []
        size, hot_desks = rng.randint(3, 9), rng.random() < 0.5
        for number in range(size):
            names.append(name := self._name())
            desks = range(size // 2 + 1) if hot_desks else [number]
            habits = usual_habits(name)
            habits.devices |= {Device("desk", f"office of {names[0]}", desk): 2 / len(desks) for desk in desks}
            person = Person(name, rng.gauss(1500, 180), 12.5, 1, 1.2, rivals=names[:-1], loyalty=rng.uniform(0, 0.4))
            self._add(person, "office", habits)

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

    def _quiet_second(self, main: Person) -> Person:
        """It never plays its owner."""
        return self._like(Person(self._name(), avoids=[main.name], vacations=main.vacations), main)

    def _companion(self, first: Person, follow_rate: float, minutes: tuple[float, float]) -> Person:
        """Someone in the same home, who often comes after them, and may play them."""
        person = self._like(Person(self._name(), visits_a_day=self.rng.uniform(0.6, 2)), first)
        person.skill, person.vacations = self.rng.gauss(1450, 220), first.vacations
        person.rivals, person.loyalty = [first.name], self.rng.choice((0, 0.1, 0.3))
        person.follows, person.follow_rate, person.follow_minutes = first.name, follow_rate, minutes
        return person

    def _borrowing(self, name: str, lender: Person, share: float) -> Devices:
        """Devices of their own, and for a share of visits, the first of the lender's."""
        own = {device: usual * (1 - share) for device, usual in usual_habits(name).devices.items()}
        return own | ({next(iter(self.habits[lender.name].devices)): share} if share else {})

    def _like(self, person: Person, other: Person) -> Person:
        """Keeping the same hours, and on the ladder by the middle of the history."""
        person.skill, person.hour, person.hour_spread = other.skill, other.hour, other.hour_spread
        person.joins = self.rng.uniform(other.joins, self.days / 2) if other.joins or self.rng.random() < 0.7 else 0
        return person

    def _name(self, wanted: str | None = None) -> str:
        taken = self.habits
        return wanted if wanted and wanted not in taken else invent_names(self.rng, 1, taken)[0]

    def _add(self, person: Person, role: str, habits: Habits | None = None, owner: Person | None = None) -> None:
        """By default a second account has its owner's home and devices, and anyone else has their own."""
        usual = replace(self.habits[owner.name]) if owner else usual_habits(person.name)
        self.people.append(person)
        self.habits[person.name], self.role[person.name] = habits or usual, role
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
        (mix.alternates, casting.alternate),
        (mix.shadows, casting.shadow),
        (mix.returners, casting.returner),
        (mix.traders, casting.trader),
        (mix.favors, casting.favor),
        (mix.families, casting.family),
        (mix.heirs, casting.heir),
        (mix.couples, casting.couple),
    ):
        for _ in range(times):
            add_to(casting.someone())
    for _ in range(mix.quitters):
        casting.quitter()
    for _ in range(mix.offices):
        casting.office()
    for person in rng.sample(people, min(mix.campus, len(people))):
        home = casting.habits[person.name].home
        for habits in casting.habits.values():
            habits.campus |= habits.home == home
    return casting
