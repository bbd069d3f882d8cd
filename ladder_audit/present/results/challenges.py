"""Lay out a `Challenges` as sections of text and tables."""

from collections.abc import Iterator

import polars as pl

from ladder_audit.investigate.challenges import Challenges
from ladder_audit.present.results.sections import Section, readable, trust_sections, under


def sections(result: Challenges) -> Iterator[Section]:
    history, allowed = result.history, result.opponents.filter("allowed")
    yield Section(f"Challenges {under(history)}", result.summary)
    yield Section("Could challenge", readable(history, allowed.select("ladder", "rank", "opponent", "must_accept")))
    barred = result.opponents.select("ladder", "rank", "opponent").join(
        result.reasons.with_columns(result.against_all), on=["ladder", "opponent"], maintain_order="left_right"
    )
    # A reason that holds against everyone is given once, and those too far away in one line, or they bury the rest.
    general = barred.filter("against_all").select("ladder", "reason", "lifts", "lifts_at").unique(maintain_order=True)
    yield Section("Could challenge nobody", readable(history, general))
    far = (pl.col("check") == "challenge-range").any().over("ladder", "opponent")
    yield Section(
        "Could not challenge", readable(history, barred.filter(~far, against_all=False).drop("check", "against_all"))
    )
    spans = (
        barred.filter(check="challenge-range")
        .group_by("ladder", run=pl.col("rank") - pl.int_range(pl.len()), maintain_order=True)
        .agg(from_rung=pl.col("rank").min(), to_rung=pl.col("rank").max(), players=pl.len())
    )
    yield Section("Out of range until the rungs change", readable(history, spans.drop("run")))
    yield from trust_sections(history, result.cautions)
