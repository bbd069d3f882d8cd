"""A pair must wait after a game before playing again."""

from collections.abc import Iterator
from datetime import timedelta

import polars as pl

from ladder_audit.checks.citing import their_game
from ladder_audit.checks.definition import MADE, TIMES
from ladder_audit.checks.limits import WHO_CHALLENGED, limit, waited
from ladder_audit.checks.pairs import and_challenged_pairs, games_between, pair_games, with_last_game
from ladder_audit.checks.phrases import doubt, format_setting, local_date, unless_at_any_hour
from ladder_audit.engine.history import History
from ladder_audit.schemas import models
from ladder_audit.text import duration_of


def _pairs_that_met_again_soon(history: History) -> pl.DataFrame:
    longest = max(settings.rechallenge_wait or timedelta() for settings in history.settings.each)
    hidden = timedelta(days=2 if history.log.has(models.BARE_DATES) else 0)  # by bare dates, at the two ends
    return and_challenged_pairs(history, pair_games(history, longest + hidden))


def _cautions(history: History, _: pl.DataFrame) -> Iterator[str]:
    if history.log.has(models.BARE_DATES):
        yield "the log has bare dates, so the wait to rechallenge may end up to a day sooner than shown"


def _with_earlier(history: History, challenges: pl.DataFrame) -> pl.DataFrame:
    rows = with_last_game(challenges, games_between(history, challenges), "end_step")
    return history.lookup(rows, "end", "end_latest", "challenger", game="earlier", prefix="earlier_")


def _measure(history: History, challenges: pl.DataFrame) -> pl.DataFrame:
    last = pl.format("their last game had ended on {},", local_date(history, "earlier_end"))
    return waited(history, _with_earlier(history, challenges), "rechallenge_wait", "earlier_end", last)


@limit(
    "rechallenge",
    setting="rechallenge_wait",
    needs={TIMES: "waits"},
    wants=[MADE, "games.ended_at"],
    relies_on=[],
    doubts=["start"],
    candidates=_pairs_that_met_again_soon,
    cautions=_cautions,
    measure=_measure,
)
def rechallenge(history: History, challenges: pl.DataFrame) -> pl.LazyFrame:
    """Flag challenges that come too soon after the same pair's last game ended.

    Excused if the earlier game ended sooner than the log says, or the challenge came later.

    Flagged: With a wait of 14 days, ann and bo finish a game on 1 March and start another on 10 March.

    Not flagged: They start it on 15 March, exactly 14 days after.
    """
    rows = _with_earlier(history, challenges)
    binds, ended_by = wait_binds(history, pl.col("earlier_challenger")), pl.col("earlier_end_latest")
    wait, gap = history.setting("rechallenge_wait"), pl.col("at") - pl.col("earlier_end")
    rows = rows.filter(pl.col("at") < ended_by + wait, binds.fill_null(True))

    details = ("game_id", "result", "ended_at", "forfeited_by_leaving")
    rows = history.lookup(rows, *details, game="earlier", prefix="earlier_")
    rows = history.lookup(rows, "result").sort("earlier_end", "pair", descending=True)
    words = format_setting(history, "rechallenge_wait")
    end_unknown = pl.col("earlier_ended_at").is_null() & ~pl.col("earlier_forfeited_by_leaving")
    voided = pl.any_horizontal(pl.col("result", "earlier_result") == models.VOID)
    return rows.lazy().with_columns(
        reason=pl.format("{} ended less than {} before", their_game(history, "earlier"), words),
        lifts=pl.lit("when the wait is over"),
        lifts_at=ended_by + wait,
        against_all=False,
        message=pl.format(
            "{} {} after their game {earlier_game_id} ended; the wait is {}", WHO_CHALLENGED, duration_of(gap), words
        ),
        other_games="earlier_game_id",
        evidence=pl.struct(gap=gap, earlier_ended_at="earlier_end", wait=wait),
        doubt=pl.coalesce(
            doubt(end_unknown, "the log does not say when the earlier game ended"),
            unless_at_any_hour((pl.col("at_latest") - pl.col("earlier_end") < wait) & (ended_by <= pl.col("at"))),
            doubt(binds.is_null(), "the log does not say who challenged"),
            doubt(voided, "one of the two games was voided"),
        ),
    )


def wait_binds(history: History, earlier_challenger: pl.Expr) -> pl.Expr:
    """Whether the wait after an earlier game binds each challenge. Blank if the log does not name the challengers."""
    by_either, same = history.setting("rechallenge_by") == "either", pl.col("named_challenger") == earlier_challenger
    return (history.setting("rechallenge_wait") > timedelta()).fill_null(False) & (by_either | same)
