"""What a simulated player does on a visit: moves, answers, and challenges."""

import math
from collections.abc import Iterator
from functools import partial

from ladder_audit.simulation import ladder_kind
from ladder_audit.simulation.clock import DAY, MINUTE
from ladder_audit.simulation.ladder import Game, Ladder
from ladder_audit.simulation.online import defenses, games, limits, turns
from ladder_audit.simulation.people import Person
from ladder_audit.simulation.world import Challenge, World

_MOST_OPEN = 4  # games that anyone cares to have going on one ladder


def visit(world: World, person: Person) -> None:
    name, rng = person.name, world.rng
    ladders = [ladder for ladder in world.ladders if name in ladder.players]
    if not ladders or not world.is_here(name):
        return
    world.note_session(name)
    for game in world.open_games(name):
        if game.turn == name and game.ends is None and not game.held:
            world.clock.after(rng.randint(5, 110), partial(_move, world, game, game.plies))
    for challenge in world.challenges:
        if challenge.defender == name and challenge.fault != "ignore":
            world.clock.after(rng.randint(5, 110), partial(_answer, world, challenge))
    for ladder in ladders:
        games.join(world, ladder, name)  # again, after a removal
        eagerness = 0.12 if world.pace == "by_turns" else 0.7 if ladder.settings.defenses else 0.2
        if rng.random() < eagerness * person.appetite:
            world.clock.after(rng.randint(20, 110), partial(_seek_game, world, ladder, person))


def defend(world: World, ladder: Ladder, rounds_left: int) -> None:
    """An evening round in which those who are short of defenses make up their share."""
    midnight, order = world.clock.midnight_after(world.now), list(ladder.table())
    for player in order:
        if not world.is_here(player) or player in world.not_defending:
            continue
        needed = math.ceil(defenses.shortfall(ladder, order, player, midnight) / rounds_left)
        others = list(defenses.candidates(world, ladder, order, player, midnight)) if needed > 0 else []
        for other in world.shuffled(others):
            if needed > 0 and not world.is_full and not limits.objections(world, ladder, other, player):
                begin(world, ladder, other, player)
                needed -= 1


def is_free(world: World, ladder: Ladder, player: str) -> bool:
    """Whether the player is on the ladder and could start a game."""
    is_on = player in ladder.players and (player in ladder.order or ladder.settings.entry == "first_win")
    return is_on and world.is_here(player) and not any(game.ends for game in world.open_games(player))


def begin(world: World, ladder: Ladder, challenger: str, defender: str, *, counted: bool = True) -> Game:
    """Start a game at once, with a challenge on record if the rules want one."""
    if ladder_kind.logs_challenges(ladder.settings):
        return _accept(world, issue(world, ladder, challenger, defender), counted)
    return _play(world, ladder, challenger, defender, counted)


def issue(world: World, ladder: Ladder, challenger: str, defender: str) -> Challenge:
    row = world.log("challenges", ladder=ladder.name, issued_at=world.now, challenger=challenger, defender=defender)
    compulsory = limits.must_accept(world, ladder, challenger, defender)
    challenge = Challenge(ladder, challenger, defender, world.now, compulsory, row)
    world.challenges.append(challenge)
    return challenge


def is_pending(world: World, one: str, other: str) -> bool:
    return any({challenge.challenger, challenge.defender} == {one, other} for challenge in world.challenges)


def _move(world: World, game: Game, plies: int) -> None:
    if game.ended is None and game.plies == plies and not game.held and world.is_here(game.turn):
        turns.take_turn(world, game)


def _seek_game(world: World, ladder: Ladder, person: Person) -> None:
    name, rules, rng = person.name, ladder.settings, world.rng
    if not is_free(world, ladder, name) or len(ladder.open_games[name]) >= _MOST_OPEN - 1:
        return
    for other in _prospects(world, ladder, person):
        if other == name or not is_free(world, ladder, other) or not _is_willing(world, ladder, name, other):
            continue
        # The higher player usually waits to be challenged.
        pair = (other, name) if rules.defenses and ladder.rung(other) > ladder.rung(name) else (name, other)
        objections = limits.objections(world, ladder, *pair)
        if objections == ["rematch-limit"] and rng.random() < 0.02:
            begin(world, ladder, *pair, counted=False)
        elif objections:
            continue
        elif ladder_kind.logs_challenges(rules) and world.pace == "by_turns":
            issue(world, ladder, *pair)
        else:
            begin(world, ladder, *pair, counted=not (rules.competitive_training and rng.random() < 0.03))
        return


def _prospects(world: World, ladder: Ladder, person: Person) -> Iterator[str]:
    """Whom to try, in order: rivals, those needed for a defense, or else mostly players a little way up."""
    name, rng, order = person.name, world.rng, list(ladder.table())
    if person.rivals and rng.random() < person.loyalty:
        yield from world.shuffled(person.rivals)
        return
    soon = world.clock.midnight_after(world.now) + DAY
    if ladder.settings.defenses and name in order and defenses.shortfall(ladder, order, name, soon) > 0:
        yield from world.shuffled(list(defenses.candidates(world, ladder, order, name, soon)))
    place = order.index(name) if name in order else len(order)
    if ladder.settings.compulsory_challenges and place:
        drew = any(game.ended and game.winner is None for game in ladder.between(name, order[place - 1])[-1:])
        if drew or rng.random() < 0.3:
            yield order[place - 1]
    for _ in range(6):
        reach = 1 + int(rng.expovariate(1 / 6))
        target = place - reach if rng.random() < 0.85 else place + reach
        if 0 <= target < len(order):
            yield order[target]


def _is_willing(world: World, ladder: Ladder, name: str, other: str) -> bool:
    person, rival = world.people[name], world.people[other]
    if len(ladder.open_games[other]) >= _MOST_OPEN or is_pending(world, name, other):
        return False
    if any(game.ended is None for game in ladder.between(name, other)):
        return False
    if world.not_defending and min(name, other, key=ladder.rung) in world.not_defending:
        return False
    if other in person.rivals:
        return True
    hours_off = abs((world.clock.local(world.now).hour - rival.hour + 12) % 24 - 12)
    is_awake = world.pace != "live" or hours_off <= 2 * rival.hour_spread + 1
    return is_awake and (not rival.only_rivals or name in rival.rivals)


def _answer(world: World, challenge: Challenge) -> None:
    if challenge not in world.challenges:
        return
    ladder, challenger, defender = challenge.ladder, challenge.challenger, challenge.defender
    can_play = is_free(world, ladder, challenger) and is_free(world, ladder, defender)
    can_play = can_play and not limits.objections(world, ladder, challenger, defender)
    if not challenge.fault and can_play and (challenge.compulsory or world.rng.random() < 0.75):
        _accept(world, challenge, True)
        return
    world.challenges.remove(challenge)
    # Where other limits now forbid a compulsory game, the only legal answer is to accept it and not play.
    accepts = challenge.compulsory and not challenge.fault
    challenge.row.update(response="accepted" if accepts else "declined", responded_at=world.now)
    if challenge.fault:
        world.plant("refused-challenge", ladder, [defender, challenger], [], "declined a compulsory challenge")
        if ladder.settings.decline_forfeits:
            ladder.settle(challenger, defender, challenger, world.now)


def _accept(world: World, challenge: Challenge, counted: bool) -> Game:
    world.challenges.remove(challenge)
    game = _play(world, challenge.ladder, challenge.challenger, challenge.defender, counted)
    challenge.row.update(response="accepted", responded_at=world.now, game_id=game.id)
    return game


def _play(world: World, ladder: Ladder, challenger: str, defender: str, counted: bool) -> Game:
    game = games.start(world, ladder, challenger, defender, counted=counted)
    if ladder.settings.on_timeout != "loss" and not game.fixed and game.plan.winner and world.rng.random() < 0.03:
        game.plan = game.plan._replace(termination="timeout")
    if world.pace == "by_turns":
        turns.start_clock(world, game)
        return game
    length = min(30 * MINUTE, 20 + game.plan.plies * world.rng.uniform(8, 25))
    game.ends = world.clock.after(length, partial(end_live, world, game))
    for player in game.players:
        if world.is_here(player):
            world.note_session(player, game.ends)
    return game


def end_live(world: World, game: Game) -> None:
    if game.ended is not None or game.held:
        return
    winner, termination = defenses.safe_winner(world, game), game.plan.termination
    # A move clock of hours cannot run out in a game of minutes.
    if winner is None or (termination == "timeout" and ladder_kind.is_clocked(game.ladder.settings)):
        termination = "normal"
    game.plies = game.plan.plies
    games.finish(world, game, winner, termination)
