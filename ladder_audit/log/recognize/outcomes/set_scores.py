"""Read a racket score of several sets, such as `7-6(5) 4-6 [10-8]`, `6/4 6/2` or `64 36 108`."""

import re
from collections.abc import Sequence

_SET = r"\d+[-/]\d+"
_TOKEN = re.compile(rf"[,;/ ]*(?:(?P<set>{_SET}|\d{{2,4}})|(?P<open>[(\[])(?:m?tb )?(?P<note>{_SET}|\d+)[)\]])")
_SHORTEST_SET = 6
_SHORTEST_TIE_BREAK = 10  # one that is played in place of a set
_Set = tuple[int, int]


def sets_in(text: str) -> list[_Set] | None:
    """None unless the text is two or more sets. A tie-break in brackets counts as one if it decides the match."""
    tokens = list(_TOKEN.finditer(text))
    if "".join(token[0] for token in tokens) != text or sum(bool(token["set"]) for token in tokens) < 2:
        return None
    read = [_games(token["set"]) for token in tokens if token["set"]]
    sets = [one for one in read if one]
    if len(sets) < len(read):
        return None
    last = tokens[-1]
    if not lead(sets) and (decider := _games(last["note"] or "")) and lead([decider]):
        # After 7-6, a score in round brackets is that set's own, unless the other player won it.
        is_own = tokens[-2]["set"] and last["open"] == "(" and abs(sets[-1][0] - sets[-1][1]) == 1
        if not is_own or (lead([decider]) != lead(sets[-1:]) and max(decider) >= _SHORTEST_TIE_BREAK):
            sets.append(decider)
    return sets


def lead(sets: Sequence[tuple[float, float]]) -> int:
    """How many more sets the first side won."""
    return sum((first > second) - (first < second) for first, second in sets)


def is_unfinished(sets: list[_Set]) -> bool:
    """The sets are level, or the last one stops short of full sets before it."""
    *earlier, last = sets
    is_tie_break = sorted(last) == [0, 1] and not lead(earlier)
    is_tennis = all(_is_full_set(max(one), min(one)) and max(one) <= 7 for one in earlier)
    # Squash may be played to 9, but one such score before a low one is as likely two legs of another game.
    are_full = is_tennis or min(map(max, earlier)) >= (9 if len(earlier) > 1 else 11)
    is_short = are_full and max(last) < _SHORTEST_SET and not is_tie_break
    return not lead(sets) or is_short or (are_full and last[0] == last[1])


def _games(written: str) -> _Set | None:
    """With no dash, only digits that can be a finished set, and in only one way."""
    if parts := re.fullmatch(r"(\d+)[-/](\d+)", written):
        return int(parts[1]), int(parts[2])
    splits = ((written[:cut], written[cut:]) for cut in (1, 2) if 0 < len(written) - cut <= 2)
    ways = [(int(first), int(second)) for first, second in splits if not re.search(r"\b0\d", f"{first} {second}")]
    ways = [way for way in ways if _is_full_set(max(way), min(way))]
    return ways[0] if len(ways) == 1 else None


def _is_full_set(won: int, lost: int) -> bool:
    return (won, lost) == (7, 6) or (won in (6, 10, 11) and lost <= won - 2) or (won > 6 and lost == won - 2)
