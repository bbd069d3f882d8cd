"""What a pair's games say: who won, how quickly, and how much of the loser's play they make up."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ladder_audit.accounts import chance
from ladder_audit.accounts.as_arrays import games_by_ladder, setting
from ladder_audit.accounts.numbering import accounts
from ladder_audit.accounts.play.head_to_head import games_lost, games_seated, has_result, head_to_head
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
    quick_rate: Array  # by ladder
    lost_quickly: Array  # by account


def _focus(games: Array, played: Array) -> Array:
    """The share of an account's games, held back while there are few."""
    share: Array = games / (played + 3)
    return share


@once
def _tested(history: History) -> Array:
    """The rows of `head_to_head` with enough games to be weighed."""
    pairs, least = head_to_head(history), setting(history, "feeding_games")
    rows = np.flatnonzero(pairs.games >= least.min())
    tested: Array = rows[pairs.games[rows] >= least[accounts(history).ladder[pairs.sides[0][rows]]]]
    return tested


@once
def _usual(history: History) -> _Usual:
    everyone, pairs, played, rows = accounts(history), head_to_head(history), games_seated(history), _tested(history)
    ladders, games = len(everyone.per_ladder), pairs.games[rows]
    ladder, focused = everyone.ladder[pairs.sides[0][rows]], np.zeros(ladders * _STEPS, np.int64)
    for side, lost in zip(pairs.sides[:, rows], pairs.lost[:, rows], strict=True):
        step = ladder * _STEPS + (_focus(games, played[side]) * _STEPS).astype(np.int64)
        focused += np.bincount(step[lost < _ONE_WAY * games], minlength=len(focused))
    lost, quickly = games_lost(history), everyone.total(pairs.sides, pairs.lost_quickly)

    # Each account has one vote, so that on a small ladder one busy feeder does not make quick losses look usual.
    votes = lost / (lost + 2)
    quick_votes = np.bincount(everyone.ladder, votes * quickly / np.maximum(lost, 1), ladders)
    return _Usual(
        tested=2 * np.bincount(ladder, minlength=ladders),
        as_focused=focused.reshape(ladders, _STEPS)[:, ::-1].cumsum(axis=1)[:, ::-1],
        games=games_by_ladder(history, has_result(history)),
        quick_rate=(quick_votes + 0.2) / (np.bincount(everyone.ladder, votes, ladders) + 2),
        lost_quickly=quickly,
    )


def giving_side(history: History, rows: Array) -> Array:
    """For some pairs, the side whose losses are one-way or often quick, or -1 if neither's are."""
    pairs = head_to_head(history)
    lost, quickly, games = pairs.lost[:, rows], pairs.lost_quickly[:, rows], pairs.games[rows]
    more_quickly = quickly[1] - quickly[0]
    by_pace = np.where(np.abs(more_quickly) >= 3, more_quickly > 0, -1)
    return np.where(np.maximum(*lost) >= _ONE_WAY * games, lost[1] > lost[0], by_pace)


def candidates(history: History, each_ladder: int) -> pl.DataFrame:
    """The pairs whose games could make them a lead, and the `each_ladder` likeliest on each ladder."""
    pairs, rows = head_to_head(history), _tested(history)
    side = giving_side(history, rows)
    rows, side = rows[side >= 0], side[side >= 0]
    main, second = pairs.sides[1 - side, rows], pairs.sides[side, rows]
    ladder = accounts(history).ladder[main]
    # A multi-account lead rests on more than games, so a pair that is far from a win-feeding lead can still be one.
    floor = np.fmin(setting(history, "win_feeding_bits") - MOST_FOR_RUNGS, -2)
    bits = pl.sum_horizontal("feeding_prior", "results_bits", "quick_bits", "focus_bits")
    found = measure(history, main, second, rows).select(one=main, other=second, ladder=ladder, bits=bits.round(6))
    kept = pl.col("bits") >= pl.Series(floor[ladder])
    if each_ladder:
        kept |= pl.col("bits").rank("ordinal", descending=True).over("ladder") <= each_ladder
    return found.filter(kept).select("one", "other")


def measure(history: History, main: Array, second: Array, rows: Array) -> pl.DataFrame:
    """The figures and weights of `second` feeding `main`. `rows` are their places in `head_to_head`, or -1."""
    everyone, pairs, played, usual = accounts(history), head_to_head(history), games_seated(history), _usual(history)
    ladder, side, met = everyone.ladder[main], (second > main).astype(np.intp), rows >= 0
    size, tested = everyone.per_ladder[ladder], usual.tested[ladder]
    games = pairs.games[rows] * met
    wins, losses = pairs.lost[[side, 1 - side], rows] * met
    quick, quick_back = pairs.lost_quickly[[side, 1 - side], rows] * met
    enough = games >= setting(history, "feeding_games")[ladder]
    edge, variance = np.zeros(len(rows)), np.ones(len(rows))
    if enough.any():
        edge[enough], variance[enough] = edge_over(history, rows[enough], side[enough])
    honest = chance.at_uncertain_edge(wins, games, edge, variance)
    always, mostly = (chance.at_rate(wins, games, rate) - honest for rate in (0.98, 0.85))
    results = chance.mixed((0.7, always), (0.25, mostly), (0.05, 0))

    # Someone who gives up early against everyone is not feeding anyone.
    lost_elsewhere = np.maximum(games_lost(history)[second] - wins, 0)
    quick_elsewhere = usual.lost_quickly[second] - quick
    habit = (quick_elsewhere + quick_back + 3 * usual.quick_rate[ladder]) / (lost_elsewhere + losses + 3)
    honest = chance.at_uncertain_rate(quick, wins, habit, np.minimum(lost_elsewhere + losses + 3, 12))
    always, often = (chance.at_rate(quick, wins, rate) - honest for rate in (0.92, 0.55))
    pace = chance.mixed((0.4, always), (0.25, often), (0.35, 0))
    # A rate below the account's habit is no sign of feeding, however unlikely it is.
    pace = np.where(quick > habit * wins, pace, np.minimum(pace, 0))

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
    results, pace = np.minimum(results, _MOST), np.minimum(pace, _MOST) * has_quick_games(history)[ladder]
    # Devoted rivals are as focused as any feeder, so focus passes even odds only as far as the games bear it out.
    most_for_focus = 4 * np.maximum(np.maximum(results, pace), 0) - prior
    return pl.select(
        accounts=size,
        tested=tested // 2,
        games=games,
        wins=wins,
        losses=losses,
        quick=quick,
        quick_back=quick_back,
        enough_games=enough,
        main_games=played[main],
        second_games=played[second],
        expected_wins=games * chance.logistic(edge / np.sqrt(1 + np.pi * variance / 8)),
        lost_elsewhere=lost_elsewhere.astype(np.int64),
        quick_elsewhere=quick_elsewhere.astype(np.int64),
        quick_rate=usual.quick_rate[ladder],
        as_focused=as_focused,
        feeding_prior=prior,
        results_bits=results,
        quick_bits=pace,
        focus_bits=np.minimum(-np.log2(2 * share_as_focused), most_for_focus),
    )
