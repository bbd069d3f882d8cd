"""What a result does to ratings."""

import math

from ladder_audit.engine.kernel.machine import CLUB_POINTS, DRAWN, POINT_EXCHANGE, Machine, Rules
from ladder_audit.engine.kernel.movement import look_up
from ladder_audit.engine.kernel.players import set_rating

_LN_10 = math.log(10)
_HAIR_OVER_ONE = 1 + 1e-12  # so that a whole change computed as 2.999… is not cut to 2


def apply_ratings(m: Machine, game: int) -> None:
    script, first = m.script, m.script.seats_from[game]
    drawn = script.outcome[game] == DRAWN
    team = 0 if drawn else script.outcome[game]
    if script.seats_from[game + 1] - first > 2 or m.rules.movement == CLUB_POINTS:
        _rate_every_seat(m, game, team, drawn)
        return
    one, other = m.state.rating[script.seat_player[first]], m.state.rating[script.seat_player[first + 1]]
    m.record.rating_before[first], m.record.rating_before[first + 1] = one, other
    way = 1.0 - 2.0 * (script.seat_team[first] != team)
    gain = way * _gain(m, game, way * (one - other), drawn)
    _rate(m, game, first, one + gain)
    _rate(m, game, first + 1, other - gain)


def _rate(m: Machine, game: int, seat: int, rating: float) -> None:
    rules, player = m.rules, m.script.seat_player[seat]
    if m.state.played[player] < rules.newcomer_games and rules.movement != CLUB_POINTS:
        won = m.script.outcome[game] != DRAWN and m.script.seat_team[seat] == m.script.outcome[game]
        m.record.newcomer[seat] = rules.newcomer_points * (won or not rules.newcomer_winner_only)
        rating += m.record.newcomer[seat]
    m.state.played[player] += 1
    m.record.rating_after[seat] = rating
    set_rating(m, player, rating, game)


def _rate_every_seat(m: Machine, game: int, team: int, drawn: bool) -> None:
    script, record, rules = m.script, m.record, m.rules
    first, stop = script.seats_from[game], script.seats_from[game + 1]
    for seat in range(first, stop):
        record.rating_before[seat] = record.rating_after[seat] = m.state.rating[script.seat_player[seat]]
        if rules.movement == CLUB_POINTS:
            won = script.seat_team[seat] == team
            record.rating_after[seat] += rules.draw_points if drawn else rules.win_points * won
    if rules.movement != CLUB_POINTS:
        _share_among_sides(m, game, team, drawn)
    for seat in range(first, stop):
        _rate(m, game, seat, record.rating_after[seat])


def _share_among_sides(m: Machine, game: int, team: int, drawn: bool) -> None:
    """The winning side plays an equal share of a game with each other side. A side's rating is its mean."""
    script, record = m.script, m.record
    first, stop, teams = script.seats_from[game], script.seats_from[game + 1], 0
    for seat in range(first, stop):
        teams = max(teams, script.seat_team[seat] + 1)
    own = _mean(m, game, team)
    for other in range(teams):
        if other != team:
            gain = _gain(m, game, own - _mean(m, game, other), drawn) / (teams - 1)
            for seat in range(first, stop):
                if script.seat_team[seat] == team:
                    record.rating_after[seat] += gain
                elif script.seat_team[seat] == other:
                    record.rating_after[seat] -= gain


def _mean(m: Machine, game: int, team: int) -> float:
    total, players = 0.0, 0
    for seat in range(m.script.seats_from[game], m.script.seats_from[game + 1]):
        if m.script.seat_team[seat] == team:
            total += m.record.rating_before[seat]
            players += 1
    return total / players


def _gain(m: Machine, game: int, lead: float, drawn: bool) -> float:
    """What the winner, or in a draw the first side, takes from the other."""
    rules = m.rules
    if rules.movement != POINT_EXCHANGE:
        expected = 1 / (1 + math.exp(min(lead * (-_LN_10 / rules.elo_scale), 700.0)))
        change = rules.k * ((0.5 if drawn else 1.0) - expected)
        if rules.truncate_elo:
            return float(int(change * _HAIR_OVER_ONE))
        return _rounded(rules, change) if rules.round_elo else change
    if drawn:
        base = math.copysign(min(math.floor(abs(lead) / rules.draw_divisor), rules.draw_most), -lead) + 0.0
        m.record.base[game] = base
        return base
    if len(rules.thresholds):
        base = float(look_up(rules, lead))
    else:
        base = _rounded(rules, (rules.base_even * rules.base_divisor - lead) / rules.base_divisor)
        base = min(max(base, float(rules.base_least)), float(rules.base_most))
    # The bonus can be negative, but never so far that the winner pays.
    bonus = max(_rounded(rules, (rules.bonus_pivot - lead) / rules.bonus_divisor), -base)
    m.record.base[game], m.record.bonus[game] = base, bonus
    return base + bonus


def _rounded(rules: Rules, value: float) -> float:
    whole = math.floor(abs(value) + 0.5)
    if rules.halves_to_even and whole - abs(value) == 0.5:
        whole -= whole % 2
    return float(whole if value >= 0 else -whole)
