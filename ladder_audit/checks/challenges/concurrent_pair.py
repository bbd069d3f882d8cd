"""A pair plays one game at a time."""

from datetime import timedelta

import polars as pl

from ladder_audit.checks.challenges.open_games import freeing, with_open_games
from ladder_audit.checks.challenges.rechallenge import wait_binds
from ladder_audit.checks.definition import MADE, Severity
from ladder_audit.checks.limits import WHO_CHALLENGED, limit
from ladder_audit.checks.pairs import PAIR, and_challenged_pairs, games_between, pair_games
from ladder_audit.checks.phrases import format_setting
from ladder_audit.engine.history import History


def _overlapping(history: History) -> pl.DataFrame:
    games = pair_games(history, timedelta())
    overlaps = pl.col("end_step").cum_max().shift().over("group") > pl.col("start_step")
    return and_challenged_pairs(history, games.filter(overlaps))


@limit(
    "concurrent-pair",
    Severity.LEAD,
    setting="open_per_pair",
    needs={MADE: "open games"},
    wants=["games.ended_at"],
    relies_on=[],
    doubts=[],
    candidates=_overlapping,
)
def concurrent_pair(history: History, challenges: pl.DataFrame) -> pl.LazyFrame:
    """Flag challenges made while the same pair already has the most allowed open or pending.

    Excused if their other game had ended, or its challenge had been withdrawn, before this one was made.

    Flagged: With one game allowed, ann and bo start a second on 5 March, and their first ends on 9 March.

    Not flagged: They start the second at the instant that the first ends.
    """
    most, wait = history.setting("open_per_pair"), history.setting("rechallenge_wait")
    games = games_between(history, challenges, "made")
    rows = with_open_games(history, challenges.with_columns(PAIR), games, ["pair"], most)
    ending = freeing(most).struct
    waits = wait_binds(history, ending["challenger"]).fill_null(True)
    after_wait = pl.format("{} after it ends", format_setting(history, "rechallenge_wait"))
    return rows.filter(pl.col("open_count") >= most).with_columns(
        reason=pl.format("they already have a game open ({open_in_words})"),
        lifts=pl.when(wait > timedelta()).then(after_wait).otherwise(pl.lit("when it ends")),
        lifts_at=pl.when(waits).then(ending["end_latest"] + wait).otherwise(ending["end"]),
        against_all=False,
        message=pl.format("{} while their {last_open} was still open", WHO_CHALLENGED),
        other_games="open_games",
    )
