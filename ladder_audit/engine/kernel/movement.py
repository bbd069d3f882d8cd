"""What a result does to the rungs."""

from ladder_audit.engine.kernel.machine import (
    BY_DRAW,
    BY_LOSS,
    BY_WIN,
    CHALLENGER_LEAPFROG,
    DRAWN,
    HALFWAY,
    HALFWAY_AND_DROP,
    LEAPFROG_AND_DROP,
    LEAPFROG_AND_STEP,
    SWAP,
    Machine,
    Rules,
)
from ladder_audit.engine.kernel.players import move_to
from ladder_audit.engine.kernel.rungs import rank_of


def look_up(rules: Rules, key: float) -> int:
    """The user's table at `key`."""
    entry = 0
    while entry + 1 < len(rules.thresholds) and rules.thresholds[entry + 1] <= key:
        entry += 1
    return rules.amounts[entry]


def apply_movement(m: Machine, game: int) -> None:
    """The best-ranked winner meets the best-ranked loser, then the next two, while both sides have players."""
    drawn = m.script.outcome[game] == DRAWN
    if drawn and not (m.rules.draw_is_upset or m.rules.draw_moves_below):
        return
    team = 0 if drawn else m.script.outcome[game]
    first, stop = m.script.seats_from[game], m.script.seats_from[game + 1]
    ours = theirs = -1
    for _ in range((stop - first) // 2):
        if stop - first == 2:
            ours = first + (m.script.seat_team[first] != team)
            theirs = 2 * first + 1 - ours
        else:
            ours, theirs = _next_best(m, game, team, True, ours), _next_best(m, game, team, False, theirs)
            if ours < 0 or theirs < 0:
                return
        winner, loser = m.script.seat_player[ours], m.script.seat_player[theirs]
        high, low = rank_of(m.rungs, loser), rank_of(m.rungs, winner)
        if not high or not low:
            continue
        if drawn and low < high:
            winner, loser, high, low = loser, winner, low, high
        challenged = m.script.challenging_team[game] in (-1, team if winner == m.script.seat_player[ours] else 1 - team)
        _settle(m, game, winner, loser, low, high, drawn, challenged)


def _next_best(m: Machine, game: int, team: int, on_team: bool, after: int) -> int:
    rungs, best = m.record.rung_at_end, -1
    for seat in range(m.script.seats_from[game], m.script.seats_from[game + 1]):
        eligible = (m.script.seat_team[seat] == team) == on_team and rungs[seat] > (rungs[after] if after >= 0 else 0)
        if eligible and (best < 0 or rungs[seat] < rungs[best]):
            best = seat
    return best


def _settle(
    m: Machine, game: int, winner: int, loser: int, won_on: int, lost_on: int, drawn: bool, challenged: bool
) -> None:
    rules, gap = m.rules, won_on - lost_on
    climb_to, drop_to = won_on, 0
    if drawn and rules.draw_moves_below:
        climb_to = lost_on + 1
    elif gap < 0:
        climb_to = won_on - (rules.movement == LEAPFROG_AND_STEP)
        drop_to = lost_on + 1 if rules.beaten_lower_drops else 0
    elif rules.movement == HALFWAY or rules.movement == HALFWAY_AND_DROP:
        climb_to = won_on - (gap + rules.climb_up) // 2
        drop_to = lost_on + 1 if rules.movement == HALFWAY_AND_DROP else 0
    elif challenged or rules.movement != CHALLENGER_LEAPFROG:
        climb_to = lost_on
        if rules.movement == SWAP:
            drop_to = won_on
        elif rules.movement == LEAPFROG_AND_DROP:
            formula = rules.drop_least + rules.drop_per_ten * gap // 10
            drop_to = lost_on + max(1, look_up(rules, gap) if len(rules.thresholds) else formula)
    move_to(m, winner, climb_to, BY_DRAW if drawn else BY_WIN, game)
    if drop_to:
        move_to(m, loser, drop_to, BY_DRAW if drawn else BY_LOSS, game)
