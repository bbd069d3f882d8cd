"""What the search for causes needs from a history again and again, fetched once."""

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.history import History
from ladder_audit.engine.plan import Plan


@once
def plan_of(history: History) -> Plan:
    """The steps and outcomes that the kernel runs. They take work, so ladders whose tables match do without."""
    return Plan(history.log, history.rules, history.options)


@once
def game_column(history: History, name: str) -> pl.Series:
    """A column of the view `all_games`, to index by a game's number."""
    return history.view("all_games").select(name).collect().to_series()
