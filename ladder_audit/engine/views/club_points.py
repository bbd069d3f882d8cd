"""A club's points table. Points add up in any order, so this needs no loop."""

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.views.games import all_games
from ladder_audit.engine.views.league import league_games
from ladder_audit.engine.views.moves import ledger
from ladder_audit.engine.views.nights import night_of, nights
from ladder_audit.engine.views.seats import seats

_WHO = ("ladder", "player")


@once
def _scores(replay: Replay) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each `score` in the club's own games and in league games, with its `night` and `end_step`."""
    games = all_games(replay).select("game", "end_step", "kind", "counted", night=night_of(replay, "start"))
    own = seats(replay).select(*_WHO, "game", "score").drop_nulls("score").join(games, on="game")
    league = league_games(replay).lazy().drop_nulls("score").join(games.remove(counted=False), on="game")
    return own.collect(), league.collect()


def _results(replay: Replay, stop: pl.Expr, held: pl.LazyFrame) -> pl.LazyFrame:
    """Each `score` that counts, and its `night`."""
    own, league = (rows.lazy().filter(pl.col("end_step") < stop) for rows in _scores(replay))
    own = own.select(*_WHO, "night", "score")
    if league_games(replay).is_empty():
        return own
    home = league.filter(pl.col("kind") == "league_home").join(held, on=["ladder", "night"], how="semi")
    home = home.group_by(*_WHO, "night").agg(pl.col("score").max())
    week = pl.col("night").dt.truncate("1w").alias("week")
    results = pl.concat([own.join(home, on=[*_WHO, "night"], how="anti"), home]).with_columns(week)
    away = league.filter(pl.col("kind") == "league_away").group_by(*_WHO, week).agg(away=pl.col("score").max())
    away = away.join(held.group_by("ladder", week).agg(pl.col("night").min()), on=["ladder", "week"])
    # An away result stands in for the week's worst result, or for a missed night.
    is_worst = pl.struct("score", "night").rank("ordinal").over(*_WHO, "week") == 1
    bettered = results.join(away.drop("night"), on=[*_WHO, "week"], how="left").select(
        *_WHO, "night", score=pl.when(is_worst).then(pl.max_horizontal("score", "away")).otherwise("score")
    )
    alone = away.join(results, on=[*_WHO, "week"], how="anti").select(*_WHO, "night", score="away")
    return pl.concat([bettered, alone])


def table(replay: Replay, entered: pl.DataFrame, stop: pl.Expr, moment: int) -> pl.DataFrame:
    """The ranked table of `entered` players, and of those whose only results are league games."""
    rules = replay.plan.rules
    held = nights(replay).lazy().filter(pl.col("at").to_physical() <= moment)
    results = _results(replay, stop, held)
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
    ever_entered = ledger(replay).filter(pl.col("tick") <= moment).select(_WHO)
    guests = (
        totals.select(_WHO)
        .join(ever_entered, on=_WHO, how="anti")
        .filter(rules.value(lambda settings: settings.ranked_by == "points"))
    )
    listed = (
        pl.concat([entered.lazy(), guests])
        .unique()
        .join(totals, on=_WHO, how="left")
        .with_columns(pl.exclude(_WHO).fill_null(0))
    )
    games = pl.col("games") * rules.value(lambda settings: 1 if settings.games_tiebreak == "more" else -1)
    rank = pl.struct("points", games, "cumulative").rank("min", descending=True).over("ladder")
    return listed.with_columns(rank=rank.cast(pl.Int64)).collect(engine="in-memory")  # quicker on so few rows
