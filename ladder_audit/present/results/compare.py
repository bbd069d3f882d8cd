"""Lay out a `Comparison` as sections of text and tables."""

from collections.abc import Iterator

import polars as pl

from ladder_audit.investigate.compare import Comparison
from ladder_audit.present.results.sections import Section, first_lines, readable, trust_sections

_SHOWN = 5


def sections(result: Comparison) -> Iterator[Section]:
    yield Section("Comparison", result.summary)
    yield Section("", result.scenarios)
    for name in result.scenarios["scenario"][1:]:
        rows = result.standings.filter(pl.col("scenario") == name).drop("scenario")
        rescored = (pl.col("score") - pl.col("baseline_score")).abs() > 1e-9
        moved = rows.filter(pl.col("rank").ne_missing(pl.col("baseline_rank")) | rescored)
        moved = moved.sort("gain", descending=True, nulls_last=True, maintain_order=True)
        if moved.height > 2 * _SHOWN:
            moved = pl.concat([moved.head(_SHOWN), moved.drop_nulls("gain").slice(_SHOWN).tail(_SHOWN)])
        yield Section(f"{name}: who gains and loses most", readable(result.history, moved))
        found = result.findings.filter(pl.col("scenario") == name)
        lines = first_lines(found, pl.format("{}, {}: {}", "effect", "check", "message"), _SHOWN)
        yield Section(f"{name}: findings that differ", lines)
    yield from trust_sections(result.history, result.cautions)
