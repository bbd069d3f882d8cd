"""When two accounts were in use, by their logins: side by side, or one after the other. Times are in seconds."""

import numpy as np
import polars as pl
from polars import col

from ladder_audit.accounts.activity.crowds import key
from ladder_audit.accounts.activity.logins import dated_logins
from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array, numbers
from ladder_audit.engine.history import History

_DAY = 86_400
_LEAST, _SHORTEST = 3, 7 * _DAY  # the logins and the time that make a period
_MISSED = 4  # logins that an account must have missed, at its usual rate, to have stopped
_STRAGGLERS = 0.1  # the share of logins that may come after an account has stopped, as when it finishes its games
_ABOUT_THEN = 3 * _DAY
_EITHER_SIDE = 10  # logins before and after a hand-over, whose devices are compared
_FEW = 4  # accounts, beyond which a device is not one that somebody kept


@once
def _by_player(history: History) -> pl.DataFrame:
    """The logins, each with its player's usual `hour`, which is blank if they have only dates."""
    angle = col("at") % _DAY * (2 * np.pi / _DAY)
    hour = pl.arctan2(angle.sin().mean(), angle.cos().mean()).over("player") * 12 / np.pi
    device = pl.when(col("device_users") <= _FEW).then("device")
    rows = dated_logins(history).select("player", device, at=col("latest").dt.epoch("s"), hour=hour)
    return rows.sort("player", maintain_order=True)


def measure(history: History, pairs: pl.DataFrame) -> pl.DataFrame:
    """The `overlap` of each pair's periods, as a share of the shorter, and whether one `handed_over` to the other.

    A hand-over has `pause_days`, and may have `stragglers`. About then some other `newcomers` began too, who are a
    `newcomer_share` of all who log in.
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
    split = np.searchsorted(key(player, at), key(sides[0], begins[1]))  # where the later account comes in
    stopped, stragglers = at[np.maximum(split - 1, first[0])], stop[0] - split
    counts, lengths = np.array([split, stop[1]]) - first, np.array([stopped, ends[1]]) - begins
    both_lasted = ((counts >= _LEAST) & (lengths >= _SHORTEST)).all(axis=0)
    fell_silent = (stragglers <= _STRAGGLERS * counts.min(axis=0)) & (counts[0] * lengths[1] > _MISSED * lengths[0])
    starts = np.sort(at[np.diff(player, prepend=-1) > 0])
    newcomers = np.searchsorted(starts, begins[1] + _ABOUT_THEN) - np.searchsorted(starts, stopped - _ABOUT_THEN) - 1
    hours = rows["hour"].gather(first[0]) - rows["hour"].gather(first[1])
    found = known.select(
        "pair",
        overlap=np.maximum(ends.min(axis=0) - begins[1], 0) / np.maximum((ends - begins).min(axis=0), 1),
        main_first=main_first,
        pause_days=-((stopped - begins[1]) // _DAY),
        stragglers=stragglers,
        newcomers=newcomers,
        newcomer_share=newcomers / max(len(starts), 1),
        hours_apart=((hours + 12) % 24 - 12).abs(),
    )
    hand_overs = known.select(
        "pair",
        earlier=sides[0],
        later=sides[1],
        stopped=stopped,
        began=begins[1],
        before=_rows(np.maximum(split - _EITHER_SIDE, first[0]), split),
        after=_rows(first[1], np.minimum(first[1] + _EITHER_SIDE, stop[1])),
    ).filter(both_lasted & fell_silent)
    hand_overs = _borne_out(history, hand_overs)
    found = found.with_columns(handed_over=col("pair").is_in(hand_overs["pair"].implode()))
    found = found.join(_kept(hand_overs, rows["device"]), on="pair", how="left")
    return pairs.select("pair").join(found, on="pair", how="left", maintain_order="left").drop("pair")


def _rows(start: Array, stop: Array) -> pl.Expr:
    return pl.int_ranges(pl.Series(start), pl.Series(stop))


def _borne_out(history: History, hand_overs: pl.DataFrame) -> pl.DataFrame:
    """Leave out those where an account played on the wrong side of the hand-over. Not every visit needs a login."""
    if hand_overs.is_empty():
        return hand_overs
    sides = hand_overs.unpivot(["earlier", "later"], index=["pair", "stopped", "began"], value_name="player")
    seats = history.view("seats").select("game", col("player").to_physical().cast(pl.Int32))
    seats = seats.filter(col("player").is_in(sides["player"].implode()))
    games = history.lookup(seats.collect(), "start", "termination", "started")
    # An account that is given up can still be challenged, and lose by not turning up.
    games = games.filter("started", ~col("termination").is_in(["timeout", "forfeit"]).fill_null(False))
    start = col("start").dt.epoch("s")
    wrong = pl.when(col("variable") == "earlier").then(start > col("began")).otherwise(start < col("stopped"))
    played = sides.join(games, on="player").group_by("pair", "player").agg(wrong=wrong.sum(), games=pl.len())
    return hand_overs.join(played.filter(col("wrong") > 1 + _STRAGGLERS * col("games")), on="pair", how="anti")


def _kept(hand_overs: pl.DataFrame, devices: pl.Series) -> pl.DataFrame:
    """The `kept_devices`, used both `before` and `after` each hand-over, and their `kept_share` of those logins."""
    near = hand_overs.unpivot(["before", "after"], index="pair", variable_name="side").explode("value")
    near = near.with_columns(device=pl.lit(devices).gather("value")).drop_nulls("device")
    near = near.with_columns(kept=col("side").n_unique().over("pair", "device") == 2)
    return near.group_by("pair").agg(
        kept_share=col("kept").mean(), kept_devices=col("device").filter("kept").n_unique()
    )
