"""A player on vacation cannot be challenged."""

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, Severity, check, finding
from ladder_audit.checks.phrases import (
    AT_START,
    challenger_or_first,
    day,
    defender_or_second,
    doubt,
    either,
    start_unknown,
    unless_at_any_hour,
)
from ladder_audit.checks.vacations import absence
from ladder_audit.engine.history import History


@check(
    "challenged-on-vacation",
    Severity.BREACH,
    needs=["vacations", TIMES],
    wants=["games.started_at", "games.challenger"],
    setting="vacation_blocks_challenges",
)
def challenged_on_vacation(history: History) -> Findings:
    """Flag games that start while the defender is on vacation.

    It is a lead if the one on vacation is the challenger, or if the log does not say who challenged.
    """
    games = (
        history.view("games")
        .filter("in_log")
        .select("game", "ladder", "start", one=challenger_or_first(), other=defender_or_second())
        .collect()
    )
    sides = [games.rename({"other": "away", "one": "rival"}), games.rename({"one": "away", "other": "rival"})]
    found = pl.concat([absence.while_away(history, side, "away", "start") for side in sides], how="diagonal")
    found = history.lookup(found.unique("game", keep="first", maintain_order=True), *AT_START, "challenger")
    by_them = pl.col("challenger") == pl.col("away")
    verb = (
        pl.when(by_them)
        .then(pl.lit("challenged"))
        .otherwise(either(by_them.is_null(), "started a game with", "was challenged by"))
    )
    return found.select(
        finding(
            pl.format("{} {} {} while on vacation since {}", "away", verb, "rival", day(history, "away_from")),
            at="start",
            players=["away", "rival"],
            games=["game_id"],
            responsible=pl.when(by_them)
            .then(pl.lit("player"))
            .otherwise(either(by_them.is_null(), "unknown", "operator")),
            severity=either(by_them, "lead", "breach"),
            doubts=[
                start_unknown(),
                doubt(by_them.is_null(), "the log does not say who challenged"),
                unless_at_any_hour(pl.lit(absence.surely_away(history, found, "away", "start", "start_latest"))),
            ],
            vacation_started_at="away_from",
            vacation_ended_at="away_until",
        )
    )
