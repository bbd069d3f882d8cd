"""Settings for who may play whom: range, waits and caps."""

from typing import Annotated, Literal

from pydantic import Field

from ladder_audit.rules.settings.sentence import Family, any_on, stated
from ladder_audit.rules.values import ByRung, Count, Duration, Positive

_has_range = any_on("challenge_range")


class ChallengeFields(Family):
    challenge_range: ByRung | Literal["pyramid"] | None = stated(
        None,
        "A challenge may reach {challenge_range} rungs.",
        steps="A challenge's reach goes by the challenger's rung, in steps of `from rung: reach` ({challenge_range}).",
        pyramid="A player may challenge to the left in their row of the pyramid, or to the right in the row "
        "above. Rung 3 may challenge rung 1.",
    )
    challenge_range_down: Count | None = stated(
        None,
        "Downward, a challenge may reach {challenge_range_down} rungs.",
        zero="A challenge may only go upward.",
    )
    free_challenges: Positive | None = stated(
        None,
        "A player outside the opening order may reach any height with their first challenges, up to {free_challenges}.",
        when=_has_range,
    )
    range_share: Annotated[float, Field(gt=0, le=1)] | None = stated(
        None, "A challenge may reach {range_share} times the challenger's rung, if that is more.", when=_has_range
    )
    edge_challengers: Positive | None = stated(
        None,
        "A challenger in the top or bottom {edge_challengers} may take on anyone in the top or bottom {edge_targets}.",
        when=_has_range,
    )
    edge_targets: Positive = 40
    publish_every: Duration | None = stated(
        None,
        "Standings are published every {publish_every}, and may be that far behind. Range is judged on those last "
        "published.",
        off="Range is judged on the rungs at that very moment.",
        when=any_on("challenge_range", "challenge_range_down", "publish_every"),
    )
    rechallenge_wait: Duration | None = stated(
        None, "After a game ends, the pair must wait {rechallenge_wait} to start another."
    )
    rechallenge_by: Literal["either", "same_challenger"] = stated(
        "either",
        either="The wait binds both players, whoever challenged.",
        same_challenger="The wait binds only the player who challenged last time.",
        when=any_on("rechallenge_wait"),
    )
    challenge_cap: Positive | None = stated(None, "A player may have {challenge_cap} games open as challenger.")
    vacation_frees_slot: bool = stated(
        False,
        "A game whose defender is on vacation does not count towards the challenger's cap.",
        when=any_on("challenge_cap"),
    )
    accept_cap: ByRung | None = stated(
        None,
        "A player may have {accept_cap} games open as defender.",
        steps="The games that a player may have open as defender go by their rung, in steps of `from rung: games` "
        "({accept_cap}).",
    )
    open_cap: Positive | None = stated(
        None, "A player's pending challenges, made and received together, may number {open_cap}."
    )
    open_per_pair: Positive | None = stated(None, "A pair may have {open_per_pair} open at a time.")
    no_repeat: bool = stated(False, "Nobody may challenge the opponent of their own last finished game.")
    loser_waits: Duration | None = stated(None, "After a loss, a player may make no challenge for {loser_waits}.")
    winner_protected: Duration | None = stated(
        None, "After a win, a player may not be challenged for {winner_protected}."
    )
    defend_first: Duration | None = stated(
        None,
        "After a win as challenger, a player may make no challenge until they have finished a game as defender, or "
        "{defend_first} has passed.",
    )
    rematch_wait: Duration | None = stated(
        None, "A game does not count if the pair started a counted one less than {rematch_wait} before."
    )
    rematch_top: Positive | None = stated(
        None, "That holds only if either player is in the top {rematch_top}.", when=any_on("rematch_wait")
    )
