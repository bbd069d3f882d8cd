"""The ledger of every change of rung, from which any past order or rung is worked out."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ladder_audit.engine.arrays import Array, blank, call, empty_rungs, frozen, stable_order, step_cost
from ladder_audit.engine.kernel import queries
from ladder_audit.engine.kernel.machine import Ledger
from ladder_audit.engine.timeline.steps import search_within


class Checkpoint(NamedTuple):
    """A ladder's order once the ledger had so many moves."""

    ladder: int
    moves: int
    order: Array


@dataclass
class MoveLedger:
    rows: Ledger
    first_move: Array  # by ladder, and one more for the end
    checkpoints: list[Checkpoint]
    players: int

    def moves_until(self, ladders: Array, moments: Array) -> Array:
        return search_within(np.asarray(self.rows.at), self.first_move[ladders], self.first_move[ladders + 1], moments)

    def orders(self, ladders: Array, moment: int) -> tuple[Array, Array]:
        """Each ladder's players at a time, top first and one ladder after another; and how many each has."""
        first, stop = self.first_move[ladders].copy(), self.moves_until(ladders, np.array(moment))
        saved = [np.zeros(0, np.int32)] * len(ladders)
        places = {ladder: place for place, ladder in enumerate(ladders.tolist())}
        for ladder, moves, order in self.checkpoints:
            if ladder in places and moves <= stop[places[ladder]]:
                first[places[ladder]], saved[places[ladder]] = moves, order
        saved_from = np.cumsum([0, *map(len, saved)])
        work = int(saved_from[-1] + (stop - first).sum())
        order, sizes = blank(work), blank(len(ladders))
        given = map(frozen, (np.concatenate(saved), saved_from, first, stop))
        call(queries.orders, self._cost(work), self.rows, empty_rungs(self.players), len(ladders), *given, order, sizes)
        return np.asarray(order)[: sum(sizes)], np.asarray(sizes)

    def rungs_at(self, ladders: Array, players: Array, moments: Array) -> tuple[Array, Array]:
        """For each row of `players`, their rungs at a time (0 if off the ladder), and the size of their ladder."""
        if (ladders[1:] == ladders[:-1]).all() and (moments[1:] >= moments[:-1]).all():
            return self._rungs_in_order(ladders, players, moments)
        order = stable_order(moments)
        order = order[stable_order(ladders[order])]
        rungs, sizes = self._rungs_in_order(*(array.take(order, axis=0) for array in (ladders, players, moments)))
        back = np.empty_like(order)
        back[order] = np.arange(len(order))
        return rungs.take(back, axis=0), sizes[back]

    def _rungs_in_order(self, ladders: Array, players: Array, moments: Array) -> tuple[Array, Array]:
        rungs, sizes = blank(players.size), blank(len(moments))
        asked = (frozen(array.ravel()) for array in (ladders, moments, players))
        work, empty = self._cost(len(moments) and len(self.rows.at)), empty_rungs(self.players)
        call(queries.rungs_at, work, self.rows, empty, frozen(self.first_move), *players.shape, *asked, rungs, sizes)
        return np.reshape(rungs, players.shape), np.asarray(sizes)

    def follow(self, ladder: int, player: int) -> tuple[Array, Array]:
        """The ledger rows that changed a player's rung, and the rung after each."""
        first, stop = int(self.first_move[ladder]), int(self.first_move[ladder + 1])
        rows, rungs = blank(stop - first), blank(stop - first)
        changes = call(queries.follow, (stop - first) // 8, self.rows, player, first, stop, rows, rungs)
        return np.array(rows[:changes]), np.array(rungs[:changes])

    def _cost(self, moves: int) -> int:
        return moves * step_cost(self.players) // 3
