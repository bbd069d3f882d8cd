"""Link each game to the same two players' previous game."""

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import Array, numbers
from ladder_audit.engine.ticks import NO_STEP
from ladder_audit.engine.timeline.challenges import pair_key
from ladder_audit.engine.timeline.games import GamesToReplay


def meetings(to_replay: GamesToReplay, start_step: Array, *, several_ladders: bool) -> pl.DataFrame:
    """Each two opposing seats of a game, by game, with `before`: the same players' previous meeting, or -1.

    `by_pair` lists these rows by pair and then in order of starting.
    """
    if to_replay.all_singles:
        game, seats = np.arange(to_replay.rows.height, dtype=np.uint32), to_replay.seat_players
        met = pl.DataFrame({"game": game, "seat": game * 2, "other_seat": game * 2 + 1})
        one, other, steps = seats[::2], seats[1::2], start_step
    else:
        seated = to_replay.seats.with_row_index("seat")
        met = (
            seated.join(seated, on="game", suffix="_other")
            .filter((pl.col("team") != pl.col("team_other")) & (pl.col("seat") < pl.col("seat_other")))
            .sort("seat", "seat_other")
            .select("game", "seat", other_seat="seat_other")
        )
        one, other = (to_replay.seat_players[numbers(met[side])] for side in ("seat", "other_seat"))
        steps = start_step[numbers(met["game"])]
    order, pairs = _by_pair(one, other, steps)
    follows = pairs[1:] == pairs[:-1]
    if steps.max(initial=0) == NO_STEP:
        follows &= steps[order[1:]] != NO_STEP
    if several_ladders:
        ladders = to_replay.rows["ladder"].to_physical().to_numpy()
        ladders = ladders.take(order if to_replay.all_singles else numbers(met["game"])[order])
        follows &= ladders[1:] == ladders[:-1]
    before = np.full(met.height, -1, np.int32)
    before[order[1:]] = np.where(follows, order[:-1], -1)
    return met.with_columns(before=before, by_pair=order)


def latest_meetings(to_replay: GamesToReplay, met: pl.DataFrame, start_step: Array, issue_step: Array) -> Array:
    """For each challenge, the row in `met` of its two players' last game to start before it, or -1."""
    if to_replay.challenges.is_empty():
        return np.zeros(0, np.int32)
    players, games = pl.lit(pl.Series(to_replay.seat_players)), met["game"]
    earlier = met.with_columns(one=players.gather("seat"), other=players.gather("other_seat")).select(
        ladder=to_replay.rows["ladder"].gather(games),
        pair=pair_key("one", "other"),
        step=pl.Series(start_step).gather(games),
        meeting=pl.int_range(pl.len()),
    )
    issued = to_replay.challenges.select("ladder", pair=pair_key("challenger", "defender"), step=pl.Series(issue_step))
    issued, earlier = issued.with_row_index("challenge").sort("step"), earlier.sort("step")
    found = issued.join_asof(
        earlier, on="step", by=["ladder", "pair"], allow_exact_matches=False, check_sortedness=False
    )
    return numbers(found.sort("challenge")["meeting"])


def _by_pair(one: Array, other: Array, steps: Array) -> tuple[Array, Array]:
    """The order by pair and then step, and a number for the pair of each row in that order."""
    higher, bits = np.maximum(one, other), len(steps).bit_length()
    players = int(higher.max(initial=0)) + 1
    pairs = np.minimum(one, other).astype(np.uint64)
    pairs *= np.uint64(players)
    pairs += higher.view(np.uint32)
    by_step = None if (steps[1:] >= steps[:-1]).all() else _ascending(steps.astype(np.uint64), bits)
    pairs = pairs if by_step is None else pairs.take(by_step)
    if (players * players).bit_length() + bits > 64:
        order = np.argsort(pairs, kind="stable").astype(np.int32)
        pairs = pairs.take(order)
    else:
        order = _ascending(pairs, bits)
    return order if by_step is None else by_step.take(order), pairs


def _ascending(keys: Array, bits: int) -> Array:
    """Sort keys in place and give their stable order. Sorting each with its index is far quicker than `argsort`."""
    keys <<= np.uint64(bits)
    keys |= np.arange(len(keys), dtype=np.uint32)
    keys.sort()
    order = keys.astype(np.int32)
    order &= (1 << bits) - 1
    keys >>= np.uint64(bits)
    return order
