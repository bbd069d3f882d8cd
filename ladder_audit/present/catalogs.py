"""The presets and checks, described from their own definitions."""

import polars as pl

from ladder_audit import text
from ladder_audit.auditing.coverage import described
from ladder_audit.bundled import preset_names
from ladder_audit.checks.catalog import CHECKS
from ladder_audit.checks.definition import Check
from ladder_audit.errors import unknown
from ladder_audit.rules.reading import rule_set
from ladder_audit.rules.ruleset import RuleSet
from ladder_audit.tables import aligned


def presets_text() -> str:
    return aligned(pl.DataFrame({"name": preset_names(), "rules": [rule_set(name).title for name in preset_names()]}))


def rule_set_text(rules: RuleSet) -> str:
    checks = ", ".join(check.name for check in CHECKS if check.is_on(rules.settings))
    prose = "\n".join(map(text.printable, str(rules).split("\n")))
    return (
        f"{prose}\n\nChecks: {checks}\nSettings are in [brackets]: change one with --set KEY=VALUE, or in a rule file."
    )


def checks_text() -> str:
    rows = [(check.name, check.severity.value, check.summary) for check in CHECKS]
    return aligned(pl.DataFrame(rows, ["check", "severity", "what it does"], orient="row"))


def facts(check: Check) -> dict[str, str]:
    presets = [name for name in preset_names() if check.is_on(rule_set(name).settings)]
    found = {
        "Highest severity": check.severity.value,
        "Presets": ", ".join(presets) if check.settings else "all",
        "Turned on by": " or ".join(check.settings),
        "Needs": "; ".join(map(described, check.needs)),
        "Also uses": "; ".join([*map(described, check.wants), *["known standings"] * check.uses_rungs]),
        "Looks at": "all ladders together" if check.scope == "site" else "",
    }
    return {name: fact for name, fact in found.items() if fact}


def check_text(name: str) -> str:
    known = {check.name: check for check in CHECKS}
    if name not in known:
        raise unknown("check", name, known)
    return "\n".join(
        [name, "", known[name].explanation, "", *(f"{key}: {fact}" for key, fact in facts(known[name]).items())]
    )
