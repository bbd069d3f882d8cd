"""The cups that follow a season: fields, schedules and tables."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from ladder_audit import errors
from ladder_audit.club.matching import pair_in_order, relax
from ladder_audit.club.season import Game, Season, between
from ladder_audit.engine.history import History
from ladder_audit.errors import LadderError
from ladder_audit.schemas import models

_RESULTS: dict[float | None, str] = {score: result for result, score in models.FIRST_SCORES.items()}
_FIELDS = {"cup": str, "format": str, "place": int, "player": str}
_SCHEDULE = {"cup": str, "round": int, "white": str, "black": str, "result": str, "game_id": str}
_TABLES = {"cup": str, "rank": int, "player": str, "points": float, "games": int}


@dataclass(frozen=True)
class Cups:
    """The cups that follow a season. Made by `cups`."""

    fields: pl.DataFrame
    """One row for each player, in the order of the final table.

    Columns:
        cup, format: The cup that they play for, and whether it is a `round robin` or a `swiss`.
        place, player: Their place in the final table, and their name.
    """
    schedule: pl.DataFrame
    """One row for each game or bye, by cup and round.

    Columns:
        cup, round: Rounds count from 1.
        white, black: The players. `black` is blank for a bye.
        result, game_id: From White's side, or `bye`. Both are blank until the log has the game.
    """
    tables: pl.DataFrame
    """One row for each player, by cup and then best first.

    Columns:
        cup, rank, player: Players on equal points share a rank.
        points, games: In the cup so far. A bye is a point but not a game.
    """


class _Board(NamedTuple):
    round: int
    white: str
    black: str | None  # None for a bye
    score: float | None = None  # White's
    game_id: str | None = None

    @property
    def result(self) -> str | None:
        return "bye" if self.black is None else _RESULTS.get(self.score)


def cup_of_place(season: Season, place: int, players: int) -> str:
    """The first cup is always played. The others need a full field, and the last takes all the rest."""
    names, size = season.settings.cups or (), season.settings.cup_size
    group = (place - 1) // size
    return names[group] if group < len(names) - 1 and (group == 0 or (group + 1) * size <= players) else names[-1]


def cups(history: History, *, ladder: str | None = None) -> Cups:
    """Work out the cups that follow a season: who plays for which, their games, and the scores so far.

    A Swiss is paired one round beyond the results in the log, and a bye scores 1.

    Args:
        history: The season, under a rule set with `cups`.
        ladder: The season, if the log has several.

    Returns:
        The frames `fields`, `schedule` and `tables`.

    Example:
        >>> history = la.replay(la.sample("dgcc"), "dgcc")
        >>> la.cups(history).fields.select("cup", "format", "place").row(0)
        ("King's Cup", 'round robin', 1)
    """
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
        schedule += [(cup, one.round, one.white, one.black, one.result, one.game_id) for one in boards]
        tables += [(cup, *row) for row in _table(field, boards)]
        games = [game for game in games if game not in own]
    split = [p for p in seeding if any(seeding[q] == seeding[p] and cup_of[q] != cup_of[p] for q in seeding)]
    if split:
        errors.warn([f"tied across two cups and seeded by name; give ratings to settle it: {', '.join(split)}"])
    errors.warn(f"cup game {game['game_id']} is not between two players of one cup, and is left out" for game in games)
    return Cups(
        pl.DataFrame(fields, _FIELDS, orient="row"),
        pl.DataFrame(schedule, _SCHEDULE, orient="row"),
        pl.DataFrame(tables, _TABLES, orient="row"),
    )


def _as_board(number: int, game: Game) -> _Board:
    score = models.FIRST_SCORES.get(game["result"])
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
                played = [_as_board(number, game) for game in between(games, white, black)]
                boards += played or [_Board(number, white, black)]
    return boards


def _swiss(field: Sequence[str], games: list[Game], rounds: int) -> list[_Board]:
    """The rounds in the log, with their byes, and the next round if the last is finished."""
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


def _points(field: Sequence[str], boards: list[_Board]) -> dict[str, float]:
    points = dict.fromkeys(field, 0.0)
    for board in boards:
        if board.score is not None:
            points[board.white] += board.score
            if board.black:
                points[board.black] += 1 - board.score
    return points


def _next_swiss_round(field: Sequence[str], boards: list[_Board], number: int) -> Iterator[_Board]:
    """In each score group the top half meets the bottom half, with no repeats where that is possible."""
    points = _points(field, boards)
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
    """Each player's rank, name, points and games, best first."""
    points = _points(field, boards)
    played = Counter(player for b in boards if b.black and b.score is not None for player in (b.white, b.black))
    ranked = sorted(field, key=lambda player: -points[player])
    return [(1 + sum(other > points[p] for other in points.values()), p, points[p], played[p]) for p in ranked]
