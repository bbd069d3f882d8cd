"""The rating system in which a winner takes base and bonus points from the loser, as on the Squad Leader ladder."""

import math

from ladder_audit.rules.movements.arithmetic import look_up, rounded
from ladder_audit.rules.movements.game import Changes, MovementSettings, RatedGame


def point_exchange(game: RatedGame, settings: MovementSettings) -> Changes:
    """Both parts shrink as the winner's lead grows. A draw moves a few points to the lower side."""
    lead = game.first - game.second
    if game.score == 0.5:
        points = min(math.floor(abs(lead) / settings.draw_divisor), settings.draw_most)
        change = float(-points if lead > 0 else points)
        return change, -change, 0.0
    if settings.base_table.rows:
        base = float(look_up(settings.base_table, lead))
    else:
        exact = (settings.base_even * settings.base_divisor - lead) / settings.base_divisor
        base = min(max(rounded(exact, settings.halves_to_even), float(settings.base_least)), float(settings.base_most))
    # The bonus can be negative, but never so far that the winner pays.
    bonus = max(rounded((settings.bonus_pivot - lead) / settings.bonus_divisor, settings.halves_to_even), -base)
    return base + bonus, -(base + bonus), bonus
