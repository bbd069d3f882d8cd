"""The instants that a bare date, or a time given by a user, stands for."""

from datetime import date, datetime, timedelta

import polars as pl

from ladder_audit.errors import LadderError
from ladder_audit.log.recognize import dates
from ladder_audit.log.recognize.times import TimeColumn
from ladder_audit.schemas.models import TIME

Moment = str | date | datetime
LENGTHS = {"day": "1d", "month": "1mo", "year": "1y"}  # by precision, as Polars writes them


def latest(time: pl.Expr, precision: pl.Expr, tz: str) -> pl.Expr:
    """The last instant that a time could mean: itself if exact, otherwise the end of its day, month or year."""
    length = precision.replace_strict(LENGTHS, default=None, return_dtype=pl.String)
    rough = pl.when(precision.is_not_null()).then(time).dt.convert_time_zone(tz).dt.date()
    return pl.coalesce(start_of_day(rough.dt.offset_by(length), tz) - timedelta(microseconds=1), time)


def latest_in(name: str, tz: str) -> pl.Expr:
    """As `latest`, for one of a log's time columns."""
    return latest(pl.col(name), pl.col(f"{name}_precision"), tz)


def start_of_day(day: pl.Expr, tz: str) -> pl.Expr:
    hours = (
        day.cast(pl.Datetime("us")) + timedelta(hours=hour) for hour in (0, 1, 24)
    )  # clocks may skip midnight, or a day
    starts = (hour.dt.replace_time_zone(tz, ambiguous="earliest", non_existent="null") for hour in hours)
    return pl.coalesce(starts).dt.convert_time_zone("UTC")


def instant(moment: Moment, tz: str, *, end_of_day: bool = True) -> datetime:
    """One time given by a user. A bare date is the end of that day, or else its start."""
    column = TimeColumn(pl.Series([moment.isoformat() if isinstance(moment, date) else str(moment)]))
    orders = dates.possible_orders(column.meanings.values())
    times = column.resolve(orders[0] if len(orders) == 1 else None, tz)
    if times.values[0] is None:
        fault = "is ambiguous" if len(orders) > 1 else f"is not a time in {tz}"
        raise LadderError(f"{moment!r} {fault}. Write it like 2024-03-09 or 2024-03-09T18:30:00Z.")
    names_clock = isinstance(moment, datetime) or ":" in str(moment)
    value = pl.lit(times.values)
    if end_of_day and not names_clock:
        value = latest(value, pl.lit(times.precision), tz)
    found: datetime = pl.select(value.cast(TIME)).item()
    return found
