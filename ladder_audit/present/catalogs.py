"""The presets and checks, described from their own definitions."""

import polars as pl

from ladder_audit import text
from ladder_audit.auditing.choosing import available_checks
from ladder_audit.auditing.coverage import described
from ladder_audit.bundled import preset_names
from ladder_audit.checks.definition import Check
from ladder_audit.errors import unknown
from ladder_audit.present.tables import aligned
from ladder_audit.rules.reading import presets, rule_set
from ladder_audit.rules.ruleset import RuleSet


def presets_text() -> str:
    return aligned(presets().rename({"title": "rules"}))


def rule_set_text(rules: RuleSet) -> str:
    checks = ", ".join(check.name for check in available_checks().values() if check.is_on(rules.settings))
    prose = "\n".join(map(text.printable, str(rules).split("\n")))
    hint = "Settings are in [brackets]: change one with --set KEY=VALUE, or in a rule file."
    return f"{prose}\n\nChecks: {checks}\n{hint}"


def checks_text() -> str:
    rows = [(check.name, check.severity.value, check.summary) for check in available_checks().values()]
    return aligned(pl.DataFrame(rows, ["check", "severity", "what it does"], orient="row"))


def facts(check: Check) -> dict[str, str]:
    having = [name for name in preset_names() if check.is_on(rule_set(name).settings)]
    uses = [described(want) for want in check.wants]
    found = {
        "Highest severity": check.severity.value,
        "Presets": ", ".join(having) if check.settings else "all",
        "Turned on by": " or ".join(check.settings),
        "Needs": "; ".join(map(described, check.needs)),
        "Also uses": "; ".join([*uses, "known standings"] if check.uses_rungs is True else uses),
        "Looks at": "" if check.scope == "ladder" else "all ladders together",
    }
    return {name: fact for name, fact in found.items() if fact}


def check_text(name: str) -> str:
    checks = available_checks()
    if name not in checks:
        raise unknown("check", name, checks)
    check = checks[name]
    listed = "\n".join(f"{key}: {fact}" for key, fact in facts(check).items())
    return "\n\n".join(filter(None, [name, check.explanation, check.examples, listed]))
