"""Lay out a `TopicExplanation` as sections of text and tables."""

from collections.abc import Iterator

from ladder_audit.investigate.explaining.topic import TopicExplanation
from ladder_audit.present.results.sections import Section, findings_section, readable, trust_sections, under


def sections(result: TopicExplanation) -> Iterator[Section]:
    history = result.history
    yield Section(f"{result.player}'s {result.about} {under(history)}", result.summary)
    yield Section("Vacations" if result.about == "vacations" else "Games", readable(history, result.rows))
    if result.about == "defenses":
        yield Section("Midnights with too few", readable(history, result.totals.filter("short").drop("short")))
    yield from findings_section(result.findings)
    yield from trust_sections(history, result.cautions)
