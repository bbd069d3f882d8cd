"""Accounts that join, leave or take vacations in step."""

import numpy as np
import polars as pl

from ladder_audit.accounts.records import accounts
from ladder_audit.cache import once
from ladder_audit.engine.arrays import numbers
from ladder_audit.engine.history import History
from ladder_audit.engine.timeline.steps import search_within

KINDS = ("join", "leave", "vacation")


@once
def _changes(history: History) -> pl.DataFrame:
    """Each account's joins, leaves and vacations, with how many others on its ladder had one `alongside`."""
    events = history.view("events").collect().filter(pl.col("kind").is_in(KINDS[:2]))
    events = events.select("ladder", "player", pl.col("kind").cast(pl.String), "at", until="at")
    away = (
        history.view("vacations").collect().select("ladder", "player", kind=pl.lit("vacation"), at="start", until="end")
    )
    rows = pl.concat([events, away]).drop_nulls("at")
    rows = rows.filter(pl.col("at") <= history.as_of) if history.as_of else rows
    rows = (
        rows.with_columns(within=history.setting("in_step_within"))
        .with_columns(pl.col("ladder", "player").to_physical().cast(pl.Int32))
        .join(accounts(history).frame, on=["ladder", "player"])
        .unique(["account", "kind", "at"], keep="first", maintain_order=True)
        .sort("ladder", "kind", "at", "account")
    )
    group = numbers(rows.select(pl.struct("ladder", "kind").rle_id()).to_series())
    low, high = np.searchsorted(group, group), np.searchsorted(group, group, "right")
    at, within = numbers(rows["at"], np.int64), numbers(rows["within"], np.int64)
    alongside = search_within(at, low, high, at + within) - search_within(at, low, high, at - within, "left") - 1
    return rows.select("account", "kind", "at", "until", "within", alongside=pl.Series(alongside))


def measure(history: History, pairs: pl.DataFrame) -> pl.DataFrame:
    """How often each pair did each of `KINDS` in step, and `in_step_bits`: how rare that is between strangers."""
    changes = _changes(history) if pairs.height and {"events", "vacations"} & set(history.log.tables) else None
    if changes is None:
        return pairs.with_columns(**dict.fromkeys(KINDS, pl.lit(0)), in_step_bits=0.0).select(*KINDS, "in_step_bits")
    together = pl.all_horizontal(
        (pl.col(name) - pl.col(f"{name}_main")).abs() <= pl.col("within") for name in ("at", "until")
    )
    chances = pl.len().over("pair", "kind")  # with many vacations, one is bound to match
    found = (
        pairs.select("pair", "main", "second", "accounts")
        .join(changes, left_on="second", right_on="account")
        .sort("at")
        .join_asof(
            changes.select("kind", "at", main="account", at_main="at", until_main="until").sort("at", "until_main"),
            on="at",
            by=["main", "kind"],
            strategy="nearest",
            check_sortedness=False,
        )
        .with_columns(bits=((pl.col("accounts") - 1) / (pl.col("alongside") * chances)).log(2) - 2)
        .filter(together)
        .group_by("pair")
        .agg(
            *((pl.col("kind") == kind).sum().alias(kind) for kind in KINDS),
            in_step_bits=pl.col("bits").clip(0).sum(),
        )
    )
    return pairs.select("pair").join(found, on="pair", how="left", maintain_order="left").drop("pair").fill_null(0)
