"""Simulated players' vacations: going away, within the rules, and coming back."""

from functools import partial

from ladder_audit.simulation.clock import DAY, HOUR, seconds
from ladder_audit.simulation.online import turns
from ladder_audit.simulation.world import Row, World


def taken_since(world: World, player: str, since: int) -> int:
    return sum(max(0, end - max(start, since)) for start, end in world.vacations[player])


def can_go(world: World, player: str) -> bool:
    just_back = any(world.now < end + 2 * DAY for _, end in world.vacations[player][-1:])
    has_appointment = not world.settings.vacation_pauses and any(not one.expired for one in world.challenges(player))
    return world.is_here(player) and not (just_back or has_appointment) and not world.is_tied_up(player)


def ask(world: World, player: str, days: float) -> None:
    """Take as much of a vacation as the rules allow."""
    rules = world.settings
    if player in world.gone or rules.defenses:  # no notice excuses a player from defending
        return
    if not can_go(world, player) or player not in world.main.players:
        world.clock.after(DAY, partial(ask, world, player, days))
        return
    length = max(days * DAY, seconds(rules.vacation_minimum))
    if rules.vacation_quota is not None:
        taken = taken_since(world, player, world.now - seconds(rules.vacation_window))
        length = min(length, seconds(rules.vacation_quota) - taken - HOUR)
    if length >= max(HOUR, seconds(rules.vacation_minimum)):
        go(world, player, length)


def go(world: World, player: str, length: float) -> int:
    """Start a vacation, and give the time of the return."""
    row = world.log("vacations", player=player, started_at=world.now, ended_at=None)
    back = world.clock.after(length, partial(_come_back, world, player, row))
    world.vacations[player].append((world.now, back))
    for game in world.open_games(player):
        if game.turn == player:
            game.deadline = None
    return back


def _come_back(world: World, player: str, row: Row) -> None:
    row["ended_at"] = world.now
    for game in world.open_games(player):
        if game.turn == player and game.ends is None:
            turns.start_clock(world, game, returning=True)
