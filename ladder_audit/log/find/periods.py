"""Read the period in the name of a file or sheet, such as `2024-03`, `Results March` or `week 7`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ladder_audit.log.recognize.dates import month_named

_COUNTERS = ("week", "wk", "round", "season", "day", "night", "month", "part", "page", "q")


class Period(NamedTuple):
    rest: tuple[str, ...]  # the name's other words, which files of one series share
    year: int  # 0 where it is not given
    month: int
    numbers: tuple[int, ...]


def period_of(name: str) -> Period | None:
    """A bare number is no period: `Sheet2` or `export (1)` may be anything."""
    parts = re.findall(r"(?:19|20)\d\d(?=(?:\d\d){0,2}(?!\d))|\d+|[^\W\d_]+", name.casefold())
    words = [part for part in parts if not part.isdecimal()]
    numbers = [int(part) for part in parts if part.isdecimal()]
    year = next((number for number in numbers if 1900 <= number < 2100), 0)
    month = next(filter(None, map(month_named, words)), 0)
    is_counted = bool(numbers) and not set(words).isdisjoint(_COUNTERS)
    if not (year or month or is_counted):
        return None
    numbers = [number for number in numbers if number != year]
    if not month and not is_counted and len(numbers) == 1 and 1 <= numbers[0] <= 12:
        month = numbers.pop()
    elif month and not year and len(numbers) == 1:  # `Dec 24` comes before `Jan 25`, but `5 Mar` after `26 Feb`
        year = 2000 + numbers.pop() if re.search(r"[^\W\d][-_ ']*[2-9]\d$", name) else 0
    return Period(tuple(word for word in words if not month_named(word)), year, month, tuple(numbers))


def are_akin(name: str, other: str) -> bool:
    """Whether two names differ only in their periods."""
    first, second = period_of(name), period_of(other)
    return bool(first and second and first.rest == second.rest)


def in_order(names: Sequence[str]) -> list[int] | None:
    """The places of the names from first to last, if they differ only in their periods."""
    if not names or not all(are_akin(name, names[0]) for name in names):
        return None
    periods = [period for name in names if (period := period_of(name))]
    # Without years, a season may run over New Year. It starts after the longest run of months that it lacks.
    months = sorted({period.month for period in periods})
    gaps = {month: (month - before) % 12 for before, month in zip([months[-1], *months], months, strict=False)}
    first = 0 if any(period.year for period in periods) else max(gaps, key=gaps.__getitem__)
    keys = [(period.year, (period.month - first) % 13, period.numbers) for period in periods]
    return sorted(range(len(names)), key=keys.__getitem__)
