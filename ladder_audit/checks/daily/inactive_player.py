"""Players who stop playing are removed."""

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import format_setting, local_date
from ladder_audit.engine.history import History


@check("inactive-player", Severity.NOTICE, needs=[TIMES], setting="inactivity")
def inactive_player(history: History) -> Findings:
    """Note each removal for inactivity.

    Excused if the log lacks a counted game of the player's from that time.

    Flagged: With a limit of 30 days, ann last plays on 1 March, and the log runs on to 5 April.

    Not flagged: She plays again on 25 March.
    """
    removals = history.view("ledger").filter(cause="inactivity")
    idle = pl.format("no counted game in the log for {}", format_setting(history, "inactivity"))
    message = pl.format("{player} was removed from the ladder on {}, with {}", local_date(history, "at"), idle)
    since = pl.col("at") - history.setting("inactivity")
    missing = history.missing_rows("games", since=since, until="at", player="player")
    return as_findings(removals, message, responsible="player", missing_rows=missing, rung="from_rung")
