"""A loser must wait before challenging."""

import polars as pl

from ladder_audit.checks.challenges.last_results import LOST, too_soon, with_last_result
from ladder_audit.checks.limits import limit
from ladder_audit.engine.history import History


@limit("loser-wait", setting="loser_waits", relies_on=[], doubts=["start", "challenger"])
def loser_wait(history: History, challenges: pl.DataFrame) -> pl.DataFrame:
    """Flag challenges made too soon after the challenger lost a game, in either role.

    Flagged: With a wait of 7 days, ann loses on 1 March and challenges cy on 5 March.

    Not flagged: She challenges him on 8 March, exactly 7 days after.
    """
    rows = with_last_result(history, challenges, "challenger", LOST)
    return too_soon(history, rows, "loser_waits", "{challenger} lost").with_columns(against_all=True)
