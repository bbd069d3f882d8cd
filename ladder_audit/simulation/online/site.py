"""Opens a simulated online ladder, and schedules each day: visits, arrivals, faults and published tables."""

from collections import defaultdict
from functools import partial

from ladder_audit.schemas import models
from ladder_audit.simulation import ladder_kind, publishing
from ladder_audit.simulation.clock import DAY, HOUR, MINUTE
from ladder_audit.simulation.ladder import Ladder
from ladder_audit.simulation.online import defenses, faults, games, membership, midnight, play, vacations
from ladder_audit.simulation.people import Person
from ladder_audit.simulation.world import World

_EVENING_ROUNDS = 8


def open_site(world: World, side_ladders: bool) -> None:
    """Put the first day on the world's clock. Each midnight then schedules the next day."""
    _seat_founders(world, membership.add_ladder(world, models.DEFAULT_LADDER, membership.MAIN_LADDER))
    if ladder_kind.logs_membership(world.settings):
        membership.set_up(world, side_ladders)
    followers: defaultdict[str | None, list[Person]] = defaultdict(list)
    for person in world.people.values():
        followers[person.follows].append(person)
        if person.joins:
            world.clock.after(person.joins * DAY, partial(_arrive, world, person.name))
        if person.leaves is not None:
            world.clock.after(person.leaves * DAY, partial(_depart, world, person.name))
        for day, length in person.vacations:
            world.clock.after(day * DAY, partial(vacations.ask, world, person.name, length))
    _begin_day(world, followers)


def _seat_founders(world: World, ladder: Ladder) -> None:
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


def _begin_day(world: World, followers: dict[str | None, list[Person]]) -> None:
    clock, rng = world.clock, world.rng
    midnight.check(world, world.main)
    clock.at_next_midnight(partial(_begin_day, world, followers))
    for person in world.people.values():
        for hour in person.visits(rng, clock.day):
            clock.after(hour * HOUR, partial(play.visit, world, person))
            for follower in followers[person.name]:
                if rng.random() < follower.follow_rate:
                    delay = rng.uniform(*follower.follow_minutes) * MINUTE
                    clock.after(hour * HOUR + delay, partial(play.visit, world, follower))
    last_call = clock.midnight_after(world.now) - defenses.LAST_CALL
    if world.settings.defenses and clock.day >= world.settings.defense_grace - 2:
        for left in range(_EVENING_ROUNDS):
            moment = last_call - left * 30 * MINUTE - (rng.randrange(20 * MINUTE) if left else 0)
            clock.at(moment, partial(play.defend, world, world.main, left + 1))
    for hour in range(9, 22, 3):
        clock.after(hour * HOUR + clock.day * 7_919 % HOUR, partial(faults.attempt, world))
    if world.publishes and clock.today.weekday() == 6:
        for ladder in world.ladders:
            clock.after(18 * HOUR, partial(publishing.publish, world, ladder))


def _arrive(world: World, player: str) -> None:
    if _is_too_late(world):
        world.clock.after(6 * HOUR, partial(_arrive, world, player))
    elif player not in world.gone:
        world.note_session(player)
        games.join(world, world.main, player)


def _depart(world: World, player: str) -> None:
    if world.is_away(player) or world.is_tied_up(player) or _is_too_late(world):
        world.clock.after(5 * HOUR, partial(_depart, world, player))
    elif player not in world.gone:
        world.gone.add(player)
        games.leave(world, player, world.ladders)


def _is_too_late(world: World) -> bool:
    """A change in the ladder's size changes quotas of defenses, and players need time to meet them."""
    return bool(world.settings.defenses) and world.clock.local(world.now).hour >= 18
