"""Simulates the cups that close a club's season, all played on one day."""

from collections import defaultdict
from collections.abc import Iterator

from ladder_audit.simulation.clock import HOUR
from ladder_audit.simulation.club.pairings import Board, pair_off
from ladder_audit.simulation.ladder import Ladder
from ladder_audit.simulation.online import games
from ladder_audit.simulation.world import World


def log_game(world: World, ladder: Ladder, kind: str, board: Board, winner: str | None, plies: int, starts: int) -> str:
    """A game that is not a ladder game."""
    game_id, row = games.log_start(world, ladder, board, starts)
    row.update(ended_at=starts + min(plies * 70, 2 * HOUR), result=games.result_for(board[0], winner), kind=kind)
    row.update(white=board[0] if kind == "cup" else world.rng.choice(board), termination="normal", plies=plies)
    return game_id


def hold(world: World, ladder: Ladder, seeded: list[str]) -> None:
    names, size = ladder.settings.cups or (), ladder.settings.cup_size
    closed = min(len(names) - 1, max(1, len(seeded) // size))
    fields = [seeded[size * cup : size * (cup + 1)] for cup in range(closed)] + [seeded[size * closed :]]
    rightful = {player: cup for cup, field in enumerate(fields) for player in field}
    promoted = []
    for seat in range(min(len(fields[1]), size // 2) if len(fields) > 1 else 0):
        if world.takes("cup-field"):
            promoted.append(fields[1][seat])
            fields[0][-1 - seat], fields[1][seat] = fields[1][seat], fields[0][-1 - seat]
    for cup, field in enumerate(fields):
        scores: defaultdict[str, float] = defaultdict(float)
        is_swiss = cup == closed and len(names) > 1
        rounds = _swiss(field, scores, ladder.settings.swiss_rounds) if is_swiss else _round_robin(field)
        for number, board in ((number, board) for number, boards in enumerate(rounds) for board in boards):
            if world.is_full:
                return
            plan, _ = games.plan_game(world, *board)
            game_id = log_game(world, ladder, "cup", board, plan.winner, plan.plies, world.now + number * 5 * HOUR // 2)
            for player in board:
                scores[player] += 0.5 if plan.winner is None else player == plan.winner
            if rightful[board[0]] != rightful[board[1]]:
                stray = next(player for player in board if rightful[player] != cup)
                world.plant("cup-field", ladder, [stray], [game_id], "played in the wrong cup", asked=stray in promoted)
                promoted = [player for player in promoted if player != stray]


def _round_robin(field: list[str]) -> Iterator[list[Board]]:
    seats = [*field, ""] if len(field) % 2 else list(field)
    for number in range(len(seats) - 1):
        boards = [(seats[seat], seats[-1 - seat]) for seat in range(len(seats) // 2)]
        yield [(other, one) if number % 2 else (one, other) for one, other in boards if one and other]
        seats.insert(1, seats.pop())


def _swiss(field: list[str], scores: dict[str, float], rounds: int) -> Iterator[list[Board]]:
    """`scores` must be brought up to date before each round is asked for."""
    met: list[frozenset[str]] = []
    had_bye: list[str] = []
    for number in range(min(rounds, len(field) - 1)):
        players = sorted(field, key=lambda player: -scores[player])
        if len(players) % 2:
            had_bye.append(min(reversed(players), key=had_bye.count))
            players.remove(had_bye[-1])
            scores[had_bye[-1]] += 1
        boards = pair_off(players, met)
        met += map(frozenset, boards)
        yield [(other, one) if number % 2 else (one, other) for one, other in boards]
