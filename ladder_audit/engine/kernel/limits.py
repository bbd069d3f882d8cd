"""Whether a challenge keeps to the built-in limits.

The checks state these limits too, but they run after the replay, which must know at once whether a refusal is a loss.
`tests/checks/challenges/test_agreement.py` holds the two equal.
"""

import math

from ladder_audit.engine.kernel.machine import COUNTS, ENDED, NOW, OFF_LADDER, STARTED, VOIDED, Machine
from ladder_audit.engine.kernel.players import standing_on_entry


def is_legal(m: Machine, challenge: int) -> bool:
    rules, state = m.rules, m.state
    challenger, defender = m.given.challenger[challenge], m.given.defender[challenge]
    if 0 < rules.challenge_cap <= state.open_challenges[challenger]:
        return False
    if 0 < rules.accept_cap <= state.open_defenses[defender]:
        return False
    own, their = standing_on_entry(m, challenger), standing_on_entry(m, defender)
    size = m.rungs.size[0] + (m.rungs.slot_of[challenger] < 0)
    if own and their and not _in_range(m, own, their, size):
        return False
    near_the_top = not rules.rematch_top or 0 < own <= rules.rematch_top or 0 < their <= rules.rematch_top
    return _pair_may_meet(m, challenge, near_the_top)


def _in_range(m: Machine, own: int, their: int, size: int) -> bool:
    edge, targets = m.rules.edge_challengers, m.rules.edge_targets
    if edge and ((own <= edge and their <= targets) or (own > size - edge and their > size - targets)):
        return True
    if m.rules.pyramid:
        return 0 <= own - their < math.ceil((math.sqrt(8 * own + 1) - 1) / 2) or (own == 3 and their == 1)
    return not m.rules.reach or abs(own - their) <= max(m.rules.reach, int(own * m.rules.range_share + 1e-9))


def _pair_may_meet(m: Machine, challenge: int, limits_rematches: bool) -> bool:
    """By the two players' earlier games against each other."""
    given, record, rules, now = m.given, m.record, m.rules, m.state.cursor[NOW]
    still_open, last_ended = 0, -1
    meeting = given.challenge_meeting[challenge]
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
    if last_ended >= 0 and _must_wait(m, given.challenger[challenge], given.meeting_game[last_ended]):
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
