"""Loops that answer questions after a replay: past orders and rungs, and players' wins and losses."""

from typing import NamedTuple

from ladder_audit.engine.kernel.machine import (
    ANSWER,
    COUNTS,
    DRAWN,
    END,
    EXPIRE,
    PLAY,
    Ints,
    KernelInput,
    Ledger,
    Record,
    Rungs,
)
from ladder_audit.engine.kernel.rungs import clear, move, player_at, rank_of


class Tally(NamedTuple):
    """One row for each ladder and player."""

    rows: Ints  # one number: how many are in use
    row_of: Ints  # by player
    ladder: Ints
    player: Ints
    results: Ints  # wins, losses and draws
    last_seat: Ints


def orders(
    ledger: Ledger,
    rungs: Rungs,
    ladders: int,
    saved: Ints,
    saved_from: Ints,
    first: Ints,
    stop: Ints,
    order: Ints,
    sizes: Ints,
) -> None:
    """For each ladder, start from its saved order, apply moves `first` to `stop`, and append the result to `order`."""
    written = 0
    for ladder in range(ladders):
        for row in range(saved_from[ladder], saved_from[ladder + 1]):
            move(rungs, saved[row], 0, rungs.size[0] + 1)
        for row in range(first[ladder], stop[ladder]):
            move(rungs, ledger.player[row], ledger.source[row], ledger.target[row])
        sizes[ladder] = rungs.size[0]
        for rung in range(1, rungs.size[0] + 1):
            order[written] = player_at(rungs, rung)
            written += 1
        clear(rungs)


def rungs_at(
    ledger: Ledger,
    rungs: Rungs,
    first_move: Ints,
    questions: int,
    each: int,
    ladders: Ints,
    moments: Ints,
    players: Ints,
    found: Ints,
    sizes: Ints,
) -> None:
    """The rungs of `each` players after their ladder's moves up to a moment. Questions come by ladder, then by time."""
    row, opened = 0, -1
    for question in range(questions):
        if ladders[question] != opened:
            clear(rungs)
            opened = ladders[question]
            row = first_move[opened]
        while row < first_move[opened + 1] and ledger.at[row] <= moments[question]:
            move(rungs, ledger.player[row], ledger.source[row], ledger.target[row])
            row += 1
        sizes[question] = rungs.size[0]
        for asked in range(question * each, (question + 1) * each):
            found[asked] = rank_of(rungs, players[asked])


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


def tally(
    given: KernelInput,
    record: Record,
    has_seats: bool,
    behind: Ints,
    ladders: int,
    first: Ints,
    stop: Ints,
    sheet: Tally,
) -> None:
    """For each ladder, a row for every player with a counted result in steps `first` to `stop`.

    The first ladder carries on from any rows that the sheet has.
    `behind` marks the seats that lose a free-for-all whose first place is shared. It is read only if `has_seats`.
    """
    rows = sheet.rows[0]
    for ladder in range(ladders):
        own_rows = rows if ladder else 0
        for step in range(first[ladder], stop[ladder]):
            kind, game = given.step_kind[step], given.step_row[step]
            if ANSWER <= kind <= EXPIRE:
                game = given.challenge_game[game]
            elif kind != END and kind != PLAY:
                continue
            outcome = given.outcome[game]
            if record.end_step[game] != step or not record.status[game] & COUNTS or outcome > DRAWN:
                continue
            for seat in range(given.seats_from[game], given.seats_from[game + 1]):
                player = given.seat_player[seat]
                row = sheet.row_of[player]
                if row < own_rows:
                    row = sheet.row_of[player] = rows
                    sheet.ladder[row], sheet.player[row] = ladder, player
                    rows += 1
                drew = outcome == DRAWN and not (has_seats and behind[seat])
                sheet.results[3 * row + (2 if drew else outcome == DRAWN or given.seat_team[seat] != outcome)] += 1
                sheet.last_seat[row] = seat
    sheet.rows[0] = rows
