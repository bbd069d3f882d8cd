"""Every account, and the record of every pair that met. This is the only part that passes over all the games."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array, numbers
from ladder_audit.engine.history import History
from ladder_audit.engine.kernel.machine import DRAWN, ENDED, STARTED

# Where moves are not counted, a game is short if it took this share of the ladder's median time, or less.
_SHORT_SHARE = 0.2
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

    def total(self, accounts: Array, amounts: Array) -> Array:
        """By account. This spares the two wide copies that `bincount` would make."""
        totals = np.zeros(len(self.player), amounts.dtype)
        np.add.at(totals, accounts.ravel(), amounts.ravel())
        return totals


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
    return np.array([getattr(settings, name) for settings in history.settings.each], np.float64)


@once
def _in_play(history: History) -> Array:
    """By game: whether it is one of the ladder's own, in the log, and begun by the cut-off."""
    begun: Array = (np.asarray(history._replay.record.status) & STARTED) != 0
    begun[history._replay.plan.timeline.fixtures.logged :] = False
    if history.log.has("games.kind"):
        begun &= history.view("all_games").select("on_ladder").collect().to_series().to_numpy()
    return begun


def has_result(history: History) -> Array:
    """By game: whether it has a result that stands."""
    is_over = (np.asarray(history._replay.record.status) & ENDED) != 0
    ended: Array = _in_play(history) & is_over & (history._replay.plan.outcomes <= DRAWN)
    return ended


@once
def accounts(history: History) -> Accounts:
    """Those who have played on a ladder or stood on it. A name that only logs in is on none."""
    planned, ledger = history._replay.plan.timeline.fixtures, history._replay.ledger
    players, ladders = len(history.log.names.player_keys), len(history.log.ladders)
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
        of_seat = seated if present.all() else (np.cumsum(present, dtype=np.int32) - 1).clip(0)[seated]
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
            usual = history.view("all_games").group_by("ladder").agg(usual=took.median()).collect()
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
    return history.view("all_games").select(quick).collect().to_series().to_numpy()


def games_by_ladder(history: History, wanted: Array) -> Array:
    """How many games each ladder has of those `wanted`."""
    if len(history.log.ladders) == 1:
        return np.array([np.count_nonzero(wanted)])
    ladders = history._replay.plan.timeline.fixtures.games["ladder"].to_physical().to_numpy()
    return np.bincount(ladders[wanted], minlength=len(history.log.ladders))


@once
def has_pace(history: History) -> Array:
    """By ladder: whether any game was quick. If none was, the log probably cannot show it."""
    return games_by_ladder(history, quick_games(history)) > 0


@once
def records(history: History) -> Records:
    planned, met = history._replay.plan.timeline.fixtures, history._replay.plan.timeline.meetings
    of_seat, outcome = accounts(history).of_seat, history._replay.plan.outcomes
    ended, quick, order = has_result(history), quick_games(history), numbers(met["by_pair"])
    if planned.in_pairs:
        seated, game = of_seat.reshape(-1, 2), order
        other_won = outcome == 1
    else:
        games, team = numbers(met["game"]), planned.seat_teams
        seat, other_seat = numbers(met["seat"]), numbers(met["other_seat"])
        seated, game = of_seat[np.stack([seat, other_seat], axis=1)], games[order]
        outcome, ended, quick = outcome[games], ended[games], quick[games]
        other_won = outcome == team[other_seat]
        # Two who both lost a free-for-all have no result between them.
        ended = ended & ((outcome == DRAWN) | other_won | (outcome == team[seat]))
    # All that is needed of a meeting goes into one byte, so that it is put in pair order once.
    higher_lost = other_won != (seated[:, 0] < seated[:, 1])
    code = ((higher_lost.view(np.uint8) + np.uint8(1)) | (outcome == DRAWN) * np.uint8(3)) * ended
    code = (code | (quick.view(np.uint8) << 2) | ((numbers(met["before"]) < 0).view(np.uint8) << 3))[order]
    starts = np.flatnonzero(code >= 8) if len(accounts(history).player) else order[:0]  # none before the first game
    loser, quick = (code & 3).view(np.int8) - np.int8(1), (code & 4) != 0

    def count(meetings: Array, into: Array | None = None) -> Array:
        return np.add.reduceat(meetings, starts, dtype=np.int32, out=into)

    one, other = np.take(seated, order[starts], axis=0).T
    sides, lost, lost_quickly = (np.zeros((2, len(starts)), np.int32) for _ in range(3))
    for side, pick in enumerate((np.minimum, np.maximum)):
        pick(one, other, out=sides[side])
        count(loser == side, lost[side])
        if quick.any():
            count((loser == side) & quick, lost_quickly[side])
    return Records(
        sides=sides,
        games=count(loser >= 0),
        lost=lost,
        lost_quickly=lost_quickly,
        bounds=np.append(starts, len(order)),
        game=game,
        loser=loser,
    )


@once
def games_played(history: History) -> Array:
    """By account. A game with two opponents counts twice."""
    pairs = records(history)
    low, high = (accounts(history).total(side, pairs.games) for side in pairs.sides)
    return np.add(low, high, dtype=np.int64)


@once
def games_seated(history: History) -> Array:
    """By account, with each game once."""
    planned = history._replay.plan.timeline.fixtures
    if planned.all_singles or not len(accounts(history).player):
        return games_played(history)
    ended = np.repeat(has_result(history), np.diff(planned.seats_from))
    return accounts(history).total(accounts(history).of_seat, ended.astype(np.int64))


@once
def games_lost(history: History) -> Array:
    return accounts(history).total(records(history).sides, records(history).lost)


def rows_of(history: History, one: Array, other: Array) -> Array:
    """Where some pairs of accounts are in `records`, or -1 if they have no result."""
    pairs, low, high = records(history), np.minimum(one, other), np.maximum(one, other)
    wanted = np.zeros(len(accounts(history).player), bool)
    wanted[low] = wanted[high] = True
    rows = np.flatnonzero(wanted[pairs.sides[0]] & wanted[pairs.sides[1]] & (pairs.games > 0)) if len(low) else low
    known = pl.DataFrame({"low": pairs.sides[0][rows], "high": pairs.sides[1][rows], "row": rows}).cast(pl.Int64)
    asked = pl.DataFrame({"low": low, "high": high}).cast(pl.Int64)
    return numbers(asked.join(known, on=["low", "high"], how="left", maintain_order="left")["row"])
