"""Every movement and rating system, by the name that the `movement` setting gives it.

To add one, write its function in this folder and give it a line here. Large logs run it compiled by Numba, so it
keeps to numbers, `math`, and helpers like itself that it imports by name. One that needs more is marked `in_python`,
as users' own are.
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from ladder_audit.rules.movements import glicko2
from ladder_audit.rules.movements.club_points import club_points
from ladder_audit.rules.movements.elo import elo
from ladder_audit.rules.movements.game import RatingFunction, RungFunction
from ladder_audit.rules.movements.halfway import halfway, halfway_and_drop
from ladder_audit.rules.movements.leapfrog import (
    challenger_leapfrog,
    leapfrog,
    leapfrog_and_drop,
    leapfrog_and_step,
    swap,
)
from ladder_audit.rules.movements.point_exchange import point_exchange

_ANY = 2**30  # rungs


class Movement(NamedTuple):
    """One way of ranking players by their results."""

    ranks_by: Literal["rung", "rating", "points"]
    function: RungFunction | RatingFunction | Callable[[Any], object]  # the first kind if it ranks by rung
    sentence: str  # for `ladder-audit rules`; a setting's name in braces stands for its value
    has_bonus: bool = False  # whether rating changes are whole base and bonus points, and are shown as such
    needs_challenger: bool = False  # whether to warn of games that name none
    overshoot: tuple[int, int] = (_ANY, _ANY)  # how many rungs above both players, and below both, a result can reach
    in_python: bool = False  # whether the function is never compiled, and takes one game as users' functions do
    start: Mapping[str, object] = {}  # for such a rating system, each player's own state
    age: Callable[[Any, Any], None] | None = None  # brings an idle player's state up to a game's time
    is_users: bool = False

    @property
    def own_start(self) -> dict[str, object]:
        """`start` without the rating, which the replay keeps itself."""
        return {key: value for key, value in self.start.items() if key != "rating"}


MOVEMENTS: dict[str, Movement] = {
    "leapfrog": Movement(
        "rung", leapfrog, "A lower winner takes the loser's rung, and those between move down one.", overshoot=(0, 0)
    ),
    "leapfrog_and_step": Movement(
        "rung",
        leapfrog_and_step,
        "A lower winner takes the loser's rung. A higher winner moves up one.",
        overshoot=(1, 0),
    ),
    "challenger_leapfrog": Movement(
        "rung",
        challenger_leapfrog,
        "A challenger who wins from below moves directly above the defender.",
        needs_challenger=True,
        overshoot=(0, 0),
    ),
    "swap": Movement("rung", swap, "A lower winner and the loser trade rungs.", overshoot=(0, 0)),
    "halfway": Movement("rung", halfway, "A lower winner climbs half the gap.", overshoot=(0, 0)),
    "halfway_and_drop": Movement(
        "rung",
        halfway_and_drop,
        "A lower winner climbs half the gap. A loser still on their rung then drops one.",
        overshoot=(0, 0),
    ),
    "leapfrog_and_drop": Movement(
        "rung",
        leapfrog_and_drop,
        "A lower winner takes the loser's rung. The loser drops, more for a wider gap.",
        overshoot=(0, _ANY),
    ),
    "elo": Movement("rating", elo, "Players are ranked by Elo rating. A team's rating is its mean."),
    "glicko2": Movement(
        "rating",
        glicko2.rate,
        "Players are ranked by Glicko-2 rating.",
        in_python=True,
        start={"deviation": 350.0, "volatility": 0.06, "last_period": None},
        age=glicko2.age,
    ),
    "point_exchange": Movement(
        "rating",
        point_exchange,
        "Players are ranked by rating. A winner takes base and bonus points from the loser.",
        has_bonus=True,
    ),
    "club_points": Movement(
        "points",
        club_points,
        "Players are ranked by points ({win_points} for a win, {draw_points} for a draw), then games played, then "
        "cumulative score. Full ties share a rank.",
    ),
}
