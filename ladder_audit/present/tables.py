"""A frame as aligned text, CSV or JSON."""

import json

import polars as pl

from ladder_audit import text
from ladder_audit.frames import as_csv, marked, records


def render(frame: pl.DataFrame, form: str, *, incomplete: bool = False) -> str:
    frame = marked(frame, incomplete)
    if form == "csv":
        return as_csv(frame)
    return text.inert_json(json.dumps(records(frame), indent=2)) if form == "json" else aligned(frame)


def plain(frame: pl.DataFrame, form: str) -> pl.DataFrame:
    """The result of any query, in types that `render` can write. Nothing is rounded, and times are in UTC."""
    frame = frame.with_columns(
        pl.selectors.datetime(time_zone="*").dt.convert_time_zone("UTC"),
        pl.selectors.decimal().cast(pl.Float64),
        pl.selectors.duration().dt.to_string("iso"),
        (pl.selectors.datetime(time_zone=None) | pl.selectors.date() | pl.selectors.time()).dt.to_string("iso:strict"),
        pl.selectors.binary().bin.encode("hex"),
    )
    columns = []
    for column in frame:
        if column.dtype.is_nested():
            values = json.loads(json.dumps(column.to_list(), default=str))
            cells = values if form == "json" else list(map(_in_one_cell, values))
            column = pl.Series(column.name, cells, pl.Object if form == "json" else pl.String)
        elif column.dtype.is_float():
            column = column.set(~column.is_finite(), None) if form == "json" else column
            column = column.cast(pl.String).str.strip_suffix(".0") if form == "text" else column
        elif column.dtype == pl.Datetime and form == "text":
            column = column.dt.strftime(text.ISO_FORMAT)
        columns.append(column)
    return pl.DataFrame(columns)


def _in_one_cell(value: object) -> str | None:
    if isinstance(value, list):
        return "; ".join(one if isinstance(one, str) else json.dumps(one, ensure_ascii=False) for one in value)
    return None if value is None else json.dumps(value, ensure_ascii=False)


def aligned(frame: pl.DataFrame, indent: str = "") -> str:
    """The same text at any terminal width, with numbers to the right."""
    from tabulate import tabulate  # slow to load, and CSV and JSON do not need it

    rows = list(zip(*map(_as_text, frame), strict=True))
    sides = ["right" if dtype.is_numeric() else "left" for dtype in frame.dtypes]
    table = tabulate(rows, tablefmt="plain", colalign=sides, disable_numparse=True, preserve_whitespace=True)
    return "\n".join((indent + line).rstrip() for line in table.split("\n"))


def _as_text(column: pl.Series) -> list[str]:
    """A column's name, and then its cells."""
    decimals = 0 if not column.dtype.is_float() or (column % 1 == 0).all() else 3 if (column.abs() < 0.25).all() else 1
    return [
        "" if cell is None else f"{cell:.{decimals}f}" if isinstance(cell, float) else text.printable(cell)
        for cell in (column.name, *column)
    ]
