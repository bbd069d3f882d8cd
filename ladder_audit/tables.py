"""A frame as aligned text, CSV or JSON."""

import json
from typing import Any

import polars as pl

from ladder_audit import text


def render(frame: pl.DataFrame, form: str) -> str:
    if form == "csv":
        return as_csv(frame)
    return text.inert_json(json.dumps(records(frame), indent=2)) if form == "json" else aligned(frame)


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


def records(frame: pl.DataFrame) -> list[dict[str, Any]]:
    return frame.with_columns(pl.col(pl.Datetime).dt.strftime(text.ISO_FORMAT)).to_dicts()


def marked(frame: pl.DataFrame, incomplete: bool) -> pl.DataFrame:
    """A result made without some rows says so in the data itself, since stderr is easily lost."""
    return frame.with_columns(incomplete=True) if incomplete else frame


def aligned(frame: pl.DataFrame, indent: str = "") -> str:
    """The same text at any terminal width, with numbers to the right."""
    from tabulate import tabulate

    rows = [*zip(*map(_as_text, frame), strict=True)]
    sides = ["right" if dtype.is_numeric() else "left" for dtype in frame.dtypes]
    table = tabulate(rows, tablefmt="plain", colalign=sides, disable_numparse=True, preserve_whitespace=True)
    return "\n".join((indent + line).rstrip() for line in table.split("\n"))


def _as_text(column: pl.Series) -> list[str]:
    """A column's name, and then its cells."""
    decimals = 0 if not column.dtype.is_float() or (column % 1 == 0).all() else 1
    return [
        "" if cell is None else f"{cell:.{decimals}f}" if isinstance(cell, float) else text.printable(cell)
        for cell in (column.name, *column)
    ]
