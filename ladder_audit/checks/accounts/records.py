"""Every account, and the record of every pair that met. This is the only part that passes over all the games."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ladder_audit.engine import History, frames
from ladder_audit.engine.arrays import Array, numbers
from ladder_audit.engine.kernel.machine import DRAWN, ENDED, STARTED
from ladder_audit.engine.memo import once

# Where moves are not counted, a game is short if it took this share of the ladder's median time, or less.
_SHORT_SHARE = 0.1
# Up to this many slots, a table with one for each ladder and player is quicker than sorting.
_SLOTS = 20_000_000


@dataclass
class Accounts:
    """An account is one player on one ladder. They are numbered by ladder, and then by name."""

    ladder: Array
    player: Array
    of_seat: Array
    per_ladder: Array

    @cached_property
    def frame(self) -> pl.DataFrame:
        return pl.DataFrame({"ladder": self.ladder, "player": self.player}).select(
            pl.all().cast(pl.Int32), account=pl.int_range(pl.len(), dtype=pl.Int32)
        )

    def total(self, accounts: Array, amounts: Array | None = None) -> Array:
        return np.bincount(accounts, amounts, len(self.player))


@dataclass
class Records:
    """One entry for each pair that met. Arrays with two rows hold each side's figure, the lower account's first."""

    sides: Array
    games: Array  # those that ended, with a result between these two
    lost: Array
    lost_quickly: Array
    bounds: Array  # of each pair's meetings in `game` and `loser`
    game: Array
    loser: Array  # the side, 2 for a draw, or -1 with no result

    def meetings_of(self, rows: Array) -> tuple[Array, Array]:
        """The meetings of some pairs, in order: which of `rows` each belongs to, and its place in `game`."""
        return spans(self.bounds[rows], self.bounds[rows + 1])


def spans(starts: Array, stops: Array) -> tuple[Array, Array]:
    """Each number in some ranges, after the range that it is in."""
    sizes = stops - starts
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(sizes) + sizes)[owner]


def setting(history: History, name: str) -> Array:
    """A numeric setting, by ladder."""
    return np.array([getattr(settings, name) for settings in history._plan.rules.each], np.float64)


@once
def _in_play(history: History) -> Array:
    """By game: whether it is one of the ladder's own, in the log, and begun by the cut-off."""
    begun = (np.asarray(history._run.record.status) & STARTED) != 0
    begun[history._plan.timeline.fixtures.logged :] = False
    if history.log.has("games.kind"):
        begun &= frames.whole_column(history, "on_ladder").to_numpy()
    return begun


@once
def accounts(history: History) -> Accounts:
    """Those who have played on a ladder or stood on it. A name that only logs in is on none."""
    planned, ledger = history._plan.timeline.fixtures, history._run.ledger
    players, ladders = len(history.log._roster.keys), len(history.log.ladders)
    seated, entered = planned.seat_players, np.asarray(ledger.rows.player)
    if ladders > 1:
        seated = seated + np.repeat(numbers(planned.games["ladder"], np.int64) * players, np.diff(planned.seats_from))
        entered = entered + np.repeat(np.arange(ladders) * players, np.diff(ledger.first_move))
    in_play = _in_play(history)
    played = seated if in_play.all() else seated[np.repeat(in_play, np.diff(planned.seats_from))]
    entered = entered[np.asarray(ledger.rows.source) == 0]
    if players * ladders <= _SLOTS:
        present = np.zeros(players * ladders, bool)
        present[played] = present[entered] = True
        keys = np.flatnonzero(present)
        of_seat = seated if present.all() else (np.cumsum(present, dtype=np.int32) - 1)[seated]
    else:
        known = pl.Series(np.concatenate([played, entered])).unique().sort()
        keys = known.to_numpy()
        of_seat = numbers(pl.Series(seated).replace_strict(known, np.arange(len(keys), dtype=np.int32), default=0))
    return Accounts(keys // players, keys % players, of_seat, np.bincount(keys // players, minlength=ladders))


def short_game(history: History) -> pl.Expr:
    """Whether a game was short, by its moves or else by its time. Blank if the log gives neither."""
    log, tests = history.log, [pl.lit(None, pl.Boolean)]
    if log.has("games.plies"):
        tests.append(pl.col("plies") <= history.setting("short_plies"))
    if log.has("games.started_at") and log.has("games.ended_at"):
        took = (pl.col("ended_at") - pl.col("started_at")).to_physical()
        took = pl.when(pl.col("started_at_precision").is_null(), pl.col("ended_at_precision").is_null()).then(took)
        if not log.has("games.plies") or log.games["plies"].has_nulls():
            usual = frames.all_games(history).group_by("ladder").agg(usual=took.median()).collect()
            by_ladder = np.zeros(len(log.ladders))
            by_ladder[numbers(usual["ladder"])] = usual["usual"].fill_null(0).to_numpy()
            limit = pl.lit(pl.Series(by_ladder * _SHORT_SHARE)).gather(pl.col("ladder").to_physical())
            tests.append(pl.when(limit > 0).then(took <= limit))
    return pl.coalesce(tests)


@once
def quick_games(history: History) -> Array:
    """By game: short, timed out or forfeited; or resigned, where its length is not known."""
    ending = pl.col("termination")
    quick = short_game(history)
    if history.log.has("games.termination"):
        quick = quick.fill_null(ending == "resign") | (ending == "timeout") | (ending == "forfeit")
    quick = quick.fill_null(False) & ~pl.col("forfeited_by_leaving")
    return frames.all_games(history).select(quick).collect().to_series().to_numpy()


@once
def records(history: History) -> Records:
    planned, met = history._plan.timeline.fixtures, history._plan.timeline.meetings
    of_seat, outcome = accounts(history).of_seat, history._plan.outcomes
    ended = _in_play(history) & ((np.asarray(history._run.record.status) & ENDED) != 0) & (outcome <= DRAWN)
    quick, order = quick_games(history), numbers(met["by_pair"])
    if planned.all_singles and not planned.seats["place"].count():
        one, other, game = of_seat[::2], of_seat[1::2], order
        other_won = outcome == 1
    else:
        games, team = numbers(met["game"]), numbers(planned.seats["team"])
        seat, other_seat = numbers(met["seat"]), numbers(met["other_seat"])
        one, other, game = of_seat[seat], of_seat[other_seat], games[order]
        outcome, ended, quick = outcome[games], ended[games], quick[games]
        other_won = outcome == team[other_seat]
        # Two who both lost a free-for-all have no result between them.
        ended = ended & ((outcome == DRAWN) | other_won | (outcome == team[seat]))
    # All that is needed of a meeting goes into one byte, so that it is put in pair order once.
    code = np.where(outcome == DRAWN, np.uint8(3), (other_won != (one < other)).view(np.uint8) + np.uint8(1)) * ended
    code = (code | (quick.view(np.uint8) << 2) | ((numbers(met["before"]) < 0).view(np.uint8) << 3))[order]
    starts = np.flatnonzero(code >= 8)
    loser, quick = (code & 3).view(np.int8) - np.int8(1), (code & 4) != 0

    def count(meetings: Array) -> Array:
        return np.add.reduceat(meetings, starts, dtype=np.int32)

    first = order[starts]
    one, other = one[first], other[first]
    return Records(
        sides=np.stack([np.minimum(one, other), np.maximum(one, other)]).clip(0),
        games=count(loser >= 0),
        lost=np.stack([count(loser == side) for side in (0, 1)]),
        lost_quickly=np.stack([count((loser == side) & quick) for side in (0, 1)]),
        bounds=np.append(starts, len(order)),
        game=game,
        loser=loser,
    )


@once
def games_played(history: History) -> Array:
    """By account. A game with two opponents counts twice."""
    pairs = records(history)
    return sum(accounts(history).total(side, pairs.games) for side in pairs.sides).astype(np.int64)


def rows_of(history: History, one: Array, other: Array) -> Array:
    """Where some pairs of accounts are in `records`, or -1 if they have no result."""
    pairs, low, high = records(history), np.minimum(one, other), np.maximum(one, other)
    wanted = np.zeros(len(accounts(history).player), bool)
    wanted[low] = wanted[high] = True
    rows = np.flatnonzero(wanted[pairs.sides[0]] & wanted[pairs.sides[1]] & (pairs.games > 0)) if len(low) else low
    known = pl.DataFrame({"low": pairs.sides[0][rows], "high": pairs.sides[1][rows], "row": rows}).cast(pl.Int64)
    asked = pl.DataFrame({"low": low, "high": high}).cast(pl.Int64)
    return numbers(asked.join(known, on=["low", "high"], how="left", maintain_order="left")["row"])
