"""`Audit`, the result that `la.audit` returns."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from ladder_audit.auditing.audit_json import as_json
from ladder_audit.auditing.gate.gate import Gate
from ladder_audit.auditing.record import AuditRecord
from ladder_audit.auditing.ruled import with_waivers
from ladder_audit.auditing.saving import result_tables, save
from ladder_audit.checks.definition import Severity
from ladder_audit.display import presenter
from ladder_audit.engine.history import History
from ladder_audit.errors import unknown, warn
from ladder_audit.files import user_path
from ladder_audit.log.database import database_of, run_sql
from ladder_audit.log.log import sql_tables
from ladder_audit.log.moments import Moment

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@dataclass(frozen=True, eq=False, repr=False)
class Audit(AuditRecord):
    """What the checks found, and how much they could check. Made by `audit`."""

    _history: Callable[[], History]

    @property
    def history(self) -> History:
        """The replay that was judged. It resumes from each full published table.

        After an audit in batches, the first use of this reads and replays the whole log.
        """
        return self._history()

    def standings(self, at: Moment | None = None, *, ladder: str | None = None) -> pl.DataFrame:
        """As `History.standings`, of the replay that was judged."""
        return self.history.standings(at, ladder=self.ladder if ladder is None else ladder)

    def with_waivers(self, file: str | os.PathLike[str]) -> "Audit":
        """A copy in which each finding that a TOML file waives shows that, and the reason, as a ruling would."""
        return replace(self, findings=with_waivers(self.findings, file))

    def at_least(self, severity: Severity | str) -> pl.DataFrame:
        """The findings of this severity or worse.

        Columns:
            Those of `findings`.
        """
        if severity not in list(Severity):
            raise unknown("severity", severity, Severity)
        return self.findings.filter(pl.col("severity").is_in([one.value for one in Severity(severity).and_worse()]))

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
        __tracebackhide__ = True  # pytest then points at the caller's line
        decision = Gate.read(fail_on, baseline, waivers, require, [one.name for one in self.checks]).decide(self)
        if not decision.passed:
            raise AssertionError(presenter("audit").why_failed(decision))
        warn(decision.warnings)

    def sql(self, query: str, parameters: Sequence[object] | None = None) -> pl.DataFrame:
        """As `history.sql`, with `findings` and `coverage` too."""
        return run_sql(self.connection, query, parameters)

    @cached_property
    def connection(self) -> "DuckDBPyConnection":
        """The DuckDB database that `sql` queries."""
        return database_of(sql_tables(self.history.log) | result_tables(self, self.history), self.history.log.tz)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the log and the results to a `.duckdb` file, or to an `.xlsx` workbook. Gives the path."""
        return save(self, self.history, user_path(path))

    def to_dict(self) -> dict[str, Any]:
        """What `to_json` writes."""
        return dict(json.loads(self.to_json()))

    def to_json(self) -> str:
        """The same bytes for the same log, rules and options."""
        return as_json(self)

    def __repr__(self) -> str:
        return f"<Audit under {self.rules.name}: {self.verdict}>"

    def _repr_html_(self) -> str:
        return str(presenter("audit").as_html(self))
