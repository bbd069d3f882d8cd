"""The Elo rating system."""

import math

from ladder_audit.rules.movements.arithmetic import rounded
from ladder_audit.rules.movements.game import Changes, MovementSettings, RatedGame

_LN_10 = math.log(10)
_LARGEST_EXPONENT = 700.0  # `exp` overflows soon after
_HAIR_OVER_ONE = 1 + 1e-12  # so that a whole change computed as 2.999… is not cut to 2


def elo(game: RatedGame, settings: MovementSettings) -> Changes:
    """A side gains K times the amount by which its score beat its expected score, and the other side loses as much."""
    exponent = (game.first - game.second) * (-_LN_10 / game.elo_scale)
    expected = 1 / (1 + math.exp(min(exponent, _LARGEST_EXPONENT)))
    change = game.k * (game.score - expected)
    if settings.truncate_elo:
        change = float(int(change * _HAIR_OVER_ONE))
    elif settings.round_elo:
        change = rounded(change, settings.halves_to_even)
    return change, -change, 0.0
