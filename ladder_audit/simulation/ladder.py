"""One simulated ladder, kept as a plain list. It shares no code with the engine, so that each tests the other."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date

from ladder_audit.rules.settings import Settings
from ladder_audit.simulation.clock import Action
from ladder_audit.simulation.people import Outcome

# Those that are written out again here. Any other would be played wrongly, so `simulate` refuses it.
KNOWN_MOVEMENTS = (
    *("leapfrog", "leapfrog_and_step", "challenger_leapfrog", "swap", "halfway", "halfway_and_drop"),
    *("leapfrog_and_drop", "elo", "point_exchange", "club_points"),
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


class Ladder:
    def __init__(self, name: str, settings: Settings) -> None:
        self.name, self.settings = name, settings
        self.order: list[str] = []
        self.players: list[str] = []  # those who mean to play here, ranked or not
        self.ratings: defaultdict[str, float] = defaultdict(lambda: settings.start)
        self.records: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.nights: list[date] = []
        self.scores: defaultdict[str, dict[date, list[float]]] = defaultdict(dict)
        self.games_of: defaultdict[str, list[Game]] = defaultdict(list)
        self.open_games: defaultdict[str, list[Game]] = defaultdict(list)
        self.meetings: defaultdict[frozenset[str], list[Game]] = defaultdict(list)
        self.began: int | None = None
        self.active_at: dict[str, int] = {}
        self.streaks: Counter[str] = Counter()  # midnights in a row among those who must defend
        self.delinquent: list[str] = []  # short of defenses at the last midnight
        self.past_tables: list[tuple[int, dict[str, int]]] = []  # kept only where challenges go by published rungs

    def between(self, one: str, other: str) -> list[Game]:
        return self.meetings.get(frozenset((one, other)), [])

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
            self.active_at[player] = now
            self.changed(now)

    def remove(self, player: str, now: int) -> None:
        if player in self.order:
            self.order.remove(player)
            self.changed(now)

    def begin(self, now: int) -> None:
        """The opening order enters at the first game or event."""
        if self.began is None:
            self.began = now
            self.active_at = dict.fromkeys(self.order, now)

    def changed(self, now: int) -> None:
        """Call this whenever the order has changed."""
        if self.settings.publish_every:
            self.past_tables.append((now, self.table()))

    def settle(self, challenger: str, defender: str, winner: str | None, now: int) -> None:
        """Apply a result that counts."""
        for player in (challenger, defender):
            if self.settings.entry == "first_game" or player == winner:
                self.enter(player, now)
            self.active_at[player] = now
        self.order = self.order_after(challenger, defender, winner)
        if self.settings.ranked_by == "rating":
            self._rate(*((defender, challenger) if winner == defender else (challenger, defender)), winner is None)
        for player in (challenger, defender):
            score = 0.5 if winner is None else float(player == winner)
            self.records[player][{1: "wins", 0.5: "draws", 0: "losses"}[score]] += 1
            if self.nights:
                self.scores[player].setdefault(self.nights[-1], []).append(score)
        self.changed(now)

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
                move(order, higher, top + max(1, _look_up(rules.drop_table, gap) if rules.drop_table else formula))
        return order

    def _rate(self, winner: str, loser: str, drawn: bool) -> None:
        rules, lead = self.settings, self.ratings[winner] - self.ratings[loser]
        if rules.movement == "elo":
            gain = rules.k * ((0.5 if drawn else 1) - 1 / (1 + 10 ** min(-lead / rules.elo_scale, 300)))
            gain = self._whole(gain) if rules.round_elo else gain
            gain = math.trunc(round(gain, 9)) if rules.truncate_elo else gain
        elif drawn:
            gain = -math.copysign(min(abs(lead) // rules.draw_divisor, rules.draw_most), lead)
        else:
            base = self._whole(rules.base_even - lead / rules.base_divisor)
            base = min(max(base, rules.base_least), rules.base_most)
            base = _look_up(rules.base_table, lead) if rules.base_table else base
            gain = max(0, base + self._whole((rules.bonus_pivot - lead) / rules.bonus_divisor))
        self.ratings[winner] += gain
        self.ratings[loser] -= gain
        for player in (winner, loser):
            earns = not rules.newcomer_winner_only or (player == winner and not drawn)
            if earns and self.records[player].total() < (rules.newcomer_games or 0):
                self.ratings[player] += rules.newcomer_points

    def _whole(self, value: float) -> int:
        if self.settings.halves == "to_even":
            return round(value)
        return int(math.copysign(math.floor(abs(value) + 0.5), value))


def move(order: list[str], player: str, rung: int) -> None:
    order.remove(player)
    order.insert(max(rung, 1) - 1, player)


def _look_up(table: tuple[tuple[int, int], ...], key: float) -> int:
    return next((value for threshold, value in reversed(table) if threshold <= key), table[0][1])
