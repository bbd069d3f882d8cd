"""Which games ended quickly, as one that is handed over tends to."""

import numpy as np
import polars as pl

from ladder_audit.accounts.as_arrays import games_by_ladder, values
from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array
from ladder_audit.engine.history import History

# Where moves are not counted, a game is short if it took this share of the ladder's median time, or less.
_SHORT_SHARE = 0.2


@once
def quick_games(history: History) -> Array:
    """By game: short, timed out or forfeited; or resigned, where its length is not known."""
    quick, ending = _is_short(history), pl.col("termination")
    if history.log.has("games.termination"):
        quick = quick.fill_null(ending == "resign") | (ending == "timeout") | (ending == "forfeit")
    return values(history, "all_games", quick.fill_null(False) & ~pl.col("forfeited_by_leaving"))


@once
def short_games(history: History) -> Array:
    """By game: played, and known to be short."""
    unplayed = (pl.col("termination") == "forfeit") | (pl.col("plies") == 0)
    short = _is_short(history).fill_null(False) & ~unplayed.fill_null(False)
    return np.logical_and(quick_games(history), values(history, "all_games", short))


@once
def has_quick_games(history: History) -> Array:
    """By ladder. If no game was quick, the log probably cannot show it."""
    return games_by_ladder(history, quick_games(history)) > 0


def _is_short(history: History) -> pl.Expr:
    """By a game's moves, or else by its time. Blank if the log gives neither."""
    log, tests = history.log, [pl.lit(None, pl.Boolean)]
    if log.has("games.plies"):
        tests.append(pl.col("plies") <= history.setting("short_plies"))
    lacks_plies = not log.has("games.plies") or log.games["plies"].has_nulls()
    if lacks_plies and log.has("games.started_at") and log.has("games.ended_at"):
        exact = pl.col("started_at_precision").is_null() & pl.col("ended_at_precision").is_null()
        took = pl.when(exact).then((pl.col("ended_at") - pl.col("started_at")).to_physical())
        usual = took.median() if len(log.ladders) == 1 else took.median().over("ladder")
        tests.append(pl.when(usual > 0).then(took <= usual * _SHORT_SHARE))
    return pl.coalesce(tests)
