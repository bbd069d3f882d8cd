"""The standings at an instant, read from the ledger."""

from numbers import Real

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import Array, column, enum
from ladder_audit.engine.python_movers import Game, PythonMover
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.ticks import FOREVER
from ladder_audit.engine.views import club_points
from ladder_audit.engine.views.games import games
from ladder_audit.engine.views.published import resumed_ratings
from ladder_audit.engine.views.records import records
from ladder_audit.engine.views.seats import seats
from ladder_audit.schemas.models import RECORD

WHO = ("ladder", "player")
_TAKEN = (*WHO, *RECORD, "rank", "rating", "points", "games", "cumulative", "in_progress", "step")


def standings(replay: Replay, ladders: Array, moment: int) -> pl.DataFrame:
    plan, log, rules = replay.plan, replay.plan.log, replay.plan.rules
    players, sizes = replay.ledger.orders(ladders, moment)
    homes, ranks = np.repeat(ladders, sizes), np.arange(1, len(players) + 1) - np.repeat(sizes.cumsum() - sizes, sizes)
    table = pl.DataFrame(
        {"ladder": enum(homes, log.names.ladders), "player": enum(players, log.names.players), "rank": ranks}
    )
    stops = np.zeros(len(log.ladders), np.int64)
    stops[ladders] = plan.timeline.steps_until(ladders, np.array(moment))
    stop = pl.lit(column(stops)).gather(pl.col("ladder").to_physical())
    if rules.any(lambda settings: settings.ranked_by != "points"):  # a table of points counts its own
        table = table.join(records(replay, ladders, stops[ladders]), on=WHO, how="left")
    extra = []
    if rules.any(lambda settings: settings.has_ratings):
        table = _with_ratings(replay, table, stop)
        own = _own_figures(replay, table, moment)
        table, extra = table.with_columns(own), ["rating", *(figures.name for figures in own)]
    if rules.any(lambda settings: settings.ranked_by == "points"):
        by_points = rules.value(lambda settings: settings.ranked_by == "points")
        totals = club_points.table(replay, table.filter(by_points).select(WHO), stop, moment)
        table = pl.concat([table.filter(~by_points), totals], how="diagonal_relaxed")
        extra += ["points", "games", "cumulative"]
    if rules.any(lambda settings: settings.compulsory_challenges):
        table = table.join(_open_games(replay, stop), on=WHO, how="left").with_columns(
            pl.col("in_progress").fill_null(0)
        )
        extra.append("in_progress")
    rows = table.lazy().join(plan.opening.lazy().select(*WHO, *RECORD), on=WHO, how="left", suffix="_before")
    record = [pl.sum_horizontal(name, f"{name}_before").cast(pl.Int64) for name in RECORD]
    ladder, player = (pl.col(name).cast(pl.String) for name in WHO)
    rows = rows.sort("ladder", "rank", "player").select(ladder, "rank", player, *record, *extra)
    return rows.collect(engine="in-memory")


def _with_ratings(replay: Replay, table: pl.DataFrame, stop: pl.Expr) -> pl.DataFrame:
    rules = replay.plan.rules
    resumed = resumed_ratings(replay).filter(pl.col("step") < stop).unique(WHO, keep="last")
    table = table.join(resumed.select(*WHO, "rating", "step"), on=WHO, how="left", suffix="_resumed")
    table = table.join(replay.plan.opening.select(*WHO, "rating"), on=WHO, how="left", suffix="_opening")
    from_table = pl.when(pl.col("step_resumed") > pl.col("step").fill_null(-1)).then("rating_resumed")
    rating = pl.coalesce(from_table, "rating", "rating_opening", rules.value(lambda settings: float(settings.start)))
    table = table.with_columns(rating=pl.when(rules.value(lambda settings: settings.has_ratings)).then(rating))
    whole = not rules.any(lambda settings: settings.has_ratings and not settings.mover.has_bonus)
    if whole and (table["rating"] % 1 == 0).all():
        table = table.with_columns(pl.col("rating").cast(pl.Int64))
    shared = pl.col("rating").rank("min", descending=True).over("ladder").cast(pl.Int64)
    return table.with_columns(
        rank=pl.when(rules.value(lambda settings: settings.ranked_by == "rating")).then(shared).otherwise("rank")
    )


def _own_figures(replay: Replay, table: pl.DataFrame, moment: int) -> list[pl.Series]:
    """The numbers besides the rating that a rating system in Python keeps of each player, such as a deviation."""
    plan, columns = replay.plan, dict[str, list[float | None]]()
    if not plan.rules.any(lambda settings: settings.mover.own_start):
        return []
    rows = table.select(pl.col(WHO).to_physical(), "rating", pl.col("own_state").fill_null(-1))
    for row, (ladder, number, rating, state) in enumerate(rows.iter_rows()):
        mover = replay.movers[plan.rules.variant_of[ladder]].ask
        if not (isinstance(mover, PythonMover) and mover.settings.mover.own_start):
            continue
        player, movement = mover.player(ladder, number, rating, state), mover.settings.mover
        if movement.age and plan.clocks[0][ladder] <= min(moment, FOREVER - 1):  # once its clock has started
            movement.age(player, Game(mover, ladder, int(plan.clock_end[ladder]) if moment == FOREVER else moment))
        for key in (key for key in movement.start if key not in _TAKEN and not key.startswith("_")):
            if isinstance(value := getattr(player, key), Real):
                columns.setdefault(key, [None] * table.height)[row] = float(value)
    return [pl.Series(key, values, pl.Float64) for key, values in columns.items()]


def _open_games(replay: Replay, stop: pl.Expr) -> pl.DataFrame:
    is_open = games(replay).filter((pl.col("start_step") < stop) & (pl.col("end_step") >= stop))
    playing = seats(replay).join(is_open.select("game"), on="game", how="semi")
    return playing.group_by(WHO).agg(in_progress=pl.len().cast(pl.Int64)).collect()
