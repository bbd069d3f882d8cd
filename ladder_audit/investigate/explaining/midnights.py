"""A player's defenses and quota at each midnight.

The replay records only the midnights with too few defenses, and its figures stand for those. The rest are worked out
again from the ledger.
"""

import polars as pl

from ladder_audit.engine.history import History
from ladder_audit.engine.ticks import microseconds
from ladder_audit.investigate.sources import ladder_frame, on_ladder, tick_of_step
from ladder_audit.log.moments import start_of_day
from ladder_audit.rules.settings import Settings
from ladder_audit.schemas.models import MORE_THAN_TWO, TIME

RUNGS_LOWER = pl.col("opponent_rung") - pl.col("rung_start")


def is_in_reach(settings: Settings) -> pl.Expr:
    """Whether the opponent started a game on a rung that makes it a defense."""
    return RUNGS_LOWER.is_between(settings.defense_nearest, settings.defense_farthest)


def midnights(history: History, ladder: int, player: str) -> pl.DataFrame:
    """Each midnight that found the player on the ladder.

    Columns:
        tick, rung: When, and where they stood.
        defenses, quota, short: How many they had, how many they owed if any, and whether that was too few.
    """
    settings, here = history.settings.each[ladder], on_ladder(ladder)
    zone, home = settings.tz or history.log.tz, ladder_frame(history, [ladder])
    opened, clock = home.select(first=history.of_ladder("first_tick"), now=history.of_ladder("now_tick")).row(0)
    days = pl.Series([opened, clock] if opened <= clock else [0, 0], dtype=TIME).dt.convert_time_zone(zone).dt.date()
    rows = pl.select(tick=start_of_day(pl.date_range(days[0], days[1]), zone).to_physical().unique().sort())
    # Of all that happens at midnight, only removals for inactivity come before the check.
    seen = (pl.col("tick") + (pl.col("cause") != "inactivity")).cum_max().alias("seen")
    change = pl.col("from_rung").is_null().cast(pl.Int64) - pl.col("to_rung").is_null().cast(pl.Int64)
    sizes = history.view("ledger").filter(here).select(seen, size=change.cum_sum()).collect()
    rungs = history.follow([player], history.log.ladders[ladder], "rung").select(seen, "rung")
    rows, scored = rows.filter(pl.col("tick") > opened), history.view("seats").filter(here).drop_nulls("score")
    for known in (rungs, sizes, _fewest_opponents(history, scored)):
        rows = rows.join_asof(known, left_on="tick", right_on="seen").drop("seen")

    on_top = (pl.col("rung") <= settings.defense_top).fill_null(False)
    streak = pl.int_range(1, pl.len() + 1).over(on_top.rle_id())
    each = pl.lit(settings.opponents_per_game) if settings.opponents_per_game else pl.col("opponents").fill_null(1)
    reach = pl.min_horizontal(settings.defense_farthest, pl.col("size") - pl.col("rung")) - settings.defense_nearest + 1
    quota = pl.min_horizontal(each.cast(pl.Int64) * (settings.defenses or 0), reach).clip(lower_bound=0)
    rows = rows.with_columns(quota=pl.when(on_top & (streak > settings.defense_grace)).then(quota)).drop_nulls("rung")
    judged = history.view("delinquencies").collect().filter(here, pl.col("player") == player)
    judged = judged.select(tick=pl.col("at").to_physical(), had="defenses", owed="quota")
    for known in (_defended(history, ladder, scored.filter(player=player), rows["tick"]), judged):
        rows = rows.join(known, on="tick", how="left", maintain_order="left")
    defenses, short = pl.coalesce("had", "defenses", 0).cast(pl.Int64), pl.col("had").is_not_null()
    return rows.select("tick", "rung", defenses=defenses, quota=pl.coalesce("owed", "quota"), short=short)


def _fewest_opponents(history: History, scored: pl.LazyFrame) -> pl.DataFrame:
    """The replay takes the smallest game so far as the ladder's number of opponents."""
    if history.log.has(MORE_THAN_TWO):
        seats = scored.select("end_step", opponents=pl.len().over("game") - pl.len().over("game", "team"))
    else:
        seats = scored.select(pl.col("end_step").min(), opponents=1).drop_nulls()
    rows = seats.sort("end_step").collect()
    return rows.select(seen=tick_of_step(history, pl.col("end_step")) + 1, opponents=pl.col("opponents").cum_min())


def _defended(history: History, ladder: int, own: pl.LazyFrame, ticks: pl.Series) -> pl.DataFrame:
    settings, seats = history.settings.each[ladder], history.view("seats")
    others = seats.select("game", opponent="player", opponent_team="team", opponent_rung="rung_start")
    met = own.select("game", "team", "rung_start", "end_step").join(others, on="game")
    games = met.filter(pl.col("team") != pl.col("opponent_team"), is_in_reach(settings)).collect()
    ended = games.select(tick_of_step(history, pl.col("end_step"))).to_series()
    # Each game is a defense at every midnight after its end, until it leaves the window.
    first, stop = (ticks.search_sorted(at, "right") for at in (ended, ended + microseconds(settings.defense_window)))
    nights = games.select("opponent", night=pl.int_ranges(first, stop)).explode("night").drop_nulls("night")
    count = pl.col("opponent").n_unique() if settings.defense_counts == "opponents" else pl.len()
    return nights.group_by("night").agg(defenses=count).select("defenses", tick=pl.lit(ticks).gather("night"))
