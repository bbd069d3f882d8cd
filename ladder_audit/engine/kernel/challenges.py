"""The life of a challenge: it is made and judged, is pending, and is closed. Each is known by its game's number."""

from ladder_audit.engine.kernel.absences import is_away
from ladder_audit.engine.kernel.limits import is_legal
from ladder_audit.engine.kernel.machine import (
    BOUND,
    BY_ENTRY,
    CLOSED,
    COMPULSORY,
    DEFENDER_IDLE,
    EXPIRE,
    EXPIRED,
    FROM_JUST_BELOW,
    JUDGED,
    LADDER,
    LAPSE,
    LEGAL,
    NOW,
    OFF_LADDER,
    PENDING,
    STEP,
    Machine,
)
from ladder_audit.engine.kernel.players import enter, has_left, introduce, standing
from ladder_audit.engine.kernel.rungs import player_at, rank_of
from ladder_audit.engine.kernel.sides import challenger_of, defender_of
from ladder_audit.engine.ticks import NEVER


def is_just_below(m: Machine, lower: int, higher: int) -> bool:
    """Absent players between the two are skipped."""
    top, bottom = rank_of(m.rungs, higher), rank_of(m.rungs, lower)
    if not 0 < top < bottom:
        return False
    rung = top + 1
    while rung < bottom and is_away(m, player_at(m.rungs, rung), m.state.cursor[NOW]):
        rung += 1
    return rung == bottom


def make_challenge(m: Machine, challenge: int) -> None:
    """One that the log has. Being challenged brings on a newcomer, but not a player who has left."""
    game = m.given.challenge_game[challenge]
    if m.record.challenge_status[game] & JUDGED or m.given.flags[game] & OFF_LADDER:
        return
    challenger, defender = challenger_of(m, game), defender_of(m, game)
    introduce(m, challenger)
    introduce(m, defender)
    if m.rules.timed_challenges and not m.rules.ranked_on_first_win:
        enter(m, challenger, BY_ENTRY, game)
        if not has_left(m, defender):
            enter(m, defender, BY_ENTRY, game)
    judge_challenge(m, game, m.given.challenge_meeting[challenge], m.given.answered_at[challenge])
    if m.rules.timed_challenges:
        open_challenge(m, game)


def judge_challenge(m: Machine, game: int, last_meeting: int, answered: int) -> None:
    rules, record, now = m.rules, m.record, m.state.cursor[NOW]
    challenger, defender = challenger_of(m, game), defender_of(m, game)
    status = FROM_JUST_BELOW if is_just_below(m, challenger, defender) else 0
    if not m.state.open_games[defender]:
        status |= DEFENDER_IDLE
    is_due = status != 0 or rules.must_accept
    is_excused = is_away(m, defender, now + rules.answer_within if answered == NEVER else max(answered, now))
    if is_legal(m, challenger, defender, last_meeting):
        status |= LEGAL
        if not has_left(m, defender):
            if is_due and not is_excused:
                status |= COMPULSORY | BOUND
            elif not rules.compulsory_challenges and not (is_excused and rules.absence_protects):
                status |= BOUND
    record.challenge_status[game] = status | JUDGED
    record.challenger_rung[game], record.defender_rung[game] = standing(m, challenger), standing(m, defender)
    record.challenge_size[game] = m.rungs.size[0]


def open_challenge(m: Machine, game: int) -> None:
    if not m.record.status[game] & (PENDING | CLOSED):
        m.record.status[game] |= PENDING
        _count_pending(m, game, 1)
        if m.rules.has_challenges or m.rules.judges_games:
            challenger = challenger_of(m, game)
            m.state.challenge_before[game] = m.state.last_challenge[challenger]
            m.state.last_challenge[challenger] = game
            m.state.free_challenges[challenger] -= m.given.challenging_team[game] >= 0


def close_challenge(m: Machine, game: int) -> None:
    if m.record.status[game] & PENDING:
        m.record.status[game] ^= PENDING | CLOSED
        _count_pending(m, game, -1)
        if m.rules.has_challenges:
            m.record.closed_step[game] = m.state.cursor[STEP]


def end_unplayed(m: Machine, kind: int, game: int) -> bool:
    """Close a challenge at a step of the kind ANSWER, EXPIRE or LAPSE. Returns whether the defender forfeits."""
    record, cursor = m.record, m.state.cursor
    if record.status[game] & CLOSED or (kind == EXPIRE and cursor[NOW] > m.given.clock_end[cursor[LADDER]]):
        return False
    close_challenge(m, game)
    if kind == EXPIRE:
        record.challenge_status[game] |= EXPIRED
        both_there = not has_left(m, challenger_of(m, game)) and not has_left(m, defender_of(m, game))
        return bool(m.rules.expiry_forfeits and record.challenge_status[game] & BOUND and both_there)
    return bool(kind != LAPSE and m.rules.decline_forfeits and record.challenge_status[game] & COMPULSORY)


def _count_pending(m: Machine, game: int, change: int) -> None:
    """Done here because the same counts take ten times the whole replay as window queries."""
    given, state, record = m.given, m.state, m.record
    for seat in range(given.seats_from[game], given.seats_from[game + 1]):
        player = given.seat_player[seat]
        introduce(m, player)
        state.pending[player] += change
        if given.seat_team[seat] == given.challenging_team[game]:
            if change > 0:
                record.challenger_open[game] = max(record.challenger_open[game], state.open_challenges[player])
            state.open_challenges[player] += change
        elif given.challenging_team[game] >= 0:
            if change > 0:
                record.defender_open[game] = max(record.defender_open[game], state.open_defenses[player])
            state.open_defenses[player] += change
