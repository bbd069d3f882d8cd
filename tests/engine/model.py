"""The rung rules again, on a plain list, as a witness for the engine. Times are whole hours after a midnight."""

from dataclasses import dataclass, field

MONTH = 31 * 24  # the hours count from the start of January


@dataclass(eq=False)
class Game:
    first: str
    second: str
    start: int
    end: int | None
    result: str
    counted: bool = True
    timeout: bool = False


@dataclass
class Model:
    rules: object
    order: list
    record: dict = field(default_factory=dict)
    vacations: list = field(default_factory=list)  # each is a player, a start and an end

    def rung(self, player):
        return self.order.index(player) + 1

    def put(self, player, rung):
        self.order.remove(player)
        self.order.insert(min(max(rung, 1), len(self.order) + 1) - 1, player)

    def enter(self, player, now):
        if player not in self.order:
            self.order.append(player)
            self.active[player] = self.idle[player] = now
            self.drops[player] = 0

    def has_left(self, player):
        return player in self.idle and player not in self.order

    def hours_at_home(self, player, since, until):
        away = {hour for who, start, end in self.vacations if who == player for hour in range(start, end)}
        return sum(not (self.rules.vacation_pauses and hour in away) for hour in range(since, until))

    def play(self, games, events, until=None):
        """`events` are (hour, player, kind, rung)."""
        steps = [(at, 0, n, "event", rest) for n, (at, *rest) in enumerate(events)]
        for n, game in enumerate(games):
            steps.append((game.start, 2, 2 * n, "start", game))
            if game.end is not None:
                steps.append((game.end, 1 if game.end > game.start else 2, 2 * n + 1, "end", game))
        steps.sort(key=lambda step: step[:3])
        self.active = dict.fromkeys(self.order, steps[0][0])
        self.idle = dict.fromkeys(self.order, -MONTH if self.rules.idle_period == "month" else steps[0][0])
        self.drops, self.finished = dict.fromkeys(self.order, 0), {}
        self.open, self.counting, self.gaps, self.defenses, self.tops = [], [], {}, [], []
        last = midnight = steps[0][0]
        for at, _, _, kind, subject in steps:
            if until is not None and at > until:
                break
            if kind == "end" and subject not in self.open:
                continue
            midnight, last = self.midnights(midnight, at), at
            if kind == "event":
                self.event(at, *subject)
            else:
                getattr(self, kind)(at, subject)
        self.midnights(midnight, last if until is None else until)
        return self

    def midnights(self, after, until):
        for midnight in range((after // 24 + 1) * 24, until + 1, 24):
            if self.rules.idle_period == "month" and midnight == MONTH:
                self.drop([player for player in self.order if self.idle_all_month(player)], self.rules.idle_drop)
            self.daily_check(midnight)
        return until

    def event(self, now, player, kind, rung):
        if kind != "leave":
            self.enter(player, now)
            if kind == "move_to":
                self.put(player, rung)
            return
        for game in [game for game in self.open if player in (game.first, game.second)]:
            if self.rules.on_leave == "forfeit":
                self.end(now, game, "0-1" if game.first == player else "1-0")
            elif self.rules.on_leave == "void":
                self.open.remove(game)
        if player in self.order:
            self.order.remove(player)

    def start(self, now, game):
        pair = {game.first, game.second}
        if self.rules.entry == "first_game":
            self.enter(game.first, now)
            self.enter(game.second, now)
        self.open.append(game)
        rungs = [self.rung(player) for player in (game.first, game.second) if player in self.order]
        self.gaps[game] = rungs[1] - rungs[0] if len(rungs) == 2 else 0
        limited = self.rules.rematch_wait and (not self.rules.rematch_top or min(rungs) <= self.rules.rematch_top)
        recent = any({other.first, other.second} == pair and now - other.start < 24 for other in self.counting)
        if game.counted and not (limited and recent):
            self.counting.append(game)
            self.active |= dict.fromkeys(pair, now)

    def end(self, now, game, forfeit=None):
        self.open.remove(game)
        if game not in self.counting:
            return
        result = forfeit or game.result
        winner, loser = (game.second, game.first) if result == "0-1" else (game.first, game.second)
        timeout = (loser == game.first and self.rules.on_challenger_timeout) or self.rules.on_timeout
        timeout = timeout if game.timeout and not forfeit and result != "1/2-1/2" else "loss"
        if timeout == "void":
            return
        for player in (game.first, game.second):
            may_return = self.rules.reentry == "any_game" or not self.has_left(player)
            if may_return and (self.rules.entry == "first_game" or (player == winner and result != "1/2-1/2")):
                self.enter(player, now)
            self.active[player] = self.idle[player] = self.finished[player] = now
            self.drops[player] = 0
            self.record.setdefault(player, [0, 0, 0])[2 if result == "1/2-1/2" else player == loser] += 1
        self.defenses += [
            (now, game.first, game.second, self.gaps[game]),
            (now, game.second, game.first, -self.gaps[game]),
        ]
        if winner not in self.order or loser not in self.order:
            return
        if result == "1/2-1/2":
            higher, lower = sorted((winner, loser), key=self.rung)
            if self.rules.on_draw == "lower_moves_below":
                self.put(lower, self.rung(higher) + 1)
        elif timeout == "loser_last":
            self.put(loser, len(self.order))
        elif timeout == "loser_below" and self.rung(loser) < self.rung(winner):
            self.order.remove(loser)
            self.order.insert(self.order.index(winner) + 1, loser)
        else:
            self.move(winner, loser, challenger_won=winner == game.first)
            if timeout == "remove":
                self.order.remove(loser)

    def move(self, winner, loser, challenger_won):
        won_on, lost_on, movement = self.rung(winner), self.rung(loser), self.rules.movement
        gap = won_on - lost_on
        if gap < 0:
            if movement == "leapfrog_and_step":
                self.put(winner, won_on - 1)
            if self.rules.beaten_lower_drops:
                self.put(loser, lost_on + 1)
        elif movement.startswith("halfway"):
            self.put(winner, won_on - (-(-gap // 2) if self.rules.climb_rounding == "up" else gap // 2))
            if movement == "halfway_and_drop" and self.rung(loser) == lost_on:
                self.put(loser, lost_on + 1)
        elif movement == "swap":
            self.order[won_on - 1], self.order[lost_on - 1] = loser, winner
        elif movement != "challenger_leapfrog" or challenger_won:
            self.put(winner, lost_on)
            if movement == "leapfrog_and_drop":
                self.put(loser, lost_on + 1 + 3 * gap // 10)

    def daily_check(self, now):
        rules = self.rules
        if rules.inactivity:
            most = rules.inactivity.days * 24
            self.order = [
                player for player in self.order if self.hours_at_home(player, self.active[player], now) <= most
            ]
        if rules.idle_drop and rules.idle_period != "month":
            period = rules.idle_period.days * 24
            due = [
                one
                for one in self.order
                if self.hours_at_home(one, self.idle[one], now) > period * (self.drops[one] + 1)
            ]
            self.drops |= {player: self.drops[player] + 1 for player in due}
            self.drop(due, rules.idle_drop)
        if not rules.defenses:
            return
        self.tops.append(set(self.order[: rules.defense_top]))
        checks, short = self.tops[-rules.defense_grace - 1 :], []
        for player in set.intersection(*checks) if len(checks) > rules.defense_grace else ():
            since = now - rules.defense_window.days * 24
            met = {
                other
                for at, one, other, gap in self.defenses
                if one == player and at >= since and 1 <= gap <= rules.defense_farthest
            }
            if len(met) < min(rules.defenses, rules.defense_farthest, len(self.order) - self.rung(player)):
                short.append(player)
        self.drop(short, rules.demotion)

    def idle_all_month(self, player):
        return self.idle[player] <= 0 and player not in self.finished and self.hours_at_home(player, 0, MONTH) == MONTH

    def drop(self, players, rungs):
        floor = len(self.order)
        for player in sorted(players, key=self.rung, reverse=True):
            self.put(player, floor if rungs == "bottom" else min(self.rung(player) + rungs, floor))
            floor = self.rung(player) - 1
