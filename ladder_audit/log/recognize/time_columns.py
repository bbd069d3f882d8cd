"""Decide which of a sheet's columns hold its dates and times of day."""

import re
from collections.abc import Iterable

from ladder_audit.log.options import pair_option
from ladder_audit.log.recognize import synonyms
from ladder_audit.log.recognize.headers import Headers
from ladder_audit.log.recognize.times import CLOCK_ONLY, EXCEL_CLOCK, TimeColumn
from ladder_audit.log.recognize.vocabulary import squeeze
from ladder_audit.messages import option


def find_time(headers: Headers, name: str, *, if_dated: bool = False) -> None:
    """With `if_dated`, a header that only suggests the field must prove itself by its cells."""
    dated, clock = _date_and_clock(headers, name, headers.words(name))
    if dated and (not if_dated or name in headers.mapped or dated == name or _is_dated(headers, dated)):
        _take(headers, name, dated, clock)


def find_game_times(headers: Headers) -> None:
    submitted = _set_aside_form_times(headers)
    start, start_clock = _date_and_clock(headers, "started_at", synonyms.STARTS)
    end, end_clock = _date_and_clock(headers, "ended_at", synonyms.ENDS)
    day, clock = _date_and_clock(headers, "ended_at", synonyms.ANY_TIME, guessing=True)
    created, _ = _date_and_clock(headers, "ended_at", synonyms.CREATED if end else synonyms.RECORDED, guessing=True)
    if submitted and not (start or end or day or created or "ended_at" in headers.unwanted):
        created = submitted
        headers.layout.warnings.append(f"games are dated by {submitted!r}, which is when the form was sent")
    if "ended_at" in headers.mapped:
        end_clock = end_clock or clock
    if start_clock and not start:
        start, day = day or end, day if end_clock else None
    if end and not start:
        start = created
    if not end:
        end = day or (start if end_clock else None)
        end_clock = end_clock or clock
    if start and not end and "started_at" in headers.mapped:
        headers.layout.warnings.append(
            f"{start!r} is the only time, so the ends are not known. If games start and end then, also pass "
            + pair_option("map", {"ended_at": start})
        )
    if start and not end:
        start_clock = start_clock or clock
    elif not end:  # a lone time is the end, unless its header says otherwise
        end, end_clock = created, start_clock or clock
    _take(headers, "started_at", start, start_clock)
    _take(headers, "ended_at", end, end_clock)
    if "ended_at" in headers.mapped or "ended_at" in headers.unwanted:
        return
    dated = end or start
    if not dated:
        _guess(headers, clock)
    elif not (start and end):
        _warn_of_rivals(headers, dated, "started_at" if end and end != day else "ended_at")
    zones = [header for header in headers.free() if squeeze(header) in ("tz", "timezone", "utcoffset")]
    if zones and dated and not headers.filled(dated).str.contains(r"Z$|[-+]\d\d:\d\d$").any():
        headers.layout.warnings.append(f"{zones[0]!r} is not applied: times without an offset are in " + option("tz"))


def _set_aside_form_times(headers: Headers) -> str | None:
    """Microsoft Forms notes when each form was opened and sent. Gives the header of the latter."""
    opened, sent = (headers.candidates([word]) for word in ("starttime", "completiontime"))
    if not sent or not (opened or headers.candidates(["email"])):
        return None
    for header in (*opened[:1], sent[0]):
        headers.spellings[header] = []
    return sent[0]


def _warn_of_rivals(headers: Headers, chosen: str, name: str) -> None:
    for other in (header for header in headers.candidates(synonyms.ANY_TIME) if header in headers.free()):
        if _is_dated(headers, other):
            advice: str = f"To use {other!r}, pass " + pair_option("map", {name: other})
        elif headers.filled(other).str.contains(r"^(1\d|2[0-3])[.]?[0-5]\d$").any():
            advice = f"If {other!r} is the time of day, write it like 18:30"
        else:
            continue
        headers.layout.warnings.append(f"games are dated by {chosen!r} alone. " + advice)


def _guess(headers: Headers, clock: str | None) -> None:
    """With no usual header, a lone column of dates whose header says `date` is the time."""
    looks = r"\d\D+\d|^(19|20)\d{6}$|^1\d{9}"  # two numbers, 20240309 or Unix time
    dated = [one for one in headers.free() if headers.filled(one).str.contains(looks).any() and _is_dated(headers, one)]
    if len(dated) == 1 and re.search("date|datum|time", word := squeeze(dated[0])) and not re.search("birth|upd", word):
        _take(headers, "started_at" if re.search("start|begin|began", word) else "ended_at", dated[0], clock)
        return
    warnings, untimed = headers.layout.warnings, "no time column was recognized, so file order holds. "
    for one in dated:
        warnings.append(f"{untimed}{one!r} looks like dates: to use it, pass " + pair_option("map", {"ended_at": one}))
    if headers.candidates(["year", "month", "week", "round"]):
        warnings.append(untimed + "Make sure that the oldest game comes first")


def _take(headers: Headers, name: str, dated: str | None, clock: str | None) -> None:
    if headers.take(name, dated) and clock:
        headers.layout.clocks[name] = clock


def _date_and_clock(
    headers: Headers, name: str, words: Iterable[str], *, guessing: bool = False
) -> tuple[str | None, str | None]:
    """The column with a time's date, and the one with its time of day if that is separate."""
    if name in headers.unwanted:
        return None, None
    mapped = None if guessing else headers.mapped.get(name)
    free = [header for header in headers.candidates(words) if header not in headers.layout.used()]
    found = [mapped, *free] if mapped else free
    clocks = [header for header in found if _is_clock(headers, header)]
    dated = [one for one in found if one not in clocks and (one == mapped or _may_be_dates(headers, one))]
    if name not in headers.mapped:
        headers.refuse_twins(name, dated)
    return next(iter(dated), None), next(iter(clocks), None)


def _may_be_dates(headers: Headers, header: str) -> bool:
    """A header such as `Time` or `End` must prove itself by its cells."""
    is_own_name = headers.table != "games" and header == "at"
    if is_own_name or synonyms.WEAK_TIME.isdisjoint(headers.spellings[header][:2]) or _is_dated(headers, header):
        return True
    return headers.table != "games" and headers.filled(header).is_empty()


def _is_clock(headers: Headers, header: str) -> bool:
    cells = headers.filled(header).str.replace(EXCEL_CLOCK, "").str.replace(r"^(\d\d:\d\d:\d\d)\.0+$", "$1")
    clocks = cells.str.contains(CLOCK_ONLY) & cells.str.contains(r"(?i)^([01]?\d|2[0-4])([:h]|\s*[ap])")
    return clocks.sum() > 0.8 * len(cells)


def _is_dated(headers: Headers, header: str) -> bool:
    cells = headers.filled(header)
    times = TimeColumn(cells.filter(~cells.str.contains(r"^\d{1,4}$")))
    return any(times.resolve(order, "UTC").values.count() > len(cells) / 2 for order in ("day-first", "month-first"))
