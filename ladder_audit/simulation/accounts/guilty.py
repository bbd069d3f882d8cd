"""The parts of those who hold second accounts or hand over wins. Each adds accounts beside a `main` one."""

from ladder_audit.simulation.accounts.casting import Cast
from ladder_audit.simulation.accounts.fixers import BriefFeeder, Feeder, Trader
from ladder_audit.simulation.accounts.logins import Habits
from ladder_audit.simulation.people import Person


def plain_second(cast: Cast, main: Person) -> None:
    second = Person(cast.name(), main.skill, visits_a_day=0, joins=main.joins, vacations=main.vacations)
    second.follows, second.follow_rate, second.only_rivals = main.name, 0.9, True
    cast.add(second, "second account", owner=main)
    cast.as_faults.append(second.name)


def plain_feeder(cast: Cast, main: Person) -> None:
    feeder = BriefFeeder(cast.name(), main.skill, main=main.name, appetite=6, rivals=[main.name], loyalty=1)
    feeder.only_rivals = True
    cast.add(feeder, "feeder")
    cast.as_faults.append(feeder.name)


def careless(cast: Cast, main: Person, *, always_feeds: bool = False) -> None:
    rng = cast.rng
    feeds = always_feeds or rng.random() < 0.7
    name = cast.name(main.name + rng.choice(("2", "_2", "99", "_alt")) if rng.random() < 0.35 else None)
    second = _feeder(cast, name, main, haste=rng.uniform(0.6, 1)) if feeds else cast.like(Person(name), main)
    second.follows, second.follow_rate = main.name, rng.uniform(0.3, 0.8)
    second.visits_a_day = rng.uniform(0.1, 0.6)
    second.vacations = main.vacations if rng.random() < 0.7 else ()
    cast.add(second, "careless", owner=main)


def careful(cast: Cast, main: Person) -> None:
    rng, name = cast.rng, cast.name()
    second = _feeder(cast, name, main, haste=rng.uniform(0.1, 0.7))
    second.throws, second.loyalty, second.only_rivals = rng.uniform(0.8, 1), rng.uniform(0.4, 0.8), False
    second.follows, second.follow_rate = main.name, rng.uniform(0.1, 0.5)
    second.visits_a_day = rng.uniform(0.2, 0.8)
    slips = rng.choice((0, 0.02, 0.06))
    habits = Habits(main.name, cast.borrowing(name, main, slips), vpn=rng.random() < 0.5)
    cast.add(second, "careful", habits, owner=main)


def alternate(cast: Cast, main: Person) -> None:
    second, days = _quiet_second(cast, main), cast.rng.sample(range(7), 7)
    second.weekdays, main.weekdays = days[:3], days[3:]
    cast.add(second, "other days", owner=main)


def shadow(cast: Cast, main: Person) -> None:
    second = _quiet_second(cast, main)
    second.visits_a_day, second.follows, second.follow_minutes = 0, main.name, (40, 100)
    second.follow_rate = cast.rng.uniform(0.2, 0.7)
    cast.add(second, "an hour later", owner=main)


def returner(cast: Cast, main: Person) -> None:
    second = _quiet_second(cast, main)
    main.leaves = cast.rng.uniform(0.35, 0.6) * cast.days
    second.joins = main.leaves + cast.rng.uniform(0, 0.2) * cast.days
    cast.add(second, "returned", owner=main)


def ring(cast: Cast, main: Person) -> None:
    own = cast.rng.random() < 0.5
    for _ in range(cast.rng.randint(3, 5)):
        if own:
            careless(cast, main, always_feeds=True)
        else:
            friend(cast, main)
        cast.role[cast.people[-1].name] = "ring of accounts" if own else "ring of friends"


def friend(cast: Cast, main: Person) -> None:
    feeder = _feeder(cast, cast.name(), main, haste=cast.rng.uniform(0.4, 1))
    feeder.visits_a_day = cast.rng.uniform(0.6, 1.5)
    cast.add(feeder, "friend")


def trader(cast: Cast, main: Person) -> None:
    rng = cast.rng
    trader = Trader(cast.name(), main=main.name, throws=rng.uniform(0.8, 1), haste=rng.uniform(0.8, 1))
    trader.rivals, trader.loyalty = [main.name], rng.uniform(0.3, 1)
    cast.add(cast.like(trader, main), "trader")


def favor(cast: Cast, main: Person) -> None:
    rng = cast.rng
    for _ in range(rng.randint(3, 6)):
        friend = BriefFeeder(cast.name(), main=main.name, haste=rng.uniform(0.6, 1), rivals=[main.name])
        friend.to_give, friend.plays_on = rng.randint(3, 5), True
        cast.add(cast.like(friend, main), "ring of regulars")


def _feeder(cast: Cast, name: str, main: Person, *, haste: float) -> Feeder:
    rng = cast.rng
    feeder = Feeder(name, main=main.name, haste=haste, rivals=[main.name], loyalty=rng.uniform(0.7, 1))
    feeder.only_rivals = rng.random() < 0.6
    cast.like(feeder, main)
    return feeder


def _quiet_second(cast: Cast, main: Person) -> Person:
    """It never plays its owner."""
    return cast.like(Person(cast.name(), avoids=[main.name], vacations=main.vacations), main)
