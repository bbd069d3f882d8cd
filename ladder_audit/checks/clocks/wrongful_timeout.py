"""A timeout may be given only when the clock has really run out."""

import polars as pl

from ladder_audit.checks.clocks import deadlines
from ladder_audit.checks.clocks.moves import game_moves
from ladder_audit.checks.definition import Findings, Severity, check, finding
from ladder_audit.checks.phrases import doubt, unless_at_any_hour
from ladder_audit.checks.vacations import absence
from ladder_audit.engine.history import History
from ladder_audit.engine.timeline import vacations
from ladder_audit.schemas import models
from ladder_audit.text import duration_of


@check(
    "wrongful-timeout",
    Severity.BREACH,
    needs=["games.termination", "games.ended_at"],
    wants=["moves.at", "vacations"],
    setting=deadlines.CLOCKED,
    relies_on=["vacations"],
    gaps=deadlines.clock_gaps,
)
def wrongful_timeout(history: History) -> Findings:
    """Flag timeouts given before the deadline, on the loser's vacation, or on a weekend outside Turbo."""
    games = _timeouts(history)
    games = games.with_columns(deadline=deadlines.deadlines(history, games, "since", absence.nominal(history)))
    games = games.with_columns(
        away=vacations.away_at(games, "player", pl.col("end"), absence.nominal(history))["start"].is_not_null(),
        surely_away=absence.surely_away(history, games, "player", "end", "end_latest"),
    )
    weekend = deadlines.on_weekend(history, pl.col("end")) & (deadlines.weekend_rule(history) != "runs")
    early, out_of_turn = (
        (pl.col("end") < pl.col("deadline")).fill_null(False),
        pl.col("last_mover").eq_missing(pl.col("player")),
    )
    # No vacation, missing move or hidden hour can explain a timeout this soon.
    shortest = pl.min_horizontal(deadlines.allowed_time(history), history.setting("return_grace"))
    far_too_early = early & (pl.col("end_latest") - pl.col("since") < shortest)
    exact = (pl.col("end") == pl.col("end_latest")) & (
        not history.log.has("vacations.started_at_precision") and not history.log.has("vacations.ended_at_precision")
    )
    described = history.settings.value(lambda settings: settings.turbo is not None or settings.move_hours is not None)
    on_vacation_doubt = unless_at_any_hour(pl.col("surely_away"))
    weekend_doubt = pl.coalesce(
        unless_at_any_hour(deadlines.on_weekend(history, pl.col("end_latest"))),
        doubt(~described, "the log does not say whether this is a Turbo ladder; set turbo"),
    )
    early_doubt = pl.when(~far_too_early).then(
        pl.coalesce(
            unless_at_any_hour(exact),
            deadlines.vacations_unknown(history, pl.lit(True)),
            deadlines.unseen_vacation(history),
        )
    )
    grounds = (
        (pl.col("away"), pl.lit("while on vacation"), on_vacation_doubt),
        (weekend, pl.lit("on a weekend"), weekend_doubt),
        (early, pl.format("{} before the deadline", duration_of(pl.col("deadline") - pl.col("end"))), early_doubt),
        (
            out_of_turn,
            pl.lit("although theirs was the last move"),
            pl.lit("the opponent's reply may be missing from the log"),
        ),
    )
    proved = pl.any_horizontal(holds & unproved.is_null() for holds, _, unproved in grounds)
    how = pl.concat_str(
        (pl.when(holds).then(words) for holds, words, _ in grounds), separator=" and ", ignore_nulls=True
    )
    return games.filter(pl.any_horizontal(holds for holds, _, _ in grounds)).select(
        finding(
            pl.format("{} was timed out in game {} {}", "player", "game_id", how),
            at="end",
            players=["player", "rival"],
            games=["game_id"],
            responsible="operator",
            doubts=[pl.when(~proved & holds).then(unproved) for holds, _, unproved in grounds],
            clock_started_at="since",
            deadline="deadline",
        )
    )


def _timeouts(history: History) -> pl.DataFrame:
    """Each with its loser as `player`. Their clock started no earlier than the last move, or else the game's start."""
    first_lost = pl.col("logged_result") == models.SECOND_WINS
    last = game_moves(history).group_by("game").agg(last_mover=pl.col("player").last(), moved_at=pl.col("at").last())
    return (
        history.view("games")
        .filter(
            pl.col("termination") == "timeout",
            pl.col("ended_at").is_not_null(),
            first_lost | (pl.col("logged_result") == models.FIRST_WINS),
        )
        .join(last.lazy(), on="game", how="left")
        .select(
            "ladder",
            "game_id",
            "end",
            "end_latest",
            "last_mover",
            "source_file",
            "source_line",
            player=pl.when(first_lost).then("player1").otherwise("player2"),
            rival=pl.when(first_lost).then("player2").otherwise("player1"),
            since=pl.coalesce("moved_at", "started_at"),
            until="end",
        )
        .collect()
    )
