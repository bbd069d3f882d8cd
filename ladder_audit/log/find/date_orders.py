"""Let one sheet's dates say whether its sisters' dates are day-first or month-first."""

from collections.abc import Sequence

import polars as pl

from ladder_audit.log.find.periods import period_of
from ladder_audit.log.read.sheet import Sheet
from ladder_audit.log.recognize.dates import DAY_FIRST, MONTH_FIRST

_ROWS = 10_000
_DATE = r"^\s*(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.](?:19|20)?\d\d\b"


def share_date_orders(found: Sequence[tuple[str, Sheet]]) -> None:
    """Sisters are sheets of one table or of one file. They must all agree."""
    if len(found) < 2:
        return
    dates = {sheet: _dates_in(sheet) for _, sheet in found}
    proofs = [(table, sheet, order) for table, sheet in found for order in _proven_by(dates[sheet])]
    for table, sheet in found:
        file = sheet.file.partition("[")[0]
        orders = {order: one.file for its, one, order in proofs if its == table or one.file.partition("[")[0] == file}
        if len(orders) == 1 and not _is_against_name(sheet, dates[sheet], *orders):
            [sheet.date_order] = orders.items()


def _dates_in(sheet: Sheet) -> pl.DataFrame:
    cells = [pl.Series(dtype=pl.String), *(column.head(_ROWS) for column in sheet.cells if column.dtype == pl.String)]
    return pl.concat(cells).str.extract_groups(_DATE).struct.unnest().drop_nulls().cast(pl.Int64, strict=False)


def _proven_by(dates: pl.DataFrame) -> list[str]:
    first, second = dates["first"], dates["second"]
    ways = {DAY_FIRST: (first, second), MONTH_FIRST: (second, first)}
    return [order for order, (day, month) in ways.items() if (day.is_between(13, 31) & (month <= 12)).any()]


def _is_against_name(sheet: Sheet, dates: pl.DataFrame, order: str) -> bool:
    """April's file may have been saved by someone who writes dates the other way round."""
    period = period_of(sheet.period or "")
    day, month = dates.get_columns()[:: 1 if order == DAY_FIRST else -1]
    return bool(period and (day == period.month).sum() > (month == period.month).sum())
