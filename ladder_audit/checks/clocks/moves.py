"""The moves table, matched to games."""

import polars as pl

from ladder_audit.cache import once
from ladder_audit.checks.phrases import latest_of
from ladder_audit.engine.history import History
from ladder_audit.log.identity.game_ids import with_game


@once
def game_moves(history: History) -> pl.DataFrame:
    """The moves known by the cut-off, by game and time."""
    made = history.log.scan("moves").with_columns(at_latest=latest_of(history, "at"))
    rows = (made.filter(pl.col("at") <= history.as_of) if history.as_of else made).collect()
    rows = with_game(rows, history.log.games if rows.height else history.log.games.clear()).drop_nulls("game")
    rows = history.lookup(rows, "ladder", "started", "on_ladder").filter("started", "on_ladder")
    columns = ("ladder", "game", "game_id", "player", "at", "at_latest", "source_file", "source_line")
    return rows.sort("game", "at", "seq", maintain_order=True).select(columns)


def open_games_by_silence(history: History) -> pl.DataFrame:
    """Open games with their last `contact`, a move or a communication. Blank if the log gives neither."""
    last_move = game_moves(history).group_by("game").agg(last_move=pl.col("at").max())
    games = history.view("games").filter(pl.col("end").is_null()).collect().join(last_move, on="game", how="left")
    return games.with_columns(contact=pl.max_horizontal("last_move", "last_contact_at"))
