"""The people in a simulation. To bring your own, pass `Person`s, or a subclass, as `simulate(players=…)`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import cycle, product
from random import Random
from typing import Literal, NamedTuple

_FIRST_WORDS = """amber ashen bold brisk cedar cobalt copper dusky early fable fern flint frosty gentle hazel hollow
indigo ivory jolly keen lunar maple mellow misty nimble north olive pebble plum quiet rusty sandy silver sly solar
stormy tidal umber velvet windy"""
_SECOND_WORDS = """anvil badger beacon bison comet crane dingo egret falcon ferret gecko heron ibis jackal kestrel kite
lantern lemur lynx marten moth newt otter owl panda pike quail raven robin sparrow stoat tapir thistle toad trout
viper walrus willow wren yak"""


class Outcome(NamedTuple):
    """How a game is to go. One that is played by turns may run a ply longer, or be cut short by a leaver."""

    winner: str | None  # None for a draw
    plies: int
    termination: Literal["normal", "resign", "timeout"] = "normal"


@dataclass(eq=False)
class Person:
    """One account and its habits. Days count from the start of the simulation, and hours are the ladder's."""

    name: str
    skill: float = 1500
    """On the Elo scale."""
    hour: float = 19
    """When they usually come."""
    hour_spread: float = 2
    visits_a_day: float = 2
    appetite: float = 1
    """How readily they start games, where 1 is usual."""
    joins: float = 0
    """With 0, they are in the opening order."""
    leaves: float | None = None
    vacations: Sequence[tuple[float, float]] = ()
    """The first day and length of each. They are fitted to the rules, or given up."""
    rivals: Sequence[str] = ()
    loyalty: float = 0.5
    """The share of their challenges that go to `rivals`."""
    only_rivals: bool = False
    """Others do not challenge them, unless the rules demand the game."""
    follows: str | None = None
    """Someone after whose visits they come, with a chance of `follow_rate`."""
    follow_rate: float = 0.8
    follow_minutes: tuple[float, float] = (2, 10)
    """How soon after: the least and the most. Below 0, they come first."""
    weekdays: Sequence[int] = range(7)
    """The days on which they come, from 0 for Monday. The rules may bring them on others."""
    avoids: Sequence[str] = ()
    """Those whom they play only if the rules demand it."""

    def visits(self, rng: Random, day: int) -> list[float]:
        """The hours at which they come on a day."""
        if day % 7 not in self.weekdays:
            return []
        count = sum(rng.random() < self.visits_a_day / 8 for _ in range(8))
        return [rng.gauss(self.hour, self.hour_spread) % 24 for _ in range(count)]

    def decide(self, rng: Random, opponent: "Person") -> Outcome | None:
        """Override this to fix a game as it starts. None leaves it to the opponent, and then to skill."""
        return None


def by_skill(rng: Random, one: Person, other: Person) -> Outcome:
    expected = 1 / (1 + 10 ** ((other.skill - one.skill) / 400))
    plies = max(10, round(rng.gauss(30 + 30 * min(expected, 1 - expected), 10)))
    if rng.random() < 0.45 * expected * (1 - expected):
        return Outcome(None, plies + 10)
    winner = one if rng.random() < expected else other
    return Outcome(winner.name, plies, "resign" if rng.random() < 0.4 else "normal")


def invent_names(rng: Random, count: int, taken: Collection[str] = ()) -> list[str]:
    """No two have the same pair of words, until the pairs run out."""
    pairs = list(product(_FIRST_WORDS.split(), _SECOND_WORDS.split()))
    rng.shuffle(pairs)
    used = {name.replace("_", "").rstrip("0123456789") for name in taken}
    names: list[str] = []
    for drawn, (first, second) in enumerate(cycle(pairs)):
        if len(names) == count:
            break
        suffix = drawn if drawn >= len(pairs) else rng.randrange(2, 100) if rng.random() < 0.25 else ""
        name = f"{first}{rng.choice(('', '', '_'))}{second}{suffix}"
        if name not in taken and (drawn >= len(pairs) or first + second not in used):
            names.append(name)
    return names


def population(rng: Random, count: int, days: int) -> list[Person]:
    """Ordinary people, of whom about one in eight joins late and one in twelve leaves."""
    people = []
    for number, name in enumerate(invent_names(rng, count), 1):
        trips = sorted(rng.uniform(3, days) for _ in range(int(days / 150 + rng.random())))
        person = Person(
            name,
            skill=rng.gauss(1500, 180),
            hour=rng.choice((8, 12.5, 17, 19, 20, 21)) + rng.uniform(-1, 1),
            hour_spread=rng.uniform(1, 3.5),
            visits_a_day=rng.uniform(1.2, 3.5),
            appetite=rng.lognormvariate(0, 0.4),
            joins=rng.uniform(0.05, 0.7) * days if number % 8 == 0 else 0,
            vacations=[(day, rng.uniform(3, 11)) for day in trips],
            leaves=rng.uniform(0.4, 0.95) * days if number % 12 == 11 else None,
        )
        people.append(person)
    return people
