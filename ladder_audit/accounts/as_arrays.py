"""Read a history's views and settings as NumPy arrays, by game, by meeting of two opponents, or by ladder."""

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import Array
from ladder_audit.engine.history import History
from ladder_audit.schemas.models import MORE_THAN_TWO

# Of the view `all_games`: the games that are evidence.
PLAYED = pl.col("started") & pl.col("in_log") & pl.col("on_ladder")


def values(history: History, view: str, column: str | pl.Expr) -> Array:
    """One column of a view. Players, ladders and results come as their numbers."""
    return history.view(view).select(column).collect().to_series().to_physical().to_numpy()


def setting(history: History, name: str) -> Array:
    """A numeric setting, by ladder."""
    return np.array([getattr(settings, name) for settings in history.settings.each], np.float64)


def all_singles(history: History) -> bool:
    """If so, each game is one meeting, and the large view `seats` is not needed."""
    return not history.log.has(MORE_THAN_TWO)


def by_meeting(history: History, by_game: Array) -> Array:
    return by_game if all_singles(history) else by_game[values(history, "meetings", "game")]


def of_opponents(history: History, column: str) -> list[Array]:
    """By meeting: a column of the view `seats`, for each of the two."""
    by_seat = values(history, "seats", column)
    return [by_seat[values(history, "meetings", seat)] for seat in ("seat", "other_seat")]


def opponents(history: History) -> list[Array]:
    """By meeting: each of the two players."""
    if all_singles(history):
        return [values(history, "all_games", side) for side in ("player1", "player2")]
    return of_opponents(history, "player")


def games_by_ladder(history: History, wanted: Array) -> Array:
    """How many games each ladder has of those `wanted`."""
    if len(history.log.ladders) == 1:
        return np.array([np.count_nonzero(wanted)])
    return np.bincount(values(history, "all_games", "ladder")[wanted], minlength=len(history.log.ladders))


def spans(starts: Array, stops: Array) -> tuple[Array, Array]:
    """Spell out some ranges: for each number in them, which range it is in, and the number."""
    sizes = stops - starts
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(sizes) + sizes)[owner]
