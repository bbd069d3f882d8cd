"""Every signal in order, and the weights that they give to a frame of measured pairs."""

import polars as pl
from polars import col

from ladder_audit.accounts.signals import of_devices, of_games, of_times
from ladder_audit.accounts.signals.signal import BASE_RATE, Signal
from ladder_audit.engine.history import History
from ladder_audit.text import count_of, either

# How many acquaintances of its owner an account has, on average, whose traces look like a second account's.
_ACQUAINTANCES = 0.16


def signals(history: History, *, reveal: bool = False) -> list[Signal]:
    """With `reveal`, sentences name addresses and devices."""
    ties = [
        *(of_devices.device(history, reveal), of_devices.address(history, reveal)),
        *(of_devices.personal_devices(), of_devices.hand_over()),
        *(of_times.following(history), of_times.kept_apart(history), _similar_names(), of_times.in_step(history)),
    ]
    tie = _total_link(ties)
    games = [
        *(of_games.one_way(), of_games.quick_losses(), of_games.short_games()),
        *(of_games.focus(), of_games.other_feeders(), of_games.rungs()),
    ]
    against = [of_times.at_once(history), of_games.even_games(), of_games.own_histories(), of_games.games_alone(tie)]
    return [_base_rate(history), *ties, *games, *against]


def weights(history: History) -> list[pl.Expr]:
    """Columns `multi:NAME` and `feeding:NAME` for a frame of measured pairs, blank where a signal does not apply."""
    every = signals(history)
    room = ((col("accounts") - 1) / _ACQUAINTANCES).log(2)
    share = (room / _total_link(every)).clip(upper_bound=1)
    columns = []
    for one in every:
        multi = one.own if one.link is None else one.own + one.link * share
        for check, bits in (("multi", multi), ("feeding", one.feeding)):
            weight = pl.when(one.applies).then(bits).cast(pl.Float64).round(2) + 0.0  # no negative zero
            columns.append(weight.alias(f"{check}:{one.name}"))
    return columns


def _total_link(some: list[Signal]) -> pl.Expr:
    return pl.sum_horizontal(pl.when(one.applies).then(one.link) for one in some if one.link is not None)


def _base_rate(history: History) -> Signal:
    one_in = history.setting("suspect_one_in")
    size, regulars = count_of(col("accounts"), "account"), count_of(col("tested"), "pair")
    here = pl.format("this ladder has {} and {} of regular opponents", size, regulars)
    sentence = pl.format("few pairs are suspect: 1 account in {} is taken to be, and {}", one_in, here)
    own = -(one_in * (col("accounts") - 1.0)).log(2)
    return Signal(BASE_RATE, pl.lit(True), sentence, own, feeding=col("feeding_prior"))


def _similar_names() -> Signal:
    others = col("namesakes").round().cast(pl.Int64) - 1
    likeness = either(col("same_stem"), "the names differ only in digits, marks or an affix", "the names are alike")
    as_close = either(others == 0, "no other name is", pl.format("about {} more are", others))
    sentence = pl.format("{}, and {} as close", likeness, as_close)
    rare = 1 / (1 + (others / 4) ** 2)
    own = pl.when("extends").then(3.5).when("same_stem").then(2).otherwise(0) * rare
    return Signal("similar names", others.is_not_null(), sentence, own, col("name_bits") * rare)
