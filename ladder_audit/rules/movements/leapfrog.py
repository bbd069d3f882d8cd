"""Movements in which a lower winner takes the loser's rung, as on ItsYourTurn, net.chess and the Online Go Server."""

from ladder_audit.rules.movements.arithmetic import look_up
from ladder_audit.rules.movements.game import MovementSettings, NewRungs, RungGame


def leapfrog(game: RungGame, settings: MovementSettings) -> NewRungs:
    """Rung 9 beats rung 4 and takes it. Rungs 4 to 8 each move down one."""
    return (game.loser, None) if game.winner > game.loser else (None, None)


def leapfrog_and_step(game: RungGame, settings: MovementSettings) -> NewRungs:
    """As `leapfrog`, and rung 4 moves up to 3 for beating rung 9. ItsYourTurn's movement."""
    return (game.loser if game.winner > game.loser else game.winner - 1), None


def challenger_leapfrog(game: RungGame, settings: MovementSettings) -> NewRungs:
    """As `leapfrog`, but a lower player who was challenged gains nothing by winning."""
    return leapfrog(game, settings) if game.winner_challenged else (None, None)


def leapfrog_and_drop(game: RungGame, settings: MovementSettings) -> NewRungs:
    """As `leapfrog`, and the loser of an upset drops by the table or the formula, one rung at least. net.chess's."""
    gap = game.winner - game.loser
    if gap < 0:
        return None, None
    if settings.drop_table.rows:
        drop = look_up(settings.drop_table, gap)
    else:
        drop = settings.drop_least + settings.drop_per_ten * gap // 10
    return game.loser, game.loser + max(1, drop)


def swap(game: RungGame, settings: MovementSettings) -> NewRungs:
    """Rung 9 beats rung 4, and the two trade places. Nobody else moves."""
    return (game.loser, game.winner) if game.winner > game.loser else (None, None)
