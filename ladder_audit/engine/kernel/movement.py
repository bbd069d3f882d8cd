"""Moving a game's players to the rungs that the ladder's movement gives them."""

from ladder_audit.engine.kernel.machine import (
    BY_DRAW,
    BY_LOSS,
    BY_TIMEOUT,
    BY_WIN,
    CLIMB_TO,
    DRAWN,
    DROP_TO,
    LOSER_BELOW,
    LOSER_LAST,
    Machine,
    Movers,
)
from ladder_audit.engine.kernel.players import move_to
from ladder_audit.engine.kernel.rungs import rank_of
from ladder_audit.rules.movements.game import RungGame


def apply_movement(m: Machine, movers: Movers, game: int, on_timeout: int) -> None:
    """The best-ranked winner meets the best-ranked loser, then the next two, while both sides have players."""
    drawn = m.given.outcome[game] == DRAWN
    if drawn and not (m.rules.draw_is_upset or m.rules.draw_moves_below):
        return
    team = 0 if drawn else m.given.outcome[game]
    first, stop = m.given.seats_from[game], m.given.seats_from[game + 1]
    ours = theirs = -1
    for _ in range((stop - first) // 2):
        if stop - first == 2:
            ours = first + (m.given.seat_team[first] != team)
            theirs = 2 * first + 1 - ours
        else:
            ours, theirs = _next_best(m, game, team, True, ours), _next_best(m, game, team, False, theirs)
            if ours < 0 or theirs < 0:
                return
        winner, loser = m.given.seat_player[ours], m.given.seat_player[theirs]
        won_on, lost_on = rank_of(m.rungs, winner), rank_of(m.rungs, loser)
        if not won_on or not lost_on:
            continue
        if drawn and won_on < lost_on:
            winner, loser, won_on, lost_on = loser, winner, lost_on, won_on
        if drawn and m.rules.draw_moves_below:
            move_to(m, winner, lost_on + 1, BY_DRAW, game)
            continue
        if on_timeout == LOSER_LAST or (on_timeout == LOSER_BELOW and won_on > lost_on):
            move_to(m, loser, won_on if on_timeout == LOSER_BELOW else m.rungs.size[0], BY_TIMEOUT, game)
            continue
        winning_team = team if winner == m.given.seat_player[ours] else 1 - team
        challenged = m.given.challenging_team[game] in (-1, winning_team)
        if m.rules.moves_in_python:
            movers.ask(game, won_on, lost_on)
            climb_to = m.state.cursor[CLIMB_TO] if m.state.cursor[CLIMB_TO] else None
            drop_to = m.state.cursor[DROP_TO] if m.state.cursor[DROP_TO] else None
        else:
            climb_to, drop_to = movers.move(RungGame(won_on, lost_on, challenged), m.rules.movement_settings)
        if drop_to is None and won_on < lost_on and m.rules.beaten_lower_drops:
            drop_to = lost_on + 1
        if climb_to is not None:
            move_to(m, winner, climb_to, BY_DRAW if drawn else BY_WIN, game)
        if drop_to is not None:
            move_to(m, loser, drop_to, BY_DRAW if drawn else BY_LOSS, game)


def _next_best(m: Machine, game: int, team: int, on_team: bool, after: int) -> int:
    """The best-ranked seat below the seat `after`, on the team or else against it."""
    rungs, best = m.record.rung_at_end, -1
    for seat in range(m.given.seats_from[game], m.given.seats_from[game + 1]):
        eligible = (m.given.seat_team[seat] == team) == on_team and rungs[seat] > (rungs[after] if after >= 0 else 0)
        if eligible and (best < 0 or rungs[seat] < rungs[best]):
            best = seat
    return best
