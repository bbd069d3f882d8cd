"""`Settings`: the values of a rule set, put together from the families of settings."""

from collections.abc import Mapping
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, PrivateAttr, model_validator

from ladder_audit.rules.movements.table import MOVEMENTS, Movement
from ladder_audit.rules.settings.accounts import AccountFields
from ladder_audit.rules.settings.challenges import ChallengeFields
from ladder_audit.rules.settings.club_nights import ClubNightFields
from ladder_audit.rules.settings.conditions import ConditionFields
from ladder_audit.rules.settings.daily import DailyFields
from ladder_audit.rules.settings.membership import MembershipFields
from ladder_audit.rules.settings.movement import MovementFields
from ladder_audit.rules.settings.ratings import RatingFields
from ladder_audit.rules.settings.sentence import Sentence
from ladder_audit.rules.settings.vacations_and_clocks import VacationAndClockFields

# Each setting's sentence, under the headings of `rules NAME` and of the manual's page of settings.
SECTIONS: dict[str, dict[str, Sentence]] = {
    "Movement": MovementFields.sentences,
    "Ratings and points": RatingFields.sentences,
    "Who may play whom": ChallengeFields.sentences,
    "Each midnight": DailyFields.sentences,
    "Vacations and clocks": VacationAndClockFields.sentences,
    "Membership": MembershipFields.sentences,
    "Challenges and reporting": ConditionFields.sentences,
    "Club nights": ClubNightFields.sentences,
    "Second accounts": AccountFields.sentences,
}


class Declaration(NamedTuple):
    """What `la.setting` was told. `annotation` is the type that values are validated as."""

    annotation: Any
    sentence: str
    default: object


DECLARED: dict[str, Declaration] = {}
"""The settings that users have declared in this process, by name. Removing an entry undoes its declaration."""


# Pydantic takes fields from the last base first, and an audit's JSON lists them in that order.
class Settings(
    ClubNightFields,
    ConditionFields,
    MembershipFields,
    VacationAndClockFields,
    DailyFields,
    ChallengeFields,
    RatingFields,
    MovementFields,
    AccountFields,
    BaseModel,
):
    """Each setting is an attribute, built-in or declared. A limit that is None is not in force."""

    # The extras are the declared settings that are set. `validated` refuses any other name.
    model_config = ConfigDict(frozen=True, extra="allow", allow_inf_nan=False, defer_build=True)
    _made_with: dict[str, Declaration] = PrivateAttr(default_factory=dict)
    _mover: Movement = PrivateAttr()

    def model_post_init(self, declared: Mapping[str, Declaration] | None, /) -> None:
        self._made_with, self._mover = dict(declared or {}), MOVEMENTS[self.movement]

    @property
    def mover(self) -> Movement:
        """What `movement` named when this was made."""
        return self._mover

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
        """A worker that unpickles this may never have run the declarations, of settings or of movements."""
        own = {"_made_with": self.declared, "_mover": self._mover}
        movements = {name: one for name, one in MOVEMENTS.items() if one.is_users}
        return super().__getstate__() | {"__pydantic_private__": own, "movements": movements}

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """A log's `ladders` table may name any of those movements."""
        super().__setstate__(state)
        MOVEMENTS.update(state["movements"])

    @model_validator(mode="after")
    def _agree(self) -> Self:
        for low, high in (("base_least", "base_most"), ("defense_nearest", "defense_farthest")):
            if getattr(self, low) > getattr(self, high):
                raise ValueError(f"{low} must not be above {high}")
        if self.round_elo and self.truncate_elo:
            raise ValueError("round_elo and truncate_elo cannot both be on; set one of them to false")
        if self.publish_every == timedelta():
            raise ValueError("publish_every must be longer than 0; write 'off' to judge on the live rungs")
        if self.rating_period == timedelta():
            raise ValueError("rating_period must be longer than 0; write 'game' for a period of one game")
        if self.idle_drop and not self.idle_period:
            raise ValueError("idle_drop needs an idle_period longer than 0, such as '30 days' or 'month'")
        return self

    @property
    def ranked_by(self) -> Literal["rung", "rating", "points"]:
        return self._mover.ranks_by

    @property
    def has_ratings(self) -> bool:
        return self.ranked_by == "rating" or (self.show_elo and self.ranked_by == "rung")

    @property
    def uses_elo(self) -> bool:
        return self.movement == "elo" or (self.show_elo and self.ranked_by == "rung")

    @property
    def has_daily_check(self) -> bool:
        return self.inactivity is not None or self.defenses is not None or self.drops_idle

    @property
    def drops_idle(self) -> bool:
        return self.idle_drop is not None and self.ranked_by == "rung"

    @property
    def has_compulsory(self) -> bool:
        return self.compulsory_challenges or self.must_accept

    @property
    def forfeits_refusals(self) -> bool:
        return self.has_compulsory and self.decline_forfeits

    @property
    def penalizes_not_playing(self) -> bool:
        return self.has_daily_check or self.on_expiry == "forfeit"

    @property
    def moves_with_time(self) -> bool:
        """Whether the standings can change while nothing is logged."""
        return self.penalizes_not_playing or self.over_quota == "removed"

    @property
    def timeout_rules(self) -> tuple[str, str]:
        """What a timeout does: a challenger's, and anyone else's."""
        return self.on_challenger_timeout or self.on_timeout, self.on_timeout

    @property
    def limits_by_rung(self) -> bool:
        """Whether a challenge is legal or not by its players' rungs."""
        has_range = self.challenge_range is not None or self.challenge_range_down is not None
        return has_range or isinstance(self.accept_cap, tuple)

    @property
    def needs_rungs(self) -> bool:
        """Whether players' places must be followed game by game, which a rating alone does not call for."""
        limits = (self.limits_by_rung, self.rematch_top, self.defenses)
        return self.ranked_by == "rung" or any(limits) or self.compulsory_challenges or self.higher_chooses_color


def setting_types(declared: Mapping[str, Declaration]) -> dict[str, Any]:
    """The annotation of each built-in and `declared` setting, by name."""
    types = {name: one.annotation for name, one in (Settings.model_fields | dict(declared)).items()}
    return types | {"movement": Literal[*MOVEMENTS]}  # read now, since the table can grow
