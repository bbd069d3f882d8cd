"""The games of the pairs that are being weighed, one by one."""

import numpy as np
import polars as pl

from ladder_audit.accounts.records import accounts, quick_games, records
from ladder_audit.engine.arrays import Array
from ladder_audit.engine.history import History


def between(history: History, main: Array, second: Array, rows: Array) -> pl.DataFrame:
    """Each `pair`'s finished games in order, with who `won` from the main account's side, and its `climb`."""
    pairs, met = records(history), np.flatnonzero(rows >= 0)
    owner, places = pairs.meetings_of(rows[met])
    finished = pairs.loser[places] >= 0
    pair, places = met[owner[finished]], places[finished]
    game, loser = pairs.game[places], pairs.loser[places]
    games = pl.DataFrame(
        {
            "pair": pair.astype(np.uint32),
            "game": game.astype(np.uint32),
            "won": loser == (second > main)[pair],
            "drawn": loser == 2,
            "quick": quick_games(history)[game] & (loser != 2),
            "player": accounts(history).player[main[pair]].astype(np.int32),
        }
    )
    return games.join(_climbs(history, game), on=["game", "player"], how="left", maintain_order="left").select(
        pl.exclude("player", "climb"), pl.col("climb").fill_null(0)
    )


def _climbs(history: History, games: Array) -> pl.DataFrame:
    ledger = history._replay.ledger.rows
    game, source, target = (np.asarray(column) for column in (ledger.game, ledger.source, ledger.target))
    wanted = np.zeros(len(history._replay.plan.outcomes) + 1, bool)  # the last slot is for moves with no game
    wanted[games] = True
    rows = np.flatnonzero(wanted[game]) if len(games) else games
    rows = rows[(target[rows] > 0) & (source[rows] > target[rows])]
    moves = {"game": game[rows], "player": np.asarray(ledger.player)[rows], "climb": source[rows] - target[rows]}
    return (
        pl.DataFrame(moves, {"game": pl.UInt32, "player": pl.Int32, "climb": pl.Int64})
        .group_by("game", "player")
        .agg(pl.col("climb").sum())
    )


def usual_climb(history: History, ladders: Array) -> Array:
    """The rungs gained by a game that gains any, on average, on each of these ladders."""
    ledger, found = history._replay.ledger, np.zeros(len(history.log.ladders))
    game, source, target = (np.asarray(column) for column in (ledger.rows.game, ledger.rows.source, ledger.rows.target))
    for ladder in np.unique(ladders):
        own = slice(*ledger.first_move[ladder : ladder + 2])
        rise = source[own] - target[own]
        rose = (rise > 0) & (target[own] > 0) & (game[own] >= 0)
        found[ladder] = np.sum(rise, where=rose, dtype=np.int64) / max(int(np.count_nonzero(rose)), 1)
    return found[ladders]


def described(history: History, games: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Add columns of the replayed games. Only the rows asked for are kept, since a whole column can be large."""
    wanted = history.view("all_games").select(pl.col(columns).gather(games["game"]))
    return games.hstack(wanted.collect())
