"""Wins, losses, draws and ratings as they stood at a step."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array, blank, call, column, enum, frozen, numbers
from ladder_audit.engine.kernel import queries
from ladder_audit.engine.views import frames

if TYPE_CHECKING:
    from ladder_audit.engine.history import History

RECORD = ("wins", "losses", "draws")
BLOCK = 2**19  # steps whose tally is kept, so that a long history is read only once


def records(history: "History", ladders: Array, stops: Array) -> pl.DataFrame:
    """Each player's results before their ladder's stop step, with the `rating` after the last and its `step`."""
    first = history._plan.timeline.ladder_from[ladders].astype(np.int64)
    blocks = np.maximum(stops - first, 0) // BLOCK
    short = blocks == 0
    parts = [_as_frame(history, ladders[short], _tally(history, first[short], stops[short]))]
    for place in np.flatnonzero(~short):
        before = _through_blocks(history, int(ladders[place]), int(blocks[place]))
        sheet = _tally(history, first[place : place + 1] + blocks[place] * BLOCK, stops[place : place + 1], before)
        parts.append(_as_frame(history, ladders[place : place + 1], sheet))
    return pl.concat(parts)


def _through_blocks(history: "History", ladder: int, blocks: int) -> queries.Tally:
    totals: list[queries.Tally] = history._memo.setdefault((_through_blocks, ladder), [])
    while len(totals) < blocks:
        first = np.array([history._plan.timeline.ladder_from[ladder] + len(totals) * BLOCK], np.int64)
        totals.append(_tally(history, first, first + BLOCK, *totals[-1:]))
    return totals[blocks - 1]


def _tally(history: "History", first: Array, stop: Array, before: queries.Tally | None = None) -> queries.Tally:
    """For several ladders from nothing, or for one from where it had got to."""
    run, players = history._run, history._run.ledger.players
    most = min(players * len(first), len(run.script.seat_player))
    sheet = queries.Tally(blank(1), blank(players, value=-1), blank(most), blank(most), blank(3 * most), blank(most))
    for new, old in zip(sheet, before or (), strict=False):
        new[:] = old
    given = map(frozen, (_behind(history), first, stop.astype(np.int64)))
    call(queries.tally, int((stop - first).sum()) // 4, run.script, run.record, *given, sheet)
    return sheet


def _as_frame(history: "History", ladders: Array, sheet: queries.Tally) -> pl.DataFrame:
    record, log, rows = history._run.record, history.log, sheet.rows[0]
    seats, results = np.asarray(sheet.last_seat)[:rows], np.asarray(sheet.results)[: 3 * rows]
    return pl.DataFrame(
        {
            "ladder": enum(ladders[np.asarray(sheet.ladder)[:rows]], log._ladder_dtype),
            "player": enum(sheet.player[:rows], log._roster.dtype),
            **{name: results[place::3] for place, name in enumerate(RECORD)},
            "rating": column(record.rating_after).gather(seats),
            "step": column(record.end_step).gather(history._plan.timeline.fixtures.games_of(seats)),
        }
    )


@once
def _behind(history: "History") -> Array:
    if not history.log.has("seats"):
        return np.zeros(0, np.int8)
    return numbers(history._plan.timeline.fixtures.seats.select(frames.behind(history)).to_series(), np.int8)
