"""A game's sides: how many there are, which challenged and which won."""

from ladder_audit.engine.kernel.machine import DRAWN, Machine


def has_won(m: Machine, game: int, seat: int) -> bool:
    return m.given.outcome[game] != DRAWN and m.given.seat_team[seat] == m.given.outcome[game]


def count_sides(m: Machine, game: int) -> int:
    sides = 0
    for seat in range(m.given.seats_from[game], m.given.seats_from[game + 1]):
        sides = max(sides, m.given.seat_team[seat] + 1)
    return sides


def challenger_of(m: Machine, game: int) -> int:
    """The first player of the side that challenged, or else of the first side."""
    seat = m.given.seats_from[game]
    while m.given.seat_team[seat] != max(m.given.challenging_team[game], 0):
        seat += 1
    return m.given.seat_player[seat]


def defender_of(m: Machine, game: int) -> int:
    """The first player of any other side."""
    seat, last = m.given.seats_from[game], m.given.seats_from[game + 1] - 1
    while seat < last and m.given.seat_team[seat] == max(m.given.challenging_team[game], 0):
        seat += 1
    return m.given.seat_player[seat]


def opposes(m: Machine, game: int, player: int, other: int) -> bool:
    """Whether the two were on different sides of a game."""
    own = their = -1
    for seat in range(m.given.seats_from[game], m.given.seats_from[game + 1]):
        if m.given.seat_player[seat] == player:
            own = m.given.seat_team[seat]
        elif m.given.seat_player[seat] == other:
            their = m.given.seat_team[seat]
    return own >= 0 and their >= 0 and own != their
