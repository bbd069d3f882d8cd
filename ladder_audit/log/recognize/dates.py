"""Read calendar dates as people write them, and choose between day-first and month-first."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from ladder_audit.errors import LadderError
from ladder_audit.log.recognize.vocabulary import squeeze
from ladder_audit.messages import Message, option

_ORDERS = DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day-first", "month-first", "year-first"
_ORDER_NAMES = {"dmy": DAY_FIRST, "mdy": MONTH_FIRST, "ymd": YEAR_FIRST, "iso": YEAR_FIRST}
_ORDER_NAMES |= {squeeze(order): order for order in _ORDERS}
_MONTH_NAMES = (
    "january januar janvier enero gennaio januari janner janeiro",
    "february februar fevrier febrero febbraio februari fevereiro",
    "march marz mars marzo maart mrz mrt marco",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_SCATTERED = timedelta(days=5 * 365)
_FILLER = re.compile(
    r"\b(mon|tue|wed|thu|fri|sat|sun|(mon|tues|wednes|thurs|fri|satur|sun)day|tues|thurs?|of|the|de)\b"
    r"|(?<=\d)(st|nd|rd|th|er)\b"
)


class Day(NamedTuple):
    first: date
    precision: str  # day, month or year


def meanings(text: str) -> dict[str | None, Day]:
    """Each way to read a date: under None if there is no choice, otherwise under the order that gives it."""
    text = _FILLER.sub(" ", text.lower())
    if re.fullmatch(r"\s*\d{8}\s*", text):
        text = f"{text.strip()[:4]} {text.strip()[4:6]} {text.strip()[6:]}"
    if re.search(r"[^\w\s?.,/'-]|^\s*-", text):
        return {}
    parts = re.findall(r"[0-9]+|\?+|[^\W\d_]+", re.sub("[年月日]", " ", text))
    if words := [part for part in parts if part.isalpha()]:
        month = month_named(words[0])
        parts.remove(words[0])
        if month is None or not (len(parts) == 2 or (len(parts) == 1 and len(parts[0]) == 4)):
            return {}
        year, day = [*parts, "?"][:2] if len(parts[0]) == 4 else parts[::-1]
        ways: dict[str | None, Day | None] = {None: _day(year, str(month), day)}
    elif 1 <= len(parts) <= 3 and len(parts[0]) == 4:
        ways = {None: _day(*[*parts, "?", "?"][:3])}
    elif len(parts) == 3:
        a, b, c = parts
        ways = {DAY_FIRST: _day(c, b, a), MONTH_FIRST: _day(c, a, b), YEAR_FIRST: _day(a, b, c)}
    else:
        return {}
    return {order: found for order, found in ways.items() if found}


def month_named(word: str) -> int | None:
    word = squeeze(word)
    found = [n for n, names in enumerate(_MONTH_NAMES, 1) if any(name.startswith(word) for name in names.split())]
    return found[0] if len(found) == 1 and len(word) >= 3 else None


def _day(year: str, month: str, day: str) -> Day | None:
    if not year.isdecimal() or len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return None
    # POSIX's pivot, since a replay may not read the clock.
    number = int(year) + (0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000)
    precision = "year" if "?" in month else "month" if "?" in day else "day"
    try:
        found = date(number, 1 if precision == "year" else int(month), int(day) if precision == "day" else 1)
    except ValueError:
        return None
    return Day(found, precision) if 1000 <= number <= 2999 else None


def order_named(date_format: str) -> str:
    """The order that `date_format` gives: a name, a strptime pattern, or letters such as DD/MM/YYYY."""
    if named := _ORDER_NAMES.get(squeeze(date_format)):
        return named
    if "%" in date_format:
        letters = "".join(re.findall(r"%-?([dembByY])", date_format)).lower().translate(str.maketrans("eb", "dm"))
    else:
        letters = "".join(dict.fromkeys(re.findall("[dmy]", date_format.lower())))
    if letters not in _ORDER_NAMES or not ("%" in date_format or re.fullmatch(r"[dmyhs\W]+", date_format.lower())):
        given = Message(option("date_format", date_format), f"--date-format {date_format!r}")
        remedy = "Use day-first, month-first, year-first, or a pattern such as %d/%m/%Y."
        raise LadderError(given + " is not understood. " + remedy)
    return _ORDER_NAMES[letters]


def possible_orders(dates: Iterable[dict[str | None, Day]]) -> list[str]:
    """The orders that read the most dates. More than one is returned only if they disagree."""
    open_dates = [ways for ways in dates if ways and None not in ways]
    if not open_dates:
        return []
    read = {order: [ways[order].first for ways in open_dates if order in ways] for order in _ORDERS}
    most = max(map(len, read.values()))
    best = {order: days for order, days in read.items() if len(days) == most}
    if YEAR_FIRST in best and len(best) > 1:
        # 24/01/15 fits too, but is rare: it is a candidate only if the others scatter the dates over years.
        spans = {order: max(days) - min(days) for order, days in best.items()}
        if max(spans.pop(YEAR_FIRST), _SCATTERED) >= min(spans.values()):
            del best[YEAR_FIRST]
    return list({tuple(days): order for order, days in reversed(best.items())}.values())[::-1]
