"""The replay's measure of time. A tick is a microsecond since 1970; in a log with no times, it counts steps."""

from datetime import datetime, timedelta

import polars as pl


def microseconds(moment: datetime | timedelta | None) -> int:
    """A time or a duration in ticks. None is 0."""
    return int(pl.Series([moment]).to_physical()[0] or 0)
