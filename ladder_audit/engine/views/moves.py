"""The views of moves: the ledger, and the demotions for too few defenses."""

import numpy as np
import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import column, enum, owners_of, times
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.views.columns import CAUSE, moments, or_blank


@once
def ledger(replay: Replay) -> pl.DataFrame:
    """One row for each direct move, by ladder and then in order. Players who were merely shifted have no row.

    Columns:
        ladder, player: Who moved.
        at, tick: When.
        from_rung, to_rung: Blank is off the ladder.
        cause: Such as `win`, `entry`, `demotion` or `leave`.
        game: The game that caused it, if one did.
    """
    rows, log = replay.ledger.rows, replay.plan.log
    games = column(rows.game)
    ladders = owners_of(replay.ledger.first_move)
    return pl.DataFrame({"ladder": enum(ladders, log.names.ladders)}).with_columns(
        at=moments(replay, rows.at),
        player=enum(rows.player, log.names.players),
        from_rung=or_blank(column(rows.source)),
        to_rung=or_blank(column(rows.target)),
        cause=enum(rows.cause, CAUSE),
        game=pl.when(games >= 0).then(games).cast(pl.UInt32),
        tick=column(rows.at),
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
