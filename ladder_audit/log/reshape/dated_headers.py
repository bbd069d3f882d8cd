"""Read the time of a published table in its column's header, such as `April`, `Apr-25` or `31/01/2025`."""

import calendar
import re
from datetime import date
from itertools import accumulate, pairwise

from ladder_audit.log.read.sheet import Sheet
from ladder_audit.log.recognize import dates
from ladder_audit.log.recognize.headers import LayoutError

_MONTH_AND_NUMBER = re.compile(r"([^\W\d]+)[-/ ']+(\d\d)")
_FIRST_OF_MONTH = re.compile(r"(\d{4})-(\d\d)-01 00:00:00")  # as a spreadsheet's date cell comes
_Month = tuple[int, int]


def date_in(header: str) -> str | int | None:
    """A day, the last day of a month or a year, or the number of a month that has no year."""
    said = re.sub(r"(?i)^(rank|rung|position|rating|end)( (on|at|of|in))? |[ T]00:00(:00)?$", "", header)
    if month := dates.month_named(said):
        return month
    if re.fullmatch(r"[34]\d{4}", said):  # a spreadsheet's count of days
        return said
    if short := _MONTH_AND_NUMBER.fullmatch(said):
        said = f"{short[1]} 20{short[2]}"
    ways = dates.meanings(said)
    if None in ways and ways[None].precision != "day":
        return _last_day(ways[None].first.year, 12 if ways[None].precision == "year" else ways[None].first.month)
    return said if ways else None


def times_of(headers: list[str], sheet: Sheet, played: set[_Month]) -> list[str]:
    """A month's column is the table at its end. `played` are the months that have games."""
    firsts = [found for header in headers if (found := _FIRST_OF_MONTH.fullmatch(header))]
    if len(firsts) == len(headers):  # a spreadsheet makes `Jan 2024` the date of its first day
        if sheet.shows_months:
            return [_last_day(int(first[1]), int(first[2])) for first in firsts]
        warning = f"{sheet.file}: each table is taken as of the 1st of its month. "
        sheet.warnings.append(warning + "If it is the month's last table, head it with the month's last day")
    said = list(map(date_in, headers))
    years = {year + step for year, _ in played for step in (-1, 0, 1)}
    for header in headers:
        if (short := _MONTH_AND_NUMBER.fullmatch(header)) and 2000 + int(short[2]) not in years:
            raise _no_year(sheet, header)
    months = [month for month in said if isinstance(month, int)]
    if not months:
        return list(map(str, said))
    dated = _with_years(months, played)
    if dated is None:
        raise _no_year(sheet, headers[said.index(months[0])])
    ends = (_last_day(*month) for month in dated)
    return [next(ends) if isinstance(one, int) else str(one) for one in said]


def _with_years(months: list[int], played: set[_Month]) -> list[_Month] | None:
    """The run of months, forwards or backwards, where it fits the games best. None if two places are as good."""
    step = 1 if sum((b - a) % 12 <= 6 for a, b in pairwise(months)) * 2 >= len(months) - 1 else -1
    years_on = [*accumulate((step * ((b - a) * step <= 0) for a, b in pairwise(months)), initial=0)]
    firsts = {year - on for year, _ in played for on in years_on}
    choices = [[(first + on, month) for on, month in zip(years_on, months, strict=True)] for first in firsts]
    fits = [len(played.intersection(choice)) for choice in choices]
    return choices[fits.index(max(fits))] if fits and fits.count(max(fits)) == 1 else None


def _no_year(sheet: Sheet, header: str) -> LayoutError:
    return LayoutError(f"{sheet.file}: the games do not say which year {header!r} is in. Add it to each header.")


def _last_day(year: int, month: int) -> str:
    return date(year, month, calendar.monthrange(year, month)[1]).isoformat()
