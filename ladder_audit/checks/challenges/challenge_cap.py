"""A player may have only so many challenges open."""

from ladder_audit.checks.challenges.open_games import over_cap
from ladder_audit.checks.definition import Findings, Severity, check
from ladder_audit.checks.phrases import challenger_or_first, defender_or_second
from ladder_audit.engine.history import History


@check(
    "challenge-cap",
    Severity.BREACH,
    needs=["games.started_at", "games.challenger"],
    wants=["games.ended_at"],
    setting="challenge_cap",
    relies_on=["events"],
)
def challenge_cap(history: History) -> Findings:
    """Flag games that start while their challenger already has the most allowed open as challenger."""
    return over_cap(history, "challenger", challenger_or_first(), defender_or_second(), "challenge_cap", "player")
