"""A simulated ladder's opening order, and the tables that it publishes."""

from ladder_audit.simulation.ladder import Ladder
from ladder_audit.simulation.world import World


def seat_founders(world: World, ladder: Ladder) -> None:
    """Fill the ladder and the `players` table as if it had been running for a while."""
    rules, rng = ladder.settings, world.rng
    keeps_records = rules.dice_server_games is not None or rules.newcomer_games or rules.elite_wins
    form = {name: person.skill + rng.gauss(0, 110) for name, person in world.people.items()}
    for name in sorted(form, key=lambda name: (world.people[name].joins > 0, -form[name])):
        is_founder = not world.people[name].joins
        if not is_founder and not keeps_records:
            continue
        row = world.log("players", ladder=ladder.name, player=name)
        if is_founder:
            ladder.players.append(name)
            ladder.founders.add(name)
            ladder.enter(name, world.now)
            if rules.ranked_by == "rating":
                row["rating"] = ladder.ratings[name] = round(rules.start + (form[name] - 1500) / 2)
            else:
                row["rank"] = len(ladder.order)
        if keeps_records:
            played = rng.randrange(40) * is_founder
            wins = sum(rng.random() < 1 / (1 + 10 ** ((1500 - form[name]) / 400)) for _ in range(played))
            record = {"wins": wins + (rules.elite_wins or 0), "losses": played - wins, "draws": 0}
            ladder.records[name].update(record)
            row.update(record)
    ladder.changed(world.now)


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
