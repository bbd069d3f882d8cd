"""The parts of innocent people who look like second accounts or feeders."""

from ladder_audit.simulation.accounts.casting import Cast
from ladder_audit.simulation.accounts.fixers import Quitter
from ladder_audit.simulation.accounts.logins import Device, Habits, usual_habits
from ladder_audit.simulation.people import Person


def household(cast: Cast, first: Person) -> None:
    rng, names = cast.rng, [first.name]
    # Most homes have a device each, some share a computer at times, and a few have little else.
    borrow_share = rng.choices((0, rng.uniform(0.1, 0.4), 0.9), (6, 3, 1))[0]
    surname, together = rng.random() < 0.4, rng.random() < 0.5
    for _ in range(rng.choice((1, 1, 2))):
        name = cast.name(rng.choice(("jo", "sam", "kit", "max", "lee")) + first.name if surname else None)
        person = cast.like(Person(name), first)
        person.skill, person.vacations = rng.gauss(1450, 220), first.vacations
        person.joins = first.joins if together else person.joins
        person.rivals, person.loyalty = list(names), rng.uniform(0, 0.5)
        person.follows, person.follow_rate = first.name, rng.uniform(0, 0.25)
        cast.add(person, "household", Habits(first.name, cast.borrowing(name, first, borrow_share)))
        names.append(name)


def family(cast: Cast, first: Person) -> None:
    rng, computer = cast.rng, Device("computer", first.name)
    shared = {computer: 0.7} | ({Device("tablet", first.name): 0.3} if rng.random() < 0.15 else {})

    def habits(name: str) -> Habits:
        return Habits(first.name, shared | ({Device("phone", name): 0.4} if rng.random() < 0.6 else {}))

    cast.habits[first.name] = habits(first.name)
    for _ in range(rng.choice((1, 1, 2))):
        person = _companion(cast, first, rng.uniform(0.1, 0.4), (10, 60))
        cast.add(person, "family", habits(person.name))


def couple(cast: Cast, first: Person) -> None:
    rng, person = cast.rng, _companion(cast, first, cast.rng.uniform(0.3, 0.8), (-5, 5))
    computer, slips = {Device("computer", first.name): rng.choice((0.1, 0.5))}, rng.choice((0.001, 0.04))
    phones = Device("phone", first.name), Device("phone", person.name)
    cast.habits[first.name] = Habits(first.name, computer | {phones[0]: 0.7, phones[1]: slips})
    cast.add(person, "couple", Habits(first.name, computer | {phones[0]: slips, phones[1]: 0.7}))


def heir(cast: Cast, giver: Person) -> None:
    rng, name, day = cast.rng, cast.name(), cast.rng.uniform(0.35, 0.6) * cast.days
    person = Person(name, rng.gauss(1450, 220), rng.uniform(8, 22), joins=day + rng.uniform(1, 10))
    device, sold, habits = rng.choice(list(cast.habits[giver.name].devices)), rng.random() < 0.5, usual_habits(name)
    cast.habits[giver.name].replaces = day, device
    giver.leaves = day if rng.random() < 0.3 else None
    others = {own: share for own, share in habits.devices.items() if own.kind != device.kind}
    habits.devices = others | {device: 0.6}
    habits.home = name if sold else giver.name
    cast.add(person, "bought a device" if sold else "was handed a device", habits)


def office(cast: Cast) -> None:
    """Colleagues who play at lunch. In half of the offices, they sit at whichever desk is free."""
    rng, names = cast.rng, []
    size, hot_desks = rng.randint(3, 9), rng.random() < 0.5
    for number in range(size):
        names.append(name := cast.name())
        desks = range(size // 2 + 1) if hot_desks else [number]
        habits = usual_habits(name)
        habits.devices |= {Device("desk", f"office of {names[0]}", desk): 2 / len(desks) for desk in desks}
        person = Person(name, rng.gauss(1500, 180), 12.5, 1, 1.2, rivals=names[:-1], loyalty=rng.uniform(0, 0.4))
        cast.add(person, "office", habits)


def rival(cast: Cast, first: Person) -> None:
    rng, name = cast.rng, cast.name()
    person = cast.like(Person(name), first)
    person.skill = rng.gauss(first.skill, 150)
    person.rivals, person.loyalty, person.only_rivals = [first.name], rng.uniform(0.6, 1), rng.random() < 0.4
    person.follows, person.follow_rate = first.name, rng.uniform(0, 0.2)
    first.rivals, first.loyalty = [name], rng.uniform(0.3, 0.8)
    cast.add(person, "rival")


def quitter(cast: Cast) -> None:
    rng, name = cast.rng, cast.name()
    person = Quitter(name, skill=rng.gauss(1150, 100), hour=rng.uniform(8, 22))
    if rng.random() < 0.3:  # has a favorite opponent, and keeps losing to them
        person.rivals, person.loyalty = [rng.choice(cast.people).name], rng.uniform(0.2, 0.5)
    cast.add(person, "quitter")


def _companion(cast: Cast, first: Person, follow_rate: float, minutes: tuple[float, float]) -> Person:
    """Someone in the same home, who often comes after them, and may play them."""
    person = cast.like(Person(cast.name(), visits_a_day=cast.rng.uniform(0.6, 2)), first)
    person.skill, person.vacations = cast.rng.gauss(1450, 220), first.vacations
    person.rivals, person.loyalty = [first.name], cast.rng.choice((0, 0.1, 0.3))
    person.follows, person.follow_rate, person.follow_minutes = first.name, follow_rate, minutes
    return person
