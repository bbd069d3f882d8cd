"""Ways in which a real export falls short of a whole history."""

from random import Random

import polars as pl

import ladder_audit as la

Tables = dict[str, pl.DataFrame]
# The time by which each table's rows are exported.
_WHEN = {
    "games": "started_at",
    "events": "at",
    "vacations": "started_at",
    "challenges": "issued_at",
    "moves": "at",
    "standings": "at",
}


def cut(tables: Tables, share: float, *, keep_open: bool) -> Tables:
    """Lose the first `share` of the games, and the opening order, ratings and records.

    With `keep_open`, games and vacations that were under way at the cut stay.
    """
    starts = tables["games"]["started_at"].sort()
    moment = starts[int(share * len(starts))]
    kept = dict(tables)
    for name in _WHEN.keys() & tables.keys():
        column = "ended_at" if keep_open and "ended_at" in tables[name].columns else _WHEN[name]
        kept[name] = tables[name].filter((pl.col(column) >= moment).fill_null(True))
    if "moves" in kept:
        kept["moves"] = kept["moves"].join(kept["games"], on="game_id", how="semi", maintain_order="left")
    kept["players"] = tables["players"].drop("rank", "rating", "wins", "losses", "draws", strict=False)
    return kept


def dates_only(tables: Tables) -> Tables:
    return {name: frame.with_columns(pl.col(pl.Datetime("us", "UTC")).dt.date()) for name, frame in tables.items()}


def without_starts(tables: Tables) -> Tables:
    return tables | {"games": tables["games"].drop("started_at")}


def with_bad_row(tables: Tables, name: str, rng: Random) -> la.Log:
    """Spoil a row of one table, and load the log without it."""
    frame = tables[name]
    spoilable = {"ladders": ["ladder"], "players": ["player"], "games": ["result", "started_at"]}
    column = rng.choice(spoilable.get(name) or [_WHEN[name]])
    is_chosen = pl.int_range(pl.len()) == rng.randrange(frame.height)
    junk = pl.lit(None if name in ("ladders", "players") else "?!", pl.String)
    spoiled = frame.with_columns(pl.when(is_chosen).then(junk).otherwise(pl.col(column).cast(pl.String)).alias(column))
    log = la.load(tables | {name: spoiled}, skip_bad_rows=True)
    assert log.rejected["table"].to_list() == [name]
    return log
