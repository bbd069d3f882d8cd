"""Settings for Elo, Glicko-2, the point exchange and club points."""

from typing import Annotated, Literal

from pydantic import Field

from ladder_audit.rules.settings.sentence import Family, any_on, moving_by, ranking_by, stated
from ladder_audit.rules.values import Amount, Count, Duration, OrFormula, Positive, StepTable

_exchanging = moving_by("point_exchange")
_has_ratings, _uses_elo, _uses_glicko = any_on("has_ratings"), any_on("uses_elo"), moving_by("glicko2")
_Points = Annotated[float, Field(ge=-(10**6), le=10**6)]
_Share = Annotated[float, Field(ge=0, le=1)]


class RatingFields(Family):
    show_elo: bool = stated(False, "The rating column is Elo, as a stand-in: it moves nobody.", when=ranking_by("rung"))
    start: _Points = stated(1500, "Ratings start at {start}.", when=_has_ratings)
    k: OrFormula[Amount] = stated(32, "Elo's K is {k}, and {elo_scale} points make odds of ten to one.", when=_uses_elo)
    elo_scale: OrFormula[Amount] = 400
    advantage: OrFormula[_Points] | None = stated(
        None, "The expected score is worked out as if player1's side had {advantage} points more.", when=_uses_elo
    )
    outcome: OrFormula[_Share] | None = stated(None, "The score of player1's side is {outcome}.", when=_uses_elo)
    round_elo: bool = stated(False, "Each change is rounded to a whole number.", when=_uses_elo)
    truncate_elo: bool = stated(False, "Each change is cut to a whole number, towards zero.", when=_uses_elo)

    tau: Annotated[float, Field(ge=0.01, le=10)] = stated(
        0.5,
        "Deviations start at {start_deviation} and volatilities at {start_volatility}. Tau is {tau}.",
        when=_uses_glicko,
    )
    start_deviation: Annotated[float, Field(gt=0, le=10**4)] = 350
    start_volatility: Annotated[float, Field(gt=0, le=1)] = 0.06
    rating_period: Duration | Literal["game"] = stated(
        "game",
        "A rating period is {rating_period}, from the day of the first game. An idle player's deviation grows.",
        game="Each game is a rating period of its own. An idle player's deviation does not grow.",
        when=_uses_glicko,
    )

    base_table: StepTable | None = stated(
        None,
        "By the winner's lead, base points are: {base_table}.",
        off="No base table is given, so base points are {base_even} less the winner's lead over "
        "{base_divisor}, kept within {base_least} to {base_most}.",
        when=_exchanging,
    )
    base_even: Count = 25
    base_divisor: Positive = 20
    base_least: Count = 5
    base_most: Count = 45
    bonus_pivot: Count = stated(
        1000, "The bonus is {bonus_pivot} less the winner's lead, over {bonus_divisor}.", when=_exchanging
    )
    bonus_divisor: Positive = 100
    halves: Literal["away_from_zero", "to_even"] = stated(
        "away_from_zero",
        away_from_zero="Points are whole numbers, with halves rounded away from zero.",
        to_even="Points are whole numbers, with halves rounded to the even one.",
        when=_exchanging,
    )
    draw_divisor: Positive = 4
    draw_most: Count = stated(
        10, "A draw moves the gap over {draw_divisor}, at most {draw_most}, to the lower player.", when=_exchanging
    )

    newcomer_games: Positive | None = stated(
        None, "Each of a player's first {newcomer_games} games earns {newcomer_points} points more.", when=_has_ratings
    )
    newcomer_points: Count = 2
    newcomer_winner_only: bool = stated(
        False,
        true="Only the winner earns newcomer points.",
        false="Newcomer points are earned whatever the result.",
        when=lambda settings: settings.has_ratings and settings.newcomer_games,
    )

    win_points: Amount = 1
    draw_points: Annotated[float, Field(ge=0, le=10**6)] = 0.5
    games_tiebreak: Literal["more", "fewer"] = stated(
        "more", "On equal points, the player with {games_tiebreak} games is higher.", when=ranking_by("points")
    )
    cumulative: Literal["every_night", "nights_played"] = stated(
        "every_night",
        every_night="The cumulative score adds up a player's total after every night, absent or not.",
        nights_played="The cumulative score adds up a player's total after each night that they played.",
        when=ranking_by("points"),
    )
    league_games: bool = stated(
        False,
        "In a week with a ladder night, an away league result counts if it is better than the ladder result, and a "
        "home one if played on that night. Playoffs never count.",
        when=ranking_by("points"),
    )
