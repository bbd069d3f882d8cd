"""Settings for a club that meets in person: pairing, times, seasons and cups."""

from datetime import time
from typing import Annotated

from pydantic import Field

from ladder_audit.rules.settings.sentence import Family, any_on, stated
from ladder_audit.rules.values import Count, Names, Positive


class ClubNightFields(Family):
    recent_opponents: Positive | None = stated(
        None, "Nobody meets an opponent from either player's last {recent_opponents} games.", after="pair_by_standing"
    )
    pair_by_standing: bool = stated(
        False,
        "The highest player present is paired with the next highest available. Rating breaks ties, and a newcomer "
        "may be paired higher.",
    )
    alternate_colors: bool = stated(False, "A pair's first colors are by lot, and then alternate.")
    sign_in_by: time | None = stated(None, "Players sign in by {sign_in_by}.")
    start_by: time | None = stated(None, "Games start by {start_by}.")
    game_minutes: Positive | None = stated(
        None,
        "Each side has {game_minutes} minutes, or on a digital clock {delay_costs_minutes} fewer with a delay of "
        "{delay_seconds} seconds.",
    )
    junior_minutes: Positive | None = stated(
        None,
        "If a player is under {junior_age}, {junior_minutes} minutes may be used likewise.",
        when=any_on("game_minutes"),
    )
    junior_age: Positive = 18
    delay_seconds: Count = 5
    delay_costs_minutes: Count = 5
    season_months: Positive | None = stated(None, "A season lasts at most {season_months} months.")
    nights_per_month: Positive | None = stated(None, "A month has at most {nights_per_month} nights.")
    cups: Names | None = stated(
        None,
        "After the season, each {cup_size} players in turn play a round robin for a cup ({cups}). The last cup is a "
        "Swiss of {swiss_rounds} rounds for all the rest. Cups never change the ladder.",
    )
    cup_size: Annotated[int, Field(ge=2, le=100)] = 4
    swiss_rounds: Positive = 3
