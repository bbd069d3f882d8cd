"""Lay out a `Reconciliation` as sections of text and tables."""

from collections.abc import Iterator

import polars as pl

from ladder_audit.investigate.reconcile import Reconciliation
from ladder_audit.present.results.sections import Section, readable, trust_sections

_MOST_SHOWN = 20  # divergences


def sections(result: Reconciliation) -> Iterator[Section]:
    yield Section(f"Published standings against {result.history.rules.name}", result.summary)
    divergences = result.causes.partition_by("parting")
    for causes in divergences[:_MOST_SHOWN]:
        first = causes.row(0, named=True)
        doubt = [f"Not proof of a fault, because {first['doubt']}."] if first["doubt"] else []
        yield Section(f"Parting {first['parting']}", [*causes["message"], *doubt])
    if len(divergences) > _MOST_SHOWN:
        yield Section("", f"… and {len(divergences) - _MOST_SHOWN:,} more; the JSON and the frames hold all.")
    differing = result.rows.filter("differs").select(
        *("ladder", "at", "player", "measure", "published", "replayed"),
        # Where the points agree, it is the place that does not.
        pl.when(pl.col("published") == pl.col("replayed")).then(pl.col("published_rank", "replayed_rank")).name.keep(),
    )
    yield Section("Rows that differ", readable(result.history, differing))
    yield from trust_sections(result.history, result.cautions)
