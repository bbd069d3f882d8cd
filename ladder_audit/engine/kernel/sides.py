"""A game's sides: how many there are, and which won."""

from ladder_audit.engine.kernel.machine import DRAWN, Machine


def has_won(m: Machine, game: int, seat: int) -> bool:
    return m.given.outcome[game] != DRAWN and m.given.seat_team[seat] == m.given.outcome[game]


def count_sides(m: Machine, game: int) -> int:
    sides = 0
    for seat in range(m.given.seats_from[game], m.given.seats_from[game + 1]):
        sides = max(sides, m.given.seat_team[seat] + 1)
    return sides
