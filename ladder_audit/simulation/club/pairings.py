"""Pairs the players at a simulated club night, from the top down, avoiding pairs that may not meet."""

from collections.abc import Sequence

Board = tuple[str, str]


def pair_off(players: Sequence[str], excluded: Sequence[frozenset[str]]) -> list[Board]:
    """Each of an even number takes the next whom they may meet. If none fit, the first exclusions give way."""
    attempts = (_search(tuple(players), set(excluded[dropped:]), set()) for dropped in range(len(excluded) + 1))
    return next(boards for boards in attempts if boards is not None)


def _search(rest: tuple[str, ...], excluded: set[frozenset[str]], failed: set[tuple[str, ...]]) -> list[Board] | None:
    if not rest:
        return []
    for partner in rest[1:] if rest not in failed else ():
        if frozenset((rest[0], partner)) not in excluded:
            boards = _search(tuple(player for player in rest[1:] if player != partner), excluded, failed)
            if boards is not None:
                return [(rest[0], partner), *boards]
    failed.add(rest)
    return None
