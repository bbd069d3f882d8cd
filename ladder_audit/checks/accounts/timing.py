"""Accounts that follow each other closely, and accounts that are active at once.

A sitting is a login with the moves that follow it closely, or such a run of moves alone. Times are in seconds.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from ladder_audit.checks.accounts import blocks, chance
from ladder_audit.checks.accounts.games import described
from ladder_audit.checks.accounts.logins import logins
from ladder_audit.checks.accounts.records import accounts, spans
from ladder_audit.engine import History
from ladder_audit.engine.arrays import Array, numbers
from ladder_audit.engine.memo import once

_HOUR, _DAY = 3_600, 86_400
_DEVICE_LASTS = _HOUR  # after a login, for moves, which name no device
_LIVE_GAME = 6 * _HOUR  # a game no longer than this had both players there throughout
_NEIGHBORS = 3  # sittings ahead that blocking looks
_PROBES = 1_000_000  # sittings compared at once, which bounds memory
_COUNTS = ("sittings", "followed", "expected", "at_once")


@dataclass
class _Sittings:
    """By player and then time."""

    player: Array
    start: Array
    end: Array
    device: Array  # -1 if not known
    address: Array
    bounds: Array  # by player, and one more for the end
    key: Array

    def nearest(self, player: Array, start: Array, end: Array) -> tuple[Array, Array]:
        """Each player's sitting nearest to a span, and the gap between them. It is negative if they overlap."""
        after = np.searchsorted(self.key, _key(player, end), "right")
        rows = np.clip([after - 1, after], self.bounds[player], self.bounds[player + 1] - 1)
        gaps = np.maximum(self.start[rows] - end, start - self.end[rows])
        return np.where(gaps[0] <= gaps[1], rows[0], rows[1]), np.minimum(*gaps)


def _key(owner: Array, seconds: Array) -> Array:
    key: Array = (owner.astype(np.int64) << 38) + seconds
    return key


@once
def _activity(history: History) -> pl.DataFrame:
    moves = history.log.scan("moves").filter(pl.col("at_precision").is_null())
    moves = moves.filter(pl.col("at") <= history.as_of) if history.as_of else moves
    moves = moves.select(pl.col("player").to_physical().cast(pl.Int32), pl.col("at").dt.epoch("s"), login=False)
    signed_in = logins(history).drop_nulls("at").select("player", "at", "device", "address", login=True)
    return pl.concat([signed_in, moves.collect()], how="diagonal").sort("player", "at", maintain_order=True)


def _sittings(history: History, within: int) -> _Sittings:
    if (_sittings, within) not in history._memo:
        at, player = pl.col("at"), pl.col("player")
        last_login = pl.when("login").then(pl.int_range(pl.len())).forward_fill()
        fresh = (player.gather(last_login) == player) & (at - at.gather(last_login) <= _DEVICE_LASTS)
        begins = (pl.col("login") | (player != player.shift()) | (at.diff() > within)).fill_null(True)
        rows = (
            _activity(history)
            .with_columns(pl.when(fresh).then(pl.col("device", "address").gather(last_login)).name.keep())
            .with_columns(begins=begins, end=pl.when(begins.shift(-1).fill_null(True)).then(at).backward_fill())
            .filter("begins")
        )
        players, start = numbers(rows["player"]), numbers(rows["at"], np.int64)
        history._memo[_sittings, within] = _Sittings(
            *(players, start, numbers(rows["end"], np.int64), numbers(rows["device"]), numbers(rows["address"])),
            bounds=np.searchsorted(players, np.arange(len(history.log._roster.keys) + 1)),
            key=_key(players, start),
        )
    found: _Sittings = history._memo[_sittings, within]
    return found


def _windows(history: History) -> Iterator[tuple[int, int, Array]]:
    """Each `follow_within` and `same_moment` in force, with the ladders that have them."""
    each = np.array(
        [(one.follow_within.total_seconds(), one.same_moment.total_seconds()) for one in history._plan.rules.each]
    )
    for window in np.unique(each, axis=0) if _activity(history).height else ():
        yield int(window[0]), int(window[1]), (each == window).all(axis=1)


def candidates(history: History) -> pl.DataFrame:
    """Accounts that are often next to each other in time: on their ladder, at one address, or on one device."""
    everyone, found = accounts(history), [pl.DataFrame(schema={"one": pl.Int32, "other": pl.Int32})]
    for within, _, ladders in _windows(history):
        sat = _sittings(history, within)
        rows = pl.DataFrame({name: getattr(sat, name) for name in ("player", "start", "end", "device", "address")})
        rows = rows.with_row_index("sitting").with_columns(sittings=pl.len().over("player"))
        on_ladders = rows.join(everyone.frame.filter(pl.Series(ladders[everyone.ladder])), on="player")
        for place, among in (("ladder", on_ladders), ("address", rows), ("device", rows)):
            found.append(blocks.on_one_ladder(history, _neighbors(among, place, within)))
    return pl.concat(found)


def _neighbors(sittings: pl.DataFrame, place: str, within: int) -> pl.DataFrame:
    # Each sitting stands at its start and at its end, so that one which starts as another ends is beside it.
    starts = sittings.filter(pl.col(place) >= 0).select(place, "player", "sitting", "sittings", "start", "end")
    ends = starts.filter(pl.col("end") > pl.col("start")).with_columns(start="end")
    points = pl.concat([starts, ends]).sort(place, "start", "sitting").lazy()
    player, sittings_of = pl.col("player"), pl.col("sittings")
    close = pl.concat(
        points.select(
            one=pl.min_horizontal(player, player.shift(lag)),
            other=pl.max_horizontal(player, player.shift(lag)),
            fewer=pl.min_horizontal(sittings_of, sittings_of.shift(lag)),
            close=(pl.col(place).diff(lag) == 0) & (pl.col("start").diff(lag) <= within),
        ).filter("close", pl.col("one") != pl.col("other"))
        for lag in range(1, _NEIGHBORS + 1)
    )
    often = pl.col("len") >= pl.max_horizontal(4, pl.col("fewer") / 4)
    return close.group_by("one", "other", "fewer").len().filter(often).select("one", "other").collect()


def measure(history: History, pairs: pl.DataFrame, games: pl.DataFrame) -> pl.DataFrame:
    """Of the `sittings` of each pair's less active account, how many `followed` or led the other's, how many were
    `expected` to, and how many were `at_once` with the other on a different device."""
    counts, second_fewer = np.zeros((len(_COUNTS), pairs.height)), np.ones(pairs.height, bool)
    main, second = numbers(pairs["main_player"]), numbers(pairs["second_player"])
    for within, moment, ladders in _windows(history):
        sat, live = _sittings(history, within), _live_games(history, games)
        sizes, here = np.diff(sat.bounds), ladders[numbers(pairs["ladder"])]
        second_fewer[here] = (sizes[second] <= sizes[main])[here]
        fewer, more = np.where(second_fewer, second, main), np.where(second_fewer, main, second)
        chosen = np.flatnonzero(here & (sizes[fewer] > 0))
        batch = np.cumsum(sizes[fewer[chosen]]) // _PROBES
        for some in np.split(chosen, np.flatnonzero(np.diff(batch)) + 1):
            counts[:, some] = _compare(sat, live, some, fewer[some], more[some], within, moment)
    found = pl.DataFrame(dict(zip(_COUNTS, counts, strict=True)))
    return found.with_columns(
        pl.exclude("expected").cast(pl.Int64),
        second_fewer=second_fewer,
        following_bits=chance.above_expected(counts[1], counts[2] + 0.5),
    )


def _live_games(history: History, games: pl.DataFrame) -> tuple[Array, Array]:
    """When each pair had to be there together to play, as keys: the starts in order, and the latest end so far."""
    games = described(history, games, "start", "end", "end_latest", "started_at")
    start, end, latest = (pl.col(name).dt.epoch("s") for name in ("start", "end", "end_latest"))
    lead_in = pl.when(pl.col("started_at").is_null()).then(2 * _HOUR).otherwise(_HOUR // 2)
    live = games.filter(end - start <= _LIVE_GAME).select("pair", start=start - lead_in, end=latest + _HOUR // 2)
    live = live.sort("pair", "start")
    starts, ends = (_key(numbers(live["pair"]), numbers(live[name], np.int64)) for name in ("start", "end"))
    never = np.iinfo(np.int64).min
    return np.insert(starts, 0, never), np.maximum.accumulate(np.insert(ends, 0, never))


def _compare(
    sat: _Sittings, live: tuple[Array, Array], pair: Array, fewer: Array, more: Array, within: int, moment: int
) -> list[Array]:
    owner, rows = spans(sat.bounds[fewer], sat.bounds[fewer + 1])
    # Logging in again straight away is not another chance to follow.
    anew = (rows == sat.bounds[fewer][owner]) | (sat.start[rows] - sat.end[rows - 1] > within)
    owner, rows = owner[anew], rows[anew]
    other, start, end = more[owner], sat.start[rows], sat.end[rows]
    nearest, gap = sat.nearest(other, start, end)
    device, other_device = sat.device[rows], sat.device[nearest]
    same_device = (device == other_device) & (device >= 0)
    two_devices = (device != other_device) & (device >= 0) & (other_device >= 0)
    # Any two people turn up together to play each other, but not on one device.
    playing = live[1][np.searchsorted(live[0], _key(pair[owner], end), "right") - 1] >= _key(pair[owner], start)
    counted = ~playing | (same_device & (gap <= within))
    at_once = two_devices & (gap <= moment)

    def total(flags: Array) -> Array:
        return np.bincount(owner, flags & counted, len(pair))

    def by_chance(*shifts: int) -> Array:
        moved = (sat.nearest(other, start + shift, end + shift)[1] <= within for shift in shifts)
        mean: Array = np.mean([total(close) for close in moved], axis=0)
        return mean

    # Habit can be the same hours each day, the same evening each week, or the same afternoon out of the blue.
    aside = max(4 * within, 1)
    expected = np.max([by_chance(-shift, shift) for shift in (_DAY, 7 * _DAY, aside)], axis=0)
    in_turn = (gap <= within) & ~at_once & (same_device | (gap >= 0))
    return [total(counted), total(in_turn), expected, total(at_once)]
