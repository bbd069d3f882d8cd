"""`Cast`: the people in a simulation, and the means to add accounts beside them."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from ladder_audit.errors import LadderError
from ladder_audit.simulation.accounts.logins import Devices, Habits, usual_habits
from ladder_audit.simulation.people import Person, invent_names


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

    def borrowing(self, name: str, lender: Person, share: float) -> Devices:
        """Devices of their own, and for a share of visits, the first of the lender's."""
        own = {device: usual * (1 - share) for device, usual in usual_habits(name).devices.items()}
        return own | ({next(iter(self.habits[lender.name].devices)): share} if share else {})

    def like(self, person: Person, other: Person) -> Person:
        """Keeping the same hours, and on the ladder by the middle of the history."""
        person.skill, person.hour, person.hour_spread = other.skill, other.hour, other.hour_spread
        person.joins = self.rng.uniform(other.joins, self.days / 2) if other.joins or self.rng.random() < 0.7 else 0
        return person

    def name(self, wanted: str | None = None) -> str:
        """The one that is wanted, if it is free; or else a new one."""
        return wanted if wanted and wanted not in self.habits else invent_names(self.rng, 1, self.habits)[0]

    def add(self, person: Person, role: str, habits: Habits | None = None, owner: Person | None = None) -> None:
        """By default a second account has its owner's home and devices, and anyone else has their own."""
        usual = replace(self.habits[owner.name]) if owner else usual_habits(person.name)
        self.people.append(person)
        self.habits[person.name], self.role[person.name] = habits or usual, role
        if owner:
            self.owner[person.name] = owner.name
