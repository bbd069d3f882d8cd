"""The writer of each `audit --format` but text, by name."""

from collections.abc import Callable

from ladder_audit.auditing.gate.gate import Decision
from ladder_audit.present.ci import github, junit, markdown, sarif, spreadsheet

WRITERS: dict[str, Callable[[Decision], str]] = {
    "json": Decision.to_json,
    "csv": spreadsheet.write,
    "markdown": markdown.write,
    "junit": junit.write,
    "sarif": sarif.write,
    "github": github.write,
}
