"""Simulated time, in whole seconds since 1970."""

import heapq
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from itertools import count
from zoneinfo import ZoneInfo

MINUTE, HOUR, DAY = 60, 3_600, 86_400
FIRST_DAY = date(2024, 1, 1)  # a Monday
Action = Callable[[], object]
_MIDNIGHT, _ORDINARY, _DEADLINE = range(3)  # their order within a second


def seconds(duration: timedelta | None) -> int:
    return round(duration.total_seconds()) if duration else 0


class Clock:
    """Runs actions in time order. Each gets a second of its own, so the log never leaves their order open."""

    def __init__(self, zone: str) -> None:
        self.zone = ZoneInfo(zone)
        self.now = self.moment(FIRST_DAY)
        self.stopped = False
        self._taken: set[int] = set()
        self._queue: list[tuple[int, int, int, Action]] = []
        self._serial = count()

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
        while second in self._taken:
            second += 1
        self._taken.add(second)
        self._push(second, _ORDINARY, action)
        return second

    def after(self, delay: float, action: Action) -> int:
        return self.at(self.now + delay, action)

    def at_next_midnight(self, action: Action) -> None:
        """It comes before anything else at that instant."""
        self._push(self.midnight_after(self.now), _MIDNIGHT, action)

    def at_deadline(self, moment: int, action: Action) -> None:
        """It comes after anything else at that very instant."""
        self._push(moment, _DEADLINE, action)

    def run(self, until: int) -> None:
        while self._queue and self._queue[0][0] < until and not self.stopped:
            self.now, _, _, action = heapq.heappop(self._queue)
            self._taken.discard(self.now)
            action()

    def _push(self, second: int, turn: int, action: Action) -> None:
        heapq.heappush(self._queue, (second, turn, next(self._serial), action))
