"""No challenge on the ladder's day of rest. Use it with `--plugin examples/rest_day.py --set rest_day=Sunday`."""

from typing import Literal

import polars as pl

import ladder_audit as la

WEEKDAY = Literal["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
DAY = la.setting("rest_day", WEEKDAY, "No challenge may be made on a {rest_day}.")


@la.limit("rest-day", setting=DAY)
def rest_day(history, challenges):
    """Flag challenges made on the ladder's day of rest.

    Flagged: With Sunday as the day of rest, ann challenges bo on Sunday 3 March.

    Not flagged: She waits until midnight on the ladder's clock.
    """
    day = history.local(pl.col("at")).dt.strftime("%A")
    return challenges.filter(day == history.setting(DAY)).with_columns(reason=pl.format("it is {}", day))
