"""What someone would write without this package."""

import sys

from elote import EloCompetitor
from measuring import process

_LOAD = "import duckdb, sys; duckdb.execute('create table games as select * from read_csv(?)', [sys.argv[1]])"


def duckdb_load(folder):
    return process(sys.executable, "-c", _LOAD, folder / "games.csv")


def imports():
    return process(sys.executable, "-c", "import duckdb, polars, pandera.polars")


def list_loop(order, games):
    """The winner takes the loser's place. This is less than any of the rule sets does."""
    ladder = list(order)
    for first, second, result in games:
        winner, loser = (first, second) if result == "1-0" else (second, first)
        high, low = ladder.index(loser), ladder.index(winner)
        if result != "1/2-1/2" and low > high:
            ladder.insert(high, ladder.pop(low))


def elote(order, games):
    players = {name: EloCompetitor(initial_rating=1500, k_factor=32) for name in order}
    for first, second, result in games:
        if result == "1/2-1/2":
            players[first].tied(players[second])
        elif result == "1-0":
            players[first].beat(players[second])
        else:
            players[second].beat(players[first])
