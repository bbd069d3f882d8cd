"""Settings for how results move players."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator

from ladder_audit.errors import unknown
from ladder_audit.log.options import check_zone
from ladder_audit.rules.movements.table import MOVEMENTS
from ladder_audit.rules.settings.sentence import Family, moving_by, ranking_by, stated
from ladder_audit.rules.values import Count, StepTable

_Timeout = Literal["loss", "remove", "void", "loser_below", "loser_last"]
DROPS_ON_TIMEOUT = ("loser_below", "loser_last")


def _in_table(name: str) -> str:
    if name not in MOVEMENTS:
        raise unknown("movement", name, MOVEMENTS)
    return name


def _for_timeout(name: str, default: str | None, who: str, **more: str) -> Any:
    return stated(
        default,
        when=lambda settings: settings.ranked_by == "rung" or getattr(settings, name) not in DROPS_ON_TIMEOUT,
        remove=f"A {who} who times out loses, and is removed from the ladder.",
        void=f"A game in which a {who} times out does not count.",
        loser_below=f"A {who} who times out against a lower player drops to just below them. The winner only shifts.",
        loser_last=f"A {who} who times out drops to the bottom. The winner only shifts.",
        **more,
    )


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
    on_timeout: _Timeout = _for_timeout("on_timeout", "loss", "player")
    on_challenger_timeout: _Timeout | None = _for_timeout(
        "on_challenger_timeout", None, "challenger", loss="A challenger who times out just loses."
    )
    on_cancel: Literal["void", "loss"] = stated("void", loss="A cancelled game that names a winner counts.")
    on_leave: Literal["forfeit", "void", "play_on"] = stated(
        "forfeit",
        void="The open games of a player who leaves do not count.",
        play_on="The open games of a player who leaves are played on.",
    )
    reentry: Literal["any_game", "join"] = stated(
        "any_game",
        join="The end of a game never brings back a player who left or was removed, and moves nobody while they are "
        "off the ladder.",
    )
    tz: Annotated[str, AfterValidator(check_zone)] | None = stated(
        None, "Midnights, weekends and club nights are in {tz}."
    )
