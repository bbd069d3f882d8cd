"""Simulates games that are played by turns over days, with or without a move clock."""

from datetime import timedelta
from functools import partial

from ladder_audit.simulation import ladder_kind
from ladder_audit.simulation.clock import HOUR, seconds
from ladder_audit.simulation.ladder import Game
from ladder_audit.simulation.online import games
from ladder_audit.simulation.world import World

_FORGETS = 0.01  # the chance that a player lets a deadline pass once it is near


def take_turn(world: World, game: Game) -> None:
    player, plan = game.turn, game.plan
    is_last = game.plies + 1 >= plan.plies
    is_losing = plan.winner not in (player, None)
    if game.plies >= plan.plies and is_losing and plan.termination != "normal":
        if plan.termination == "resign" or game.ladder.settings.move_hours is None:
            games.finish(world, game, plan.winner, plan.termination)
        return  # otherwise they let the clock run out
    make_move(world, game)
    if is_last and not is_losing and (plan.termination == "normal" or plan.winner is None):
        games.finish(world, game, plan.winner, "normal")


def make_move(world: World, game: Game) -> None:
    if ladder_kind.logs_moves(game.ladder.settings):
        world.log("moves", ladder=game.ladder.name, game_id=game.id, player=game.turn, at=world.now)
    games.note_contact(world, game)
    game.plies += 1
    game.turn, game.turn_since = game.other(game.turn), world.now
    start_clock(world, game)


def start_clock(world: World, game: Game, *, returning: bool = False) -> None:
    rules, game.deadline = game.ladder.settings, None
    if rules.move_hours is None or world.is_away(game.turn):
        return
    allowed = seconds(rules.return_grace) if returning else round(rules.move_hours * HOUR)
    game.deadline = due(world, world.now, allowed, "runs" if rules.turbo else rules.weekend)
    reminder = game.deadline - allowed * world.rng.uniform(0.05, 0.2)
    world.clock.at(reminder, partial(_remind, world, game, game.deadline, game.plies))


def _remind(world: World, game: Game, deadline: int, plies: int) -> None:
    if (game.deadline, game.plies) != (deadline, plies):
        return
    if not game.held and world.is_here(game.turn) and world.rng.random() > _FORGETS:
        world.note_session(game.turn)
        take_turn(world, game)
    if (game.deadline, game.plies) == (deadline, plies):
        world.clock.at(deadline, partial(_time_out, world, game, deadline, plies))


def _time_out(world: World, game: Game, deadline: int, plies: int) -> None:
    if (game.deadline, game.plies) == (deadline, plies) and not game.held:
        games.finish(world, game, game.other(game.turn), "timeout")


def due(world: World, since: int, allowed: int, weekend: str) -> int:
    if weekend == "runs":
        return since + allowed
    clock = world.clock
    moment, left = (since + allowed, 0) if weekend == "roll" else (since, allowed)
    while True:
        day = clock.local(moment).date()
        saturday = day + timedelta(days=5 - day.weekday())
        working = clock.moment(saturday) - moment
        if left < working:
            return moment + left
        moment, left = clock.moment(saturday + timedelta(days=2)), left - max(working, 0)
