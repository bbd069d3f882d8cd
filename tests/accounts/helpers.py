"""A small, honest ladder to which each test adds its own story."""

import random
from datetime import UTC, datetime, timedelta

import polars as pl

import ladder_audit as la

START = datetime(2024, 1, 1, tzinfo=UTC)
HOME, LAPTOP = "203.0.113.77", "laptop-5f3a9c"


def at(day, hour=0, minute=0):
    return START + timedelta(days=day, hours=hour, minutes=minute)


class Site:
    """Forty players who meet at random and log in from their own homes. Two of them are `ada` and `bo`."""

    def __init__(self, seed=1):
        self.random, self.games, self.logins, self.more = random.Random(seed), [], [], {}
        self.players = ["ada", "bo", *(f"p{number}" for number in range(38))]
        for _ in range(400):
            self.play(*self.random.sample(self.players, 2), at(self.random.uniform(0, 60)))
        for player in self.players[2:]:
            for day in range(0, 60, 3):
                self.login(player, at(day + self.random.random()), f"net-{player}", f"pc-{player}")

    def play(self, winner, loser, start, plies=None, termination="normal", ladder="main", result="1-0"):
        plies = plies or self.random.randint(30, 120)
        self.games.append(
            {"ladder": ladder, "game_id": f"g{len(self.games)}", "player1": winner, "player2": loser, "result": result}
            | {"started_at": start, "ended_at": start + timedelta(seconds=20 * plies)}
            | {"plies": plies, "termination": termination}
        )

    def feed(self, main, second, games=8, **more):
        for day in range(games):
            self.play(main, second, at(5 + 3 * day, 3), **({"plies": 6, "termination": "resign"} | more))
        return self

    def login(self, player, moment, ip, device):
        self.logins.append({"player": player, "at": moment, "ip": ip, "device": device})

    def evenings(self, one, other, *, minutes_apart, ips=(HOME, HOME), devices=(LAPTOP, LAPTOP)):
        """Twenty logins each; `minutes_apart` is the range of the gap between the two."""
        for day in range(20):
            first = at(3 * day, self.random.uniform(12, 20))
            self.login(one, first, ips[0], devices[0])
            self.login(other, first + timedelta(minutes=self.random.uniform(*minutes_apart)), ips[1], devices[1])
        return self

    def tables(self, logins=True):
        tables = {"games": self.games} | ({"logins": self.logins} if logins else {}) | self.more
        return {name: pl.DataFrame(rows) for name, rows in tables.items()}

    def log(self, logins=True):
        return la.load(self.tables(logins))

    def write(self, folder):
        for name, table in self.tables().items():
            table.write_csv(folder / f"{name}.csv")
        return folder


def leads(log, check, rules="leapfrog", **options):
    return la.audit(log, rules, select=check, **options).findings["players"].to_list()


def weights(log, *pair, column="weight", rules="leapfrog"):
    return dict(la.suspects(log, rules, pair=pair).evidence.select("signal", column).rows())
