"""Accounts that follow each other closely, and accounts that are active at once.

A sitting is a login with the moves that follow it closely, or such a run of moves alone. Times are in seconds.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import polars as pl

from ladder_audit.accounts import chance, shortlist
from ladder_audit.accounts.activity.crowds import Crowd, count_between, key
from ladder_audit.accounts.activity.logins import logins
from ladder_audit.accounts.as_arrays import spans
from ladder_audit.accounts.numbering import accounts
from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array, numbers
from ladder_audit.engine.history import History

_HOUR, _DAY = 3_600, 86_400
_DEVICE_LASTS = _HOUR  # after a login, for moves, which name no device
_LIVE_GAME = 6 * _HOUR  # a game no longer than this had both players there throughout
_NEIGHBORS = 3  # later sittings that each is paired with, in looking for candidates
_HOUSEFUL = 10  # accounts, fewer than which at one address are not yet a crowd
_CLOSE_FOR_EACH_AT_ONCE = 5  # times that two people who sit down together are minutes apart, for each time at once
_PROBES = 1_000_000  # sittings compared at once, which bounds memory
_COUNTS = ("sittings", "followed", "expected", "at_once", "unhurried", "together", "arrivals")
UNHURRIED = 3  # times `follow_within`, which also counts as following if both are on one device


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
    accounts: pl.DataFrame
    within: int  # `follow_within`: a longer pause ends a sitting

    @property
    def frame(self) -> pl.DataFrame:
        return pl.DataFrame({name: getattr(self, name) for name in ("player", "start", "end", "device", "address")})

    @cached_property
    def crowds(self) -> tuple[Crowd, Crowd]:
        """On each ladder, and at each address."""
        on_ladders = self.frame.select("player", "start").join(self.accounts, on="player")
        return Crowd.at("ladder", on_ladders, 1), Crowd.at("address", self.frame, _HOUSEFUL)

    def share_about(self, rows: Array, other: Array, ladder: Array) -> Array:
        """For some sittings, the chance that one more of the crowd, like `other`, was there too."""
        start, end, within, pair = self.start[rows], self.end[rows], self.within, (self.player[rows], other)
        own = np.add(*(count_between(self.key, player, start - within, end + within) for player in pair))
        places = zip(self.crowds, (ladder, self.address[rows]), strict=True)
        return np.maximum(*(crowd.share_about(place, start, end, within, own) for crowd, place in places))

    def nearest(self, player: Array, start: Array, end: Array) -> tuple[Array, Array]:
        """Each player's sitting nearest to a span, and the gap between them. It is negative if they overlap."""
        after = np.searchsorted(self.key, key(player, end), "right")
        rows = np.clip([after - 1, after], self.bounds[player], self.bounds[player + 1] - 1)
        gaps = np.maximum(self.start[rows] - end, start - self.end[rows])
        return np.where(gaps[0] <= gaps[1], rows[0], rows[1]), np.minimum(*gaps)


@once
def _activity(history: History) -> pl.DataFrame:
    """Every login and move that has a time of day, by player and then time."""
    moves = history.log.scan("moves").filter(pl.col("at_precision").is_null())
    moves = moves.filter(pl.col("at") <= history.as_of) if history.as_of else moves
    moves = moves.select(pl.col("player").to_physical().cast(pl.Int32), pl.col("at").dt.epoch("s"), login=False)
    signed_in = logins(history).drop_nulls("at").select("player", "at", "device", "address", login=True)
    return pl.concat([signed_in, moves.collect()], how="diagonal").sort("player", "at", maintain_order=True)


@once
def _sittings(history: History, within: int) -> _Sittings:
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
    return _Sittings(
        *(players, start, numbers(rows["end"], np.int64), numbers(rows["device"]), numbers(rows["address"])),
        bounds=np.searchsorted(players, np.arange(len(history.log.names.player_keys) + 1)),
        key=key(players, start),
        accounts=accounts(history).frame,
        within=within,
    )


def _windows(history: History) -> Iterator[tuple[int, int, Array]]:
    """Each `follow_within` and `same_moment` in force, with the ladders that have them."""
    seconds = [(one.follow_within.total_seconds(), one.same_moment.total_seconds()) for one in history.settings.each]
    for window in np.unique(seconds, axis=0) if _activity(history).height else ():
        yield int(window[0]), int(window[1]), (window == seconds).all(axis=1)


def candidates(history: History) -> pl.DataFrame:
    """Accounts that are often next to each other in time: on their ladder, at one address, or on one device."""
    everyone, found = accounts(history), [pl.DataFrame(schema={"one": pl.Int32, "other": pl.Int32})]
    for within, _, ladders in _windows(history):
        rows = _sittings(history, within).frame.with_row_index("sitting").with_columns(sittings=pl.len().over("player"))
        on_ladders = rows.join(everyone.frame.filter(pl.Series(ladders[everyone.ladder])), on="player")
        for place, among in (("ladder", on_ladders), ("address", rows), ("device", rows)):
            found.append(shortlist.on_one_ladder(history, _neighbors(among, place, within)))
    return pl.concat(found)


def _neighbors(sittings: pl.DataFrame, place: str, within: int) -> pl.DataFrame:
    """Players `one` and `other` whose sittings at a place are often `within` seconds of each other."""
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
    """Compare the sittings of each pair's less active account with the other account's.

    Columns:
        sittings, second_fewer: How many were compared, and whether they are the second account's.
        followed, expected: How many came just before or after one of the other's, and how many habit or a crowd would.
        following_bits: How surprising that difference is.
        unhurried: Whether following on one device was judged by the longer limit, because it is plainer so.
        at_once: How many were at the same moment as the other's, on a different device.
        together: How many were near the other's, on any device and in any order.
        arrivals: How many of those that followed look like two people who sit down together.
    """
    counts, second_fewer = np.zeros((len(_COUNTS), pairs.height)), np.ones(pairs.height, bool)
    main, second, ladder = (numbers(pairs[name]) for name in ("main_player", "second_player", "ladder"))
    for within, moment, ladders in _windows(history):
        sat, live = _sittings(history, within), _live_games(history, games)
        sizes, here = np.diff(sat.bounds), ladders[ladder]
        second_fewer[here] = (sizes[second] <= sizes[main])[here]
        fewer, more = np.where(second_fewer, second, main), np.where(second_fewer, main, second)
        chosen = np.flatnonzero(here & (sizes[fewer] > 0))
        batch = np.cumsum(sizes[fewer[chosen]]) // _PROBES
        for some in np.split(chosen, np.flatnonzero(np.diff(batch)) + 1):
            counts[:, some] = _compare(sat, live, some, fewer[some], more[some], ladder[some], moment)
    by_name = dict(zip(_COUNTS, counts, strict=True))
    return pl.DataFrame(by_name).with_columns(
        pl.exclude("expected", "unhurried").cast(pl.Int64),
        pl.col("unhurried") > 0,
        second_fewer=second_fewer,
        following_bits=_surprise(by_name["followed"], by_name["expected"]),
    )


def _surprise(followed: Array, expected: Array) -> Array:
    """In bits. Habit is judged from a few shifted days, so a little of it may have been missed."""
    return chance.above_expected(followed, expected + 0.5)


def _live_games(history: History, games: pl.DataFrame) -> tuple[Array, Array]:
    """When each pair had to be there together to play, as keys: the starts in order, and the latest end so far."""
    games = history.lookup(games, "start", "end", "end_latest", "started_at")
    start, end, latest = (pl.col(name).dt.epoch("s") for name in ("start", "end", "end_latest"))
    lead_in = pl.when(pl.col("started_at").is_null()).then(2 * _HOUR).otherwise(_HOUR // 2)
    live = games.filter(end - start <= _LIVE_GAME).select("pair", start=start - lead_in, end=latest + _HOUR // 2)
    live = live.sort("pair", "start")
    starts, ends = (key(numbers(live["pair"]), numbers(live[name], np.int64)) for name in ("start", "end"))
    never = np.iinfo(np.int64).min
    return np.insert(starts, 0, never), np.maximum.accumulate(np.insert(ends, 0, never))


def _compare(
    sat: _Sittings, live: tuple[Array, Array], pair: Array, fewer: Array, more: Array, ladder: Array, moment: int
) -> list[Array]:
    """The `_COUNTS` of some pairs, whose players with `fewer` and `more` sittings are given."""
    owner, rows = spans(sat.bounds[fewer], sat.bounds[fewer + 1])
    # Logging in again straight away is not another chance to follow.
    anew = (rows == sat.bounds[fewer][owner]) | (sat.start[rows] - sat.end[rows - 1] > sat.within)
    owner, rows = owner[anew], rows[anew]
    other, start, end = more[owner], sat.start[rows], sat.end[rows]
    nearest, gap = sat.nearest(other, start, end)
    device, other_device = sat.device[rows], sat.device[nearest]
    same_device = (device == other_device) & (device >= 0)
    two_devices = (device != other_device) & (device >= 0) & (other_device >= 0)
    # Any two people turn up together to play each other, but not on one device.
    playing = live[1][np.searchsorted(live[0], key(pair[owner], end), "right") - 1] >= key(pair[owner], start)
    counted = ~playing | (same_device & (gap <= sat.within))
    at_once = two_devices & (gap <= moment)

    def total(flags: Array) -> Array:
        return np.bincount(owner, flags & counted, len(pair))

    @cache
    def gaps_if_moved(shift: int) -> Array:
        return sat.nearest(other, start + shift, end + shift)[1]

    def following(stretch: int) -> Array:
        limit = np.where(same_device, stretch * sat.within, sat.within)
        # Habit can be the same hours each day, the same evening each week, or the same afternoon out of the blue.
        shifts = (_DAY, 7 * _DAY, max(4 * stretch * sat.within, 1))
        by_habit = np.mean([[total(gaps_if_moved(way * one) <= limit) for one in shifts] for way in (-1, 1)], axis=0)
        return np.array([total((gap <= limit) & ~at_once & (same_device | (gap >= 0))), np.max(by_habit, axis=0)])

    brisk = following(1)
    slow = following(UNHURRIED) if same_device.any() else brisk
    unhurried = _surprise(*slow) > 1.5 * _surprise(*brisk) + 1  # two tries at a coincidence need a clear winner
    followed, expected = np.where(unhurried, slow, brisk)
    # A crowd arrives together, but not on one device.
    asked = np.flatnonzero((_surprise(followed, expected) > 1)[owner] & counted & ~same_device)
    if len(asked):
        about = sat.share_about(rows[asked], other[asked], ladder[owner[asked]])
        expected = np.maximum(expected, np.bincount(owner[asked], about, len(pair)))
    # One person goes from one device to another in the same order each time, and needs a moment to do so.
    together, later = gap <= sat.within, start > sat.start[nearest]
    either_first = 2 * np.minimum(*(total(together & ~at_once & ~same_device & order) for order in (later, ~later)))
    arrivals = np.minimum(np.maximum(either_first, _CLOSE_FOR_EACH_AT_ONCE * total(at_once)), followed)
    return [total(counted), followed, expected, total(at_once), unhurried, total(together), arrivals]
