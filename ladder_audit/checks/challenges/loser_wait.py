"""A loser must wait before challenging."""

import polars as pl

from ladder_audit.checks.challenges.last_results import LOST, since_last, too_soon, with_last_result
from ladder_audit.checks.limits import limit
from ladder_audit.engine.history import History


def _measure(history: History, challenges: pl.DataFrame) -> pl.DataFrame:
    return since_last(
        history, with_last_result(history, challenges, "challenger", LOST), "loser_waits", "{challenger} lost"
    )


@limit("loser-wait", setting="loser_waits", relies_on=[], doubts=["start", "challenger"], measure=_measure)
def loser_wait(history: History, challenges: pl.DataFrame) -> pl.DataFrame:
    """Flag challenges made too soon after the challenger lost a game, in either role.

    Excused if the loss came sooner than the log says, or the challenge came later.

    Flagged: With a wait of 7 days, ann loses on 1 March and challenges cy on 5 March.

    Not flagged: She challenges him on 8 March, exactly 7 days after.
    """
    rows = with_last_result(history, challenges, "challenger", LOST)
    return too_soon(history, rows, "loser_waits", "{challenger} lost").with_columns(against_all=True)
