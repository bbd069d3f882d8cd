"""Plants faults in challenges: those that break a limit, and those that are declined, ignored or put off."""

from collections.abc import Iterator
from itertools import product
from typing import Literal

from ladder_audit.simulation.online import challenges, limits, play
from ladder_audit.simulation.world import World

LIMITS = {
    "rechallenge": "challenged again before the wait was over",
    "challenge-range": "challenged from too far away",
    "challenge-cap": "had too many games open as challenger",
    "accept-cap": "had too many games open as defender",
    "concurrent-pair": "began a second game with the same opponent",
    "challenged-on-vacation": "was challenged while on vacation",
    "rematch-limit": "a rematch inside the limit was logged as counted",
    "open-cap": "one of the two had too many challenges pending",
    "repeat-challenge": "challenged their last opponent",
    "loser-wait": "challenged too soon after a loss",
    "protected-winner": "was challenged too soon after a win",
    "defend-first": "won as challenger, and challenged again without defending",
}
_ABOUT_DEFENDER = ("accept-cap", "challenged-on-vacation", "protected-winner")
Pair = tuple[str, str]


def _pairs(world: World, check: str | None) -> Iterator[Pair]:
    """Challengers and defenders who are at hand, in a random order. Two checks need others than usual."""
    ladder = world.main
    free = [player for player in world.shuffled(ladder.order) if play.is_free(world, ladder, player)][:100]
    if check == "challenged-on-vacation":
        defenders = [player for player in ladder.order if world.is_away(player)]
    else:
        defenders = world.shuffled(free)
    pairs = (pair for pair in product(free, defenders) if pair[0] != pair[1])
    return (pair for pair in pairs if check == "concurrent-pair" or not challenges.is_waiting(world, *pair))


def legal_pairs(world: World, check: str | None = None) -> Iterator[Pair]:
    return (pair for pair in _pairs(world, check) if not limits.objections(world, world.main, *pair))


def break_limit(check: str, world: World) -> bool:
    ladder = world.main
    found = [pair for pair in _pairs(world, check) if limits.objections(world, ladder, *pair) == [check]]
    if not found:
        _approach_cap(check, world)
        return False
    up = [pair for pair in found if ladder.rung(pair[0]) > ladder.rung(pair[1])]
    limits_down = check == "challenge-range" and ladder.settings.challenge_range_down is not None
    down = [pair for pair in found if limits_down and ladder.rung(pair[0]) < ladder.rung(pair[1])]
    # People break a rule to climb. But where going down has a limit of its own, every other fault breaks that.
    pair = ((down if world.done[check] % 2 else []) or up or found)[0]
    note = "challenged too far down" if pair in down else LIMITS[check]
    players = pair[::-1] if check in _ABOUT_DEFENDER else pair
    # A rematch is judged as its game starts, and an absent defender would put the game off.
    if world.pace == "by_appointment" and check not in ("rematch-limit", "challenged-on-vacation"):
        challenge = challenges.issue(world, ladder, *pair)
        challenge.fault = "play"
        challenges.plant(world, check, challenge, players, note)
    else:
        world.plant(check, ladder, players, [challenges.begin(world, ladder, *pair).id], note)
    return True


def _approach_cap(check: str, world: World) -> None:
    """Players may never reach a cap by choice, so make the legal challenge that comes nearest to it."""
    ladder = world.main
    rooms = {pair: limits.room(world, ladder, *pair) for pair in legal_pairs(world, check)}
    pair = min((pair for pair in rooms if check in rooms[pair]), key=lambda pair: rooms[pair][check], default=None)
    if pair and world.pace == "by_appointment":
        challenges.issue(world, ladder, *pair)
    elif pair:
        challenges.begin(world, ladder, *pair)


def snub(answer: Literal["refuse", "ignore", "stall"], world: World) -> bool:
    """Make a challenge that binds the defender, who will not honor it."""
    ladder, pairs = world.main, list(legal_pairs(world))
    if ladder.settings.has_compulsory:
        pairs = [pair for pair in pairs if limits.is_compulsory(world, ladder, *pair)]
    pair = next((pair for pair in pairs if ladder.rung(pair[0]) > ladder.rung(pair[1])), None)
    if pair is None:
        return False
    challenge = challenges.issue(world, ladder, *pair)
    challenge.fault = answer
    if answer != "refuse":
        challenges.watch_deadline(world, challenge)
    return True
