"""The views of a club's nights and sign-ins."""

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.timeline.ladders import on_own_ladders
from ladder_audit.engine.views.games import all_games


def night_of(replay: Replay, moment: str) -> pl.Expr:
    return replay.plan.rules.local(pl.col(moment)).dt.date()


@once
def sign_ins(replay: Replay) -> pl.DataFrame:
    """Each player's first sign-in of each night. One with no ladder belongs to the season then running.

    Columns:
        Those of the log's `events` table.
        night: The local date.
    """
    rows = replay.plan.log.scan("events").filter(pl.col("kind") == "sign_in").with_row_index("_row")
    if replay.plan.options.as_of:
        rows = rows.filter(pl.col("at") <= replay.plan.options.as_of)
    rows = on_own_ladders(replay.plan.log, rows).with_columns(night=night_of(replay, "at"))
    seasons = all_games(replay).group_by("ladder").agg(_first=pl.col("start").min(), _last=pl.col("start").max())
    away = pl.max_horizontal(
        night_of(replay, "_first") - pl.col("night"), pl.col("night") - night_of(replay, "_last"), pl.duration(days=0)
    )
    found = (
        rows.join(seasons, on="ladder", how="left").filter(away == away.min().over("_row")).sort("at", "_row").collect()
    )
    first = found.unique(["ladder", "player", "night"], keep="first", maintain_order=True)
    return first.drop("_row", "_first", "_last")


@once
def nights(replay: Replay) -> pl.DataFrame:
    """The dates with a ladder game or a sign-in. An evening of cups is not among them.

    Columns:
        ladder, night: The local date.
        at: Its first game or sign-in.
    """
    games = all_games(replay).filter("started").with_columns(night=night_of(replay, "start"))
    cup_nights = games.filter(pl.col("kind") == "cup").select("ladder", "night")
    signed = (
        sign_ins(replay).lazy().select("ladder", "night", "at").join(cup_nights, on=["ladder", "night"], how="anti")
    )
    played = games.filter("on_ladder").select("ladder", "night", at="start")
    return (
        pl.concat([played, signed])
        .group_by("ladder", "night")
        .agg(pl.col("at").min())
        .drop_nulls("night")
        .sort("ladder", "night")
        .collect()
    )
