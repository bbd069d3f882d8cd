"""How strong two accounts are, judged without their games against each other. Bradley-Terry, in log-odds.

Rungs and ratings cannot serve: they are what feeding inflates.
"""

from dataclasses import dataclass

import numpy as np

from ladder_audit.accounts.chance import logistic
from ladder_audit.accounts.numbering import accounts
from ladder_audit.accounts.play.head_to_head import games_lost, games_played, head_to_head
from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array
from ladder_audit.engine.history import History

_SPREAD = 1.2**2  # the variance of strength among accounts of which nothing is known
_MATCHUP = 0.7**2  # of one pair's results about what strength predicts: styles clash, and form changes
_SATURATES = 8  # games, beyond which one opponent says little more about an account
_ROUNDS = 12
# With more games than this, a fit would cost more than the ladder's replay. Each account's record stands in for it.
_LARGE = 500_000


@dataclass
class _Fit:
    strength: Array
    slope: Array
    curve: Array


def edge_over(history: History, rows: Array, side: Array) -> tuple[Array, Array]:
    """For some pairs, the log-odds that one `side` is beaten by the other, and their variance."""
    is_large = _large(history)[head_to_head(history).sides[0][rows]]
    edge, variance = np.zeros((2, len(rows)))
    for chosen, method in ((is_large, _by_record), (~is_large, _by_fit)):
        if chosen.any():
            edge[chosen], variance[chosen] = method(history, rows[chosen])
    return np.where(side == 1, edge, -edge), variance + _MATCHUP


@once
def _large(history: History) -> Array:
    """By account: whether its ladder is too large to fit."""
    ladder = accounts(history).ladder
    return (np.bincount(ladder, games_played(history)) > 2 * _LARGE)[ladder]


def _by_record(history: History, rows: Array) -> tuple[Array, Array]:
    """The lower account's edge, from each one's losses to others and their other results."""
    pairs, prior = head_to_head(history), 2 / _SPREAD
    sides = pairs.sides[:, rows]
    lost = games_lost(history)[sides] - pairs.lost[:, rows]
    not_lost = games_played(history)[sides] - pairs.games[rows] - lost
    strength, variance = np.log((not_lost + prior) / (lost + prior)), 1 / (not_lost + prior) + 1 / (lost + prior)
    return strength[0] - strength[1], variance.sum(axis=0)


def _by_fit(history: History, rows: Array) -> tuple[Array, Array]:
    """The lower account's edge. One Newton step takes the pair's own games back out of the fit."""
    fit, (low, high) = _fit(history), head_to_head(history).sides[:, rows]
    surplus, spread = _misfit(fit, low, high, *_weight_and_score(history, rows))
    low_curve, high_curve = (np.maximum(fit.curve[one] - spread, 1 / _SPREAD) for one in (low, high))
    edge = fit.strength[low] + (fit.slope[low] - surplus) / low_curve
    edge -= fit.strength[high] + (fit.slope[high] + surplus) / high_curve
    return edge, 1 / low_curve + 1 / high_curve


def _weight_and_score(history: History, rows: Array) -> tuple[Array, Array]:
    """How much each pair counts in the fit, and the lower account's share of its points."""
    pairs = head_to_head(history)
    games, lost = pairs.games[rows], pairs.lost[:, rows]
    # One feeder of a ring must not make the main account look strong enough to explain the next.
    devoted = (games >= 0.4 * games_played(history)[pairs.sides[:, rows]]) & (lost >= np.maximum(0.8 * games, 3))
    weight = games / (1 + games / _SATURATES) * np.where(devoted.any(axis=0), 0.25, 1)
    return weight, 0.5 + (lost[1] - lost[0]) / (2 * games)


def _misfit(fit: _Fit, low: Array, high: Array, weight: Array, score: Array) -> tuple[Array, Array]:
    """How far each pair's score is above what the fit predicts, and the variance of that."""
    p = logistic(fit.strength[low] - fit.strength[high])
    return weight * (score - p), weight * p * (1 - p)


@once
def _fit(history: History) -> _Fit:
    pairs, total, size = head_to_head(history), accounts(history).total, len(accounts(history).player)
    rows = np.flatnonzero(~_large(history)[pairs.sides[0]] & (pairs.games > 0))
    (low, high), (weight, score) = pairs.sides[:, rows].astype(np.intp), _weight_and_score(history, rows)
    fit = _Fit(np.zeros(size), np.zeros(size), np.ones(size))
    for _ in range(_ROUNDS):
        # Both sides of a pair step at once, so a full step would overshoot.
        fit.strength += np.clip(0.7 * fit.slope / fit.curve, -1, 1)
        surplus, spread = _misfit(fit, low, high, weight, score)
        fit.slope = total(low, surplus) - total(high, surplus) - fit.strength / _SPREAD
        fit.curve = total(low, spread) + total(high, spread) + 1 / _SPREAD
    return fit
