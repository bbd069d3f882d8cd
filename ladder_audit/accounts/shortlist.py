"""Find pairs of accounts that have something in common, without ever trying all pairs."""

import polars as pl

from ladder_audit.accounts.as_arrays import setting
from ladder_audit.accounts.numbering import accounts
from ladder_audit.engine.history import History


def sharing(history: History, held: pl.DataFrame) -> pl.DataFrame:
    """Accounts on one ladder whose `player` holds the same `value`, unless a crowd holds it."""
    crowd = pl.lit(pl.Series(setting(history, "crowd_size"))).gather("ladder")
    shared = held.select("player", "value").filter(pl.col("value").is_duplicated())
    members = shared.join(accounts(history).frame, on="player")
    members = members.filter(pl.len().over("ladder", "value").is_between(2, crowd))
    pairs = members.join(members, on=["ladder", "value"]).select(one="account", other="account_right")
    return pairs.filter(pl.col("one") < pl.col("other")).unique()


def on_one_ladder(history: History, players: pl.DataFrame) -> pl.DataFrame:
    """The accounts of players `one` and `other`, on each ladder that has both."""
    everyone = accounts(history).frame
    return (
        players.join(everyone, left_on="one", right_on="player")
        .join(everyone, left_on=["ladder", "other"], right_on=["ladder", "player"])
        .select(one="account", other="account_right")
    )
