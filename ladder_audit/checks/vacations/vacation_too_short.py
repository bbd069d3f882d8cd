"""A vacation has a shortest length."""

import polars as pl

from ladder_audit.checks.definition import Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import format_setting, local_date, unless_at_any_hour, unless_from_the_start
from ladder_audit.checks.vacations import absence
from ladder_audit.engine.history import History
from ladder_audit.engine.timeline import vacations
from ladder_audit.text import duration_of


@check("vacation-too-short", Severity.BREACH, needs=["vacations"], setting="vacation_minimum", relies_on=["vacations"])
def vacation_too_short(history: History) -> Findings:
    """Flag finished vacations under the minimum, unless the quota ran out and forced the return.

    Excused if the vacation lasted longer than the log says, or the site ended it.

    Flagged: With a minimum of 2 days, ann leaves at noon on 1 March and is back at noon on 2 March.

    Not flagged: She is back at noon on 3 March, exactly 2 days after.
    """
    minimum = history.setting("vacation_minimum")
    quota, window = history.setting("vacation_quota"), history.setting("vacation_window")
    length = pl.col("end") - pl.col("start")
    short = absence.as_logged(history).filter(~pl.col("open"), length < minimum)
    # Bare dates may join it to a neighbor, as well as lengthen it.
    joined = vacations.away_at(short, "player", pl.col("start"), absence.at_longest(history))
    short = short.with_columns(
        total=vacations.taken_within(short, pl.col("end"), window, absence.as_logged(history)),
        at_most=vacations.taken_within(short, pl.col("latest_end"), window, absence.at_longest(history)),
        longest=pl.max_horizontal(joined["end"] - joined["start"], pl.col("latest_end") - pl.col("start")),
    )
    before_the_log = history.of_ladder("first_at") - (pl.col("end") - window)
    may_be_forced = pl.col("total") + before_the_log >= quota
    vacation = pl.format("{} from the vacation begun on {}", duration_of(length), local_date(history, "start"))
    return as_findings(
        short.filter((pl.col("total") < quota).fill_null(True)),
        pl.format(
            "{player} came back after {}; the minimum is {}", vacation, format_setting(history, "vacation_minimum")
        ),
        at="end",
        key=pl.col("start").to_physical(),
        responsible="player",
        doubts=[
            unless_at_any_hour((pl.col("longest") < minimum) & (pl.col("at_most") < quota).fill_null(True)),
            unless_from_the_start(history, may_be_forced, "vacations before the log may have used up the quota"),
        ],
        missing_rows=history.missing_rows("vacations", since=pl.col("end") - window, until="end", player="player"),
        started_at="start",
        length=length,
        total="total",
    )
