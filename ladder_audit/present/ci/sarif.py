"""SARIF 2.1.0, for code-scanning views."""

import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ladder_audit import text
from ladder_audit.auditing.gate.gate import IN_BASELINE, RULED_ON, Decision
from ladder_audit.present.ci.places import cited, located, log_path
from ladder_audit.present.results.audit import NOT_IN_FULL
from ladder_audit.version import __version__

_LEVELS = {"breach": "error", "lead": "warning", "notice": "note"}


def write(decision: Decision) -> str:
    audit, whole_log = decision.audit, log_path(decision)
    rules = [
        {
            "id": check.name,
            "shortDescription": {"text": check.summary or check.name},
            "fullDescription": {"text": check.explanation or check.name},
            "defaultConfiguration": {"level": _LEVELS[check.severity]},
        }
        for check in audit.checks
    ]
    notes = [
        {
            "level": "error" if check in decision.unmet else "warning",
            "message": _message(f"{check}: {NOT_IN_FULL[status]}: {reason}"),
            "associatedRule": {"id": check},
        }
        for check, status, reason in audit.coverage.rows()
        if reason
    ]
    notes += [{"level": "warning", "message": _message(warning)} for warning in decision.warnings]
    run = {
        "tool": {"driver": {"name": "ladder-audit", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not decision.refusal, "toolExecutionNotifications": notes}],
        "results": [_result(row, decision, whole_log) for row in located(decision).iter_rows(named=True)],
        "properties": {"rules": audit.rules.name, "assumptions": audit.assumptions, "incomplete": audit.incomplete},
    }
    document = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return text.inert_json(json.dumps(document, indent=2))


def _result(row: dict[str, Any], decision: Decision, whole_log: str | None) -> dict[str, Any]:
    result = {
        "ruleId": row["check"],
        "level": _LEVELS[row["severity"]],
        "message": _message(cited(row)),
        "partialFingerprints": {"ladderAuditId/v1": row["id"]},
        "properties": {name: row[name] for name in ("ladder", "players", "games", "responsible")},
    }
    if path := row["path"] or whole_log:  # some viewers drop a result that has no place
        uri = Path(path).as_uri() if Path(path).is_absolute() else quote(path)
        region = {"startLine": row["source_line"] if row["path"] else 1}
        result["locations"] = [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}]
    if decision.gate.baseline is not None:
        result["baselineState"] = "unchanged" if row["status"] == IN_BASELINE else "new"
    reason = decision.waivers[row["id"]].reason if row["id"] in decision.waivers else None
    if row["status"] == RULED_ON:
        reason = ": ".join(filter(None, (row["decision"], row["note"])))
    if reason:
        result["suppressions"] = [{"kind": "external", "status": "accepted", "justification": text.printable(reason)}]
    return result


def _message(words: str) -> dict[str, str]:
    """In SARIF, brackets make links and braces make placeholders."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\[\]\\]", r"\\\g<0>", text.printable(words)))}
