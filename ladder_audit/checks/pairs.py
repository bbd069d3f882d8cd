"""Find the games that two players had against each other. In doubles, each two opponents are a pair."""

from datetime import timedelta
from typing import Literal, get_args

import numpy as np
import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array, numbers
from ladder_audit.engine.history import History
from ladder_audit.engine.ticks import NEVER, NO_STEP, microseconds
from ladder_audit.engine.timeline.challenges import pair_key
from ladder_audit.schemas.models import MORE_THAN_TWO

PAIR = pair_key("challenger", "defender").alias("pair")
# The log's games that have started; those and the replay's forfeits; or all whose challenges have been made.
Which = Literal["logged", "played", "made"]


def pair_games(history: History, within: timedelta | None = None) -> pl.DataFrame:
    """The games of pairs that met more than once, by `group` and in order, with the players `one` and `other`.

    With `within`, only pairs that ever started a game at most that long after their last one ended, or before it had.
    """
    met, (repeats, gaps) = history.view("meetings").collect(), _gaps(history)
    chosen = repeats if within is None else repeats[gaps <= microseconds(within)]
    is_chosen = np.zeros(met.height, bool)
    is_chosen[chosen] = True
    order = numbers(met["by_pair"] if len(chosen) else met["by_pair"].clear())  # a clean log needs no more work
    group = np.cumsum((numbers(met["before"]) < 0).take(order), dtype=np.int32)  # one for each pair on a ladder
    kept = np.flatnonzero(np.isin(group, group[is_chosen.take(order)], kind="table"))
    return _placed(history, _opponents(history).collect()[order[kept]].with_columns(group=group[kept]), "logged")


def and_challenged_pairs(history: History, games: pl.DataFrame) -> pl.DataFrame:
    """Some `pair_games`, and all of each pair that has a challenge with a time of its own, which starts do not show."""
    challenges, games = history.view("challenges").collect(), games.select("game", "one", "other")
    if challenges.is_empty():
        return games
    theirs = games_between(history, challenges, "made").select(games.columns)
    return pl.concat([games, theirs]).unique(maintain_order=True)


def games_between(history: History, challenges: pl.DataFrame, which: Which = "logged") -> pl.DataFrame:
    """The games of each challenge's two players against each other, with their `pair`, `ladder` and steps."""
    wanted = pl.col("pair").is_in(challenges.select(PAIR).to_series().implode())
    games = _opponents(history).with_columns(pair=pair_key("one", "other")).filter(wanted)
    return _placed(history, games.collect(), which)


def games_of(history: History, challenges: pl.DataFrame, player: str) -> pl.Series:
    """The games that the players in a column had pending, from the time of the first challenge to that of the last."""
    start, end = (pl.lit(_places(history)[name]).gather("game") for name in ("made_step", "closed_step"))
    steps, theirs = pl.lit(challenges["step"]), pl.col("one", "other").is_in(challenges[player].unique().implode())
    games = _opponents(history).filter(pl.any_horizontal(theirs)).filter(start < steps.max(), end >= steps.min())
    return games.select("game").unique().collect().to_series()


def with_last_game(challenges: pl.DataFrame, games: pl.DataFrame, by: str) -> pl.DataFrame:
    """The challenges whose pair had one of these games before, with the last as `earlier`.

    `by` is `start_step` for the last to start, or `end_step` for the last to end.
    """
    before = games.select("ladder", "pair", earlier="game", step=by).sort("step")
    ordered = challenges.with_columns(PAIR).sort("step")
    found = ordered.join_asof(
        before, on="step", by=["ladder", "pair"], allow_exact_matches=False, check_sortedness=False
    )
    return found.drop_nulls("earlier")


def _opponents(history: History) -> pl.LazyFrame:
    """The rows of the view `meetings`, each as its `game` and the players `one` and `other`."""
    if _only_singles(history):  # which need no table of seats
        return history.view("all_games").select("game", one="player1", other="player2")
    players = pl.lit(history.view("seats").select("player").collect().to_series())
    return history.view("meetings").select("game", one=players.gather("seat"), other=players.gather("other_seat"))


def _only_singles(history: History) -> bool:
    return not history.log.has(MORE_THAN_TWO)


@once
def _places(history: History) -> pl.DataFrame:
    """Where each game is in the replay. Several checks ask this of many games, and it is quicker to keep."""
    played = pl.col("started") & pl.col("on_ladder")
    steps = ("start_step", "end_step", "made_step", "closed_step")
    games = history.view("all_games")
    return games.select("ladder", *steps, logged=played & pl.col("in_log"), played=played, made="challenged").collect()


def _placed(history: History, rows: pl.DataFrame, which: Which) -> pl.DataFrame:
    return rows.hstack(_places(history)[rows["game"]]).filter(which).drop(get_args(Which))


@once
def _gaps(history: History) -> tuple[Array, Array]:
    """The meetings that are not a pair's first, and how long after the end of the one before each of them started."""
    met, steps = history.view("meetings").collect(), _places(history)
    before, games = numbers(met["before"]), numbers(met["game"])
    repeats = np.flatnonzero(before >= 0)
    starts = numbers(steps["start_step"]).take(games.take(repeats))
    ends = numbers(steps["end_step"]).take(games.take(before.take(repeats)))
    ticks = numbers(history.view("steps").collect()["tick"], np.int64)
    ticks = ticks if len(ticks) else np.zeros(1, np.int64)
    return repeats, np.where(ends == NO_STEP, NEVER, ticks.take(starts, mode="clip") - ticks.take(ends, mode="clip"))
