"""An unknown order of results makes a lead of just those breaches that it could undo."""

from itertools import permutations, product
from random import Random

import pytest

from tests.builders import HOUR, MINUTE, SECOND, build, flagged, game, numbered, order_after

RANGE = {"challenge_range": 3}


@pytest.mark.parametrize(
    ("seconds", "challenger", "defender", "verdict"),
    [(SECOND, "6", "3", "breach"), (0, "6", "3", "lead"), (0, "12", "7", "breach"), (0, "12", "3", "breach")],
)
def test_two_results_in_one_minute(seconds, challenger, defender, verdict):
    """In file order, 3 ends on rung 2 and 1 on rung 3. In the other order, 1 ends on rung 2."""
    results = [game("3", "2", 0, 1), game("2", "1", MINUTE, 1 + seconds), game(challenger, defender, 2, 3)]
    assert flagged("challenge-range", build(results, numbered(12)), "swap", RANGE) == [f"{verdict} g3"]


@pytest.mark.parametrize("rules", ["leapfrog", "swap", "yahoo", "netchess", "itsyourturn"])
def test_a_breach_on_bare_dates_is_one_in_every_order(rules):
    rng, players, verdicts = Random(rules), numbered(16), []
    for _ in range(12):
        low = rng.randrange(9)
        days = [[rng.sample(players[low : low + 6], 2) for _ in range(count)] for count in (3, 2)]
        orders = []
        for each in product(*map(permutations, days)):
            timed = [game(*pair, day + n * HOUR) for day, pairs in enumerate(each) for n, pair in enumerate(pairs)]
            orders.append(order_after(build(timed, players), {"extends": rules, "defenses": None}))
        for _ in range(3):
            pair = rng.sample(players, 2)
            games = [game(*pair, 3, 5), *(game(*sides, day) for day, pairs in enumerate(days) for sides in pairs)]
            settings = RANGE | {"defenses": None, "edge_challengers": None}
            found = flagged("challenge-range", build(games, players, dates=True), rules, settings)
            verdicts += found
            if "breach g1" in found:
                assert min(abs(order.index(pair[0]) - order.index(pair[1])) for order in orders) > 3
    assert {"breach g1", "lead g1"} <= set(verdicts)
