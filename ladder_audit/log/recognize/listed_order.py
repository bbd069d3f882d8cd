"""Take the ranks of a list that has no column for them from the order of its rows."""

import polars as pl

from ladder_audit.log.options import pair_option
from ladder_audit.log.recognize import cells
from ladder_audit.log.recognize.sheet_rows import SheetRows
from ladder_audit.log.recognize.synonyms import OPENING_ORDER, TALLIES
from ladder_audit.log.recognize.vocabulary import squeeze

_FIGURE = r"^[#=]?\d+[.,]?\d*\s*(%|st|nd|rd|th|=)?$"
# Rows among the names that would take a rank, and so shift all below them.
_LABEL = r"(?i)^\W*(division|div|group|league|box|tier|updated|as of|inactive|vacant|withdrawn)\b|\([-+]\d+\)\s*$"
_FEWEST_SORTED = 4  # names; fewer are in alphabetical order by chance too often


def with_ranks(rows: SheetRows, frame: pl.DataFrame) -> pl.DataFrame:
    """Published standings are in order, and so is a sheet named as the opening order. A list of members is not."""
    if (
        rows.table not in ("players", "standings")
        or any(map(rows.has, ("rank", "rating", "points")))
        or not frame.height
    ):
        return frame
    tables = [pl.col(name) for name in ("ladder", "at") if name in frame.columns] or [pl.lit(0)]
    places = frame.select(rank=pl.int_range(1, pl.len() + 1).over(tables)).to_series()
    unread = rows.sheet.cells.drop(rows.layout.used())
    filled = (cells.trimmed(column) for column in unread if column.count() and squeeze(column.name) not in TALLIES)
    numbered = [column for column in filled if 2 * column.str.contains(_FIGURE).sum() > column.count()]
    is_list = rows.table == "standings" or squeeze(rows.sheet.title) in (*OPENING_ORDER, "start")
    is_counted = any(column.str.strip_suffix(".").equals(places.cast(pl.String)) for column in numbered)
    labels = frame["player"].filter(frame["player"].str.contains(_LABEL))
    if is_list and (is_counted or not (numbered or len(labels) or _is_alphabetical(frame["player"]))):
        rows.sheet.notes["ranks"] = "the order of the rows"
        return frame.with_columns(places)
    if numbered or is_list or (rows.layout.columns.keys() <= {"player", "ladder"} and not unread.width):
        advice = "Add a rank column"
        if numbered:
            as_rank = pair_option("map", {f"{rows.table}.rank": numbered[0].name})
            advice = f"If {numbered[0].name!r} is one, pass " + as_rank + ", or the same for rating"
        elif len(labels):
            advice = f"{labels[0]!r} is more than a name. List only names, or add a rank column"
        elif is_list:
            advice = "Its names are in alphabetical order. If that is their ranking, add a rank column"
        rows.warn_of_file("no rank or rating was found, so it gives no order. " + advice)
    return frame


def _is_alphabetical(players: pl.Series) -> bool:
    """By first name or by last."""
    names = cells.trimmed(players).drop_nulls().unique(maintain_order=True).str.to_lowercase()
    return len(names) >= _FEWEST_SORTED and (names.is_sorted() or names.str.extract(r"(\S+)$").is_sorted())
