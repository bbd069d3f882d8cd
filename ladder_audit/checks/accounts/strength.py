"""How strong two accounts are, judged without their games against each other. Bradley-Terry, in log-odds.

Rungs and ratings cannot serve: they are what feeding inflates.
"""

from dataclasses import dataclass

import numpy as np

from ladder_audit.checks.accounts.chance import logistic
from ladder_audit.checks.accounts.records import accounts, games_played, records
from ladder_audit.engine import History
from ladder_audit.engine.arrays import Array
from ladder_audit.engine.memo import once

_SPREAD = 1.2**2  # the variance of strength among accounts of which nothing is known
_MATCHUP = 0.7**2  # of one pair's results about what strength predicts: styles clash, and form changes
_SATURATES = 8  # games, beyond which one opponent says little more about an account
_ROUNDS = 20
# A ladder with more pairs than this gets only the first few rounds. They would otherwise cost more than its replay.
_LARGE, _FIRST_ROUNDS = 200_000, 2


@dataclass
class _Fit:
    strength: Array
    slope: Array
    curve: Array
    weight: Array  # by pair
    score: Array  # by pair: the lower account's share of the points


@once
def _fit(history: History) -> _Fit:
    everyone, pairs, played = accounts(history), records(history), games_played(history)
    games = pairs.games.astype(np.float32)
    score = 0.5 + (pairs.lost[1] - pairs.lost[0]).astype(np.float32) / np.maximum(2 * games, 1)
    weight = games / (1 + games / _SATURATES)
    # One feeder of a ring must not make the main account look strong enough to explain the next.
    often = np.flatnonzero(pairs.games >= 3)
    for side in (0, 1):
        mostly_this = pairs.games[often] >= 0.4 * played[pairs.sides[side][often]]
        weight[often[mostly_this & (pairs.lost[side][often] >= 0.8 * pairs.games[often])]] *= 0.25

    size, ladder = len(played), everyone.ladder[pairs.sides[0]]
    large = np.bincount(ladder[pairs.games > 0], minlength=len(everyone.per_ladder)) > _LARGE
    fit = _Fit(np.zeros(size), np.zeros(size), np.ones(size), weight, score)
    (low, high), moving = pairs.sides.astype(np.intp), np.ones(size, bool)
    for turn in range(_ROUNDS):
        if turn == _FIRST_ROUNDS and large.any():
            kept, moving = ~large[ladder], ~large[everyone.ladder]
            low, high, weight, score = low[kept], high[kept], weight[kept], score[kept]
        # Both sides of a pair step at once, so a full step would overshoot.
        fit.strength += moving * np.clip(0.7 * fit.slope / fit.curve, -1, 1)
        strength = fit.strength.astype(np.float32)
        p = logistic(strength[low] - strength[high])
        surplus, spread = weight * (score - p), weight * p * (1 - p)
        slope = everyone.total(low, surplus) - everyone.total(high, surplus) - fit.strength / _SPREAD
        curve = everyone.total(low, spread) + everyone.total(high, spread) + 1 / _SPREAD
        fit.slope, fit.curve = np.where(moving, slope, fit.slope), np.where(moving, curve, fit.curve)
    return fit


def edge_over(history: History, rows: Array, side: Array) -> tuple[Array, Array]:
    """For some pairs, the log-odds that one `side` is beaten by the other, and their variance.

    One Newton step takes the pair's own games back out of the fit.
    """
    fit, (low, high) = _fit(history), records(history).sides[:, rows]
    p = logistic(fit.strength[low] - fit.strength[high])
    surplus, spread = fit.weight[rows] * (fit.score[rows] - p), fit.weight[rows] * p * (1 - p)
    low_curve, high_curve = (np.maximum(fit.curve[one] - spread, 1 / _SPREAD) for one in (low, high))
    edge = fit.strength[low] + (fit.slope[low] - surplus) / low_curve
    edge -= fit.strength[high] + (fit.slope[high] + surplus) / high_curve
    return np.where(side == 1, edge, -edge), 1 / low_curve + 1 / high_curve + _MATCHUP
