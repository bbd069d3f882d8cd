"""Keep apart the games of monthly files or sheets that each number theirs from 1, or have no ids and no dates."""

from collections.abc import Sequence
from itertools import pairwise

import polars as pl

from ladder_audit.log.problems import PART

_TIMES = ("started_at", "ended_at")
_FEWEST_ALIKE = 3  # undated games; fewer may be rematches by chance
_Period = Sequence[pl.DataFrame]  # its games, and any seats


def is_dated(games: pl.DataFrame) -> bool:
    return any(games[name].count() for name in _TIMES)


def ids_restart(periods: Sequence[_Period]) -> bool:
    """Overlapping exports share ids too, but for the same games. Generated ids tell dated games apart anyway."""
    dated = all(is_dated(games) for games, *_ in periods)
    if dated and not all("game_id" in games.columns for games, *_ in periods):
        return False
    for one, other in pairwise(_fingerprints(frames, dated) for frames in periods):
        shared = one.join(other, on="game_id")
        alike = (shared["print"] == shared["print_right"]).sum()
        is_repeated = alike >= shared.height / 2 if dated else alike >= max(_FEWEST_ALIKE, 0.9 * shared.height)
        if one["game_id"][0] == other["game_id"][0] and not is_repeated:
            return True
    return False


def continued(frame: pl.DataFrame, period: str, first: pl.DataFrame) -> pl.DataFrame:
    """A later period's rows. The `first` keeps its ids, since a store may hold it from when it was the only one."""
    if "game_id" in frame.columns:
        return frame.with_columns(game_id=pl.lit(f"{period}:") + pl.col("game_id"))
    return frame.with_columns(pl.lit(first[PART][0], pl.UInt32).alias(PART))  # as if pasted below it


def _fingerprints(frames: _Period, dated: bool) -> pl.DataFrame:
    """For each id, or each row where there is none, a number that stands for its time or else its players."""
    prints = []
    for frame in frames[:1] if dated else frames:
        what = pl.coalesce(_TIMES) if dated else pl.struct(pl.col("^(player[12]?|place)$"))
        game = pl.coalesce("^game_id$", (pl.int_range(pl.len()) + 1).cast(pl.String))
        prints.append(frame.select(game_id=game, print=what.hash() % 2**32))
    return pl.concat(prints).group_by("game_id", maintain_order=True).sum()
