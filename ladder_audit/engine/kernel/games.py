"""What the replay does when a game starts, and when it ends."""

from ladder_audit.engine.kernel.challenges import (
    close_challenge,
    is_just_below,
    judge_challenge,
    make_challenge,
    open_challenge,
)
from ladder_audit.engine.kernel.daily import note_defenses
from ladder_audit.engine.kernel.limits import note_pairing
from ladder_audit.engine.kernel.machine import (
    ADJACENT,
    BY_ENTRY,
    BY_TIMEOUT,
    COUNTS,
    DRAWN,
    ENDED,
    JUDGED,
    NOW,
    OFF_LADDER,
    PENDING,
    PLAIN_LOSS,
    REMATCH_ALLOWED,
    REMOVES,
    STARTED,
    STEP,
    TIMED_OUT,
    UNCOUNTED,
    VOIDED,
    VOIDS,
    Machine,
    Movers,
)
from ladder_audit.engine.kernel.movement import apply_movement
from ladder_audit.engine.kernel.players import enter, has_left, introduce, remove, standing
from ladder_audit.engine.kernel.ratings import apply_ratings
from ladder_audit.engine.kernel.sides import count_sides, has_won
from ladder_audit.engine.ticks import NEVER


def start_game(m: Machine, game: int) -> None:
    given, record = m.given, m.record
    if given.flags[game] & OFF_LADDER:
        record.status[game] = STARTED
        return
    if m.rules.has_challenges and given.challenge_of[game] >= 0:
        make_challenge(m, given.challenge_of[game])  # unless it came earlier
    first, stop = given.seats_from[game], given.seats_from[game + 1]
    only_joins_return = not m.rules.returns_at_end and record.status[game] & PENDING
    for seat in range(first, stop):
        if m.rules.ranked_on_first_win or (only_joins_return and has_left(m, given.seat_player[seat])):
            introduce(m, given.seat_player[seat])
        else:
            enter(m, given.seat_player[seat], BY_ENTRY, game)
    if m.rules.notes_rungs:
        for seat in range(first, stop):
            record.rung_at_start[seat] = standing(m, given.seat_player[seat])
    record.ladder_size[game] = m.rungs.size[0]
    if m.rules.judges_games and not record.challenge_status[game] & JUDGED:
        judge_challenge(m, game, given.meeting_before[given.meetings_from[game]], m.state.cursor[NOW])
    status = STARTED
    is_rematch = m.rules.rematch_wait and _is_rematch(m, game) and not given.flags[game] & REMATCH_ALLOWED
    if not is_rematch and given.outcome[game] != VOIDED and not given.flags[game] & UNCOUNTED:
        status |= COUNTS
        _note_activity(m, game)
    if m.rules.finds_adjacent:
        one, other = given.seat_player[first], given.seat_player[first + 1]
        if is_just_below(m, one, other) or is_just_below(m, other, one):
            status |= ADJACENT
    record.status[game] |= status
    if m.rules.counts_open_games:
        open_challenge(m, game)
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
        close_challenge(m, game)
        _count_open(m, game, -1)
    on_timeout = _timeout_rule(m, game) if given.flags[game] & TIMED_OUT else PLAIN_LOSS
    if on_timeout == VOIDS:
        record.status[game] &= ~COUNTS
    first, stop = given.seats_from[game], given.seats_from[game + 1]
    counts = record.status[game] & COUNTS
    all_there = True
    for seat in range(first, stop):
        if not rules.returns_at_end and has_left(m, given.seat_player[seat]):
            all_there = False
        elif counts and (not rules.ranked_on_first_win or has_won(m, game, seat)):
            enter(m, given.seat_player[seat], BY_ENTRY, game)
    if rules.notes_rungs:
        for seat in range(first, stop):
            record.rung_at_end[seat] = standing(m, given.seat_player[seat])
    if not counts:
        return
    _note_activity(m, game)
    if rules.notes_results:
        _note_result(m, game)
    if rules.defenses:
        note_defenses(m, game)
    if rules.moves_by_rung and all_there:
        apply_movement(m, movers, game, on_timeout)
    if rules.rated:
        apply_ratings(m, movers, game)
    if on_timeout == REMOVES and all_there:
        for seat in range(first, stop):
            if not has_won(m, game, seat):
                remove(m, given.seat_player[seat], BY_TIMEOUT, game)


def _timeout_rule(m: Machine, game: int) -> int:
    """For a game that ended in a timeout. With more than two sides, the log does not say whose it was."""
    outcome, challenging = m.given.outcome[game], m.given.challenging_team[game]
    if outcome == DRAWN:
        return PLAIN_LOSS
    if count_sides(m, game) > 2:
        return VOIDS if m.rules.on_timeout == VOIDS else PLAIN_LOSS
    return m.rules.on_challenger_timeout if challenging >= 0 and challenging != outcome else m.rules.on_timeout


def _note_result(m: Machine, game: int) -> None:
    """What the idle drops, and the limits that go by a player's last results, need of a game that counts."""
    given, state, now = m.given, m.state, m.state.cursor[NOW]
    for seat in range(given.seats_from[game], given.seats_from[game + 1]):
        player, won = given.seat_player[seat], has_won(m, game, seat)
        state.last_game[player], state.idle_drops[player] = game, 0
        state.finished_at[player] = state.idle_since[player] = now
        if won:
            state.won_at[player] = now
        elif given.outcome[game] != DRAWN:
            state.lost_at[player] = now
        if given.seat_team[seat] == given.challenging_team[game]:
            state.climbed_at[player] = now if won else state.climbed_at[player]
        elif given.challenging_team[game] >= 0:
            state.climbed_at[player] = NEVER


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
    for seat in range(m.given.seats_from[game], m.given.seats_from[game + 1]):
        m.state.open_games[m.given.seat_player[seat]] += change
