"""All that the site-wide checks take from each ladder's replay.

When ladders are audited in batches, each batch hands these over, and those checks run once on them all.
"""

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.history import History
from ladder_audit.engine.kernel.machine import OPEN_AT


@once
def early_wins(history: History) -> pl.DataFrame:
    """When each `player`'s first wins came to an `end`: at least as many as any Elite ladder asks for."""
    most = max(variant.settings.elite_wins or 0 for variant in history.settings.variants)
    wins = history.view("seats").filter(pl.col("score") == 1) if most else history.view("seats").head(0)
    won = history.lookup(wins.select("player", "game").collect(), "end")
    return won.filter(pl.col("end").rank("ordinal").over("player") <= most).select("player", "end")


@once
def opening_ranks(history: History) -> pl.DataFrame:
    return history.view("opening").collect().drop_nulls("rank").select("ladder", "player", "rank")


@once
def opened_at(history: History) -> pl.DataFrame:
    """For each `ladder` that was opened from a published table, when that was."""
    return history._replay.plan.tables.filter(pl.col("action") == OPEN_AT).select("ladder", "at")
