"""The kernel's arrays as frames, joined to the log's own columns."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import column, enum, numbers, owners_of, times
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.kernel.machine import NO_STEP
from ladder_audit.engine.kernel_input import off_ladder
from ladder_audit.log.recognize.times import latest
from ladder_audit.schemas import models

if TYPE_CHECKING:
    from ladder_audit.engine.history import History

CAUSE = pl.Enum(machine.CAUSES)
ROUGH_TIMES = (
    "games.started_at_precision",
    "games.ended_at_precision",
    "events.at_precision",
    "challenges.issued_at_precision",
)
# What a game's row may say only once the game is over.
_KNOWN_AT_END = ("ended_at", "score1", "score2", "plies")


def _or_blank(rung: pl.Series | pl.Expr) -> pl.Expr:
    return pl.when(rung > 0).then(rung)


def _has(status: pl.Series | pl.Expr, bit: int) -> pl.Expr:
    return (pl.lit(status) if isinstance(status, pl.Series) else status).and_(bit) != 0


def moments(history: "History", microseconds: object) -> pl.Expr:
    return pl.lit(times(microseconds)) if history._plan.timeline.timed else pl.lit(None, models.TIME)


@once
def all_games(history: "History") -> pl.LazyFrame:
    """Every fixture, in row order so that `game` indexes it, whether or not it has `started`.

    `start` and `end` are when the replay took it to start and end, and `result` is what the replay applied.
    """
    return _games(history, None)


def _games(history: "History", rows: pl.Series | None) -> pl.LazyFrame:
    """Nothing is computed until a column is asked for, and then only for `rows`, if they are given."""
    plan, record = history._plan, history._run.record
    steps, planned = plan.timeline, plan.timeline.fixtures

    def own(buffer: object) -> pl.Expr:
        return pl.lit(column(buffer) if rows is None else column(buffer).gather(rows))

    def of_side(buffer: object, side: str) -> pl.Expr:
        seats, values = planned.seat_of(side), pl.lit(column(buffer))
        if isinstance(seats, slice):
            return values.gather_every(2, seats.start) if rows is None else values.gather(rows * 2 + seats.start)
        return values.gather(own(seats))

    def time_of(step: pl.Expr) -> pl.Expr:
        return pl.lit(times(steps.at)).gather(step) if steps.timed else pl.lit(None, models.TIME)

    given = planned.games if rows is None else planned.games.select(pl.all().gather(rows))
    status, ended, forfeited = own(record.status), pl.col("_ended"), pl.col("forfeited_by_leaving")
    game = pl.int_range(pl.len(), dtype=pl.UInt32) if rows is None else pl.lit(rows)
    left = game.is_in(steps.forfeits["game"].implode()) if steps.forfeits.height else pl.lit(False)
    has_ended = _has(status, machine.ENDED) & (own(plan.outcomes) != machine.UNFINISHED)
    end_step = pl.when(has_ended).then(own(record.end_step)).otherwise(pl.lit(NO_STEP, pl.Int32))
    games = given.lazy().with_columns(
        *_blanks(history),
        game=game,
        _ended=has_ended,
        started=_has(status, machine.STARTED),
        forfeited_by_leaving=has_ended & left,
        # A refusal can bring a logged forfeit forward to before its own start.
        start_step=pl.min_horizontal(own(steps.start_step), end_step),
        end_step=end_step,
    )
    start, end = time_of(pl.when("started").then("start_step")), time_of(pl.when(ended).then("end_step"))
    if plan.log.order == "file":  # the replay's times are then not the games' own
        start = pl.coalesce("started_at", "ended_at")
        end = pl.when(ended & ~forfeited).then(pl.coalesce("ended_at", end)).otherwise(end)
    has_rungs = plan.rules.value(lambda settings: settings.needs_rungs)
    rungs = {
        f"rung{side[-1]}_{when}": pl.when(has_rungs).then(_or_blank(of_side(buffer, side)))
        for when, buffer in (("start", record.rung_at_start), ("end", record.rung_at_end))
        for side in ("player1", "player2")
    }
    outcome = own(plan.outcomes).cast(pl.UInt8).cat.to(models.RESULT)
    games = games.with_columns(
        *(pl.when(ended).then(name).alias(name) for name in _KNOWN_AT_END),
        start=start,
        end=end,
        result=pl.when(ended).then(outcome).otherwise(pl.lit(models.OPEN, models.RESULT)),
        logged_result=pl.col("result"),
        termination=pl.when(forfeited).then(pl.lit("forfeit")).when(ended).then("termination"),
        counts=_has(status, machine.COUNTS),
        on_ladder=~off_ladder(plan) if "kind" in given.columns else pl.lit(True),
        in_log=pl.col("game") < planned.logged if planned.logged < planned.games.height else pl.lit(True),
        adjacent=_has(status, machine.ADJACENT),
        ladder_size=own(record.ladder_size),
        challenger_open=own(record.challenger_open),
        defender_open=own(record.defender_open),
        rematch_of=_or_blank(own(record.rematch_of)) - 1,
        **rungs,
    )
    return games.with_columns(_latest_times(history)).drop("_ended")


@once
def _blanks(history: "History") -> list[pl.Expr]:
    """For the columns that the games lack. They are kept, since one for a player takes time for each name."""
    given, every = history._plan.timeline.fixtures.games.columns, history.log.scan("games").collect_schema()
    return [pl.lit(None, dtype).alias(name) for name, dtype in every.items() if name not in given]


@once
def _no_games(history: "History") -> pl.DataFrame:
    return _games(history, pl.Series(dtype=pl.UInt32)).collect().clear()


def _latest_times(history: "History") -> list[pl.Expr]:
    """The last instant that each game's `start` and `end` could mean, given bare dates."""
    log, started, ended = history.log, pl.col("started_at_precision"), pl.col("ended_at_precision")
    left = pl.lit("day" if log.has("events.at_precision") else None, models.PRECISION)
    precisions = {
        "start": pl.when(pl.col("started_at").is_null()).then(ended).otherwise(started),
        "end": pl.when("forfeited_by_leaving")
        .then(left)
        .when(pl.col("ended_at").is_null())
        .then(started)
        .otherwise(ended),
    }
    rough = any(map(log.has, ROUGH_TIMES))
    return [
        (latest(pl.col(name), kind, log.tz) if rough else pl.col(name)).alias(f"{name}_latest")
        for name, kind in precisions.items()
    ]


def games(history: "History") -> pl.LazyFrame:
    """The ladder's own games that have started."""
    return all_games(history).filter(pl.col("started") & pl.col("on_ladder"))


def whole_column(history: "History", name: str) -> pl.Series:
    key = (whole_column, name)
    if key not in history._memo:
        history._memo[key] = all_games(history).select(name).collect().to_series().rechunk()
    found: pl.Series = history._memo[key]
    return found


def of_game(history: "History", name: str, game: str | pl.Expr = "game") -> pl.Expr:
    """A column of `all_games`, for each row's `game`."""
    return pl.lit(whole_column(history, name)).gather(game).alias(name)


def attach(history: "History", rows: pl.DataFrame, *names: str, game: str = "game", prefix: str = "") -> pl.DataFrame:
    """Add columns of `all_games` to rows that each have a game."""
    if rows.is_empty():
        return rows.with_columns(_no_games(history)[name].alias(prefix + name) for name in names)
    games = rows[game].cast(pl.UInt32)
    found = _games(history, games.fill_null(0)).select(
        pl.when(games.is_not_null()).then(name).alias(prefix + name) for name in names
    )
    return rows.with_columns(found.collect().iter_columns())


def behind(history: "History") -> pl.Expr:
    """For seats. In a free-for-all, only those who share first place draw."""
    place = pl.col("place")
    return (place > place.min().over("game")).fill_null(False) if history.log.has("seats") else pl.lit(False)


@once
def seats(history: "History") -> pl.LazyFrame:
    """One row per player of each game, with their `score` once it has ended and counted: 1, 0.5 or 0."""
    planned, record = history._plan.timeline.fixtures, history._run.record
    outcome, team = pl.lit(column(history._plan.outcomes)).gather("game"), pl.col("team")
    status = pl.lit(column(record.status)).gather("game")
    applied = (status & (machine.ENDED | machine.COUNTS)) == (machine.ENDED | machine.COUNTS)
    score = (
        pl.when(outcome == machine.DRAWN)
        .then(pl.when(behind(history)).then(0.0).otherwise(0.5))
        .otherwise((outcome == team).cast(pl.Float64))
    )
    return planned.seats.lazy().with_columns(
        ladder=pl.lit(planned.games["ladder"]).gather("game"),
        score=pl.when(applied & (outcome < machine.UNFINISHED)).then(score),
        end_step=pl.lit(column(record.end_step)).gather("game"),
        rung_start=_or_blank(pl.lit(column(record.rung_at_start))),
        rating_before=column(record.rating_before),
        rating_after=column(record.rating_after),
        newcomer=column(record.newcomer),
    )


@once
def moves(history: "History") -> pl.DataFrame:
    """The ledger. `tick` is its time as the kernel has it: a count of steps in a log with no times."""
    ledger, log = history._run.ledger, history.log
    rows, games = ledger.rows, column(ledger.rows.game)
    ladders = owners_of(ledger.first_move)
    return pl.DataFrame({"ladder": enum(ladders, log._ladder_dtype)}).with_columns(
        at=moments(history, rows.at),
        player=enum(rows.player, log._roster.dtype),
        from_rung=_or_blank(column(rows.source)),
        to_rung=_or_blank(column(rows.target)),
        cause=enum(rows.cause, CAUSE),
        game=pl.when(games >= 0).then(games).cast(pl.UInt32),
        tick=column(rows.at),
    )


@once
def delinquencies(history: "History") -> pl.DataFrame:
    """One row for each player and midnight with too few defenses."""
    found, log = history._run.delinquencies, history.log
    ladders = np.searchsorted(history._plan.timeline.ladder_from, np.asarray(found.step), "right") - 1
    return pl.DataFrame({name: column(buffer) for name, buffer in found._asdict().items()}).with_columns(
        ladder=enum(ladders, log._ladder_dtype), at=times(found.at), player=enum(found.player, log._roster.dtype)
    )


@once
def challenges(history: "History") -> pl.DataFrame:
    """Challenges as they were known at the cut-off, each with why it was or was not `compulsory`."""
    plan, record = history._plan, history._run.record
    status = column(record.challenge_status)
    answered = pl.col("answered_at") <= plan.as_of if plan.as_of else pl.lit(True)
    rows = plan.timeline.fixtures.challenges
    return rows.with_columns(
        pl.when(answered).then(pl.col("response", "responded_at")).name.keep(),
        step=column(plan.timeline.issue_step),
        compulsory=_has(status, machine.COMPULSORY),
        from_just_below=_has(status, machine.FROM_JUST_BELOW),
        defender_idle=_has(status, machine.DEFENDER_IDLE),
        challenger_rung=_or_blank(column(record.challenger_rung)),
        defender_rung=_or_blank(column(record.defender_rung)),
    ).filter(pl.Series(plan.timeline.issue_step < plan.stop_step[numbers(rows["ladder"])]))


@once
def published(history: "History") -> pl.DataFrame:
    """Each published row that the replay met, beside the replay's own figures, and whether it `differs`."""
    plan, record = history._plan, history._run.record
    steps, ranked_by = plan.timeline, plan.rules.value(lambda settings: settings.ranked_by)
    tables = plan.tables.drop("ladder", "at").with_columns(
        step=column(steps.table_step), omitted=column(record.omitted), resumed=column(record.resumed) != 0
    )
    tables = tables.filter(
        pl.Series(steps.table_step < plan.stop_step[numbers(plan.tables["ladder"])]), pl.col("action") != machine.SKIP
    )
    rating_differs = (pl.col("rating") - pl.col("replayed_rating")).abs() >= pl.col("tolerance")
    differs = (
        pl.when(ranked_by == "rung")
        .then(pl.col("rank") != pl.col("replayed_rung"))
        .when(ranked_by == "rating")
        .then(rating_differs)
    )
    return (
        steps.listed.with_columns(
            replayed_rung=column(record.replayed_rung), replayed_rating=column(record.replayed_rating)
        )
        .join(tables, on="table", maintain_order="left")
        .with_columns(differs=differs.fill_null(False))
    )


def resumed_ratings(history: "History") -> pl.DataFrame:
    """The published rows whose rating the replay took over."""
    by_rating = history._plan.rules.value(lambda settings: settings.ranked_by == "rating")
    return published(history).filter("resumed", "differs", by_rating)


@once
def rating_changes(history: "History") -> pl.DataFrame:
    """Each change of rating in replay order: by a game, or by resuming from a published table."""
    plan, record = history._plan, history._run.record
    rated = plan.rules.value(lambda settings: settings.has_ratings)
    split = plan.rules.value(lambda settings: settings.movement == "point_exchange")
    # Base and bonus are noted from the side of the winner, or of the first side in a draw.
    gains = pl.when(pl.col("score") == 0.5).then(pl.col("team") == 0).otherwise(pl.col("score") == 1)
    parts = {
        name: pl.when(split).then(pl.lit(column(buffer)).gather("game") * pl.when(gains).then(1).otherwise(-1) + 0.0)
        for name, buffer in (("base", record.base), ("bonus", record.bonus))
    }
    cause = pl.col("score").replace_strict({1.0: "win", 0.5: "draw", 0.0: "loss"}, return_dtype=CAUSE)
    by_games = seats(history).filter(rated & pl.col("score").is_not_null())
    by_games = by_games.select(
        "ladder",
        "player",
        "game",
        "newcomer",
        step="end_step",
        before="rating_before",
        after="rating_after",
        cause=cause,
        **parts,
    )
    by_tables = resumed_ratings(history).select(
        "ladder", "player", "step", before="replayed_rating", after="rating", cause=pl.lit("published", CAUSE)
    )
    changes = pl.concat([by_games.collect(), by_tables], how="diagonal").sort("step", maintain_order=True)
    ticks = plan.timeline.at[numbers(changes["step"])]
    return changes.with_columns(tick=column(ticks), at=moments(history, ticks))
