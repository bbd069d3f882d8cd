"""`Sheet`: the block of cells that every format's reader returns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import polars as pl

from ladder_audit.errors import LadderError
from ladder_audit.log.read import size_limits

Record = dict[str, str | None]


@dataclass(eq=False)
class Sheet:
    """A block of cells, and the line of its file that each row came from."""

    file: str
    cells: pl.DataFrame
    lines: pl.Series
    name: str | None = None  # of the sheet or table, in a file that can hold several
    has_header: bool = True  # false for a grid, whose header is somewhere among its rows
    widths: pl.Series | None = None  # fields found in each row, where that can differ
    header_fields: int = 0  # fields found in the header
    named: int = 0  # columns up to the last one with a header
    notes: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    nested: Callable[[], list[str]] | None = None  # gives each record as JSON, for a query
    title: str = ""  # its name, or its file's if it is alone there
    shows_months: bool = False  # its workbook shows some dates without their day
    optional: bool = False  # if it cannot be understood, the load goes on without it
    period: str | None = None  # the name of its file or sheet, if that names a month, a week or the like
    date_order: tuple[str, str] | None = None  # the order of day and month that a sister sheet proves, and that sheet

    def slice(self, start: int, length: int | None = None) -> "Sheet":
        widths = None if self.widths is None else self.widths.slice(start, length)
        cells, lines = self.cells.slice(start, length), self.lines.slice(start, length)
        return replace(self, cells=cells, lines=lines, widths=widths)

    def without(self, rows: pl.Series) -> "Sheet":
        if not rows.any():
            return self
        widths = None if self.widths is None else self.widths.filter(~rows)
        return replace(self, cells=self.cells.filter(~rows), lines=self.lines.filter(~rows), widths=widths)

    def check_limits(self) -> None:
        size_limits.check_columns(self.file, self.cells.width)
        for column in (column for column in self.cells if column.dtype == pl.String):
            # Bytes are known without a scan, and no text has more characters than bytes.
            if (column.str.len_bytes() > size_limits.FIELD_LENGTH).any():
                too_long = self.lines.filter(column.str.len_chars() > size_limits.FIELD_LENGTH)
                if len(too_long):
                    raise size_limits.field_too_long(f"{self.file} line {too_long[0]}")


def from_frame(frame: pl.DataFrame, file: str, kind: str, name: str | None = None) -> Sheet:
    """A sheet whose columns already have names and types. Its rows are numbered from 1."""
    try:
        while structs := [column for column, dtype in frame.schema.items() if dtype == pl.Struct]:
            frame = frame.unnest(structs, separator=".")
    except pl.exceptions.DuplicateError as error:
        raise LadderError(f"{file}: a nested field has the name of another column ({error}). Rename one.") from error
    lines = pl.int_range(1, frame.height + 1, dtype=pl.UInt32, eager=True)
    return Sheet(file, frame, lines, name, notes={"format": kind})


def from_records(records: Iterable[tuple[int, Record]], file: str, kind: str, name: str | None = None) -> Sheet:
    """A sheet from records that each have a line and their own set of keys."""
    lines: list[int] = []
    columns: dict[str, list[str | None]] = {}
    for line, record in records:
        for key, value in record.items():
            if key not in columns:
                columns[key] = []
                size_limits.check_columns(file, len(columns))
            column = columns[key]
            column.extend([None] * (len(lines) - len(column)))
            column.append(value)
        lines.append(line)
    cells = {key: column + [None] * (len(lines) - len(column)) for key, column in columns.items()}
    frame = pl.DataFrame(cells, schema=dict.fromkeys(cells, pl.String))
    return Sheet(file, frame, pl.Series(lines if cells else [], dtype=pl.UInt32), name, notes={"format": kind})
