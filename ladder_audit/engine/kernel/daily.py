"""The midnight check: removals for inactivity, then drops for idleness, then demotions for too few defenses."""

from ladder_audit.engine.kernel.absences import paused_for
from ladder_audit.engine.kernel.machine import (
    BY_DEMOTION,
    BY_IDLENESS,
    BY_INACTIVITY,
    DEFENSES,
    DELINQUENCIES,
    MARK,
    MIDNIGHT,
    NOW,
    OLDEST_ACTIVITY,
    OPPONENTS,
    STEP,
    Machine,
)
from ladder_audit.engine.kernel.players import move_to, remove, standing
from ladder_audit.engine.kernel.rungs import player_at
from ladder_audit.engine.ticks import FOREVER, NEVER


def note_defenses(m: Machine, game: int) -> None:
    given, state, rungs = m.given, m.state, m.record.rung_at_start
    first, stop = given.seats_from[game], given.seats_from[game + 1]
    for seat in range(first, stop):
        player, opponents = given.seat_player[seat], 0
        for other in range(first, stop):
            if given.seat_team[other] == given.seat_team[seat]:
                continue
            opponents += 1
            if rungs[seat] and m.rules.defense_nearest <= rungs[other] - rungs[seat] <= m.rules.defense_farthest:
                row = state.cursor[DEFENSES]
                state.cursor[DEFENSES] = row + 1
                state.defense_opponent[row], state.defense_at[row] = given.seat_player[other], state.cursor[NOW]
                state.defense_before[row] = state.last_defense[player]
                state.last_defense[player] = row
        state.cursor[OPPONENTS] = min(state.cursor[OPPONENTS], opponents)


def daily_check(m: Machine) -> None:
    cursor = m.state.cursor
    if m.rules.inactivity and cursor[OLDEST_ACTIVITY] < cursor[NOW] - m.rules.inactivity:
        _remove_inactive(m)
    if m.rules.idle_period:
        drop_idle(m, NEVER)
    if m.rules.defenses:
        _demote_delinquent(m)


def _remove_inactive(m: Machine) -> None:
    oldest = FOREVER
    for rung in range(m.rungs.size[0], 0, -1):
        player = player_at(m.rungs, rung)
        since = m.state.active_at[player]
        if since + paused_for(m, player, since) < m.state.cursor[NOW] - m.rules.inactivity:
            remove(m, player, BY_INACTIVITY, -1)
        else:
            oldest = min(oldest, since)
    m.state.cursor[OLDEST_ACTIVITY] = oldest


def drop_idle(m: Machine, month_start: int) -> None:
    """At a midnight, or at the end of a month. Lowest first, and none passes another who is dropping."""
    state, floor = m.state, m.rungs.size[0]
    for rung in range(m.rungs.size[0], 0, -1):
        player = player_at(m.rungs, rung)
        since = state.idle_since[player]
        if m.rules.idle_period:
            periods = (state.cursor[NOW] - since - paused_for(m, player, since) - 1) // m.rules.idle_period
            drops, state.idle_drops[player] = periods > state.idle_drops[player], max(periods, 0)
        else:  # a game at the month's first instant is in it, and so is the whole of a stay that began then
            drops = since <= month_start > state.finished_at[player] and not paused_for(m, player, month_start)
        if drops:
            floor = min(rung + m.rules.idle_drop, floor)
            move_to(m, player, floor, BY_IDLENESS, -1)
            floor -= 1


def _demote_delinquent(m: Machine) -> None:
    """Lowest first: a drop then never changes the rung of someone who is yet to be judged."""
    rules, state, found, size = m.rules, m.state, m.delinquencies, m.rungs.size[0]
    opponents = rules.opponents_per_game or (state.cursor[OPPONENTS] if state.cursor[OPPONENTS] < FOREVER else 1)
    floor = size
    for rung in range(min(rules.defense_top, size), 0, -1):
        player = player_at(m.rungs, rung)
        unbroken = state.top_midnight[player] == state.cursor[MIDNIGHT] - 1
        state.top_streak[player] = state.top_streak[player] + 1 if unbroken else 1
        state.top_midnight[player] = state.cursor[MIDNIGHT]
        if state.top_streak[player] <= rules.defense_grace:
            continue
        within_reach = min(rules.defense_farthest, size - rung) - rules.defense_nearest + 1
        quota = min(rules.defenses * opponents, within_reach)
        defenses = _defenses(m, player, quota)
        if defenses >= quota:
            continue
        row = state.cursor[DELINQUENCIES]
        state.cursor[DELINQUENCIES] = row + 1
        found.at[row], found.step[row], found.player[row] = state.cursor[NOW], state.cursor[STEP] - 1, player
        found.defenses[row], found.quota[row] = defenses, quota
        found.rung[row] = found.target[row] = standing(m, player)
        if m.rules.moves_by_rung:
            found.target[row] = min(rung + rules.demotion, floor)
            floor = found.target[row] - 1
            move_to(m, player, found.target[row], BY_DEMOTION, -1)


def _defenses(m: Machine, player: int, enough: int) -> int:
    state = m.state
    state.cursor[MARK] += 1
    row, defenses = state.last_defense[player], 0
    while row >= 0 and defenses < enough and state.defense_at[row] >= state.cursor[NOW] - m.rules.defense_window:
        opponent = state.defense_opponent[row]
        defenses += not m.rules.distinct_defenses or state.mark[opponent] != state.cursor[MARK]
        state.mark[opponent] = state.cursor[MARK]
        row = state.defense_before[row]
    return defenses
