"""An unknown order of results makes a lead of just those breaches that it could undo."""

from itertools import combinations, permutations, product
from random import Random

import pytest

from ladder_audit.rules.movements.table import MOVEMENTS
from tests.builders import HOUR, MINUTE, SECOND, build, flagged, game, numbered, order_after

pytestmark = pytest.mark.slow

RANGE = {"challenge_range": 3}


@pytest.mark.parametrize(
    ("seconds", "challenger", "defender", "verdict"),
    [(SECOND, "6", "3", "breach"), (0, "6", "3", "lead"), (0, "12", "7", "breach"), (0, "12", "3", "breach")],
)
def test_two_results_in_one_minute(seconds, challenger, defender, verdict):
    """In file order, 3 ends on rung 2 and 1 on rung 3. In the other order, 1 ends on rung 2."""
    results = [game("3", "2", 0, 1), game("2", "1", MINUTE, 1 + seconds), game(challenger, defender, 2, 3)]
    assert flagged("challenge-range", build(results, numbered(12)), "swap", RANGE) == [f"{verdict} g3"]


@pytest.mark.parametrize("movement", [name for name, one in MOVEMENTS.items() if one.ranks_by == "rung"])
def test_a_breach_on_bare_dates_is_one_in_every_order(movement):
    rng, players, rules = Random(movement), numbered(14), {"movement": movement} | RANGE
    challenges, severities = list(combinations(reversed(players), 2)), set()
    chain = [[("8", "7"), ("8", "6"), ("8", "5")]]  # in the reverse order, the winner is twice the higher player
    for days in (chain, [[rng.sample(players[5:10], 2) for _ in range(count)] for count in (3, 2)]):
        orders = [order_after(build(played(each), players), rules) for each in product(*map(permutations, days))]
        games = [game(*pair, 3, result="*") for pair in challenges] + played(days)
        for found in flagged("challenge-range", build(games, players, dates=True), rules):
            severity, number = found.split(" g")
            if int(number) <= len(challenges):
                one, other = challenges[int(number) - 1]
                assert severity == "lead" or all(abs(order.index(one) - order.index(other)) > 3 for order in orders)
                severities.add(severity)
    assert severities == {"breach", "lead"}


def played(days):
    return [game(*pair, day + place * HOUR) for day, pairs in enumerate(days) for place, pair in enumerate(pairs)]
