"""What a simulated player does on a visit: moves, answers, and challenges."""

import math
from collections.abc import Iterator
from functools import partial

from ladder_audit.simulation import ladder_kind
from ladder_audit.simulation.clock import DAY
from ladder_audit.simulation.ladder import Game, Ladder
from ladder_audit.simulation.online import challenges, defenses, games, limits, turns
from ladder_audit.simulation.people import Person
from ladder_audit.simulation.world import World

_REJOINS = 0.05  # the chance at each visit, where it takes a join to come back after a removal


def visit(world: World, person: Person) -> None:
    name, rng = person.name, world.rng
    ladders = [ladder for ladder in world.ladders if name in ladder.players]
    if not ladders or not world.is_here(name):
        return
    world.note_session(name)
    for game in world.open_games(name):
        if game.turn == name and game.ends is None and not game.held:
            world.clock.after(rng.randint(5, 110), partial(_move, world, game, game.plies))
    for challenge in world.challenges(name):
        if challenge.defender == name and not challenge.accepted and challenge.fault != "ignore":
            world.clock.after(rng.randint(5, 110), partial(challenges.answer, world, challenge))
    for ladder in ladders:
        if ladder.settings.reentry == "any_game" or rng.random() < _REJOINS:
            games.join(world, ladder, name)  # again, after a removal
        eagerness = 0.12 if world.pace != "live" else 0.7 if ladder.settings.defenses else 0.2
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
                challenges.begin(world, ladder, other, player)
                needed -= 1


def is_free(world: World, ladder: Ladder, player: str) -> bool:
    """Whether the player is on the ladder and could start a game."""
    is_on = player in ladder.players and (player in ladder.order or ladder.settings.entry == "first_win")
    return is_on and world.can_start(player)


def _move(world: World, game: Game, plies: int) -> None:
    if game.ended is None and game.plies == plies and not game.held and world.is_here(game.turn):
        turns.take_turn(world, game)


def _seek_game(world: World, ladder: Ladder, person: Person) -> None:
    name, rules, rng = person.name, ladder.settings, world.rng
    may_enter = world.joins_by_challenge and name in ladder.players and world.can_start(name)
    if not (may_enter or is_free(world, ladder, name)) or _spare_time(ladder, name) <= 1:
        return
    for other in _prospects(world, ladder, person):
        if other == name or not is_free(world, ladder, other) or not _is_willing(world, ladder, name, other):
            continue
        # The higher player usually waits to be challenged.
        pair = (other, name) if rules.defenses and ladder.rung(other) > ladder.rung(name) else (name, other)
        objections = limits.objections(world, ladder, *pair)
        if objections == ["rematch-limit"] and rng.random() < 0.02:
            challenges.begin(world, ladder, *pair, counted=False)
        elif objections:
            continue
        elif ladder_kind.logs_challenges(rules) and world.pace != "live":
            challenges.issue(world, ladder, *pair)
        else:
            challenges.begin(world, ladder, *pair, counted=not (rules.competitive_training and rng.random() < 0.03))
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
    if place and limits.has_free_challenge(ladder, name):
        yield rng.choice(order[:place])
    for _ in range(6):
        reach = 1 + int(rng.expovariate(1 / 6))
        target = place - reach if rng.random() < 0.85 else place + reach
        if 0 <= target < len(order):
            yield order[target]


def _spare_time(ladder: Ladder, player: str) -> int:
    """How many more games they care to have going or arranged. A generous cap tempts them to more."""
    most = max(4, (ladder.settings.challenge_cap or 0) + 2)
    return most - len(ladder.open_games[player]) - sum(one.accepted for one in ladder.challenges[player])


def _is_willing(world: World, ladder: Ladder, name: str, other: str) -> bool:
    person, rival = world.people[name], world.people[other]
    if _spare_time(ladder, other) <= 0 or challenges.is_waiting(world, name, other):
        return False
    if any(game.ended is None for game in ladder.between(name, other)):
        return False
    if world.not_defending and min(name, other, key=ladder.rung) in world.not_defending:
        return False
    if other in person.avoids or name in rival.avoids:
        return False
    if other in person.rivals:
        return True
    hours_off = abs((world.clock.local(world.now).hour - rival.hour + 12) % 24 - 12)
    is_about = hours_off <= 2 * rival.hour_spread + 1 and world.clock.today.weekday() in rival.weekdays
    return (is_about or world.pace != "live") and (not rival.only_rivals or name in rival.rivals)
