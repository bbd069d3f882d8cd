"""One simulated ladder, kept as a plain list. It shares no code with the engine, so that each tests the other."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

from ladder_audit.rules.movements.glicko2 import glicko2
from ladder_audit.rules.settings import Settings
from ladder_audit.simulation.clock import Action
from ladder_audit.simulation.people import Outcome

# The movements that this file plays. Only Glicko-2's arithmetic is imported. `simulate` refuses any other movement.
KNOWN_MOVEMENTS = (
    *("leapfrog", "leapfrog_and_step", "challenger_leapfrog", "swap", "halfway", "halfway_and_drop"),
    *("leapfrog_and_drop", "elo", "glicko2", "point_exchange", "club_points"),
)


@dataclass(eq=False)
class Game:
    ladder: "Ladder"
    id: str
    challenger: str
    defender: str
    started: int
    plan: Outcome
    fixed: bool  # a person decided the result
    counts: bool
    rungs: dict[str, int]  # at the start
    row: dict[str, object]
    turn: str
    turn_since: int
    plies: int = 0
    deadline: int | None = None
    ends: int | None = None  # known in advance for a live game
    ended: int | None = None
    winner: str | None = None
    held: bool = False  # a fault has taken it over, so ordinary play leaves it alone
    from_just_below: bool = False
    draws_before: int = 0  # in an unbroken run of challenges from just below
    needs_dice: bool = False
    afterwards: list[Action] = field(default_factory=list)

    @property
    def players(self) -> tuple[str, str]:
        return self.challenger, self.defender

    def other(self, player: str) -> str:
        return self.defender if player == self.challenger else self.challenger


@dataclass(eq=False)
class Challenge:
    """One that has no game yet."""

    ladder: "Ladder"
    challenger: str
    defender: str
    issued: int
    compulsory: bool
    binds: bool  # its deadlines apply
    row: dict[str, object]
    accepted: bool = False
    # For a fault, what the defender will do: decline, never answer, put the game off, or play though it is not legal.
    fault: Literal["refuse", "ignore", "stall", "play"] | None = None
    expired: bool = False  # its deadline has passed, and the rules leave it pending
    game_ids: list[str] = field(default_factory=list)  # filled as its game starts, for a planted fault to cite

    @property
    def players(self) -> tuple[str, str]:
        return self.challenger, self.defender

    @property
    def is_waiting(self) -> bool:
        return self in self.ladder.challenges[self.defender]

    def close(self) -> None:
        for player in self.players:
            self.ladder.challenges[player].remove(self)


class Result(NamedTuple):
    """A game that counted, or a challenge that was forfeited."""

    at: int
    challenger: str
    defender: str
    winner: str | None


class Ladder:
    def __init__(self, name: str, settings: Settings) -> None:
        self.name, self.settings = name, settings
        self.order: list[str] = []
        self.players: list[str] = []  # those who mean to play here, ranked or not
        self.ratings: defaultdict[str, float] = defaultdict(lambda: settings.start)
        self.spreads: dict[str, tuple[float, float]] = {}  # Glicko-2's deviation and volatility, after a first game
        self.records: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.nights: list[date] = []
        self.scores: defaultdict[str, dict[date, list[float]]] = defaultdict(dict)
        self.games_of: defaultdict[str, list[Game]] = defaultdict(list)
        self.open_games: defaultdict[str, list[Game]] = defaultdict(list)
        self.challenges: defaultdict[str, list[Challenge]] = defaultdict(list)
        self.challenges_made: Counter[str] = Counter()
        self.results: defaultdict[str, list[Result]] = defaultdict(list)
        self.meetings: defaultdict[frozenset[str], list[Game]] = defaultdict(list)
        self.began: int | None = None
        self.founders: set[str] = set()
        self.removed: set[str] = set()  # they were ranked, and now are not
        self.entered_at: dict[str, int] = {}
        self.active_at: dict[str, int] = {}
        self.idle_since: dict[str, int] = {}  # the start of each player's idle period
        self.streaks: Counter[str] = Counter()  # midnights in a row among those who must defend
        self.delinquent: list[str] = []  # short of defenses at the last midnight
        self.past_tables: list[tuple[int, dict[str, int]]] = []  # kept only where challenges go by published rungs

    def between(self, one: str, other: str) -> list[Game]:
        return self.meetings.get(frozenset((one, other)), [])

    def pending(self, player: str) -> list[Game | Challenge]:
        return [*self.open_games[player], *self.challenges[player]]

    def merit(self, player: str) -> tuple[float, ...]:
        """What a ladder of ratings or points is sorted by, highest first."""
        rules = self.settings
        if rules.ranked_by == "rating":
            return (self.ratings[player],)
        worth = {1: rules.win_points, 0.5: rules.draw_points, 0: 0}
        points = cumulative = 0.0
        for night in self.nights:
            scores = self.scores[player].get(night, [])
            points += sum(worth[score] for score in scores)
            cumulative += points if scores or rules.cumulative == "every_night" else 0
        games = sum(map(len, self.scores[player].values()))
        return round(points, 9), games if rules.games_tiebreak == "more" else -games, round(cumulative, 9)

    def table(self) -> dict[str, int]:
        """Each player's rank, best first. Equals share one."""
        if self.settings.ranked_by == "rung":
            return {player: rung for rung, player in enumerate(self.order, 1)}
        merits = {player: self.merit(player) for player in self.order}
        first: dict[tuple[float, ...], int] = {}
        ranked = sorted(merits, key=merits.__getitem__, reverse=True)
        return {player: first.setdefault(merits[player], rank) for rank, player in enumerate(ranked, 1)}

    def rung(self, player: str) -> int:
        """0 for someone who is not ranked."""
        if player not in self.order:
            return 0
        if self.settings.ranked_by == "rating":
            return 1 + sum(self.ratings[other] > self.ratings[player] for other in self.order)
        return self.order.index(player) + 1 if self.settings.ranked_by == "rung" else self.table()[player]

    def enter(self, player: str, now: int) -> None:
        if player not in self.order:
            self.order.append(player)
            self.removed.discard(player)
            self.entered_at[player] = self.active_at[player] = self.idle_since[player] = now
            self.changed(now)

    def remove(self, player: str, now: int) -> None:
        if player in self.order:
            self.order.remove(player)
            self.removed.add(player)
            self.changed(now)

    def begin(self, now: int) -> None:
        """The opening order enters at the first game, challenge or event."""
        if self.began is None:
            self.began = now
            self.active_at = dict.fromkeys(self.order, now)
            self.idle_since = dict.fromkeys(self.order, now)

    def changed(self, now: int) -> None:
        """Call this whenever the order has changed."""
        if self.settings.publish_every:
            self.past_tables.append((now, self.table()))

    def drop(self, players: Collection[str], rungs: int) -> None:
        """Lowest first, and none passes another who is dropping."""
        floor = len(self.order)
        for player in sorted(players, key=self.order.index, reverse=True):
            floor = min(self.order.index(player) + 1 + rungs, floor)
            move(self.order, player, floor)
            floor -= 1

    def settle(self, challenger: str, defender: str, winner: str | None, now: int, timeout: str | None = None) -> None:
        """Apply a result that counts. If the loser timed out, `timeout` is what the rules do about that."""
        stay_off = self.removed & {challenger, defender} if self.settings.reentry == "join" else set()
        for player in (challenger, defender):
            if (self.settings.entry == "first_game" or player == winner) and player not in stay_off:
                self.enter(player, now)
            self.active_at[player] = self.idle_since[player] = now
            self.results[player].append(Result(now, challenger, defender, winner))
        if not stay_off:
            self._move(challenger, defender, winner, now, timeout)
        if self.settings.movement == "glicko2":
            self._rate_by_glicko(challenger, defender, 0.5 if winner is None else float(winner == challenger))
        elif self.settings.ranked_by == "rating":
            self._rate(*((defender, challenger) if winner == defender else (challenger, defender)), winner is None)
        for player in (challenger, defender):
            score = 0.5 if winner is None else float(player == winner)
            self.records[player][{1: "wins", 0.5: "draws", 0: "losses"}[score]] += 1
            if self.nights:
                self.scores[player].setdefault(self.nights[-1], []).append(score)
        self.changed(now)

    def _move(self, challenger: str, defender: str, winner: str | None, now: int, timeout: str | None) -> None:
        loser = defender if winner == challenger else challenger
        can_drop = self.settings.ranked_by == "rung" and loser in self.order
        if can_drop and timeout == "loser_last":
            move(self.order, loser, len(self.order))
        elif can_drop and timeout == "loser_below" and winner and self.rung(loser) < self.rung(winner):
            move(self.order, loser, self.rung(winner))
        else:
            self.order = self.order_after(challenger, defender, winner)
        if timeout == "remove":
            self.remove(loser, now)

    def order_after(self, challenger: str, defender: str, winner: str | None) -> list[str]:
        rules, order = self.settings, list(self.order)
        if rules.ranked_by != "rung" or challenger not in order or defender not in order:
            return order
        higher, lower = sorted((challenger, defender), key=order.index)
        top, bottom = order.index(higher) + 1, order.index(lower) + 1
        gap = bottom - top
        if winner is None and rules.on_draw != "lower_wins":
            if rules.on_draw == "lower_moves_below":
                move(order, lower, top + 1)
        elif winner == higher:
            if rules.movement == "leapfrog_and_step":
                move(order, higher, top - 1)
            if rules.beaten_lower_drops:
                move(order, lower, bottom + 1)
        elif rules.movement in ("halfway", "halfway_and_drop"):
            move(order, lower, bottom - (math.ceil if rules.climb_rounding == "up" else math.floor)(gap / 2))
            if rules.movement == "halfway_and_drop" and order[top - 1] == higher:
                move(order, higher, top + 1)
        elif rules.movement == "swap":
            order[top - 1], order[bottom - 1] = lower, higher
        elif rules.movement != "challenger_leapfrog" or lower == challenger:
            move(order, lower, top)
            if rules.movement == "leapfrog_and_drop":
                formula = rules.drop_least + rules.drop_per_ten * gap // 10
                move(order, higher, top + max(1, look_up(rules.drop_table, gap) if rules.drop_table else formula))
        return order

    def _rate(self, winner: str, loser: str, drawn: bool) -> None:
        rules, lead = self.settings, self.ratings[winner] - self.ratings[loser]
        if rules.movement == "elo":
            expected = 1 / (1 + 10 ** min(-lead / float(rules.elo_scale), 300))
            gain = float(rules.k) * ((0.5 if drawn else 1) - expected)
            gain = self._whole(gain) if rules.round_elo else gain
            gain = math.trunc(round(gain, 9)) if rules.truncate_elo else gain
        elif drawn:
            gain = -math.copysign(min(abs(lead) // rules.draw_divisor, rules.draw_most), lead)
        else:
            base = self._whole(rules.base_even - lead / rules.base_divisor)
            base = min(max(base, rules.base_least), rules.base_most)
            base = look_up(rules.base_table, lead) if rules.base_table else base
            gain = max(0, base + self._whole((rules.bonus_pivot - lead) / rules.bonus_divisor))
        self.ratings[winner] += gain
        self.ratings[loser] -= gain
        for player in (winner, loser):
            earns = not rules.newcomer_winner_only or (player == winner and not drawn)
            if earns and self.records[player].total() < (rules.newcomer_games or 0):
                self.ratings[player] += rules.newcomer_points

    def _rate_by_glicko(self, one: str, other: str, score: float) -> None:
        rules = self.settings
        fresh = (rules.start_deviation, rules.start_volatility)
        before = {player: (self.ratings[player], *self.spreads.get(player, fresh)) for player in (one, other)}
        for player, opponent, share in ((one, other, score), (other, one, 1 - score)):
            after = glicko2(before[player], before[opponent], share, tau=rules.tau)
            self.ratings[player], self.spreads[player] = after.rating, (after.deviation, after.volatility)

    def _whole(self, value: float) -> int:
        if self.settings.halves == "to_even":
            return round(value)
        return int(math.copysign(math.floor(abs(value) + 0.5), value))


def move(order: list[str], player: str, rung: int) -> None:
    order.remove(player)
    order.insert(max(rung, 1) - 1, player)


def look_up(steps: int | tuple[tuple[int, int], ...], key: float) -> int:
    """A plain number holds for every key."""
    if isinstance(steps, int):
        return steps
    return next((value for threshold, value in reversed(steps) if threshold <= key), steps[0][1])
