"""Wins, losses, draws and ratings as they stood at a step."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ladder_audit.engine import frames
from ladder_audit.engine.arrays import Array, blank, call, column, enum, frozen, numbers
from ladder_audit.engine.kernel import queries
from ladder_audit.engine.memo import once

if TYPE_CHECKING:
    from ladder_audit.engine.history import History

RECORD = ("wins", "losses", "draws")
_WHO = ("ladder", "player")
BLOCK = 2**20  # steps whose tally is kept, so that a long history is read only once


def records(history: "History", ladders: Array, stops: Array) -> pl.DataFrame:
    """Each player's results before their ladder's stop step, with the `rating` after the last and its `step`."""
    first = history._plan.timeline.ladder_from[ladders].astype(np.int64)
    blocks = (stops - first) // BLOCK
    parts = [_through_blocks(history, int(ladders[place]), int(blocks[place])) for place in np.flatnonzero(blocks > 0)]
    return _summed([*parts, _tally(history, ladders, first + np.maximum(blocks, 0) * BLOCK, stops)])


def _through_blocks(history: "History", ladder: int, blocks: int) -> pl.DataFrame:
    totals: list[pl.DataFrame] = history._memo.setdefault((_through_blocks, ladder), [])
    while len(totals) < blocks:
        first = np.array([history._plan.timeline.ladder_from[ladder] + len(totals) * BLOCK], np.int64)
        totals.append(_summed([*totals[-1:], _tally(history, np.array([ladder]), first, first + BLOCK)]))
    return totals[blocks - 1]


def _summed(parts: list[pl.DataFrame]) -> pl.DataFrame:
    if len(parts) == 1:
        return parts[0]
    return pl.concat(parts).group_by(_WHO).agg(pl.col(RECORD).sum(), pl.col("rating", "step").last())


def _tally(history: "History", ladders: Array, first: Array, stop: Array) -> pl.DataFrame:
    run, log = history._run, history.log
    players, steps = run.ledger.players, int((stop - first).sum())
    most = min(players * len(ladders), len(run.script.seat_player))
    sheet = queries.Tally(blank(players, value=-1), blank(most), blank(most), blank(3 * most), blank(most))
    given = map(frozen, (_behind(history), first.astype(np.int64), stop.astype(np.int64)))
    rows = call(queries.tally, steps // 4, run.script, run.record, *given, sheet)
    seats = np.asarray(sheet.last_seat)[:rows]
    games = history._plan.timeline.fixtures.seats["game"].gather(seats)
    return (
        pl.DataFrame(np.asarray(sheet.results)[: 3 * rows].reshape(-1, 3), list(RECORD), orient="row")
        .with_columns(
            ladder=enum(ladders[np.asarray(sheet.ladder)[:rows]], log._ladder_dtype),
            player=enum(sheet.player[:rows], log._roster.dtype),
            rating=column(run.record.rating_after).gather(seats),
            step=column(run.record.end_step).gather(games),
        )
        .select(*_WHO, *RECORD, "rating", "step")
    )


@once
def _behind(history: "History") -> Array:
    seats = history._plan.timeline.fixtures.seats
    return (
        numbers(seats.select(frames.behind(history)).to_series(), np.int8)
        if history.log.has("seats")
        else np.zeros(0, np.int8)
    )
