"""A player has to accept only so many challenges at once."""

from ladder_audit.checks.challenges.open_games import over_cap
from ladder_audit.checks.definition import Findings, Severity, check
from ladder_audit.checks.phrases import challenger_or_first, defender_or_second
from ladder_audit.engine.history import History


@check(
    "accept-cap",
    Severity.BREACH,
    needs=["games.started_at", "games.challenger"],
    wants=["games.ended_at"],
    setting="accept_cap",
    relies_on=["events"],
)
def accept_cap(history: History) -> Findings:
    """Flag games that start while their defender already has the most allowed open as defender.

    The defender has no say in it, so the operator is responsible.
    """
    return over_cap(history, "defender", defender_or_second(), challenger_or_first(), "accept_cap", "operator")
