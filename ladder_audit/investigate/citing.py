"""Games in words that a reader can find in their own file."""

import polars as pl

from ladder_audit.engine.history import History
from ladder_audit.log.identity.game_ids import OCCURRENCE
from ladder_audit.schemas import models


def cited(history: History, games: pl.Series) -> pl.Series:
    """`game 7` for each of these rows. A generated id is in nobody's file, so that game goes by its date or line."""
    fixtures = history._replay.plan.timeline.fixtures
    rows = fixtures.games.select(pl.all().gather(games)).with_columns(_row=games)
    generated = pl.col(OCCURRENCE).is_not_null() if OCCURRENCE in rows.columns else pl.lit(False)
    times = (name for name in ("ended_at", "started_at") if name in rows.columns)
    at = pl.coalesce(*times, pl.lit(None, models.TIME))
    date = at.dt.convert_time_zone(history.rules.settings.tz or history.log.tz).dt.strftime("%Y-%m-%d")
    words = (
        pl.when((pl.col("_row") >= fixtures.logged) & pl.col("game_id").str.starts_with("declined:"))
        .then(pl.format("the challenge declined on {}", date))
        .when(generated)
        .then(pl.format("the game of {}", date))
        .otherwise(pl.format("game {}", "game_id"))
    )
    by_line = pl.format("the game in {} line {}", pl.col("source_file").cast(pl.String), "source_line")
    return rows.select(cited=pl.coalesce(words, by_line)).to_series()
