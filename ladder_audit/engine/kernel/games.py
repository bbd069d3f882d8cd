"""What the replay does when a game starts, and when it ends."""

from ladder_audit.engine.kernel.challenges import is_just_below
from ladder_audit.engine.kernel.daily import note_defenses
from ladder_audit.engine.kernel.limits import note_pairing
from ladder_audit.engine.kernel.machine import (
    ADJACENT,
    BY_ENTRY,
    BY_TIMEOUT,
    COUNTS,
    DRAWN,
    ENDED,
    NOW,
    OFF_LADDER,
    REMATCH_ALLOWED,
    STARTED,
    STEP,
    TIMED_OUT,
    UNCOUNTED,
    VOIDED,
    Machine,
    Movers,
)
from ladder_audit.engine.kernel.movement import apply_movement
from ladder_audit.engine.kernel.players import enter, introduce, remove, standing
from ladder_audit.engine.kernel.ratings import apply_ratings
from ladder_audit.engine.kernel.sides import count_sides, has_won


def start_game(m: Machine, game: int) -> None:
    given, record = m.given, m.record
    if given.flags[game] & OFF_LADDER:
        record.status[game] = STARTED
        return
    first, stop = given.seats_from[game], given.seats_from[game + 1]
    for seat in range(first, stop):
        if m.rules.ranked_on_first_win:
            introduce(m, given.seat_player[seat])
        else:
            enter(m, given.seat_player[seat], BY_ENTRY, game)
    if m.rules.notes_rungs:
        for seat in range(first, stop):
            record.rung_at_start[seat] = standing(m, given.seat_player[seat])
    record.ladder_size[game] = m.rungs.size[0]
    status = STARTED
    is_rematch = m.rules.rematch_wait and _is_rematch(m, game) and not given.flags[game] & REMATCH_ALLOWED
    if not is_rematch and given.outcome[game] != VOIDED and not given.flags[game] & UNCOUNTED:
        status |= COUNTS
        _note_activity(m, game)
    if m.rules.finds_adjacent:
        one, other = given.seat_player[first], given.seat_player[first + 1]
        if is_just_below(m, one, other) or is_just_below(m, other, one):
            status |= ADJACENT
    record.status[game] = status
    if m.rules.counts_open_games:
        _count_open(m, game, 1)
        if m.rules.recent_opponents:
            note_pairing(m, game)


def end_game(m: Machine, movers: Movers, game: int) -> None:
    given, record, rules = m.given, m.record, m.rules
    record.status[game] |= ENDED
    record.end_step[game] = m.state.cursor[STEP]
    if given.flags[game] & OFF_LADDER:
        return
    if rules.counts_open_games:
        _count_open(m, game, -1)
    timed_out = given.flags[game] & TIMED_OUT and given.outcome[game] != DRAWN
    if timed_out and rules.timeout_voids:
        record.status[game] &= ~COUNTS
    first, stop = given.seats_from[game], given.seats_from[game + 1]
    counts = record.status[game] & COUNTS
    for seat in range(first, stop):
        if counts and (not rules.ranked_on_first_win or has_won(m, game, seat)):
            enter(m, given.seat_player[seat], BY_ENTRY, game)
    if rules.notes_rungs:
        for seat in range(first, stop):
            record.rung_at_end[seat] = standing(m, given.seat_player[seat])
    if not counts:
        return
    _note_activity(m, game)
    if rules.defenses:
        note_defenses(m, game)
    if m.rules.moves_by_rung:
        apply_movement(m, movers.move, game)
    if rules.rated:
        apply_ratings(m, movers.rate, game)
    if timed_out and rules.timeout_removes and count_sides(m, game) == 2:  # with more, the log does not say who
        for seat in range(first, stop):
            if not has_won(m, game, seat):
                remove(m, given.seat_player[seat], BY_TIMEOUT, game)


def _note_activity(m: Machine, game: int) -> None:
    if m.rules.inactivity:
        for seat in range(m.given.seats_from[game], m.given.seats_from[game + 1]):
            if m.rungs.slot_of[m.given.seat_player[seat]] >= 0:
                m.state.active_at[m.given.seat_player[seat]] = m.state.cursor[NOW]


def _is_rematch(m: Machine, game: int) -> bool:
    given, rungs, top = m.given, m.record.rung_at_start, m.rules.rematch_top
    for meeting in range(given.meetings_from[game], given.meetings_from[game + 1]):
        if top and not (
            0 < rungs[given.meeting_seat[meeting]] <= top or 0 < rungs[given.meeting_other_seat[meeting]] <= top
        ):
            continue
        before = given.meeting_before[meeting]
        while before >= 0 and given.started_at[given.meeting_game[before]] > m.state.cursor[NOW] - m.rules.rematch_wait:
            if m.record.status[given.meeting_game[before]] & COUNTS:
                m.record.rematch_of[game] = given.meeting_game[before] + 1
                return True
            before = given.meeting_before[before]
    return False


def _count_open(m: Machine, game: int, change: int) -> None:
    """Done here because the same counts take ten times the whole replay as window queries."""
    given, state, record = m.given, m.state, m.record
    for seat in range(given.seats_from[game], given.seats_from[game + 1]):
        player = given.seat_player[seat]
        state.open_games[player] += change
        if given.seat_team[seat] == given.challenging_team[game]:
            if change > 0:
                record.challenger_open[game] = max(record.challenger_open[game], state.open_challenges[player])
            state.open_challenges[player] += change
        elif given.challenging_team[game] >= 0:
            if change > 0:
                record.defender_open[game] = max(record.defender_open[game], state.open_defenses[player])
            state.open_defenses[player] += change
