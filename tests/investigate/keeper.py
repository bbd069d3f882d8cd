"""Small logs for tests: written out by hand, or kept by a keeper who publishes tables and sometimes slips."""

import random
from datetime import UTC, datetime, timedelta

import polars as pl

import ladder_audit as la

START = datetime(2024, 1, 1, 12, tzinfo=UTC)
NAMES = ["ada", "bo", "cy", "di", "ed", "flo", "gus", "hal", "ivy", "jo", "kit", "lee"]


def day(number, hours=0):
    return START + timedelta(days=number, hours=hours)


def log_of(results, order="ada bo cy di ed", **tables):
    """Each result is `winner loser`, one a day as g1, g2…; or a dict of columns to lay over that."""
    games = []
    for number, result in enumerate(results, 1):
        given = {"pair": result} if isinstance(result, str) else dict(result)
        one, other = given.pop("pair").split()
        row = {"game_id": f"g{number}", "ended_at": day(number), "player1": one, "player2": other, "result": "1-0"}
        games.append(row | given)
    if order:
        tables["players"] = [{"player": name, "rank": rank} for rank, name in enumerate(order.split(), 1)]
    return la.load({name: pl.DataFrame(rows) for name, rows in {"games": games, **tables}.items()})


def table(at, order):
    return [{"at": at, "player": name, "rank": rank} for rank, name in enumerate(order.split(), 1)]


def random_games(seed, count=40, players=12, draws=0.0):
    pick = random.Random(seed)
    games = []
    for number in range(count):
        one, other = pick.sample(NAMES[:players], 2)
        result = "1/2-1/2" if pick.random() < draws else pick.choice(["1-0", "0-1"])
        row = {"game_id": f"g{number}", "ended_at": day(0, 7 * number), "player1": one, "player2": other}
        games.append(row | {"result": result})
    return games


def opening(players=12):
    return pl.DataFrame({"player": NAMES[:players], "rank": range(1, players + 1), "rating": 1500})


def published(games, rules, *, every=8, top=None, events=None, digits=4):
    """The tables of a keeper who applied these games, taken an hour after every few."""
    tables = {"games": pl.DataFrame(games), "players": opening()} | ({"events": pl.DataFrame(events)} if events else {})
    history = la.replay(la.load(tables), rules)
    score = {"rung": [], "rating": ["rating"], "points": ["points"]}[history.rules.settings.ranked_by]
    times = [day(0, 7 * number + 1) for number in range(every - 1, int(games[-1]["game_id"][1:]) + 1, every)]
    return pl.concat(
        history.standings(at).head(top or 99).select("player", "rank", pl.col(score).round(digits), at=pl.lit(at))
        for at in times
    )


def kept(games, standings, **tables):
    return la.load({"games": pl.DataFrame(games), "players": opening(), "standings": standings, **tables})


def slipped(games, kind, place):
    """The games as a keeper applied them who made this slip."""
    games, game = list(games), games[place]
    if kind == "not_applied":
        games[place] = game | {"result": "void"}
    elif kind == "reversed":
        games[place] = game | {"result": game["result"][::-1]}
    elif kind == "applied_twice":
        games.insert(place + 1, game | {"game_id": "again", "ended_at": game["ended_at"] + timedelta(minutes=1)})
    else:
        games[place] = game | {"ended_at": games[place + 3]["ended_at"] + timedelta(minutes=1)}
    return games
