"""The result of an audit."""

import html
import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from ladder_audit import text
from ladder_audit.auditing import audit_json
from ladder_audit.auditing.gate.gate import Gate
from ladder_audit.checks.definition import Check, Severity
from ladder_audit.engine.history import History
from ladder_audit.errors import unknown, warn
from ladder_audit.rules.ruleset import RuleSet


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
    _checks: Sequence[Check]

    @property
    def history(self) -> History:
        """The replay that was judged. It resumes from each full published table.

        After an audit in batches, the first use of this reads and replays the whole log.
        """
        return self._replay()

    @property
    def rules(self) -> RuleSet:
        return self._outline.rules

    @property
    def assumptions(self) -> list[str]:
        """The assumed readings that this result rests on."""
        return self._outline.assumptions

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

    def assert_clean(
        self,
        fail_on: Severity | str = "breach",
        *,
        baseline: str | os.PathLike[str] | None = None,
        waivers: str | os.PathLike[str] | None = None,
        require: str | Sequence[str] = (),
    ) -> None:
        """Raise `AssertionError` wherever `ladder-audit audit` would exit with 1 or 2.

        Args:
            fail_on: The least severity that fails: `breach`, `lead` or `notice`; or `never`.
            baseline: An earlier audit's JSON. Only new findings fail.
            waivers: A TOML file of accepted findings.
            require: Checks that must have run in full.
        """
        from ladder_audit.checks.catalog import CHECKS  # which needs this module

        __tracebackhide__ = True  # pytest then points at the caller's line
        names = [check.name for check in (*CHECKS, *self._checks)]
        ruling = Gate.read(fail_on, baseline, waivers, require, names).rule_on(self)
        if not ruling.passed:
            raise AssertionError(ruling.complaint())
        warn(ruling.warnings)

    def to_dict(self) -> dict[str, Any]:
        """What `to_json` writes."""
        found: dict[str, Any] = json.loads(self.to_json())
        return found

    def to_json(self) -> str:
        """The same bytes for the same log, rules and options."""
        return audit_json.as_json(self)

    def __repr__(self) -> str:
        return f"<Audit under {self.rules.name}: {self.verdict}>"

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
        assumed = "".join(f"<li>{html.escape(assumption)}</li>" for assumption in self.assumptions)
        return (
            f"<p><b>Audit under {html.escape(self.rules.name)}:</b> {html.escape(self.verdict)}</p>"
            f"<table>{rows}</table>"
            + (f"<details><summary>Assumptions</summary><ul>{assumed}</ul></details>" if assumed else "")
        )
