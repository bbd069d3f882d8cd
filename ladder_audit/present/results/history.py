"""A `History` in a notebook: its standings."""

from ladder_audit.engine.history import History
from ladder_audit.engine.setup import when
from ladder_audit.present.results.sections import Section, page, readable, trust_sections, under
from ladder_audit.reconciling.partings import partings


def as_html(history: History) -> str:
    as_of = f", as of {when(history, history.until)}" if history.until else ""
    title, table = f"Standings {under(history)}{as_of}", readable(history, history.standings())
    standings = Section(title, table if table.height else "Nobody is on the ladder.")
    return page([standings, *trust_sections(history, [*history.warnings, *partings(history)])])
