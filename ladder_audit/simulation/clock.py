"""Simulated time, in whole seconds since 1970."""

import heapq
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

MINUTE, HOUR, DAY = 60, 3_600, 86_400
FIRST_DAY = date(2024, 1, 1)  # a Monday
Action = Callable[[], object]


def seconds(duration: timedelta | None) -> int:
    return round(duration.total_seconds()) if duration else 0


class Clock:
    """Runs actions in time order. Each gets a second of its own, so the log never leaves their order open."""

    def __init__(self, zone: str) -> None:
        self.zone = ZoneInfo(zone)
        self.now = self.moment(FIRST_DAY)
        self.stopped = False
        self._actions: dict[tuple[int, bool], Action] = {}
        self._queue: list[tuple[int, bool]] = []

    def moment(self, day: date, at: time = time.min) -> int:
        return int(datetime.combine(day, at, self.zone).timestamp())

    def local(self, moment: int) -> datetime:
        return datetime.fromtimestamp(moment, self.zone)

    @property
    def today(self) -> date:
        return self.local(self.now).date()

    @property
    def day(self) -> int:
        return (self.today - FIRST_DAY).days

    def midnight_after(self, moment: int) -> int:
        return self.moment(self.local(moment).date() + timedelta(days=1))

    def at(self, moment: float, action: Action) -> int:
        """Schedule an action for the first free second from `moment`, and give that second."""
        second = max(int(moment), self.now + 1)
        while (second, True) in self._actions:
            second += 1
        self._push((second, True), action)
        return second

    def after(self, delay: float, action: Action) -> int:
        return self.at(self.now + delay, action)

    def at_next_midnight(self, action: Action) -> None:
        """It comes before anything else at that instant."""
        self._push((self.midnight_after(self.now), False), action)

    def run(self, until: int) -> None:
        while self._queue and self._queue[0][0] < until and not self.stopped:
            key = heapq.heappop(self._queue)
            self.now = key[0]
            self._actions.pop(key)()

    def _push(self, key: tuple[int, bool], action: Action) -> None:
        self._actions[key] = action
        heapq.heappush(self._queue, key)
