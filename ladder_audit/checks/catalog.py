"""Every check that an audit knows: the built-in ones in the order in which they are listed, and users' limits."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

from ladder_audit.checks import limits
from ladder_audit.checks.challenges.caps import accept_cap, challenge_cap
from ladder_audit.checks.challenges.challenge_range import challenge_range
from ladder_audit.checks.challenges.challenged_on_vacation import challenged_on_vacation
from ladder_audit.checks.challenges.concurrent_pair import concurrent_pair
from ladder_audit.checks.challenges.deadlines import overdue_game, unanswered_challenge
from ladder_audit.checks.challenges.defend_first import defend_first
from ladder_audit.checks.challenges.loser_wait import loser_wait
from ladder_audit.checks.challenges.open_cap import open_cap
from ladder_audit.checks.challenges.protected_winner import protected_winner
from ladder_audit.checks.challenges.rechallenge import rechallenge
from ladder_audit.checks.challenges.refused_challenge import refused_challenge
from ladder_audit.checks.challenges.rematch_limit import rematch_limit
from ladder_audit.checks.challenges.repeat_challenge import repeat_challenge
from ladder_audit.checks.clocks.abandoned_game import abandoned_game
from ladder_audit.checks.clocks.missed_timeout import missed_timeout
from ladder_audit.checks.clocks.stalled_game import stalled_game
from ladder_audit.checks.clocks.wrongful_timeout import wrongful_timeout
from ladder_audit.checks.club_nights.color_alternation import color_alternation
from ladder_audit.checks.club_nights.cup_field import cup_field
from ladder_audit.checks.club_nights.late_start import late_start
from ladder_audit.checks.club_nights.pairing_order import pairing_order
from ladder_audit.checks.club_nights.recent_opponent import recent_opponent
from ladder_audit.checks.club_nights.season_length import season_length
from ladder_audit.checks.club_nights.time_control import time_control
from ladder_audit.checks.conditions.color_choice import color_choice
from ladder_audit.checks.conditions.dice_server_required import dice_server_required
from ladder_audit.checks.conditions.no_prior_agreement import no_prior_agreement
from ladder_audit.checks.conditions.training_not_competitive import training_not_competitive
from ladder_audit.checks.conditions.unreported_game import unreported_game
from ladder_audit.checks.daily.delinquent_defense import delinquent_defense
from ladder_audit.checks.daily.idle_drop import idle_drop
from ladder_audit.checks.daily.inactive_player import inactive_player
from ladder_audit.checks.definition import Check
from ladder_audit.checks.limits import Limit, Rule
from ladder_audit.checks.membership.ineligible_player import ineligible_player
from ladder_audit.checks.membership.ladder_limit import ladder_limit
from ladder_audit.checks.membership.waiting_list import waiting_list
from ladder_audit.checks.records.duplicate_game import duplicate_game
from ladder_audit.checks.records.multi_account import multi_account
from ladder_audit.checks.records.restored_game import restored_game
from ladder_audit.checks.records.standings_mismatch import standings_mismatch
from ladder_audit.checks.records.win_feeding import win_feeding
from ladder_audit.checks.vacations.absent_forfeit import absent_forfeit
from ladder_audit.checks.vacations.move_on_vacation import move_on_vacation
from ladder_audit.checks.vacations.vacation_quota import vacation_quota
from ladder_audit.checks.vacations.vacation_too_short import vacation_too_short
from ladder_audit.errors import LadderError

CHECKS = (
    multi_account,
    win_feeding,
    standings_mismatch,
    duplicate_game,
    rematch_limit,
    delinquent_defense,
    inactive_player,
    idle_drop,
    rechallenge,
    challenge_range,
    challenge_cap,
    accept_cap,
    open_cap,
    concurrent_pair,
    repeat_challenge,
    loser_wait,
    protected_winner,
    defend_first,
    challenged_on_vacation,
    vacation_quota,
    vacation_too_short,
    move_on_vacation,
    wrongful_timeout,
    missed_timeout,
    restored_game,
    ineligible_player,
    ladder_limit,
    waiting_list,
    refused_challenge,
    unanswered_challenge,
    overdue_game,
    absent_forfeit,
    color_choice,
    abandoned_game,
    unreported_game,
    no_prior_agreement,
    dice_server_required,
    training_not_competitive,
    stalled_game,
    recent_opponent,
    pairing_order,
    color_alternation,
    late_start,
    time_control,
    season_length,
    cup_field,
)
DECLARED: dict[str, Limit] = {}
"""Users' limits, by name."""

# `challenges` gives these limits' reasons first, and then the others' in the order above.
_FIRST_REASONS = (challenge_range, rechallenge, concurrent_pair, challenge_cap, accept_cap, challenged_on_vacation)
_Arguments = ParamSpec("_Arguments")


def known_checks() -> tuple[Check, ...]:
    """The built-in checks, and then the limits that users have declared."""
    return (*CHECKS, *DECLARED.values())


def known_limits() -> list[Limit]:
    """Those of them that are limits on challenges, in the order in which `challenges` gives reasons."""
    return [*_FIRST_REASONS, *(one for one in known_checks() if isinstance(one, Limit) and one not in _FIRST_REASONS)]


def _declaring(make: Callable[_Arguments, Callable[[Rule], Limit]]) -> Callable[_Arguments, Callable[[Rule], Limit]]:
    """The decorator as users get it. It also lists their limit, so that its setting is never passed over in silence."""

    def declare(one: Limit) -> Limit:
        if any(one.name == built_in.name for built_in in CHECKS):
            raise LadderError(f"there is already a check named {one.name}. Give yours another name.")
        DECLARED[one.name] = one
        return one

    @wraps(make)
    def limit(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> Callable[[Rule], Limit]:
        decorate = make(*arguments, **options)
        return lambda rule: declare(decorate(rule))

    return limit


limit = _declaring(limits.limit)
