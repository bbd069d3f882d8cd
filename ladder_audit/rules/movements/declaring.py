"""`la.movement` and `la.rating`, which add a user's own function to the table of movements."""

import inspect
import keyword
import math
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeVar

from ladder_audit.errors import LadderError
from ladder_audit.rules.movements.table import MOVEMENTS, Movement

_Function = TypeVar("_Function", bound=Callable[[Any], object])


def movement(name: str) -> Callable[[_Function], _Function]:
    """Declare a movement of your own, for a ladder of rungs. A rule set then names it as its `movement`.

    The function takes a game, and returns the winner's and the loser's new rungs. The winner moves first, None stays
    put, and a rung beyond either end of the ladder is that end. It is called for each result, in order, and again
    whenever a replay is made or rewound, so it must keep nothing between calls. Declaring a name again replaces it.

    Attributes of the game:
        winner, loser: Their rungs, just before the result. Rung 1 is the top.
        size: How many are on the ladder.
        row: The game's row: this package's columns, and the log's own as they were written, under their headers.
        at: When the game ended, on the ladder's clock. None if the log has no times.
        settings: The ladder's settings, with any that were declared with `setting`.

    Args:
        name: Its name in a rule set. The first paragraph of the function's docstring is its sentence in `rules`.

    Returns:
        A decorator, which leaves the function as it is.

    Example:
        >>> @la.movement("take_half")
        ... def take_half(game):
        ...     return ((game.winner + game.loser) // 2, None) if game.winner > game.loser else (None, None)
        >>> games = pl.DataFrame({"winner": ["ann", "cy", "di"], "loser": ["bo", "di", "ann"]})
        >>> la.replay(la.load(games), {"movement": "take_half"}).standings()["player"].to_list()
        ['ann', 'di', 'bo', 'cy']
    """
    return _declaring(name, "rung", {})


def rating(name: str, start: Mapping[str, object] | None = None) -> Callable[[_Function], _Function]:
    """Declare a rating system of your own. A rule set then names it as its `movement`.

    The function takes a game, and sets its players' `rating`, and any other state. It is called for each game that
    counts, in order, and again whenever a replay is made or rewound, so it must keep its state in the players alone.
    Declaring a name again replaces it.

    Attributes of the game:
        sides: Each side's players: player1's side first, or in the order of the `seats` table. A player has a `name`,
            a `rating`, and the other keys of `start`.
        score: 1, 0.5 or 0 for the first of those sides.
        places: Each side's place, from 1. In a draw they are equal.
        row, at, settings: As for `movement`.

    Args:
        name: As for `movement`.
        start: A newcomer's `rating`, and any further state. A column of the `players` table with a key's name gives
            opening values. Standings show the keys that hold numbers, but for those that begin with `_`.

    Returns:
        A decorator, which leaves the function as it is.

    Example:
        >>> @la.rating("ten_a_win", start={"rating": 100.0})
        ... def ten_a_win(game):
        ...     [a], [b] = game.sides
        ...     a.rating, b.rating = a.rating + 10 * game.score, b.rating + 10 * (1 - game.score)
        >>> games = pl.DataFrame({"winner": ["ann", "ann"], "loser": ["bo", "cy"]})
        >>> la.replay(la.load(games), {"movement": "ten_a_win"}).standings()["rating"].to_list()
        [120.0, 100.0, 100.0]
    """
    state = dict(start) if isinstance(start, Mapping) else {} if start is None else {"rating": None}
    first = state.get("rating", 0)
    if not (isinstance(first, int | float) and math.isfinite(first)):
        raise LadderError(f"rating {name!r}: give start as a dict with a number, such as {{'rating': 1000.0}}.")
    for key in state:
        if not (isinstance(key, str) and key.isidentifier()) or keyword.iskeyword(key) or key == "name":
            raise LadderError(f"rating {name!r}: {key!r} cannot be a key of start. Use a word such as 'deviation'.")
    return _declaring(name, "rating", state)


def _declaring(
    name: str, ranks_by: Literal["rung", "rating"], start: Mapping[str, object]
) -> Callable[[_Function], _Function]:
    if not isinstance(name, str) or not name or name != name.strip():
        raise LadderError('give the function a name for rule sets to use, as in @la.movement("take_half").')
    if name in MOVEMENTS and not MOVEMENTS[name].is_users:
        raise LadderError(f"there is already a movement named {name}. Give yours another name.")

    def declare(function: _Function) -> _Function:
        about = " ".join((inspect.getdoc(function) or "").partition("\n\n")[0].split())
        sentence = f"Players are {'moved' if ranks_by == 'rung' else 'rated'} by your own function {name}. {about}"
        sentence = sentence.strip().replace("{", "{{").replace("}", "}}")
        MOVEMENTS[name] = Movement(ranks_by, function, sentence, in_python=True, start=start, is_users=True)
        return function

    return declare
