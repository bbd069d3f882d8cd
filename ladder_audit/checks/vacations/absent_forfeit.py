"""Notice of absence protects a player from forfeits."""

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, Severity, check, finding
from ladder_audit.checks.phrases import day, latest_of, unless_at_any_hour
from ladder_audit.checks.vacations import absence
from ladder_audit.engine.history import History
from ladder_audit.schemas import models


@check("absent-forfeit", Severity.BREACH, needs=["games.termination", "vacations", TIMES], setting="absence_protects")
def absent_forfeit(history: History) -> Findings:
    """Flag forfeits charged to a player who had given notice of absence."""
    first_lost = pl.col("result") == models.SECOND_WINS
    forfeits = (
        history.view("games")
        .filter(
            pl.col("termination").is_in(["forfeit", "timeout"]),
            "in_log",
            "counts",
            ~pl.col("forfeited_by_leaving"),
            first_lost | (pl.col("result") == models.FIRST_WINS),
        )
        .select(
            "ladder",
            "game",
            "game_id",
            "end",
            "end_latest",
            "source_file",
            "source_line",
            loser=pl.when(first_lost).then("player1").otherwise("player2"),
            winner=pl.when(first_lost).then("player2").otherwise("player1"),
        )
        .collect()
    )
    # A refusal is judged when the challenge was issued.
    refusals = (
        history.view("challenges")
        .collect()
        .filter(pl.col("response") == "declined")
        .unique("game", keep="first", maintain_order=True)
    )
    forfeits = forfeits.join(
        refusals.select("game", "issued_at", issued_latest=latest_of(history, "issued_at")), on="game", how="left"
    )
    forfeits = forfeits.with_columns(
        judged=pl.coalesce("issued_at", "end"), judged_latest=pl.coalesce("issued_latest", "end_latest")
    )
    found = absence.while_away(history, forfeits, "loser", "judged")
    return found.select(
        finding(
            pl.format(
                "{} was forfeited in game {} although absent with notice since {}",
                "loser",
                "game_id",
                day(history, "away_from"),
            ),
            at="end",
            players=["loser", "winner"],
            games=["game_id"],
            responsible="operator",
            doubts=[
                unless_at_any_hour(pl.lit(absence.surely_away(history, found, "loser", "judged", "judged_latest")))
            ],
            absent_from="away_from",
            absent_until="away_until",
        )
    )
