"""Settings for vacations."""

from datetime import timedelta
from typing import Literal

from ladder_audit.rules.settings.sentence import Family, any_on, stated
from ladder_audit.rules.values import Duration


class VacationFields(Family):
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
    vacation_blocks_challenges: bool = stated(False, "No game may start against a player on vacation.")
    vacation_blocks_moves: bool = stated(False, "A player on vacation may not move in ladder games.")
