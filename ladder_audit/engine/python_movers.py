"""Call a movement or a rating system that is plain Python, such as a user's own, for each game of a replay."""

import copy
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import make_dataclass
from datetime import UTC, datetime, time, timedelta
from functools import cache, cached_property
from numbers import Real
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from ladder_audit.engine.game_rows import game_columns, known_columns, place_of, values_of
from ladder_audit.engine.kernel.machine import BOTTOM, CLIMB_TO, DRAWN, DROP_TO, LADDER, NOW, Machine
from ladder_audit.engine.plan import Plan
from ladder_audit.errors import LadderError
from ladder_audit.log.recognize import cells
from ladder_audit.log.recognize.vocabulary import squeeze
from ladder_audit.rules.settings import Settings
from ladder_audit.user_code import blame_function

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_OTHER_HEADERS = {"rd": "deviation", "ratingdeviation": "deviation", "vol": "volatility"}


class _Row(Mapping[str, Any]):
    """A game's row. A column is read only when a function first asks for it."""

    def __init__(self, mover: "PythonMover", game: int) -> None:
        self._mover, self._game = mover, game

    def __getitem__(self, name: str) -> Any:
        return self._mover.column(name)[self._game]

    def __iter__(self) -> Iterator[str]:
        return iter(game_columns(self._mover.plan))

    def __len__(self) -> int:
        return len(game_columns(self._mover.plan))

    def __repr__(self) -> str:
        return repr(dict(self))


class Game:
    """What a function is told. `la.movement` and `la.rating` describe it."""

    __slots__ = ("_ladder", "_mover", "_number", "_tick", "loser", "places", "score", "sides", "size", "winner")
    winner: int
    loser: int
    size: int
    sides: list[list[Any]]
    score: float
    places: list[int]

    def __init__(self, mover: "PythonMover", ladder: int, tick: int, number: int = -1) -> None:
        self._mover, self._ladder, self._tick, self._number = mover, ladder, tick, number

    @property
    def row(self) -> Mapping[str, Any]:
        return _Row(self._mover, self._number)

    @property
    def settings(self) -> Settings:
        return self._mover.settings

    @property
    def at(self) -> datetime | None:
        return self._mover.local(self._tick) if self._mover.plan.timeline.timed else None

    @property
    def elapsed(self) -> timedelta:
        """On the wall clock, since the start of the ladder's first day."""
        first = self._mover.local(int(self._mover.plan.clocks[0][self._ladder]))
        return self._mover.local(self._tick) - datetime.combine(first.date(), time.min, first.tzinfo)


class PythonMover:
    """One rule set's function, and every state that it has given a player.

    The kernel keeps only a number for each player's state, so that a replay can be rewound as any other.
    """

    def __init__(self, plan: Plan, settings: Settings, m: Machine) -> None:
        self.plan, self.settings, self._m = plan, settings, m
        self._function: Callable[..., Any] = settings.mover.function
        self._zone = ZoneInfo(settings.tz or plan.log.tz)
        self._names = plan.log.names.players.categories.to_list()
        own = settings.mover.own_start
        self._start = (
            own if settings.mover.is_users else {k: getattr(settings, f"start_{k}", v) for k, v in own.items()}
        )
        self._is_mutable = not all(isinstance(value, Real | str | None) for value in own.values())
        self._player = make_dataclass("Player", ["name", "rating", *own], slots=True)  # so that a misspelt key fails
        self._states: list[tuple[Any, ...]] = []
        self.column = cache(self._column)

    def local(self, tick: int) -> datetime:
        return (_EPOCH + timedelta(microseconds=tick)).astimezone(self._zone)

    def _column(self, name: str) -> list[Any]:
        if name not in game_columns(self.plan):
            raise KeyError(f"no column {name}. {known_columns(self.plan)}")
        return values_of(self.plan, name).to_list()

    def __call__(self, number: int, winner: int, loser: int) -> None:
        """The kernel's `Movers.ask`."""
        cursor = self._m.state.cursor
        game = Game(self, cursor[LADDER], cursor[NOW], number)
        try:
            if winner:
                game.winner, game.loser, game.size = winner, loser, self._m.rungs.size[0]
                cursor[CLIMB_TO], cursor[DROP_TO] = _as_rungs(self._function(game))
            else:
                self._rate(game, number)
        except BaseException:
            function = getattr(self._function, "__name__", self.settings.movement)
            what = f"{self.settings.movement} (the function {function})"
            what = self.settings.movement if function == self.settings.movement else what
            with blame_function(self._function, f"{what}, on the game in {place_of(self.plan, number)},"):
                raise

    def _rate(self, game: Game, number: int) -> None:
        given, state, record = self._m.given, self._m.state, self._m.record
        seats, ladder = range(given.seats_from[number], given.seats_from[number + 1]), state.cursor[LADDER]
        sides: dict[int, list[Any]] = {}
        players = []
        for seat in seats:
            who = given.seat_player[seat]
            players.append(self.player(ladder, who, record.rating_before[seat], state.own_state[who]))
            sides.setdefault(given.seat_team[seat], []).append(players[-1])
        game.sides, outcome = list(sides.values()), given.outcome[number]
        if len(sides) > 2:
            game.places = list({given.seat_team[seat]: self._places[seat] for seat in seats}.values())
        else:
            game.places = [1 if outcome in (team, DRAWN) else 2 for team in sides]
        best = min(game.places)
        game.score = 0.0 if game.places[0] > best else 0.5 if game.places.count(best) > 1 else 1.0
        if (returned := self._function(game)) is not None:
            raise TypeError(f"it returned {returned!r}; set each player's rating, and return nothing")
        for seat, player in zip(seats, players, strict=True):
            if not (isinstance(player.rating, float | Real) and math.isfinite(player.rating)):
                raise ValueError(f"it set the rating of {player.name} to {player.rating!r}, which is no number")
            record.rating_after[seat] = float(player.rating)
            if self._start:
                record.own_state[seat] = state.own_state[given.seat_player[seat]] = len(self._states)
                self._states.append(tuple([getattr(player, key) for key in self._start]))

    def player(self, ladder: int, number: int, rating: float, state: int) -> Any:
        """A player as a function sees them, in the state with that number, or at -1 as they were before the log."""
        if state >= 0:
            own = self._states[state]
            return self._player(self._names[number], rating, *(copy.deepcopy(own) if self._is_mutable else own))
        opening = copy.deepcopy(self._start) | self._opening.get((ladder, number), {}) if self._start else {}
        return self._player(self._names[number], rating, **opening)

    @cached_property
    def _places(self) -> list[int]:
        return self.plan.timeline.games.seats["place"].to_list()

    @cached_property
    def _opening(self) -> dict[tuple[int, int], dict[str, object]]:
        """By ladder and player, the values in the `players` table's columns that are named as keys of the state."""
        rows, keys = self.plan.opening, {squeeze(key): key for key in self._start if not key.startswith("_")}
        found: dict[tuple[int, int], dict[str, object]] = {}
        for column in rows.select(name for name in rows.columns if name in self.plan.log.table("players").columns):
            name = squeeze(column.name)
            if (key := keys.get(name) or keys.get(_OTHER_HEADERS.get(name, ""))) is None:
                continue
            values = _as_numbers(rows, column) if isinstance(self._start[key], Real) else column
            if not self.settings.mover.is_users:  # Glicko-2's deviation and volatility
                _refuse_any(rows, column, values <= 0, "is not above 0")
            who = rows.select(pl.col("ladder", "player").to_physical()).rows()
            for one, value in zip(who, values, strict=True):
                if value is not None:
                    found.setdefault(one, {})[key] = value
        return found


def _as_numbers(players: pl.DataFrame, column: pl.Series) -> pl.Series:
    if column.dtype.is_numeric():
        return column
    values = cells.parse_numbers(column, whole=False, separator=None).values
    _refuse_any(players, column, values.is_null() & cells.without_blanks(column).is_not_null(), "is no number")
    return values


def _refuse_any(players: pl.DataFrame, column: pl.Series, bad: pl.Series, fault: str) -> None:
    if bad.any():
        file, line, cell = players.filter(bad).select("source_file", "source_line", column.name).row(0)
        raise LadderError(f"{file} line {line}, column {column.name!r}: {cell!r} {fault}. Correct or clear it.")


def _as_rungs(returned: Any) -> tuple[int, int]:
    """A movement's answer for the kernel, in which 0 stays put."""
    try:
        first, second = returned
        if all(rung is None or (rung % 1 == 0 and rung is not True and rung is not False) for rung in (first, second)):
            return 0 if first is None else _on_ladder(first), 0 if second is None else _on_ladder(second)
    except (TypeError, ValueError):
        pass
    raise ValueError(f"it returned {returned!r}; return two rungs, each a whole number or None")


def _on_ladder(rung: float) -> int:
    return int(min(max(rung, 1), BOTTOM))
