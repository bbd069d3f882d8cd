"""Turn a result's frame into rows for JSON or into CSV, and mark it if the log is incomplete."""

from typing import Any

import polars as pl

from ladder_audit import text


def records(frame: pl.DataFrame) -> list[dict[str, Any]]:
    """The rows, as JSON can hold them."""
    return frame.with_columns(pl.col(pl.Datetime).dt.strftime(text.ISO_FORMAT)).to_dicts()


def marked(frame: pl.DataFrame, incomplete: bool) -> pl.DataFrame:
    """A result made without some rows says so in the data itself, since stderr is easily lost."""
    return frame.with_columns(incomplete=True) if incomplete else frame


def as_csv(frame: pl.DataFrame) -> str:
    """Text that a spreadsheet would take for a formula gets a `'` before it, which the loader looks past."""
    frame = frame.with_columns(pl.col(pl.Enum, pl.Categorical).cast(pl.String))
    guarded = (_as_cells(column) for column in frame if column.dtype == pl.String)
    return frame.with_columns(guarded).write_csv(datetime_format=text.ISO_FORMAT)


def _as_cells(column: pl.Series) -> pl.Series:
    unusual = column.filter(column.str.contains(f"[{text.CONTROLS}]|::|##")).unique()
    column = column.replace(unusual, [text.printable(cell) for cell in unusual]) if len(unusual) else column
    # Also after a semicolon, where Excel in much of Europe starts a new cell.
    return column.str.replace_all(rf'(^|;)([\s"]*[{text.FORMULA_MARKS}])', "${1}'${2}")
