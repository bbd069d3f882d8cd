"""Take a remark such as `(w/o)` or `(ret.)` off a player's name, and keep what it says of the game."""

import polars as pl

from ladder_audit.log.recognize.cells import by_distinct
from ladder_audit.log.recognize.outcomes.endings import termination_of
from ladder_audit.log.recognize.outcomes.statuses import HOW
from ladder_audit.log.recognize.sheet_rows import MOST_TYPED, SheetRows

_REMARK = r"(?i)\s*(?:\((w[/.]?o\.?|walk-?over|(?:by )?(?:default|forfeit)|ret(?:'?d|ired)?\.?)\)|\s(w/o))\s*$"


def take_remarks(rows: SheetRows) -> pl.Series | None:
    """How each game ended, if any name says so. The sheet's names lose their remarks."""
    headers = {rows.layout.columns[name] for name in ("player1", "player2", "winner", "loser") if rows.has(name)}
    names = rows.sheet.cells.select(sorted(headers)).select(pl.col(pl.String))
    if not 0 < names.height <= MOST_TYPED:
        return None
    written = pl.concat(names.get_columns())
    marked = written.filter(written.str.contains(_REMARK))
    # In `Col. Smith (ret.)`, who plays on under just that name, it is part of the name.
    games = names.with_row_index("_row").unpivot(index="_row").filter(pl.col("value").is_in(marked.implode()))
    is_name = (pl.col("_row").n_unique() > 1) & pl.col("value").first().str.contains("(?i)ret")
    bare = pl.col("value").str.replace(_REMARK, "")
    remarked = games.group_by("value").agg(is_name=is_name).filter(~pl.col("is_name") | bare.is_in(written.implode()))
    if remarked.is_empty():
        return None
    has_remark = {name: pl.col(name).is_in(remarked["value"].implode()) for name in names.columns}
    remarks = names.select(
        pl.coalesce(pl.when(has).then(pl.col(name).str.extract(_REMARK, 0)) for name, has in has_remark.items())
    )
    rows.sheet.cells = rows.sheet.cells.with_columns(
        pl.when(has).then(pl.col(name).str.replace(_REMARK, "")).otherwise(name) for name, has in has_remark.items()
    )
    return by_distinct(remarks.to_series(), lambda remark: termination_of(remark.replace("'", "")), HOW)
