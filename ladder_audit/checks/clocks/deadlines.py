"""When a move was due, allowing for weekends and vacations, and why the log may not prove it."""

from collections.abc import Iterator
from datetime import timedelta

import polars as pl

from ladder_audit.checks.clocks.moves import game_moves
from ladder_audit.checks.phrases import unless_from_the_start
from ladder_audit.engine.history import History
from ladder_audit.engine.ticks import microseconds
from ladder_audit.schemas.models import TIME

CLOCKED = ("move_clock", "move_hours")
_WEEK, _WORKING_WEEK = microseconds(timedelta(days=7)), microseconds(timedelta(days=5))


def weekend_rule(history: History) -> pl.Expr:
    """The setting `weekend`, except that a Turbo ladder's clock always `runs`."""
    return history.settings.value(lambda settings: "runs" if settings.turbo else settings.weekend)


def on_weekend(history: History, moment: pl.Expr) -> pl.Expr:
    return history.local(moment).dt.weekday() >= 6


def allowed_time(history: History) -> pl.Expr:
    return (history.setting("move_hours") * 3.6e9).round().cast(pl.Int64).cast(pl.Duration("us"))


def shortest_time(history: History) -> pl.Expr:
    """No deadline comes sooner than this after the clock starts, with or without a vacation."""
    return pl.min_horizontal(allowed_time(history), history.setting("return_grace"))


def _as_instant(history: History, local: pl.Expr) -> pl.Expr:
    """The reverse of `history.local`."""
    tries = (local, local + timedelta(hours=1))  # the clocks may skip that hour

    def convert(zone: str) -> pl.Expr:
        zoned = (one.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null") for one in tries)
        return pl.coalesce(zoned).dt.convert_time_zone("UTC")

    return history.settings.in_zone(convert)


def on_a_weekday(history: History, moment: pl.Expr) -> pl.Expr:
    """The moment itself, or the next Monday's start if it is on a weekend when nobody is timed out."""
    next_monday = _as_instant(history, history.local(moment).dt.truncate("1w") + timedelta(days=7))
    return pl.when((weekend_rule(history) != "runs") & on_weekend(history, moment)).then(next_monday).otherwise(moment)


def _due(history: History, since: pl.Expr, allowed: pl.Expr, *, latest: bool) -> pl.Expr:
    """When the time `allowed` runs out, under the ladder's rule for weekends."""
    rule, rolled = weekend_rule(history), on_a_weekday(history, since + allowed)
    if latest and any("weekend" in rules.assumed for rules in history.settings.variants):
        rule = rule.replace("roll", "pause")
    elif not history.settings.any(lambda settings: settings.weekend == "pause"):
        return rolled
    monday = history.local(since).dt.truncate("1w")
    used = (history.local(since) - monday).to_physical().clip(upper_bound=_WORKING_WEEK) + allowed.to_physical()
    paused = monday + (used // _WORKING_WEEK * _WEEK + used % _WORKING_WEEK).cast(pl.Duration("us"))
    return pl.when(rule == "pause").then(_as_instant(history, paused)).otherwise(rolled)


def deadlines(
    history: History, turns: pl.DataFrame, since: str, vacations: pl.DataFrame, *, latest: bool = False
) -> pl.Series:
    """The deadline of each row's `player`, whose turn lasted from `since` to `until`. Blank while they are away.

    A vacation that begins in time replaces the deadline with a short one after the return, which the next vacation
    may replace again. With `latest`, an assumed rule for weekends is read in the way that gives the most time.
    """
    deadline = _due(history, pl.col(since), allowed_time(history), latest=latest)
    after_return = pl.when(~pl.col("open")).then(
        _due(history, pl.col("end"), history.setting("return_grace"), latest=latest)
    )
    pending = turns.select("ladder", "player", "until", since=since, deadline=deadline).with_row_index("row")
    result = pending["deadline"].clone()
    vacations = vacations.select("ladder", "player", "start", "end", "open").sort("start")
    while True:
        pending = (
            pending.with_columns(by=pl.min_horizontal("deadline", "until"))
            .drop_nulls("deadline")
            .sort("by")
            .join_asof(vacations, left_on="by", right_on="start", by=["ladder", "player"], check_sortedness=False)
            .filter((pl.col("end") > pl.col("since")) | pl.col("open"))
            .select("row", "ladder", "player", "until", since="end", deadline=after_return)
        )
        if pending.is_empty():
            return result
        result = result.scatter(pending["row"], pending["deadline"])


def missing_vacation(history: History, until: pl.Expr) -> pl.Expr:
    """Why the log may lack a vacation that changed the deadline of a turn."""
    earliest = pl.col("since") - history.setting("vacation_quota")
    return history.missing_rows("vacations", since=earliest, until=until, player="player")


def unseen_vacation(history: History) -> pl.Expr:
    """A doubt where a vacation from before the log may have been running, since the player had yet to move."""
    first_move = game_moves(history).group_by("player").agg(pl.col("at").min())
    moved = pl.col("player").replace_strict(first_move["player"], first_move["at"], default=None, return_dtype=TIME)
    early = (pl.col("since") - history.setting("vacation_quota") < history.of_ladder("first_at")).fill_null(False)
    unseen = early & (moved > pl.col("since")).fill_null(True)
    return unless_from_the_start(history, unseen, "a vacation from before the log may have changed the deadline")


def clock_gaps(history: History) -> Iterator[str]:
    """Why deadlines are only partly checked."""
    if history.settings.any(lambda settings: settings.move_clock and settings.move_hours is None):
        yield "the time for a move is not given for every ladder; add move_hours to a ladders table, or --set it"
