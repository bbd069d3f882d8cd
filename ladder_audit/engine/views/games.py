"""The views of games: the log's rows, with what the replay made of each."""

from collections.abc import Callable

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import column, times
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.kernel_input import off_ladder
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.ticks import NO_STEP
from ladder_audit.engine.views.columns import has_bit, or_blank
from ladder_audit.log.moments import latest, latest_in
from ladder_audit.schemas import models

KEPT_WHOLE = 50_000  # games; up to here, working out every column once is quicker than planning each query
# What a game's row may say only once the game is over.
_KNOWN_AT_END = ("ended_at", "score1", "score2", "plies")


def games(replay: Replay) -> pl.LazyFrame:
    """The ladder's own games that have started. Most checks begin here.

    Columns:
        Those of `all_games`.
    """
    return all_games(replay).filter(pl.col("started") & pl.col("on_ladder"))


def challenged_games(replay: Replay) -> pl.LazyFrame:
    """The ladder's own games whose challenges have been made, whether or not they have started.

    Columns:
        Those of `all_games`.
    """
    return all_games(replay).filter("challenged")


@once
def all_games(replay: Replay) -> pl.LazyFrame:
    """Every game, in the order of the log's rows, and then a stand-in for each challenge that has no game.

    Columns:
        Those of the log's `games` table, such as `player1`, `challenger` and `result`. What is known only at a game's
            end is blank while it is open.
        game: The game's number, which is its row here. Other views name games by it.
        in_log: False for a stand-in, which starts only if its challenge is forfeited.
        started: Whether the replay reached its start.
        on_ladder: False for a league or cup game.
        counts: Whether it counts towards the ranking.
        logged_result: The result in its row. `result` is the one that was applied, after corrections and forfeits.
        forfeited_by_leaving: Whether it ended because a player left.
        start, end: When the replay took it to start and to end. `end` is blank while it is open.
        start_latest, end_latest: The last instant that each could mean, which differs only for a bare date.
        start_step, end_step: The steps at which it started and ended. One that has not come is 2**31 - 1.
        rung1_start, rung2_start, rung1_end, rung2_end: Each side's rung at the start, and just before the result.
        ladder_size: How many were on the ladder at its start.
        challenging_team: The `team` in `seats` that challenged. Blank if the log does not say.
        made, made_latest, made_step: As for its start, but for its challenge. They are the start's if the log has no
            `issued_at` for it, which may also come from the `challenges` table.
        closed, closed_latest, closed_step: Likewise, when the challenge stopped being pending: the game ended, or with
            no game it was declined, expired or lost a player.
        challenged: Whether it is a ladder game whose challenge has been made.
        expired: Whether the challenge was closed by its deadline.
        bound: Whether the deadlines bind the challenge. For a game with no `issued_at`, it takes `play_within`.
        rung1_made, rung2_made, size_made: Each side's rung, and the ladder's size, when the challenge was made.
        adjacent: Under `higher_chooses_color`, whether one side was just below the other at the start.
        challenger_open, defender_open: Under a cap, how many challenges each already had pending in that role.
        rematch_of: The earlier game that made it a rematch, which does not count.
        base, bonus: Under `point_exchange`, the points that the winner took, or the first side in a draw.
    """
    every = _games(replay, None)
    return every.collect().lazy() if replay.plan.log.games.height <= KEPT_WHOLE else every


def _games(replay: Replay, rows: pl.Series | None) -> pl.LazyFrame:
    """Nothing is computed until a column is asked for, and then only for `rows`, if they are given."""
    plan, record = replay.plan, replay.record
    steps, to_replay = plan.timeline, plan.timeline.games

    def own(buffer: object) -> pl.Expr:
        return pl.lit(column(buffer) if rows is None else column(buffer).gather(rows))

    def of_side(buffer: object, side: str) -> pl.Expr:
        seats, values = to_replay.seat_of(side), pl.lit(column(buffer))
        if isinstance(seats, slice):
            return values.gather_every(2, seats.start) if rows is None else values.gather(rows * 2 + seats.start)
        return values.gather(own(seats))

    def time_of(step: pl.Expr) -> pl.Expr:
        return pl.lit(times(steps.at)).gather(step) if steps.timed else pl.lit(None, models.TIME)

    given = to_replay.rows if rows is None else to_replay.rows.select(pl.all().gather(rows))
    status, ended, forfeited = own(record.status), pl.col("_ended"), pl.col("forfeited_by_leaving")
    game = pl.int_range(pl.len(), dtype=pl.UInt32) if rows is None else pl.lit(rows)
    left = game.is_in(steps.forfeits["game"].implode()) if steps.forfeits.height else pl.lit(False)
    has_ended = has_bit(status, machine.ENDED) & (own(plan.outcomes) != machine.UNFINISHED)
    end_step = pl.when(has_ended).then(own(record.end_step)).otherwise(pl.lit(NO_STEP, pl.Int32))
    games = given.lazy().with_columns(
        *_blanks(replay),
        game=game,
        _ended=has_ended,
        started=has_bit(status, machine.STARTED),
        forfeited_by_leaving=has_ended & left,
        # A refusal can bring a logged forfeit forward to before its own start.
        start_step=pl.min_horizontal(own(steps.start_step), end_step),
        end_step=end_step,
    )
    start, end = time_of(pl.when("started").then("start_step")), time_of(pl.when(ended).then("end_step"))
    if plan.log.order == "file":  # the replay's times are then not the games' own
        start = pl.coalesce("started_at", "ended_at", start)
        end = pl.when(ended & ~forfeited).then(pl.coalesce("ended_at", end)).otherwise(end)
    has_rungs = plan.rules.value(lambda settings: settings.needs_rungs)
    rungs = {
        f"rung{side[-1]}_{when}": pl.when(has_rungs).then(or_blank(of_side(buffer, side)))
        for when, buffer in (("start", record.rung_at_start), ("end", record.rung_at_end))
        for side in ("player1", "player2")
    }
    outcome = own(plan.outcomes.view("uint8")).cat.to(models.RESULT)
    games = games.with_columns(
        *(pl.when(ended).then(name).alias(name) for name in _KNOWN_AT_END),
        start=start,
        end=end,
        result=pl.when(ended).then(outcome).otherwise(pl.lit(models.OPEN, models.RESULT)),
        logged_result=pl.col("result"),
        termination=pl.when(forfeited & (outcome != models.VOID))
        .then(pl.lit("forfeit"))
        .when(ended)
        .then("termination"),
        counts=has_bit(status, machine.COUNTS),
        on_ladder=~off_ladder(plan) if "kind" in given.columns else pl.lit(True),
        in_log=pl.col("game") < to_replay.logged if to_replay.logged < to_replay.rows.height else pl.lit(True),
        adjacent=has_bit(status, machine.ADJACENT),
        ladder_size=own(record.ladder_size),
        challenger_open=own(record.challenger_open),
        defender_open=own(record.defender_open),
        rematch_of=or_blank(own(record.rematch_of)) - 1,
        challenging_team=own(to_replay.challenging_team).replace(-1, None),
        base=own(record.base),
        bonus=own(record.bonus),
        **rungs,
    )
    games = games.with_columns(_latest_times(replay)).with_columns(**_of_challenge(replay, own)).drop("_ended")
    made = pl.col("started") | (pl.col("made_step") < pl.col("start_step"))
    return games.with_columns(challenged=made & pl.col("on_ladder"))


def _of_challenge(replay: Replay, own: Callable[[object], pl.Expr]) -> dict[str, pl.Expr]:
    """The columns about each game's challenge. `own` gives an array's values for the games."""
    record, steps, log = replay.record, replay.plan.timeline, replay.plan.log
    status = own(record.challenge_status)
    found = {"expired": has_bit(status, machine.EXPIRED), "bound": has_bit(status, machine.BOUND)}
    as_game = {"made": "start", "made_latest": "start_latest", "made_step": "start_step"}
    as_game |= {"closed": "end", "closed_latest": "end_latest", "closed_step": "end_step"}
    as_game |= {"rung1_made": "rung1_start", "rung2_made": "rung2_start", "size_made": "ladder_size"}
    if not (steps.timed and steps.games.challenges.height):
        return found | {name: pl.col(other) for name, other in as_game.items()}

    has_rungs = replay.plan.rules.value(lambda settings: settings.needs_rungs)
    one, other = (
        pl.when(has_rungs).then(or_blank(own(rungs))) for rungs in (record.challenger_rung, record.defender_rung)
    )
    by_second = pl.col("challenging_team").eq_missing(1)
    issued = has_bit(status, machine.JUDGED) & (own(steps.made_step) < pl.col("start_step"))
    made = {
        "made": pl.col("issued_at"),
        "made_latest": latest_in("issued_at", log.tz),
        "made_step": own(steps.made_step),
        "rung1_made": pl.when(by_second).then(other).otherwise(one),
        "rung2_made": pl.when(by_second).then(one).otherwise(other),
        "size_made": own(record.challenge_size),
    }
    step = pl.when(has_bit(own(record.status), machine.CLOSED)).then(own(record.closed_step))
    at, day = (
        pl.lit(times(steps.at)).gather(step),
        pl.lit("day" if log.has(models.BARE_DATES) else None, models.PRECISION),
    )
    closed = {"closed": at, "closed_latest": latest(at, day, log.tz), "closed_step": step}
    found |= {name: pl.when(issued).then(value).otherwise(as_game[name]) for name, value in made.items()}
    early = step < pl.col("end_step")
    return found | {name: pl.when(early).then(value).otherwise(as_game[name]) for name, value in closed.items()}


@once
def _blanks(replay: Replay) -> list[pl.Expr]:
    """For the columns that the games lack. They are kept, since one for a player takes time for each name."""
    given, every = replay.plan.timeline.games.rows.columns, replay.plan.log.scan("games").collect_schema()
    return [pl.lit(None, dtype).alias(name) for name, dtype in every.items() if name not in given]


@once
def _no_games(replay: Replay) -> pl.DataFrame:
    return _games(replay, pl.Series(dtype=pl.UInt32)).collect().clear()


def _latest_times(replay: Replay) -> list[pl.Expr]:
    """The last instant that each game's `start` and `end` could mean, given bare dates."""
    log, started, ended = replay.plan.log, pl.col("started_at_precision"), pl.col("ended_at_precision")
    left = pl.lit("day" if log.has("events.at_precision") else None, models.PRECISION)
    precisions = {
        "start": pl.when(pl.col("started_at").is_null()).then(ended).otherwise(started),
        "end": pl.when("forfeited_by_leaving")
        .then(left)
        .when(pl.col("ended_at").is_null())
        .then(started)
        .otherwise(ended),
    }
    rough = log.has(models.BARE_DATES)
    return [
        (latest(pl.col(name), kind, log.tz) if rough else pl.col(name)).alias(f"{name}_latest")
        for name, kind in precisions.items()
    ]


def of_game(replay: Replay, name: str) -> pl.Expr:
    """A column of `all_games`, for each row's `game`."""
    return pl.lit(all_games(replay).select(name).collect().to_series()).gather("game").alias(name)


def lookup(replay: Replay, rows: pl.DataFrame, *names: str, game: str = "game", prefix: str = "") -> pl.DataFrame:
    """Add columns of `all_games` to rows that each have a game's number, or a blank."""
    numbers = rows[game].cast(pl.UInt32)
    if rows.is_empty():
        found = _no_games(replay).lazy().select(names)
    elif replay.plan.log.games.height <= KEPT_WHOLE:
        found = all_games(replay).select(pl.col(names).gather(numbers))
    else:
        found = _games(replay, numbers.fill_null(0)).select(pl.when(numbers.is_not_null()).then(name) for name in names)
    return rows.with_columns(found.select(pl.all().name.prefix(prefix)).collect().iter_columns())
