"""The view of changes of rating."""

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import column, numbers
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.views.columns import CAUSE, moments
from ladder_audit.engine.views.published import resumed_ratings
from ladder_audit.engine.views.seats import seats


@once
def rating_changes(replay: Replay) -> pl.DataFrame:
    """Each change of rating in replay order: by a game, or by resuming from a published table.

    Columns:
        ladder, player: Whose rating changed.
        at, tick, step: When.
        before, after: The rating.
        cause, game: `win`, `loss` or `draw`, with the game; or `published`.
        base, bonus, newcomer: Under `point_exchange`, the parts that add up to the change.
    """
    plan, record = replay.plan, replay.record
    rated = plan.rules.value(lambda settings: settings.has_ratings)
    split = plan.rules.value(lambda settings: settings.mover.has_bonus)
    # Base and bonus are noted from the side of the winner, or of the first side in a draw.
    gains = pl.when(pl.col("score") == 0.5).then(pl.col("team") == 0).otherwise(pl.col("score") == 1)
    parts = {
        name: pl.when(split).then(pl.lit(column(buffer)).gather("game") * pl.when(gains).then(1).otherwise(-1) + 0.0)
        for name, buffer in (("base", record.base), ("bonus", record.bonus))
    }
    cause = pl.col("score").replace_strict({1.0: "win", 0.5: "draw", 0.0: "loss"}, return_dtype=CAUSE)
    by_games = seats(replay).filter(rated & pl.col("score").is_not_null())
    by_games = by_games.select(
        "ladder",
        "player",
        "game",
        "newcomer",
        step="end_step",
        before="rating_before",
        after="rating_after",
        cause=cause,
        **parts,
    )
    by_tables = resumed_ratings(replay).select(
        "ladder", "player", "step", before="replayed_rating", after="rating", cause=pl.lit("published", CAUSE)
    )
    changes = pl.concat([by_games.collect(), by_tables], how="diagonal").sort("step", maintain_order=True)
    ticks = plan.timeline.at[numbers(changes["step"])]
    return changes.with_columns(tick=column(ticks), at=moments(replay, ticks))
