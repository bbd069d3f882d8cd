"""Parse times, from any usual spelling to UTC instants that know their precision.

Polars splits each cell into date, clock and offset. Distinct dates are few, so Python reads those.
"""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

import polars as pl

from ladder_audit.log.recognize import dates
from ladder_audit.log.recognize.cells import Fault, by_distinct, encoded, only, without_blanks
from ladder_audit.messages import option
from ladder_audit.schemas.models import PRECISION

_LOCAL = pl.Datetime("us")
_ISO = re.compile(
    r"\d{4}-\d\d-\d\d(?:(?P<gap>[ T])\d\d:\d\d(?P<seconds>:\d\d(?P<fraction>\.\d+)?)?(?P<zone>Z|[-+]\d\d:\d\d)?)?"
)
# Abbreviations with one meaning only. CST, BST and IST have several.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_ZONES |= {"cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9}
_CLOCK = (
    r"(?<hour>\d{1,2})(?:[:h](?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?)?"
    r"\s*(?:(?<half>[ap])\.?m\.?|uhr)?\s*"
    rf"(?<zone>{'|'.join(_ZONES)})?\s*(?:(?<sign>[-+])(?<zone_hours>\d\d?):?(?<zone_minutes>\d\d)?)?"
)
_WITH_CLOCK = rf"^(?<date>.+?)(?:,?\s+at\s+|[\s,@_]+|t){_CLOCK}(?<year>\s\d{{4}})?$"
_HAS_CLOCK = r"\d[:h]\d\d|\d\s*[ap]\.?m\b"
EXCEL_CLOCK = r"^(1899-12-3[01]|1900-01-00|1904-01-01)[ T]"  # the date that Excel puts before a bare time
CLOCK_ONLY = rf"(?i)^{_CLOCK}$"
_MANY_MIDNIGHTS = 50


class Times(NamedTuple):
    values: pl.Series
    precision: pl.Series
    faults: list[Fault]
    repeated_hour: pl.Series | None = None  # true where the clocks went back and the time happened twice


class TimeColumn:
    """A column split into dates, clocks and offsets. `meanings` has each way to read each of its dates.

    Which way is right is decided later, together with the file's other columns.
    """

    def __init__(self, cells: pl.Series, date_format: str | None = None) -> None:
        self.meanings: dict[str, dict[str | None, dates.Day]] = {}
        self.spelling = "ISO"
        parts, pattern = None, date_format if "%" in (date_format or "") else None
        if cells.dtype.is_temporal():
            parts = _from_typed(cells)
        elif not pattern and (parts := _from_machine(cells)) is not None:
            self.spelling = "ISO" if "-" in str(cells.first(ignore_nulls=True)) else "Unix time"
        self._given = cells.is_not_null()
        if parts is None:
            text = without_blanks(cells)
            self._given = text.is_not_null() & ~text.str.contains(r"^[?./-]+$")
            distinct, codes = encoded(text)
            parts = self._split(distinct, pattern).select(pl.all().gather(codes))
        self._parts = parts
        self.written_offsets = _written_offsets(cells, parts)

    def first_undecided(self, orders: list[str]) -> int | None:
        """The row of the first date that the orders read differently."""
        differing = [text for text, ways in self.meanings.items() if len({ways.get(order) for order in orders}) > 1]
        return self._parts["date"].is_in(differing).arg_max() if differing else None

    def resolve(self, order: str | None, tz: str) -> Times:
        """The instants, given the order of day and month, and the zone of times that have no offset."""
        parts, faults = self._parts, []
        if self.meanings:
            chosen = {text: ways.get(None) or ways.get(order) for text, ways in self.meanings.items()}
            day = by_distinct(parts["date"], lambda text: (found := chosen[text]) and found.first, pl.Date())
            precision = by_distinct(parts["date"], lambda text: (found := chosen[text]) and found.precision, PRECISION)
            is_date = pl.col("clock").is_null() | (precision != "day")
            parts = parts.with_columns(
                local=pl.coalesce("local", day.cast(_LOCAL) + pl.col("clock").fill_null(timedelta())),
                precision=pl.coalesce("precision", pl.when(is_date).then(precision)),
            )
            if contrary := [text for text, ways in self.meanings.items() if ways and not chosen[text]]:
                problem = f"this date cannot be {order}, as the file's other dates are read"
                faults.append(Fault(parts["date"].is_in(contrary), problem, "write all dates one way"))
        parts = parts.with_columns(precision=_precision(parts))
        unreadable = self._given & parts["local"].is_null()
        remedy = "write it like 2024-03-09 or 2024-03-09 18:30, or give its pattern with " + option("date_format")
        return _in_zone(parts, tz, [*faults, Fault(unreadable, "not a date or time", remedy)])

    def _split(self, text: pl.Series, pattern: str | None) -> pl.DataFrame:
        """The parts of each distinct cell. `pattern` is one for strptime that the user gave."""
        lower = pl.col("text").str.to_lowercase().str.replace_all(r"[\u00a0\u202f]", " ")
        # After an offset, a zone's name in brackets adds nothing. Any other remark must be understood.
        lower = lower.str.replace(r"([-+]\d\d:?\d\d|z)\s*(\[[\w/+-]+\]|\(.*\))$", "${1}")
        lower = lower.str.replace(r"\s*\((\w+)\)", " ${1}")
        lower = lower.str.replace(r"^((?:\d+[./-]){2}\d+,? +\d\d?)\.(\d\d\b)", "${1}:${2}")  # 18.30
        compact = r"^((?:19|20)\d\d[01]\d[0-3]\d)t?([0-2]\d)([0-5]\d)([0-5]\d)?(z?)$"
        lower = lower.str.replace(compact, "${1} ${2}:${3}:${4}${5}").str.replace(r"(:\d\d):(z?)$", "${1}${2}")
        frame = text.to_frame("text").lazy().select(lower=lower)
        number = pl.col("lower").str.replace(",", ".").cast(pl.Float64, strict=False)
        number = pl.when(pl.col("lower").str.contains(r"^\d+([.,]\d+)?$")).then(number)
        frame = frame.with_columns(pl.col("lower").str.extract_groups(_WITH_CLOCK).struct.unnest(), number=number)
        local, offset = _from_numbers(pl.col("number"))
        if pattern:
            rows = (_from_pattern(cell, pattern) for cell in text)
            read = pl.DataFrame(rows, schema={"local": _LOCAL, "offset": pl.Int32}, orient="row")
            local, offset = pl.coalesce(read["local"], local), pl.coalesce(read["offset"], offset)
        has_clock = pl.col("lower").str.contains(_HAS_CLOCK)
        date_text = pl.when(has_clock).then(pl.col("date") + pl.col("year").fill_null("")).otherwise("lower")
        parts = frame.select(
            local=local,
            offset=pl.coalesce(offset, pl.when(has_clock).then(_offset())),
            precision=pl.lit(None, PRECISION),
            clock=pl.when(has_clock).then(_clock()),
            date=pl.when(local.is_null() & ~(has_clock & _clock().is_null())).then(date_text),
        ).collect()
        self.meanings = {found: dates.meanings(found) for found in parts["date"].drop_nulls().unique().sort()}
        if pattern:
            self.spelling = pattern
        elif not self.meanings:
            self.spelling = "Unix time" if parts["offset"].is_not_null().any() else "Excel dates"
        elif any(not found[:1].isdigit() or any(map(str.isalpha, found)) for found in self.meanings):
            self.spelling = "month names"
        return parts


def _parts(local: pl.Series, offset: int | None, precision: str | None) -> pl.DataFrame:
    return local.to_frame("local").with_columns(offset=pl.lit(offset, pl.Int32), precision=pl.lit(precision, PRECISION))


def _written_offsets(cells: pl.Series, parts: pl.DataFrame) -> pl.Series | None:
    """In minutes, where they are not 0. None if all are."""
    offsets = parts["offset"]
    if isinstance(cells.dtype, pl.Datetime) and cells.dtype.time_zone not in (None, "UTC"):
        offsets = (cells.dt.base_utc_offset() + cells.dt.dst_offset()).dt.total_minutes()
    return only(offsets.cast(pl.Int16), offsets != 0) if (offsets != 0).any() else None


def _from_typed(cells: pl.Series) -> pl.DataFrame | None:
    if cells.dtype == pl.Date:
        return _parts(cells.cast(_LOCAL), None, "day")
    if isinstance(cells.dtype, pl.Datetime):  # with a zone, the cast gives the time in UTC
        return _parts(cells.cast(_LOCAL), 0 if cells.dtype.time_zone else None, None)
    return None


def _from_machine(cells: pl.Series) -> pl.DataFrame | None:
    """The quick way, for a column that is all ISO in one form, or all Unix time."""
    first = str(cells.first(ignore_nulls=True))
    if cells.dtype == pl.String and (form := _ISO.fullmatch(first)):
        return _from_iso(cells, form)
    if not (first.isdecimal() and len(first) in (10, 13)):
        return None
    numbers = cells.cast(pl.Int64, strict=False) if cells.dtype == pl.String or cells.dtype.is_integer() else None
    lowest = 10 ** (len(first) - 1)
    if numbers is None or numbers.null_count() > cells.null_count() or not numbers.is_between(lowest, 9 * lowest).all():
        return None
    return _parts((numbers * 10 ** (16 - len(first))).cast(_LOCAL), 0, None)


def _from_iso(cells: pl.Series, form: re.Match[str]) -> pl.DataFrame | None:
    pattern = "%Y-%m-%d" + (f"{form['gap']}%H:%M" if form["gap"] else "") + (":%S" if form["seconds"] else "")
    pattern += {0: "", 4: "%.3f", 7: "%.6f"}.get(len(form["fraction"] or ""), "%.f")
    zone = form["zone"] or ""
    if (cells.str.len_bytes() != len(form[0])).any():
        return None
    # Polars is several times quicker with a literal offset than with one that it must read.
    is_utc = zone in ("", "Z", "+00:00")
    clock = pl.col("cells") if is_utc else pl.col("cells").str.head(-len(zone))
    parse = clock.str.to_datetime(pattern + zone * is_utc, time_unit="us", strict=False, cache=not form["gap"])
    local = cells.to_frame("cells").lazy().select(parse.dt.replace_time_zone(None)).collect().to_series()
    years = pl.Series([local.min(), local.max()], dtype=_LOCAL).dt.year()
    if local.null_count() > cells.null_count() or not years.is_between(1000, 2999).all():
        return None
    parts = _parts(local, 0 if zone else None, None if form["gap"] else "day")
    if is_utc:
        return parts
    offset = by_distinct(cells.str.tail(len(zone)), _minutes_ahead, pl.Int32())
    return None if offset.null_count() > cells.null_count() else parts.with_columns(offset=offset)


def _minutes_ahead(offset: str) -> int | None:
    found = re.fullmatch(r"([-+])([01]\d):([0-5]\d)", offset)
    return int(found[1] + "1") * (int(found[2]) * 60 + int(found[3])) if found else None


def _from_numbers(number: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    """Excel's days since 1899, and Unix seconds or their fractions: each has a range of its own."""
    excel = ((number - 25_569) * 86_400).round() * 1e6
    unix = pl.coalesce(
        pl.when(number.is_between(1e8 * scale, 1e10 * scale)).then((number * (1e6 / scale)).round())
        for scale in (1, 1e3, 1e6, 1e9)
    )
    micros = pl.when(number.is_between(10_000, 80_000)).then(excel).otherwise(unix)
    return micros.cast(pl.Int64, strict=False).cast(_LOCAL), pl.when(unix.is_not_null()).then(pl.lit(0, pl.Int32))


def _from_pattern(cell: str, pattern: str) -> tuple[datetime | None, int | None]:
    """A cell's time on the clock, and its offset in minutes."""
    with suppress(ValueError, re.error):
        found = datetime.strptime(cell, pattern.replace("%-", "%"))  # noqa: DTZ007 (the zone is applied later)
        offset = timedelta() if pattern.endswith("Z") else found.utcoffset()
        if 1000 <= found.year <= 2999:
            return found.replace(tzinfo=None), None if offset is None else offset // timedelta(minutes=1)
    return None, None


def _digits(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Int64, strict=False).fill_null(0)


def _clock() -> pl.Expr:
    hour, minute, second = _digits("hour"), _digits("minute"), _digits("second")
    twelve = pl.col("half").is_not_null()
    valid = (minute < 60) & (second < 60) & pl.when(twelve).then(hour <= 12).otherwise(hour * 60 + minute <= 24 * 60)
    # 10:00-11:30 is a span of time, and no offset.
    zone_hours = _digits("zone_hours")
    is_span = (pl.col("sign") == "-") & pl.col("second").is_null() & pl.col("zone").is_null()
    is_span &= (zone_hours >= 10) | (pl.col("zone_hours").str.len_bytes() == 1)
    valid &= (zone_hours <= 14) & ~is_span.fill_null(False)
    hour = pl.when(twelve).then(hour % 12 + 12 * (pl.col("half") == "p").cast(pl.Int64)).otherwise(hour)
    micros = pl.col("fraction").str.pad_end(6, "0").str.head(6).cast(pl.Int64, strict=False).fill_null(0)
    return pl.when(valid).then(pl.duration(hours=hour, minutes=minute, seconds=second, microseconds=micros))


def _offset() -> pl.Expr:
    minutes = _digits("zone_hours") * 60 + _digits("zone_minutes")
    named = pl.col("zone").replace_strict(_ZONES, default=None, return_dtype=pl.Int64) * 60
    signed = pl.when(pl.col("sign") == "-").then(-minutes).when(pl.col("sign") == "+").then(minutes)
    return pl.coalesce(signed, named).cast(pl.Int32)


def _precision(parts: pl.DataFrame) -> pl.Expr:
    """A column of nothing but midnights holds dates: spreadsheets and data frames write them so."""
    local = parts["local"].drop_nulls()
    for sample in (local.head(100), local):
        if (sample.dt.truncate("1d") != sample).any():
            return pl.col("precision")
    if parts["offset"].is_not_null().any() and local.n_unique() < _MANY_MIDNIGHTS:
        return pl.col("precision")
    return pl.when(pl.col("local").is_not_null()).then(pl.col("precision").fill_null(pl.lit("day", PRECISION)))


def _in_zone(parts: pl.DataFrame, tz: str, faults: list[Fault]) -> Times:
    local, offset = pl.col("local"), pl.col("offset")
    precision = parts.select(pl.when(local.is_not_null()).then("precision")).to_series()
    shifted = local - pl.duration(minutes=offset.fill_null(0)) if (parts["offset"] != 0).any() else local
    if tz == "UTC" or parts.select((offset.is_not_null() | local.is_null()).all()).item():
        return Times(parts.select(shifted.dt.replace_time_zone("UTC")).to_series(), precision, faults)

    def zoned(time: pl.Expr, ambiguous: str) -> pl.Expr:
        time = time.dt.replace_time_zone(tz, ambiguous=pl.lit(ambiguous), non_existent="null")
        return time.dt.convert_time_zone("UTC")

    # Where clocks go forward at midnight, the day begins at one o'clock.
    day_start = pl.when(pl.col("precision").is_not_null()).then(zoned(local + timedelta(hours=1), "earliest"))
    wall = pl.when(offset.is_null()).then(local)
    first = pl.when(offset.is_null()).then(pl.coalesce(zoned(wall, "earliest"), day_start))
    found = parts.with_columns(first=first.otherwise(shifted.dt.replace_time_zone("UTC")), second=zoned(wall, "latest"))
    twice = ((pl.col("first") != pl.col("second")) & pl.col("precision").is_null()).fill_null(False)
    # In a file that runs forward, a step back within the repeated hour shows that its second pass has begun.
    second_pass = (twice & (local < pl.when(twice).then(local).forward_fill().shift())).fill_null(False)
    found = found.with_columns(twice=twice, stepped=second_pass & ((local.diff() > timedelta()).mean() >= 0.5))
    later = pl.col("twice") & pl.col("stepped").fill_null(False).cum_max().over(local.dt.date())
    values = found.select(pl.when(later).then("second").otherwise("first")).to_series()
    problem = f"this time does not exist in {tz}, where the clocks went forward"
    remedy = "check " + option("tz") + ", or add the time's offset"
    skipped = Fault(found["local"].is_not_null() & values.is_null(), problem, remedy)
    return Times(values, precision, [*faults, skipped], found["twice"])
