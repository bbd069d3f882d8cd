"""The thresholds of `multi-account` and `win-feeding`. They are the same under every rule set until changed."""

from datetime import timedelta

from pydantic import BaseModel, Field

from ladder_audit.rules.values import Duration


class SuspicionSettings(BaseModel):
    multi_account_bits: float | None = Field(
        default=3,
        ge=-100,
        le=100,
        description="Two accounts are a multi-account lead from {multi_account_bits} bits of evidence up.",
    )
    win_feeding_bits: float | None = Field(
        default=2,
        ge=-100,
        le=100,
        description="Two accounts are a win-feeding lead from {win_feeding_bits} bits of evidence up.",
    )
    suspect_one_in: int = Field(
        default=50,
        ge=2,
        le=10**9,
        description="Before any evidence, one account in {suspect_one_in} is taken to be a second account or a feeder.",
    )
    feeding_games: int = Field(
        default=3,
        ge=2,
        le=10**9,
        description="A pair's results are weighed once it has finished {feeding_games} games.",
    )
    short_plies: int = Field(
        default=20,
        ge=0,
        le=10**9,
        description="A game lost in {short_plies} plies or fewer is a quick loss.",
    )
    crowd_size: int = Field(
        default=20,
        ge=2,
        le=1000,
        description="A device, address or name that more than {crowd_size} accounts share does not pair them.",
    )
    follow_within: Duration = Field(
        default=timedelta(minutes=10),
        description="One account follows another when it becomes active within {follow_within} of it.",
    )
    same_moment: Duration = Field(
        default=timedelta(minutes=1),
        description="Activity on two devices within {same_moment} counts as two people.",
    )
    in_step_within: Duration = Field(
        default=timedelta(days=1),
        description="Joins, leaves and vacations within {in_step_within} of each other are in step.",
    )
