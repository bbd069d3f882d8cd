"""Turn values and frames into the text of a report's tables."""

from dataclasses import dataclass
from datetime import datetime, time
from zoneinfo import ZoneInfo

import polars as pl


@dataclass(frozen=True)
class Table:
    headers: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    left_out: int = 0


def cell(value: object, zone: str) -> str:
    if isinstance(value, datetime):
        local = value.astimezone(ZoneInfo(zone))
        return f"{local.date()}" if local.time() in (time.min, time.max) else f"{local.date()} {local:%H:%M}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.3g}" if 0 < abs(value) < 1 else f"{value + 0.0:.1f}".removesuffix(".0")
    if isinstance(value, list):
        return ", ".join(cell(item, zone) for item in value)
    if isinstance(value, dict):
        return "; ".join(f"{label(key)}: {cell(item, zone)}" for key, item in value.items())
    return "" if value is None else str(value)


def label(name: str) -> str:
    return name.removesuffix("_id").replace("_", " ")


def table(frame: pl.DataFrame, zone: str, most: int | None = None) -> Table:
    """The first rows of a frame, less its blank columns."""
    shown = frame if most is None else frame.head(most)
    shown = shown.select(column for column in shown if column.count())
    return Table(
        [label(name) for name in shown.columns],
        [dtype.is_numeric() for dtype in shown.dtypes],
        [[cell(value, zone) for value in row] for row in shown.rows()],
        frame.height - shown.height,
    )
