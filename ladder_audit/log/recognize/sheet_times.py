"""Parse all the time columns of a sheet, which share one order of day and month."""

import re
from datetime import timedelta

import polars as pl

from ladder_audit import text
from ladder_audit.errors import LadderError
from ladder_audit.log.recognize import dates
from ladder_audit.log.recognize.cells import without_blanks
from ladder_audit.log.recognize.challenge_columns import answer_cells
from ladder_audit.log.recognize.sheet_rows import SheetRows
from ladder_audit.log.recognize.times import EXCEL_CLOCK, TimeColumn
from ladder_audit.log.recognize.vocabulary import squeeze
from ladder_audit.messages import Message, option
from ladder_audit.schemas import models

DATE_FROM_ABOVE = "no date, so that of the row above is used (or below, at the top)"


def parse_times(rows: SheetRows) -> list[pl.Series]:
    """Each time column, its precision if it is not all exact, and offsets that show UTC not to be the local time."""
    layout, tz = rows.layout, rows.options.tz
    raw = {name: _time_cells(rows, name) for name in models.columns_holding(rows.table, "time") if rows.has(name)}
    columns = {name: TimeColumn(cells, rows.options.date_format) for name, cells in raw.items()}
    order = _date_order(rows, columns, raw)
    found, offsets = {}, []
    for name, column in columns.items():
        says_utc = "utc" in squeeze(layout.columns[name] + layout.clocks.get(name, "")).replace("outcome", "")
        times = column.resolve(order, "UTC" if says_utc else tz)
        rows.report(name, times.faults, raw[name])
        rows.sheet.notes.setdefault("dates", order or column.spelling)
        found[name] = times.values
        if column.written_offsets is not None and name != "born":
            offsets.append(column.written_offsets)
        if name == "born":  # a two-digit year can land in the wrong century
            found[name] = times.values.zip_with(times.values.dt.year() < 2040, times.values.dt.offset_by("-100y"))
        if times.precision.count():
            found[f"{name}_precision"] = times.precision
        if name == "ended_at" and "started_at" in found:
            found[name] = _end_after_start(rows, pl.DataFrame(found), times.repeated_hour)
        if times.repeated_hour is not None:
            message = f"the clocks went back in {tz}, so this time happened twice; add its offset to be sure"
            rows.warn(times.repeated_hour, message)
    if offsets and tz == "UTC" and not rows.options.tz_given:
        found[models.WRITTEN_OFFSET] = pl.select(pl.coalesce(offsets)).to_series()
    return [values.rename(name) for name, values in found.items()]


def _time_cells(rows: SheetRows, name: str) -> pl.Series:
    raw = answer_cells(rows, name) if name == "responded_at" else rows.raw(name)
    if name not in rows.layout.clocks:
        return raw
    day = without_blanks(raw).str.replace(r"[ T]00:00:00(\.0+)?$", "")
    clock = without_blanks(rows.sheet.cells[rows.layout.clocks[name]]).str.replace(EXCEL_CLOCK, "")
    if rows.table == "games" and name == rows.layout.lone_time:  # an evening's date is often written only once
        undated = day.is_null() & clock.is_not_null()
        rows.warn(undated, DATE_FROM_ABOVE)
        day = day.forward_fill().backward_fill().zip_with(undated, day)
    joined = pl.when(~day.str.contains(r"\d:\d\d") & clock.is_not_null()).then(day + " " + clock).otherwise(day)
    if rows.table == "games" and name == "ended_at" and _share_date(rows):
        joined = pl.when(clock.is_not_null()).then(joined)  # the date alone does not say that the game has ended
    return pl.select(joined).to_series()


def _share_date(rows: SheetRows) -> bool:
    return rows.layout.columns["ended_at"] == rows.layout.columns.get("started_at")


def _end_after_start(rows: SheetRows, times: pl.DataFrame, repeated_hour: pl.Series | None) -> pl.Series:
    """Mend each end that only seems to precede its start: after midnight, in a repeated hour, or a bare date."""
    start, end, tz = pl.col("started_at"), pl.col("ended_at"), rows.options.tz
    if not times.select((end < start).any()).item():
        return times["ended_at"]
    mended: list[pl.Expr] = [pl.when(end >= start).then(end)]
    if _share_date(rows):
        next_day = end.dt.convert_time_zone(tz).dt.replace_time_zone(None) + timedelta(days=1)
        next_day = next_day.dt.replace_time_zone(tz, ambiguous="earliest", non_existent="null")
        mended.append(pl.when(start - end > timedelta(hours=12)).then(next_day.dt.convert_time_zone("UTC")))
    if repeated_hour is not None:
        mended.append(pl.when(repeated_hour & (start - end < timedelta(hours=1))).then(end + timedelta(hours=1)))
    if "ended_at_precision" in times.columns:
        same_day = start.dt.convert_time_zone(tz).dt.date() == end.dt.convert_time_zone(tz).dt.date()
        mended.append(pl.when(pl.col("ended_at_precision").is_not_null() & same_day).then(start))
    return times.select(pl.coalesce(*mended, end)).to_series()


def _date_order(rows: SheetRows, columns: dict[str, TimeColumn], raw: dict[str, pl.Series]) -> str | None:
    orders = dates.possible_orders(ways for column in columns.values() for ways in column.meanings.values())
    if rows.options.date_format:
        return dates.order_named(rows.options.date_format) if orders else None
    for name, column in columns.items():
        header = rows.layout.columns[name]
        if len(orders) > 1 and (hint := re.search(r"(?i)\b(dd?\Wmm?|mm?\Wdd?)\Wyy(yy)?\b", header)):
            return dates.order_named(hint[0])
        if set(orders) == {dates.DAY_FIRST, dates.MONTH_FIRST} and rows.sheet.date_order:
            order, sister = rows.sheet.date_order
            rows.sheet.notes["dates"] = f"{order}, as in {sister}"
            return order
        if len(orders) > 1 and (row := column.first_undecided(orders)) is not None:
            choices = [option("date_format", order) for order in orders]
            either = Message(" or ".join(choices), " or ".join(choice.command_line for choice in choices))
            raise LadderError(
                f"{rows.sheet.file} line {rows.sheet.lines[row]}, column {header!r}, value "
                f"{text.printable(raw[name][row])!r}: the dates are ambiguous, since {' and '.join(orders)} fit them "
                "equally well. Say which with " + either + "."
            )
    return orders[0] if orders else None
