"""The parts of a report that sum up: what was read, what was checked, and the standings."""

from typing import Any, NamedTuple

import polars as pl

from ladder_audit import text
from ladder_audit.auditing.choosing import available_checks, called_for
from ladder_audit.auditing.result import Audit
from ladder_audit.checks.definition import Severity
from ladder_audit.engine.history import History
from ladder_audit.present.html.cells import Table, cell, table, zone_of

MOST_LADDERS = 20
_MOST_PLACES, _NEIGHBORS = 500, 3
_STATUSES = {"not_checked": "not checked", "left_out": "left out", "partial": "in part", "checked": "in full"}


class Count(NamedTuple):
    severity: str
    number: int
    noun: str
    meaning: str


class Standing(NamedTuple):
    ladder: str
    table: Table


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


def counts(audit: Audit, player: str | None) -> list[Count]:
    """In a case file, a breach by an opponent or by the site must not read as the player's own."""
    found = []
    for severity, meaning in zip(
        Severity, ("The log shows a rule broken.", "A person must judge.", "A rule took effect."), strict=True
    ):
        rows = audit.findings.filter(pl.col("severity") == severity.value)
        if player is not None and severity == Severity.BREACH and rows.height:
            own = rows.filter(pl.col("players").list.first() == player, pl.col("responsible") == "player").height
            meaning = f"{own:,} laid to {player}; {rows.height - own:,} to an opponent, the site or nobody known."
        plural = "breaches" if severity == Severity.BREACH else f"{severity}s"
        found.append(Count(severity.value, rows.height, severity.value if rows.height == 1 else plural, meaning))
    return found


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


def standings(history: History, names: list[str], player: str | None) -> list[Standing]:
    """Each ladder's table; in a case file, the player and their neighbors."""
    found = []
    for ladder in names[:MOST_LADDERS]:
        rows = history.standings(ladder=ladder).drop("ladder")
        if player is not None:
            place = rows["player"].index_of(player)
            rows = rows.clear() if place is None else rows[max(place - _NEIGHBORS, 0) : place + _NEIGHBORS + 1]
        found.append(Standing(ladder, table(rows, zone_of(history), _MOST_PLACES)))
    return found
