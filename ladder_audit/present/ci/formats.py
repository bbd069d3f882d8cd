"""The writers of each `audit --format` that is text, by name: one for an audit, and one for a failure to make it."""

import json
from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from ladder_audit import text
from ladder_audit.auditing.audit_json import MADE_BY
from ladder_audit.auditing.findings import SCHEMA
from ladder_audit.auditing.gate.gate import Decision
from ladder_audit.present import tables
from ladder_audit.present.ci import github, junit, markdown, sarif
from ladder_audit.present.ci.failure import TITLE, Failure
from ladder_audit.present.results.audit import as_text


class Format(NamedTuple):
    write: Callable[[Decision], str]
    write_failure: Callable[[Failure], str]


def _as_csv(decision: Decision) -> str:
    rows = decision.listed.drop("fails").with_columns(pl.col("players", "games").list.join("; ").replace("", None))
    return tables.render(rows, "csv", incomplete=decision.audit.incomplete)


def _failure_as_text(failure: Failure) -> str:
    return f"{TITLE}: " + "\n".join(failure.lines)


def _failure_as_csv(failure: Failure) -> str:
    row = {"severity": "error", "message": _failure_as_text(failure)}
    return tables.render(pl.DataFrame([row], dict.fromkeys([*SCHEMA, "status"], pl.String)), "csv")


def _failure_as_json(failure: Failure) -> str:
    """It has no `findings`, since a reader could take an empty list for a clean log."""
    error = {"message": "\n".join(failure.lines), "problems": failure.problems.to_dicts()}
    return text.inert_json(json.dumps(MADE_BY | {"error": error}, indent=2))


FORMATS = {
    "text": Format(as_text, _failure_as_text),
    "json": Format(Decision.to_json, _failure_as_json),
    "csv": Format(_as_csv, _failure_as_csv),
    "markdown": Format(markdown.write, markdown.write_failure),
    "junit": Format(junit.write, junit.write_failure),
    "sarif": Format(sarif.write, sarif.write_failure),
    "github": Format(github.write, github.write_failure),
}
