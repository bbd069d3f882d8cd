"""Whether a challenge keeps to the built-in limits.

The checks state these limits too, but they run after the replay, which must know at once what is a forfeit.
`tests/checks/challenges/test_agreement.py` holds the two equal.
"""

import math

from ladder_audit.engine.kernel.absences import is_away
from ladder_audit.engine.kernel.machine import COUNTS, ENDED, NOW, OFF_LADDER, PENDING, STARTED, VOIDED, Machine
from ladder_audit.engine.kernel.players import standing_on_entry
from ladder_audit.engine.kernel.sides import defender_of, opposes
from ladder_audit.rules.movements.arithmetic import look_up


def is_legal(m: Machine, challenger: int, defender: int, last_meeting: int) -> bool:
    rules, state, now = m.rules, m.state, m.state.cursor[NOW]
    own, their = standing_on_entry(m, challenger), standing_on_entry(m, defender)
    freed, unstarted = _pending_from(m, challenger, defender)
    near_the_top = not rules.rematch_top or 0 < own <= rules.rematch_top or 0 < their <= rules.rematch_top
    return not (
        (rules.vacation_blocks_challenges and (is_away(m, challenger, now) or is_away(m, defender, now)))
        or 0 < rules.challenge_cap <= state.open_challenges[challenger] - freed
        or (rules.accept_cap.rows > 0 and look_up(rules.accept_cap, their) <= state.open_defenses[defender])
        or 0 < rules.open_cap <= max(state.pending[challenger], state.pending[defender])
        or now < state.lost_at[challenger] + rules.loser_waits
        or now < state.climbed_at[challenger] + rules.defend_first
        or now < state.won_at[defender] + rules.winner_protected
        or (rules.no_repeat and _is_repeat(m, challenger, defender))
        or (own > 0 and their > 0 and not _in_range(m, challenger, own, their))
        or not _pair_may_meet(
            m, challenger, last_meeting, unstarted + _pending_from(m, defender, challenger)[1], near_the_top
        )
    )


def _pending_from(m: Machine, challenger: int, defender: int) -> tuple[int, int]:
    """Of a player's pending challenges: how many a vacation frees, and how many to this defender have no game yet."""
    game, left, freed, unstarted = m.state.last_challenge[challenger], m.state.open_challenges[challenger], 0, 0
    while game >= 0 and left > 0:
        if m.record.status[game] & PENDING:
            left -= 1
            if m.rules.vacation_frees_slot and m.given.challenging_team[game] >= 0:
                freed += is_away(m, defender_of(m, game), m.state.cursor[NOW])
            unstarted += defender_of(m, game) == defender and not m.record.status[game] & STARTED
        game = m.state.challenge_before[game]
    return freed, unstarted


def _is_repeat(m: Machine, challenger: int, defender: int) -> bool:
    return m.state.last_game[challenger] >= 0 and opposes(m, m.state.last_game[challenger], challenger, defender)


def _in_range(m: Machine, challenger: int, own: int, their: int) -> bool:
    rules, size = m.rules, m.rungs.size[0] + (m.rungs.slot_of[challenger] < 0)
    if their > own and rules.reach_down >= 0:
        return their - own <= rules.reach_down
    if their < own and m.state.free_challenges[challenger] > 0:
        return True
    edge, targets = rules.edge_challengers, rules.edge_targets
    if edge and ((own <= edge and their <= targets) or (own > size - edge and their > size - targets)):
        return True
    if rules.pyramid:
        return 0 <= own - their < math.ceil((math.sqrt(8 * own + 1) - 1) / 2) or (own == 3 and their == 1)
    if not rules.reach.rows:
        return True
    return abs(own - their) <= max(look_up(rules.reach, own), int(own * rules.range_share + 1e-9))


def _pair_may_meet(m: Machine, challenger: int, meeting: int, still_open: int, limits_rematches: bool) -> bool:
    """By the two players' earlier games against each other, from their last `meeting` back."""
    given, record, rules, now = m.given, m.record, m.rules, m.state.cursor[NOW]
    last_ended = -1
    while meeting >= 0:
        game = given.meeting_game[meeting]
        status = record.status[game]
        if limits_rematches and status & COUNTS and now - given.started_at[game] < rules.rematch_wait:
            return False
        if status & STARTED and game < given.logged_games and not given.flags[game] & OFF_LADDER:
            if rules.recent_opponents and given.outcome[game] != VOIDED and _is_recent(m, meeting):
                return False
            if not status & ENDED:
                still_open += 1
            elif last_ended < 0 or record.end_step[game] > record.end_step[given.meeting_game[last_ended]]:
                last_ended = meeting
        meeting = given.meeting_before[meeting]
    if last_ended >= 0 and _must_wait(m, challenger, given.meeting_game[last_ended]):
        return False
    return not 0 < rules.open_per_pair <= still_open


def _must_wait(m: Machine, challenger: int, game: int) -> bool:
    given = m.given
    if m.state.cursor[NOW] - given.step_at[m.record.end_step[game]] >= m.rules.rechallenge_wait:
        return False
    for seat in range(given.seats_from[game], given.seats_from[game + 1]):
        side = given.challenging_team[game]
        if given.seat_player[seat] == challenger and (side < 0 or side == given.seat_team[seat]):
            return True
    return m.rules.wait_binds_both


def _is_recent(m: Machine, meeting: int) -> bool:
    for seat in (m.given.meeting_seat[meeting], m.given.meeting_other_seat[meeting]):
        if m.state.paired[m.given.seat_player[seat]] - m.record.paired_before[seat] <= m.rules.recent_opponents:
            return True
    return False


def note_pairing(m: Machine, game: int) -> None:
    if game < m.given.logged_games and m.given.outcome[game] != VOIDED:
        for seat in range(m.given.seats_from[game], m.given.seats_from[game + 1]):
            m.record.paired_before[seat] = m.state.paired[m.given.seat_player[seat]]
            m.state.paired[m.given.seat_player[seat]] += 1
