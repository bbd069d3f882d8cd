"""The cups that follow a season: fields, schedules and tables."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from ladder_audit import errors
from ladder_audit.club.matching import pair_in_order, relax
from ladder_audit.club.season import Game, Season
from ladder_audit.engine.history import History
from ladder_audit.errors import LadderError
from ladder_audit.schemas import models

_SCORES = {models.FIRST_WINS: 1.0, models.DRAW: 0.5, models.SECOND_WINS: 0.0}


@dataclass(frozen=True)
class Cups:
    """`fields`: who plays for which cup. `schedule`: each round's games, with any results. `tables`: the scores."""

    fields: pl.DataFrame
    schedule: pl.DataFrame
    tables: pl.DataFrame


class _Board(NamedTuple):
    round: int
    white: str
    black: str | None  # None for a bye
    score: float | None = None  # White's
    game_id: str | None = None


def cup_of_place(season: Season, place: int, players: int) -> str:
    """The first cup is always played. The others need a full field, and the last takes all the rest."""
    names, size = season.settings.cups or (), season.settings.cup_size
    group = (place - 1) // size
    return names[group] if group < len(names) - 1 and (group == 0 or (group + 1) * size <= players) else names[-1]


def cups(history: History, *, ladder: str | None = None) -> Cups:
    """The cups after a season. A Swiss is paired one round beyond the results in the log, and a bye scores 1."""
    season = Season.named(history, ladder)
    names = season.settings.cups
    if not names:
        raise LadderError(f"the rule set {history.rules.name} has no cups. Use dgcc, or set cups to their names.")
    seeding = season.seeding(None)
    cup_of = {player: cup_of_place(season, place, len(seeding)) for place, player in enumerate(seeding, 1)}
    games = [game for game in season.all_games if game["kind"] == "cup"]
    fields, schedule, tables = [], [], []
    for cup in dict.fromkeys(cup_of.values()):
        field = [player for player in seeding if cup_of[player] == cup]
        own = [game for game in games if {game["player1"], game["player2"]} <= set(field)]
        is_swiss = cup == names[-1] and len(names) > 1
        boards = _swiss(field, own, season.settings.swiss_rounds) if is_swiss else _round_robin(field, own)
        fields += [(cup, "swiss" if is_swiss else "round robin", list(seeding).index(p) + 1, p) for p in field]
        results = {score: result for result, score in _SCORES.items()}
        schedule += [
            (
                cup,
                b.round,
                b.white,
                b.black,
                "bye" if b.black is None else None if b.score is None else results[b.score],
                b.game_id,
            )
            for b in boards
        ]
        tables += [(cup, *row) for row in _table(field, boards)]
        games = [game for game in games if game not in own]
    split = [p for p in seeding if any(seeding[q] == seeding[p] and cup_of[q] != cup_of[p] for q in seeding)]
    errors.warn(
        [f"tied across two cups and seeded by name; give ratings to settle it: {', '.join(split)}"] * bool(split)
    )
    errors.warn(f"cup game {game['game_id']} is not between two players of one cup, and is left out" for game in games)
    text, number = pl.String, pl.Int64
    return Cups(
        pl.DataFrame(fields, {"cup": text, "format": text, "place": number, "player": text}, orient="row"),
        pl.DataFrame(
            schedule,
            {"cup": text, "round": number, "white": text, "black": text, "result": text, "game_id": text},
            orient="row",
        ),
        pl.DataFrame(
            tables, {"cup": text, "rank": number, "player": text, "points": pl.Float64, "games": number}, orient="row"
        ),
    )


def _as_board(number: int, game: Game) -> _Board:
    score = _SCORES.get(game["result"])
    if game["white"] == game["player2"]:
        return _Board(number, game["player2"], game["player1"], None if score is None else 1 - score, game["game_id"])
    return _Board(number, game["player1"], game["player2"], score, game["game_id"])


def _round_robin(field: Sequence[str], games: list[Game]) -> list[_Board]:
    """Berger tables. A game in the log takes the place of its pair's board."""
    seats: list[str | None] = [*field, *[None] * (len(field) % 2)]
    last, boards = len(seats) - 1, []
    for number in range(1, last + 1):
        pivot = (number - 1) * len(seats) // 2 % last
        pairs = [(pivot, last) if number % 2 else (last, pivot)]
        pairs += [((pivot + step) % last, (pivot - step) % last) for step in range(1, len(seats) // 2)]
        for white, black in ((seats[a], seats[b]) for a, b in pairs):
            if white and black:
                played = [game for game in games if {game["player1"], game["player2"]} == {white, black}]
                boards += [_as_board(number, game) for game in played] or [_Board(number, white, black)]
    return boards


def _swiss(field: Sequence[str], games: list[Game], rounds: int) -> list[_Board]:
    boards: list[_Board] = []
    last_round: Counter[str] = Counter()
    for game in games:
        number = 1 + max(last_round[game["player1"]], last_round[game["player2"]])
        last_round[game["player1"]] = last_round[game["player2"]] = number
        boards.append(_as_board(number, game))
    held = max(last_round.values(), default=0)
    for number in range(1, held + 1):
        idle = set(field) - {player for board in boards if board.round == number for player in board[1:3]}
        if len(idle) == 1 and len(field) % 2:
            boards.append(_Board(number, idle.pop(), None, 1.0))
    finished = all(board.score is not None for board in boards)
    if held < rounds and finished and len(field) > 1:
        boards += _next_swiss_round(field, boards, held + 1)
    return sorted(boards, key=lambda board: board.round)


def _points(boards: list[_Board]) -> dict[str, float]:
    points: dict[str, float] = {}
    for board in boards:
        if board.score is not None:
            points[board.white] = points.get(board.white, 0) + board.score
            if board.black:
                points[board.black] = points.get(board.black, 0) + 1 - board.score
    return points


def _next_swiss_round(field: Sequence[str], boards: list[_Board], number: int) -> Iterator[_Board]:
    """In each score group the top half meets the bottom half, with no repeats where that is possible."""
    points = dict.fromkeys(field, 0.0) | _points(boards)
    order = sorted(field, key=lambda player: -points[player])
    byes = Counter(board.white for board in boards if board.black is None)
    spare = min(reversed(order), key=byes.__getitem__) if len(order) % 2 else None
    order = [player for player in order if player != spare]

    def prefer(player: str, others: Sequence[str]) -> list[str]:
        group = [other for other in others if points[other] == points[player]]
        half = max((len(group) + 1) // 2 - 1, 0)
        return [*group[half:], *reversed(group[:half]), *others[len(group) :]]

    def due_white(player: str) -> tuple[int, int]:
        colors = [1 if b.white == player else -1 for b in boards if b.black and player in (b.white, b.black)]
        return -sum(colors), -sum(colors[-1:])

    met = [frozenset((board.white, board.black)) for board in boards if board.black]
    for place, (higher, lower) in enumerate(pair_in_order(order, relax(order, met), prefer) or []):
        higher_first = due_white(higher) > due_white(lower) if due_white(higher) != due_white(lower) else place % 2 == 0
        yield _Board(number, *((higher, lower) if higher_first else (lower, higher)))
    if spare:
        yield _Board(number, spare, None)


def _table(field: Sequence[str], boards: list[_Board]) -> list[tuple[int, str, float, int]]:
    points = dict.fromkeys(field, 0.0) | _points(boards)
    played = Counter(player for b in boards if b.black and b.score is not None for player in (b.white, b.black))
    ranked = sorted(field, key=lambda player: -points[player])
    return [(1 + sum(other > points[p] for other in points.values()), p, points[p], played[p]) for p in ranked]
