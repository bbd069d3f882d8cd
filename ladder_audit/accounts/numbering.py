"""List and number the accounts. An account is one player on one ladder."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ladder_audit.accounts.as_arrays import PLAYED, by_meeting, opponents, values
from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array, enum, numbers
from ladder_audit.engine.history import History

# Up to this many slots, a table with one for each ladder and player is quicker than hashing.
_SLOTS = 20_000_000


@dataclass
class Accounts:
    """They are numbered by ladder, and then by name."""

    ladder: Array
    player: Array
    per_ladder: Array

    @cached_property
    def frame(self) -> pl.DataFrame:
        return pl.select(ladder=self.ladder, player=self.player, account=np.arange(len(self.player))).cast(pl.Int32)

    def total(self, accounts: Array, amounts: Array) -> Array:
        """By account. This spares the two wide copies that `bincount` would make."""
        totals = np.zeros(len(self.player), amounts.dtype)
        np.add.at(totals, accounts.ravel(), amounts.ravel())
        return totals


@once
def accounts(history: History) -> Accounts:
    """Those who have played on a ladder or stood on it. A name that only logs in is on none."""
    players, ladders = len(history.log.names.player_keys), len(history.log.ladders)
    ladder, played = (by_meeting(history, values(history, "all_games", column)) for column in ("ladder", PLAYED))
    entered = history.view("ledger").filter(pl.col("from_rung").is_null()).select("ladder", "player").collect()
    rows = slice(None) if played.all() else played
    seen = [_slots(history, ladder[rows], side[rows]) for side in opponents(history)]
    seen.append(_slots(history, *map(numbers, entered)))
    if players * ladders <= _SLOTS:
        present = np.zeros(players * ladders, bool)
        for slots in seen:
            present[slots] = True
        found = np.flatnonzero(present)
    else:
        found = pl.concat(map(pl.Series, seen)).unique().sort().to_numpy()
    return Accounts(found // players, found % players, np.bincount(found // players, minlength=ladders))


def described(history: History, some: Array) -> pl.DataFrame:
    """Each `account`, with its `ladder`, and its `player` by number and by `name`."""
    ladder, player, names = accounts(history).ladder[some], accounts(history).player[some], history.log.names
    name = enum(player, names.players).cast(pl.String)
    return pl.select(account=some, ladder=enum(ladder, names.ladders), player=player.astype(np.int32), name=name)


def account_of(history: History, ladder: Array, player: Array) -> Array:
    """Each player's account on a ladder. It is 0 for one who has none, and so has no result to count."""
    everyone, size = accounts(history), len(history.log.names.player_keys) * len(history.log.ladders)
    known, wanted = _slots(history, everyone.ladder, everyone.player), _slots(history, ladder, player)
    if size > _SLOTS:
        return numbers(pl.Series(wanted).replace_strict(pl.Series(known), everyone.frame["account"], default=0))
    table = np.zeros(size, np.int32)
    table[known] = np.arange(len(known))
    return table[wanted]


def _slots(history: History, ladder: Array, player: Array) -> Array:
    """One number for a ladder and a player."""
    if len(history.log.ladders) == 1:
        return player
    return np.add(np.multiply(ladder, len(history.log.names.player_keys), dtype=np.int64), player, dtype=np.int64)
