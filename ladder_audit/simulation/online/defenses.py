"""The simulated quota of defenses, and what players do to meet it."""

from collections import Counter
from collections.abc import Iterator

from ladder_audit.simulation.clock import DAY, MINUTE, seconds
from ladder_audit.simulation.ladder import Game, Ladder
from ladder_audit.simulation.online import limits
from ladder_audit.simulation.world import World

LAST_CALL = 40 * MINUTE  # before midnight: a live game started by then ends in time


def demote_delinquent(world: World, ladder: Ladder) -> None:
    rules = ladder.settings
    order = list(ladder.table())
    ladder.streaks = Counter({player: ladder.streaks[player] + 1 for player in order[: rules.defense_top]})
    due = [player for player, streak in ladder.streaks.items() if streak > rules.defense_grace]
    short = [player for player in due if shortfall(ladder, order, player, world.now) > 0]
    for player in reversed(short):
        if player not in ladder.delinquent:
            note = "did not defend often enough"
            world.plant("delinquent-defense", ladder, [player], [], note, asked=player in world.not_defending)
            world.not_defending.discard(player)
    if rules.ranked_by == "rung":
        ladder.drop(short, rules.demotion)
    ladder.changed(world.now)
    ladder.delinquent = short


def shortfall(ladder: Ladder, order: list[str], player: str, midnight: int) -> int:
    """How many more defenses the player needs by `midnight`, counting live games that will have ended."""
    rules, rung = ladder.settings, order.index(player) + 1
    if not rules.defenses or rung > rules.defense_top:
        return 0
    within_reach = min(rules.defense_farthest, len(order) - rung) - rules.defense_nearest + 1
    met = _defended(ladder, player, midnight)
    made = len(set(met)) if rules.defense_counts == "opponents" else len(met)
    return min(rules.defenses * (rules.opponents_per_game or 1), within_reach) - made


def candidates(world: World, ladder: Ladder, order: list[str], player: str, midnight: int) -> Iterator[str]:
    """Those against whom a game would be a further defense."""
    rules, place = ladder.settings, order.index(player)
    met = set(_defended(ladder, player, midnight)) if rules.defense_counts == "opponents" else set()
    below = order[place + rules.defense_nearest : place + rules.defense_farthest + 1]
    return (other for other in below if other not in met and world.is_here(other))


def safe_winner(world: World, game: Game) -> str | None:
    """The planned winner, unless that would put someone where tonight's quota can no longer be met."""
    ladder = game.ladder
    if not ladder.settings.defenses or game.fixed or not game.counts:
        return game.plan.winner
    options = (game.plan.winner, min(game.players, key=ladder.rung), None)
    safe = (winner for winner in options if _is_defensible(world, ladder, ladder.order_after(*game.players, winner)))
    return next(safe, game.plan.winner)


def _is_defensible(world: World, ladder: Ladder, order: list[str]) -> bool:
    midnight = world.clock.midnight_after(world.now)
    last_call = midnight - LAST_CALL
    for player in (new for new, old in zip(order, ladder.order, strict=True) if new != old):
        needed = 0 if player in world.not_defending else shortfall(ladder, order, player, midnight)
        for other in candidates(world, ladder, order, player, midnight) if world.now < last_call else ():
            if needed <= 0:
                break
            needed -= not limits.is_rematch(ladder, player, other, last_call)
        if needed > 0:
            return False
    return True


def _defended(ladder: Ladder, player: str, midnight: int) -> list[str]:
    rules, met = ladder.settings, []
    since = midnight - seconds(rules.defense_window)
    for game in reversed(ladder.games_of[player]):
        if game.started < since - DAY:
            break
        other, own = game.other(player), game.rungs[player]
        in_reach = own and rules.defense_nearest <= game.rungs[other] - own <= rules.defense_farthest
        if in_reach and game.counts and since <= (game.ended or game.ends or midnight) < midnight:
            met.append(other)
    return met
