"""Whether an audit passes: what is new, what was accepted, and whether enough was checked."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from typing import Self

import polars as pl

from ladder_audit import text
from ladder_audit.auditing.audit_json import as_json
from ladder_audit.auditing.choosing import available_checks, listed_names
from ladder_audit.auditing.gate.baseline import Baseline, read_baseline
from ladder_audit.auditing.gate.waivers import Waiver, read_waivers
from ladder_audit.auditing.record import AuditRecord
from ladder_audit.auditing.ruled import WAIVED
from ladder_audit.checks.definition import Severity
from ladder_audit.errors import unknown
from ladder_audit.messages import Message

NEVER = "never"
NEW, IN_BASELINE, RULED_ON = "new", "baseline", "ruled"
_File = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Gate:
    """Made before the audit, so that a fault in its files is reported before the long part."""

    fail_on: str
    baseline: Baseline | None
    waivers: list[Waiver] | None
    required: list[str]

    @classmethod
    def read(
        cls, fail_on: str, baseline: _File, waivers: _File, require: str | Sequence[str], own: Sequence[str] = ()
    ) -> Self:
        """`own` names the checks that a caller passed to `audit`, which may be required too."""
        if fail_on not in (*Severity, NEVER):
            raise unknown("severity to fail on", fail_on, (*Severity, NEVER))
        return cls(
            str(fail_on),
            None if baseline is None else read_baseline(baseline),
            None if waivers is None else read_waivers(waivers),
            listed_names(require, [*available_checks(), *own]),
        )

    @property
    def accepts_findings(self) -> bool:
        return self.baseline is not None or self.waivers is not None

    def decide(self, audit: AuditRecord, today: date | None = None) -> "Decision":
        today, ids = today or datetime.now(UTC).date(), set(audit.findings["id"]) if self.waivers else set()
        stale = {}
        for waiver in self.waivers or ():
            if waiver.id not in ids:
                stale[waiver] = "it matches no finding of the checks that ran"
            elif waiver.has_expired(today):
                stale[waiver] = f"it expired on {waiver.expires}"
        in_force = {waiver.id: waiver for waiver in self.waivers or () if waiver not in stale}
        is_known = pl.lit(self.baseline.knows(audit.findings) if self.baseline else False)
        is_waived = pl.col("id").is_in(pl.Series(list(in_force), dtype=pl.String).implode())
        status = pl.when(is_known).then(pl.lit(IN_BASELINE)).when(is_waived).then(pl.lit(WAIVED)).otherwise(pl.lit(NEW))
        status = pl.when(audit.decisions.is_not_null()).then(pl.lit(RULED_ON)).otherwise(status)
        severe = [] if self.fail_on == NEVER else [one.value for one in Severity(self.fail_on).and_worse()]
        fails = (status == NEW) & pl.col("severity").is_in(pl.Series(severe, dtype=pl.String).implode())
        return Decision(audit, self, audit.findings.with_columns(status=status, fails=fails), in_force, stale)


@dataclass(frozen=True, eq=False)
class Decision:
    """What a gate made of an audit."""

    audit: AuditRecord
    gate: Gate
    findings: pl.DataFrame  # the audit's, each with its `status` and whether it `fails`
    waivers: dict[str, Waiver]  # those in force, by id
    stale: dict[Waiver, str]  # and why
    new_only: bool = False

    @property
    def listed(self) -> pl.DataFrame:
        """The findings that a report may list. Its totals count them all."""
        return self.findings.filter(status=NEW) if self.new_only else self.findings

    @property
    def failing(self) -> pl.DataFrame:
        return self.findings.filter("fails")

    @property
    def unmet(self) -> dict[str, str]:
        """Each required check that did not run in full, and why."""
        reasons = {check: reason for check, _, reason in self.audit.coverage.rows()}
        left_out = "it was left out, or the rule set has no such rule"
        return {check: reason for check in self.gate.required if (reason := reasons.get(check, left_out))}

    @property
    def refusal(self) -> str | None:
        """Why too little was checked for any verdict."""
        coverage = self.audit.coverage
        if self.unmet:
            lead, reasons = f"{text.count(len(self.unmet), 'required check')} did not run in full:", self.unmet
        elif coverage.is_empty():
            flags = "--select and --ignore, which an options file may also give"
            return "no check was chosen. See " + Message("select= and ignore=", flags) + "."
        elif (coverage["status"] == "not_checked").all():
            lead = f"no check could run on this log under {self.audit.rules.name}, so it is not known to be clean."
            reasons = dict(coverage.select("check", "reason").rows())
        else:
            return None
        return lead + "".join(f"\n  {check}: {reason}" for check, reason in reasons.items())

    @property
    def passed(self) -> bool:
        return not self.refusal and self.failing.is_empty()

    @property
    def summary(self) -> str:
        counts = dict(self.findings["status"].value_counts().rows())
        said = [f"{self.failing.height:,} failing"]
        if self.gate.baseline is not None:
            said.append(f"{counts.get(IN_BASELINE, 0):,} in the baseline")
        if self.gate.waivers is not None:
            said.append(f"{counts.get(WAIVED, 0):,} waived")
        if RULED_ON in counts:
            said.append(f"{counts[RULED_ON]:,} ruled on")
        if self.stale:
            said.append(text.count(len(self.stale), "stale waiver"))
        if self.refusal:
            said.append("too little was checked")
        return f"{'Passed' if self.passed else 'Failed'}: {', '.join(said)}"

    @property
    def warnings(self) -> list[str]:
        said = [f"the waiver of {one.id} ({one.reason}) is stale: {why}" for one, why in self.stale.items()]
        if self.gate.baseline and self.gate.baseline.rules != self.audit.rules.name:
            said.append(f"the baseline was made under {self.gate.baseline.rules}, not {self.audit.rules.name}")
        return list(map(text.printable, said))

    def to_json(self) -> str:
        """The audit's own record, with `gate` where there was more to it than a severity."""
        if not (self.gate.accepts_findings or self.gate.required or self.new_only):
            return as_json(self.audit)

        def ids(rows: pl.Expr) -> list[str]:
            return self.listed.filter(rows)["id"].to_list()

        def described(waiver: Waiver) -> dict[str, str | None]:
            return {"id": waiver.id, "reason": waiver.reason, "expires": str(waiver.expires or "") or None}

        gate = {
            "passed": self.passed,
            "fail_on": self.gate.fail_on,
            "failing": ids(pl.col("fails")),
            "in_baseline": ids(pl.col("status") == IN_BASELINE),
            "waived": [described(self.waivers[id]) for id in ids(pl.col("status") == WAIVED)],
            "stale_waivers": [described(waiver) | {"why": why} for waiver, why in self.stale.items()],
            "unmet": [{"check": check, "reason": reason} for check, reason in self.unmet.items()],
        }
        if self.new_only:
            gate["left_out"] = self.findings.height - self.listed.height
        return as_json(replace(self.audit, findings=self.listed.drop("status", "fails")), gate=gate)
