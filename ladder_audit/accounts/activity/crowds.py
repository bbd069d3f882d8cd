"""How many other players were active at some moment. On a club night or in a class, everyone follows everyone."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import Array, numbers

_RUSH = 6  # arrivals beyond the usual


def key(owner: Array, seconds: Array) -> Array:
    """One number that sorts by owner and then by time."""
    found: Array = (owner.astype(np.int64) << 38) + seconds
    return found


def count_between(keys: Array, owner: Array, since: Array, until: Array) -> Array:
    """How many of the sorted `keys` each owner has from one time to another."""
    return np.searchsorted(keys, key(owner, until), "right") - np.searchsorted(keys, key(owner, since))


@dataclass
class Crowd:
    """When everyone's sittings began at each place: a ladder, or an address."""

    keys: Array
    others: Array  # by place: its players, less a pair. The last slot is for no place

    @classmethod
    def at(cls, place: str, sittings: pl.DataFrame, least: int) -> "Crowd":
        """A crowd needs `least` players besides the pair, or one person's accounts would excuse each other."""
        known = sittings.filter(pl.col(place) >= 0)
        players = np.append(np.bincount(numbers(known.select(place, "player").unique()[place])), 0)
        keys = np.sort(key(numbers(known[place]), numbers(known["start"], np.int64)))
        return cls(keys, np.where(players - 2 >= least, players - 2, np.inf))

    def share_about(self, place: Array, start: Array, end: Array, within: int, own: Array) -> Array:
        """The share of the others who came `within` seconds of a sitting. The pair's `own` sittings are left out.

        The others are all of the place's players; or, in a rush of arrivals, those who made up the rush.
        """
        near, wide, wider = (
            count_between(self.keys, place, start - reach * within, end + reach * within) - own for reach in (1, 4, 8)
        )
        usual = wider - wide
        rush = wide - usual
        is_rush = rush >= np.maximum(np.maximum(_RUSH, usual / 2), 2 * np.sqrt(np.maximum(wider, 0)))
        of_rush = is_rush * (near - usual / 4) / np.maximum(rush, 1)
        share: Array = np.clip(np.maximum(near / self.others[place], of_rush), 0, 1)
        return share
