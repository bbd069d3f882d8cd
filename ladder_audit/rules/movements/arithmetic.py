"""Rounding and table look-ups that several movements share."""

import math

from ladder_audit.rules.movements.game import Steps


def look_up(table: Steps, key: float) -> int:
    """The amount in the last row whose threshold `key` has reached, or else in the first row."""
    row = 0
    while row + 1 < table.rows and table.thresholds[row + 1] <= key:
        row += 1
    return table.amounts[row]


def rounded(value: float, halves_to_even: bool) -> float:
    """The nearest whole number. Halves go away from zero, unless they go to the even one."""
    whole = math.floor(abs(value) + 0.5)
    if halves_to_even and whole - abs(value) == 0.5:
        whole -= whole % 2
    return float(whole if value >= 0 else -whole)
