"""Settings for spotting second accounts: the thresholds of `multi-account` and `win-feeding`. No preset sets them."""

from datetime import timedelta
from typing import Annotated

from pydantic import Field

from ladder_audit.rules.settings.sentence import Family, stated
from ladder_audit.rules.values import Count, Duration

_Bits = Annotated[float, Field(ge=-100, le=100)]
_Several = Annotated[int, Field(ge=2, le=10**9)]


class AccountFields(Family):
    multi_account_bits: _Bits | None = stated(
        3, "Two accounts that look like one person are a lead, from a weight of {multi_account_bits} up."
    )
    win_feeding_bits: _Bits | None = stated(
        2, "An account that seems to hand wins to another is a lead, from a weight of {win_feeding_bits} up."
    )
    suspect_one_in: _Several = stated(
        50, "Before any evidence, one account in {suspect_one_in} is taken to be a second account or a feeder."
    )
    feeding_games: _Several = stated(3, "A pair's results are weighed once it has finished {feeding_games} games.")
    short_plies: Count = stated(20, "A game lost in {short_plies} plies or fewer is a quick loss.")
    crowd_size: Annotated[int, Field(ge=2, le=1000)] = stated(
        20, "A device, address or name that more than {crowd_size} accounts share does not pair them."
    )
    follow_within: Duration = stated(
        timedelta(minutes=10), "One account follows another when it becomes active within {follow_within} of it."
    )
    same_moment: Duration = stated(
        timedelta(minutes=1), "Activity on two devices within {same_moment} counts as two people."
    )
    in_step_within: Duration = stated(
        timedelta(days=1), "Joins, leaves and vacations within {in_step_within} of each other are in step."
    )
