"""Who may play whom in a simulation. The limits are written out again here, so that they test the checks."""

import math

from ladder_audit.rules.settings import Settings
from ladder_audit.simulation.clock import seconds
from ladder_audit.simulation.ladder import Ladder
from ladder_audit.simulation.world import World


def objections(world: World, ladder: Ladder, challenger: str, defender: str) -> list[str]:
    """The checks that would flag a counted game that started now."""
    rules, earlier = ladder.settings, ladder.between(challenger, defender)
    binding = [game for game in earlier if rules.rechallenge_by == "either" or game.challenger == challenger]
    wait = seconds(rules.rechallenge_wait)
    broken = {
        "rechallenge": wait and any(game.ended and world.now - game.ended < wait for game in binding),
        "challenge-range": rules.challenge_range and not _in_range(world, ladder, challenger, defender),
        "challenge-cap": rules.challenge_cap
        and sum(game.challenger == challenger for game in ladder.open_games[challenger]) >= rules.challenge_cap,
        "accept-cap": rules.accept_cap
        and sum(game.defender == defender for game in ladder.open_games[defender]) >= rules.accept_cap,
        "concurrent-pair": rules.open_per_pair and sum(game.ended is None for game in earlier) >= rules.open_per_pair,
        "challenged-on-vacation": rules.vacation_blocks_challenges and world.is_away(defender),
        "rematch-limit": is_rematch(ladder, challenger, defender, world.now),
    }
    return [check for check, holds in broken.items() if holds]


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


def must_accept(world: World, ladder: Ladder, challenger: str, defender: str) -> bool:
    return not world.is_away(defender) and (
        not ladder.open_games[defender] or is_just_below(world, ladder, challenger, defender)
    )


def needs_dice_server(ladder: Ladder, player: str) -> bool:
    rules, record = ladder.settings, ladder.records[player]
    return (
        rules.dice_server_games is not None
        and record.total() > rules.dice_server_games
        and record["wins"] + record["draws"] >= rules.dice_server_ratio * record["losses"]
    )


def _in_range(world: World, ladder: Ladder, challenger: str, defender: str) -> bool:
    own, their, size = ladder.rung(challenger), ladder.rung(defender), len(ladder.order)
    if every := seconds(ladder.settings.publish_every):
        published = world.now - world.now % every
        table = next((table for at, table in reversed(ladder.past_tables) if at <= published), {})
        own, their = table.get(challenger, own), table.get(defender, their)
        size = len(table) if challenger in table or defender in table else size
    return not own or not their or _reaches(ladder.settings, own, their, size)


def _reaches(rules: Settings, own: int, their: int, size: int) -> bool:
    edge = rules.edge_challengers
    if edge and own <= edge and their <= rules.edge_targets:
        return True
    if edge and own > size - edge and their > size - rules.edge_targets:
        return True
    if isinstance(rules.challenge_range, int):
        return abs(own - their) <= max(rules.challenge_range, math.floor(own * (rules.range_share or 0) + 1e-9))
    (row, seat), (their_row, their_seat) = _pyramid_place(own), _pyramid_place(their)
    beside, above = their_row == row and their_seat <= seat, their_row == row - 1 and their_seat >= seat
    return beside or above or (own, their) == (3, 1)


def _pyramid_place(rung: int) -> tuple[int, int]:
    row = 1
    while rung > row:
        rung, row = rung - row, row + 1
    return row, rung
