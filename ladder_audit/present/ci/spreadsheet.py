"""Findings as CSV, for a spreadsheet."""

import polars as pl

from ladder_audit import frames
from ladder_audit.auditing.gate.gate import Decision
from ladder_audit.present import tables


def write(decision: Decision) -> str:
    rows = decision.findings.drop("fails").with_columns(pl.col("players", "games").list.join("; ").replace("", None))
    return tables.as_csv(frames.marked(rows, decision.audit.incomplete))
