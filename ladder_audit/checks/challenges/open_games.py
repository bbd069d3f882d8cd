"""Find the games that were open when a challenge was made."""

from collections.abc import Sequence

import polars as pl

from ladder_audit.checks.citing import citation
from ladder_audit.engine.history import History


def with_open_games(history: History, challenges: pl.DataFrame, games: pl.DataFrame, by: Sequence[str]) -> pl.LazyFrame:
    """The challenges at which any of these games was open. The two frames are matched on `ladder` and the columns `by`.

    Columns:
        open_games: The games' ids, in order of starting. If `games` has a column `listed`, only those where it holds.
        surely_open: How many of those were open whatever the hours behind any bare dates.
        open_count, open_in_words: How many there were in all, and their citations in order of ending.
        endings: In the same order, each one's `end`, `end_latest` and `challenger`.
    """

    def place(step: str) -> pl.Expr:
        return pl.col("group").cast(pl.Int64) * 2**32 + pl.col(step)

    # Each game covers a range of the sorted challenges, so the work follows the size of the answer.
    keys = ["ladder", *by]
    rows = challenges.sort(*keys, "step").with_columns(group=pl.struct(keys).rle_id()).with_row_index("row")
    places = pl.lit(rows.select(place("step")).to_series())
    covered = pl.int_ranges(*(places.search_sorted(place(step), "right") for step in ("start_step", "end_step")))
    found = games.join(rows.select(*keys, "group").unique("group"), on=keys).with_columns(row=covered)
    found = found.explode("row").drop_nulls("row").with_columns(pl.col("row").cast(pl.UInt32)).sort("row", "start_step")
    found = history.lookup(found, "game_id", "start_latest", "end", "end_latest", "challenger")

    at, at_latest = (pl.lit(rows[name]).gather("row") for name in ("at", "at_latest"))
    opened = found.lazy().with_columns(
        surely=(pl.col("start_latest") <= at) & (pl.col("end") >= at_latest).fill_null(True),
        words=citation(history, before_id=""),
        listed=pl.col("listed") if "listed" in games.columns else True,
    )
    each = opened.group_by("row").agg(
        open_games=pl.col("game_id").filter("listed"),
        surely_open=(pl.col("surely") & pl.col("listed")).sum(),
        open_in_words=pl.col("words").sort_by("end_step", "start_step").str.join(", "),
        endings=pl.struct("end", "end_latest", "challenger").sort_by("end_step", "start_step"),
        open_count=pl.len(),
    )
    return rows.lazy().join(each, on="row", maintain_order="left")


def freeing(most: pl.Expr) -> pl.Expr:
    """The one of the `endings` that leaves fewer than `most` games open."""
    return pl.col("endings").list.get(-most, null_on_oob=True)
