"""A `Log` in a notebook: its tables, and how they were read."""

import polars as pl

from ladder_audit import text
from ladder_audit.log.log import Log
from ladder_audit.log.recognize.parsing import Reading
from ladder_audit.present.readings import how_read
from ladder_audit.present.results.sections import Section, page


def as_html(log: Log) -> str:
    rows: list[tuple[object, ...]] = [
        (one.table, one.rows, one.file, _columns(one), "; ".join(how_read(one)), ", ".join(one.kept) or None)
        for one in log.origin.readings
    ]
    unread = (name for name in log.tables if name not in {row[0] for row in rows})  # as from a store
    rows += [(name, log.table(name).height, None, None, None, None) for name in unread]
    schema = {"table": str, "rows": int} | dict.fromkeys(("file", "columns", "read as", "kept, not interpreted"), str)
    players, ladders = text.count(len(log.players), "player"), text.count(len(log.ladders), "ladder")
    title = f"Log of {text.count(log.games.height, 'game')}"
    head = Section(title, f"{players} on {ladders}. Times without an offset are in {log.tz}.")
    skipped = f"INCOMPLETE: {text.count(log.rejected.height, 'bad row')} skipped; see .rejected"
    cautions = [skipped, *log.warnings] if log.incomplete else list(log.warnings)
    return page([head, Section("", pl.DataFrame(rows, schema, orient="row")), Section("Caution", cautions)])


def _columns(reading: Reading) -> str:
    return ", ".join(name if name == header else f"{header} → {name}" for name, header in reading.columns.items())
