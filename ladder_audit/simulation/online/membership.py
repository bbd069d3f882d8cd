"""Simulates paying members, and the further ladders that they open from waiting lists."""

from functools import partial

from ladder_audit.simulation import ladder_kind
from ladder_audit.simulation.clock import DAY, HOUR, seconds
from ladder_audit.simulation.ladder import Ladder
from ladder_audit.simulation.online import games
from ladder_audit.simulation.world import World

_SIDE_LADDERS: dict[str, dict[str, object]] = {
    "leisure": {"move_hours": 72.0, "turbo": False, "members_only": False},
    "turbo": {"move_hours": 28.0, "turbo": True, "members_only": True},
}
MAIN_LADDER: dict[str, object] = {"move_hours": 48.0, "turbo": False, "members_only": False}


def add_ladder(world: World, name: str, usual: dict[str, object]) -> Ladder:
    """The settings that the rule set leaves to each ladder go in the `ladders` table."""
    rules = world.settings
    clocked = ladder_kind.is_clocked(rules) and world.pace == "by_turns"
    applies = {"move_hours": clocked, "turbo": clocked, "members_only": ladder_kind.logs_membership(rules)}
    own = {key: value for key, value in usual.items() if applies[key] and getattr(rules, key) is None}
    if own:
        world.log("ladders", ladder=name, **own)
    world.ladders.append(Ladder(name, rules.model_copy(update=own)))
    return world.ladders[-1]


def set_up(world: World, side_ladders: bool) -> None:
    rules, rng = world.settings, world.rng
    for person in world.people.values():
        if ladder_kind.is_for_members(rules) or (not person.joins and not person.only_rivals and rng.random() < 0.45):
            world.members.append(person.name)
            world.event(None, person.name, "member_start")
    for player in world.members[3::6]:
        world.clock.after(rng.uniform(0.3, 0.9) * world.days * DAY, partial(_let_lapse, world, player))
    room = rules.allowance // rules.games_per_ladder - 1
    if not side_ladders or rules.has_daily_check or rules.entry != "first_game" or len(world.members) < 4:
        return
    lasts = seconds(rules.signup_lasts)
    for number, (name, usual) in enumerate(list(_SIDE_LADDERS.items())[: max(room, 0)]):
        # The lists are open at different times, so nobody is ever on two.
        opens = world.now + (number + 1) * (min(lasts, 7 * DAY) + 4 * DAY)
        world.clock.at(opens - min(lasts, 7 * DAY) - 3 * DAY, partial(_open_list, world, name, usual, opens))


def lapse(world: World, player: str) -> list[Ladder]:
    """End a membership, and give the ladders that the player must now leave."""
    world.members.remove(player)
    world.event(None, player, "member_end")
    own = [ladder for ladder in world.ladders if player in ladder.players]
    kept = [ladder for ladder in own if not ladder_kind.is_for_members(ladder.settings)][: world.settings.free_ladders]
    return [ladder for ladder in own if ladder not in kept]


def _let_lapse(world: World, player: str) -> None:
    if player not in world.members or player not in world.main.players:
        return
    if world.is_tied_up(player):
        world.clock.after(DAY, partial(_let_lapse, world, player))
        return
    ladders, grace = lapse(world, player), seconds(world.settings.membership_grace)
    if grace < HOUR or world.main in ladders:
        games.leave(world, player, ladders)
    else:
        world.clock.after(grace * world.rng.uniform(0.2, 0.9), partial(games.leave, world, player, ladders))


def _open_list(world: World, name: str, usual: dict[str, object], opens: int) -> None:
    ladder, rules = add_ladder(world, name, usual), world.settings
    queue: list[str] = []
    stale: list[str] = []
    founders = [player for player in world.members if player in world.main.players and player not in world.gone]
    for player in world.shuffled(founders)[: max(4, len(founders) // 2)]:
        age = min(seconds(rules.signup_lasts), 7 * DAY) * world.rng.uniform(0.05, 0.9)
        # The first fault asked for is a jumped queue. Any more are sign-ups that are kept too long.
        if world.wanted["waiting-list"] > 1 and seconds(rules.signup_lasts) <= 7 * DAY and world.takes("waiting-list"):
            age = seconds(rules.signup_lasts) + 2 * DAY
            stale.append(player)
        world.clock.at(opens - age, partial(_sign_up, world, ladder, player, queue))
    world.clock.at(opens, partial(_open, world, ladder, queue, stale))


def _sign_up(world: World, ladder: Ladder, player: str, queue: list[str]) -> None:
    queue.append(player)
    if world.settings.waiting_lists:
        world.event(ladder, player, "waitlist_join")


def _open(world: World, ladder: Ladder, queue: list[str], stale: list[str]) -> None:
    for player in list(queue):
        if player not in world.members or player in world.gone:
            queue.remove(player)
            if world.settings.waiting_lists:
                world.event(ladder, player, "waitlist_leave")
    for player in stale:
        if player in queue:
            world.plant("waiting-list", ladder, [player], [], "a sign-up was used after it had lapsed")
    if len(queue) - len(stale) > 1 and world.takes("waiting-list"):
        queue.insert(0, queue.pop())
        world.plant("waiting-list", ladder, queue[:1], [], "the last to sign up was put on top")
    for player in queue:
        games.join(world, ladder, player)
