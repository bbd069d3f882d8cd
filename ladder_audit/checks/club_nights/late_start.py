"""A club night keeps to its times."""

from collections.abc import Iterator
from datetime import timedelta

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, NotCheckedError, Severity, as_findings, check
from ladder_audit.checks.phrases import AT_START, format_setting
from ladder_audit.engine.history import History


def _gaps(history: History) -> Iterator[str]:
    asked = history.view("ladders").filter(history.setting("sign_in_by").is_not_null()).collect()
    if not asked["ladder"].is_in(_sign_ins(history)["ladder"].implode()).all():
        yield "the log has no sign_in events with a time of day"


def _sign_ins(history: History) -> pl.DataFrame:
    """Those with a time of day."""
    timed = history.view("sign_ins").filter(pl.col("at_precision").is_null())
    return timed.select("ladder", "player", "night", signed_in="at").collect()


@check(
    "late-start",
    Severity.BREACH,
    needs=[TIMES],
    wants=["games.started_at"],
    setting=["sign_in_by", "start_by"],
    relies_on=["events"],
    gaps=_gaps,
)
def late_start(history: History) -> Findings:
    """Flag games that started too late, and games of players who signed in too late. Times are in the ladder's zone.

    A player who is paired with no sign-in, on a night that has sign-ins, is a lead.

    Excused if the time in the log is when it was written down, and not when the player signed in or began.

    Flagged: Games start by 19:30, and one starts at 19:31. Or sign-in closes at 19:15, and ann signs in at 19:20 and is
    paired.

    Not flagged: She signs in at 19:15, and her game starts at 19:30.
    """
    exact_start = pl.when(pl.col("started_at_precision").is_null()).then("started_at")
    logged = history.view("games").filter("in_log").with_columns(night=history.local(pl.col("start")).dt.date())
    games = logged.select(*AT_START, "player1", "player2", "night", began=exact_start).collect()
    if not games["began"].count() and _sign_ins(history).is_empty():
        raise NotCheckedError("the log has no start times or sign_in events with a time of day")
    zone = history.settings.value(lambda settings: settings.tz or history.log.tz)

    def clock(moment: str) -> pl.Expr:
        return history.local(pl.col(moment)).dt.time()

    def shown(moment: str) -> pl.Expr:
        return pl.format("{} ({})", clock(moment).dt.to_string("%H:%M:%S").str.strip_suffix(":00"), zone)

    start_by, closes = format_setting(history, "start_by"), format_setting(history, "sign_in_by")
    message = pl.format("game {game_id} started at {}; games start by {}", shown("began"), start_by)
    late = games.filter(clock("began") > history.setting("start_by"))
    started_late = as_findings(late, message, at="start", players=["player1", "player2"], responsible="operator")
    seats = pl.concat(games.with_columns(player=side) for side in ("player1", "player2"))
    night, signed = ["ladder", "night"], history.view("sign_ins").collect()
    unsigned = seats.join(signed, on=night, how="semi").join(signed, on=[*night, "player"], how="anti")
    missing = history.missing_rows("events", since=pl.col("start") - timedelta(days=1), until="start", player="player")
    never_came = as_findings(
        unsigned.filter(history.setting("sign_in_by").is_not_null()),
        pl.format("{player} was paired with no sign-in, on a night when others signed in"),
        at="start",
        players=["player", "player1", "player2"],
        key=pl.format("no sign-in {}", pl.col("player") == pl.col("player1")),
        responsible="operator",
        severity=pl.lit("lead"),
        missing_rows=missing,
    )
    seats = seats.join(_sign_ins(history), on=[*night, "player"])
    came_late = as_findings(
        seats.filter(clock("signed_in") > history.setting("sign_in_by")),
        pl.format("{player} signed in at {} and was paired; sign-in closes at {}", shown("signed_in"), closes),
        at="start",
        players=["player", "player1", "player2"],
        key=pl.col("signed_in").to_physical(),
        responsible="operator",
        missing_rows=missing,
        signed_in_at="signed_in",
    )
    return pl.concat([started_late, came_late, never_came], how="diagonal_relaxed")
