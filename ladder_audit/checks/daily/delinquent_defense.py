"""Players near the top must keep playing those below them."""

from datetime import timedelta

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import after_the_log, doubt, format_setting, local_date
from ladder_audit.engine.history import History
from ladder_audit.text import count_of

NO_STARTS = "a defense depends on the rungs when a game started, which the log does not say"
_DOUBTS = ("unproved", "missing_rows")  # one day without them proves a run


@check(
    "delinquent-defense",
    Severity.BREACH,
    needs=[TIMES],
    wants=["games.started_at"],
    setting="defenses",
    uses_rungs=True,
)
def delinquent_defense(history: History) -> Findings:
    """Flag each unbroken run of midnights at which a player had too few defenses.

    Excused if the log lacks some of the player's games from that time, or has wrong times for them.

    Flagged: With 14 defenses due in 7 days, ann is on rung 1 at midnight and has played 13 different players from below
    her that week.

    Not flagged: She has played 14 of them.
    """
    days = history.view("delinquencies").sort("ladder", "player", "at").collect()
    just_before_window = (pl.col("at") - history.setting("defense_window")).to_physical() - 1
    days = days.with_columns(first_step=history.step_after(days, just_before_window))
    days = history.rung_bounds(days, "step", "rung")
    unshuffled = (pl.col("rung_best") == pl.col("rung_worst")) & history.doubt("step").is_not_null()
    since = pl.col("at") - history.setting("defense_window")
    missing = history.missing_rows("games", since=since, until="at", player="player")
    unproved = pl.coalesce(
        missing,
        history.doubt("step", in_any_order=unshuffled),
        history.doubt(pl.min_horizontal("first_step", "step"), in_any_order=unshuffled),
        doubt(history.of_ladder("starts_missing"), NO_STARTS),
        after_the_log(history, pl.col("at")),
    )
    days = days.with_columns(unproved=unproved, missing_rows=missing)
    # Midnights are 23 to 25 hours apart.
    starts_run = (pl.col("at").diff().over("ladder", "player") > timedelta(hours=36)).fill_null(True)
    runs = days.group_by("ladder", "player", run=starts_run.cum_sum()).agg(
        pl.col("at", "rung", "defenses", "quota").first(),
        last_day=pl.col("at").last(),
        days=pl.len(),
        rungs_lost=(pl.col("target") - pl.col("rung")).sum(),
        **{name: pl.when(pl.col(name).is_not_null().all()).then(pl.col(name).first()) for name in _DOUBTS},
    )
    needed = pl.format("{} in {}", count_of(pl.col("quota"), "defense"), format_setting(history, "defense_window"))
    short_for = pl.format("short for {} from {}", count_of(pl.col("days"), "day"), local_date(history, "at"))
    dropped = pl.format("dropped {}", count_of(pl.col("rungs_lost"), "rung"))
    message = pl.format("{player}, on rung {rung}, had {defenses} of {}; {}, and {}", needed, short_for, dropped)
    evidence = ["days", "last_day", "rung", "defenses", "quota", "rungs_lost", "missing_rows"]
    return as_findings(runs, message, responsible="player", doubts=[pl.col("unproved")], evidence=evidence)
