"""A pair must wait after a game before playing again."""

from datetime import timedelta

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, Severity, check, finding
from ladder_audit.checks.pairs import challenger_first, pair_games
from ladder_audit.checks.phrases import (
    AT_START,
    blame_challenger,
    challenged,
    doubt,
    said,
    start_unknown,
    unless_at_any_hour,
)
from ladder_audit.engine.history import History
from ladder_audit.schemas import models
from ladder_audit.text import duration_of


@check(
    "rechallenge",
    Severity.BREACH,
    needs=[TIMES],
    wants=["games.started_at", "games.ended_at"],
    setting="rechallenge_wait",
)
def rechallenge(history: History) -> Findings:
    """Flag games that start too soon after the same pair's last game ended."""
    longest = max(variant.settings.rechallenge_wait or timedelta() for variant in history.settings.variants)
    hidden = timedelta(days=2 * history.log.has(models.BARE_DATES))  # by bare dates, at the two ends
    games = pair_games(history, longest + hidden)
    ended = games.select("group", earlier="game", step="end_step").sort("step")
    games = games.sort("start_step").join_asof(
        ended, left_on="start_step", right_on="step", by="group", allow_exact_matches=False, check_sortedness=False
    )
    games = history.lookup(games.drop_nulls("earlier"), "start")
    games = history.lookup(games, "end", "end_latest", game="earlier", prefix="earlier_")
    wait, gap = history.setting("rechallenge_wait"), pl.col("start") - pl.col("earlier_end")
    games = games.filter(pl.col("start") - pl.col("earlier_end_latest") < wait, wait > timedelta())
    games = history.lookup(games, *AT_START, "challenger", "result").with_columns(**challenger_first())
    games = history.lookup(
        games,
        "game_id",
        "challenger",
        "result",
        "ended_at",
        "forfeited_by_leaving",
        game="earlier",
        prefix="earlier_",
    )
    binds_both, same = (
        history.setting("rechallenge_by") == "either",
        pl.col("challenger") == pl.col("earlier_challenger"),
    )
    games = (
        games.filter(binds_both | same.fill_null(True))
        .sort("start_step", "earlier_end", "group")
        .unique("game", keep="last")
    )
    surely = (pl.col("start_latest") - pl.col("earlier_end") < wait) & (pl.col("earlier_end_latest") <= pl.col("start"))
    return games.select(
        finding(
            pl.format(
                "{} {} after their game {} ended; the wait is {}",
                challenged(pl.col("one"), pl.col("other")),
                duration_of(gap),
                "earlier_game_id",
                said(history, "rechallenge_wait"),
            ),
            at="start",
            players=["one", "other"],
            games=["game_id", "earlier_game_id"],
            responsible=blame_challenger(),
            doubts=[
                start_unknown(),
                doubt(
                    pl.col("earlier_ended_at").is_null() & ~pl.col("earlier_forfeited_by_leaving"),
                    "the log does not say when the earlier game ended",
                ),
                unless_at_any_hour(surely),
                doubt(~binds_both & same.is_null(), "the log does not say who challenged"),
                doubt(
                    (pl.col("result") == models.VOID) | (pl.col("earlier_result") == models.VOID),
                    "one of the two games was voided",
                ),
            ],
            gap=gap,
            earlier_ended_at="earlier_end",
            wait=wait,
        )
    )
