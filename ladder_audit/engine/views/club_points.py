"""Club nights and the points table. Points add up in any order, so this needs no loop."""

from typing import TYPE_CHECKING

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.timeline.ladders import on_own_ladders
from ladder_audit.engine.views import frames
from ladder_audit.schemas import models

if TYPE_CHECKING:
    from ladder_audit.engine.history import History

_WHO = ("ladder", "player")


def night_of(history: "History", moment: str) -> pl.Expr:
    return history.local(pl.col(moment)).dt.date()


@once
def sign_ins(history: "History") -> pl.DataFrame:
    """Each player's first sign-in of each night. One with no ladder belongs to the season then running."""
    rows = history.log.scan("events").filter(pl.col("kind") == "sign_in").with_row_index("_row")
    if history.as_of:
        rows = rows.filter(pl.col("at") <= history.as_of)
    rows = on_own_ladders(history.log, rows).with_columns(night=night_of(history, "at"))
    seasons = (
        frames.all_games(history).group_by("ladder").agg(_first=pl.col("start").min(), _last=pl.col("start").max())
    )
    away = pl.max_horizontal(
        night_of(history, "_first") - pl.col("night"), pl.col("night") - night_of(history, "_last"), pl.duration(days=0)
    )
    found = (
        rows.join(seasons, on="ladder", how="left").filter(away == away.min().over("_row")).sort("at", "_row").collect()
    )
    return found.unique([*_WHO, "night"], keep="first", maintain_order=True)


@once
def nights(history: "History") -> pl.DataFrame:
    """Dates with a ladder game or a sign-in, each `at` the first of those. An evening of cups is none."""
    games = frames.all_games(history).filter("started").with_columns(night=night_of(history, "start"))
    cup_nights = games.filter(pl.col("kind") == "cup").select("ladder", "night")
    signed = (
        sign_ins(history).lazy().select("ladder", "night", "at").join(cup_nights, on=["ladder", "night"], how="anti")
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


def _results(history: "History", stop: pl.Expr, held: pl.DataFrame) -> pl.DataFrame:
    """Each `score` that counts, and its `night`."""
    games = frames.all_games(history).filter(pl.col("end_step") < stop).with_columns(night=night_of(history, "start"))
    own = (
        frames.seats(history)
        .drop_nulls("score")
        .join(games.select("game", "night"), on="game")
        .select(*_WHO, "night", "score")
    )
    score = (
        pl.col("result")
        .cast(pl.String)
        .replace_strict({models.FIRST_WINS: 1.0, models.DRAW: 0.5, models.SECOND_WINS: 0.0}, default=None)
    )
    league = (
        games.filter(~pl.col("on_ladder") & pl.col("counted").fill_null(True))
        .select("ladder", "night", "kind", player="player1", score=score)
        .drop_nulls("score")
    )
    home = league.filter(pl.col("kind") == "league_home").join(held.lazy(), on=["ladder", "night"], how="semi")
    home = home.group_by(*_WHO, "night").agg(pl.col("score").max())
    week = pl.col("night").dt.truncate("1w").alias("week")
    results = pl.concat([own.join(home, on=[*_WHO, "night"], how="anti"), home]).with_columns(week)
    away = league.filter(pl.col("kind") == "league_away").group_by(*_WHO, week).agg(away=pl.col("score").max())
    away = away.join(held.lazy().group_by("ladder", week).agg(pl.col("night").min()), on=["ladder", "week"])
    # An away result stands in for the week's worst result, or for a missed night.
    is_worst = pl.struct("score", "night").rank("ordinal").over(*_WHO, "week") == 1
    bettered = results.join(away.drop("night"), on=[*_WHO, "week"], how="left").select(
        *_WHO, "night", score=pl.when(is_worst).then(pl.max_horizontal("score", "away")).otherwise("score")
    )
    alone = away.join(results, on=[*_WHO, "week"], how="anti").select(*_WHO, "night", score="away")
    return pl.concat([bettered, alone]).collect()


def table(history: "History", entered: pl.DataFrame, stop: pl.Expr, moment: int) -> pl.DataFrame:
    """The ranked table of `entered` players, and of those whose only results are league games."""
    rules = history._plan.rules
    held = nights(history).filter(pl.col("at").to_physical() <= moment)
    results = _results(history, stop, held)
    held = held.select("ladder", "night", nights_left=pl.int_range(pl.len(), 0, -1).over("ladder"))
    points = (
        pl.when(pl.col("score") == 0.5)
        .then(rules.value(lambda s: s.draw_points))
        .otherwise(pl.col("score") * rules.value(lambda s: s.win_points))
    )
    played_left = pl.col("night").rank("dense", descending=True).over(_WHO)
    weight = (
        pl.when(rules.value(lambda settings: settings.cumulative == "every_night"))
        .then("nights_left")
        .otherwise(played_left)
    )
    totals = (
        results.join(held, on=["ladder", "night"], how="left")
        .sort(*_WHO, "night", "score")
        .with_columns(points=points.cast(pl.Float64), weight=weight)
        .group_by(_WHO)
        .agg(
            *(
                (pl.col("score") == score).sum().alias(name)
                for name, score in (("wins", 1), ("losses", 0), ("draws", 0.5))
            ),
            points=pl.col("points").sum().round(9),
            games=pl.len().cast(pl.Int64),
            cumulative=(pl.col("points") * pl.col("weight")).sum().round(9),
        )
    )
    ever_entered = frames.moves(history).filter(pl.col("tick") <= moment).select(_WHO)
    guests = (
        totals.select(_WHO)
        .join(ever_entered, on=_WHO, how="anti")
        .filter(rules.value(lambda settings: settings.ranked_by == "points"))
    )
    listed = (
        pl.concat([entered, guests])
        .unique()
        .join(totals, on=_WHO, how="left")
        .with_columns(pl.exclude(_WHO).fill_null(0))
    )
    games = pl.col("games") * rules.value(lambda settings: 1 if settings.games_tiebreak == "more" else -1)
    rank = pl.struct("points", games, "cumulative").rank("min", descending=True).over("ladder")
    return listed.with_columns(rank=rank.cast(pl.Int64))
