"""How likely a count is by chance, in bits, for weighing pairs of accounts. Factors that cancel are left out."""

import numpy as np

from ladder_audit.engine.arrays import Array

_BITS = 1 / np.log(2)


def logistic(x: Array) -> Array:
    chance: Array = 1 / (1 + np.exp(-x))
    return chance


def at_rate(hits: Array, tries: Array, rate: float) -> Array:
    """Binomial: the rate is known."""
    bits: Array = hits * np.log2(rate) + (tries - hits) * np.log2(1 - rate)
    return bits


def at_uncertain_rate(hits: Array, tries: Array, rate: Array, sureness: Array) -> Array:
    """Beta-binomial: the rate is known as well as `sureness` earlier tries would tell it."""
    a, b = rate * sureness, (1 - rate) * sureness
    bits: Array = (_log_rising(a, hits) + _log_rising(b, tries - hits) - _log_rising(sureness, tries)) * _BITS
    return bits


def at_uncertain_edge(wins: Array, games: Array, edge: Array, variance: Array) -> Array:
    """The log-odds of a win are normal about `edge`. Integrated by Laplace's method."""
    peak = np.log((wins + 0.5) / (games - wins + 0.5))  # Newton's method is stable from between here and `edge`
    known = (wins + 0.5) * (games - wins + 0.5) / (games + 1)
    peak = (peak * known + edge / variance) / (known + 1 / variance)
    for _ in range(5):
        p = logistic(peak)
        curve = games * p * (1 - p) + 1 / variance
        peak = peak + np.clip((wins - games * p - (peak - edge) / variance) / curve, -1, 1)
    fit = wins * peak - games * np.log1p(np.exp(peak)) - (peak - edge) ** 2 / (2 * variance)
    bits: Array = (fit - np.log(curve * variance) / 2) * _BITS
    return bits


def above_expected(seen: Array, expected: Array) -> Array:
    """Poisson: how much better `seen` explains itself than `expected` does. 0 if it is no more than that."""
    seen = np.maximum(seen, expected)
    bits: Array = seen * np.log2(seen / expected) - (seen - expected) * _BITS
    return bits


def mixed(*parts: tuple[float, Array | float]) -> Array:
    """A weighted average of likelihood ratios, each given and returned in bits."""
    total: Array = np.array(-np.inf)
    for share, bits in parts:
        total = np.logaddexp2(total, np.log2(share) + bits)
    return total


def _log_rising(x: Array, steps: Array) -> Array:
    rising: Array = _log_gamma(x + steps) - _log_gamma(x)
    return rising


def _log_gamma(x: Array) -> Array:
    """Stirling's series, less its constant, taken three steps up so that it holds near 0."""
    y = x + 3
    value: Array = (y - 0.5) * np.log(y) - y + 1 / (12 * y) - np.log(x * (x + 1) * (x + 2))
    return value
