"""Devices and addresses that accounts share. They are numbered here, and nothing else sees their text."""

import polars as pl

from ladder_audit.accounts import shortlist
from ladder_audit.cache import once
from ladder_audit.engine.history import History

KINDS = {"device": "device", "address": "ip"}
_CARRIERS = 5  # about how many a site's players have


@once
def logins(history: History) -> pl.DataFrame:
    """The logins known by the cut-off, on any ladder. Each `device` and `address` is numbered in order of first use.

    A number gives nothing away. A hash would, since all addresses can be tried.
    """
    rows = history.log.scan("logins").with_row_index("row")
    rows = rows.filter(pl.col("at") <= history.as_of) if history.as_of else rows

    def numbered(column: str) -> pl.Expr:
        return pl.when(pl.col(column).is_not_null()).then(pl.col("turn").min().over(column)).rank("dense")

    rows = rows.sort("at", "player", *KINDS.values(), maintain_order=True).with_row_index("turn")
    player = pl.col("player").to_physical().cast(pl.Int32)
    exact = pl.when(pl.col("at_precision").is_null()).then(pl.col("at").dt.epoch("s"))
    dated = (pl.col("at_precision") == "day").fill_null(True)
    numbers = {kind: numbered(column).cast(pl.Int32) for kind, column in KINDS.items()}
    return rows.select("row", player=player, at=exact, latest="at", dated=dated, **numbers).collect()


@once
def _uses(history: History) -> dict[str, pl.DataFrame]:
    """For each player and `value`: the `logins` from it, their `share` of the player's, and the `users` of it."""
    return {
        kind: logins(history)
        .drop_nulls(kind)
        .group_by("player", value=kind)
        .agg(logins=pl.len(), row=pl.col("row").min())
        .with_columns(share=pl.col("logins") / pl.col("logins").sum().over("player"), users=pl.len().over("value"))
        for kind in KINDS
    }


@once
def dated_logins(history: History) -> pl.DataFrame:
    """Those that give at least the day, and so have an order, each with its `device_users` and `address_users`."""
    rows = logins(history).filter("dated")
    for kind, uses in _uses(history).items():
        users = uses.unique("value").select(pl.col("value").alias(kind), pl.col("users").alias(f"{kind}_users"))
        rows = rows.join(users, on=kind, how="left", maintain_order="left")
    return rows


def candidates(history: History) -> pl.DataFrame:
    """Pairs that share a device or address which few use, or which both often use."""
    # Passing through one of a carrier's pool of addresses would pair each account with hundreds, and says nothing.
    telling = (pl.col("users") <= 3) | (pl.col("share") >= 0.05)
    return pl.concat(shortlist.sharing(history, uses.filter(telling)) for uses in _uses(history).values())


def measure(history: History, pairs: pl.DataFrame, kind: str) -> pl.DataFrame:
    """The rarest device or address that each pair shares, in columns named after `kind`."""
    uses = _uses(history)[kind]
    shared, players = uses.filter(pl.col("users") > 1), uses["player"].unique()
    others, beyond_pair, rarity = max(len(players) - 1, 1), pl.col("users") - 2, pl.col("rarity")
    of_each = (1 - beyond_pair / others) / (1 + (2.5 * beyond_pair / history.setting("crowd_size")) ** 2)
    # Sharing says more where few accounts share anything.
    seldom = pl.lit(len(players) / max(shared["player"].n_unique(), 1)).log(2).clip(0, 3)
    link = (others / (pl.col("users") - 1)).log(2) + seldom
    # A phone passes through many rare addresses, and so meets strangers: most of all, those with the same carrier.
    by_chance = _CARRIERS * (rarity * (beyond_pair + pl.col("logins_main").is_null())).sum().over("pair") / others
    # One carrier gives many addresses that others use too, so each further one of those says less.
    times = pl.min_horizontal("logins", "logins_main") * rarity
    beyond_chance = pl.col("times") * (1 + 1 / pl.col("by_chance")).log(2)
    found = (
        pairs.select("pair", "ladder", "main_player", "second_player")
        .join(shared, left_on="second_player", right_on="player")
        .join(shared, how="left", left_on=["main_player", "value"], right_on=["player", "value"], suffix="_main")
        .with_columns(rarity=of_each)
        .with_columns(by_chance=by_chance)
        .drop_nulls("logins_main")
        .sort("pair", "users", pl.min_horizontal("share", "share_main").neg(), "value")
        .group_by("pair")
        .agg(
            pl.col("value", "row", "users", "logins", "logins_main", "rarity", "by_chance").first(),
            count=pl.len(),
            times=times.filter(beyond_pair == 0).sum() + times.filter(beyond_pair > 0).pow(2).sum().sqrt(),
            reliance=pl.min_horizontal((pl.col(one) * rarity).sum() for one in ("share", "share_main")),
        )
        .with_columns(rarity=pl.min_horizontal(rarity, (beyond_chance / link).fill_nan(None)))
        .with_columns(link=rarity * link)
    )
    known = pl.all_horizontal(pl.col("main_player", "second_player").is_in(players.implode()))
    found = pairs.select("pair", known=known).join(found, on="pair", how="left", maintain_order="left")
    return found.select(pl.exclude("pair").name.prefix(f"{kind}_"))


def label(history: History, kind: str, reveal: bool) -> pl.Expr:
    """How to name the device or address that `measure` found."""
    if reveal and history.log.has(f"logins.{KINDS[kind]}"):
        return pl.lit(history.log.table("logins")[KINDS[kind]]).gather(f"{kind}_row")
    return pl.format("#{}", f"{kind}_value")
