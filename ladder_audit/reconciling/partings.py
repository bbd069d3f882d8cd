"""Say where a published table differs from the games, since that is where two views can give two rankings."""

from datetime import datetime

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import day_of
from ladder_audit.engine.ticks import FOREVER, microseconds


def partings(history: History, ladder: str | None = None, until: int = FOREVER) -> list[str]:
    """A sentence for each ladder that has such a table up to a tick, which says which of the two a history follows."""
    numbers, several = history.log.names.ladder_numbers(ladder), len(history.log.ladders) > 1
    said = []
    for home, at, resumed in _first_differing(history):
        if history.log.ladders.index(home) in numbers and microseconds(at) <= until:
            follows = "the published tables" if resumed and history.options.resumes else "the games"
            table = f"{home + ': ' if several else ''}the table published on {day_of(history, at)}"
            said.append(f"{table} differs from the games; these standings follow {follows}")
    return said


@once
def _first_differing(history: History) -> list[tuple[str, datetime, bool]]:
    if not (history.log.has("standings.player") and history.timed):
        return []
    compared = history if history.options.resumes else history.replayed_with(resumes=True)
    tables = compared.view("published").filter("differs").group_by("ladder")
    return tables.agg(pl.col("at").min(), pl.col("resumed").any()).sort("ladder").collect().rows()
