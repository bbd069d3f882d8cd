"""Dividing a log's ladders into batches that fit in memory."""

import ctypes
import gc
import sys
from collections.abc import Mapping, Sequence

from pydantic import ByteSize, TypeAdapter, ValidationError

from ladder_audit import text
from ladder_audit.errors import LadderError

# Measured, and rounded up. `benchmarks/speed.py limit` shows whether they still hold.
PROGRAM = 750 * 10**6  # the libraries, the compiled kernel, DuckDB's cache, and what reading a batch leaves behind
_PER_PLAYER = 1_000
PER_GAME, _PER_OTHER_ROW = 600, 400
# For an executor: enough batches to keep several workers busy, and none too large for a small one.
_PIECES, _LARGEST = 16, 10**9


def in_bytes(limit: int | str) -> int:
    try:
        size = int(TypeAdapter(ByteSize).validate_python(limit))
    except ValidationError:
        size = 0
    if size < 1_000:  # most likely a number with its unit left off
        raise LadderError(f"the memory limit {limit!r} is not a size. Write it as 500MB, 2GB or 1.5GiB.")
    return size


def divide(
    ladders: Sequence[str],
    rows: Mapping[str, Mapping[str | None, int]],
    players: int,
    limit: int | None,
    *,
    spread: bool,
) -> tuple[list[list[str]], list[str]]:
    """Runs of neighboring ladders, so that results come back in order, and warnings if the limit cannot be kept."""

    def cost(ladder: str | None) -> int:
        others = sum(counts.get(ladder, 0) for name, counts in rows.items() if name != "games")
        return rows["games"].get(ladder, 0) * PER_GAME + others * _PER_OTHER_ROW

    costs, fixed = {ladder: cost(ladder) for ladder in ladders}, PROGRAM + players * _PER_PLAYER + cost(None)
    # A limit that the program alone breaks still asks for small batches.
    room = max(limit - fixed, limit // 10) if limit else _LARGEST
    if spread:
        room = min(room, sum(costs.values()) // _PIECES)
    batches: list[list[str]] = []
    used = games = 0
    for ladder, own in costs.items():
        own_games = rows["games"].get(ladder, 0)
        if not batches or (used + own > room and games and own_games):  # a replay needs a game
            batches.append([])
            used = games = 0
        batches[-1].append(ladder)
        used, games = used + own, games + own_games
    largest = max(costs, key=costs.__getitem__)
    if not limit or fixed + costs[largest] <= limit:
        return batches, []
    return batches, [
        f"the memory limit of {_readable(limit)} may not be kept: a ladder is never split, and {largest!r}, with "
        f"{text.count(rows['games'].get(largest, 0), 'game')}, needs about {_readable(fixed + costs[largest])} in all"
    ]


def give_back_memory() -> None:
    """After a batch. A history and its cached views refer to each other, and glibc keeps what each thread has freed."""
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _readable(size: int) -> str:
    return ByteSize(size).human_readable(decimal=True)
