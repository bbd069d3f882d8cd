"""Name games in words by which a reader can find them in their own file."""

import polars as pl

from ladder_audit.engine.history import History
from ladder_audit.log.identity.game_ids import OCCURRENCE

# The columns of the view `all_games` that `citation` and `has_own_id` read, besides `game`.
CITED_BY = ("game_id", "in_log", "started_at", "source_file", "source_line")


def cited(history: History, games: pl.Series) -> pl.Series:
    """The `citation` of each of the games with these numbers."""
    return history.lookup(games.to_frame("game"), *CITED_BY).select(cited=citation(history)).to_series()


def citation(history: History) -> pl.Expr:
    """`game 7`. A generated id is in nobody's file, so that game goes by its date, or else by its line."""
    at = pl.coalesce(as_logged(history, "ended_at"), "started_at")
    date = at.dt.convert_time_zone(history.rules.settings.tz or history.log.tz).dt.strftime("%Y-%m-%d")
    words = (
        pl.when(has_own_id(history))
        .then(pl.format("game {}", "game_id"))
        .when("in_log")
        .then(pl.format("the game of {}", date))
        .otherwise(pl.format("the challenge declined on {}", date))
    )
    return pl.coalesce(words, pl.format("the game in {} line {}", pl.col("source_file").cast(pl.String), "source_line"))


def has_own_id(history: History) -> pl.Expr:
    """Whether the log gave a game its id. The forfeit of a declined challenge has one only if the challenge does."""
    named = history.view("challenges").select(pl.col("game").filter(pl.col("game_id").is_not_null())).collect()
    by_challenge = pl.col("game").is_in(named["game"].implode())
    return pl.when("in_log").then(as_logged(history, OCCURRENCE).is_null()).otherwise(by_challenge)


def as_logged(history: History, name: str) -> pl.Expr:
    """A column of the log's own row for each `game`. Unlike `all_games`, it shows what came after the cut-off."""
    games = history.log.games
    return pl.lit(games[name]).gather(pl.when("in_log").then("game")) if name in games.columns else pl.lit(None)
