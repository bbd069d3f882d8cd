"""Simulates a club that meets on Tuesday nights: seasons, pairings, league games and cups."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, time, timedelta
from functools import partial
from itertools import count

from ladder_audit.simulation import ladder_kind, publishing
from ladder_audit.simulation.clock import DAY, FIRST_DAY, HOUR, MINUTE
from ladder_audit.simulation.club import cup_nights
from ladder_audit.simulation.club.pairings import Board, pair_off
from ladder_audit.simulation.ladder import Ladder
from ladder_audit.simulation.online import faults, games, limits, midnight, pacing
from ladder_audit.simulation.world import World

_VISITORS = ("Eastgate", "Millbrook", "Harbor")  # other clubs, whose players are not ranked
PLANTABLE = (
    *("standings-mismatch", "duplicate-game", "recent-opponent", "pairing-order", "color-alternation", "late-start"),
    *("time-control", "season-length", "cup-field", "no-prior-agreement", "dice-server-required"),
    *("training-not-competitive", "color-choice"),
)
_WEEKS = {1: (0,), 2: (0, 2), 3: (0, 1, 2), 4: (0, 1, 2, 3)}


class Club:
    """Making one puts its first season on the world's clock. Each season then schedules the next."""

    def __init__(self, world: World) -> None:
        self.world, rng = world, world.rng
        self.ratings: dict[str, int] = {}
        self.juniors = list(world.people)[4::5] if world.settings.junior_minutes else []
        self.ladder = Ladder("", world.settings)
        self.sat_out: Counter[str] = Counter()
        self._faults: dict[frozenset[str], tuple[str, str]] = {}  # the check and note for boards that are yet to start
        for name, person in world.people.items():
            rating = round(person.skill + rng.gauss(0, 60))
            self.ratings[name] = next(value for value in count(rating) if value not in self.ratings.values())
            age = min(10, world.settings.junior_age - 1) if name in self.juniors else world.settings.junior_age + 20
            joined = person.joins or -rng.randrange(200, 900)
            row = world.log("players", player=name, born=FIRST_DAY - timedelta(days=365 * age - rng.randrange(300)))
            row["joined_club"] = FIRST_DAY + timedelta(days=int(joined))
            if world.settings.dice_server_games is not None:
                row.update(wins=0, losses=0, draws=0)
            if world.settings.ranked_by != "rating":
                row["rating"] = self.ratings[name]
        self._open_season(0)
        self._midnight()

    def _midnight(self) -> None:
        midnight.check(self.world, self.ladder)
        self.world.clock.at_next_midnight(self._midnight)

    def _open_season(self, number: int) -> None:
        world, rules, clock = self.world, self.world.settings, self.world.clock
        months = ladder_kind.season_months(rules)
        self.ladder, self.sat_out = Ladder(f"season-{number + 1}", rules), Counter()
        world.ladders.append(self.ladder)
        per_month = min(rules.nights_per_month or 2, 4)
        tuesdays = [_first_tuesday(number * months + month) for month in range(months)]
        nights = [first + timedelta(weeks=week) for first in tuesdays for week in _WEEKS[per_month]]
        with_room = nights[per_month - 1 :: per_month] if rules.nights_per_month and per_month < 4 else []
        extra = [last + timedelta(weeks=1) for last in with_room if world.takes("season-length")]
        for night in sorted(nights + extra):
            clock.at(clock.moment(night), partial(self._plan_night, night in extra))
        saturday = clock.moment(max(nights + extra) + timedelta(days=4), time(10))
        if rules.cups:
            clock.at(saturday, lambda: cup_nights.hold(world, self.ladder, self._seeded(self.ladder.order)))
        clock.at(saturday + DAY, partial(self._open_season, number + 1))

    def _seeded(self, players: Sequence[str]) -> list[str]:
        table = self.ladder.table()
        return sorted(players, key=lambda player: (table.get(player, len(table) + 1), -self.ratings[player]))

    def _members(self) -> list[str]:
        day = self.world.clock.day
        return [
            name
            for name, person in self.world.people.items()
            if person.joins <= day < (person.leaves or day + 1)
            and not any(first <= day < first + length for first, length in person.vacations)
        ]

    def _plan_night(self, is_extra: bool) -> None:
        """Everything is settled on the table as it stood before the night."""
        world, ladder = self.world, self.ladder
        rules, clock, rng = world.settings, world.clock, world.rng
        members = self._members()
        present = self._seeded([name for name in members if rng.random() < 0.85])
        clock.stopped = world.is_full
        if len(present) < 2 or world.is_full:
            return
        starts = clock.moment(clock.today, rules.start_by or time(19, 30)) - 10 * MINUTE
        closes = clock.moment(clock.today, rules.sign_in_by) if rules.sign_in_by else starts
        starts = starts if rules.start_by else max(starts, closes + 5 * MINUTE)
        ranked = [name for name in members if name in ladder.order]
        if rules.league_games and ranked and not is_extra:
            self._plan_league(ranked, present, starts)
        boards = self._boards(present)
        late = boards[-1] if boards and (rules.start_by or rules.sign_in_by) and world.takes("late-start") else None
        for player in present:
            arrives = min(starts, closes) - rng.randrange(2 * MINUTE, 40 * MINUTE)
            if late and player == late[0] and not rules.start_by:
                arrives = closes + 3 * MINUTE
            clock.at(arrives, partial(self._sign_in, player))
        for board in boards:
            delay = 25 * MINUTE if board is late else 0
            clock.at(starts + delay + rng.randrange(4 * MINUTE), partial(self._play, board, board is late))
        ladder.nights.append(clock.today)
        if is_extra:
            note = "an extra night was held this month"
            clock.at(starts, partial(world.plant, "season-length", ladder, [], [], note))
        clock.at(starts + 12 * HOUR, self._report)

    def _report(self) -> None:
        for check in faults.PAPERWORK:
            faults.plant_if_wanted(self.world, check)
        if self.world.publishes:
            publishing.publish(self.world, self.ladder)

    def _sign_in(self, player: str) -> None:
        self.ladder.begin(self.world.now)
        self.world.event(self.ladder, player, "sign_in")
        self.world.note_session(player, self.world.now + 3 * HOUR)

    def _recent(self, players: Sequence[str]) -> list[frozenset[str]]:
        """Pairs who met too lately to meet again, oldest first."""
        last = self.world.settings.recent_opponents
        recent = [game for player in players for game in self.ladder.games_of[player][-last:]] if last else []
        newest_first = (frozenset(game.players) for game in sorted(recent, key=lambda game: -game.started))
        return [pair for pair in reversed(dict.fromkeys(newest_first)) if pair <= set(players)]

    def _boards(self, present: list[str]) -> list[Board]:
        world, players = self.world, list(present)
        if len(players) % 2:
            spare = min(reversed(players), key=self.sat_out.__getitem__)
            self.sat_out[spare] += 1
            players.remove(spare)
        recent = self._recent(players)
        if not world.settings.pair_by_standing:
            players = world.shuffled(players)
        boards = pair_off(players, recent)
        if not any(frozenset(board) in recent for board in boards):
            boards = self._mispair(players, boards, recent) or boards
        return [self._colored(board) for board in boards]

    def _mispair(self, players: list[str], boards: list[Board], recent: list[frozenset[str]]) -> list[Board] | None:
        world = self.world
        if recent and world.wanted["recent-opponent"] > 0:
            one, other = sorted(recent[-1])
            rest = pair_off([player for player in players if player not in (one, other)], recent)
            if not any(frozenset(board) in recent for board in rest) and world.takes("recent-opponent"):
                self._faults[frozenset((one, other))] = ("recent-opponent", "was paired with a recent opponent")
                return [(one, other), *rest]
        regulars = [board for board in boards if not any(world.people[player].joins for player in board)]
        for last in reversed(regulars[1:]) if world.wanted["pairing-order"] > 0 else ():
            crossed = [(regulars[0][0], last[1]), (regulars[0][1], last[0])]
            if not any(frozenset(board) in recent for board in crossed) and world.takes("pairing-order"):
                self._faults[frozenset(crossed[0])] = ("pairing-order", "the leader was given a low opponent")
                return crossed + [board for board in boards if board not in (regulars[0], last)]
        return None

    def _colored(self, board: Board) -> Board:
        """White first."""
        earlier = self.ladder.between(*board)
        if not earlier:
            return board if self.world.rng.random() < 0.5 else (board[1], board[0])
        if frozenset(board) not in self._faults and self.world.takes("color-alternation"):
            self._faults[frozenset(board)] = ("color-alternation", "had White against the same opponent again")
            return earlier[-1].players
        return earlier[-1].defender, earlier[-1].challenger

    def _play(self, board: Board, is_late: bool) -> None:
        world, ladder, rules = self.world, self.ladder, self.world.settings
        fault = self._faults.pop(frozenset(board), None)
        if world.is_full or self._is_forbidden(board):
            return
        ladder.challenges_made[board[0]] += 1
        game = games.start(world, ladder, *board)
        game.row.update(white=board[0], kind="ladder", **self._time_control(board))
        game.ends = world.clock.after(world.rng.randrange(45, 170) * MINUTE, partial(pacing.end_live, world, game))
        if fault:
            world.plant(fault[0], ladder, board, [game.id], fault[1])
        if is_late:
            world.plant("late-start", ladder, board, [game.id], "was paired after coming late")
        if fault or is_late:
            return
        if rules.game_minutes and world.takes("time-control"):
            game.row.update(time_control=f"G/{rules.game_minutes + 30}", clock="analog")
            world.plant("time-control", ladder, board, [game.id], "the clock was set to the wrong time")
        elif not world.is_full and world.takes("duplicate-game"):
            twin = faults.enter_twice(world, game)
            in_force = {"recent-opponent": rules.recent_opponents, "color-alternation": rules.alternate_colors}
            for check in (check for check, applies in in_force.items() if applies):
                world.plant(check, ladder, board, [twin.id], "the game was entered twice", asked=False)

    def _is_forbidden(self, board: Board) -> bool:
        """Whether limits on challenges rule out a game that the director gave. Newcomers count as at the bottom."""
        ladder, before = self.ladder, self.ladder.order
        if ladder.settings.entry == "first_game":
            ladder.order = before + [player for player in board if player not in before]
        ways = [board] if ladder_kind.logs_challenger(ladder.settings) else [board, (board[1], board[0])]
        is_forbidden = all(limits.objections(self.world, ladder, *way) for way in ways)
        ladder.order = before
        return is_forbidden

    def _time_control(self, board: Board) -> dict[str, str]:
        rules, rng = self.world.settings, self.world.rng
        if rules.game_minutes is None:
            return {}
        is_short = self.world.clock.day < 300 and any(player in self.juniors for player in board) and rng.random() < 0.6
        minutes = rules.junior_minutes if is_short and rules.junior_minutes else rules.game_minutes
        if minutes > rules.delay_costs_minutes and rng.random() < 0.7:
            shorter = minutes - rules.delay_costs_minutes
            return {"time_control": f"G/{shorter} d{rules.delay_seconds}", "clock": "digital"}
        return {"time_control": f"G/{minutes}", "clock": "analog"}

    def _plan_league(self, ranked: list[str], present: list[str], starts: int) -> None:
        """A team plays at home tonight, away on Thursday, or in a playoff."""
        world, rng = self.world, self.world.rng
        kind = rng.choice(("league_home", "league_away", "league_away", "league_playoff", None))
        if kind is None:
            return
        club = rng.choice(_VISITORS)
        for board, player in enumerate(self._seeded(world.shuffled(ranked)[: min(3, len(ranked) // 4)]), 1):
            if kind == "league_home" and player in present:
                present.remove(player)
            moment = starts if kind == "league_home" else starts + 2 * DAY
            world.clock.at(moment, partial(self._league_game, kind, player, f"{club} board {board}"))

    def _league_game(self, kind: str, player: str, visitor: str) -> None:
        world, ladder = self.world, self.ladder
        if world.is_full:
            return
        score = world.rng.choice((0, 0, 0.5, 1, 1))
        winner = {1.0: player, 0.0: visitor}.get(score)
        cup_nights.log_game(world, ladder, kind, (player, visitor), winner, world.rng.randint(30, 90), world.now)
        if kind != "league_playoff":
            night = ladder.scores[player].setdefault(ladder.nights[-1], [score])
            night[night.index(min(night))] = max(min(night), score)


def _first_tuesday(month: int) -> date:
    first = date(FIRST_DAY.year + month // 12, month % 12 + 1, 1)
    return first + timedelta(days=(1 - first.weekday()) % 7)
