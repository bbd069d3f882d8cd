"""A player may take only so much vacation in a rolling year."""

import polars as pl

from ladder_audit.checks.definition import Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import AFTER_END, doubt, format_setting, local_date, unless_at_any_hour
from ladder_audit.checks.vacations import absence
from ladder_audit.engine.history import History
from ladder_audit.engine.timeline import vacations
from ladder_audit.text import duration_of, either


@check("vacation-quota", Severity.BREACH, needs=["vacations"], setting="vacation_quota", gaps=absence.short_look_back)
def vacation_quota(history: History) -> Findings:
    """Flag vacations during which the player's total over the rolling window passed the quota.

    The time of the finding is when the quota ran out. A return that is no later than the site's lag is a notice.

    Excused if the player came back sooner than the log says, or one of the vacations was not taken.

    Flagged: With a quota of 30 days in 365, ann takes 20 days in March and 11 in June.

    Not flagged: She takes 20 days in March and 10 in June.
    """
    quota, window, lag = (history.setting(name) for name in ("vacation_quota", "vacation_window", "site_lag"))
    over = vacations.over_quota(absence.as_logged(history), quota, window)
    seen_until = pl.when("open").then(pl.min_horizontal("end", history.of_ladder("last_at"))).otherwise("end")
    surely = pl.lit(vacations.taken_within(over, pl.col("end"), window, absence.at_shortest(history)))
    seen = pl.lit(vacations.taken_within(over, seen_until, window, absence.as_logged(history)))
    excess = pl.col("total") - quota
    allowed = pl.format(
        "{} of vacation in {}", format_setting(history, "vacation_quota"), format_setting(history, "vacation_window")
    )
    went_over = pl.format("went {} over{}", duration_of(excess), either("open", " so far", ""))
    return as_findings(
        over,
        pl.format("{player} reached {} on {}, and {}", allowed, local_date(history, "reached"), went_over),
        at="reached",
        key=pl.col("start").to_physical(),
        severity=either(excess <= lag, "notice", "breach"),
        responsible=either(excess <= lag, "operator", "player"),
        doubts=[unless_at_any_hour(surely - quota > lag), doubt(seen - quota <= lag, AFTER_END)],
        missing_rows=pl.when("open").then(
            history.missing_rows("vacations", since="reached", until="reached", player="player")
        ),
        started_at="start",
        ended_at=pl.when(~pl.col("open")).then("end"),
        total="total",
        quota=quota,
    )
