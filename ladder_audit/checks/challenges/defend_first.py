"""A challenger who has won must defend before challenging again."""

import polars as pl

from ladder_audit.checks.challenges.last_results import (
    AS_CHALLENGER,
    WON,
    too_soon,
    unless_it_was_the_last,
    with_last_result,
)
from ladder_audit.checks.definition import CHALLENGER, MADE, TIMES
from ladder_audit.checks.limits import limit
from ladder_audit.engine.history import History


@limit(
    "defend-first",
    setting="defend_first",
    needs={TIMES: "waits", CHALLENGER: "waits to defend"},
    wants=[MADE],
    doubts=["start", "challenger"],
)
def defend_first(history: History, challenges: pl.DataFrame) -> pl.DataFrame:
    """Flag challenges made soon after a win as challenger, with no game finished as defender in between.

    Excused if the log lacks a defense in between, or the challenge came later than it says.

    Flagged: With a wait of 7 days, ann wins her challenge on 1 March and makes another on 5 March.

    Not flagged: She has defended on 4 March, or she makes it on 8 March.
    """
    rows = with_last_result(history, challenges, "challenger", WON | AS_CHALLENGER.ne_missing(True))
    rows = too_soon(history, rows.filter(AS_CHALLENGER), "defend_first", "{challenger} won as challenger in")
    return rows.with_columns(
        lifts=pl.lit("when they have defended, or the wait is over"),
        against_all=True,
        message=pl.format("{message}, or until they have defended"),
        missing_rows=unless_it_was_the_last(history, rows),
    )
