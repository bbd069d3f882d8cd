"""Lay out an `Inference` as sections of text and tables."""

from collections.abc import Iterator

import polars as pl

from ladder_audit import text
from ladder_audit.investigate.infer import Inference
from ladder_audit.present.results.sections import Section, trust_sections

_MOST_SHOWN = 10  # candidates


def sections(result: Inference) -> Iterator[Section]:
    yield Section("Rules inferred from the published standings", result.summary)
    shown = result.candidates.head(_MOST_SHOWN).with_columns(pl.col("error").round(3).cast(pl.String))
    yield Section(f"The best of {text.count(result.candidates.height, 'candidate')}", shown)
    yield trust_sections(result.history, result.cautions)[0]  # the cautions, without the assumptions
