"""The log's moves, matched to their games, and the waits between them."""

import polars as pl

from ladder_audit.cache import once
from ladder_audit.checks.phrases import AT_START, latest_of, other_than
from ladder_audit.engine.history import History
from ladder_audit.log.identity.game_ids import with_game
from ladder_audit.text import either


@once
def game_moves(history: History) -> pl.DataFrame:
    """The moves known by the cut-off, by game and time."""
    made = history.log.scan("moves").with_columns(at_latest=latest_of(history, "at"))
    rows = (made.filter(pl.col("at") <= history.as_of) if history.as_of else made).collect()
    rows = with_game(rows, history.log.games if rows.height else history.log.games.clear()).drop_nulls("game")
    rows = history.lookup(rows, "ladder", "started", "on_ladder").filter("started", "on_ladder")
    columns = ("ladder", "game", "game_id", "player", "at", "at_latest", "source_file", "source_line")
    return rows.sort("game", "at", "seq", maintain_order=True).select(columns)


def open_games(history: History) -> pl.DataFrame:
    return with_contact(history, pl.col("end").is_null())


def with_contact(history: History, chosen: pl.Expr) -> pl.DataFrame:
    """The chosen games with their last `contact`, a move or a communication. Blank if the log gives neither."""
    last_move = game_moves(history).lazy().group_by("game").agg(last_move=pl.col("at").max())
    games = history.view("games").filter(chosen).join(last_move, on="game", how="left")
    contact = pl.max_horizontal("last_move", "last_contact_at")
    return games.select(*AT_START, "player1", "player2", "ended_at", contact=contact).collect()


def turns(history: History) -> pl.DataFrame:
    """Each wait for a move in a game of two.

    Columns:
        ladder, game_id, source_file, source_line: The game, and the row of the move that ended or began the wait.
        player, rival: Who was to move, and who was waiting.
        since, since_latest: When the wait began, and the last instant that this could mean. Blank if not known.
        until, ending: When it ended, and how, in words.
        is_open: Whether it was still going on when the log ends.
    """
    of_game = ("player1", "player2", "partner1", "started_at", "start_latest", "end", "termination")
    moves = history.lookup(game_moves(history), *of_game).with_columns(opponent=other_than(pl.col("player")))
    moves = moves.filter(pl.col("partner1").is_null(), (pl.col("at") <= pl.col("end")).fill_null(True))
    moves = moves.filter(pl.col("opponent").is_not_null().all().over("game"))
    shared = ("ladder", "game_id", "source_file", "source_line")
    follows = pl.col("game") == pl.col("game").shift()
    # Two moves in a row by one player say nothing of when the clock started.
    last_move = pl.when(pl.col("player") != pl.col("player").shift()).then(pl.col("at").shift())
    made = moves.select(
        *shared,
        "player",
        rival="opponent",
        until="at",
        is_open=False,
        ending=pl.lit("they moved"),
        since=pl.when(follows).then(last_move).otherwise("started_at"),
        since_latest=pl.when(follows).then(pl.col("at_latest").shift()).otherwise("start_latest"),
    )
    is_open = (pl.col("end") > history.of_ladder("now")).fill_null(True)  # a ruling may close it after the log ends
    game_over = either(pl.col("termination") == "timeout", "they were timed out", "the game ended")
    awaited = moves.unique("game", keep="last", maintain_order=True).select(
        *shared,
        player="opponent",
        rival="player",
        until=pl.min_horizontal("end", history.of_ladder("now")),
        is_open=is_open,
        ending=pl.when(is_open).then(pl.lit("the log ends")).otherwise(game_over),
        since="at",
        since_latest="at_latest",
    )
    return pl.concat([made, awaited])
