"""Running the kernel over a whole log, in chunks: between two, Ctrl-C is heard and a checkpoint is taken."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeVar

import numpy as np

from ladder_audit import progress
from ladder_audit.engine.arrays import Array, blank, call, empty_rungs, step_cost
from ladder_audit.engine.formulas import refuse_failed
from ladder_audit.engine.kernel import machine, steps
from ladder_audit.engine.kernel.machine import (
    Delinquencies,
    KernelInput,
    KernelRules,
    Ledger,
    Machine,
    Movers,
    Record,
    Rungs,
    State,
)
from ladder_audit.engine.kernel_input import kernel_input, kernel_rules, movers
from ladder_audit.engine.ledger import Checkpoint, MoveLedger
from ladder_audit.engine.plan import Plan
from ladder_audit.engine.ticks import DAY

CHUNK = 500_000
_Table = TypeVar("_Table", Ledger, Delinquencies)


@dataclass(eq=False)
class Replay:
    """A plan, and the arrays that the kernel filled for it. Only the engine reads these; a `History` gives views."""

    plan: Plan
    given: KernelInput
    ledger: MoveLedger
    delinquencies: Delinquencies
    record: Record
    movers: list[Movers]  # by variant of the rules


def run(plan: Plan) -> Replay:
    given = kernel_input(plan)
    players, games = len(plan.log.names.player_keys), len(given.outcome)
    room = room_needed(players)
    rules = [kernel_rules(variant.settings, plan, given) for variant in plan.rules.variants]
    m = new_machine(plan, given, rules, moves=games + 2 * room, delinquencies=2 * room)
    functions = [movers(variant.settings, plan, m) for variant in plan.rules.variants]
    variants = list(zip(rules, functions, strict=True))
    cursor, checkpoints, stop = m.state.cursor, [], 0
    work = work_of(given, players, rules)
    with progress.bar(len(given.step_at), long=games > progress.MANY_GAMES) as bar:
        # Variants that differ only in what the checks read are equal here, and need no call of their own.
        for (own_rules, own_movers), ladders in groupby(plan.rules.variant_of, lambda variant: variants[variant]):
            stop += len(list(ladders))
            while cursor[machine.LADDER] < stop:
                bar.show(cursor[machine.STEP], "replaying")
                m = m._replace(
                    rules=own_rules,
                    ledger=_with_room(m.ledger, cursor[machine.MOVES], room),
                    delinquencies=_with_room(m.delinquencies, cursor[machine.DELINQUENCIES], room),
                )
                advance(m, own_movers, work, stop, max(CHUNK, m.rungs.size[0]))
                if cursor[machine.OPENED]:
                    checkpoints.append(Checkpoint(cursor[machine.LADDER], cursor[machine.MOVES], order_of(m.rungs)))
    refuse_failed(plan, m.record.status)
    ledger = MoveLedger(_head(m.ledger, cursor[machine.MOVES]), np.asarray(m.record.first_move), checkpoints, players)
    return Replay(plan, given, ledger, _head(m.delinquencies, cursor[machine.DELINQUENCIES]), m.record, functions)


def advance(m: Machine, own_movers: Movers, work: int, stop_ladder: int, budget: int) -> None:
    """Take about `budget` steps, or fewer at `stop_ladder` or when the machine is short of room for more rows."""
    room = room_needed(len(m.state.known_on))
    most_rows = len(m.ledger.at) - room, len(m.delinquencies.at) - room
    call(steps.run, work, m, stop_ladder, budget, *most_rows, own_movers)


def room_needed(players: int) -> int:
    """More ledger rows than any one step can write."""
    return 4 * players + 8


def new_machine(
    plan: Plan, given: KernelInput, rules: Sequence[KernelRules], *, moves: int, delinquencies: int
) -> Machine:
    """Set to the first of the rules, with room for so many rows of each kind."""
    players, defenses = len(plan.log.names.player_keys), 0
    if any(one.defenses for one in rules):
        seats = np.diff(given.seats_from).astype(np.int64)
        defenses = int((seats * (seats - 1) // 2).sum())
    lists_challenges = any(one.has_challenges or one.judges_games for one in rules)
    return Machine(
        rules[0],
        given,
        empty_rungs(players),
        _state(players, defenses, len(given.outcome) if lists_challenges else 0),
        Ledger(*(blank(moves, dtype) for dtype in (np.int64, np.int32, np.int32, np.int32, np.int8, np.int32))),
        Delinquencies(blank(delinquencies, np.int64), *(blank(delinquencies) for _ in Delinquencies._fields[1:])),
        _record(given),
    )


def work_of(given: KernelInput, players: int, rules: Sequence[KernelRules]) -> int:
    """The replay's cost in plain steps, which decides whether to compile.

    In plain Python, a step costs more on a longer ladder, and so does each midnight.
    """
    ladders = len(given.first_step)
    size = players // ladders + 1
    work = (len(given.step_at) + len(given.listed_player)) * step_cost(size)
    if any(one.moves_in_python for one in rules):
        work *= 2  # to leave the function its share of the time
    if any(len(one.midnights) > 1 for one in rules):
        spans = np.maximum(np.asarray(given.clock_end) // DAY - np.asarray(given.clock_start) // DAY, 0)
        work += int(spans.sum()) * (size if any(one.idle_period for one in rules) else min(size, 300)) // 8
    return work


def _state(players: int, defenses: int, challenges: int) -> State:
    ticks = ("active_at", "idle_since", "finished_at", "won_at", "lost_at", "climbed_at")
    types: dict[str, Any] = {"rating": np.float64, **dict.fromkeys((*ticks, "idle_drops", "mark"), np.int64)}
    buffers = {name: blank(players, types.get(name, np.int32)) for name in State._fields}
    return State(**buffers)._replace(
        cursor=blank(machine.CURSOR_SIZE, np.int64),
        known_on=blank(players, value=-1),
        challenge_before=blank(challenges),
        defense_before=blank(defenses),
        defense_opponent=blank(defenses),
        defense_at=blank(defenses, np.int64),
    )


def _record(given: KernelInput) -> Record:
    games, seats = len(given.outcome), len(given.seat_player)
    tables, listed = len(given.table_action), len(given.listed_player)
    return Record(
        first_move=blank(len(given.first_step) + 1, np.int64),
        **{name: blank(games, np.int8) for name in ("status", "challenge_status")},
        **{
            name: blank(games) for name in ("end_step", "ladder_size", "challenger_open", "defender_open", "rematch_of")
        },
        **{name: blank(games, np.float64) for name in ("base", "bonus")},
        **{name: blank(seats) for name in ("rung_at_start", "rung_at_end", "own_state", "newcomer", "paired_before")},
        **{name: blank(seats, np.float64) for name in ("rating_before", "rating_after")},
        **{name: blank(games) for name in ("challenger_rung", "defender_rung", "challenge_size", "closed_step")},
        **{name: blank(tables) for name in ("omitted", "resumed")},
        replayed_rung=blank(listed),
        replayed_rating=blank(listed, np.float64),
    )


def _with_room(table: _Table, used: int, room: int) -> _Table:
    if len(table.at) - used > room:
        return table
    grown = [blank(2 * len(buffer), np.asarray(buffer).dtype.type) for buffer in table]
    for new, old in zip(grown, table, strict=True):
        new[:used] = old[:used]
    return type(table)(*grown)


def _head(table: _Table, rows: int) -> _Table:
    return type(table)(*(buffer[:rows] for buffer in table))


def order_of(rungs: Rungs) -> Array:
    """The players on the ladder, top first."""
    places, mask = np.arange(rungs.size[0]), (1 << rungs.block_bits) - 1
    slots = (places & ~mask) | ((places + np.asarray(rungs.turn)[places >> rungs.block_bits]) & mask)
    order: Array = np.take(np.asarray(rungs.player_in), slots)
    return order
