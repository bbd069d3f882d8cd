"""Decide which ladders a row applies to when it names none."""

from collections.abc import Callable

import polars as pl

from ladder_audit.cache import once
from ladder_audit.log.log import Log, own_ladders
from ladder_audit.schemas import models


@once
def memberships(log: Log) -> pl.DataFrame:
    """Each ladder and player that any table names together."""
    named = [
        log.scan(table).select("ladder", player=column).drop_nulls().unique()
        for table in ("games", "seats", "players", "events", "challenges", "standings")
        for column in models.columns_holding(table, "player")
        if column in (*models.SEATS, "player") and log.has(f"{table}.{column}")
    ]
    everywhere = log.scan("events").filter(pl.col("kind").is_in(["join", "move_to"])).select("ladder", "player")
    ranked = log.scan("players").filter(pl.col("rank").is_not_null()).select("ladder", "player")
    if "seats" in log.tables:
        seats = log.scan("seats").select("game_id", "player")
        named.append(seats.join(log.scan("games").select("game_id", "ladder"), on="game_id").select("ladder", "player"))
    return (
        pl.concat([*named, on_every_ladder(log, pl.concat([everywhere, ranked]))])
        .unique()
        .sort("ladder", "player")
        .collect()
    )


def on_every_ladder(log: Log, rows: pl.LazyFrame) -> pl.LazyFrame:
    """Of a batch, only its own."""
    ladders = pl.LazyFrame({"ladder": pl.Series(own_ladders(log), dtype=log.names.ladders)})
    return _spread(log, rows, lambda blank: blank.join(ladders, how="cross"))


def on_own_ladders(log: Log, rows: pl.LazyFrame) -> pl.LazyFrame:
    """Only the ladders that the row's player is ever on."""
    return _spread(log, rows, lambda blank: blank.join(memberships(log).lazy(), on="player"))


def _spread(log: Log, rows: pl.LazyFrame, assign: Callable[[pl.LazyFrame], pl.LazyFrame]) -> pl.LazyFrame:
    if len(log.ladders) == 1:
        return rows.with_columns(ladder=pl.lit(log.ladders[0], log.names.ladders))
    numbered = rows.with_row_index("_order").collect()
    if not numbered["ladder"].null_count():
        return rows
    spread = assign(numbered.lazy().filter(pl.col("ladder").is_null()).drop("ladder")).select(numbered.columns)
    return pl.concat([numbered.lazy().drop_nulls("ladder"), spread]).sort("_order", "ladder").drop("_order")
