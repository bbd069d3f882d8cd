"""Breaks rules on purpose in a simulation. Each planter looks for a chance, and says whether it found one."""

from collections.abc import Callable, Iterator
from functools import partial

from ladder_audit.schemas import models
from ladder_audit.simulation import ladder_kind
from ladder_audit.simulation.clock import DAY, HOUR, seconds
from ladder_audit.simulation.ladder import Game, Ladder
from ladder_audit.simulation.online import challenge_faults, challenges, games, limits, membership, turns, vacations
from ladder_audit.simulation.world import World

# These take weeks to come about, so they begin early.
SLOW = (
    *("vacation-quota", "inactive-player", "idle-drop", "abandoned-game", "stalled-game"),
    *("unanswered-challenge", "overdue-game"),
)
NEED_LONG_GAMES = (
    *("challenge-cap", "accept-cap", "open-cap", "concurrent-pair", "move-on-vacation", "wrongful-timeout"),
    *("missed-timeout", "absent-forfeit", "abandoned-game", "stalled-game"),
)


def attempt(world: World) -> bool:
    """One fault at a time, so that each has an instant to itself."""
    return any(plant_if_wanted(world, check) for check in _PLANTERS)


def plant_if_wanted(world: World, check: str) -> bool:
    return world.wanted[check] > 0 and _PLANTERS[check](world) and world.takes(check)


def enter_twice(world: World, game: Game) -> Game:
    """Log a second copy of a game that has just started. The ladder takes it for a game of its own."""
    objections = limits.objections(world, game.ladder, *game.players)
    game.ladder.challenges_made[game.challenger] += 1
    twin = games.start(world, game.ladder, *game.players, counted="rematch-limit" not in objections)
    twin.held, twin.ends = True, game.ends

    def finish() -> None:
        if twin.ended is None:
            twin.plies = game.plies
            games.finish(world, twin, game.winner, str(game.row["termination"]))
        twin.row.update(game.row, game_id=twin.id, counted=twin.row["counted"])
        world.plant("duplicate-game", game.ladder, game.players, [twin.id], f"a second copy of {game.id}")

    game.afterwards.append(finish)
    for check in objections:
        if check != "rematch-limit":  # the copy is logged as not counted
            world.plant(check, game.ladder, game.players, [twin.id], "the game was entered twice", asked=False)
    return twin


def _duplicate_game(world: World) -> bool:
    pairs = challenge_faults.legal_pairs(world)
    pair = min(pairs, key=lambda pair: sum(len(world.open_games(one)) for one in pair), default=None)
    if pair is None or len(world.rows["games"]) + 1 == world.most_games:
        return False
    enter_twice(world, challenges.begin(world, world.main, *pair))
    return True


def _bystander(world: World, among: list[str]) -> str | None:
    """Someone who is around, and has no part in another fault."""
    free = (player for player in among if vacations.can_go(world, player) and player not in world.not_defending)
    return next((player for player in free if world.people[player].leaves is None), None)


def _stop_defending(world: World) -> bool:
    order = list(world.main.table())
    player = _bystander(world, order[: min(len(order) // 2, world.settings.defense_top)])
    if player:
        world.not_defending.add(player)
    return player is not None


def _fall_silent(world: World) -> bool:
    player = _bystander(world, [player for player in reversed(world.main.table()) if not _is_engaged(world, player)])
    if player:
        world.gone.add(player)
    return player is not None


def _rest(world: World) -> bool:
    """Someone with rungs to lose finishes their games, and then plays none for an idle period."""
    upper_half = [player for player in world.main.order[: len(world.main.order) // 2] if not world.challenges(player)]
    player = _bystander(world, sorted(upper_half, key=lambda player: len(world.open_games(player))))
    if player:
        world.resting.add(player)
    return player is not None


def _is_engaged(world: World, player: str) -> bool:
    return bool(world.open_games(player) or world.challenges(player))


def _overstay(world: World) -> bool:
    rules, ladder = world.settings, world.main
    quota, removes = seconds(rules.vacation_quota), rules.over_quota == "removed"
    players = [player for player in world.shuffled(ladder.order) if not (removes and _is_engaged(world, player))]
    still_counted = world.now + quota + 5 * DAY - seconds(rules.vacation_window)
    players = [player for player in players if all(start >= still_counted for start, _ in world.vacations[player])]
    players = [player for player in players if vacations.taken_since(world, player, 0) <= quota]
    player = _bystander(world, sorted(players, key=lambda player: -vacations.taken_since(world, player, 0)))
    if player is None or seconds(rules.vacation_window) <= quota:
        return False
    left = quota - vacations.taken_since(world, player, 0)
    length = max(left + world.rng.uniform(2, 5) * DAY, seconds(rules.vacation_minimum))
    vacations.go(world, player, length)

    def remove() -> None:
        for each in world.ladders:
            each.remove(player, world.now)

    if removes:
        world.clock.after(left, remove)
    note = "stayed away after the quota ran out"
    world.clock.after(left + DAY, partial(world.plant, "vacation-quota", None, [player], [], note))
    return True


def _return_early(world: World) -> bool:
    rules = world.settings
    player = _bystander(world, [one for one in world.shuffled(world.main.order) if not world.vacations[one]])
    if player is None or not rules.vacation_minimum:
        return False
    back = vacations.go(world, player, seconds(rules.vacation_minimum) * world.rng.uniform(0.2, 0.45))
    world.clock.at(back, partial(world.plant, "vacation-too-short", None, [player], [], "came back too soon"))
    return True


def _open_games(world: World) -> Iterator[Game]:
    """Ordinary games by turns that are under way on the main ladder."""
    under_way = (game for game in world.games if game.ended is None and game.ends is None and game.plies > 1)
    return (game for game in under_way if game.ladder is world.main and not game.held and not game.afterwards)


def _move_on_vacation(world: World) -> bool:
    for game in _open_games(world):
        if world.is_away(game.turn):
            world.plant("move-on-vacation", game.ladder, [game.turn], [game.id], "moved while on vacation")
            turns.make_move(world, game)
            return True
    return False


def _time_out_early(world: World) -> bool:
    for game in _open_games(world):
        if game.deadline and world.now - game.turn_since < min(6 * HOUR, (game.deadline - game.turn_since) / 2):
            world.plant("wrongful-timeout", game.ladder, [game.turn], [game.id], "was timed out with time in hand")
            games.finish(world, game, game.other(game.turn), "timeout")
            return True
    return False


def _miss_timeout(world: World) -> bool:
    def move_late(game: Game) -> None:
        world.plant("missed-timeout", game.ladder, [game.turn], [game.id], "moved long after the deadline")
        game.held = False
        turns.make_move(world, game)

    for game in _open_games(world):
        if game.deadline:
            game.held = True
            allowed = game.deadline - game.turn_since + seconds(world.settings.site_lag)
            latest = turns.due(world, game.turn_since, allowed, "pause")  # so that it is late under any weekend rule
            world.clock.at(latest + 9 * HOUR, partial(move_late, game))
            return True
    return False


def _cancel_game(world: World) -> bool:
    live = (challenges.begin(world, world.main, *pair) for pair in challenge_faults.legal_pairs(world))
    game = next(_open_games(world) if world.pace == "by_turns" else live, None)
    if game is None:
        return False

    def cancel() -> None:
        game.counts = False
        games.finish(world, game, game.challenger, "adjudicated")
        row = world.log("corrections", ladder=game.ladder.name, game_id=game.id, at=world.now)
        row.update(result=models.VOID, kind="cancelled")
        world.plant("restored-game", game.ladder, game.players, [game.id], "the site cancelled a game under way")

    game.held = True
    world.clock.after(1, cancel)
    return True


def _forfeit_absentee(world: World) -> bool:
    for game in _open_games(world):
        if world.is_away(game.turn):
            world.plant("absent-forfeit", game.ladder, [game.turn], [game.id], "was forfeited while away with notice")
            games.finish(world, game, game.other(game.turn), "forfeit")
            return True
    return False


def _go_quiet(check: str, setting: str, world: World) -> bool:
    game = next(_open_games(world), None)
    if game is None or game.ladder.settings.move_hours:  # a move clock would end the game first
        return False
    game.held = True
    plant = partial(world.plant, check, game.ladder, game.players, [game.id], "both players fell silent")
    world.clock.after(seconds(getattr(world.settings, setting)) + 3 * DAY, plant)
    return True


def _keep_after_lapse(check: str, world: World) -> bool:
    """The site forgets a lapsed member on a members' ladder, or on more open ones than a non-member may have."""
    rules, restricted = world.settings, check == "ineligible-player"

    def kept(player: str) -> list[Ladder]:
        own = [one for one in world.ladders if player in one.order]
        fitting = [one for one in own if ladder_kind.is_for_members(one.settings) == restricted]
        return fitting[:1] if restricted else fitting if len(fitting) > (rules.free_ladders or 0) else []

    player = _bystander(world, [player for player in world.shuffled(world.members) if kept(player)])
    if player is None:
        return False
    stays = kept(player)
    games.leave(world, player, [ladder for ladder in world.ladders if ladder not in stays])
    due = membership.lapse(world, player)
    world.held.add(player)

    def notice() -> None:
        world.plant(check, stays[-1], [player], [], "was kept on after the membership lapsed")
        games.leave(world, player, due)
        world.held.discard(player)

    world.clock.after(seconds(rules.membership_grace) + seconds(rules.site_lag) + 3 * DAY, notice)
    return True


def _misreport(check: str, note: str, spoil: Callable[[World, Game], bool], world: World) -> bool:
    """Spoil the paperwork of a game that has lately ended."""
    for game in reversed(world.games[-200:]):
        untouched = not game.held and not any(row["games"] == [game.id] for row in world.planted)
        if game.ended and game.counts and game.ladder is world.main and untouched and spoil(world, game):
            world.plant(check, game.ladder, game.players, [game.id], note)
            world.planted[-1]["at"] = game.started
            return True
    return False


def _agree_late(world: World, game: Game) -> bool:
    game.row["agreed_at"] = (game.started + (game.ended or world.now)) // 2
    return True


def _roll_own_dice(world: World, game: Game) -> bool:
    if game.needs_dice:
        game.row["dice_server"] = False
    return game.needs_dice


def _count_training(world: World, game: Game) -> bool:
    game.row.update(training=True, competitive=False)
    return True


def _choose_out_of_turn(world: World, game: Game) -> bool:
    if chooser := game.row.get("color_chooser"):
        game.row["color_chooser"] = game.other(str(chooser))
    return chooser is not None


def _lose_challenge(world: World, game: Game) -> bool:
    world.rows["challenges"] = [row for row in world.rows["challenges"] if row.get("game_id") != game.id]
    return True


PAPERWORK: dict[str, Callable[[World], bool]] = {
    check: partial(_misreport, check, note, spoil)
    for check, note, spoil in (
        ("no-prior-agreement", "it was agreed to count when half over", _agree_late),
        ("dice-server-required", "a strong player used no dice server", _roll_own_dice),
        ("training-not-competitive", "a friendly training match was counted", _count_training),
        ("color-choice", "the wrong player chose color", _choose_out_of_turn),
        ("unreported-game", "its challenge was never reported", _lose_challenge),
    )
}
# In the order that they are tried, which a seed's history depends on.
_PLANTERS: dict[str, Callable[[World], bool]] = {
    **{check: partial(challenge_faults.break_limit, check) for check in challenge_faults.LIMITS},
    **PAPERWORK,
    "duplicate-game": _duplicate_game,
    "delinquent-defense": _stop_defending,
    "inactive-player": _fall_silent,
    "idle-drop": _rest,
    "vacation-quota": _overstay,
    "vacation-too-short": _return_early,
    "move-on-vacation": _move_on_vacation,
    "wrongful-timeout": _time_out_early,
    "missed-timeout": _miss_timeout,
    "restored-game": _cancel_game,
    "ineligible-player": partial(_keep_after_lapse, "ineligible-player"),
    "ladder-limit": partial(_keep_after_lapse, "ladder-limit"),
    "refused-challenge": partial(challenge_faults.snub, "refuse"),
    "unanswered-challenge": partial(challenge_faults.snub, "ignore"),
    "overdue-game": partial(challenge_faults.snub, "stall"),
    "absent-forfeit": _forfeit_absentee,
    "abandoned-game": partial(_go_quiet, "abandoned-game", "abandoned_after"),
    "stalled-game": partial(_go_quiet, "stalled-game", "stalled_after"),
}
