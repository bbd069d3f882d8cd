"""Settings for what is checked each midnight: inactivity, idleness and defenses."""

from datetime import timedelta
from typing import Literal

from ladder_audit.rules.settings.sentence import Family, any_on, ranking_by, stated
from ladder_audit.rules.values import Count, Duration, Positive

_has_defenses = any_on("defenses")


class DailyFields(Family):
    inactivity: Duration | None = stated(None, "A player with no counted game for {inactivity} is removed.")
    idle_drop: Positive | Literal["bottom"] | None = stated(
        None,
        "Whoever finishes no counted game in a period ({idle_period}) drops down the ladder by {idle_drop}.",
        bottom="Whoever finishes no counted game in a period ({idle_period}) drops to the bottom.",
        when=ranking_by("rung"),
    )
    idle_period: Duration | Literal["month"] | None = None
    defenses: Positive | None = stated(
        None,
        "The top {defense_top} must make {defenses} defenses in every {defense_window}, or drop {demotion} rungs a "
        "day.",
    )
    defense_window: Duration = timedelta(days=7)
    defense_top: Positive = 300
    defense_grace: Count = stated(
        7,
        "A player need not defend until they have also been that high at the {defense_grace} checks before.",
        when=_has_defenses,
    )
    defense_nearest: Positive = stated(
        1,
        "A defense is a counted game against a player {defense_nearest} to {defense_farthest} rungs lower at its "
        "start.",
        when=_has_defenses,
    )
    defense_farthest: Positive = 300
    defense_counts: Literal["opponents", "games"] = stated(
        "opponents",
        opponents="Each opponent counts once.",
        games="Each game counts, even against the same opponent.",
        when=_has_defenses,
    )
    opponents_per_game: Positive | None = stated(
        None,
        "The quota is multiplied by {opponents_per_game}, the opponents in a game.",
        off="The quota is multiplied by the opponents in a game, as the ladder's smallest games show.",
        when=_has_defenses,
    )
    demotion: Count = 5
