"""The wins and losses between every two accounts that met, from one pass over all the games."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ladder_audit.accounts.as_arrays import PLAYED, all_singles, by_meeting, of_opponents, opponents, values
from ladder_audit.accounts.numbering import account_of, accounts
from ladder_audit.accounts.play.quick_games import quick_games
from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array, numbers
from ladder_audit.engine.history import History
from ladder_audit.schemas import models

# A result's number is the team that won, or else one of these, or higher.
_DRAWN, _OPEN = models.RESULTS.index(models.DRAW), models.RESULTS.index(models.OPEN)


@dataclass
class HeadToHead:
    """One entry for each pair that met. Arrays with two rows hold each side's figure, the lower account's first."""

    sides: Array
    games: Array  # those that ended, with a result between these two
    lost: Array
    lost_quickly: Array
    bounds: Array  # of each pair's meetings in `game` and `loser`
    game: Array
    loser: Array  # the side, 2 for a draw, or -1 with no result


@once
def _results(history: History) -> Array:
    """By game: the number of its result. One that is no evidence is taken to be open."""
    return values(history, "all_games", pl.when(PLAYED).then(pl.col("result").to_physical()).otherwise(_OPEN))


def has_result(history: History) -> Array:
    """By game: whether it was won or drawn."""
    return _results(history) < _OPEN


@once
def head_to_head(history: History) -> HeadToHead:
    order, (one, other) = values(history, "meetings", "by_pair"), opponents(history)
    result, quick = by_meeting(history, _results(history)), by_meeting(history, quick_games(history))
    team, other_team = (0, 1) if all_singles(history) else of_opponents(history, "team")
    drawn, other_won = result == _DRAWN, result == other_team
    # Two who both lost a free-for-all have no result between them.
    ended = (result < _OPEN) & (drawn | other_won | (result == team))
    # All that is needed of a meeting goes into one byte, so that it is put in pair order once.
    higher_lost, is_first = other_won != (one < other), values(history, "meetings", "before") < 0
    code = ((higher_lost.view(np.uint8) + np.uint8(1)) | drawn * np.uint8(3)) * ended
    code = (code | (quick.view(np.uint8) << 2) | (is_first.view(np.uint8) << 3))[order]
    starts = np.flatnonzero(code >= 8) if len(accounts(history).player) else order[:0]  # none before the first game
    loser, quick = (code & 3).view(np.int8) - np.int8(1), (code & 4) != 0

    bounds = np.append(starts, len(order))

    def count(meetings: Array) -> Array:
        so_far: Array = np.cumsum(np.append(False, meetings), dtype=np.int32)
        return np.diff(so_far.take(bounds))

    first = order[starts]
    ladder, one, other = by_meeting(history, values(history, "all_games", "ladder"))[first], one[first], other[first]
    sides, lost, lost_quickly = (np.zeros((2, len(starts)), np.int32) for _ in range(3))
    for side, pick in enumerate((np.minimum, np.maximum)):
        sides[side] = account_of(history, ladder, pick(one, other))
        lost[side] = count(loser == side)
        if quick.any():
            lost_quickly[side] = count((loser == side) & quick)
    game = order if all_singles(history) else values(history, "meetings", "game")[order]
    return HeadToHead(sides, count(loser >= 0), lost, lost_quickly, bounds, game, loser)


@once
def games_played(history: History) -> Array:
    """By account. A game with two opponents counts twice."""
    pairs = head_to_head(history)
    low, high = (accounts(history).total(side, pairs.games) for side in pairs.sides)
    return np.add(low, high, dtype=np.int64)


@once
def games_seated(history: History) -> Array:
    """By account, with each game once."""
    if all_singles(history):
        return games_played(history)
    ended = has_result(history)[values(history, "seats", "game")]
    seated = account_of(history, *(values(history, "seats", name)[ended] for name in ("ladder", "player")))
    return np.bincount(seated, minlength=len(accounts(history).player))


@once
def games_lost(history: History) -> Array:
    """By account."""
    return accounts(history).total(head_to_head(history).sides, head_to_head(history).lost)


def rows_of(history: History, one: Array, other: Array) -> Array:
    """Where some pairs of accounts are in `head_to_head`, or -1 if they have no result."""
    pairs, low, high = head_to_head(history), np.minimum(one, other), np.maximum(one, other)
    wanted = np.zeros(len(accounts(history).player), bool)
    wanted[low] = wanted[high] = True
    rows = np.flatnonzero(wanted[pairs.sides[0]] & wanted[pairs.sides[1]] & (pairs.games > 0)) if len(low) else low
    known = pl.DataFrame({"low": pairs.sides[0][rows], "high": pairs.sides[1][rows], "row": rows}).cast(pl.Int64)
    asked = pl.DataFrame({"low": low, "high": high}).cast(pl.Int64)
    return numbers(asked.join(known, on=["low", "high"], how="left", maintain_order="left")["row"])
