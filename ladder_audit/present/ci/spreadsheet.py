"""Findings as CSV, for a spreadsheet."""

import polars as pl

from ladder_audit import tables
from ladder_audit.auditing.gate.gate import Ruling


def write(ruling: Ruling) -> str:
    rows = ruling.findings.drop("fails").with_columns(pl.col("players", "games").list.join("; ").replace("", None))
    return tables.as_csv(tables.marked(rows, ruling.audit.incomplete))
