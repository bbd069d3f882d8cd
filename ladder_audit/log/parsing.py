"""From one sheet of cells to one typed table, with names still as they were written."""

from dataclasses import dataclass, field
from datetime import timedelta

import polars as pl

from ladder_audit import text
from ladder_audit.errors import LadderError
from ladder_audit.log import cells, dates, grid, models, outcomes
from ladder_audit.log.formats.sheet import Sheet
from ladder_audit.log.layout import Layout, recognize, targets
from ladder_audit.log.options import ReadOptions
from ladder_audit.log.problems import PART, ROW, SOURCE, Problems
from ladder_audit.log.results import parse_results
from ladder_audit.log.times import EXCEL_CLOCK, TimeColumn
from ladder_audit.log.vocabulary import squeeze

# The columns that tell a table's direction, best first.
_CHRONOLOGY = ("started_at", "issued_at", "at", "ended_at")


@dataclass
class Reading:
    """How one table was read."""

    table: str
    file: str
    rows: int
    columns: dict[str, str] = field(default_factory=dict)  # each field's header
    kept: list[str] = field(default_factory=list)  # columns that were not recognized
    notes: dict[str, str] = field(default_factory=dict)


class SheetParser:
    """Parses a sheet as `table`. Its rows are numbered from `first_row`, and marked as coming from `part`."""

    def __init__(self, table: str, sheet: Sheet, options: ReadOptions, problems: Problems, *, seated: bool) -> None:
        self.table, self.options, self.problems = table, options, problems
        names = options.columns if table == "games" else None
        mapping = options.map_for(table)
        try:
            self.sheet, self.layout = grid.lay_out(
                sheet, lambda sample: recognize(table, sample, mapping, seated=seated), names
            )
        except LadderError as error:
            raise error if sheet.file in str(error) else LadderError(f"{sheet.file}: {error}") from None
        self.seated = seated
        self.reading = Reading(table, sheet.file, self.sheet.cells.height, dict(self.layout.columns), [], sheet.notes)
        self.rows = pl.DataFrame()

    def parse(self, part: int, first_row: int) -> pl.DataFrame:
        sheet = self.sheet
        self.problems.warnings += [*sheet.warnings, *(f"{sheet.file}: {warning}" for warning in self.layout.warnings)]
        self.rows = sheet.lines.rename("source_line").to_frame()
        self.rows = self.rows.with_columns(
            pl.int_range(first_row, first_row + pl.len(), dtype=pl.UInt32).alias(ROW),
            pl.lit(part, pl.UInt32).alias(PART),
            source_file=pl.lit(sheet.file, pl.Categorical),
        )
        self._check_widths()
        holds = models.fields(self.table)
        read = {name: holds[name] for name in self.layout.columns if holds.get(name, "time") != "time"}
        if self.table == "games":
            read.pop("result", None)
        frame = self.rows.with_columns(self._column(name, held).rename(name) for name, held in read.items())
        frame = frame.with_columns(self._times())
        if self.table == "games":
            frame = outcomes.settle(self, frame)
        return self._oldest_first(frame.with_columns(self._kept_columns()))

    def raw(self, name: str) -> pl.Series:
        return self.sheet.cells[self.layout.columns[name]]

    def report(self, name: str, faults: list[cells.Fault], shown: pl.Series | None = None) -> None:
        for rows, problem, remedy in faults:
            if rows.any():
                value = cells.as_text(self.raw(name) if shown is None else shown).rename("value")
                found = self.rows.with_columns(value).filter(rows)
                self.problems.add(self.table, found, name, problem, remedy, pl.col("value"))

    def _column(self, name: str, holds: str) -> pl.Series:
        raw = self.raw(name)
        if holds in ("player", "ladder"):
            return cells.as_text(raw)  # trimmed later, once for each distinct name
        if holds in ("int", "float"):
            parsed = cells.parse_numbers(raw, whole=holds == "int", separator=self.sheet.notes.get("separator"))
            # Beside a result or a winner, scores only describe: `W/O` or `ret.` there is no fault.
            if name.startswith("score") and {"result", "winner"} & self.layout.columns.keys():
                parsed.faults = []
        elif holds == "bool":
            parsed = cells.parse_booleans(raw)
        elif holds == "word":
            parsed = cells.Parsed(cells.trimmed(cells.parse_words(raw, f"{self.table}.{name}").values))
        elif holds == "result":
            parsed = parse_results(raw, {})
        else:
            is_name = self.table == "aliases" or name == "value"
            parsed = cells.Parsed(cells.trimmed(raw) if is_name else cells.without_blanks(raw))
        self.report(name, parsed.faults)
        return parsed.values

    def _check_widths(self) -> None:
        """A row with too many or too few fields has its cells under the wrong headers, or is cut short."""
        sheet = self.sheet
        if sheet.widths is None:
            return
        surplus = pl.any_horizontal(False, pl.nth(range(sheet.header_width, sheet.cells.width)).str.strip_chars() != "")
        too_long = sheet.cells.with_columns(surplus.fill_null(False).alias(ROW))[ROW]
        # Where most rows have them, extra fields are a column with no header.
        too_long &= sheet.widths > max(sheet.widths.mode(), default=0) if sheet.cells.height > 2 else too_long
        needed = [self.layout.columns.get(name) for name in (*models.required(self.table), "winner")]
        if self.table == "games" and not {"result", "winner"} & self.layout.columns.keys():
            needed += [self.layout.columns.get(name) for name in ("score1", "score2")]
        last = max((sheet.cells.columns.index(header) for header in needed if header), default=0)
        whole = pl.concat_str(pl.all(), separator=sheet.notes.get("separator", ","), ignore_nulls=True)
        for rows, problem, remedy in (
            (
                too_long,
                "the row has more fields than the header",
                "put quotes around any value with the separator in it",
            ),
            (sheet.widths <= last, "the row has too few fields", "complete it, or delete it if it is not data"),
        ):
            if rows.any():
                self.report("", [cells.Fault(rows, problem, remedy)], sheet.cells.select(whole).to_series())

    def _time_cells(self, name: str) -> pl.Series:
        raw = self.raw(name)
        if name not in self.layout.clocks:
            return raw
        day = cells.without_blanks(raw).str.replace(r"[ T]00:00:00(\.0+)?$", "")
        clock = cells.without_blanks(self.sheet.cells[self.layout.clocks[name]]).str.replace(EXCEL_CLOCK, "")
        self.reading.columns[name] += f" + {self.layout.clocks[name]}"
        has_own = day.str.contains(r"\d:\d\d")
        return pl.select(pl.when(~has_own & clock.is_not_null()).then(day + " " + clock).otherwise(day)).to_series()

    def _times(self) -> list[pl.Series]:
        names = [name for name in models.columns_holding(self.table, "time") if name in self.layout.columns]
        raw = {name: self._time_cells(name) for name in names}
        columns = {name: TimeColumn(raw[name], self.options.date_format) for name in names}
        order = self._date_order(columns, raw)
        found = {}
        for name, column in columns.items():
            says_utc = "utc" in squeeze(self.layout.columns[name] + self.layout.clocks.get(name, ""))
            times = column.settle(order, "UTC" if says_utc else self.options.tz)
            self.report(name, times.faults, raw[name])
            self.reading.notes.setdefault("dates", order or column.spelling)
            found[name] = times.values
            if times.precision.count():
                found[f"{name}_precision"] = times.precision
            if name == "ended_at" and "started_at" in found:
                found[name] = self._end_after_start(found, times.repeated_hour)
            if times.repeated_hour is not None:
                message = (
                    f"the clocks went back in {self.options.tz}, so this time happened twice; add its offset to be sure"
                )
                self.problems.warn_about(self.rows.filter(times.repeated_hour), message)
        return [values.rename(name) for name, values in found.items()]

    def _end_after_start(self, found: dict[str, pl.Series], repeated_hour: pl.Series | None) -> pl.Series:
        """An end that only seems to precede its start: after midnight, in a repeated hour, or a bare date."""
        start, end = pl.col("started_at"), pl.col("ended_at")
        frame = pl.DataFrame(found)
        if not frame.select((end < start).any()).item():
            return found["ended_at"]
        mended = pl.when(end >= start).then(end)
        if "ended_at" in self.layout.clocks and self.layout.columns["ended_at"] == self.layout.columns["started_at"]:
            mended = mended.when(start - end > timedelta(hours=12)).then(end + timedelta(days=1))
        if repeated_hour is not None:
            mended = mended.when(repeated_hour & (start - end < timedelta(hours=1))).then(end + timedelta(hours=1))
        if "ended_at_precision" in found:
            same_day = (
                start.dt.convert_time_zone(self.options.tz).dt.date()
                == end.dt.convert_time_zone(self.options.tz).dt.date()
            )
            mended = mended.when(pl.col("ended_at_precision").is_not_null() & same_day).then(start)
        return frame.select(mended.otherwise(end)).to_series()

    def _date_order(self, columns: dict[str, TimeColumn], raw: dict[str, pl.Series]) -> str | None:
        orders = dates.possible_orders(ways for column in columns.values() for ways in column.readings.values())
        if self.options.date_format:
            named = dates.order_named(self.options.date_format)
            return named if orders else None
        for name, column in columns.items():
            if len(orders) > 1 and (row := column.first_undecided(orders)) >= 0:
                raise LadderError(
                    f"{self.sheet.file} line {self.sheet.lines[row]}, column {self.layout.columns[name]!r}, value "
                    f"{text.printable(raw[name][row])!r}: the dates are ambiguous, since all fit {' and '.join(orders)}. "
                    f"Say which with {' or '.join(f'--date-format {order}' for order in orders)}."
                )
        return orders[0] if orders else None

    def _kept_columns(self) -> list[pl.Series]:
        """Columns that were not recognized, under names that cannot be taken for the table's own."""
        own = {*targets(self.table), *SOURCE, ROW, PART, "id_generated"}
        kept = []
        for column in self.sheet.cells.drop(self.layout.used()):
            name = column.name
            if name.startswith("column ") and not cells.trimmed(column).count():
                continue
            if name.casefold() in own or name.casefold().endswith(("_precision", "_as_written")) or name[0] == "_":
                name = f"{name} (kept)"
            is_plain = column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Date)
            kept.append((column if is_plain else cells.as_text(column)).rename(name))
        self.reading.kept = [column.name for column in kept]
        return kept

    def _oldest_first(self, frame: pl.DataFrame) -> pl.DataFrame:
        times = [name for name in _CHRONOLOGY if name in frame.columns]
        if not times or self.options.order == "file":
            self.reading.notes["order"] = "file order"
            return frame
        steps = frame.select(pl.coalesce(times)).to_series().drop_nulls().to_physical().diff()
        newest_first = (steps < 0).sum() > (steps > 0).sum()
        self.reading.notes["order"] = "by time; the file is newest first" if newest_first else "by time"
        return frame.reverse() if newest_first else frame
