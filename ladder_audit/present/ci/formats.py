"""An audit's ruling in the formats that CI systems read. Users' text stays text in each."""

from collections.abc import Callable

from ladder_audit.auditing.gate.gate import Ruling
from ladder_audit.present.ci import github, junit, markdown, sarif, spreadsheet

WRITERS: dict[str, Callable[[Ruling], str]] = {
    "json": Ruling.to_json,
    "csv": spreadsheet.write,
    "markdown": markdown.write,
    "junit": junit.write,
    "sarif": sarif.write,
    "github": github.write,
}
