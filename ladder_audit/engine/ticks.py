"""The replay's measure of time. A tick is a microsecond since 1970; in a log with no times, it counts steps."""

from datetime import UTC, datetime, timedelta

NEVER, FOREVER = -(2**62), 2**62  # ticks before and after all others
NO_STEP = 2**31 - 1  # the step of something that has not happened
DAY = 86_400 * 10**6
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def microseconds(moment: datetime | timedelta | None) -> int:
    """A time or a duration in ticks. None is 0."""
    since = moment - _EPOCH if isinstance(moment, datetime) else moment or timedelta()
    return since // timedelta(microseconds=1)
