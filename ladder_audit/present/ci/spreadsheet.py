"""Findings as CSV, for a spreadsheet."""

import polars as pl

from ladder_audit import tables
from ladder_audit.auditing.gate.gate import Decision


def write(decision: Decision) -> str:
    rows = decision.findings.drop("fails").with_columns(pl.col("players", "games").list.join("; ").replace("", None))
    return tables.as_csv(tables.marked(rows, decision.audit.incomplete))
