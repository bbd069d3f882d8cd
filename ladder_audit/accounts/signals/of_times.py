"""The signals in when two accounts are active."""

import polars as pl
from polars import col

from ladder_audit.accounts.activity import in_step as steps
from ladder_audit.accounts.activity import timing
from ladder_audit.accounts.signals.signal import MAIN, SECOND, SHARED_PLACE, Signal, joined, limit
from ladder_audit.engine.history import History
from ladder_audit.text import count_of, either

_SITTINGS = count_of(col("sittings"), "sitting")


def following(history: History) -> Signal:
    """People who live together sometimes take turns. A second account is seldom used at any other time."""
    fewer, more = (either(col("second_fewer"), *names) for names in ((SECOND, MAIN), (MAIN, SECOND)))
    longer = pl.format("{} on one device", limit(history, "follow_within", timing.UNHURRIED))
    window = either(col("unhurried"), longer, limit(history, "follow_within"))
    often = pl.format("in {followed} of its {}", _SITTINGS)
    usual = pl.format("habit and company explain {}", col("expected").round(1))
    sentence = pl.format(
        "{} was active just before or after {} (within {}) {}, where {}", fewer, more, window, often, usual
    )
    arrivals = pl.format("though {arrivals} of those look like two people sitting down together")
    sentence = joined(", ", sentence, pl.when(col("arrivals") > col("expected") + 2).then(arrivals))
    surprise = (col("following_bits") - 2).clip(0)
    share = (col("followed") - pl.max_horizontal("expected", "arrivals")) / (col("sittings") - col("expected") + 1)
    housemates = pl.when("unhurried").then(0.3).otherwise(0.15)  # the share of sittings in which they may follow too
    own = pl.min_horizontal(surprise / 2, 10 * ((share - housemates) / 0.3).clip(0, 1))
    return Signal("following", col("sittings") > 0, sentence, own, surprise.clip(0, 20))


def at_once(history: History) -> Signal:
    window = limit(history, "same_moment")
    sentence = pl.format("both were active within {} on different devices in {at_once} of {}", window, _SITTINGS)
    # Among many quick changes of account, a few are quicker than the limit. And over many sittings, one person will
    # now and then have a phone and a computer on together.
    each = (40 / col("sittings")).clip(0, 3)
    own = -(each * (col("at_once") - col("followed") / 12)).clip(0, 12)
    return Signal("active at once", col("at_once") > 0, sentence, own)


def kept_apart(history: History) -> Signal:
    """People who take turns at one computer are never on together either, so this is never worth much."""
    expected, together, games = col("expected"), col("together"), col("expected_games")
    seldom, unmet = (expected >= 3) & (together <= expected / 4) & ~col("unhurried"), games >= 1
    active = pl.format("they were active within {} of each other", limit(history, "follow_within"))
    active = pl.format("{} in {together} of {}, where their hours predict {}", active, _SITTINGS, expected.round(1))
    opponents = count_of(col("common_opponents"), "common opponent")
    met = pl.format("they finished no game together, where their play against {} predicts {} games", opponents, games)
    sentence = joined(", and ", pl.when(seldom).then(active), pl.when(unmet).then(met))
    bits = pl.sum_horizontal(pl.when(seldom).then(expected / 4 - together / 2), pl.when(unmet).then(games / 3))
    return Signal("kept apart", seldom | unmet, sentence, bits.clip(0, 1.5) * SHARED_PLACE)


def in_step(history: History) -> Signal:
    took = pl.format("took {}", count_of(col("vacation"), "vacation"))
    words = {"join": pl.lit("joined"), "leave": pl.lit("left"), "vacation": took}
    each = (pl.when(col(kind) > 0).then(words[kind]) for kind in steps.KINDS)
    done = joined(" and ", *each)
    sentence = pl.format("they {} within {} of each other", done, limit(history, "in_step_within"))
    bits = col("in_step_bits")
    return Signal("in step", pl.sum_horizontal(steps.KINDS) > 0, sentence, (bits / 12).clip(0, 0.5), bits)
