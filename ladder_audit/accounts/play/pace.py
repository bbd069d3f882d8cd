"""Whether a pair's games end more quickly than their other games do: one side's losses, or both sides'."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ladder_audit.accounts import chance
from ladder_audit.accounts.as_arrays import spans
from ladder_audit.accounts.numbering import accounts
from ladder_audit.accounts.play.head_to_head import games_lost, head_to_head
from ladder_audit.accounts.play.quick_games import short_games
from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array
from ladder_audit.engine.history import History

_SEVERAL = 2  # quick losses to one opponent
_SUREST = 12  # games: however many show a habit, it may differ against one opponent


@dataclass
class _Habits:
    quick_rate: Array  # by ladder
    lost_quickly: Array  # by account
    won: Array  # by account, from opponents who do not mostly lose quickly to it
    won_quickly: Array
    swapped: Array  # by side and pair: its quick losses, if nearly all of their games are short and go both ways
    all_swapped: Array  # by account


def _mostly_quick(quick: Array, lost: Array) -> Array:
    return np.logical_and(quick >= _SEVERAL, 2 * quick >= lost)


@once
def _habits(history: History) -> _Habits:
    everyone, pairs, lost = accounts(history), head_to_head(history), games_lost(history)
    quickly, ladders = everyone.total(pairs.sides, pairs.lost_quickly), len(everyone.per_ladder)
    # Each account has one vote, so that on a small ladder one busy feeder does not make quick losses look usual.
    votes = lost / (lost + 2)
    quick_votes = np.bincount(everyone.ladder, votes * quickly / np.maximum(lost, 1), ladders)
    rate = (quick_votes + 0.2) / (np.bincount(everyone.ladder, votes, ladders) + 2)
    plain = ~_mostly_quick(pairs.lost_quickly, pairs.lost)
    won, won_quickly = (everyone.total(pairs.sides[::-1], lost * plain) for lost in (pairs.lost, pairs.lost_quickly))
    # By time alone, a group that plays fast games would look the same.
    short = short_both_ways(history, np.arange(len(pairs.games))) if history.log.has("games.plies") else 0
    swapped = pairs.lost_quickly * (short > 0.8 * pairs.games)
    return _Habits(rate, quickly, won, won_quickly, swapped, everyone.total(pairs.sides, swapped))


def short_both_ways(history: History, rows: Array) -> Array:
    """For some pairs, how many short games either won; or 0, unless each won several."""
    pairs, counts = head_to_head(history), np.zeros((2, len(rows)), np.int64)
    both = np.flatnonzero((rows >= 0) & (pairs.lost_quickly[:, rows].min(axis=0) >= _SEVERAL))
    if len(both) and short_games(history).any():
        owner, places = spans(pairs.bounds[rows[both]], pairs.bounds[rows[both] + 1])
        short = short_games(history)[pairs.game[places]]
        counts[:, both] = [np.bincount(owner, short & (pairs.loser[places] == side), len(both)) for side in (0, 1)]
    return np.where(counts.min(axis=0) >= _SEVERAL, counts.sum(axis=0), 0)


def measure(history: History, main: Array, second: Array, rows: Array) -> pl.DataFrame:
    """`quick_bits` for the second account's losses, `short_bits` for short games whoever won, and their figures."""
    pairs, habits, side, met = head_to_head(history), _habits(history), (second > main).astype(np.intp), rows >= 0
    games, usual = pairs.games[rows] * met, habits.quick_rate[accounts(history).ladder[main]]
    lost, quickly = (counts[[side, 1 - side], rows] * met for counts in (pairs.lost, pairs.lost_quickly))
    lost_elsewhere = np.maximum(games_lost(history)[[second, main]] - lost, 0)
    quick_elsewhere = habits.lost_quickly[[second, main]] - quickly
    (wins, losses), (quick, quick_back) = lost, quickly

    # Someone who gives up early against everyone is not feeding anyone, and someone who crushes everyone is not fed.
    tries, counted = lost_elsewhere[0] + losses + 3, ~_mostly_quick(quick, wins)
    crushes = (habits.won_quickly[main] - quick * counted + 20 * usual) / (habits.won[main] - wins * counted + 20)
    habit = (quick_elsewhere[0] + quick_back + 3 * usual) / tries
    habit += (1 - habit) * np.maximum(crushes - usual, 0)

    # Wins that are traded with a third account are no habit, or else a circle of traders would excuse itself.
    swapped = habits.all_swapped[[second, main]].sum(axis=0) - habits.swapped[:, rows].sum(axis=0) * met
    both_lost, both_quickly = (counts.sum(axis=0) - swapped for counts in (lost_elsewhere, quick_elsewhere))
    short, shared_habit = short_both_ways(history, rows), (both_quickly + 6 * usual) / (both_lost + 6)
    return pl.select(
        quick=quick,
        quick_back=quick_back,
        lost_elsewhere=lost_elsewhere[0],
        quick_elsewhere=quick_elsewhere[0],
        quick_rate=usual,
        crushes=crushes,
        quick_bits=_bits(quick, wins, habit, np.minimum(tries, _SUREST)),
        short=short,
        both_lost=both_lost,
        both_quickly=both_quickly,
        short_bits=_bits(short, games, shared_habit, np.full(len(rows), _SUREST)),
    )


def _bits(quick: Array, games: Array, habit: Array, sureness: Array) -> Array:
    """Thrown games are nearly all quick, or often, or no quicker than any other."""
    honest = chance.at_uncertain_rate(quick, games, habit, sureness)
    always, often = (chance.at_rate(quick, games, rate) - honest for rate in (0.92, 0.55))
    bits = chance.mixed((0.4, always), (0.25, often), (0.35, 0))
    # A rate below the habit is no sign of feeding, however unlikely it is.
    return np.where(quick > habit * games, bits, np.minimum(bits, 0))
