"""SARIF 2.1.0, for code-scanning views."""

import json
import re
from pathlib import Path
from textwrap import shorten
from typing import Any
from urllib.parse import quote

from ladder_audit import text
from ladder_audit.auditing.gate.gate import IN_BASELINE, RULED_ON, Decision
from ladder_audit.present.ci.failure import TITLE, Failure
from ladder_audit.present.ci.places import cited, located, log_path, weightiest
from ladder_audit.present.results.audit import NOT_IN_FULL
from ladder_audit.version import __version__

MOST = 25_000  # results; GitHub refuses a file with more
_LONGEST = 1_024  # characters that it allows in a rule's description
_Json = dict[str, Any]
_LEVELS = {"breach": "error", "lead": "warning", "notice": "note"}


def write(decision: Decision) -> str:
    audit, whole_log, found = decision.audit, log_path(decision), located(decision)
    rules = [_rule(check.name, check.summary, check.explanation, _LEVELS[check.severity]) for check in audit.checks]
    notes = [
        _note("error" if check in decision.unmet else "warning", f"{check}: {NOT_IN_FULL[status]}: {reason}")
        | {"associatedRule": {"id": check}}
        for check, status, reason in audit.coverage.rows()
        if reason
    ]
    notes += [_note("warning", warning) for warning in (*decision.warnings, *cautions(decision))]
    if decision.refusal:
        notes.append(_note("error", decision.refusal))
    kept = found if found.height <= MOST else weightiest(found).head(MOST)
    results = [_result(row, decision, whole_log) for row in kept.iter_rows(named=True)]
    about = {"rules": audit.rules.name, "assumptions": audit.assumptions, "incomplete": audit.incomplete}
    return _document(rules, results, notes, succeeded=not decision.refusal, properties=about)


def cautions(decision: Decision) -> list[str]:
    rest = decision.listed.height - MOST
    said = f"SARIF for GitHub holds at most {MOST:,} findings, so {rest:,} more are left out. A .json report has all"
    return [said] if rest > 0 else []


def write_failure(failure: Failure) -> str:
    rule = _rule(
        "bad-row", "A row cannot be used.", "Mend the row. Until then, nothing in the log is checked.", "error"
    )
    results = [
        {"ruleId": rule["id"], "level": "error", "message": _message(row.message), **_located(row.path, row.line)}
        for row in failure.bad_rows(MOST)
    ]
    return _document([rule], results, [_note("error", f"{TITLE}: " + "\n".join(failure.lines))], succeeded=False)


def _document(rules: list[_Json], results: list[_Json], notes: list[_Json], *, succeeded: bool, **more: object) -> str:
    run = {
        "tool": {"driver": {"name": "ladder-audit", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": succeeded, "toolExecutionNotifications": notes}],
        "results": results,
        **more,
    }
    document = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return text.inert_json(json.dumps(document, indent=2))


def _rule(name: str, summary: str, explanation: str, level: str) -> _Json:
    return {
        "id": name,
        "shortDescription": {"text": shorten(summary or name, _LONGEST)},
        "fullDescription": {"text": shorten(explanation or name, _LONGEST)},
        "help": {"text": explanation or name},
        "defaultConfiguration": {"level": level},
    }


def _note(level: str, words: str) -> _Json:
    return {"level": level, "message": {"text": "\n".join(_message(line)["text"] for line in words.split("\n"))}}


def _located(path: str | None, line: int | None) -> _Json:
    """GitHub refuses a whole file for one result with no place, so a log that is no file gets a name too."""
    uri = Path(path).as_uri() if path and Path(path).is_absolute() else quote(path or "log")
    return {"locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line or 1}}}]}


def _result(row: _Json, decision: Decision, whole_log: str | None) -> _Json:
    result = {
        "ruleId": row["check"],
        "level": _LEVELS[row["severity"]],
        "message": _message(cited(row)),
        # GitHub tracks an alert by the second. Given the id, it outlasts a change in the order of the rows.
        "partialFingerprints": {"ladderAuditId/v1": row["id"], "primaryLocationLineHash": f"{row['id']}:1"},
        "properties": {name: row[name] for name in ("ladder", "players", "games", "responsible")},
        **_located(row["path"] or whole_log, row["source_line"] if row["path"] else None),
    }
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
