"""Reading the past back from the ledger."""

from ladder_audit.engine.kernel.machine import Ints, Ledger, Rungs
from ladder_audit.engine.kernel.rungs import clear, move, player_at, rank_of


def orders(
    ledger: Ledger, rungs: Rungs, saved: Ints, saved_from: Ints, first: Ints, stop: Ints, order: Ints, sizes: Ints
) -> None:
    """For each ladder, start from its saved order, apply moves `first` to `stop`, and append the result to `order`."""
    written = 0
    for ladder in range(len(first)):
        for row in range(saved_from[ladder], saved_from[ladder + 1]):
            move(rungs, saved[row], 0, rungs.size[0] + 1)
        for row in range(first[ladder], stop[ladder]):
            move(rungs, ledger.player[row], ledger.source[row], ledger.target[row])
        sizes[ladder] = rungs.size[0]
        for rung in range(1, rungs.size[0] + 1):
            order[written] = player_at(rungs, rung)
            written += 1
        clear(rungs)


def rungs_after(ledger: Ledger, rungs: Rungs, first: Ints, stop: Ints, players: Ints, found: Ints, sizes: Ints) -> None:
    """Each player's rung after moves `first` to `stop`. The questions come in ledger order."""
    row, opened = 0, -1
    for question in range(len(players)):
        if first[question] != opened:
            clear(rungs)
            row = opened = first[question]
        while row < stop[question]:
            move(rungs, ledger.player[row], ledger.source[row], ledger.target[row])
            row += 1
        found[question], sizes[question] = rank_of(rungs, players[question]), rungs.size[0]


def follow(ledger: Ledger, player: int, first: int, stop: int, rows: Ints, rungs: Ints) -> int:
    """List each move that changed a player's rung, theirs or another's, with the new rung. Returns how many."""
    rung = changes = 0
    for row in range(first, stop):
        source, target, new = ledger.source[row], ledger.target[row], rung
        if ledger.player[row] == player:
            new = target
        elif rung and source:
            new += (0 < target <= rung < source) - (source < rung and (target == 0 or rung <= target))
        if new != rung:
            rows[changes], rungs[changes] = row, new
            rung, changes = new, changes + 1
    return changes
