"""The pairs whose games could make them a lead, and what several feeders of one account say together."""

import numpy as np
import polars as pl

from ladder_audit.accounts import chance
from ladder_audit.accounts.as_arrays import setting
from ladder_audit.accounts.numbering import accounts
from ladder_audit.accounts.play import feeding, pace
from ladder_audit.accounts.play.head_to_head import head_to_head
from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array
from ladder_audit.engine.history import History

_RING = 4  # feeders in a usual ring. A ring is also taken to be this many times rarer than a feeder
_ALIKE = 4  # bits, from which a pair's games are said to look like feeding


@once
def _givers(history: History) -> pl.DataFrame:
    """Each pair whose games are one-way or often quick, with its `bits` in all, and the `ring_bits` among them."""
    pairs, rows, everyone = head_to_head(history), feeding.tested_rows(history), accounts(history)
    regulars = np.bincount(pairs.sides[:, rows].ravel(), minlength=len(everyone.player))
    side = feeding.giving_side(history, rows)
    kept = (side >= 0) | (pace.short_both_ways(history, rows) > 0)
    rows, side = rows[kept], np.maximum(side[kept], 0)
    main, second = pairs.sides[1 - side, rows], pairs.sides[side, rows]
    found = feeding.measure(history, main, second, rows)
    prior, results, quick, focus = (
        found.select("feeding_prior", "results_bits", "quick_bits", "focus_bits").to_numpy().T
    )
    # All of a small circle's weaker players are focused on its strongest, so focus counts here only as the games do.
    given = np.where(found["traded"], -np.inf, results + quick + np.minimum(focus, np.maximum(results + quick, 0)))
    alike = (given >= _ALIKE).astype(np.int64)
    others = everyone.total(main, alike)[main] - alike
    # An honest opponent of an account that is fed must not become a lead, so a ring adds at most twice its own bits.
    ring = np.maximum(np.minimum(_raised(history, main, regulars[main], given, prior), 2 * given), 0) * (others > 0)
    return pl.select(
        main=main,
        second=second,
        ladder=everyone.ladder[main],
        regulars=regulars[main],
        other_feeders=others,
        ring_bits=ring,
        bits=np.round(prior + results + quick + focus + ring, 6),
    )


def _raised(history: History, main: Array, regulars: Array, bits: Array, prior: Array) -> Array:
    """How many bits the main account's other regular opponents add to each pair's `prior`.

    If it has a ring, each of them feeds it with the chance `in_ring`, and otherwise with the chance `alone`.
    """
    everyone, ratio, alone = accounts(history), np.exp2(bits), np.exp2(prior)
    in_ring = _RING / (regulars + 2 * _RING)
    each = np.log((1 + ratio * in_ring / (1 - in_ring)) / (1 + ratio * alone))
    of_others = everyone.total(main, each)[main] - each + (regulars - 1) * np.log(1 - in_ring)
    rarity = np.log(_RING * setting(history, "suspect_one_in")[everyone.ladder[main]])
    has_ring = chance.logistic(np.maximum(of_others - rarity, -50))
    raised: Array = np.log2(1 - has_ring + has_ring * in_ring / alone)
    return raised


def candidates(history: History, each_ladder: int) -> pl.DataFrame:
    """The pairs whose games could make them a lead, and the `each_ladder` likeliest on each ladder."""
    # A multi-account lead rests on more than games, so a pair that is far from a win-feeding lead can still be one.
    floor = np.fmin(setting(history, "win_feeding_bits") - feeding.MOST_FOR_RUNGS, -2)
    kept = pl.col("bits") >= pl.lit(pl.Series(floor)).gather("ladder")
    if each_ladder:
        kept |= pl.col("bits").rank("ordinal", descending=True).over("ladder") <= each_ladder
    return _givers(history).filter(kept).select(one="main", other="second")


def measure(history: History, pairs: pl.DataFrame) -> pl.DataFrame:
    """How many `other_feeders` each main account seems to have among its `regulars`, if they add any `ring_bits`."""
    in_rings = _givers(history).filter(pl.col("ring_bits") > 0)
    found = pairs.select("main", "second").join(in_rings, on=["main", "second"], how="left", maintain_order="left")
    return found.select("regulars", "other_feeders", "ring_bits")
