"""The replay's measure of time. A tick is a microsecond since 1970; in a log with no times, it counts steps."""

from datetime import datetime, timedelta

import polars as pl

NEVER, FOREVER = -(2**62), 2**62  # ticks before and after all others
NO_STEP = 2**31 - 1  # the step of something that has not happened


def microseconds(moment: datetime | timedelta | None) -> int:
    """A time or a duration in ticks. None is 0."""
    return int(pl.Series([moment]).to_physical()[0] or 0)
