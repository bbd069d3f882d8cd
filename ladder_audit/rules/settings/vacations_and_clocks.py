"""Settings for vacations, move clocks and timeouts."""

from datetime import timedelta
from typing import Literal

from ladder_audit.rules.settings.sentence import Family, any_on, stated
from ladder_audit.rules.values import Amount, Duration

_has_clock = any_on("move_clock", "move_hours")


class VacationAndClockFields(Family):
    vacation_quota: Duration | None = stated(
        None, "A player may take {vacation_quota} of vacation in any {vacation_window}."
    )
    vacation_window: Duration = timedelta(days=365)
    over_quota: Literal["returned", "removed"] = stated(
        "returned",
        returned="Nobody is removed for passing the vacation quota.",
        removed="A player who passes the vacation quota is removed from the ladder.",
        when=any_on("vacation_quota"),
    )
    vacation_minimum: Duration | None = stated(
        None, "A vacation lasts at least {vacation_minimum}, unless the quota runs out."
    )
    vacation_blocks_challenges: bool = stated(False, "A player on vacation may not be challenged.")
    vacation_pauses: bool = stated(
        False,
        "Time on vacation counts towards no challenge's deadline, inactivity or idle period. A month with any is "
        "excused.",
    )
    vacation_blocks_moves: bool = stated(False, "A player on vacation may not move in ladder games.")

    move_clock: bool = stated(False, "Each move has a clock, which starts at the opponent's move.")
    move_hours: Amount | None = stated(None, "A move is due in {move_hours} hours.")
    turbo: bool | None = stated(None, "This is a Turbo ladder: for members, and its clock runs on weekends.")
    weekend: Literal["roll", "pause", "runs"] = stated(
        "roll",
        roll="A deadline on a weekend moves to Monday 00:00.",
        pause="The clock stops for the weekend.",
        runs="The clock runs on weekends.",
        when=lambda settings: _has_clock(settings) and not settings.turbo,
    )
    return_grace: Duration = stated(
        timedelta(hours=24),
        "Nobody times out on vacation. On return, every move is due in {return_grace}.",
        when=_has_clock,
    )
    results_final: bool = stated(False, "A timed-out game is never restored, and a started one never cancelled.")
    site_lag: Duration = stated(
        timedelta(hours=1),
        "An automatic action that is at most {site_lag} late is only a notice.",
        when=any_on("vacation_quota", "move_clock", "move_hours", "membership_grace"),
    )
