"""Read the challenge in a sheet with one row for each match: when it was made, and how it was answered."""

import polars as pl

from ladder_audit.log.moments import latest
from ladder_audit.log.recognize import cells
from ladder_audit.log.recognize.headers import Headers
from ladder_audit.log.recognize.sheet_rows import SheetRows
from ladder_audit.log.recognize.time_columns import find_time
from ladder_audit.log.recognize.vocabulary import WORDS, squeeze
from ladder_audit.messages import option
from ladder_audit.schemas import models

FIELDS = ("issued_at", "responded_at", "response")


def find_challenge(headers: Headers) -> None:
    """`Challenged` may hold a name. `Accepted` may hold dates, words or both, and is the challenge's only beside it."""
    find_time(headers, "issued_at", if_dated=True)
    columns = headers.layout.columns
    if "issued_at" not in columns:
        if mapped := [name for name in FIELDS if name in headers.mapped]:
            example = option("map", {"issued_at": "HEADER"})
            raise headers.missing(f"{mapped[0]} needs issued_at, and there is none", example)
        return
    find_time(headers, "responded_at")
    for header in filter(None, (headers.look_up("response"), columns.get("responded_at"))):
        if "response" in (header, *headers.mapped) or _is_answer(headers.filled(header)).any():
            headers.take("response", header)
            return


def answer_cells(rows: SheetRows, name: str) -> pl.Series:
    """The cells of `response` or of `responded_at`, without the other's if the two share a column."""
    raw, columns = rows.raw(name), rows.layout.columns
    if columns.get("response") != columns.get("responded_at"):
        return raw
    raw = cells.without_blanks(raw)
    return pl.select(pl.when(_is_answer(raw) == (name == "response")).then(raw)).to_series()


def _is_answer(column: pl.Series) -> pl.Series:
    return cells.by_distinct(column, lambda cell: squeeze(cell) in WORDS["games.response"], pl.Boolean())


def warn_of_early_dates(rows: SheetRows, games: pl.DataFrame) -> None:
    for name in ("responded_at", "started_at", "ended_at"):
        if rows.has("issued_at", name):
            precision = pl.coalesce(f"^{name}_precision$", pl.lit(None, models.PRECISION))
            early = games.select(latest(pl.col(name), precision, rows.options.tz) < pl.col("issued_at")).to_series()
            rows.warn(early, f"{rows.layout.columns[name]!r} is earlier than the challenge; check the dates")
