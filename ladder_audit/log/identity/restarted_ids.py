"""Keep apart the games of monthly files or sheets that each number theirs from 1, or have no ids and no dates."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import polars as pl

_PLAYERS = ("player", "player1", "player2")
_TIMES = ("started_at", "ended_at")


def ids_restart(periods: Mapping[str, Sequence[pl.DataFrame]]) -> bool:
    """Each period has its games and any seats. Overlapping exports share ids too, but for the same games."""
    if not all(map(_needs_ids, (frames[0] for frames in periods.values()))):
        return False
    for one, other in pairwise(map(_fingerprints, periods.values())):
        shared = one.join(other, on="game_id")
        is_same_start = one["game_id"].head(1).equals(other["game_id"].head(1))
        if is_same_start and 2 * (shared["print"] != shared["print_right"]).sum() > shared.height:
            return True
    return False


def with_period_in_ids(frame: pl.DataFrame, period: str) -> pl.DataFrame:
    return frame.with_columns(game_id=pl.lit(f"{period}:") + _id(frame))


def _needs_ids(games: pl.DataFrame) -> bool:
    """Games that have times get ids that tell them apart."""
    return "game_id" in games.columns or not any(games[name].count() for name in _TIMES)


def _id(frame: pl.DataFrame) -> pl.Expr:
    return pl.col("game_id") if "game_id" in frame.columns else (pl.int_range(pl.len()) + 1).cast(pl.String)


def _fingerprints(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """For each id, a number that stands for its players and its time."""
    prints = []
    for frame in frames:
        parts = [pl.col(name).str.to_lowercase() for name in _PLAYERS if name in frame.columns]
        parts += [pl.coalesce(_TIMES)] if _TIMES[0] in frame.columns else []
        prints.append(frame.select(game_id=_id(frame), print=pl.sum_horizontal(part.hash() % 2**32 for part in parts)))
    return pl.concat(prints).group_by("game_id", maintain_order=True).sum()
