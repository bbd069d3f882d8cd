"""Whether a challenge had to be accepted."""

from ladder_audit.engine.kernel.limits import is_legal
from ladder_audit.engine.kernel.machine import (
    COMPULSORY,
    DEFENDER_IDLE,
    FROM_JUST_BELOW,
    LADDER,
    LEGAL,
    NOW,
    Machine,
)
from ladder_audit.engine.kernel.players import introduce, standing
from ladder_audit.engine.kernel.rungs import player_at, rank_of
from ladder_audit.engine.ticks import NEVER


def _is_away(m: Machine, player: int, until: int) -> bool:
    """At any time from now to `until`."""
    given, cursor = m.given, m.state.cursor
    for row in range(given.absences_from[player], given.absences_from[player + 1]):
        if (
            given.absence_ladder[row] == cursor[LADDER]
            and given.absence_start[row] <= until
            and max(given.absence_start[row], cursor[NOW]) < given.absence_end[row]
        ):
            return True
    return False


def is_just_below(m: Machine, lower: int, higher: int) -> bool:
    """Absent players between the two are skipped."""
    top, bottom = rank_of(m.rungs, higher), rank_of(m.rungs, lower)
    if not 0 < top < bottom:
        return False
    rung = top + 1
    while rung < bottom and _is_away(m, player_at(m.rungs, rung), m.state.cursor[NOW]):
        rung += 1
    return rung == bottom


def judge_challenge(m: Machine, challenge: int) -> None:
    challenger, defender = m.given.challenger[challenge], m.given.defender[challenge]
    now, answered = m.state.cursor[NOW], m.given.answered_at[challenge]
    introduce(m, challenger)
    introduce(m, defender)
    status = FROM_JUST_BELOW if is_just_below(m, challenger, defender) else 0
    if not m.state.open_games[defender]:
        status |= DEFENDER_IDLE
    has_left = m.rungs.slot_of[defender] < 0 and m.state.active_at[defender] != NEVER
    is_excused = _is_away(m, defender, now + m.rules.answer_within if answered == NEVER else max(answered, now))
    is_blocked = m.rules.vacation_blocks_challenges and (_is_away(m, challenger, now) or _is_away(m, defender, now))
    if not is_blocked and is_legal(m, challenge):
        status |= LEGAL | COMPULSORY if status and not (has_left or is_excused) else LEGAL
    m.record.challenge_status[challenge] = status
    m.record.challenger_rung[challenge] = standing(m, challenger)
    m.record.defender_rung[challenge] = standing(m, defender)
