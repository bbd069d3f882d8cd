"""Settings for who may play whom: range, waits and caps."""

from typing import Annotated, Literal

from pydantic import Field

from ladder_audit.rules.settings.sentence import Family, any_on, stated
from ladder_audit.rules.values import Duration, Positive

_has_range = any_on("challenge_range")


class ChallengeFields(Family):
    challenge_range: Positive | Literal["pyramid"] | None = stated(
        None,
        "A challenge may reach {challenge_range} rungs.",
        pyramid="A player may challenge to the left in their row of the pyramid, or to the right in the row "
        "above. Rung 3 may challenge rung 1.",
    )
    range_share: Annotated[float, Field(gt=0, le=1)] | None = stated(
        None, "It may reach {range_share} times the challenger's rung, if that is more.", when=_has_range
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
        when=any_on("challenge_range", "publish_every"),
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
    accept_cap: Positive | None = stated(None, "A player may have {accept_cap} games open as defender.")
    open_per_pair: Positive | None = stated(None, "A pair may have {open_per_pair} open at a time.")
    rematch_wait: Duration | None = stated(
        None, "A game does not count if the pair started a counted one less than {rematch_wait} before."
    )
    rematch_top: Positive | None = stated(
        None, "That holds only if either player is in the top {rematch_top}.", when=any_on("rematch_wait")
    )
