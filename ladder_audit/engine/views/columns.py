"""Turn the kernel's numbers into columns: times, causes, status bits and rungs."""

import polars as pl

from ladder_audit.engine.arrays import times
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.runner import Replay
from ladder_audit.schemas import models

CAUSE = pl.Enum(machine.CAUSES)


def or_blank(rung: pl.Series | pl.Expr) -> pl.Expr:
    """The kernel writes 0 for no rung."""
    return pl.when(rung > 0).then(rung)


def has_bit(status: pl.Series | pl.Expr, bit: int) -> pl.Expr:
    return (pl.lit(status) if isinstance(status, pl.Series) else status).and_(bit) != 0


def moments(replay: Replay, microseconds: object) -> pl.Expr:
    """Ticks as times; blank if the log has no times."""
    return pl.lit(times(microseconds)) if replay.plan.timeline.timed else pl.lit(None, models.TIME)
