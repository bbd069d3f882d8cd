"""Lay out a `GameExplanation` as sections of text and tables."""

from collections.abc import Iterator

import polars as pl

from ladder_audit.investigate.explaining.game import GameExplanation
from ladder_audit.present.results.sections import Section, findings_section, readable, trust_sections, under

_LAST_TURNS = 6


def sections(result: GameExplanation) -> Iterator[Section]:
    history = result.history
    yield Section(f"Game {result.game['game_id']} {under(history)}", result.summary)
    yield Section("Limits", result.limits)
    yield Section("Players", result.players)
    yield Section("Moved", readable(history, result.moved))
    telling = result.clock.filter(pl.col("late") | (pl.int_range(pl.len()) >= pl.len() - _LAST_TURNS))
    cut = f"Clock: the last {_LAST_TURNS} of {result.clock.height:,} turns, and any that ran late"
    yield Section(cut if telling.height < result.clock.height else "Clock", readable(history, telling))
    yield from findings_section(result.findings)
    yield from trust_sections(history, result.cautions)
