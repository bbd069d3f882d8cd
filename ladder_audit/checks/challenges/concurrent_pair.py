"""A pair plays one game at a time."""

from datetime import timedelta

import polars as pl

from ladder_audit.checks.challenges.open_games import with_open_games
from ladder_audit.checks.definition import Findings, Severity, check, finding
from ladder_audit.checks.pairs import challenger_first, pair_games
from ladder_audit.checks.phrases import AT_START, blame_challenger, challenged
from ladder_audit.engine.history import History


@check("concurrent-pair", Severity.LEAD, needs=["games.started_at"], wants=["games.ended_at"], setting="open_per_pair")
def concurrent_pair(history: History) -> Findings:
    """Flag games that start while the same pair already has the most allowed open."""
    games = pair_games(history, timedelta())
    overlapping = games.filter(pl.col("end_step").cum_max().shift().over("group") > pl.col("start_step"))
    overlapping = history.lookup(overlapping, *AT_START, "challenger").with_columns(**challenger_first())
    found = with_open_games(history, overlapping, games).filter(
        pl.col("open_games").list.len() >= history.setting("open_per_pair")
    )
    return found.unique("game", keep="first", maintain_order=True).select(
        finding(
            pl.format(
                "{} while their game {} was still open",
                challenged(pl.col("one"), pl.col("other")),
                pl.col("open_games").list.last(),
            ),
            at="start",
            players=["one", "other"],
            games=["game_id", pl.col("open_games").list.tail(10)],
            responsible=blame_challenger(),
        )
    )
