"""Lay out a `FindingExplanation` as sections of text and tables."""

from collections.abc import Iterator

from ladder_audit.investigate.explaining.finding import FindingExplanation
from ladder_audit.present.results.sections import Section, readable, trust_sections, under


def sections(result: FindingExplanation) -> Iterator[Section]:
    history, finding = result.history, result.finding
    yield Section(f"Finding {finding['id']} ({finding['check']}) {under(history)}", result.summary)
    yield Section("Evidence", readable(history, result.details))
    yield Section("Rows of the log", readable(history, result.rows.drop("table")))
    yield from trust_sections(history)
