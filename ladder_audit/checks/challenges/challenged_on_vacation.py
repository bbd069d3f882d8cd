"""A player on vacation cannot be challenged."""

import polars as pl

from ladder_audit.checks.definition import TIMES
from ladder_audit.checks.limits import limit
from ladder_audit.checks.phrases import local_date, unless_at_any_hour
from ladder_audit.checks.vacations import absence
from ladder_audit.engine.history import History
from ladder_audit.text import either


@limit(
    "challenged-on-vacation",
    setting="vacation_blocks_challenges",
    needs={"vacations": "vacations", TIMES: "vacations"},
    relies_on=[],
    doubts=["start", "challenger"],
)
def challenged_on_vacation(history: History, challenges: pl.DataFrame) -> pl.LazyFrame:
    """Flag challenges made while the defender is on vacation.

    It is a lead if the one on vacation is the challenger, or if the log does not say who challenged.

    Excused if the challenge was made before the vacation began, or after the player was back.

    Flagged: bo is away from 3 to 10 March, and ann starts a game against him on 5 March.

    Not flagged: She starts it at the instant that he returns.
    """
    rows = pl.concat(
        absence.while_away(history, challenges.with_columns(away=away, rival=rival), "away", "at")
        for away, rival in (("defender", "challenger"), ("challenger", "defender"))
    )

    by_them = pl.col("named_challenger") == pl.col("away")
    by_rival = either(by_them.is_null(), "started a game with", "was challenged by")
    verb = pl.when(by_them).then(pl.lit("challenged")).otherwise(by_rival)
    return rows.lazy().with_columns(
        reason=pl.format("{away} is on vacation"),
        lifts=pl.lit("on their return"),
        lifts_at="away_until",
        against_all=by_them,
        message=pl.format("{away} {} {rival} while on vacation since {}", verb, local_date(history, "away_from")),
        players=pl.concat_list("away", "rival"),
        responsible=pl.when(by_them).then(pl.lit("player")).otherwise(either(by_them.is_null(), "unknown", "operator")),
        severity=either(by_them, "lead", "breach"),
        evidence=pl.struct(vacation_started_at="away_from", vacation_ended_at="away_until"),
        doubt=unless_at_any_hour(pl.lit(absence.surely_away(history, rows, "away", "at", "at_latest"))),
        missing_rows=absence.unseen_return(history, "away", "at"),
    )
