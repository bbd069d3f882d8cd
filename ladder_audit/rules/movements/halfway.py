"""Movements in which a lower winner climbs half of the way to the loser, as on Yahoo! Games and Case's Ladder."""

from ladder_audit.rules.movements.game import MovementSettings, NewRungs, RungGame


def halfway(game: RungGame, settings: MovementSettings) -> NewRungs:
    """Rung 10 beats rung 4 and climbs to 7. The movement of Case's Ladder."""
    gap = game.winner - game.loser
    if gap < 0:
        return None, None
    return game.winner - (gap + 1 if settings.climb_up else gap) // 2, None


def halfway_and_drop(game: RungGame, settings: MovementSettings) -> NewRungs:
    """Rung 10 beats rung 4 and climbs to 7, and the loser drops to 5. The movement of Yahoo! Games."""
    if game.winner < game.loser:
        return None, None
    return halfway(game, settings)[0], game.loser + 1
