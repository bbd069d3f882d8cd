"""An audit as text for a terminal or a failed assertion, and as HTML for a notebook."""

from collections.abc import Iterator
from itertools import product

import polars as pl

from ladder_audit import text
from ladder_audit.auditing.gate.gate import NEW, RULED_ON, Decision
from ladder_audit.auditing.record import AuditRecord
from ladder_audit.checks.definition import Severity
from ladder_audit.present import terminal
from ladder_audit.present.results import sections
from ladder_audit.present.results.sections import Section
from ladder_audit.text import wrapped

# Each status of a check that did not run in full, as every format words it.
NOT_IN_FULL = {"partial": "checked in part", "not_checked": "not checked"}
_SHOWN_BY_CHECK, _SHOWN_FAILING = 5, 20


def as_text(decision: Decision, *, show_all: bool = False) -> str:
    """Findings that are in the baseline or waived are only counted."""
    audit = decision.audit
    lines = [terminal.heading("Audit", audit.setup, audit.until), *_findings(decision, show_all)]
    for status, words in NOT_IN_FULL.items():
        if rows := audit.coverage.filter(status=status).group_by("reason", maintain_order=True).agg("check").rows():
            lines += ["", words.capitalize()]
            lines += [wrapped(f"{', '.join(checks)}: {reason}", "  - ") for reason, checks in rows]
    if len(checked := audit.coverage.filter(status="checked")["check"]):
        lines += ["", "Checked in full", wrapped(", ".join(checked), hanging="  ")]
    lines += [*terminal.assumptions(audit.setup), "", audit.verdict]
    return "\n".join([*lines, decision.summary] if decision.gate.accepts_findings else lines)


def _findings(decision: Decision, show_all: bool) -> Iterator[str]:
    several = len(decision.audit.setup.log.ladders) > 1
    for (status, mark), severity in product(((NEW, ""), (RULED_ON, ", ruled on")), Severity):
        found = decision.listed.filter(severity=severity.value, status=status).sort("check", maintain_order=True)
        for (check,), group in found.partition_by("check", as_dict=True).items():
            yield f"\n{severity.upper()}  {text.printable(check)} ({group.height:,}{mark})"
            for row in (group if show_all else group.head(_SHOWN_BY_CHECK)).iter_rows(named=True):
                when = f"{row['at']:%Y-%m-%d %H:%M}  " if row["at"] else ""
                source = f" [{row['source_file']}:{row['source_line']}]" if row["source_file"] else ""
                ladder = f"({row['ladder']}) " if several and row["ladder"] else ""
                id = f" [{row['id']}]" if show_all or decision.gate.accepts_findings else ""
                yield wrapped(f"{ladder}{row['message']}{source}{id}", f"  {when}", " " * (len(when) + 2))
            if not show_all and group.height > _SHOWN_BY_CHECK:
                yield f"  … and {group.height - _SHOWN_BY_CHECK:,} more (--all lists them)"


def why_failed(decision: Decision) -> str:
    """The message of the `AssertionError` that `assert_clean` raises."""
    audit, failing, lines = decision.audit, decision.failing, [decision.refusal] if decision.refusal else []
    if failing.height:
        lines.append(f"{text.count(failing.height, 'finding')} at or above {decision.gate.fail_on}:")
    for row in failing.head(_SHOWN_FAILING).iter_rows(named=True):
        place = f"{row['source_file']}:{row['source_line']}: " if row["source_file"] else ""
        lines.append(text.printable(f"  {place}{row['severity']} {row['check']}: {row['message']} [{row['id']}]"))
    if failing.height > _SHOWN_FAILING:
        lines.append(f"  … and {failing.height - _SHOWN_FAILING:,} more")
    return "\n".join([*lines, *decision.warnings, f"Under {audit.rules.name}: {audit.verdict}"])


def as_html(audit: AuditRecord) -> str:
    """The verdict and the findings, worst first; and, folded away, each check's coverage."""
    setup, severities = audit.setup, list(map(str, Severity))
    found = audit.findings.sort(pl.col("severity").cast(pl.Enum(severities)), maintain_order=True)
    listed = sections.readable(setup, found.select("severity", "check", "ladder", "at", "message", "id"))
    counts = found.pivot("severity", on_columns=severities, index="check", values="id", aggregate_function="len")
    checks = audit.coverage.join(counts, on="check", how="left", maintain_order="left")
    checks = checks.select("check", pl.col(severities).replace(0, None), "status", "reason")
    shown = [Section(f"Audit under {audit.rules.name}", f"{audit.verdict}."), Section("", listed)]
    coverage = sections.folded("What was and was not checked", [Section("", checks)])
    return sections.page([*shown, *sections.trust_sections(setup, audit.warnings)]) + coverage
