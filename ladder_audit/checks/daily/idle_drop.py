"""Players who finish no game in a period drop."""

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import format_setting, local_date
from ladder_audit.engine.history import History


@check("idle-drop", Severity.NOTICE, needs=[TIMES], setting="idle_drop", relies_on=["games"])
def idle_drop(history: History) -> Findings:
    """Note each drop for finishing no counted game in a period.

    Excused if the log lacks a game that the player finished in that time, or a vacation that paused the count.

    Flagged: With a period of 30 days, ann last plays on 1 March, and the log runs on to 5 April.

    Not flagged: She plays again on 31 March, exactly 30 days after.
    """
    period = format_setting(history, "idle_period")
    period = pl.when(period == "month").then(pl.lit("that month")).otherwise("for " + period)
    message = pl.format(
        "{player} dropped from rung {from_rung} to {to_rung} on {}, with no counted game in the log {}",
        *(local_date(history, "at"), period),
    )
    absences = pl.when(history.setting("vacation_pauses")).then(history.missing_rows("vacations", until="at"))
    missing = pl.coalesce(history.missing_rows("games", until="at", player="player"), absences)
    drops = history.view("ledger").filter(cause="idle")
    return as_findings(drops, message, responsible="player", missing_rows=missing, evidence=["from_rung", "to_rung"])
