"""When two accounts were in use, by their logins: side by side, or one after the other. Times are in seconds."""

import numpy as np
import polars as pl
from polars import col

from ladder_audit.accounts.activity.crowds import key
from ladder_audit.accounts.activity.logins import logins
from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array, numbers
from ladder_audit.engine.history import History

_DAY = 86_400
_LEAST = 3  # logins, to have started or stopped at all
_STRAGGLERS = 0.1  # the share of logins that may come after an account has stopped, as when it finishes its games
_EITHER_SIDE = 10  # logins before and after a hand-over, whose devices are compared


@once
def _by_player(history: History) -> pl.DataFrame:
    """The logins, each with its player's usual `hour`, which is blank if they have only dates."""
    angle = col("at") % _DAY * (2 * np.pi / _DAY)
    hour = pl.arctan2(angle.sin().mean(), angle.cos().mean()).over("player") * 12 / np.pi
    rows = logins(history).select("player", "device", at=col("latest").dt.epoch("s"), hour=hour)
    return rows.sort("player", maintain_order=True)


def measure(history: History, pairs: pl.DataFrame) -> pl.DataFrame:
    """The `overlap` of each pair's periods, as a share of the shorter, and whether one `handed_over` to the other.

    A hand-over has a `pause_days`, in which some other `newcomers` began too, and then some `stragglers`.
    """
    rows = _by_player(history)
    player, at = numbers(rows["player"]), numbers(rows["at"], np.int64)
    known = pairs.filter(
        pl.all_horizontal(col("main_player", "second_player").is_in(rows["player"].unique().implode()))
    )
    sides = np.array([numbers(known[f"{role}_player"]) for role in ("main", "second")])
    main_first = np.less_equal(*at[np.searchsorted(player, sides)])
    sides = np.where(main_first, sides, sides[::-1])  # the earlier account, and the later
    first, stop = np.searchsorted(player, sides), np.searchsorted(player, sides, "right")
    begins, ends = at[first], at[stop - 1]
    split = np.searchsorted(key(player, at), key(sides[0], begins[1]), "right")  # where the later account comes in
    fewest, stragglers = np.minimum(split - first[0], stop[1] - first[1]), stop[0] - split
    stopped, starts = at[split - 1], np.sort(at[np.diff(player, prepend=-1) > 0])
    hours = rows["hour"].gather(first[0]) - rows["hour"].gather(first[1])
    found = known.select(
        "pair",
        overlap=np.maximum(ends.min(axis=0) - begins[1], 0) / np.maximum((ends - begins).min(axis=0), 1),
        handed_over=(fewest >= _LEAST) & (stragglers <= _STRAGGLERS * fewest),
        main_first=main_first,
        pause_days=np.maximum(-((stopped - begins[1]) // _DAY), 1),
        newcomers=np.searchsorted(starts, begins[1], "right") - np.searchsorted(starts, stopped) - 1,
        stragglers=stragglers,
        hours_apart=((hours + 12) % 24 - 12).abs().round(1),
        before=_rows(np.maximum(split - _EITHER_SIDE, first[0]), split),
        after=_rows(first[1], np.minimum(first[1] + _EITHER_SIDE, stop[1])),
    )
    found = found.join(_kept(found.filter("handed_over"), rows["device"]), on="pair", how="left")
    return (
        pairs.select("pair").join(found, on="pair", how="left", maintain_order="left").drop("pair", "before", "after")
    )


def _rows(start: Array, stop: Array) -> pl.Expr:
    return pl.int_ranges(pl.Series(start), pl.Series(stop))


def _kept(hand_overs: pl.DataFrame, devices: pl.Series) -> pl.DataFrame:
    """The `kept_devices`, used both `before` and `after` each hand-over, and their `kept_share` of those logins."""
    near = hand_overs.unpivot(["before", "after"], index="pair", variable_name="side").explode("value")
    near = near.with_columns(device=pl.lit(devices).gather("value")).drop_nulls("device")
    near = near.with_columns(kept=col("side").n_unique().over("pair", "device") == 2)
    return near.group_by("pair").agg(
        kept_share=col("kept").mean(), kept_devices=col("device").filter("kept").n_unique()
    )
