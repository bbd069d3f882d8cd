"""The approximations, against slow and exact sums."""

import math

import numpy as np
import pytest

from ladder_audit.accounts import chance


@pytest.mark.parametrize(("wins", "games"), [(3, 3), (0, 8), (7, 10), (62, 64), (500, 500)])
@pytest.mark.parametrize(("edge", "variance"), [(0, 0.5), (3, 2), (-4, 3.4)])
def test_uncertain_edge_matches_integration(wins, games, edge, variance):
    x, step = np.linspace(-25, 25, 20_001, retstep=True)
    density = np.exp(-((x - edge) ** 2) / (2 * variance)) / math.sqrt(2 * math.pi * variance)
    exact = math.log2((chance.logistic(x) ** wins * chance.logistic(-x) ** (games - wins) * density).sum() * step)
    found = chance.at_uncertain_edge(*(np.array([value], float) for value in (wins, games, edge, variance)))
    assert found[0] == pytest.approx(exact, abs=0.15)


@pytest.mark.parametrize(("hits", "tries", "rate"), [(0, 0, 0.5), (8, 8, 0.001), (3, 40, 0.2), (0, 5, 0.99)])
def test_uncertain_rate_matches_drawing_one_at_a_time(hits, tries, rate):
    draws = [3 * rate + n for n in range(hits)] + [3 * (1 - rate) + n for n in range(tries - hits)]
    exact = sum(math.log2(weight / (3 + n)) for n, weight in enumerate(draws))
    found = chance.at_uncertain_rate(*(np.array([value], float) for value in (hits, tries, rate, 3)))
    assert found[0] == pytest.approx(exact, abs=0.001)
