"""Comparing an audit with what was planted."""

import polars as pl

import ladder_audit as la
from ladder_audit.checks.catalog import CHECKS

BY_PEOPLE = ["multi-account", "win-feeding"]  # leads, which are planted and audited in tests of their own
MISMATCH = "standings-mismatch"
SEVERITY = {check.name: check.severity.value for check in CHECKS}
# It has the checks that no preset has.
STRICT_CLUB = {
    "extends": "club",
    "must_accept": True,
    "challenge_range": {1: 2, 11: 5},
    "challenge_range_down": 1,
    "free_challenges": 2,
    "open_cap": 3,
    "accept_cap": {1: 2, 6: 1},
    "no_repeat": True,
    "loser_waits": "3 days",
    "winner_protected": "2 days",
    "defend_first": "7 days",
    "idle_drop": 2,
    "idle_period": "15 days",
    "vacation_pauses": True,
}


def plantable(rules) -> list[str]:
    settings = la.rule_set(rules).settings
    return [check.name for check in CHECKS if check.is_on(settings) and check.name not in BY_PEOPLE]


def audited(log, rules):
    return la.audit(log, rules, ignore=BY_PEOPLE)


def breaches(findings: pl.DataFrame) -> list[tuple[str, str]]:
    return findings.filter(pl.col("severity") == "breach").select("check", "message").rows()


def _matches(fault: dict, finding: dict) -> bool:
    if fault["check"] != finding["check"] or fault["ladder"] not in (None, finding["ladder"]):
        return False
    if fault["games"]:
        return fault["games"][0] in finding["games"]
    if fault["players"]:
        return fault["players"][0] in finding["players"]
    return fault["at"].date() == finding["at"].date()


def missed(planted: pl.DataFrame, findings: pl.DataFrame) -> list[dict]:
    """Faults that were not found at their check's highest severity."""
    found = [one for one in findings.to_dicts() if one["severity"] == SEVERITY[one["check"]]]
    return [fault for fault in planted.to_dicts() if not any(_matches(fault, one) for one in found)]


def unplanted(planted: pl.DataFrame, findings: pl.DataFrame) -> list[tuple[str, str]]:
    """Breaches that no fault accounts for."""
    faults, found = planted.to_dicts(), findings.filter(pl.col("severity") == "breach").to_dicts()
    return [(one["check"], one["message"]) for one in found if not any(_matches(fault, one) for fault in faults)]
