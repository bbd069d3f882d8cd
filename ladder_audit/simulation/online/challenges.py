"""A simulated challenge, from when it is made until its game ends, or it is declined or expires."""

from functools import partial

from ladder_audit.simulation import ladder_kind
from ladder_audit.simulation.clock import DAY, HOUR, MINUTE, Action, seconds
from ladder_audit.simulation.ladder import Challenge, Game, Ladder
from ladder_audit.simulation.online import games, limits, pacing
from ladder_audit.simulation.world import World

# Shares of the time allowed, by which players see to it that they have answered, met and finished.
_ANSWERS_BY, _MEETS_BY, _FINISHES_BY = 0.8, 0.85, 0.97


def begin(world: World, ladder: Ladder, challenger: str, defender: str, *, counted: bool = True) -> Game:
    """Start a game at once, with a challenge on record if the rules want one."""
    if not ladder_kind.logs_challenges(ladder.settings):
        ladder.challenges_made[challenger] += 1
        return pacing.play(world, ladder, challenger, defender, counted)
    challenge = issue(world, ladder, challenger, defender)
    challenge.row.update(response="accepted", responded_at=world.now)
    return _start(world, challenge, counted)


def issue(world: World, ladder: Ladder, challenger: str, defender: str) -> Challenge:
    games.admit(world, ladder, (challenger, defender))
    row = world.log("challenges", ladder=ladder.name, issued_at=world.now, challenger=challenger, defender=defender)
    compulsory = limits.is_compulsory(world, ladder, challenger, defender)
    is_legal = not limits.objections(world, ladder, challenger, defender)
    binds = is_legal and (compulsory or not ladder.settings.compulsory_challenges)
    challenge = Challenge(ladder, challenger, defender, world.now, compulsory, binds, row)
    ladder.challenges_made[challenger] += 1
    for player in challenge.players:
        ladder.challenges[player].append(challenge)
    to_answer, to_play = seconds(ladder.settings.answer_within), seconds(ladder.settings.play_within)
    if allowed := min(filter(None, (to_answer, to_play // 2)), default=0):
        _when_due(world, challenge, allowed * _ANSWERS_BY, partial(_remind, world, challenge))
    return challenge


def is_waiting(world: World, one: str, other: str) -> bool:
    """Whether the two have a challenge that has no game yet."""
    return any(other in challenge.players for challenge in world.challenges(one))


def answer(world: World, challenge: Challenge) -> None:
    if not challenge.is_waiting or challenge.accepted or challenge.fault == "ignore":
        return
    ladder, rules = challenge.ladder, challenge.ladder.settings
    if challenge.fault:
        challenge.accepted = challenge.fault != "refuse"
    else:
        challenge.accepted = challenge.compulsory or world.rng.random() < 0.75
    challenge.row.update(response="accepted" if challenge.accepted else "declined", responded_at=world.now)
    if not challenge.accepted:
        challenge.close()
        if challenge.fault:
            world.plant("refused-challenge", ladder, challenge.players[::-1], [], "declined a compulsory challenge")
            if rules.decline_forfeits:
                ladder.settle(*challenge.players, challenge.challenger, world.now)
    elif challenge.fault != "stall":
        _arrange(world, challenge)


def watch_deadline(world: World, challenge: Challenge) -> None:
    """Call this for a challenge whose defender will let a deadline pass. No other misses one."""
    rules = challenge.ladder.settings
    allowed = rules.answer_within if challenge.fault == "ignore" else rules.play_within
    _when_due(world, challenge, seconds(allowed), partial(_expire, world, challenge))


def _when_due(world: World, challenge: Challenge, length: float, action: Action) -> None:
    """Act once so much of the challenge's time has passed. A vacation that begins meanwhile may put that off."""
    due = world.due(challenge.players, challenge.issued, round(length))
    if due > world.now:
        world.clock.at_deadline(due, partial(_when_due, world, challenge, length, action))
    else:
        action()


def _remind(world: World, challenge: Challenge) -> None:
    if challenge.is_waiting and not challenge.accepted:
        world.clock.after(1, partial(answer, world, challenge))


def _expire(world: World, challenge: Challenge) -> None:
    ladder, on_expiry = challenge.ladder, challenge.ladder.settings.on_expiry
    if not challenge.is_waiting:
        return
    challenge.expired = True
    # A game in the log, however late, keeps its challenge from expiring. So every other one is never played.
    if challenge.accepted and (on_expiry == "nothing" or world.done["overdue-game"] % 2 == 0):
        plant(world, "overdue-game", challenge, challenge.players, "played after the deadline")
        world.clock.after(world.rng.uniform(2, 5) * DAY, partial(_meet_in_the_afternoon, world, challenge))
        return
    check, note = ("overdue-game", "played") if challenge.accepted else ("unanswered-challenge", "answered")
    plant(world, check, challenge, challenge.players[::-1], f"the challenge was never {note}")
    if on_expiry != "nothing":
        challenge.close()
    if on_expiry == "forfeit":
        ladder.settle(*challenge.players, challenge.challenger, world.now)


def plant(world: World, check: str, challenge: Challenge, players: tuple[str, str], note: str) -> None:
    """List a fault of a challenge. It will cite the game, if one comes of it."""
    world.plant(check, challenge.ladder, players, [], note)
    world.planted[-1]["games"] = challenge.game_ids


def _arrange(world: World, challenge: Challenge) -> None:
    if world.pace != "by_appointment":
        _meet(world, challenge)
        return
    allowed = seconds(challenge.ladder.settings.play_within)
    has_a_day_to_spare = allowed * (_FINISHES_BY - _MEETS_BY) > DAY + 3 * HOUR
    meet = _meet_in_the_afternoon if has_a_day_to_spare else _meet_soon
    _when_due(world, challenge, allowed * world.rng.uniform(0.1, _MEETS_BY), partial(meet, world, challenge))


def _meet_in_the_afternoon(world: World, challenge: Challenge) -> None:
    moment = world.clock.midnight_after(world.now - 14 * HOUR) + world.rng.uniform(14, 17) * HOUR
    world.clock.at(moment, partial(_meet, world, challenge))


def _meet_soon(world: World, challenge: Challenge) -> None:
    world.clock.after(10 * MINUTE, partial(_meet, world, challenge))


def _meet(world: World, challenge: Challenge) -> None:
    if not challenge.is_waiting:
        return
    if all(map(world.can_start, challenge.players)):
        _start(world, challenge, True)
    else:
        _meet_soon(world, challenge)


def _start(world: World, challenge: Challenge, counted: bool) -> Game:
    challenge.close()
    game = pacing.play(world, challenge.ladder, *challenge.players, counted)
    challenge.row["game_id"] = game.id
    challenge.game_ids.append(game.id)
    if (allowed := seconds(challenge.ladder.settings.play_within)) and not challenge.expired:
        hurry = partial(world.clock.after, 1, partial(games.cut_short, world, game, "resign"))
        _when_due(world, challenge, allowed * _FINISHES_BY, hurry)
        _when_due(world, challenge, allowed, partial(_note_overrun, world, challenge, game))
    return game


def _note_overrun(world: World, challenge: Challenge, game: Game) -> None:
    if game.ended is None and challenge.binds:
        world.plant("overdue-game", game.ladder, game.players, [game.id], "another fault held it up", asked=False)
