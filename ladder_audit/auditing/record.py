"""The data of an audit: what it found, how much it checked and what it ran on. Gates and formats read only this."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from ladder_audit import text
from ladder_audit.checks.definition import Check, Severity
from ladder_audit.display import Public
from ladder_audit.engine.setup import Setup
from ladder_audit.rules.ruleset import RuleSet


@dataclass(frozen=True, eq=False, repr=False)
class AuditRecord(Public):
    """The base class of `Audit`."""

    findings: pl.DataFrame
    """One row per finding, by ladder and time. `evidence` is JSON text.

    Columns:
        id: Stays the same in a longer or reordered export, and after a rename.
        check, severity, message: Which check found what, and whether it is a `breach`, a `lead` or a `notice`.
        ladder, at: Where and when.
        players, games: Lists. The player whom it is about comes first, and so does the offending game.
        responsible: `player`, `operator` or `unknown`.
        source_file, source_line: The row that caused it, if one did.
        evidence: The figures behind the message. Durations are in seconds.
        decision, note: Only if the log has rulings: those of the latest ruling on it. Its message ends with them too.
    """
    coverage: pl.DataFrame
    """One row per check: `status` is checked, partial or not_checked, and `reason` says why.

    Columns:
        check, status, reason: The reason is blank for a check that ran in full.
    """
    warnings: list[str]
    """What may limit how far the result can be trusted."""
    ladder: str | None
    """The one ladder that was reported on, if not all."""
    checks: Sequence[Check]
    """The checks that `coverage` lists."""
    setup: Setup
    """The `log`, `rules` and `options`, with no replay. After an audit in batches, this log has no games."""
    until: datetime | None
    """`as_of`, or else the log's last game or event. None if it has no times."""

    _internal = ("setup", "checks", "decisions")

    @property
    def rules(self) -> RuleSet:
        return self.setup.rules

    @property
    def assumptions(self) -> list[str]:
        """The assumed readings that this result rests on."""
        return self.setup.assumptions

    @property
    def incomplete(self) -> bool:
        """Whether bad rows were skipped."""
        return self.setup.incomplete

    @property
    def decisions(self) -> pl.Series:
        """For each finding, `upheld`, `dismissed` or `waived`. Blank if nothing was decided."""
        return (
            self.findings.select(pl.coalesce("^decision$", pl.repeat(None, pl.len(), dtype=pl.String)))
            .to_series()
            .alias("decision")
        )

    @property
    def verdict(self) -> str:
        """One line, which never calls a log clean on checks that did not run."""
        found, ran = self.findings["severity"], self.coverage["status"]
        breaches, leads, notices = (int((found == severity.value).sum()) for severity in Severity)
        full, part = ((ran == status).sum() for status in ("checked", "partial"))
        decided = self.decisions.count()
        ruled = f" ({decided:,} already decided)" if decided else ""
        verdict = (
            f"{breaches:,} {'breach' if breaches == 1 else 'breaches'}, "
            f"{text.count(leads, 'lead')}, {text.count(notices, 'notice')}{ruled}; "
            f"{full} of {text.count(len(ran), 'check')} ran in full, {part} in part"
        )
        return f"{verdict}; incomplete, since rows were skipped" if self.incomplete else verdict
