"""The result of an audit."""

import html
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import polars as pl

from ladder_audit import text
from ladder_audit.checks.definition import Severity
from ladder_audit.engine import History
from ladder_audit.errors import unknown

SCHEMA_VERSION = 1


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """What the checks found, and how much they could check. Made by `audit`."""

    findings: pl.DataFrame
    """One row per finding, by ladder and time. `evidence` is JSON text."""
    coverage: pl.DataFrame
    """One row per check: `status` is checked, partial or not_checked, and `reason` says why."""
    warnings: list[str]
    ladder: str | None
    """The one ladder that was reported on, if not all."""
    _outline: History  # enough to describe the audit; after batches, it was never replayed
    _replay: Callable[[], History]

    @property
    def history(self) -> History:
        """The replay that was judged. It resumes from each full published table.

        After an audit in batches, the first use of this reads and replays the whole log.
        """
        return self._replay()

    @property
    def incomplete(self) -> bool:
        return self._outline.incomplete

    def at_least(self, severity: Severity | str) -> pl.DataFrame:
        """The findings of this severity or worse."""
        if severity not in list(Severity):
            raise unknown("severity", severity, Severity)
        return self.findings.filter(pl.col("severity").is_in([one.value for one in Severity(severity).and_worse()]))

    @property
    def verdict(self) -> str:
        """One line, which never calls a log clean on checks that did not run."""
        found, ran = self.findings["severity"], self.coverage["status"]
        breaches, leads, notices = (int((found == severity.value).sum()) for severity in Severity)
        counts = [
            f"{breaches:,} breach{'es' * (breaches != 1)}",
            text.count(leads, "lead"),
            text.count(notices, "notice"),
        ]
        full, part = ((ran == status).sum() for status in ("checked", "partial"))
        checked = f"{full} of {text.count(len(ran), 'check')} ran in full, {part} in part"
        return f"{', '.join(counts)}; {checked}" + "; incomplete, since rows were skipped" * self.incomplete

    def to_dict(self) -> dict[str, Any]:
        history = self._outline
        findings = []
        for row in self.findings.with_columns(pl.col("at").dt.strftime(text.ISO_FORMAT)).iter_rows(named=True):
            file, line, evidence = row.pop("source_file"), row.pop("source_line"), row.pop("evidence")
            findings.append(row | {"source": file and {"file": file, "line": line}, "evidence": json.loads(evidence)})
        return {
            "schema_version": SCHEMA_VERSION,
            "incomplete": self.incomplete,
            "rules": {"name": history.rules.name, "assumptions": history.assumptions},
            "as_of": history.until and text.iso(history.until),
            "findings": findings,
            "coverage": self.coverage.to_dicts(),
        }

    def to_json(self) -> str:
        """The same bytes for the same log, rules and options."""
        return json.dumps(self.to_dict(), indent=2) + "\n"

    def __repr__(self) -> str:
        return f"<Audit under {self._outline.rules.name}: {self.verdict}>"

    def _repr_html_(self) -> str:
        counts = self.findings.pivot(
            "severity", on_columns=list(map(str, Severity)), index="check", values="id", aggregate_function="len"
        )
        summary = self.coverage.join(counts, on="check", how="left", maintain_order="left").select(
            "check", *map(str, Severity), "status", "reason"
        )
        cells = [summary.columns, *summary.rows()]
        rows = "".join(
            "<tr>"
            + "".join(f'<{tag} style="text-align:left">{html.escape(str(cell or ""))}</{tag}>' for cell in row)
            + "</tr>"
            for tag, row in zip(["th", *["td"] * summary.height], cells, strict=True)
        )
        assumed = "".join(f"<li>{html.escape(assumption)}</li>" for assumption in self._outline.assumptions)
        return (
            f"<p><b>Audit under {html.escape(self._outline.rules.name)}:</b> {html.escape(self.verdict)}</p>"
            f"<table>{rows}</table>"
            + (f"<details><summary>Assumptions</summary><ul>{assumed}</ul></details>" if assumed else "")
        )
