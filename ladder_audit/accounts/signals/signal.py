"""What a signal is, and the phrases that signals share.

Sharing an address, a surname, holidays and many games are not four separate surprises: a household does all four.
So a signal's weight towards `multi-account` has two parts. Its `link` says that two accounts are not strangers, and
all links together can say no more than that. Its `own` weight tells one person from two who know each other.
"""

from dataclasses import dataclass

import polars as pl

from ladder_audit.engine.history import History
from ladder_audit.rules.prose import show
from ladder_audit.text import count_of, either

TELLING = 0.5  # the least weight, either way, that is worth a sentence to someone who did not ask for figures
BASE_RATE = "base rate"  # the signal that every pair starts from
MAIN, SECOND = pl.col("main_name"), pl.col("second_name")

# From 0 to 1: how much it says that the pair share a device or an address.
SHARED_PLACE = pl.max_horizontal("device_rarity", "address_rarity", 0)


@dataclass(frozen=True)
class Signal:
    """Each part is written over a frame of measured pairs."""

    name: str
    applies: pl.Expr
    sentence: pl.Expr
    own: pl.Expr
    link: pl.Expr | None = None
    feeding: pl.Expr | None = None  # its weight towards `win-feeding`, if it bears on that


def limit(history: History, setting: str, times: int = 1) -> pl.Expr:
    """A length of time from the settings of each row's ladder, in words."""
    return history.settings.value(lambda settings: show(times * getattr(settings, setting)))


def percent(share: pl.Expr) -> pl.Expr:
    return pl.format("{}%", (share * 100).round().cast(pl.Int64))


def other_accounts(number: pl.Expr) -> pl.Expr:
    return either(number == 0, "no other account", count_of(number, "other account"))


def joined(separator: str, *clauses: pl.Expr) -> pl.Expr:
    """Those that are not blank."""
    return pl.concat_str(clauses, separator=separator, ignore_nulls=True)
