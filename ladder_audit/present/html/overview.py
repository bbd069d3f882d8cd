"""The parts of a report that sum up: what was read, what was checked, and the standings."""

from typing import Any, NamedTuple

from ladder_audit import text
from ladder_audit.auditing.choosing import available_checks, called_for
from ladder_audit.auditing.result import Audit
from ladder_audit.checks.definition import Severity
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import zone_of
from ladder_audit.investigate.sources import applies_to
from ladder_audit.present.html.cells import Table, cell, table

MOST_LADDERS = 20
_MOST_PLACES = 500
_STATUSES = {"not_checked": "not checked", "left_out": "left out", "partial": "in part", "checked": "in full"}


class Count(NamedTuple):
    severity: str
    number: int
    noun: str
    meaning: str


def ladders(audit: Audit) -> list[str]:
    """Those that the audit covers, the ones with most games first."""
    if audit.ladder is not None:
        return [audit.ladder]
    log = audit.history.log
    sizes = dict(log.games.group_by("ladder").len().rows())
    return sorted(log.ladders, key=lambda ladder: -sizes.get(ladder, 0))


def facts(audit: Audit) -> dict[str, str]:
    history, zone = audit.history, zone_of(audit.history)
    log = history.log
    found = {
        "Rules": f"{history.rules.name} ({history.rules.title})" if history.rules.title else history.rules.name,
        "Tables (rows)": ", ".join(f"{name} ({log.table(name).height:,})" for name in log.tables),
    }
    if len(log.ladders) > 1:
        found["Ladders"] = (
            f"{audit.ladder} only, of {len(log.ladders):,}" if audit.ladder else text.some(ladders(audit))
        )
    return found | {"As of": f"{cell(history.until, zone)}. Times are in {zone}." if history.until else "the log's end"}


def counts(audit: Audit) -> list[Count]:
    found = []
    for severity, meaning in zip(
        Severity, ("The log shows a rule broken.", "A person must judge.", "A rule took effect."), strict=True
    ):
        decisions = audit.decisions.filter(audit.findings["severity"] == severity.value)
        if decided := decisions.drop_nulls().value_counts().sort("decision").rows():
            meaning += f" Of these, {' and '.join(f'{number:,} {decision}' for decision, number in decided)}."
        plural = "breaches" if severity == Severity.BREACH else f"{severity}s"
        found.append(Count(severity.value, len(decisions), severity.value if len(decisions) == 1 else plural, meaning))
    return found


def rulings(audit: Audit) -> Table:
    """Latest first."""
    rows = audit.history.rulings.filter(applies_to(audit.ladder) if audit.ladder else True)
    shown = rows.reverse().select("at", "ladder", "decision", "player", "game_id", "penalty", "note", "finding")
    return table(shown, zone_of(audit.history), _MOST_PLACES)


def checks(audit: Audit) -> list[dict[str, Any]]:
    """Each check that ran or should have, with the gaps first."""
    known = (available_checks() | {one.name: one for one in audit.checks}).values()
    covered = audit.coverage.rows()
    covered += [
        (one.name, "left_out", "the rules call for it, but this audit was asked not to run it")
        for one in called_for(known, audit.history, audit.ladder)
        if one.name not in audit.coverage["check"]
    ]
    summaries, found = {one.name: one.summary for one in known}, dict(audit.findings.group_by("check").len().rows())
    return [
        {
            "name": name,
            "summary": summaries.get(name, ""),
            "status": status,
            "status_text": _STATUSES[status],
            "reason": reason or "",
            "found": f"{found.get(name, 0):,}" if status in ("checked", "partial") else "–",
        }
        for name, status, reason in sorted(covered, key=lambda row: list(_STATUSES).index(row[1]))
    ]


def standings(history: History, names: list[str]) -> dict[str, Table]:
    tables = {ladder: history.standings(ladder=ladder).drop("ladder") for ladder in names[:MOST_LADDERS]}
    return {ladder: table(rows, zone_of(history), _MOST_PLACES) for ladder, rows in tables.items()}
