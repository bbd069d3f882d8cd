"""A winner may not be challenged for a while."""

import polars as pl

from ladder_audit.checks.challenges.last_results import WON, since_last, too_soon, with_last_result
from ladder_audit.checks.limits import limit
from ladder_audit.engine.history import History


def _measure(history: History, challenges: pl.DataFrame) -> pl.DataFrame:
    return since_last(
        history, with_last_result(history, challenges, "defender", WON), "winner_protected", "{defender} won"
    )


@limit("protected-winner", setting="winner_protected", relies_on=[], doubts=["start", "challenger"], measure=_measure)
def protected_winner(history: History, challenges: pl.DataFrame) -> pl.DataFrame:
    """Flag challenges made too soon after the defender won a game, in either role.

    Excused if the win came sooner than the log says, or the challenge came later.

    Flagged: With 2 days of protection, ann wins on 1 March, and cy challenges her on 2 March.

    Not flagged: He challenges her on 3 March, exactly 2 days after.
    """
    rows = with_last_result(history, challenges, "defender", WON)
    return too_soon(history, rows, "winner_protected", "{defender} won").with_columns(against_all=False)
