"""A timeout may be given only when the clock has really run out."""

from typing import NamedTuple

import polars as pl

from ladder_audit.checks.clocks import deadlines
from ladder_audit.checks.clocks.moves import game_moves
from ladder_audit.checks.definition import Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import AT_END, NOTHING_MISSING, doubt, other_than, unless_at_any_hour, winner
from ladder_audit.checks.vacations import absence
from ladder_audit.engine.history import History
from ladder_audit.engine.timeline import vacations
from ladder_audit.schemas import models
from ladder_audit.text import duration_of


class _Fault(NamedTuple):
    """One way in which a timeout can be wrong."""

    holds: pl.Expr
    words: pl.Expr
    doubt: pl.Expr


_OUT_OF_TURN = _Fault(
    pl.col("last_mover").eq_missing(pl.col("player")),
    pl.lit("although theirs was the last move"),
    pl.lit("the opponent's reply may be missing from the log"),
)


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
    """Flag timeouts given before the deadline, on the loser's vacation, or on a weekend outside Turbo.

    Excused if the turn began sooner than the log says, or the loser was not on vacation after all.

    Flagged: With 48 hours a move, ann moves at noon on Monday, and bo is timed out at noon on Tuesday.

    Not flagged: He is timed out at noon on Wednesday, exactly 48 hours after.
    """
    games, logged = _timeouts(history), absence.as_logged(history)
    away = vacations.away_at(games, "player", pl.col("end"), logged)
    games = games.with_columns(
        deadline=deadlines.deadlines(history, games, "since", logged),
        away=away["start"].is_not_null(),
        away_until=away["end"],
        surely_away=absence.surely_away(history, games, "player", "end", "end_latest"),
    )
    faults = (_on_vacation(history), _on_weekend(history), _too_early(history), _OUT_OF_TURN)
    proved = pl.any_horizontal(one.holds & one.doubt.is_null() for one in faults)
    how = pl.concat_str((pl.when(one.holds).then(one.words) for one in faults), separator=" and ", ignore_nulls=True)
    return as_findings(
        games.filter(pl.any_horizontal(one.holds for one in faults)),
        pl.format("{player} was timed out in game {game_id} {}", how),
        at="end",
        players=["player", "rival"],
        responsible="operator",
        doubts=[pl.when(~proved & one.holds).then(one.doubt) for one in faults],
        missing_rows=NOTHING_MISSING,  # each fault has its own doubts
        clock_started_at="since",
        deadline="deadline",
    )


def _timeouts(history: History) -> pl.DataFrame:
    """Each with its loser as `player`. Their clock started no earlier than the last move, or else the game's start."""
    last = game_moves(history).group_by("game").agg(last_mover=pl.col("player").last(), moved_at=pl.col("at").last())
    games = history.view("games").filter(termination="timeout").with_columns(rival=winner(pl.col("logged_result")))
    games = games.drop_nulls(["ended_at", "rival"]).join(last.lazy(), on="game", how="left")
    loser, since = other_than(pl.col("rival")), pl.coalesce("moved_at", "started_at")
    return games.select(*AT_END, "last_mover", "rival", player=loser, since=since, until="end").collect()


def _on_vacation(history: History) -> _Fault:
    unproved = pl.coalesce(unless_at_any_hour(pl.col("surely_away")), absence.unseen_return(history, "player", "end"))
    return _Fault(pl.col("away"), pl.lit("while on vacation"), unproved)


def _on_weekend(history: History) -> _Fault:
    holds = deadlines.on_weekend(history, pl.col("end")) & (deadlines.weekend_rule(history) != "runs")
    may_be_turbo = history.settings.value(lambda settings: settings.turbo is None and settings.move_hours is None)
    unproved = pl.coalesce(
        unless_at_any_hour(deadlines.on_weekend(history, pl.col("end_latest"))),
        doubt(may_be_turbo, "the log does not say whether this is a Turbo ladder; set turbo"),
    )
    return _Fault(holds, pl.lit("on a weekend"), unproved)


def _too_early(history: History) -> _Fault:
    holds = (pl.col("end") < pl.col("deadline")).fill_null(False)
    words = pl.format("{} before the deadline", duration_of(pl.col("deadline") - pl.col("end")))
    bare_dates = history.log.has(models.BARE_VACATIONS)
    exact = (pl.col("end") == pl.col("end_latest")) & (not bare_dates)
    doubts = (
        unless_at_any_hour(exact),
        deadlines.missing_vacation(history, pl.col("end")),
        deadlines.unseen_vacation(history),
    )
    # No vacation, missing move or hidden hour can explain a timeout this soon.
    far_too_early = pl.col("end_latest") - pl.col("since") < deadlines.shortest_time(history)
    return _Fault(holds, words, pl.when(~far_too_early).then(pl.coalesce(doubts)))
