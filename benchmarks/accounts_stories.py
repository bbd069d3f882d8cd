"""The account checks on logs that owe nothing to the simulator: random pairings, with one story told in each.

python benchmarks/accounts_stories.py
"""

import argparse
import math
import warnings
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import product
from random import Random
from typing import Any

import polars as pl

import ladder_audit as la

CHECKS = ("multi-account", "win-feeding")
START, DAYS = datetime(2023, 3, 1, tzinfo=UTC), 90
# What the log keeps: the columns of logins, and those that say how a game went.
EXPORTS = {
    "full": (("ip", "device"), ("started_at", "plies", "termination")),
    "ip": (("ip",), ("started_at", "plies", "termination")),
    "device": (("device",), ("started_at", "plies", "termination")),
    "games": ((), ("started_at", "plies", "termination")),
    "plies": ((), ("plies",)),
    "times": ((), ("started_at",)),
    "endings": ((), ("termination",)),
    "results": ((), ()),
}


class World:
    """Strangers who are paired at random. Each logs in at random times, from one address and device."""

    def __init__(self, seed: int) -> None:
        self.rng = rng = Random(seed)
        self.skill = {f"player{number:03}": rng.gauss(0, 0.9) for number in range(rng.choice((20, 60, 200)))}
        self.strangers, self.free = list(self.skill), rng.sample(list(self.skill), len(self.skill))
        self.games: list[dict[str, Any]] = []
        self.logins: list[dict[str, Any]] = []
        self.visits = rng.choice((6, 15, 40))
        for _ in range(len(self.skill) * rng.choice((5, 12, 30))):
            self.play(*rng.sample(self.strangers, 2))
        for name in self.strangers:
            self.log_in(name, name, name)

    def moment(self) -> datetime:
        return START + timedelta(seconds=self.rng.randrange(DAYS * 86_400))

    def play(self, one: str, other: str, plies: int = 0, ending: str = "", *, thrown: bool = False) -> datetime:
        rng, start = self.rng, self.moment()
        wins = thrown or rng.random() < 1 / (1 + math.exp(self.skill[other] - self.skill[one]))
        plies = plies or max(8, round(rng.gauss(65, 22)))
        ending = ending or rng.choices(("normal", "resign", "timeout"), (55, 40, 5))[0]
        row = {"player1": one, "player2": other, "result": "1-0" if wins else "0-1", "plies": plies}
        ended = start + timedelta(seconds=plies * rng.randint(15, 40))
        self.games.append(row | {"termination": ending, "started_at": start, "ended_at": ended})
        return start

    def log_in(self, name: str, home: str, device: str, times: list[datetime] | None = None) -> None:
        times = [self.moment() for _ in range(self.visits)] if times is None else times
        self.logins += [{"player": name, "at": at, "ip": f"ip-{home}", "device": f"dev-{device}"} for at in times]

    def soon_after(self, name: str, share: float, minutes: tuple[float, float]) -> list[datetime]:
        times = [row["at"] for row in self.logins if row["player"] == name and self.rng.random() < share]
        return [at + timedelta(seconds=round(60 * self.rng.uniform(*minutes))) for at in times]

    def newcomer(self, games: int, *, skill: float | None = None, name: str = "") -> str:
        name = name or f"player{len(self.skill):03}"
        self.skill[name] = self.rng.gauss(0, 0.9) if skill is None else skill
        for _ in range(games):
            self.play(name, self.rng.choice(self.strangers))
        return name

    def feed(self, main: str, second: str, games: int, *, short: bool = True) -> list[datetime]:
        lengths = (self.rng.randint(2, 14) if short else self.rng.randint(30, 90) for _ in range(games))
        return [self.play(main, second, plies, "resign", thrown=True) for plies in lengths]

    def log(self, export: str) -> la.Log:
        places, details = EXPORTS[export]
        games = pl.DataFrame(self.games).select("player1", "player2", "result", "ended_at", *details).sort("ended_at")
        logins = {"logins": pl.DataFrame(self.logins).select("player", "at", *places)} if places else {}
        return la.load({"games": games} | logins)


# Each story is given a stranger, and returns the accounts that it has tied to them.
def alt_feeds_and_follows(world: World, main: str) -> list[str]:
    alt = world.newcomer(world.rng.randint(0, 3))
    world.feed(main, alt, world.rng.randint(4, 10))
    world.log_in(alt, main, main, world.soon_after(main, 0.8, (1, 9)))
    return [alt]


def alt_feeds_at_any_hour(world: World, main: str) -> list[str]:
    alt = world.newcomer(world.rng.randint(0, 3))
    world.feed(main, alt, world.rng.randint(4, 10))
    world.log_in(alt, main, main)
    return [alt]


def alt_logs_in_to_lose(world: World, main: str) -> list[str]:
    """From a second device in the same home, within a minute or two of the main account."""
    alt = world.newcomer(world.rng.randint(0, 3))
    starts = world.feed(main, alt, world.rng.randint(4, 10))
    world.log_in(main, main, main, [at - timedelta(seconds=150) for at in starts])
    world.log_in(alt, main, alt, [at - timedelta(seconds=world.rng.randint(10, 140)) for at in starts])
    return [alt]


def alt_feeds_among_other_games(world: World, main: str) -> list[str]:
    alt = world.newcomer(world.rng.randint(10, 25))
    world.feed(main, alt, world.rng.randint(4, 8))
    world.log_in(alt, main, main)
    return [alt]


def alt_only_follows(world: World, main: str) -> list[str]:
    alt = world.newcomer(world.rng.randint(5, 25))
    world.log_in(alt, main, main, world.soon_after(main, 0.9, (0.5, 6)))
    return [alt]


def alt_follows_at_leisure(world: World, main: str) -> list[str]:
    alt = world.newcomer(world.rng.randint(5, 25))
    world.log_in(alt, main, main, world.soon_after(main, 0.9, (5, 30)))
    return [alt]


def alt_has_the_same_name(world: World, main: str) -> list[str]:
    alt = world.newcomer(world.rng.randint(5, 25), name=main + world.rng.choice(("_2", "_alt", "b", "x")))
    world.log_in(alt, main, main)
    return [alt]


def friend_feeds(world: World, main: str) -> list[str]:
    friend = world.newcomer(world.rng.randint(0, 3))
    world.feed(main, friend, world.rng.randint(4, 10))
    world.log_in(friend, friend, friend)
    return [friend]


def friend_feeds_long_games(world: World, main: str) -> list[str]:
    friend = world.newcomer(world.rng.randint(0, 2))
    world.feed(main, friend, world.rng.randint(6, 12), short=False)
    world.log_in(friend, friend, friend)
    return [friend]


def regular_feeds(world: World, main: str) -> list[str]:
    regular = world.free.pop()
    world.feed(main, regular, world.rng.randint(5, 10))
    return [regular]


def ring_feeds(world: World, main: str) -> list[str]:
    ring = [world.newcomer(0) for _ in range(4)]
    for friend in ring:
        world.feed(main, friend, world.rng.randint(3, 6))
        world.log_in(friend, friend, friend)
    return ring


def household(world: World, first: str) -> list[str]:
    other = world.newcomer(world.rng.randint(5, 25))
    for _ in range(world.rng.randint(0, 8)):
        world.play(first, other)
    world.log_in(other, first, other)
    return [other]


def household_online_together(world: World, first: str) -> list[str]:
    other = world.newcomer(world.rng.randint(10, 25))
    for _ in range(world.rng.randint(2, 8)):
        world.play(first, other)
    world.log_in(other, first, other, world.soon_after(first, 0.5, (-3, 3)))
    world.log_in(other, first, other)
    return [other]


def household_with_one_computer(world: World, first: str) -> list[str]:
    other = world.newcomer(world.rng.randint(5, 25))
    for _ in range(world.rng.randint(0, 8)):
        world.play(first, other)
    world.log_in(other, first, first)
    return [other]


def campus(world: World, first: str) -> list[str]:
    students = world.rng.sample(world.strangers, len(world.strangers) // 2)
    for name in students:
        world.log_in(name, "campus", name)
    return students


def club_nights(world: World, first: str) -> list[str]:
    """Sixteen players log in only on the same scattered evenings, from one hall."""
    members, spread = world.rng.sample(world.strangers, 16), world.rng.choice((10, 25, 40))
    world.logins = [row for row in world.logins if row["player"] not in members]
    nights = [world.moment() for _ in range(30)]
    for name in members:
        came = [at + timedelta(seconds=world.rng.randrange(60 * spread)) for at in nights if world.rng.random() < 0.85]
        world.log_in(name, "hall", name, came)
    return members


def rivals(world: World, first: str) -> list[str]:
    other = world.newcomer(world.rng.randint(0, 5), skill=world.skill[first] + world.rng.gauss(0, 0.5))
    for _ in range(world.rng.randint(10, 40)):
        world.play(first, other)
    world.log_in(other, other, other)
    return [other]


def outclassed(world: World, first: str) -> list[str]:
    weak, strong = world.newcomer(20, skill=-2), world.newcomer(20, skill=2)
    for _ in range(world.rng.randint(6, 12)):
        world.play(strong, weak)
    for name in (weak, strong):
        world.log_in(name, name, name)
    return [weak, strong]


def early_resigner(world: World, first: str) -> list[str]:
    quitter = world.newcomer(0)
    for winner in world.rng.sample(world.strangers, 8):
        world.feed(winner, quitter, world.rng.randint(1, 4))
    world.log_in(quitter, quitter, quitter)
    return [quitter]


Story = Callable[[World, str], list[str]]
ALTS: tuple[Story, ...] = (
    *(alt_feeds_and_follows, alt_feeds_at_any_hour, alt_logs_in_to_lose, alt_feeds_among_other_games),
    *(alt_only_follows, alt_follows_at_leisure, alt_has_the_same_name),
)
FEEDERS: tuple[Story, ...] = (friend_feeds, friend_feeds_long_games, regular_feeds, ring_feeds)
# The innocent, who look like a second account by their logins, or like a feeder by their games.
NEIGHBORS: tuple[Story, ...] = (household, household_online_together, household_with_one_computer, campus, club_nights)
INNOCENTS: tuple[Story, ...] = (*NEIGHBORS, rivals, outclassed, early_resigner)


def judged(story: Story, seed: int, export: str, rules: str) -> Counter[str]:
    """How many pairs were `planted` and `found`, and how many leads were `false`."""
    world = World(seed)
    main = world.free.pop()
    tied = story(world, main)
    guilty = {frozenset((main, other)) for other in tied if story not in INNOCENTS}
    findings = la.audit(world.log(export), rules, select=CHECKS).findings
    leads = {(check, frozenset(pair)) for check, pair in findings.select("check", "players").rows()}
    wanted = "multi-account" if story in ALTS and EXPORTS[export][0] else "win-feeding"
    false = sum(pair not in guilty or (check == "multi-account" and story not in ALTS) for check, pair in leads)
    return Counter(planted=len(guilty), found=sum((wanted, pair) in leads for pair in guilty), false=false)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 106), metavar=("FIRST", "STOP"))
    parser.add_argument("--story", default="", help="Only the stories with this in their name.")
    parser.add_argument("--rules", default="leapfrog")
    given = parser.parse_args()
    warnings.simplefilter("ignore", la.LadderWarning)
    print("found/planted, and false leads after a +")
    print(f"{'':<30}" + "".join(f"{export:>10}" for export in EXPORTS))
    for story in (one for one in (*ALTS, *FEEDERS, *INNOCENTS) if given.story in one.__name__):
        counts = {export: Counter[str]() for export in EXPORTS}
        for export, seed in product(EXPORTS, range(*given.seeds)):
            if export == "full" or bool(EXPORTS[export][0]) == (story in (*ALTS, *NEIGHBORS)):
                counts[export].update(judged(story, seed, export, given.rules))
        cells = (
            f"{one['found']}/{one['planted']}" * (one["planted"] > 0) + f"+{one['false']}" if one else ""
            for one in counts.values()
        )
        print(f"{story.__name__:<30}" + "".join(f"{cell:>10}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
