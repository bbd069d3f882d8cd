"""The games between the two accounts of each pair that is being weighed, and the rungs that they gained."""

import numpy as np
import polars as pl

from ladder_audit.accounts.as_arrays import spans
from ladder_audit.accounts.numbering import accounts
from ladder_audit.accounts.play.head_to_head import head_to_head
from ladder_audit.accounts.play.quick_games import quick_games
from ladder_audit.engine.arrays import Array
from ladder_audit.engine.history import History


def games_between(history: History, main: Array, second: Array, rows: Array) -> pl.DataFrame:
    """Each `pair`'s finished games in order, with whether the main account `won`, and its `climb` in rungs.

    `rows` are the pairs' places in `head_to_head`, or -1.
    """
    pairs, met = head_to_head(history), np.flatnonzero(rows >= 0)
    owner, places = spans(pairs.bounds[rows[met]], pairs.bounds[rows[met] + 1])
    finished = pairs.loser[places] >= 0
    pair, places = met[owner[finished]], places[finished]
    game, loser = pairs.game[places], pairs.loser[places]
    games = pl.select(
        pair=pair.astype(np.uint32),
        game=game.astype(np.uint32),
        won=loser == (second > main)[pair],
        drawn=loser == 2,
        quick=quick_games(history)[game] & (loser != 2),
        player=accounts(history).player[main[pair]].astype(np.int32),
    )
    climbs = _climbs(history).filter(pl.col("game").is_in(games["game"].implode()))
    climbs = climbs.group_by("game", pl.col("player").to_physical().cast(pl.Int32)).agg(pl.col("climb").sum())
    games = games.join(climbs.collect(), on=["game", "player"], how="left", maintain_order="left")
    return games.drop("player").with_columns(pl.col("climb").fill_null(0))


def usual_climb(history: History) -> pl.DataFrame:
    """For each `ladder`, the rungs gained by a game that gains any, on average."""
    return _climbs(history).group_by("ladder").agg(usual_climb=pl.col("climb").mean()).collect()


def _climbs(history: History) -> pl.LazyFrame:
    climb = pl.col("from_rung") - pl.col("to_rung")
    rises = history.view("ledger").filter(climb > 0, pl.col("game").is_not_null())
    return rises.with_columns(climb=climb.cast(pl.Int64))
