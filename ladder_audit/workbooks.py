"""Write frames as the sheets of a workbook, in which text stays text."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from ladder_audit import errors
from ladder_audit.files import write_file

if TYPE_CHECKING:
    from xlsxwriter import Workbook

MOST_ROWS = 1_048_575  # under the header of a sheet
_WIDEST = 80  # characters; longer text is wrapped


def write_workbook(path: Path, sheets: Mapping[str, pl.DataFrame], tz: str) -> None:
    """Times are on the clock of `tz`, since a spreadsheet has no zones."""
    from xlsxwriter import Workbook

    packed = io.BytesIO()  # XlsxWriter would leave its archive open on a full disk
    with Workbook(packed, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        for name, frame in sheets.items():
            if frame.height > MOST_ROWS:
                fault = f"{name} has {frame.height:,} rows, more than a sheet can hold. Save a .duckdb file for it"
                errors.warn([fault])
                frame = pl.DataFrame({"left out": [fault]})
            _add_sheet(book, name, _as_cells(frame, tz))
    write_file(path, packed.getvalue())


def _as_cells(frame: pl.DataFrame, tz: str) -> pl.DataFrame:
    return frame.with_columns(
        pl.col(pl.Enum, pl.Categorical).cast(pl.String),
        pl.selectors.list().list.join("; "),
        pl.col(pl.Datetime).dt.convert_time_zone(tz).dt.replace_time_zone(None),
    )


def _add_sheet(book: "Workbook", name: str, frame: pl.DataFrame) -> None:
    sheet = book.add_worksheet(name)
    # Left to itself, `write` takes text such as `=1+1` for a formula.
    sheet.add_write_handler(str, type(sheet).write_string)
    for place, column in enumerate(frame):
        if column.dtype.is_temporal() and (column.dt.year() < 1900).any():  # before spreadsheets' first date
            frame = frame.with_columns(column := column.dt.to_string("%Y-%m-%d %H:%M"))
        shown = {pl.String: "@", pl.Datetime: "yyyy-mm-dd hh:mm", pl.Date: "yyyy-mm-dd"}.get(column.dtype.base_type())
        longest = column.cast(pl.String).str.len_chars().clip(0, 16 if column.dtype != pl.String else _WIDEST).max()
        width = max(int(str(longest or 0)), len(column.name) + 2) + 2
        style = book.add_format({"num_format": shown or "General", "text_wrap": True, "valign": "top"})
        sheet.set_column(place, place, width, style)
    sheet.write_row(0, 0, frame.columns, book.add_format({"bold": True, "bottom": 1}))
    for line, row in enumerate(frame.iter_rows(), 1):
        sheet.write_row(line, 0, row)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, frame.height, frame.width - 1)
