"""Arithmetic on vacations: merging those that overlap, and totalling them over a rolling window."""

from datetime import datetime

import polars as pl

from ladder_audit.engine.arrays import Array, column
from ladder_audit.engine.ticks import NEVER
from ladder_audit.engine.timeline.ladders import on_own_ladders
from ladder_audit.log.log import Log
from ladder_audit.log.moments import latest_in
from ladder_audit.schemas.models import TIME

_WHO = ("ladder", "player")
UNTIL = pl.when("open").then(pl.datetime(9000, 1, 1, time_zone="UTC")).otherwise("end")
"""A vacation's end, which is far off while it is open."""


def vacation_rows(log: Log, as_of: datetime | None, clock_end: Array) -> pl.DataFrame:
    """The rows known by `as_of`. One that is still `open` has its ladder's last time as `end`."""
    rows = on_own_ladders(log, log.scan("vacations"))
    if as_of:
        rows = rows.filter(pl.col("started_at") <= as_of)
        rows = rows.with_columns(ended_at=pl.when(pl.col("ended_at") <= as_of).then("ended_at"))
    now = pl.lit(column(clock_end)).gather(pl.col("ladder").to_physical())
    now = pl.max_horizontal(pl.when(now > NEVER).then(now).cast(TIME), "started_at")
    return rows.select(
        *_WHO,
        "source_file",
        "source_line",
        start="started_at",
        end=pl.coalesce("ended_at", now),
        open=pl.col("ended_at").is_null(),
        latest_start=latest_in("started_at", log.tz),
        latest_end=pl.coalesce(latest_in("ended_at", log.tz), now),
    ).collect()


def merged(rows: pl.DataFrame) -> pl.DataFrame:
    """Rows that overlap or touch become one, with the source of the first."""
    starts_anew = (pl.col("start") > UNTIL.cum_max().shift().over(_WHO)).fill_null(True)
    return (
        rows.sort(*_WHO, "start", "source_line")
        .group_by(*_WHO, _vacation=starts_anew.cum_sum(), maintain_order=True)
        .agg(
            pl.col("source_file", "source_line", "start").first(),
            pl.col("end", "latest_end", "open").max(),
            pl.col("latest_start").min(),
        )
        .drop("_vacation")
    )


def surely_away(rows: pl.DataFrame) -> pl.DataFrame:
    """The time away whatever the hours behind any bare dates."""
    return merged(rows.with_columns(start="latest_start").filter((pl.col("start") <= pl.col("end")) | pl.col("open")))


def maybe_away(rows: pl.DataFrame) -> pl.DataFrame:
    return merged(rows.with_columns(end="latest_end"))


def _running(vacations: pl.DataFrame) -> pl.DataFrame:
    length = (pl.col("end") - pl.col("start")).clip(lower_bound=pl.duration(seconds=0))
    return vacations.select(*_WHO, _start="start", _length=length, _before=length.cum_sum().over(_WHO) - length)


def _last_before(rows: pl.DataFrame, key: pl.Expr, running: pl.DataFrame, on: pl.Expr, *, exact: bool) -> pl.DataFrame:
    return (
        rows.select(*_WHO, _key=key)
        .with_row_index("_row")
        .sort("_key")
        .join_asof(
            running.with_columns(_key=on).sort("_key", "_start"),
            on="_key",
            by=_WHO,
            allow_exact_matches=exact,
            check_sortedness=False,
        )
        .sort("_row")
    )


def taken_by(rows: pl.DataFrame, moment: pl.Expr, vacations: pl.DataFrame) -> pl.Series:
    """All the vacation that each row's player had taken by `moment`."""
    found = _last_before(rows, moment, _running(vacations), pl.col("_start"), exact=True)
    taken = pl.col("_before") + pl.min_horizontal("_length", pl.col("_key") - pl.col("_start"))
    return found.select(taken.fill_null(pl.duration(seconds=0))).to_series()


def taken_within(rows: pl.DataFrame, moment: pl.Expr, window: pl.Expr, vacations: pl.DataFrame) -> pl.Series:
    return taken_by(rows, moment, vacations) - taken_by(rows, moment - window, vacations)


def over_quota(vacations: pl.DataFrame, quota: pl.Expr, window: pl.Expr) -> pl.DataFrame:
    """Vacations in which the rolling total passed the quota, with their final `total` and when it was `reached`.

    While a player is away the total cannot fall, so it peaks at the end. It rises exactly when the far edge of the
    window passes over time spent at home, so the crossing is found by inverting the running total of that.
    """
    over = vacations.with_columns(total=taken_within(vacations, pl.col("end"), window, vacations))
    over = over.filter((pl.col("total") > quota) & (pl.col("end") > pl.col("start")))
    over = over.with_columns(_at_start=taken_by(over, pl.col("start"), vacations))
    home_needed = pl.col("start") - pl.col("_at_start") + quota - window
    found = _last_before(over, home_needed, _running(vacations), pl.col("_start") - pl.col("_before"), exact=False)
    edge = found.select(
        pl.col("_key") + (pl.col("_before") + pl.col("_length")).fill_null(pl.duration(seconds=0))
    ).to_series()
    return over.with_columns(reached=pl.max_horizontal(pl.lit(edge) + window, "start")).drop("_at_start")


def away_at(rows: pl.DataFrame, player: str, moment: pl.Expr, vacations: pl.DataFrame) -> pl.DataFrame:
    """For each row, the `start` and `end` of the vacation that its player is on at `moment`. Blank if none."""
    asked = rows.select("ladder", player=player, _moment=moment).with_row_index("_row")
    found = (
        asked.filter(pl.col("player").is_in(vacations["player"].implode()) & pl.col("_moment").is_not_null())
        .sort("_moment")
        .join_asof(vacations.sort("start"), left_on="_moment", right_on="start", by=_WHO, check_sortedness=False)
        .filter(pl.col("open") | (pl.col("_moment") < pl.col("end")))
        .select("_row", "start", end=pl.when(~pl.col("open")).then("end"))
    )
    return asked.select("_row").join(found, on="_row", how="left", maintain_order="left").drop("_row")
