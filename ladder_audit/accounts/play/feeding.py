"""What a pair's games say: who won, how quickly, and how much of the loser's play they make up."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ladder_audit.accounts import chance
from ladder_audit.accounts.as_arrays import games_by_ladder, setting
from ladder_audit.accounts.numbering import accounts
from ladder_audit.accounts.play import pace
from ladder_audit.accounts.play.head_to_head import games_seated, has_result, head_to_head
from ladder_audit.accounts.play.quick_games import has_quick_games
from ladder_audit.accounts.play.strength import edge_over
from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array
from ladder_audit.engine.history import History

MOST_FOR_RUNGS = 1.0
_ONE_WAY = 0.7  # the share of games lost from which a pair is looked at
_STEPS = 100  # into which focus is divided, to count how common it is
_MOST = 11.0  # bits from one signal: no model of honest play is good further out than that


@dataclass
class _Usual:
    """What is usual in this log."""

    tested: Array  # by ladder: the pairs that met often enough to be weighed, each way round
    as_focused: Array  # by ladder and step: how many of those are as focused, and not one-way
    games: Array  # by ladder


def _focus(games: Array, played: Array) -> Array:
    """The share of an account's games, held back while there are few."""
    share: Array = games / (played + 3)
    return share


@once
def tested_rows(history: History) -> Array:
    """The rows of `head_to_head` with enough games to be weighed."""
    pairs, least = head_to_head(history), setting(history, "feeding_games")
    rows = np.flatnonzero(pairs.games >= least.min())
    tested: Array = rows[pairs.games[rows] >= least[accounts(history).ladder[pairs.sides[0][rows]]]]
    return tested


@once
def _usual(history: History) -> _Usual:
    everyone, pairs = accounts(history), head_to_head(history)
    played, rows = games_seated(history), tested_rows(history)
    ladders, games = len(everyone.per_ladder), pairs.games[rows]
    ladder, focused = everyone.ladder[pairs.sides[0][rows]], np.zeros(ladders * _STEPS, np.int64)
    for side, lost in zip(pairs.sides[:, rows], pairs.lost[:, rows], strict=True):
        step = ladder * _STEPS + (_focus(games, played[side]) * _STEPS).astype(np.int64)
        focused += np.bincount(step[lost < _ONE_WAY * games], minlength=len(focused))
    return _Usual(
        tested=2 * np.bincount(ladder, minlength=ladders),
        as_focused=focused.reshape(ladders, _STEPS)[:, ::-1].cumsum(axis=1)[:, ::-1],
        games=games_by_ladder(history, has_result(history)),
    )


def giving_side(history: History, rows: Array) -> Array:
    """For some pairs, the side whose losses are one-way or often quick, or -1 if neither's are."""
    pairs = head_to_head(history)
    lost, quickly, games = pairs.lost[:, rows], pairs.lost_quickly[:, rows], pairs.games[rows]
    more_quickly = quickly[1] - quickly[0]
    by_pace = np.where(np.abs(more_quickly) >= 3, more_quickly > 0, -1)
    return np.where(np.maximum(*lost) >= _ONE_WAY * games, lost[1] > lost[0], by_pace)


def measure(history: History, main: Array, second: Array, rows: Array) -> pl.DataFrame:
    """The figures and weights of `second` feeding `main`. `rows` are their places in `head_to_head`, or -1.

    Where short games that go `both_ways` explain more, `quick_bits` are theirs. They are `traded` if neither side
    is the giver.
    """
    everyone, pairs, played, usual = accounts(history), head_to_head(history), games_seated(history), _usual(history)
    ladder, side, met = everyone.ladder[main], (second > main).astype(np.intp), rows >= 0
    size, tested = everyone.per_ladder[ladder], usual.tested[ladder]
    games = pairs.games[rows] * met
    wins, losses = pairs.lost[[side, 1 - side], rows] * met
    enough = games >= setting(history, "feeding_games")[ladder]
    edge, variance = np.zeros(len(rows)), np.ones(len(rows))
    if enough.any():
        edge[enough], variance[enough] = edge_over(history, rows[enough], side[enough])
    honest = chance.at_uncertain_edge(wins, games, edge, variance)
    always, mostly = (chance.at_rate(wins, games, rate) - honest for rate in (0.98, 0.85))
    results = np.minimum(chance.mixed((0.7, always), (0.25, mostly), (0.05, 0)), _MOST)

    paces = pace.measure(history, main, second, rows)
    quick = np.minimum(paces["quick_bits"].to_numpy(), _MOST) * has_quick_games(history)[ladder]
    # Trading is rarer than feeding, and has no one-way results to add to its pace.
    short = np.minimum(paces["short_bits"].to_numpy() - 1, 1.5 * _MOST)
    both_ways = short > np.maximum(results + quick, 0)
    results, quick = np.where(both_ways, 0, results), np.where(both_ways, short, quick)

    focus = _focus(games, played[second])
    as_focused = usual.as_focused[ladder, (focus * _STEPS).astype(np.intp)] - (enough & (wins < _ONE_WAY * games))
    # A small log cannot show how rare focus is, so a curve stands in. It is flat where there is nobody else to play,
    # and never below the chance of meeting the main account so often because it is in so many of the games.
    rarity = (1 - focus) ** np.clip((size - 2) / 1.5, 0, 5)
    elsewhere = np.maximum(usual.games[ladder] - played[second], 1)
    ubiquity = np.minimum((played[main] - games) / (elsewhere + 2), 1)
    rarity = np.maximum(rarity, np.where(ubiquity > 0.5, ubiquity ** np.maximum(games, 1), 0))
    trials = np.maximum(tested, size)
    share_as_focused = np.minimum((as_focused + size * np.maximum(rarity, 2**-_MOST) / 2) / trials, 1)
    prior = -np.log2(setting(history, "suspect_one_in")[ladder] * trials / size)
    # Devoted rivals are as focused as any feeder, so focus passes even odds only as far as the games bear it out.
    most_for_focus = 4 * np.maximum(np.maximum(results, quick), 0) - prior
    return paces.with_columns(
        accounts=size,
        tested=tested // 2,
        games=games,
        wins=wins,
        losses=losses,
        enough_games=enough,
        main_games=played[main],
        second_games=played[second],
        expected_wins=games * chance.logistic(edge / np.sqrt(1 + np.pi * variance / 8)),
        as_focused=as_focused,
        feeding_prior=prior,
        results_bits=results,
        quick_bits=quick,
        both_ways=both_ways,
        traded=both_ways & (giving_side(history, rows) < 0),
        focus_bits=np.minimum(-np.log2(2 * share_as_focused), most_for_focus),
    )
