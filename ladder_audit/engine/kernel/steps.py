"""The replay's main loop: it takes each ladder's steps and midnights in order of time."""

import math

from ladder_audit.engine.kernel.challenges import end_unplayed, make_challenge
from ladder_audit.engine.kernel.daily import daily_check, drop_idle
from ladder_audit.engine.kernel.games import end_game, start_game
from ladder_audit.engine.kernel.machine import (
    ANSWER,
    BY_ADMIN,
    BY_JOIN,
    BY_LEAVE,
    BY_OPENING,
    BY_RULING,
    BY_VACATION,
    DELINQUENCIES,
    END,
    ENDED,
    ISSUE,
    JOIN,
    LADDER,
    LAPSE,
    LEAVE,
    MIDNIGHT,
    MONTH_END,
    MOVE_TO,
    MOVES,
    NOW,
    OLDEST_ACTIVITY,
    OPENED,
    OPPONENTS,
    PENALTY,
    PLAY,
    SKIP,
    START,
    STARTED,
    STEP,
    TABLE,
    UNUSED_SUM,
    Machine,
    Movers,
)
from ladder_audit.engine.kernel.players import enter, introduce, move_to, remove
from ladder_audit.engine.kernel.published import apply_table
from ladder_audit.engine.kernel.rungs import clear, rank_of
from ladder_audit.engine.ticks import FOREVER, NEVER

_AHEAD = 32  # steps whose games are read ahead together


def run(m: Machine, stop_ladder: int, budget: int, most_moves: int, most_delinquencies: int, movers: Movers) -> None:
    """Replay up to `stop_ladder`.

    Returns early, and can be called again, after about `budget` steps or with more than the most rows of either kind.
    """
    given, cursor = m.given, m.state.cursor
    while cursor[LADDER] < stop_ladder and budget > 0:
        if cursor[MOVES] > most_moves or cursor[DELINQUENCIES] > most_delinquencies:
            return
        ladder, step = cursor[LADDER], cursor[STEP]
        budget -= 1
        if not cursor[OPENED]:
            _open_ladder(m, ladder)
            continue
        more_steps = step < given.stop_step[ladder]
        until = min(given.step_at[step], given.clock_end[ladder]) if more_steps else given.clock_end[ladder]
        if m.rules.midnights[cursor[MIDNIGHT]] <= until:
            cursor[NOW] = m.rules.midnights[cursor[MIDNIGHT]]
            daily_check(m)
            cursor[MIDNIGHT] += 1
            budget -= m.rungs.size[0] // 16
        elif more_steps:
            budget -= _take_steps(m, movers, min(given.stop_step[ladder], step + budget + 1), most_moves) - 1
        else:
            clear(m.rungs)
            cursor[LADDER], cursor[OPENED] = ladder + 1, 0
            m.record.first_move[ladder + 1] = cursor[MOVES]


def _take_steps(m: Machine, movers: Movers, stop: int, most_moves: int) -> int:
    """At least one, and then more until `stop`, a midnight or the end of the room. Returns how many."""
    given, cursor = m.given, m.state.cursor
    first, midnight = cursor[STEP], m.rules.midnights[cursor[MIDNIGHT]]
    for step in range(first, stop):
        if step > first and (given.step_at[step] >= midnight or cursor[MOVES] > most_moves):
            break
        if given.scattered and step % _AHEAD == 0:
            _read_ahead(m, step, min(step + _AHEAD, stop))
        cursor[NOW] = given.step_at[step]
        _take_step(m, movers, given.step_kind[step], given.step_row[step])
        cursor[STEP] = step + 1
    return cursor[STEP] - first


def _read_ahead(m: Machine, first: int, stop: int) -> None:
    """Bring games into the processor's cache together. Otherwise each step waits for memory a dozen times in turn."""
    given, record, total = m.given, m.record, 0
    for step in range(first, stop):
        if END <= given.step_kind[step] <= PLAY:
            game = given.step_row[step]
            seat = 2 * game  # right for singles, and needs no wait for `seats_from`
            total += given.seats_from[game] + given.flags[game] + given.outcome[game] + given.challenging_team[game]
            total += record.status[game] + record.end_step[game] + record.ladder_size[game]
            total += record.challenger_open[game] + record.defender_open[game]
            total += given.seat_player[seat] + given.seat_team[seat]
            total += record.rung_at_start[seat] + record.rung_at_end[seat]
    m.state.cursor[UNUSED_SUM] = total  # or the compiler would drop the reading


def _open_ladder(m: Machine, ladder: int) -> None:
    given, state, cursor = m.given, m.state, m.state.cursor
    cursor[OPENED], cursor[STEP], cursor[NOW] = 1, given.first_step[ladder], given.opens_at[ladder]
    cursor[OPPONENTS] = cursor[OLDEST_ACTIVITY] = FOREVER
    low, high = 0, m.rules.midnight_count
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if m.rules.midnights[middle] > given.clock_start[ladder] else (middle + 1, high)
    cursor[MIDNIGHT] = low
    for row in range(given.opening_from[ladder], given.opening_from[ladder + 1]):
        player = given.opening_player[row]
        introduce(m, player)
        state.played[player] = given.opening_games[row]
        if not math.isnan(given.opening_rating[row]):
            state.rating[player] = given.opening_rating[row]
        if given.opening_enters[row]:
            enter(m, player, BY_OPENING, -1)
            state.active_at[player], state.free_challenges[player] = given.clock_start[ladder], 0
            state.idle_since[player] = given.clock_start[ladder] if m.rules.idle_period else NEVER  # all that month


def _take_step(m: Machine, movers: Movers, kind: int, row: int) -> None:
    if ANSWER <= kind <= LAPSE:
        row = m.given.challenge_game[row]
        if not end_unplayed(m, kind, row):
            return
        kind = PLAY  # a refusal's forfeit happens now, even if the log has it as a game at a later time
    if END <= kind <= PLAY:
        if kind != END and not m.record.status[row] & STARTED:
            start_game(m, row)
        if kind != START and not m.record.status[row] & ENDED:
            end_game(m, movers, row)
    elif kind == ISSUE:
        make_challenge(m, row)
    elif kind == TABLE:
        if m.given.table_action[row] != SKIP:
            apply_table(m, row)
    elif kind == MONTH_END:
        if m.state.cursor[NOW] <= m.given.clock_end[m.state.cursor[LADDER]]:
            drop_idle(m, m.given.month_start[row])
    else:
        _apply_event(m, kind, row)


def _apply_event(m: Machine, kind: int, event: int) -> None:
    player = m.given.event_player[event]
    if kind == JOIN:
        if not m.rules.ranked_on_first_win:
            enter(m, player, BY_JOIN, -1)
        elif m.rungs.slot_of[player] < 0:
            m.state.active_at[player] = NEVER  # a newcomer again
    elif kind == MOVE_TO:
        enter(m, player, BY_ADMIN, -1)
        if m.rules.moves_by_rung:
            move_to(m, player, m.given.event_rung[event], BY_ADMIN, -1)
    elif kind == PENALTY:
        if m.given.event_rung[event] <= 0:
            remove(m, player, BY_RULING, -1)
        elif m.rules.moves_by_rung and rank_of(m.rungs, player):
            move_to(m, player, rank_of(m.rungs, player) + m.given.event_rung[event], BY_RULING, -1)
    else:
        remove(m, player, BY_LEAVE if kind == LEAVE else BY_VACATION, -1)
