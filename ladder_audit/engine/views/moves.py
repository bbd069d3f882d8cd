"""The views of changes of rung: the ledger, and the demotions for too few defenses."""

import numpy as np
import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import column, enum, times
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.views.columns import CAUSE, moments, or_blank


@once
def ledger(replay: Replay) -> pl.LazyFrame:
    """One row for each direct move, by ladder and then in order. Players who were merely shifted have no row.

    Columns:
        ladder, player: Who moved.
        at, tick: When.
        from_rung, to_rung: Blank is off the ladder.
        cause: Such as `win`, `entry`, `demotion` or `leave`.
        game: The game that caused it, if one did.
    """
    rows, names = replay.ledger.rows, replay.plan.log.names
    ladder = pl.lit(column(replay.ledger.first_move)).search_sorted(pl.int_range(pl.len()), "right") - 1
    if len(names.ladders.categories) == 1:
        ladder = pl.repeat(0, pl.len())
    recorded = pl.LazyFrame({name: column(buffer) for name, buffer in rows._asdict().items()})
    return recorded.select(
        ladder=ladder.cast(pl.UInt32).cat.to(names.ladders),
        at=moments(replay, rows.at),
        player=pl.col("player").cast(pl.UInt32).cat.to(names.players),
        from_rung=or_blank(pl.col("source")),
        to_rung=or_blank(pl.col("target")),
        cause=pl.col("cause").cast(pl.UInt8).cat.to(CAUSE),
        game=pl.when(pl.col("game") >= 0).then("game").cast(pl.UInt32),
        tick="at",
    )


@once
def delinquencies(replay: Replay) -> pl.DataFrame:
    """One row for each player and midnight with too few defenses.

    Columns:
        ladder, player, at: Who, and at which midnight.
        step: The last step before that midnight.
        defenses, quota: How many they had, and how many they needed.
        rung, target: The rung that they held, and the one that they dropped to.
    """
    found, log = replay.delinquencies, replay.plan.log
    ladders = np.searchsorted(replay.plan.timeline.ladder_from, np.asarray(found.step), "right") - 1
    return pl.DataFrame({name: column(buffer) for name, buffer in found._asdict().items()}).with_columns(
        ladder=enum(ladders, log.names.ladders), at=times(found.at), player=enum(found.player, log.names.players)
    )
