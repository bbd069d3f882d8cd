"""Read the period in the name of a file or sheet, such as `2024-03`, `Results March` or `week 7`."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ladder_audit.log.recognize import dates

_COUNTERS = ("week", "wk", "round", "season", "day", "night", "month", "part", "page", "q")
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_YEAR_LAST = re.compile(r"(?<!\d)\d\d?([-._ ])\d\d?\1(?:\d\d){1,2}(?!\d)")


class Period(NamedTuple):
    rest: tuple[str, ...]  # the name's other words, which files of one series share
    year: int  # 0 where it is not given
    month: int
    numbers: tuple[int, ...]


def period_of(name: str, order: str = dates.DAY_FIRST) -> Period | None:
    """A bare number is no period: `Sheet2` or `export (1)` may be anything. `order` is that of a date in the name."""
    ways = _date_in(name)
    if day := ways.get(order) or next(iter(ways.values()), None):
        name = _YEAR_LAST.sub(day.first.isoformat(), name)
    parts = re.findall(r"(?:19|20)\d\d(?=(?:\d\d){0,2}(?!\d))|\d+|[^\W\d_]+", name.casefold())
    words = {part: _SEASONS.get(part) or dates.month_named(part) for part in parts if not part.isdecimal()}
    numbers = [int(part) for part in parts if part.isdecimal()]
    year = next((number for number in numbers if 1900 <= number < 2100), 0)
    month = next(filter(None, words.values()), 0)
    is_counted = bool(numbers) and not words.keys().isdisjoint(_COUNTERS)
    if not (year or month or is_counted):
        return None
    numbers = [number for number in numbers if number != year]
    if not month and not is_counted and numbers and 1 <= numbers[0] <= 12:
        month = numbers.pop(0)
    rest = tuple(word for word, is_month in words.items() if not is_month and word not in _COUNTERS)
    return Period(rest, year, month, tuple(numbers))


def are_akin(name: str, other: str) -> bool:
    """Whether two names differ only in their periods."""
    first, second = period_of(name), period_of(other)
    return bool(first and second and first.rest == second.rest)


def in_order(names: Sequence[str], *, are_tabs: bool = False) -> list[int] | None:
    """The places of the names from first to last, if they differ only in their periods.

    A keeper's own order of tabs holds, and the names say only whether it runs backwards.
    """
    if not names or not all(are_akin(name, names[0]) for name in names):
        return None
    orders = dates.possible_orders(map(_date_in, names)) or [dates.DAY_FIRST]
    periods = [period for name in names if (period := period_of(name, orders[0]))]
    places, has_years = list(range(len(names))), all(period.year for period in periods)
    # Without years, a season may run over New Year. It starts after the longest run of months that it lacks.
    months = sorted({period.month for period in periods})
    gaps = {month: (month - before) % 12 for before, month in pairwise([months[-1], *months])}
    first = 0 if has_years else max(gaps, key=gaps.__getitem__)
    keys = [(period.year * has_years, (period.month - first) % 13, period.numbers) for period in periods]
    if are_tabs:
        return places[::-1] if 2 * sum(a > b for a, b in pairwise(keys)) >= len(keys) else places
    return sorted(places, key=keys.__getitem__)


def _date_in(name: str) -> dict[str | None, dates.Day]:
    return dates.meanings(re.sub(r"[_ ]", "-", found[0])) if (found := _YEAR_LAST.search(name)) else {}
