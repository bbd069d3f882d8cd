"""Lay out a `PlayerExplanation` as sections of text and tables."""

from collections.abc import Iterator

from ladder_audit.investigate.explaining.player import PlayerExplanation
from ladder_audit.present.results.sections import Section, findings_section, readable, trust_sections, under


def sections(result: PlayerExplanation) -> Iterator[Section]:
    history = result.history
    yield Section(f"{result.player} {under(history)}", result.summary)
    yield Section("Changes", readable(history, result.changes.select("ladder", "at", "before", "after", "why")))
    idle = result.games.drop_nulls("note").select("ladder", "at", "game_id", "opponents", "outcome", "note")
    yield Section("Games that changed nothing", readable(history, idle))
    yield from findings_section(result.findings)
    yield from trust_sections(history, result.cautions)
