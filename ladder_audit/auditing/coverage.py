"""How much of a check could run on a log."""

from collections.abc import Iterator

import polars as pl

from ladder_audit import text
from ladder_audit.checks.definition import Check
from ladder_audit.engine.history import History
from ladder_audit.engine.kernel_input import off_ladder
from ladder_audit.reasons import Counted, Reason
from ladder_audit.schemas import models


def described(need: str) -> str:
    return " or ".join(one if "." in one else f"{one} table" for one in need.replace("|", " or ").split(" or "))


def why_not_checked(check: Check, history: History) -> str | None:
    if not history.settings.any(check.is_on):
        return f"the rule set has no such rule; set {' or '.join(check.settings)}"
    missing = check.missing(history.log)
    return f"the log has no {' and no '.join(map(described, missing))}" if missing else None


def gaps(check: Check, history: History) -> Iterator[Reason]:
    """Each reason why a check that ran may have missed something, or could not prove it."""
    log = history.log
    for want in check.wants:
        if not log.has(want):
            yield f"the log has no {described(want)}"
    for need in dict.fromkeys((*check.needs, *check.wants)):
        yield from _blanks(history, need)
    if check.uses_rungs:
        bounds, spans = history._replay.plan.timeline.ladder_from, history.view("doubt_spans").collect()
        for reason in spans.filter(pl.col("step") < bounds[-1])["reason"].drop_nulls().unique(maintain_order=True):
            yield f"the standings are not known throughout: {reason}"
    if log.incomplete:
        yield f"{text.count(log.rejected.height, 'bad row')} skipped; mend the log"
    if check.gaps:
        yield from check.gaps(history)


def _blanks(history: History, need: str) -> Iterator[Reason]:
    log = history.log
    for one in filter(log.has, need.split("|")):
        table, _, column = one.partition(".")
        times = (
            [column]
            if column
            else models.columns_holding(table, "time")
            if table in ("vacations", "moves", "challenges")
            else []
        )
        if any(log.has(f"{table}.{name}_precision") for name in times):
            yield f"{table} has bare dates, so close cases cannot be judged; add times of day"
        if column and "|" not in need and table == "games":
            # An open game has no end yet, a scheduled one has nothing, and league and cup games are not judged.
            judged = (pl.col("result") != models.OPEN) & ~off_ladder(history._replay.plan)
            blank = (
                log.games[column].null_count()
                and log.scan("games").select((judged & pl.col(column).is_null()).sum()).collect().item()
            )
            if blank:
                yield Counted(f"{one} is blank in {{}}", int(blank), "game")
