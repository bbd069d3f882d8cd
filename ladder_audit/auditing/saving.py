"""Save an audit with its log, as a DuckDB file or as a workbook."""

from pathlib import Path

import polars as pl

from ladder_audit import text
from ladder_audit.auditing.record import AuditRecord
from ladder_audit.engine.history import History, replay_tables
from ladder_audit.engine.setup import zone_of
from ladder_audit.errors import LadderError
from ladder_audit.log.database import new_database
from ladder_audit.log.read.binary import is_duckdb
from ladder_audit.log.store.file_format import ABOUT_AUDIT, open_store, write_store
from ladder_audit.schemas import models
from ladder_audit.schemas.models import Tables
from ladder_audit.version import __version__
from ladder_audit.workbooks import write_workbook

ENDINGS = (".duckdb", ".xlsx")


def result_tables(audit: AuditRecord, history: History) -> Tables:
    """What an audit adds to the log's tables in SQL. An audit of one ladder gives only that ladder's."""
    own = pl.col("ladder") == audit.ladder if audit.ladder else pl.lit(True)
    replayed = {name: rows.filter(own) for name, rows in replay_tables(history).items()}
    return {"findings": audit.findings, "coverage": audit.coverage} | replayed


def save(audit: AuditRecord, history: History, path: Path) -> Path:
    """An earlier saved audit is replaced. No other file ever is."""
    ending, log = path.suffix.lower(), history.log
    if ending not in ENDINGS:
        raise LadderError(f"{path}: an audit is saved as {' or '.join(ENDINGS)}. End the name with one of those.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in log.origin.paths.values()):
        raise LadderError(f"{path} is part of the input, and is never overwritten. Give another file.")
    if path.is_file() and path.stat().st_size and not _is_saved_audit(path):
        raise LadderError(f"{path} is no saved audit, so it is left alone. Give another file.")
    about, results = _about(audit), result_tables(audit, history)
    if ending == ".xlsx":
        write_workbook(path, {"about": about} | results | _for_a_committee(history), zone_of(audit.setup))
    else:
        with new_database(path) as database:
            write_store(database, log, more={ABOUT_AUDIT: about} | results)
    return path


def _is_saved_audit(path: Path) -> bool:
    if is_duckdb(path):
        with open_store(path) as store:
            return bool(store and store.is_saved_audit)
    import fastexcel

    try:
        return fastexcel.read_excel(path).sheet_names[:3] == ["about", "findings", "coverage"]
    except fastexcel.FastExcelError:
        return False


def _about(audit: AuditRecord) -> pl.DataFrame:
    """All that a reader must know before trusting the other tables."""
    log = audit.setup.log
    facts = [
        ("verdict", audit.verdict),
        ("rules", audit.rules.name),
        ("ladder", audit.ladder),
        ("as of", audit.until and text.iso(audit.until)),
        ("time zone", zone_of(audit.setup)),
        *(("file", file) for file in log.origin.paths),
        *(("assumed", assumption) for assumption in audit.assumptions),
        *(("warning", str(warning)) for warning in (*log.warnings, *audit.warnings)),
        ("made by", f"ladder-audit {__version__}"),
    ]
    return pl.DataFrame(facts, {"fact": pl.String, "value": pl.String}, orient="row").drop_nulls()


def _for_a_committee(history: History) -> Tables:
    """The log without its addresses and devices, or a keeper's own columns about people, such as phone numbers."""
    log = history.log
    tables = {name: log.table(name) for name in log.tables if name != "logins"}
    for name in tables.keys() - {"games", "ladders"}:
        known = models.column_dtypes(name, pl.String(), pl.String())
        tables[name] = tables[name].select(
            column for column in tables[name].columns if column in known.keys() - {"born", "born_precision"}
        )
    return tables | ({"rejected": log.rejected.drop("row")} if log.incomplete else {})
