"""What a log's own rows show about how much of its ladders' history it holds: whose games, and over what time."""

import math
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import polars as pl
from pydantic import BaseModel

from ladder_audit.schemas import models

Scan = Callable[[str], pl.LazyFrame]
Has = Callable[[str], bool]
_Minutes = npt.NDArray[np.int64]  # since 1970, sorted and distinct

# The time at which each table's rows are written.
_WHEN = {"moves": "at", "events": "at", "vacations": "started_at", "challenges": "issued_at"}
_DAY = 24 * 60
_LEAST_GAMES, _LEAST_OPPONENTS = 6, 3  # to be one player's export
_GAMES_FOR_A_RATE = 50
_FEWEST_DAYS, _DAYS_FOR_A_RATE = 3, 8  # with a row: to judge a table's silence at all, and by its longest alone
_MOST_GAPS = 3  # more are the ladder's rhythm
_LONG_WEEKEND, _WEEK = 5 * _DAY, 7 * _DAY
_NEARLY_FULL = 0.75  # of the games that are usually under way
_UNLIKELY = 0.005  # a chance


class Silence(NamedTuple):
    """A time in which a table has no rows, and should have. One end is None if it lasts to that end of the log."""

    table: str
    since: datetime | None
    until: datetime | None


class Extent(BaseModel, frozen=True):
    """Facts about a whole log, which hold whatever the rules. Every batch of its ladders carries the same ones."""

    games: int
    only_player: str | None
    """The player who is in every game, if the games are too many and varied for that to be chance."""
    silences: tuple[Silence, ...]
    last_move: datetime | None
    game_lasts: timedelta
    """The most that a game is taken to last if the log lacks it or its end: twice the longest, which is a sample."""
    logs_joins: bool
    """Whether `events` has a join or a leave, or has only its header."""
    to_the_minute: bool
    """Whether no game's time has seconds."""


def measure(scan: Scan, has: Has) -> Extent:
    """`scan` gives a table with the columns that it was given, and `has` is as `Log.has`."""
    games, times = scan("games"), [name for name in ("started_at", "ended_at") if has(f"games.{name}")]
    length = pl.col("ended_at") - pl.col("started_at") if len(times) == 2 else pl.lit(timedelta())
    lengths = games.select(usual=length.mean(), longest=length.max(), games=pl.len())
    usual, longest, count = _collect(lengths.with_columns(pl.col(pl.Duration).fill_null(timedelta()))).row(0)
    kinds = set(_collect(scan("events").select(pl.col("kind").unique()))["kind"]) if has("events.kind") else set()
    return Extent(
        games=count,
        only_player=_only_player(scan, has),
        silences=tuple(_silences(scan, has, times, usual / timedelta(minutes=1))) if times else (),
        last_move=_collect(scan("moves").select(pl.col("at").max())).item() if has("moves.at") else None,
        game_lasts=2 * longest,
        logs_joins=bool(kinds & {"join", "leave"}) or (has("events") and not kinds),
        to_the_minute=bool(times) and all(_whole_minutes(rows, times) for rows in (games.head(100), games)),
    )


def _collect(rows: pl.LazyFrame) -> pl.DataFrame:
    return rows.collect(engine="streaming")


def _whole_minutes(games: pl.LazyFrame, times: list[str]) -> bool:
    return all(_collect(games.select((pl.col(times).to_physical() % 60_000_000 == 0).all())).row(0))


def _only_player(scan: Scan, has: Has) -> str | None:
    sides = [side for side in models.SEATS if has(f"games.{side}")]
    found = None
    for games in (scan("games").head(100), scan("games")):  # the first few rule out nearly every log
        numbered = games.with_row_index("game")
        seats = [numbered.select("game", player=pl.col(side).cast(pl.String)) for side in sides]
        if has("seats.player"):
            seated = numbered.select("game", "game_id").join(scan("seats"), on="game_id")
            seats.append(seated.select("game", pl.col("player").cast(pl.String)))
        count = _collect(games.select(pl.len())).item()
        if count < _LEAST_GAMES:
            return None
        played = _collect(pl.concat(seats).drop_nulls().group_by("player").agg(pl.col("game").n_unique()))
        if not (found := min(played.filter(game=count)["player"], default=None)):
            return None
    return found if played.height > _LEAST_OPPONENTS else None


def _silences(scan: Scan, has: Has, times: list[str], usual_game: float) -> Iterator[Silence]:
    def minutes(table: str, column: str) -> _Minutes:
        minute = (pl.col(column).to_physical() // 60_000_000).alias("minute")
        return _collect(scan(table).select(minute).drop_nulls().unique())["minute"].sort().to_numpy()

    # An export picks games by their starts or by their ends, so either may fall silent while the other goes on.
    games = [minutes("games", name) for name in times]
    others = {table: minutes(table, column) for table, column in _WHEN.items() if has(f"{table}.{column}")}
    begins, ends = int(games[0][0]), int(games[0][-1])
    count = _collect(scan("games").select(pl.len())).item()

    def follows_opening_rush(since: int, until: int) -> bool:
        """A new ladder fills up with games, and then few can start until the first ones end."""
        if until > begins + usual_game:
            return False
        started = _collect(scan("games").select((pl.col(times[0]) < _time(since + 1)).sum())).item()
        return bool(started >= _NEARLY_FULL * count * usual_game / (ends - begins))

    if count >= _GAMES_FOR_A_RATE:
        # While games are being played, a pause in their starts or ends means little.
        least = min(usual_game, _LONG_WEEKEND)
        steady = [games[0], *(each[each > begins + usual_game] for each in games[1:])]  # at first, few games have ended
        gaps = (gap for each in steady for gap in _gaps(each, least) if not follows_opening_rush(*gap))
        for since, until in _merged(sorted(gaps)):
            silent = [table for table, rows in others.items() if _is_mostly_silent(rows, since, until)]
            yield from (Silence(table, _time(since), _time(until)) for table in ("games", *silent))
        tables = [minutes("standings", "at")] if has("standings.at") else []
        last = max(int(each[-1]) for each in (*games, *others.values(), *tables))
        if last - ends > least and _stops_early(games[0], last - ends):
            yield Silence("games", _time(ends), None)
    if "moves" in others:
        yield from (Silence("moves", _time(since), _time(until)) for since, until in _gaps(others["moves"], _DAY))
    for table, rows in others.items():
        if table == "events" and _days(rows) < _DAYS_FOR_A_RATE:  # a few events come at no steady rate
            continue
        if _stops_early(rows, rows[0] - begins):
            yield Silence(table, None, _time(rows[0]))
        if _stops_early(rows, ends - rows[-1]):
            yield Silence(table, _time(rows[-1] + 1), None)


def _gaps(minutes: _Minutes, least: float) -> list[tuple[int, int]]:
    """The few silences that are twice as long as all the rest, or that last a week and would hardly come by chance."""
    lengths = np.diff(minutes)
    places = np.argsort(lengths)[::-1][: min(_MOST_GAPS, 1 + len(lengths) // _GAMES_FOR_A_RATE) + 1]
    if len(lengths) < _DAYS_FOR_A_RATE:
        return []
    longest = lengths[places]
    unlikely = longest >= max(lengths.mean() * math.log(len(lengths) / _UNLIKELY), _WEEK)
    stands_out = (longest[:-1] > np.maximum(2 * longest[1:], least)) | (unlikely[:-1] & ~unlikely[1:])
    count = np.flatnonzero(stands_out).max(initial=-1) + 1
    return [(int(minutes[place]), int(minutes[place + 1])) for place in places[:count]]


def _merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for since, until in spans:
        if merged and since < merged[-1][1]:
            since, until = merged[-1][0], max(merged.pop()[1], until)
        merged.append((since, until))
    return merged


def _is_mostly_silent(minutes: _Minutes, since: int, until: int) -> bool:
    within = minutes[(since < minutes) & (minutes < until)]
    return bool(np.diff([since, *within, until]).max() > (until - since) / 2)


def _stops_early(minutes: _Minutes, silence: int) -> bool:
    """Whether a silence at one end is twice the longest between rows, or is longer and hardly comes by chance."""
    longest, span, days = np.diff(minutes).max(initial=0), minutes[-1] - minutes[0], _days(minutes)
    if days < _FEWEST_DAYS or silence <= longest:
        return False
    # At a steady rate, this is the chance that every day with a row would miss the silent part.
    return bool((days >= _DAYS_FOR_A_RATE and silence > 2 * longest) or (span / (span + silence)) ** days < _UNLIKELY)


def _days(minutes: _Minutes) -> int:
    return len(np.unique(minutes // _DAY))


def _time(minute: int) -> datetime:
    moment: datetime = pl.Series([int(minute) * 60_000_000]).cast(models.TIME).item()
    return moment
