"""A few games as the replay saw them. Read straight from its arrays, so the cost does not grow with the log."""

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import Array, column, enum, numbers
from ladder_audit.engine.history import History
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.views.columns import moments
from ladder_audit.investigate.citing import cited
from ladder_audit.schemas import models

_FROM_THE_LOG = {"game_id": pl.String, "counted": pl.Boolean, "termination": pl.String, "kind": pl.String}


def seats_of(history: History, games: Array) -> pl.DataFrame:
    """One row for each player of each of these games that has started.

    `outcome` is win, loss, draw, void or open, `tick` is the game's end or else its start, and `not_counted` says why
    a game changes nothing. `cited` is the game in words, and `named` adds the opponents if those words hold no id.
    """
    plan, script, record = history._replay.plan, history._replay.script, history._replay.record
    steps, planned = plan.timeline, plan.timeline.fixtures
    games = np.unique(games).astype(np.int64)
    games = games[np.asarray(record.status)[games] & machine.STARTED != 0]
    bounds = pl.DataFrame({"first": planned.seats_from[games], "stop": planned.seats_from[games + 1]})
    seats = bounds.select(pl.int_ranges("first", "stop").explode().drop_nulls()).to_series().to_numpy()
    rows = planned.seats_at(seats)
    game = rows["game"].to_numpy()

    def by_game(buffer: object) -> pl.Series:
        return column(np.asarray(buffer)[game])

    def by_seat(buffer: object) -> pl.Series:
        return column(np.asarray(buffer)[seats])

    status, outcome = np.asarray(record.status)[game], plan.outcomes[game]
    ended = (status & machine.ENDED != 0) & (outcome != machine.UNFINISHED)
    logged, rematch_of = planned.games[game], by_game(record.rematch_of)
    times = (name for name in ("started_at", "ended_at") if name in logged.columns)
    start = numbers(logged.select(pl.coalesce(*times, pl.lit(None, models.TIME))).to_series(), np.int64, 0)
    step = np.where(ended, np.asarray(record.end_step)[game], steps.steps_until(numbers(logged["ladder"]), start))
    tick = np.where(ended, np.take(steps.at, step, mode="clip"), start)
    rows = rows.with_columns(
        *(
            logged[name].cast(dtype) if name in logged.columns else pl.lit(None, dtype).alias(name)
            for name, dtype in _FROM_THE_LOG.items()
        ),
        pl.col("player").cast(pl.String),
        ladder=logged["ladder"].cast(pl.String),
        logged_result=logged["result"].cast(pl.String),
        ended=column(ended),
        result=enum(np.where(ended, outcome, machine.UNFINISHED), models.RESULT).cast(pl.String),
        counts=column(status & machine.COUNTS != 0),
        declined=column(game >= planned.logged),
        off_ladder=by_game(script.flags) & machine.OFF_LADDER != 0,
        cited=cited(history, column(game)),
        earlier=cited(history, rematch_of.replace(0, None) - 1),
        step=column(step),
        tick=column(tick),
        at=moments(history._replay, tick),
        rung_start=by_seat(record.rung_at_start).replace(0, None).cast(pl.Int64),
        rung_end=by_seat(record.rung_at_end).replace(0, None).cast(pl.Int64),
        rating_before=by_seat(record.rating_before),
        rating_after=by_seat(record.rating_after),
        newcomer=by_seat(record.newcomer),
        base=by_game(record.base),
        bonus=by_game(record.bonus),
    )
    against = rows.join(
        rows.select("game", their_team="team", opponents="player"), on="game", maintain_order="left_right"
    )
    against = against.filter(pl.col("team") != pl.col("their_team")).group_by("game", "player").agg("opponents")
    rows = rows.join(against, on=["game", "player"], how="left", maintain_order="left")
    rows = rows.with_columns(outcome=_outcome(), not_counted=_why_not_counted(), named=_named())
    return rows.sort("step", maintain_order=True)


def games_of(history: History, player: int, ladder: int) -> Array:
    planned = history._replay.plan.timeline.fixtures
    games = planned.games_of(np.flatnonzero(planned.seat_players == player)).to_numpy()
    return np.compress(planned.games["ladder"].gather(games).to_physical().to_numpy() == ladder, games)


def _named() -> pl.Expr:
    against = pl.format("{} against {}", "cited", pl.col("opponents").list.join(" and "))
    return pl.when(pl.col("cited") == "game " + pl.col("game_id")).then("cited").otherwise(against)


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


def _why_not_counted() -> pl.Expr:
    return (
        pl.when(pl.col("result") == models.VOID)
        .then(pl.lit("it was voided"))
        .when(pl.col("off_ladder") & pl.col("kind").is_in(["league_away", "league_home"]))
        .then(pl.lit("a league game has no points of its own, though it can stand in for a ladder night's result"))
        .when("off_ladder")
        .then(pl.format("it is a {} game, not a ladder game", pl.col("kind").str.replace("_", " ")))
        .when("counts")
        .then(None)
        .when(pl.col("earlier").is_not_null())
        .then(pl.format("it was a rematch too soon after {}", "earlier"))
        .when(~pl.col("counted"))
        .then(pl.lit("the log marks it as not counted"))
        .otherwise(pl.lit("a game that ends in a timeout does not count under these rules"))
    )


def told(seats: pl.DataFrame) -> pl.DataFrame:
    """For each `game` and `player`, what they `did`: `beat bo in game 7`."""
    verb = pl.col("outcome").replace_strict(
        {"win": "beat", "loss": "lost to", "draw": "drew with"}, default="played", return_dtype=pl.String
    )
    opponents = pl.col("opponents").list.join(" and ")
    did = pl.format("{} {} in {}", verb, opponents, "cited")
    forfeit = (
        pl.when(pl.col("outcome") == "win")
        .then(pl.format("won by forfeit when {} declined a compulsory challenge", opponents))
        .otherwise(pl.format("forfeited by declining a compulsory challenge from {}", opponents))
    )
    did = pl.when("declined").then(forfeit).otherwise(did)
    return seats.select("game", "game_id", "cited", "named", "player", did=did)
