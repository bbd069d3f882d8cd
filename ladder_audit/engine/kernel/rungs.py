"""The order of one ladder, kept so that finding or moving a player is quick (a tiered vector).

Rungs are cut into blocks, and each block is a ring that can be turned. A lookup either way is constant time. A move
shifts players one by one only in the blocks at its two ends, and turns each block between by one place.
"""

from ladder_audit.engine.kernel.machine import Rungs


def _slot(rungs: Rungs, place: int) -> int:
    mask = (1 << rungs.block_bits) - 1
    return (place & ~mask) | ((place + rungs.turn[place >> rungs.block_bits]) & mask)


def rank_of(rungs: Rungs, player: int) -> int:
    """0 for a player who is off the ladder."""
    slot, mask = rungs.slot_of[player], (1 << rungs.block_bits) - 1
    if slot < 0:
        return 0
    return ((slot & ~mask) | ((slot - rungs.turn[slot >> rungs.block_bits]) & mask)) + 1


def player_at(rungs: Rungs, rung: int) -> int:
    return rungs.player_in[_slot(rungs, rung - 1)]


def move(rungs: Rungs, player: int, source: int, target: int) -> None:
    """Take a player from one rung to another, shifting those between. Rung 0 is off the ladder."""
    if source == 0:
        rungs.size[0] += 1
    gap = (source if source else rungs.size[0]) - 1
    goal = (target if target else rungs.size[0]) - 1
    mask = (1 << rungs.block_bits) - 1
    way = 1 if goal > gap else -1
    slot = _slot(rungs, gap)
    while gap != goal:
        if gap & mask == (0 if way > 0 else mask) and abs(goal - gap) > mask:
            # The gap keeps its slot, which the turn brings to the block's other end.
            rungs.turn[gap >> rungs.block_bits] = (rungs.turn[gap >> rungs.block_bits] + way) & mask
            gap += way * mask
        gap += way
        free, slot = slot, _slot(rungs, gap)
        shifted = rungs.player_in[free] = rungs.player_in[slot]
        rungs.slot_of[shifted] = free
    if target:
        rungs.player_in[slot], rungs.slot_of[player] = player, slot
    else:
        rungs.slot_of[player] = -1
        rungs.size[0] -= 1


def clear(rungs: Rungs) -> None:
    for rung in range(1, rungs.size[0] + 1):
        rungs.slot_of[player_at(rungs, rung)] = -1
    rungs.size[0] = 0
