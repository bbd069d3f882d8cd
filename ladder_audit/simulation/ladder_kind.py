"""What kind of ladder a rule set describes, and so how it is simulated and what its log holds."""

from typing import Literal

from ladder_audit.rules.settings import Settings

Pace = Literal["live", "by_appointment", "by_turns", "club_nights"]


def pace(rules: Settings) -> Pace:
    club = (
        *(rules.pair_by_standing, rules.recent_opponents, rules.alternate_colors, rules.sign_in_by, rules.start_by),
        *(rules.game_minutes, rules.season_months, rules.nights_per_month, rules.cups, rules.ranked_by == "points"),
    )
    long_games = (
        *(is_clocked(rules), rules.vacation_blocks_moves, rules.abandoned_after, rules.stalled_after),
        *(rules.absence_protects, rules.on_leave != "forfeit", rules.reentry == "join", rules.vacation_frees_slot),
    )
    long_waits = (rules.challenge_cap, rules.accept_cap, rules.open_cap, rules.open_per_pair, logs_challenges(rules))
    if any(club):
        return "club_nights"
    # A quota of defenses can be met on the day only with games that end on the day.
    if rules.defenses or not any((*long_games, *long_waits)):
        return "live"
    return "by_appointment" if rules.play_within and not any(long_games) else "by_turns"


def joins_by_challenge(rules: Settings) -> bool:
    """Whether a newcomer simply makes a challenge, with no `join` event."""
    return pace(rules) == "by_appointment" and rules.ranked_by == "rung" and not logs_membership(rules)


def is_clocked(rules: Settings) -> bool:
    return rules.move_clock or rules.move_hours is not None


def is_for_members(rules: Settings) -> bool:
    return bool(rules.members_only or rules.turbo or rules.elite_wins)


def logs_challenger(rules: Settings) -> bool:
    return pace(rules) != "club_nights" or rules.movement == "challenger_leapfrog"


def logs_challenges(rules: Settings) -> bool:
    return rules.has_compulsory or rules.report_games or rules.answer_within is not None or bool(rules.play_within)


def logs_moves(rules: Settings) -> bool:
    return pace(rules) == "by_turns" and (is_clocked(rules) or rules.vacation_blocks_moves)


def logs_vacations(rules: Settings) -> bool:
    limits = (rules.vacation_quota is not None, rules.vacation_minimum is not None, rules.absence_protects)
    blocks = (rules.vacation_blocks_challenges, rules.vacation_blocks_moves, rules.has_compulsory)
    excuses = (rules.vacation_pauses, rules.vacation_frees_slot)
    return any((*limits, *blocks, *excuses, is_clocked(rules), rules.higher_chooses_color))


def logs_membership(rules: Settings) -> bool:
    return any((rules.membership_grace is not None, rules.free_ladders, rules.waiting_lists, is_for_members(rules)))


def usual_players(rules: Settings) -> int:
    """Enough for a range to matter."""
    if isinstance(rules.challenge_range, int):
        return min(200, max(30, rules.challenge_range + (rules.edge_challengers or 0) + 14))
    return 18 if pace(rules) == "club_nights" else 24 if rules.defenses else 30


def season_months(rules: Settings) -> int:
    return rules.season_months or 5


def usual_days(rules: Settings) -> int:
    if pace(rules) == "club_nights":
        return round(30.5 * season_months(rules)) - 1
    return 56 if rules.defenses else 120
