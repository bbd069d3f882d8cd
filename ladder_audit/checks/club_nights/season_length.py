"""A season has so many months, of so many nights."""

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import doubt
from ladder_audit.engine.history import History

_PAST_MIDNIGHT = "the log has only end times, and a game that ran past midnight looks like another night"
_SHORT_ENOUGH = "the season is short enough if counted from its first night, and not by calendar months"


@check("season-length", Severity.BREACH, needs=[TIMES], setting=["season_months", "nights_per_month"])
def season_length(history: History) -> Findings:
    """Flag the first night beyond the season's last month, and each night beyond a month's allowance.

    Excused if the night belongs to another season, or was no ladder night.

    Flagged: A season has 5 months of 2 nights. One that began in January has a third night in March, or a night in
    June.

    Not flagged: It has two nights in each month from January to May.
    """
    night, months, per_month = pl.col("night"), history.setting("season_months"), history.setting("nights_per_month")
    month = night.dt.year() * 12 + night.dt.month().cast(pl.Int32)
    nights = history.view("nights").with_columns(
        first=night.min().over("ladder"),
        last=night.max().over("ladder"),
        month=month - month.min().over("ladder") + 1,
        of_month=pl.int_range(1, pl.len() + 1).over("ladder", month),
    )
    only_ends = history.log.has("games.ended_at") and not history.log.has("games.started_at|games.ended_at_precision")
    past_midnight = doubt(only_ends, _PAST_MIDNIGHT)
    short_enough = doubt(pl.col("last") < pl.col("first").dt.offset_by(pl.format("{}mo", months)), _SHORT_ENOUGH)

    def flag(rows: pl.LazyFrame, what: pl.Expr, key: pl.Expr, *doubts: pl.Expr) -> pl.LazyFrame:
        message = pl.format("the night of {night} is {}", what)
        return as_findings(rows, message, players=[], responsible="operator", doubts=doubts, key=key, night=night)

    beyond = nights.filter(pl.col("month") > months).unique("ladder", keep="first", maintain_order=True)
    in_month = pl.format("in month {month} of the season that began on {first}; a season has {}", months)
    too_long = flag(beyond, in_month, pl.lit("months"), short_enough, past_midnight)
    number = pl.format("number {of_month} in its month; a month has {}", per_month)
    too_many = flag(nights.filter(pl.col("of_month") > per_month), number, night, past_midnight)
    return pl.concat([too_long, too_many], how="vertical_relaxed")
