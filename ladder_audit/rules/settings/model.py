"""Every setting of a rule set. A limit that is None is not in force. `prose.py` says what each one means."""

from collections.abc import Mapping
from datetime import time, timedelta
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, PrivateAttr, model_validator

from ladder_audit.log.options import check_zone
from ladder_audit.rules.settings.accounts import SuspicionSettings
from ladder_audit.rules.settings.declared import DECLARED, Declaration
from ladder_audit.rules.values import Duration, Names, StepTable

Count = Annotated[int, Field(ge=0, le=10**9)]
Positive = Annotated[int, Field(ge=1, le=10**9)]
Amount = Annotated[float, Field(gt=0, le=10**6)]
Zone = Annotated[str, AfterValidator(check_zone)]

RungMovement = Literal[
    "leapfrog", "leapfrog_and_step", "challenger_leapfrog", "swap", "halfway", "halfway_and_drop", "leapfrog_and_drop"
]
RatingMovement = Literal["elo", "point_exchange"]


class Settings(SuspicionSettings):
    # The extras are the declared settings that are set. `validated` refuses any other name.
    model_config = ConfigDict(frozen=True, extra="allow", allow_inf_nan=False, defer_build=True)
    _made_with: dict[str, Declaration] = PrivateAttr(default_factory=dict)

    # Movement
    movement: Literal[RungMovement, RatingMovement, "club_points"]
    climb_rounding: Literal["down", "up"] = "down"
    drop_table: StepTable | None = None
    drop_least: Count = 1
    drop_per_ten: Count = 3
    beaten_lower_drops: bool = False
    entry: Literal["first_game", "first_win"] = "first_game"
    on_draw: Literal["nothing", "lower_wins", "lower_moves_below"] = "nothing"
    on_timeout: Literal["loss", "remove", "void"] = "loss"
    tz: Zone | None = None

    # Ratings
    show_elo: bool = False
    start: Annotated[float, Field(ge=-(10**6), le=10**6)] = 1500
    k: Amount = 32
    elo_scale: Amount = 400
    round_elo: bool = False
    truncate_elo: bool = False
    base_table: StepTable | None = None
    base_even: Count = 25
    base_divisor: Positive = 20
    base_least: Count = 5
    base_most: Count = 45
    bonus_pivot: Count = 1000
    bonus_divisor: Positive = 100
    halves: Literal["away_from_zero", "to_even"] = "away_from_zero"
    draw_divisor: Positive = 4
    draw_most: Count = 10
    newcomer_games: Positive | None = None
    newcomer_points: Count = 2
    newcomer_winner_only: bool = False

    # Club points
    win_points: Amount = 1
    draw_points: Annotated[float, Field(ge=0, le=10**6)] = 0.5
    games_tiebreak: Literal["more", "fewer"] = "more"
    cumulative: Literal["every_night", "nights_played"] = "every_night"
    league_games: bool = False

    # Who may play whom
    challenge_range: Positive | Literal["pyramid"] | None = None
    range_share: Annotated[float, Field(gt=0, le=1)] | None = None
    edge_challengers: Positive | None = None
    edge_targets: Positive = 40
    publish_every: Duration | None = None
    rechallenge_wait: Duration | None = None
    rechallenge_by: Literal["either", "same_challenger"] = "either"
    challenge_cap: Positive | None = None
    accept_cap: Positive | None = None
    open_per_pair: Positive | None = None
    rematch_wait: Duration | None = None
    rematch_top: Positive | None = None

    # The daily check
    inactivity: Duration | None = None
    defenses: Positive | None = None
    defense_window: Duration = timedelta(days=7)
    defense_top: Positive = 300
    defense_grace: Count = 7
    defense_nearest: Positive = 1
    defense_farthest: Positive = 300
    defense_counts: Literal["opponents", "games"] = "opponents"
    opponents_per_game: Positive | None = None
    demotion: Count = 5

    # Vacations and clocks
    vacation_quota: Duration | None = None
    vacation_window: Duration = timedelta(days=365)
    over_quota: Literal["returned", "removed"] = "returned"
    vacation_minimum: Duration | None = None
    vacation_blocks_challenges: bool = False
    vacation_blocks_moves: bool = False
    move_clock: bool = False
    move_hours: Amount | None = None
    turbo: bool | None = None
    weekend: Literal["roll", "pause", "runs"] = "roll"
    return_grace: Duration = timedelta(hours=24)
    results_final: bool = False
    site_lag: Duration = timedelta(hours=1)

    # Membership
    membership_grace: Duration | None = None
    members_only: bool | None = None
    elite_wins: Positive | None = None
    free_ladders: Positive | None = None
    games_per_ladder: Positive = 4
    allowance: Positive = 150
    waiting_lists: Positive | None = None
    signup_lasts: Duration = timedelta(days=7)

    # Challenges and reporting
    compulsory_challenges: bool = False
    decline_forfeits: bool = True
    answer_within: Duration | None = None
    absence_protects: bool = False
    higher_chooses_color: bool = False
    abandoned_after: Duration | None = None
    report_games: bool = False
    prior_agreement: bool = False
    dice_server_games: Count | None = None
    dice_server_ratio: Amount = 2
    competitive_training: bool = False
    stalled_after: Duration | None = None

    # Club nights
    recent_opponents: Positive | None = None
    pair_by_standing: bool = False
    alternate_colors: bool = False
    sign_in_by: time | None = None
    start_by: time | None = None
    game_minutes: Positive | None = None
    junior_minutes: Positive | None = None
    junior_age: Positive = 18
    delay_seconds: Count = 5
    delay_costs_minutes: Count = 5
    season_months: Positive | None = None
    nights_per_month: Positive | None = None
    cups: Names | None = None
    cup_size: Annotated[int, Field(ge=2, le=100)] = 4
    swiss_rounds: Positive = 3

    def model_post_init(self, declared: Mapping[str, Declaration] | None, /) -> None:
        self._made_with = dict(declared or {})

    @property
    def declared(self) -> dict[str, Declaration]:
        """Users' own settings, whether set or not: those that this was made with, and any declared since."""
        return DECLARED | self._made_with

    if not TYPE_CHECKING:  # or mypy would accept any misspelled setting

        def __getattr__(self, name: str) -> Any:
            try:
                return super().__getattr__(name)
            except AttributeError:
                if name.startswith("_") or name not in self.declared:
                    raise
                return self.declared[name].default

    def __getstate__(self) -> dict[Any, Any]:
        """A worker that unpickles this may never have run the declarations."""
        return super().__getstate__() | {"__pydantic_private__": {"_made_with": self.declared}}

    @model_validator(mode="after")
    def _agree(self) -> Self:
        for low, high in (("base_least", "base_most"), ("defense_nearest", "defense_farthest")):
            if getattr(self, low) > getattr(self, high):
                raise ValueError(f"{low} must not be above {high}")
        if self.round_elo and self.truncate_elo:
            raise ValueError("round_elo and truncate_elo cannot both be on; set one of them to false")
        if self.publish_every == timedelta():
            raise ValueError("publish_every must be longer than 0; write 'off' to judge on the live rungs")
        return self

    @property
    def ranked_by(self) -> Literal["rung", "rating", "points"]:
        if self.movement == "club_points":
            return "points"
        return "rating" if self.movement in ("elo", "point_exchange") else "rung"

    @property
    def has_ratings(self) -> bool:
        return self.ranked_by == "rating" or (self.show_elo and self.ranked_by == "rung")

    @property
    def has_daily_check(self) -> bool:
        return self.inactivity is not None or self.defenses is not None

    @property
    def needs_rungs(self) -> bool:
        """Whether players' places must be followed game by game, which a rating alone does not call for."""
        limits = (self.challenge_range, self.rematch_top, self.defenses)
        return self.ranked_by == "rung" or any(limits) or self.compulsory_challenges or self.higher_chooses_color


def setting_types(declared: Mapping[str, Declaration]) -> dict[str, Any]:
    """The annotation of each built-in and `declared` setting, by name."""
    return {name: one.annotation for name, one in (Settings.model_fields | dict(declared)).items()}
