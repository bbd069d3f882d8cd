"""Name games in words by which a reader can find them in their own file."""

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import zone_of
from ladder_audit.log.identity.game_ids import OCCURRENCE
from ladder_audit.schemas import models


def citation(history: History, game: str = "game", *, before_id: str = "game ", article: str = "the") -> pl.Expr:
    """`game 7`, for a column of games. A generated id is in nobody's file, so that game goes by date or line."""
    game_id, started_at, issued_at, file, line = (pl.lit(column).gather(game) for column in _cited_columns(history))
    at = pl.coalesce(as_logged(history, "ended_at", game).cast(models.TIME), started_at, issued_at)
    date = at.dt.convert_time_zone(zone_of(history)).dt.strftime("%Y-%m-%d")
    words = (
        pl.when(has_own_id(history, game))
        .then(before_id + game_id)
        .when(_in_log(history, game))
        .then(f"{article} game of " + date)
        .when(started_at.is_not_null())
        .then(f"{article} challenge declined on " + date)
        .otherwise(f"{article} challenge of " + date)
    )
    return pl.coalesce(words, pl.format(f"{article} game in {{}} line {{}}", file.cast(pl.String), line))


@once
def _cited_columns(history: History) -> pl.DataFrame:
    return (
        history.view("all_games").select("game_id", "started_at", "issued_at", "source_file", "source_line").collect()
    )


def their_game(history: History, game: str) -> pl.Expr:
    """`their game 7`, or `their game of 2024-03-01`."""
    return citation(history, game, before_id="their game ", article="their")


def has_own_id(history: History, game: str = "game") -> pl.Expr:
    """Whether the log gave a game its id. A stand-in has one only if its challenge does."""
    named = history.view("challenges").select(pl.col("game").filter(pl.col("game_id").is_not_null())).collect()
    by_challenge = pl.col(game).is_in(named["game"].implode())
    return pl.when(_in_log(history, game)).then(as_logged(history, OCCURRENCE, game).is_null()).otherwise(by_challenge)


def as_logged(history: History, name: str, game: str = "game") -> pl.Expr:
    """A column of the log's own row for each game. Unlike `all_games`, it shows what came after the cut-off."""
    games = history.log.games
    if name not in games.columns:
        return pl.lit(None)
    return pl.lit(games[name]).gather(pl.when(_in_log(history, game)).then(game))


def _in_log(history: History, game: str) -> pl.Expr:
    return pl.col(game) < history.log.games.height
