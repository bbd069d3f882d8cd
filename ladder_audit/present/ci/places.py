"""Findings with the path of their row's file, as a CI system needs it: from the repository's root."""

import os
import re
from pathlib import Path

import polars as pl

from ladder_audit.auditing.gate.gate import NEW, Decision
from ladder_audit.checks.definition import Severity
from ladder_audit.log.log import Log


def weightiest(findings: pl.DataFrame) -> pl.DataFrame:
    """In the order in which to keep them, where a report has room for only some."""
    severity = pl.col("severity").cast(pl.Enum([one.value for one in Severity]))
    return findings.sort(~pl.col("fails"), pl.col("status") != NEW, severity, maintain_order=True)


def located(decision: Decision) -> pl.DataFrame:
    """`path` is blank where no row caused a finding, or its file is not here."""
    log, files = decision.audit.setup.log, decision.listed["source_file"].drop_nulls().unique()
    paths = {file: _path(log, file) for file in files}
    path = pl.col("source_file").replace_strict(paths, default=None, return_dtype=pl.String)
    return decision.listed.with_columns(path=path)


def log_path(decision: Decision) -> str | None:
    """The file that stands for the log as a whole: that of its games."""
    log = decision.audit.setup.log
    files = [reading.file for reading in log.origin.readings if reading.table == "games"]
    files += log.origin.digests or ()
    return _path(log, files[0]) if files else None


def _path(log: Log, file: str) -> str | None:
    # A workbook's label ends with its sheet. A store's rows name files that may be long gone.
    for name in (file, re.sub(r"\[[^\[\]]*\]$", "", file)):
        place = log.origin.paths.get(name) or (log.folder and log.folder / name)
        if place and (path := from_root(place)):
            return path
    return None


def from_root(file: Path) -> str | None:
    """The root is GitHub's workspace, or else the working folder. None if there is no such file."""
    try:
        if not file.is_file():
            return None
    except OSError:
        return None
    workspace = Path(os.environ.get("GITHUB_WORKSPACE", "")).absolute()
    roots = (root for root in (workspace, workspace.resolve(), Path.cwd()) if file.is_relative_to(root))
    return next((file.relative_to(root) for root in roots), file).as_posix()


def cited(row: dict[str, object]) -> str:
    """A finding's message, with its row where no path can point to it."""
    lost = row["source_file"] and not row["path"]
    return f"{row['message']} ({row['source_file']} line {row['source_line']})" if lost else f"{row['message']}"
