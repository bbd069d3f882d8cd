"""Sets a simulated game going, live or by turns, and decides which games end in an unusual way."""

from functools import partial

from ladder_audit.simulation import ladder_kind
from ladder_audit.simulation.clock import DAY, MINUTE
from ladder_audit.simulation.ladder import Game, Ladder
from ladder_audit.simulation.online import defenses, games, turns
from ladder_audit.simulation.world import World

_RARELY = 0.03  # the share of games that end in each way for which the rules have a provision


def play(world: World, ladder: Ladder, challenger: str, defender: str, counted: bool) -> Game:
    game = games.start(world, ladder, challenger, defender, counted=counted)
    if game.plan.winner:
        _plan_mishaps(world, game)
    if world.pace == "by_turns":
        turns.start_clock(world, game)
        return game
    length = min(30 * MINUTE, 20 + game.plan.plies * world.rng.uniform(8, 25))
    game.ends = world.clock.after(length, partial(end_live, world, game))
    for player in game.players:
        if world.is_here(player):
            world.note_session(player, game.ends)
    return game


def _plan_mishaps(world: World, game: Game) -> None:
    rules, rng = game.ladder.settings, world.rng
    if rules.timeout_rules != ("loss", "loss") and not game.fixed and rng.random() < _RARELY:
        game.plan = game.plan._replace(termination="timeout")
    if rules.on_cancel == "loss" and not game.fixed and rng.random() < _RARELY:
        delay = rng.uniform(0, DAY if world.pace == "by_turns" else MINUTE)
        world.clock.after(delay, partial(games.cut_short, world, game, "cancelled"))
    if world.pace == "by_appointment" and rng.random() < _RARELY:  # the loser does not turn up
        world.clock.after(MINUTE, partial(games.cut_short, world, game, "forfeit"))


def end_live(world: World, game: Game) -> None:
    if game.ended is not None or game.held:
        return
    winner, termination = defenses.safe_winner(world, game), game.plan.termination
    # A move clock of hours cannot run out in a game of minutes.
    if winner is None or (termination == "timeout" and ladder_kind.is_clocked(game.ladder.settings)):
        termination = "normal"
    game.plies = game.plan.plies
    games.finish(world, game, winner, termination)
