"""How two accounts divide their devices. A household shares one computer, at home. One person shares them all."""

from datetime import timedelta

import polars as pl
from polars import col

from ladder_audit.accounts.activity.logins import dated_logins, logins
from ladder_audit.cache import once
from ladder_audit.engine.history import History

_TRIP = timedelta(days=3)  # an address that comes round again after longer may only have been given out again
_HOUSEMATES = 3  # other accounts at an address, beyond which it is nobody's home
_MANY = 0.2  # the share of accounts that must be seen to leave home, for staying there to count
_SETTLED = 6  # logins, beyond two at each address, after which an account would have been seen to leave home
_SOME_TURNS = 2  # changes of account on a device that two share. One that was handed on has a single change


def _returns(values: pl.Expr) -> pl.Expr:
    """How often a value comes back after another. A device id that was reset never does, nor an old address."""
    known = values.drop_nulls()
    return ((known != known.shift()) & ~known.is_first_distinct()).sum()


@once
def _many_roam(history: History) -> bool:
    """Whether the log shows enough accounts leaving home for it to mean something when a pair does not."""
    roam = logins(history).group_by("player").agg(roams=_returns(col("address")) > 0)["roams"]
    return roam.sum() > _MANY * len(roam)


@once
def _visits(history: History) -> pl.DataFrame:
    """The logins of those who share a device, in `order`.

    `away` is the address, if the device went home from it to a quieter one.
    """
    rows, others = dated_logins(history).drop_nulls("device").with_row_index("order"), col("others")
    # Most of a large site has no shared device.
    rows = rows.filter(col("player").is_in(col("player").filter(col("device_users") > 1).unique().implode()))
    rows = rows.with_columns(
        others=col("address_users") - col("player").n_unique().over("address", "device"),
        is_back=col("latest").diff().over("address", "device") <= _TRIP,
    )
    goes_home = (col("is_back") & (others <= _HOUSEMATES) & (others < others.shift())).shift(-1).over("device")
    return rows.select(
        "order", "player", "device", "address", users="device_users", away=pl.when(goes_home).then("address")
    )


def measure(history: History, pairs: pl.DataFrame) -> pl.DataFrame:
    """Of the period in which both accounts were in use, for the pairs that share a device which is not a crowd's.

    A device is joint if the two take turns on it at least half as often as they do on all their devices together.

    Columns:
        joint_devices, joint_users: How many devices are joint, and the median number of accounts that use one.
        switches: How often the pair went back to a joint device after using another.
        places: In how many places away from home each account, at the least, used a joint device.
        stayed_home: Whether either account used them often, and never went back and forth between addresses.
        own_main, own_second: Each account's share of logins on devices that are clearly not joint.
    """
    sharing = pairs.with_columns(crowd=history.setting("crowd_size")).filter(col("device_users") <= col("crowd"))
    accounts = (
        sharing.select("pair", "crowd", player=f"{role}_player", is_main=role == "main") for role in ("main", "second")
    )
    order, is_main, joint = col("order"), col("is_main"), col("joint")
    sides, turns, used = (is_main, ~is_main), (is_main != is_main.shift()).sum(), col("device").filter(joint)
    addresses = [col("address").filter(joint & side) for side in sides]
    stayed = pl.any_horizontal(
        (_returns(one) == 0) & (one.count() >= 2 * one.n_unique() + _SETTLED) for one in addresses
    )
    begins = pl.max_horizontal(order.filter(side).min() for side in sides)
    ends = pl.min_horizontal(order.filter(side).max() for side in sides)
    found = (
        pl.concat(accounts)
        .lazy()
        .join(_visits(history).lazy(), on="player")
        .filter(col("users") <= col("crowd"))  # such as a device named "unknown"
        .filter(order.is_between(begins, ends).over("pair"))
        .sort("pair", "order")
        .with_columns(usual_turns=(turns / pl.len()).over("pair") * (pl.len().over("pair", "device") - 1))
        .with_columns(joint=turns.over("pair", "device") >= (col("usual_turns") / 2).clip(_SOME_TURNS))
        .with_columns(own=~joint & (col("usual_turns") >= _SOME_TURNS))
        .group_by("pair")
        .agg(
            joint_devices=used.n_unique(),
            joint_users=col("users").filter(joint).quantile(0.5, "higher").cast(pl.Int64),
            switches=_returns(used),
            stayed_home=stayed & _many_roam(history),
            places=pl.min_horizontal(col("away").filter(joint & side).drop_nulls().n_unique() for side in sides),
            own_main=col("own").filter(is_main).mean(),
            own_second=col("own").filter(~is_main).mean(),
        )
    )
    return pairs.select("pair").join(found.collect(), on="pair", how="left", maintain_order="left").drop("pair")
