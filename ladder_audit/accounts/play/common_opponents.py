"""How often two accounts would be expected to meet, from the opponents that they have in common.

Those who keep the same hours and rungs have the same opponents. Unlike rungs, opponents exist under ratings too.
"""

import numpy as np
import polars as pl
from polars import col

from ladder_audit.accounts.numbering import accounts
from ladder_audit.accounts.play.head_to_head import games_played, head_to_head
from ladder_audit.engine.arrays import numbers
from ladder_audit.engine.history import History


def measure(history: History, pairs: pl.DataFrame) -> pl.DataFrame:
    """`common_opponents` and `expected_games`, of the pairs that share a place and a period but have never met."""
    unmet = pairs.filter(col("row") < 0, col("overlap") > 0, pl.max_horizontal("device_rarity", "address_rarity") > 0.5)
    met, wanted = head_to_head(history), np.zeros(len(accounts(history).player), bool)
    wanted[numbers(unmet["main"])] = wanted[numbers(unmet["second"])] = True
    side, rows = np.nonzero(wanted[met.sides] & (met.games > 0)) if unmet.height else np.zeros((2, 0), int)
    other, games = met.sides[1 - side, rows], met.games[rows]
    played = pl.select(account=met.sides[side, rows], other=other, games=games, of=games_played(history)[other])
    # In each of its games against an opponent, the main account could have had the second as often as that one did.
    expected = col("overlap") * col("games") * col("games_right") / col("of")
    found = (
        unmet.select("pair", "main", "second", "overlap")
        .join(played, left_on="main", right_on="account")
        .join(played, left_on=["second", "other"], right_on=["account", "other"])
        .group_by("pair")
        .agg(common_opponents=pl.len(), expected_games=expected.sum().round(1))
    )
    return pairs.select("pair").join(found, on="pair", how="left", maintain_order="left").drop("pair")
