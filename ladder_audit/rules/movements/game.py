"""What a movement or a rating system is told about a game and the rules, and what it returns."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

# The winner's and the loser's new rungs. The winner moves first, and None stays put, unless pushed by the other's move.
NewRungs: TypeAlias = tuple[int | None, int | None]
# What each player gains on the first side and on the second, and the part of the first figure that is a bonus.
Changes: TypeAlias = tuple[float, float, float]


class RungGame(NamedTuple):
    """A result between two players on the ladder. Rung 1 is the top, so in an upset `winner > loser`."""

    winner: int
    loser: int
    winner_challenged: bool  # also true if the log does not say who challenged


class RatedGame(NamedTuple):
    """A result between two sides. The first is the winner, or in a draw player1's side."""

    first: float  # the side's rating before the game: the mean of its players'. Points systems are given 0.
    second: float
    score: float  # the first side's: 1, or 0.5 for a draw, unless the setting `outcome` says otherwise
    k: float  # the two settings, or what their formulas give for this game
    elo_scale: float


class Steps(NamedTuple):
    """A table of amounts by rising thresholds. It has no rows if the rules give none."""

    rows: int
    thresholds: Sequence[int]
    amounts: Sequence[int]


class MovementSettings(NamedTuple):
    """The settings that movements read, as numbers. One with the name of a rule set's setting is copied from it."""

    climb_up: bool
    drop_table: Steps
    drop_least: int
    drop_per_ten: int
    k: float
    elo_scale: float
    round_elo: bool
    truncate_elo: bool
    base_table: Steps
    base_even: int
    base_divisor: int
    base_least: int
    base_most: int
    bonus_pivot: int
    bonus_divisor: int
    halves_to_even: bool
    draw_divisor: int
    draw_most: int
    win_points: float
    draw_points: float


RungFunction = Callable[[RungGame, MovementSettings], NewRungs]
RatingFunction = Callable[[RatedGame, MovementSettings], Changes]
