"""Who may play whom in a simulation. The limits are written out again here, so that they test the checks."""

import math
from collections.abc import Iterator
from datetime import timedelta
from itertools import takewhile

from ladder_audit.rules.settings import Settings
from ladder_audit.simulation.clock import seconds
from ladder_audit.simulation.ladder import Ladder, Result, look_up
from ladder_audit.simulation.world import World


def objections(world: World, ladder: Ladder, challenger: str, defender: str) -> list[str]:
    """The checks that would flag a challenge that was made now."""
    rules, earlier = ladder.settings, ladder.between(challenger, defender)
    binding = [game for game in earlier if rules.rechallenge_by == "either" or game.challenger == challenger]
    wait = seconds(rules.rechallenge_wait)
    broken = {
        "rechallenge": wait and any(game.ended and world.now - game.ended < wait for game in binding),
        "challenge-range": not _in_range(world, ladder, challenger, defender),
        **{check: left <= 0 for check, left in room(world, ladder, challenger, defender).items()},
        "challenged-on-vacation": rules.vacation_blocks_challenges and world.is_away(defender),
        "rematch-limit": is_rematch(ladder, challenger, defender, world.now),
        **_after_results(world, ladder, challenger, defender),
    }
    return [check for check, holds in broken.items() if holds]


def room(world: World, ladder: Ladder, challenger: str, defender: str) -> dict[str, int]:
    """How many more such challenges each cap allows, by its check."""
    rules, own, their = ladder.settings, ladder.pending(challenger), ladder.pending(defender)
    left = {}
    if rules.challenge_cap:
        made = [one for one in own if not (rules.vacation_frees_slot and world.is_away(one.defender))]
        left["challenge-cap"] = rules.challenge_cap - sum(one.challenger == challenger for one in made)
    if rules.accept_cap:
        cap = look_up(rules.accept_cap, ladder.rung(defender))
        left["accept-cap"] = cap - sum(one.defender == defender for one in their)
    if rules.open_cap:
        left["open-cap"] = rules.open_cap - max(len(own), len(their))
    if rules.open_per_pair:
        left["concurrent-pair"] = rules.open_per_pair - sum(defender in one.players for one in own)
    return left


def _after_results(world: World, ladder: Ladder, challenger: str, defender: str) -> dict[str, bool]:
    """The limits that go by the two players' latest results, and whether each is broken."""
    rules = ladder.settings

    def lately(player: str, span: timedelta | None) -> Iterator[Result]:
        """Newest first."""
        return takewhile(lambda result: world.now - result.at < seconds(span), reversed(ladder.results[player]))

    last = ladder.results[challenger][-1:]
    since_defending = takewhile(lambda one: one.defender != challenger, lately(challenger, rules.defend_first))
    return {
        "repeat-challenge": rules.no_repeat and any(defender in (one.challenger, one.defender) for one in last),
        "loser-wait": any(one.winner not in (challenger, None) for one in lately(challenger, rules.loser_waits)),
        "protected-winner": any(one.winner == defender for one in lately(defender, rules.winner_protected)),
        "defend-first": any(one.winner == challenger for one in since_defending),
    }


def is_rematch(ladder: Ladder, one: str, other: str, moment: int) -> bool:
    rules = ladder.settings
    last = next((game for game in reversed(ladder.between(one, other)) if game.counts), None)
    if last is None or moment - last.started >= seconds(rules.rematch_wait):
        return False
    return rules.rematch_top is None or any(0 < ladder.rung(player) <= rules.rematch_top for player in (one, other))


def is_just_below(world: World, ladder: Ladder, lower: str, higher: str) -> bool:
    """Absent players between the two are skipped. Equals could be in any order, so they never come between."""
    table = ladder.table()
    if lower not in table or higher not in table:
        return False
    between = (player for player, rank in table.items() if table[higher] < rank < table[lower])
    return table[higher] <= table[lower] and all(map(world.is_away, between))


def is_compulsory(world: World, ladder: Ladder, challenger: str, defender: str) -> bool:
    """Whether a challenge must be accepted, given that it is legal."""
    rules = ladder.settings
    if not rules.has_compulsory or world.is_away(defender):
        return False
    return rules.must_accept or not ladder.open_games[defender] or is_just_below(world, ladder, challenger, defender)


def has_free_challenge(ladder: Ladder, player: str) -> bool:
    return player not in ladder.founders and ladder.challenges_made[player] < (ladder.settings.free_challenges or 0)


def needs_dice_server(ladder: Ladder, player: str) -> bool:
    rules, record = ladder.settings, ladder.records[player]
    return (
        rules.dice_server_games is not None
        and record.total() > rules.dice_server_games
        and record["wins"] + record["draws"] >= rules.dice_server_ratio * record["losses"]
    )


def _in_range(world: World, ladder: Ladder, challenger: str, defender: str) -> bool:
    rules = ladder.settings
    if rules.challenge_range is None and rules.challenge_range_down is None:
        return True
    own, their, size = ladder.rung(challenger), ladder.rung(defender), len(ladder.order)
    if not own and world.joins_by_challenge and rules.entry == "first_game":
        own = size = size + 1
    if every := seconds(rules.publish_every):
        published = world.now - world.now % every
        table = next((table for at, table in reversed(ladder.past_tables) if at <= published), {})
        own, their = table.get(challenger, own), table.get(defender, their)
        size = len(table) if challenger in table or defender in table else size
    if not own or not their or (their < own and has_free_challenge(ladder, challenger)):
        return True
    return _reaches(rules, own, their, size)


def _reaches(rules: Settings, own: int, their: int, size: int) -> bool:
    if their > own and rules.challenge_range_down is not None:
        return their - own <= rules.challenge_range_down
    edge = rules.edge_challengers
    if edge and own <= edge and their <= rules.edge_targets:
        return True
    if edge and own > size - edge and their > size - rules.edge_targets:
        return True
    if rules.challenge_range is None:
        return True
    if rules.challenge_range != "pyramid":
        share = math.floor(own * (rules.range_share or 0) + 1e-9)
        return abs(own - their) <= max(look_up(rules.challenge_range, own), share)
    (row, seat), (their_row, their_seat) = _pyramid_place(own), _pyramid_place(their)
    beside, above = their_row == row and their_seat <= seat, their_row == row - 1 and their_seat >= seat
    return beside or above or (own, their) == (3, 1)


def _pyramid_place(rung: int) -> tuple[int, int]:
    row = 1
    while rung > row:
        rung, row = rung - row, row + 1
    return row, rung
