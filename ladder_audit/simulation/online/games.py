"""Starting and ending a simulated game, and entering and leaving a ladder."""

from functools import partial

from ladder_audit.schemas import models
from ladder_audit.simulation import ladder_kind
from ladder_audit.simulation.clock import DAY, HOUR
from ladder_audit.simulation.ladder import Game, Ladder
from ladder_audit.simulation.online import limits
from ladder_audit.simulation.people import Outcome, by_skill
from ladder_audit.simulation.world import Row, World

_OPENINGS = ("Sicilian", "French", "Ruy Lopez", "Queen's Gambit", "King's Indian", "English", "Caro-Kann", "Italian")


def log_start(world: World, ladder: Ladder, players: tuple[str, str], at: int) -> tuple[str, Row]:
    """Add a game with no result yet to the log, and give its id and its row."""
    game_id = f"g{len(world.rows['games']) + 1}"
    seats = {"player1": players[0], "player2": players[1]}
    return game_id, world.log("games", ladder=ladder.name, game_id=game_id, started_at=at, result=models.OPEN, **seats)


def result_for(first: str, winner: str | None) -> str:
    return models.DRAW if winner is None else models.FIRST_WINS if winner == first else models.SECOND_WINS


def plan_game(world: World, one: str, other: str) -> tuple[Outcome, bool]:
    """How it will go, and whether one of the two fixed that."""
    first, second = world.people[one], world.people[other]
    fixed = first.decide(world.rng, second) or second.decide(world.rng, first)
    return fixed or by_skill(world.rng, first, second), fixed is not None


def admit(world: World, ladder: Ladder, players: tuple[str, str]) -> None:
    """Newcomers enter with a challenge, or else at the start of a game."""
    ladder.begin(world.now)
    if ladder.settings.entry == "first_game":
        for player in players:
            ladder.enter(player, world.now)


def start(world: World, ladder: Ladder, challenger: str, defender: str, *, counted: bool = True) -> Game:
    rules, players = ladder.settings, (challenger, defender)
    admit(world, ladder, players)
    game_id, row = log_start(world, ladder, players, world.now)
    row["challenger"] = challenger if ladder_kind.logs_challenger(rules) else None
    row["counted"] = counted if rules.rematch_wait is not None or rules.competitive_training else None
    plan, fixed = plan_game(world, challenger, defender)
    counts = counted and not limits.is_rematch(ladder, challenger, defender, world.now)
    rungs, turn = {player: ladder.rung(player) for player in players}, world.rng.choice(players)
    game = Game(ladder, game_id, *players, world.now, plan, fixed, counts, rungs, row, turn, turn_since=world.now)
    _choose_color(world, game)
    _keep_paperwork(world, game)
    world.games.append(game)
    ladder.meetings[frozenset(players)].append(game)
    for player in players:
        ladder.games_of[player].append(game)
        ladder.open_games[player].append(game)
        if game.counts:
            ladder.active_at[player] = world.now
    if world.is_full and world.pace != "club_nights":
        world.clock.stopped = True
    return game


def finish(world: World, game: Game, winner: str | None, termination: str) -> None:
    rules, result = game.ladder.settings, result_for(game.challenger, winner)
    game.row.update(ended_at=world.now, result=result, termination=termination, plies=game.plies)
    if termination == "cancelled":
        game.row.update(result=models.VOID, cancelled_result=result)
    timeout = None
    if termination == "timeout" and winner:
        timeout = (rules.on_challenger_timeout if winner == game.defender else None) or rules.on_timeout
    _close(world, game, winner)
    if timeout == "void":
        game.counts = False
    if game.counts:
        game.ladder.settle(game.challenger, game.defender, winner, world.now, timeout)
    for action in game.afterwards:
        action()


def cut_short(world: World, game: Game, termination: str) -> None:
    """End a game now, with the result that it was heading for. A fault's game is left alone."""
    if game.ended is None and not game.held:
        finish(world, game, game.plan.winner, termination if game.plan.winner else "normal")


def _close(world: World, game: Game, winner: str | None) -> None:
    game.ended, game.winner, game.deadline = world.now, winner, None
    for player in game.players:
        game.ladder.open_games[player].remove(game)


def join(world: World, ladder: Ladder, player: str) -> None:
    if player not in ladder.players:
        ladder.players.append(player)
    if ladder.settings.entry == "first_game" and player not in ladder.order and not world.joins_by_challenge:
        ladder.begin(world.now)
        world.event(ladder, player, "join")
        ladder.enter(player, world.now)


def leave(world: World, player: str, ladders: list[Ladder]) -> None:
    for ladder in (ladder for ladder in ladders if player in ladder.players):
        ladder.begin(world.now)
        world.event(ladder, player, "leave")
        for challenge in list(ladder.challenges[player]):
            challenge.close()
        for game in list(ladder.open_games[player]):
            if game.ended is None:
                _abandon(world, game, player)
        ladder.players.remove(player)
        ladder.remove(player, world.now)


def _abandon(world: World, game: Game, leaver: str) -> None:
    on_leave = game.ladder.settings.on_leave
    if on_leave == "forfeit":
        finish(world, game, game.other(leaver), "forfeit")
    elif on_leave == "void":
        game.counts = False
        _close(world, game, None)  # its row stays open, so that a replay has to apply the rule
    else:
        world.clock.after(world.rng.uniform(HOUR, 2 * DAY), partial(cut_short, world, game, "resign"))


def _choose_color(world: World, game: Game) -> None:
    ladder = game.ladder
    if not ladder.settings.higher_chooses_color or not all(game.rungs.values()):
        return
    higher, lower = sorted(game.players, key=game.rungs.__getitem__)
    if game.rungs[higher] == game.rungs[lower]:
        return
    from_below = lower == game.challenger or game.row["challenger"] is None
    game.from_just_below = from_below and limits.is_just_below(world, ladder, lower, higher)
    for last in ladder.between(higher, lower)[-1:]:
        drawn = last.ended is not None and last.winner is None
        if drawn and ladder.settings.ranked_by != "rung":
            return  # among equal ratings the rules do not say who is just below, so the log names no chooser
        at_once = drawn and ladder.games_of[lower][-1].started < (last.ended or 0)  # it is their next game
        if at_once and last.from_just_below and game.from_just_below and last.rungs[lower] > last.rungs[higher]:
            game.draws_before = last.draws_before + 1
    chooser = lower if game.draws_before % 2 else higher
    game.turn = chooser if world.rng.random() < 0.85 else game.other(chooser)
    game.row.update(color_chooser=chooser, white=game.turn, opening=world.rng.choice(_OPENINGS))


def _keep_paperwork(world: World, game: Game) -> None:
    rules, rng = game.ladder.settings, world.rng
    if rules.prior_agreement:
        game.row["agreed_at"] = world.now - rng.randint(HOUR, 3 * DAY)
    if rules.dice_server_games is not None:
        game.needs_dice = any(limits.needs_dice_server(game.ladder, player) for player in game.players)
        game.row["dice_server"] = game.needs_dice or rng.random() < 0.4
    if rules.competitive_training:
        game.row.update(training=not game.row["counted"] or rng.random() < 0.06, competitive=game.row["counted"])
    note_contact(world, game)


def note_contact(world: World, game: Game) -> None:
    rules = game.ladder.settings
    if (rules.abandoned_after is not None or rules.stalled_after is not None) and not ladder_kind.logs_moves(rules):
        game.row["last_contact_at"] = world.now
