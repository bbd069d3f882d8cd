"""Giving a game's players the rating changes or points that the ladder's rating system works out."""

import math

from ladder_audit.engine.kernel.machine import DRAWN, Machine, Movers
from ladder_audit.engine.kernel.players import set_rating
from ladder_audit.engine.kernel.sides import count_sides, has_won
from ladder_audit.rules.movements.game import RatedGame, RatingFunction


def apply_ratings(m: Machine, movers: Movers, game: int) -> None:
    given, record, rate = m.given, m.record, movers.rate
    first, stop = given.seats_from[game], given.seats_from[game + 1]
    team = 0 if given.outcome[game] == DRAWN else given.outcome[game]
    for seat in range(first, stop):
        is_published = m.rules.takes_game_ratings and not math.isnan(given.seat_rating[seat])
        before = given.seat_rating[seat] if is_published else m.state.rating[given.seat_player[seat]]
        record.rating_before[seat] = record.rating_after[seat] = before
    if m.rules.rates_in_python:
        movers.ask(game, 0, 0)
    elif m.rules.counts_points:
        _award_points(m, rate, game, team)
    elif stop - first > 2:
        _share_among_sides(m, rate, game, team)
    else:
        ours = first + (given.seat_team[first] != team)
        theirs = 2 * first + 1 - ours
        gain, their_gain = _changes(m, rate, game, team, record.rating_before[ours], record.rating_before[theirs])
        record.rating_after[ours] += gain
        record.rating_after[theirs] += their_gain
    for seat in range(first, stop):
        player = given.seat_player[seat]
        if m.state.played[player] < m.rules.newcomer_games:
            earns = has_won(m, game, seat) or not m.rules.newcomer_winner_only
            record.newcomer[seat] = m.rules.newcomer_points if earns else 0
            record.rating_after[seat] += record.newcomer[seat]
        m.state.played[player] += 1
        set_rating(m, player, record.rating_after[seat], game)


def _changes(m: Machine, rate: RatingFunction, game: int, team: int, ours: float, theirs: float) -> tuple[float, float]:
    """What a team and a side that it beat or drew with each gain, given their ratings."""
    settings, terms = m.rules.movement_settings, m.given.elo_terms
    score, k, scale = 0.5 if m.given.outcome[game] == DRAWN else 1.0, settings.k, settings.elo_scale
    if m.rules.has_formulas:
        k, scale, advantage, share = terms[4 * game], terms[4 * game + 1], terms[4 * game + 2], terms[4 * game + 3]
        ours += advantage if team == 0 else -advantage
        if not math.isnan(share):
            score = share if team == 0 else 1 - share
    gain, their_gain, bonus = rate(RatedGame(ours, theirs, score, k, scale), settings)
    if m.rules.notes_bonus:
        m.record.base[game], m.record.bonus[game] = gain - bonus, bonus
    return gain, their_gain


def _award_points(m: Machine, rate: RatingFunction, game: int, team: int) -> None:
    """Points are given whole, however many sides there are, and do not depend on those that players have."""
    gain, their_gain = _changes(m, rate, game, team, 0.0, 0.0)
    for seat in range(m.given.seats_from[game], m.given.seats_from[game + 1]):
        m.record.rating_after[seat] += gain if m.given.seat_team[seat] == team else their_gain


def _share_among_sides(m: Machine, rate: RatingFunction, game: int, team: int) -> None:
    """The winning side plays an equal share of a game with each other side. A side's rating is its mean."""
    given, sides, own = m.given, count_sides(m, game), _mean(m, game, team)
    for other in range(sides):
        if other != team:
            gain, their_gain = _changes(m, rate, game, team, own, _mean(m, game, other))
            for seat in range(given.seats_from[game], given.seats_from[game + 1]):
                if given.seat_team[seat] == team:
                    m.record.rating_after[seat] += gain / (sides - 1)
                elif given.seat_team[seat] == other:
                    m.record.rating_after[seat] += their_gain / (sides - 1)


def _mean(m: Machine, game: int, team: int) -> float:
    total, players = 0.0, 0
    for seat in range(m.given.seats_from[game], m.given.seats_from[game + 1]):
        if m.given.seat_team[seat] == team:
            total += m.record.rating_before[seat]
            players += 1
    return total / players
