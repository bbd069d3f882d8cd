"""Points for wins and draws, as a chess club's season counts them."""

from ladder_audit.rules.movements.game import Changes, MovementSettings, RatedGame


def club_points(game: RatedGame, settings: MovementSettings) -> Changes:
    """A win or a draw earns the same whoever the opponent is, and a loss costs nothing."""
    if game.score == 0.5:
        return settings.draw_points, settings.draw_points, 0.0
    return settings.win_points, 0.0, 0.0
