"""Some challenges must be accepted."""

import polars as pl

from ladder_audit.checks.definition import Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import latest_of, unless_at_any_hour
from ladder_audit.checks.vacations import absence
from ladder_audit.engine.history import History
from ladder_audit.engine.timeline import vacations
from ladder_audit.schemas import models
from ladder_audit.text import either

_RUNGS = ["defender_rung", "challenger_rung"]


@check(
    "refused-challenge",
    Severity.BREACH,
    needs=["challenges"],
    wants=["vacations", "games.started_at"],
    setting=["compulsory_challenges", "must_accept"],
    uses_rungs=True,
)
def refused_challenge(history: History) -> Findings:
    """Flag compulsory challenges that were declined.

    Excused if the defender had given notice of absence, or the challenge was not one that had to be accepted.

    Flagged: bo on rung 3 challenges ann on rung 2, who is not away, and she declines.

    Not flagged: cy on rung 4 challenges her while she has a game open, and she declines.
    """
    refused = history.view("refusals").filter("compulsory").collect()
    refused = history.rung_bounds(history.lookup(refused, "in_log", "game_id"), "step", *_RUNGS)
    unshuffled = pl.all_horizontal(pl.col(f"{rung}_best") == pl.col(f"{rung}_worst") for rung in _RUNGS)
    log = history.log
    rough = log.has(f"{models.BARE_DATES}|{models.BARE_VACATIONS}")
    always = history.setting("must_accept")
    because = either("from_just_below", "it came from immediately below", "they had no game open")
    because = pl.when(always).then(pl.lit("every legal challenge is")).otherwise(because)
    gap = pl.col("challenger_rung") - pl.col("defender_rung")  # with bare dates, those between may have been there
    due_at_any_hour = (always | (pl.col("from_just_below") & (gap <= 1))) & ~_may_be_away(history, refused)
    return as_findings(
        refused,
        pl.format("{defender} declined a challenge from {challenger} that was compulsory, because {}", because),
        at="answered_at",
        players=["defender", "challenger"],
        games=[pl.when("in_log").then("game_id")],
        key=pl.col("issued_at").to_physical(),
        responsible="player",
        doubts=[
            history.doubt("step", in_any_order=unshuffled),
            pl.col("doubt"),
            unless_at_any_hour(pl.lit(not rough) | due_at_any_hour),
        ],
        issued_at="issued_at",
        rungs=pl.concat_list(_RUNGS),
    )


def _may_be_away(history: History, refused: pl.DataFrame) -> pl.Expr:
    """Absences with bare dates could excuse the defender."""
    moments = (pl.col("issued_at"), latest_of(history, "issued_at"))
    away = [
        vacations.away_at(refused, "defender", moment, absence.at_longest(history))["start"].is_not_null()
        for moment in moments
    ]
    return pl.any_horizontal(*away)
