"""Settings for how results move players."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from ladder_audit.errors import unknown
from ladder_audit.log.options import check_zone
from ladder_audit.rules.movements.table import MOVEMENTS
from ladder_audit.rules.settings.sentence import Family, moving_by, ranking_by, stated
from ladder_audit.rules.values import Count, StepTable


def _in_table(name: str) -> str:
    if name not in MOVEMENTS:
        raise unknown("movement", name, MOVEMENTS)
    return name


class MovementFields(Family):
    movement: Annotated[str, AfterValidator(_in_table)] = stated(
        ..., lambda: {name: movement.sentence for name, movement in MOVEMENTS.items()}
    )
    climb_rounding: Literal["down", "up"] = stated(
        "down", "Half of an odd gap is rounded {climb_rounding}.", when=moving_by("halfway", "halfway_and_drop")
    )
    drop_table: StepTable | None = stated(
        None,
        "By gap, the loser of an upset drops: {drop_table}.",
        off="No drop table is given, so the loser of an upset drops {drop_least}, plus {drop_per_ten} for "
        "every ten rungs of the gap, rounded down.",
        when=moving_by("leapfrog_and_drop"),
    )
    drop_least: Count = 1
    drop_per_ten: Count = 3
    beaten_lower_drops: bool = stated(
        False,
        true="A player beaten by a higher one drops one rung.",
        false="A player beaten by a higher one stays put.",
        when=ranking_by("rung"),
    )
    entry: Literal["first_game", "first_win"] = stated(
        "first_game",
        first_game="A newcomer enters at the bottom on joining or playing.",
        first_win="A newcomer is unranked until their first win, and then enters at the bottom.",
        when=ranking_by("rung"),
    )
    on_draw: Literal["nothing", "lower_wins", "lower_moves_below"] = stated(
        "nothing",
        nothing="A draw moves nobody.",
        lower_wins="A draw moves players as if the lower one had won.",
        lower_moves_below="A draw moves the lower player to just below the higher.",
        when=ranking_by("rung"),
    )
    on_timeout: Literal["loss", "remove", "void"] = stated(
        "loss",
        remove="A player who times out loses, and is removed from the ladder.",
        void="A game that ends in a timeout does not count.",
    )
    tz: Annotated[str, AfterValidator(check_zone)] | None = stated(
        None, "Midnights, weekends and club nights are in {tz}."
    )
