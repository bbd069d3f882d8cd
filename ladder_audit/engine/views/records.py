"""Each player's wins, losses, draws and rating, as they stood at a step."""

import numpy as np
import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array, blank, call, column, enum, frozen, numbers
from ladder_audit.engine.kernel import queries
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.views.seats import behind
from ladder_audit.schemas.models import RECORD

BLOCK = 2**19  # steps whose tally is kept, so that a long history is read only once


def records(replay: Replay, ladders: Array, stops: Array) -> pl.DataFrame:
    """Each player's results before their ladder's stop step, with the last one's `rating`, `own_state` and `step`."""
    first = replay.plan.timeline.ladder_from[ladders].astype(np.int64)
    blocks = np.maximum(stops - first, 0) // BLOCK
    short = blocks == 0
    parts = [_as_frame(replay, ladders[short], _tally(replay, first[short], stops[short]))]
    for place in np.flatnonzero(~short):
        before = _through_blocks(replay, int(ladders[place]), int(blocks[place]))
        sheet = _tally(replay, first[place : place + 1] + blocks[place] * BLOCK, stops[place : place + 1], before)
        parts.append(_as_frame(replay, ladders[place : place + 1], sheet))
    return pl.concat(parts)


def _through_blocks(replay: Replay, ladder: int, blocks: int) -> queries.Tally:
    totals = _block_totals(replay, ladder)
    while len(totals) < blocks:
        first = np.array([replay.plan.timeline.ladder_from[ladder] + len(totals) * BLOCK], np.int64)
        totals.append(_tally(replay, first, first + BLOCK, *totals[-1:]))
    return totals[blocks - 1]


@once
def _block_totals(replay: Replay, ladder: int) -> list[queries.Tally]:
    """The tally at the end of each block that has been needed so far."""
    return []


def _tally(replay: Replay, first: Array, stop: Array, before: queries.Tally | None = None) -> queries.Tally:
    """For several ladders from nothing, or for one from where it had got to."""
    players, is_behind = replay.ledger.players, frozen(_behind(replay))
    most = min(players * len(first), len(replay.given.seat_player))
    sheet = queries.Tally(blank(1), blank(players, value=-1), blank(most), blank(most), blank(3 * most), blank(most))
    for new, old in zip(sheet, before or (), strict=False):
        new[:] = old
    given = (len(is_behind) > 0, is_behind, len(first), frozen(first), frozen(stop.astype(np.int64)))
    call(queries.tally, int((stop - first).sum()) // 4, replay.given, replay.record, *given, sheet)
    return sheet


def _as_frame(replay: Replay, ladders: Array, sheet: queries.Tally) -> pl.DataFrame:
    record, log, rows = replay.record, replay.plan.log, sheet.rows[0]
    seats, results = np.asarray(sheet.last_seat)[:rows], np.asarray(sheet.results)[: 3 * rows]
    return pl.DataFrame(
        {
            "ladder": enum(ladders[np.asarray(sheet.ladder)[:rows]], log.names.ladders),
            "player": enum(sheet.player[:rows], log.names.players),
            **{name: results[place::3] for place, name in enumerate(RECORD)},
            "rating": column(record.rating_after).gather(seats),
            "own_state": column(record.own_state).gather(seats),
            "step": column(record.end_step).gather(replay.plan.timeline.games.games_of(seats)),
        }
    )


@once
def _behind(replay: Replay) -> Array:
    if not replay.plan.log.has("seats"):
        return np.zeros(0, np.int8)
    return numbers(replay.plan.timeline.games.seats.select(behind(replay)).to_series(), np.int8)
