"""An audit as JSON, with all that is needed to reproduce it. `schemas/audit.schema.json` describes it."""

import hashlib
import json
import re
from typing import Any

import polars as pl

from ladder_audit import text
from ladder_audit.auditing.record import AuditRecord
from ladder_audit.log.digests import digests
from ladder_audit.rules.prose import show
from ladder_audit.version import __version__

SCHEMA_VERSION = 1
MADE_BY = {"schema_version": SCHEMA_VERSION, "tool": {"name": "ladder-audit", "version": __version__}}
_NOT_ASCII = re.compile("[^\x00-\x7e]+")  # escaped, as `json` does, so that no terminal or code page can act on it


def _about(audit: AuditRecord) -> dict[str, Any]:
    options, log, settings = audit.setup.options, audit.setup.log, audit.rules.settings
    files = digests(log)
    listing = "".join(f"{digest}  {file}\n" for file, digest in files.items())
    return {
        **MADE_BY,
        "incomplete": audit.incomplete,
        "rules": {"name": audit.rules.name, "assumptions": audit.assumptions},
        "as_of": audit.until and text.iso(audit.until),
        "findings": [],
        "coverage": audit.coverage.to_dicts(),
        "input": {
            "sha256": hashlib.sha256(listing.encode()).hexdigest(),
            "files": [{"file": file, "sha256": digest} for file, digest in files.items()],
        },
        "options": {
            "tz": log.tz,
            "order": log.order,
            "exact_names": log.names.exact,
            **log.origin.options,
            "set": sorted(audit.rules.overrides),
            "ladder": audit.ladder,
            "as_of": options.as_of and text.iso(options.as_of),
            "from": options.opens_between and text.iso(options.opens_between[1]),
            "restated": options.restated,
            "complete": options.complete,
            "partial": options.partial,
        },
        "settings": {name: value if isinstance(value, int | float | None) else show(value) for name, value in settings},
    }


def as_json(audit: AuditRecord, **more: object) -> str:
    """Each finding has a line of its own, which keeps a committed baseline's changes readable."""
    source = pl.when(pl.col("source_file").is_not_null()).then(pl.struct(file="source_file", line="source_line"))
    rows = audit.findings.with_columns(pl.col("at").dt.strftime(text.ISO_FORMAT), source_file=source)
    fields = pl.struct(pl.exclude("source_line", "evidence")).struct.json_encode().str.strip_suffix("}")
    each = pl.concat_str(pl.lit("    "), fields, pl.lit(',"evidence":'), "evidence", pl.lit("}"))
    lines = rows.rename({"source_file": "source"}).select(each.str.join(",\n")).item()
    if not lines.isascii() or "\x7f" in lines:  # far quicker than the search
        lines = _NOT_ASCII.sub(lambda found: json.dumps(found[0])[1:-1], lines)
    rest = json.dumps(_about(audit) | more, indent=2)
    return text.inert_json(rest.replace('\n  "findings": []', f'\n  "findings": [\n{lines}\n  ]', bool(lines))) + "\n"
