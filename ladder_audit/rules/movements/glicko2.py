"""The Glicko-2 rating system, after Mark Glickman's "Example of the Glicko-2 system"."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

_SCALE = 173.7178  # rating points in one unit of Glicko-2's own scale
_CONVERGED = 1e-6


class Glicko(NamedTuple):
    """A player's three figures."""

    rating: float
    deviation: float
    volatility: float


class _Period(NamedTuple):
    """A player's latest rating period, so far."""

    number: int
    began_as: Glicko
    information: float  # the sum that Glickman inverts to get v
    surprise: float  # the sum that v multiplies to give his delta
    rating: float  # what that gave


def glicko2(player: Any, opponent: Any, score: float, *, tau: float = 0.5) -> Glicko:
    """Rate one game by Glicko-2, as a rating period of its own. Neither player is changed.

    Args:
        player: Anything with `rating`, `deviation` and `volatility`, such as a player in `game.sides`; or those three.
        opponent: The same, as they stood before the game.
        score: The player's 1, 0.5 or 0.
        tau: How fast volatility may change.

    Returns:
        The player's new `rating`, `deviation` and `volatility`, as a named tuple.

    Example:
        >>> [round(figure, 2) for figure in la.glicko2((1500, 200, 0.06), (1400, 30, 0.06), 1)]
        [1563.56, 175.4, 0.06]
    """
    own = _figures(player)
    return _updated(own, *_evidence(own, _figures(opponent), score), tau)


def rate(game: Any) -> None:
    """Rate each player as if their period ended with this game. After the period's last, that is Glickman's result."""
    periods = [[_period_of(player, game) for player in side] for side in game.sides]
    sides = [_side([period.began_as for period in side]) for side in periods]
    for own, (players, place) in enumerate(zip(game.sides, game.places, strict=True)):
        for player, (number, began_as, information, surprise, _) in zip(players, periods[own], strict=True):
            for other, (opponent, their_place) in enumerate(zip(sides, game.places, strict=True)):
                if other != own:
                    more, gain = _evidence(sides[own], opponent, 0.5 if place == their_place else place < their_place)
                    information, surprise = information + more, surprise + gain
            figures = _updated(began_as, information, surprise, game.settings.tau)
            player.rating, player.deviation, player.volatility = figures
            player.last_period = _Period(number, began_as, information, surprise, figures.rating)


def age(player: Any, game: Any) -> None:
    """Let a deviation grow, up to a newcomer's, for each whole period before this game's that had none of theirs."""
    idle = _number(game) - (player.last_period.number + 1 if player.last_period else 0)
    if idle > 0:
        grown = math.sqrt(player.deviation**2 + idle * (player.volatility * _SCALE) ** 2)
        player.deviation = max(player.deviation, min(grown, game.settings.start_deviation))


def _number(game: Any) -> int:
    """The number of a game's rating period, or -1 if the game is one of its own."""
    length = game.settings.rating_period
    return -1 if length == "game" or game.at is None else int(game.elapsed // length)


def _period_of(player: Any, game: Any) -> _Period:
    number, period = _number(game), player.last_period
    if period and period.number == number >= 0:
        # A published table may have set the rating since.
        began_as = period.began_as._replace(rating=period.began_as.rating + player.rating - period.rating)
        return _Period(number, began_as, period.information, period.surprise, player.rating)
    age(player, game)
    return _Period(number, _figures(player), 0.0, 0.0, player.rating)


def _figures(player: Any) -> Glicko:
    return (
        Glicko(*player) if isinstance(player, Sequence) else Glicko(player.rating, player.deviation, player.volatility)
    )


def _side(players: list[Glicko]) -> Glicko:
    """A team as one player, with its mean rating and its mean variance."""
    count = len(players)
    rating, variance = sum(one.rating for one in players), sum(one.deviation**2 for one in players)
    return Glicko(rating / count, math.sqrt(variance / count), 0.0)


def _evidence(own: Glicko, opponent: Glicko, score: float) -> tuple[float, float]:
    """What one result adds to a period's `information` and `surprise`."""
    weight = 1 / math.sqrt(1 + 3 * (opponent.deviation / _SCALE / math.pi) ** 2)
    lead = max(-30.0, min(weight * (own.rating - opponent.rating) / _SCALE, 30.0))  # or a sure win would tell nothing
    expected = 1 / (1 + math.exp(-lead))
    return weight**2 * expected * (1 - expected), weight * (score - expected)


def _updated(own: Glicko, information: float, surprise: float, tau: float) -> Glicko:
    variance = (own.deviation / _SCALE) ** 2
    volatility = _volatility(own.volatility, variance + 1 / information, (surprise / information) ** 2, tau)
    variance = 1 / (1 / (variance + volatility**2) + information)
    return Glicko(own.rating + _SCALE * variance * surprise, _SCALE * math.sqrt(variance), volatility)


def _volatility(before: float, spread: float, delta_squared: float, tau: float) -> float:
    """Glickman's step 5: the root of `f`, by the Illinois method. `spread` is his phi squared plus v."""
    start = math.log(before**2)

    def f(x: float) -> float:
        power = math.exp(x)
        return power * (delta_squared - spread - power) / (2 * (spread + power) ** 2) - (x - start) / tau**2

    a, b = start, math.log(delta_squared - spread) if delta_squared > spread else start - tau
    while delta_squared <= spread and f(b) < 0:
        b -= tau
    at_a, at_b = f(a), f(b)
    while abs(b - a) > _CONVERGED:
        c = a + (a - b) * at_a / (at_b - at_a)
        at_c = f(c)
        a, at_a = (b, at_b) if at_c * at_b <= 0 else (a, at_a / 2)
        b, at_b = c, at_c
    return math.exp(a / 2)
