"""The steps that fall due without running a ladder's clock on: removals, penalties, expiries and the ends of months."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import Array, column, numbers
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.ticks import FOREVER
from ladder_audit.engine.timeline import vacations
from ladder_audit.engine.timeline.challenges import ANSWERED
from ladder_audit.engine.timeline.ladders import on_own_ladders
from ladder_audit.engine.timeline.steps import Timeline, with_forfeits
from ladder_audit.log.identity.game_ids import with_game
from ladder_audit.log.log import Log, every_ladder
from ladder_audit.log.moments import latest_in, start_of_day
from ladder_audit.log.rulings import RULED, penalties
from ladder_audit.rules.per_ladder import LadderRules
from ladder_audit.schemas.models import OF_A_PLAYER, TIME

_REMOVED = pl.col("kind").eq_missing(RULED) & pl.col("value").eq_missing("remove")


def with_removals(steps: Timeline, rules: LadderRules, away: pl.DataFrame) -> Timeline:
    """A step for each player who passes the vacation quota, where that removes them."""
    quota = rules.value(lambda s: s.vacation_quota if s.over_quota == "removed" else None, pl.Duration("us"))
    over = vacations.over_quota(away, quota, rules.column("vacation_window"))
    removals = over.select("ladder", "player", at="reached").sort("ladder", "at", "player")
    added = removals.with_row_index("row", steps.events.height).with_columns(kind=machine.REMOVE)
    return replace(steps, events=pl.concat([steps.events, removals], how="diagonal")).with_steps(added)


def with_penalties(steps: Timeline, log: Log, playing_on: tuple[int, ...], ends: Array) -> Timeline:
    """A step for each ruling that moves a player. One that names a game but no ladder is for that game's ladder.

    A player who is removed loses their open games as a leaver does, or winning one would bring them back. After a
    ladder's log `ends`, it does not show which games were still open.
    """
    rows = with_game(penalties(log), log.games)
    rows = rows.with_columns(ladder=pl.coalesce("ladder", pl.lit(log.games["ladder"]).gather("game")))
    penalty = pl.col("penalty")
    drop = pl.when(penalty == "bottom").then(machine.BOTTOM).otherwise(penalty.str.extract(OF_A_PLAYER).cast(pl.Int32))
    events = on_own_ladders(log, rows.lazy()).select(
        *("ladder", "at", "player", "note", "source_file", "source_line"), kind=pl.lit(RULED), value=penalty, rung=drop
    )
    added = events.collect().with_row_index("row", steps.events.height)
    with_events = replace(steps, events=pl.concat([steps.events, added.drop("row")], how="diagonal"))
    in_time = pl.col("at").to_physical() <= pl.lit(column(ends)).gather(pl.col("ladder").to_physical())
    ruled = with_events.with_steps(added.with_columns(kind=machine.PENALTY))
    return with_forfeits(ruled, playing_on, _REMOVED & in_time)


def with_expiries(steps: Timeline, log: Log, rules: LadderRules, away: pl.DataFrame, horizon: Array) -> Timeline:
    """A step for each challenge with no game that passes its deadline, or loses a player, by its ladder's horizon."""
    rows = steps.games.challenges.with_row_index("row").filter(pl.col("game") >= steps.games.logged)
    issued = pl.col("issued_at")
    hidden = latest_in("issued_at", log.tz) - issued  # by a bare date
    answer_by, play_by = (
        pl.lit(deadlines(rows, issued, rules, name, away)) + hidden for name in ("answer_within", "play_within")
    )
    expires = pl.min_horizontal(pl.when((answer_by < ANSWERED).fill_null(True)).then(answer_by), play_by)
    added = [
        rows.select("ladder", "row", at=expires, kind=machine.EXPIRE).filter(rules.column("on_expiry") != "nothing")
    ]
    leaves = steps.events.filter((pl.col("kind") == "leave") | _REMOVED)
    for side in ("challenger", "defender"):
        left = rows.join(leaves.select("ladder", "at", pl.col("player").alias(side)), on=["ladder", side])
        added.append(left.filter(pl.col("at") > issued).select("ladder", "row", "at", kind=machine.LAPSE))
    first = pl.concat(added).drop_nulls("at").sort("at", "kind").unique("row", keep="first")
    refused = pl.lit(steps.games.challenges.select(pl.when(response="declined").then("answered_at")).to_series())
    until = pl.lit(column(horizon)).gather(pl.col("ladder").to_physical())
    at = pl.col("at")
    return steps.with_steps(first.filter(at.to_physical() <= until, (at < refused.gather("row")).fill_null(True)))


def deadlines(rows: pl.DataFrame, since: pl.Expr, rules: LadderRules, setting: str, away: pl.DataFrame) -> pl.Series:
    """When a setting's time runs out for each row's challenge. Blank if it is off, or a vacation is not over.

    Under `vacation_pauses`, the time does not run while the `challenger` or the `defender` is `away`.
    """
    rows = rows.select("ladder", "challenger", "defender", rules.column(setting).alias("allowed"), since=since)
    rows = rows.with_row_index("row")
    pausing = rows.filter(rules.column("vacation_pauses"))
    sides = (pausing.with_columns(player=side) for side in ("challenger", "defender"))
    absences, start = pl.concat(sides).join(away, on=["ladder", "player"]), pl.col("start")
    absences = absences.with_columns(end=vacations.UNTIL).filter(pl.col("end") > pl.col("since")).sort("row", "start")
    # Each absence adds only what no earlier one covers.
    begins = pl.max_horizontal(start, "since", pl.col("end").cum_max().shift().over("row"))
    absences = absences.with_columns(start=begins, length=(pl.col("end") - begins).clip(pl.duration(seconds=0)))
    used = start - pl.col("since") - (pl.col("length").cum_sum().over("row") - pl.col("length"))
    pauses = absences.filter(used < pl.col("allowed")).group_by("row").agg(pl.col("length").sum(), pl.col("open").any())
    rows = rows.join(pauses, on="row", how="left", maintain_order="left")
    due = pl.col("since") + pl.col("allowed") + pl.col("length").fill_null(pl.duration(seconds=0))
    return rows.select(pl.when(pl.col("open").ne_missing(True)).then(due)).to_series()


def with_month_ends(steps: Timeline, log: Log, rules: LadderRules, began: Array, horizon: Array) -> Timeline:
    """A step at the last instant of each month, on the ladders that drop idle players then."""
    ladders = every_ladder(log).with_columns(first=began, last=horizon)
    monthly = rules.value(lambda settings: settings.drops_idle and settings.idle_period == "month")
    ladders = ladders.filter(monthly, pl.col("first") < FOREVER, pl.col("first") <= pl.col("last"))
    first, last = (rules.local(pl.col(name).cast(TIME)).dt.date().dt.month_start() for name in ("first", "last"))
    months = ladders.with_columns(month=pl.date_ranges(first, last, "1mo")).explode("month")
    start, stop = (
        rules.in_zone(partial(start_of_day, day)).to_physical()
        for day in (pl.col("month"), pl.col("month").dt.offset_by("1mo"))
    )
    months = months.with_columns(start=start, at=stop - 1, kind=machine.MONTH_END).filter(
        pl.col("at") <= pl.col("last")
    )
    return replace(steps, month_starts=numbers(months["start"], np.int64)).with_steps(months.with_row_index("row"))
