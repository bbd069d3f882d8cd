"""The writer of each `audit --format` but text, by name."""

from collections.abc import Callable

import polars as pl

from ladder_audit.auditing.gate.gate import Decision
from ladder_audit.present import tables
from ladder_audit.present.ci import github, junit, markdown, sarif


def _as_csv(decision: Decision) -> str:
    rows = decision.findings.drop("fails").with_columns(pl.col("players", "games").list.join("; ").replace("", None))
    return tables.render(rows, "csv", incomplete=decision.audit.incomplete)


WRITERS: dict[str, Callable[[Decision], str]] = {
    "json": Decision.to_json,
    "csv": _as_csv,
    "markdown": markdown.write,
    "junit": junit.write,
    "sarif": sarif.write,
    "github": github.write,
}
