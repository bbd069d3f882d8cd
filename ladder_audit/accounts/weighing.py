"""Weigh pairs of accounts: list the likely ones, measure them, add up the evidence, and join leads into rings."""

import numpy as np
import polars as pl

from ladder_audit.accounts import similar_names
from ladder_audit.accounts.activity import devices, in_step, logins, periods, timing
from ladder_audit.accounts.as_arrays import setting
from ladder_audit.accounts.numbering import accounts, described
from ladder_audit.accounts.play import common_opponents, feeders, feeding
from ladder_audit.accounts.play.games_between import games_between, usual_climb
from ladder_audit.accounts.play.head_to_head import games_played, head_to_head, rows_of
from ladder_audit.accounts.play.quick_games import has_quick_games
from ladder_audit.accounts.signals import catalog
from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array, numbers
from ladder_audit.engine.history import History

# Each check, the prefix of its weights, and its threshold.
CHECKS = {"multi-account": ("multi", "multi_account_bits"), "win-feeding": ("feeding", "win_feeding_bits")}


def candidates(history: History, each_ladder: int = 0) -> pl.DataFrame:
    """Pairs of accounts that are worth weighing. `each_ladder` asks for that many one-way pairs, however weak."""
    found, namesakes = [feeders.candidates(history, each_ladder)], similar_names.candidates(history)
    if history.log.has("logins|moves"):
        found += [logins.candidates(history), timing.candidates(history)]
    elif not each_ladder and not (setting(history, "multi_account_bits") <= 0).any():
        # A name does not reach even odds without games, and a large site has namesakes by the thousand.
        namesakes = namesakes.filter(rows_of(history, *(numbers(side) for side in namesakes)) >= 0)
    return pl.concat(part.cast(pl.Int32) for part in (*found, namesakes))


@once
def weighed(history: History) -> pl.DataFrame:
    """Every pair that could be a lead. With none, the frame has only the columns that say so."""
    found = candidates(history)
    if found.is_empty():
        return pl.DataFrame(schema=dict.fromkeys(("main", "second"), pl.Int32) | dict.fromkeys(CHECKS, pl.Boolean))
    return weigh(history, found)


def weigh(history: History, pairs: pl.DataFrame) -> pl.DataFrame:
    """Each pair once, with its measures, its signals' weights, their totals, and whether it is a lead of each check."""
    pairs = pairs.select(low=pl.min_horizontal("one", "other"), high=pl.max_horizontal("one", "other"))
    low, high = (numbers(side) for side in pairs.unique().sort("low", "high"))
    measured = _measure(history, low, high).with_columns(catalog.weights(history))
    totals = {prefix: pl.sum_horizontal(pl.col(f"^{prefix}:.*$")).round(2) + 0.0 for prefix, _ in CHECKS.values()}
    measured = measured.with_columns(**totals).with_columns(feeding=pl.when("enough_games").then("feeding"))
    return measured.with_columns(
        (pl.col(prefix) >= history.setting(threshold)).fill_null(False).alias(check)
        for check, (prefix, threshold) in CHECKS.items()
    )


def _measure(history: History, low: Array, high: Array) -> pl.DataFrame:
    """One row for each pair of accounts, with every figure that the signals are written over."""
    rows = rows_of(history, low, high)
    main, second = _main_first(history, low, high, rows)
    pairs = described(history, main).select("ladder", main="account", main_player="player", main_name="name")
    seconds = described(history, second).select(second="account", second_player="player", second_name="name")
    has_quick = has_quick_games(history)[accounts(history).ladder[main]]
    pairs = pairs.with_columns(*seconds, row=rows, has_quick_games=has_quick).with_row_index("pair")
    pairs = pairs.join(usual_climb(history), on="ladder", how="left", maintain_order="left")
    pairs = pairs.hstack(feeding.measure(history, main, second, rows))
    played = games_between(history, main, second, rows)
    climb = np.bincount(played["pair"].to_numpy(), played["climb"].to_numpy(), pairs.height).astype(np.int64)
    measures = [
        *(logins.measure(history, pairs, kind) for kind in logins.KINDS),
        timing.measure(history, pairs, played),
        periods.measure(history, pairs),
        in_step.measure(history, pairs),
        similar_names.measure(history, pairs),
        feeders.measure(history, pairs),
    ]

    pairs = pairs.with_columns(*(column for measure in measures for column in measure), climb=climb)
    # These two look only at the pairs that the others have tied together.
    return pairs.with_columns(*devices.measure(history, pairs), *common_opponents.measure(history, pairs))


def _main_first(history: History, low: Array, high: Array, rows: Array) -> tuple[Array, Array]:
    """The main account is the one that is handed wins, or else the one that has played more."""
    played, side = games_played(history), feeding.giving_side(history, rows)
    enough = setting(history, "feeding_games")[accounts(history).ladder[low]]
    often = (rows >= 0) & (head_to_head(history).games[rows] >= enough)
    low_is_main = np.where(often & (side >= 0), side == 1, played[low] >= played[high])
    return np.where(low_is_main, low, high), np.where(low_is_main, high, low)


def games_of(history: History, pairs: pl.DataFrame) -> pl.DataFrame:
    """The games of weighed pairs, each with the `pair` that it belongs to."""
    found = games_between(history, *(numbers(pairs[name]) for name in ("main", "second", "row")))
    return found.with_columns(pair=pl.lit(pairs["pair"]).gather("pair"))


def evidence(history: History, pairs: pl.DataFrame, *, reveal: bool = False) -> pl.DataFrame:
    """One row for each of these weighed pairs and each signal that applies to it, in order."""
    pairs = pairs.with_row_index("order")
    return pl.concat(
        pairs.filter(pl.col(f"multi:{signal.name}").is_not_null()).select(
            *("order", "pair", pl.col("ladder").cast(pl.String)),
            main="main_name",
            second="second_name",
            signal=pl.lit(signal.name),
            weight=f"multi:{signal.name}",
            feeding_weight=pl.when("enough_games").then(f"feeding:{signal.name}"),
            sentence=signal.sentence,
        )
        for signal in catalog.signals(history, reveal=reveal)
    ).sort("order", maintain_order=True)


@once
def rings(history: History) -> pl.DataFrame:
    """Each `account` that a lead names, with its `ring`: all that leads join to it, likely main account first."""
    leads = weighed(history).filter(pl.any_horizontal(*CHECKS))
    main, second = numbers(leads["main"]), numbers(leads["second"])
    label = np.arange(len(accounts(history).player))
    while (label[main] != label[second]).any():
        lowest = np.minimum(label[main], label[second])
        for side in (label[main], label[second], main, second):
            np.minimum.at(label, side, lowest)
        label = label[label]
    members, total = np.unique(np.concatenate([main, second])), accounts(history).total
    fed, led = total(main, numbers(leads["win-feeding"])), total(main, np.ones_like(main))
    found = described(history, members).with_columns(ring=label[members], fed=fed[members], led=led[members])
    found = found.sort("ring", -pl.col("fed"), -pl.col("led"), "account")
    return found.select("account", pl.col("ladder").cast(pl.String), player="name", ring=pl.col("ring").rank("dense"))
