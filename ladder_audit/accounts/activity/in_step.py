"""Accounts that join, leave or take vacations at about the same time."""

import polars as pl

from ladder_audit.accounts.numbering import accounts
from ladder_audit.cache import once
from ladder_audit.engine.history import History

KINDS = ("join", "leave", "vacation")


@once
def _changes(history: History) -> pl.DataFrame:
    """Each account's joins, leaves and vacations, with how many others on its ladder had one `alongside`."""
    events = history.view("events").filter(pl.col("kind").is_in(KINDS[:2]))
    events = events.select("ladder", "player", pl.col("kind").cast(pl.String), "at", until="at")
    away = history.view("vacations").select("ladder", "player", kind=pl.lit("vacation"), at="start", until="end")
    rows = pl.concat([events, away]).drop_nulls("at").collect()
    rows = rows.filter(pl.col("at") <= history.as_of) if history.as_of else rows
    rows = (
        rows.with_columns(within=history.setting("in_step_within"))
        .with_columns(pl.col("ladder", "player").to_physical().cast(pl.Int32))
        .join(accounts(history).frame, on=["ladder", "player"])
        .unique(["account", "kind", "at"], keep="first", maintain_order=True)
        .sort("ladder", "kind", "at", "account")
    )
    at, within = pl.col("at"), pl.col("within")
    nearby = at.search_sorted(at + within, "right") - at.search_sorted(at - within, "left")
    alongside = nearby.over("ladder", "kind").cast(pl.Int64) - 1
    return rows.select("account", "kind", "at", "until", "within", alongside=alongside)


def measure(history: History, pairs: pl.DataFrame) -> pl.DataFrame:
    """How often each pair did each of `KINDS` in step, and `in_step_bits`: how rare that is between strangers."""
    if pairs.is_empty() or not history.log.has("events|vacations"):
        return pairs.with_columns(**dict.fromkeys(KINDS, pl.lit(0)), in_step_bits=0.0).select(*KINDS, "in_step_bits")
    changes = _changes(history)
    of_main = changes.select("kind", "at", main="account", at_main="at", until_main="until").sort("at", "until_main")
    together = [(pl.col(name) - pl.col(f"{name}_main")).abs() <= pl.col("within") for name in ("at", "until")]
    chances = pl.len().over("pair", "kind")  # with many vacations, one is bound to match
    found = (
        pairs.select("pair", "main", "second", "accounts")
        .join(changes, left_on="second", right_on="account")
        .sort("at")
        .join_asof(of_main, on="at", by=["main", "kind"], strategy="nearest", check_sortedness=False)
        .with_columns(bits=((pl.col("accounts") - 1) / (pl.col("alongside") * chances)).log(2) - 2)
        .filter(together)
        .group_by("pair")
        .agg(*((pl.col("kind") == kind).sum().alias(kind) for kind in KINDS), in_step_bits=pl.col("bits").clip(0).sum())
    )
    return pairs.select("pair").join(found, on="pair", how="left", maintain_order="left").drop("pair").fill_null(0)
