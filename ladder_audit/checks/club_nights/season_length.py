"""A season has so many months, of so many nights."""

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, Severity, check, finding
from ladder_audit.checks.phrases import doubt
from ladder_audit.engine.history import History


@check("season-length", Severity.BREACH, needs=[TIMES], setting=["season_months", "nights_per_month"])
def season_length(history: History) -> Findings:
    """Flag the first night beyond the season's last month, and each night beyond a month's allowance."""
    night, months, per_month = pl.col("night"), history.setting("season_months"), history.setting("nights_per_month")
    month = night.dt.year() * 12 + night.dt.month().cast(pl.Int32)
    nights = (
        history.view("nights")
        .collect()
        .with_columns(
            first=night.min().over("ladder"),
            last=night.max().over("ladder"),
            month=month - month.min().over("ladder") + 1,
            of_month=pl.int_range(1, pl.len() + 1).over("ladder", month),
        )
    )
    # A game known only by when it ended may have run past midnight.
    spills = (
        history.log.has("games.ended_at")
        and not history.log.has("games.started_at")
        and not history.log.has("games.ended_at_precision")
    )
    spilled = doubt(spills, "the log has only end times, and a game that ran past midnight looks like another night")
    within = pl.col("last") < pl.col("first").dt.offset_by(pl.format("{}mo", months))
    too_long = (
        nights.filter(pl.col("month") > months)
        .unique("ladder", keep="first", maintain_order=True)
        .select(
            finding(
                pl.format(
                    "the night of {} is in month {} of the season that began on {}; a season has {}",
                    night,
                    "month",
                    "first",
                    months,
                ),
                at="at",
                players=[],
                key=pl.lit("months"),
                responsible="operator",
                sourced=False,
                doubts=[
                    doubt(
                        within, "the season is short enough if counted from its first night, and not by calendar months"
                    ),
                    spilled,
                ],
                night=night,
            )
        )
    )
    too_many = nights.filter(pl.col("of_month") > per_month).select(
        finding(
            pl.format("the night of {} is number {} in its month; a month has {}", night, "of_month", per_month),
            at="at",
            players=[],
            key=night,
            responsible="operator",
            sourced=False,
            doubts=[spilled],
            night=night,
        )
    )
    return pl.concat([too_long, too_many], how="vertical_relaxed")
