"""The tables that a simulated ladder publishes."""

from ladder_audit.simulation.ladder import Ladder
from ladder_audit.simulation.world import World


def publish(world: World, ladder: Ladder) -> None:
    if ladder.began is None:
        return
    ranked_by, extra_point = ladder.settings.ranked_by, None
    # The first table is left true, since a log may not show where the ladder stood before it.
    if len(ladder.order) > 3 and world.rows["standings"] and world.takes("standings-mismatch"):
        extra_point = _tamper(world, ladder)
    for player, rank in ladder.table().items():
        row = world.log("standings", ladder=ladder.name, at=world.now, player=player, rank=rank)
        if ranked_by == "rating":
            row["rating"] = round(ladder.ratings[player], 2)
        elif ranked_by == "points":
            row["points"] = ladder.merit(player)[0] + (player == extra_point)


def _tamper(world: World, ladder: Ladder) -> str:
    """A wrong rung or rating stays, since the ladder goes on from it. A wrong total of points is a misprint."""
    place = world.rng.randrange(1, len(ladder.order) // 2 + 1)
    player = list(ladder.table())[place]
    if ladder.settings.ranked_by == "rung":
        ladder.order.insert(place - 1, ladder.order.pop(place))
    ladder.ratings[player] += 15
    ladder.changed(world.now)
    gift = {"rung": "a rung", "rating": "15 rating points", "points": "a point"}[ladder.settings.ranked_by]
    world.plant("standings-mismatch", ladder, [player], [], f"was published with {gift} that no game gave")
    return player
