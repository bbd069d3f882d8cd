"""Each player's part in a few games: the outcome, why the game did not count, and words for what they did."""

import polars as pl

from ladder_audit.checks.citing import as_logged, citation, has_own_id
from ladder_audit.engine.history import History
from ladder_audit.investigate.sources import tick_of_step, time_of_tick
from ladder_audit.schemas import models

FINISHED = ("win", "loss", "draw")
_OF_GAME = (
    *("game_id", "in_log", "started_at", "source_file", "source_line"),
    *("started", "challenger", "result", "logged_result", "forfeited_by_leaving", "base", "bonus"),
    *("counts", "counted", "on_ladder", "kind", "rematch_of", "expired", "issued_at", "cancelled_result"),
)
_OPPONENTS = pl.col("opponents").list.join(" and ")


def seats_in(history: History, games: pl.Series) -> pl.DataFrame:
    """One row for each player of each of these games that has started, in order of ending.

    Columns:
        Those of the view `seats`, and a few of `all_games`.
        opponents: The players on the other teams.
        ended, outcome: Whether the game is over; and `win`, `loss`, `draw`, `void` or `open`.
        step, tick, at: When the game ended, or else when it started.
        has_own_id: Whether the log gave the game its id.
        cited, named: The game in words; and the same with the opponents, if it has no id of its own.
        did: What the player did in words, such as `beat bo in game 7`.
        not_counted: Why the game does not count, in words. Blank if it does.
    """
    seats = history.lookup(history.seats_of(games.drop_nulls().unique().sort()), *_OF_GAME)
    # Each step on a column of the log's players would take time for every name in the log.
    seats = seats.with_columns(pl.col("player", "challenger").cast(pl.String)).filter("started")
    others = seats.select("game", their_team="team", opponents="player")
    pairs = seats.select("game", "team").unique().join(others, on="game", maintain_order="right")
    opponents = pairs.filter(pl.col("team") != pl.col("their_team")).group_by("game", "team").agg("opponents")
    seats = _with_times(history, seats).join(opponents, on=["game", "team"], how="left", maintain_order="left")
    seats = seats.with_columns(
        pl.col("ladder").cast(pl.String),
        pl.col("rung_start", "rung_end").cast(pl.Int64),
        outcome=_outcome(),
        has_own_id=has_own_id(history),
        cited=citation(history),
        not_counted=_why_not_counted(history, seats["rematch_of"]),
    )
    named = pl.when("has_own_id").then("cited").otherwise(pl.format("{} against {}", "cited", _OPPONENTS))
    return seats.with_columns(named=named, did=_did()).sort("step", maintain_order=True)


def _with_times(history: History, seats: pl.DataFrame) -> pl.DataFrame:
    ended = pl.col("result") != models.OPEN
    start = pl.coalesce("started_at", as_logged(history, "ended_at")).to_physical().fill_null(0)
    end_step = pl.when(ended).then("end_step")
    return seats.with_columns(
        ended=ended,
        step=pl.coalesce(end_step, history.step_after(seats, start)),
        tick=pl.coalesce(tick_of_step(history, end_step), start),
    ).with_columns(at=time_of_tick(history))


def _outcome() -> pl.Expr:
    result = pl.col("result")
    behind = (pl.col("place") > pl.col("place").min().over("game")).fill_null(False)
    return (
        pl.when(result == models.OPEN)
        .then(pl.lit("open"))
        .when(result == models.VOID)
        .then(pl.lit("void"))
        .when((result == models.DRAW) & ~behind)
        .then(pl.lit("draw"))
        .when((result != models.DRAW) & (pl.col("team") == (result == models.SECOND_WINS).cast(pl.Int16)))
        .then(pl.lit("win"))
        .otherwise(pl.lit("loss"))
    )


def _why_not_counted(history: History, rematch_of: pl.Series) -> pl.Expr:
    kind, off_ladder = pl.col("kind").cast(pl.String), ~pl.col("on_ladder")
    earlier = citation(history, "rematch_of") if rematch_of.count() else pl.lit("")
    return (
        pl.when("forfeited_by_leaving", result=models.VOID)
        .then(pl.lit("a player left the ladder while it was open"))
        .when(pl.col("result") == models.VOID)
        .then(pl.lit("it was voided"))
        .when(off_ladder & kind.is_in(["league_away", "league_home"]))
        .then(pl.lit("a league game has no points of its own, though it can stand in for a ladder night's result"))
        .when(off_ladder)
        .then(pl.format("it is a {} game, not a ladder game", kind.str.replace("_", " ")))
        .when("counts")
        .then(None)
        .when(pl.col("rematch_of").is_not_null())
        .then(pl.format("it was a rematch too soon after {}", earlier))
        .when(~pl.col("counted"))
        .then(pl.lit("the log marks it as not counted"))
        .otherwise(pl.lit("a game that ends in a timeout does not count under these rules"))
    )


def _did() -> pl.Expr:
    verb = pl.col("outcome").replace_strict({"win": "beat", "loss": "lost to", "draw": "drew with"}, default="played")
    return (
        pl.when("in_log")
        .then(pl.format("{} {} in {}", verb, _OPPONENTS, "cited"))
        .when("expired", outcome="win")
        .then(pl.format("won by forfeit when their challenge to {} passed its deadline", _OPPONENTS))
        .when("expired")
        .then(pl.format("forfeited when a challenge from {} passed its deadline", _OPPONENTS))
        .when(pl.col("outcome") == "win")
        .then(pl.format("won by forfeit when {} declined a compulsory challenge", _OPPONENTS))
        .otherwise(pl.format("forfeited by declining a compulsory challenge from {}", _OPPONENTS))
    )
