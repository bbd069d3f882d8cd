"""Say which limits on challenges one game kept or broke, and by how much."""

from collections.abc import Iterator
from datetime import timedelta

import polars as pl

from ladder_audit import text
from ladder_audit.auditing import coverage
from ladder_audit.auditing.findings import findings_of
from ladder_audit.checks import challenge_frames
from ladder_audit.checks.catalog import known_limits
from ladder_audit.checks.definition import Severity
from ladder_audit.checks.limits import Limit
from ladder_audit.engine.history import History
from ladder_audit.investigate.explaining.retelling import retold, without_advice
from ladder_audit.rules import prose
from ladder_audit.user_code import blame_function

SCHEMA = pl.Schema(dict.fromkeys(("check", "status", "margin", "fact", "doubt"), pl.String))
KEPT, BROKEN, IN_DOUBT, NOT_CHECKED = "kept", "broken", "in doubt", "not checked"
_STATUSES = {Severity.BREACH: BROKEN, Severity.LEAD: IN_DOUBT, Severity.NOTICE: KEPT}


def limits_of(history: History, ladder: int, game: int) -> pl.DataFrame:
    """As `GameExplanation.limits`, on the rungs and results that the players saw."""
    games = pl.DataFrame({"game": [game]}, {"game": pl.UInt32})
    made, challenged = history.lookup(games, "made", "challenged").drop("game").select(pl.all().to_physical()).row(0)
    limits = [one for one in known_limits() if one.is_on(history.settings.each[ladder])] if challenged else []
    if limits and made is not None:
        history = history.as_seen({history.log.ladders[ladder]: made})
    return pl.DataFrame([(one.name, *_judged(history, ladder, one, games)) for one in limits], SCHEMA, orient="row")


def _judged(history: History, ladder: int, limit: Limit, games: pl.DataFrame) -> tuple[str | None, ...]:
    if why := coverage.why_not_checked(limit, history):
        return NOT_CHECKED, None, None, why
    challenge = challenge_frames.made(history, games, rungs=limit.reads_rungs(history))
    with blame_function(limit.rule, f"the check {limit.name}"):
        openings = history.view("ladders").select("ladder", "opened_at").collect()
        found = findings_of(limit, limit.judge(history, games), history, openings)
        measured = limit.measure(history, challenge).lazy().collect() if limit.measure else pl.DataFrame()
    closest = measured.sort("spare").row(0, named=True) if measured.height else {}
    spare = closest.get("spare")
    is_over = spare is not None and spare < type(spare)()
    # An exception, such as a free challenge, can allow what the plain figure would not.
    margin = _amount(abs(spare), closest.get("unit")) if spare is not None and is_over == bool(found.height) else None
    if found.height:
        finding = found.row(0, named=True)
        message, _, doubt = finding["message"].partition(". Only a lead, because ")
        said = retold(history, finding | {"message": message})
        status = _STATUSES[finding["severity"]]
        return status, None if status == KEPT else margin, said, doubt or None
    fact = closest.get("fact") or " ".join(prose.turned_on_by(history.settings.each[ladder], limit.settings)[:1])
    fact = f"{fact}, but an exception in the rules allows it" if is_over else fact
    return KEPT, margin, fact.removesuffix(".") or None, _doubt(history, limit, challenge)


def _amount(spare: timedelta | float, unit: str | None) -> str:
    return text.span(spare) if isinstance(spare, timedelta) else text.count(spare, unit or "point")


def _doubt(history: History, limit: Limit, challenge: pl.DataFrame) -> str | None:
    """Why a breach could have been missed."""
    doubts = [history.missing_rows("games", until="at", player=["challenger", "defender"])]
    doubts += [history.doubt("step")] if limit.reads_rungs(history) else []
    lacking = (f"the log has no {coverage.described(want)}" for want in limit.wants if not history.log.has(want))
    return next(lacking, None) or challenge.select(pl.coalesce(doubts)).item()


def verdict(limits: pl.DataFrame) -> Iterator[str]:
    """The answer to a complaint about the game's challenge."""
    not_kept = limits.filter(pl.col("status").is_in([BROKEN, IN_DOUBT]))
    for status, margin, fact, doubt in not_kept.drop("check").rows():
        broke = "broke" if status == BROKEN else "may have broken"
        yield f"It {broke} a limit{f' by {margin}' if margin else ''}: {fact}."
        if doubt:
            yield f"That is not proved, because {without_advice(doubt)}."
    kept = limits.filter(status=KEPT)
    if kept.height:
        which = "the other limits on challenges" if not_kept.height else "every limit on challenges"
        which += " that could be checked" if NOT_CHECKED in limits["status"] else ""
        yield f"It kept {which}{', as far as the log shows' if kept['doubt'].count() else ''}."
    if len(unchecked := limits.filter(status=NOT_CHECKED)["check"]):
        yield f"Not checked, for lack of data: {', '.join(unchecked)}."


def margins(limits: pl.DataFrame) -> Iterator[str]:
    """The figures of the limits that were kept."""
    if len(facts := limits.filter(status=KEPT).drop_nulls("margin")["fact"]):
        yield f"When the challenge was made, {'; '.join(facts)}."
