"""Pair off a list of players from the top down, keeping some pairs apart. Plain Python, since a night is small."""

from collections.abc import Callable, Collection, Iterable, Sequence

Pair = frozenset[str]
Preference = Callable[[str, Sequence[str]], Iterable[str]]


def pair_in_order(
    players: Sequence[str], excluded: Collection[Pair], prefer: Preference = lambda _, others: others
) -> list[tuple[str, str]] | None:
    """The first player takes the first allowed partner who leaves the rest pairable. None if there is no way."""
    dead_ends: set[tuple[str, ...]] = set()

    def search(rest: tuple[str, ...]) -> list[tuple[str, str]] | None:
        if not rest:
            return []
        if rest in dead_ends or any(all(a == b or frozenset((a, b)) in excluded for b in rest) for a in rest):
            return None
        for partner in prefer(rest[0], rest[1:]):
            if frozenset((rest[0], partner)) not in excluded:
                found = search(tuple(player for player in rest[1:] if player != partner))
                if found is not None:
                    return [(rest[0], partner), *found]
        dead_ends.add(rest)
        return None

    return search(tuple(players))


def relax(players: Sequence[str], oldest_first: Sequence[Pair]) -> set[Pair]:
    """The exclusions that can be kept. The newest are kept first, so it is the oldest that give way."""
    among = [pair for pair in oldest_first if pair <= set(players)]
    if pair_in_order(players, set(among)) is not None:
        return set(among)
    kept: set[Pair] = set()
    for pair in reversed(among):
        if pair_in_order(players, kept | {pair}) is not None:
            kept.add(pair)
    return kept
