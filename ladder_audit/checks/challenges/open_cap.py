"""A player may have only so many challenges pending, in both roles together."""

import polars as pl

from ladder_audit.checks.challenges.open_games import (
    freeing,
    pending_seats,
    under_cap,
    unless_surely_open,
    with_open_games,
)
from ladder_audit.checks.definition import MADE
from ladder_audit.checks.limits import WHO_CHALLENGED, limit
from ladder_audit.checks.phrases import NOTHING_MISSING
from ladder_audit.engine.history import History
from ladder_audit.text import count_of


def _with_pending(history: History, challenges: pl.DataFrame) -> pl.LazyFrame:
    """A row for each `player` of each challenge who had another pending."""
    either_side = pl.concat(challenges.with_columns(player=side) for side in ("challenger", "defender"))
    games = pending_seats(history, either_side, "player").select("ladder", "game", "player", "made_step", "closed_step")
    return with_open_games(history, either_side, games, ["player"], history.setting("open_cap"))


def _measure(history: History, challenges: pl.DataFrame) -> pl.DataFrame:
    rows = _with_pending(history, challenges).collect()
    return under_cap(rows, "player", pl.col("open_count"), "pending", history.setting("open_cap"))


@limit(
    "open-cap",
    setting="open_cap",
    needs={MADE: "pending challenges"},
    wants=["games.ended_at"],
    relies_on=["events"],
    doubts=["start"],
    measure=_measure,
)
def open_cap(history: History, challenges: pl.DataFrame) -> pl.LazyFrame:
    """Flag challenges by or to a player who already has the most allowed pending.

    Excused if one of the other challenges had been played or withdrawn before this one was made.

    Flagged: With a cap of 1, bo challenges ann on 1 March, and she challenges cy on 3 March, before they have played.

    Not flagged: She challenges cy at the instant that her game with bo ends.
    """
    cap = history.setting("open_cap")
    rows = _with_pending(history, challenges).filter(pl.col("open_count") >= cap)
    pending = pl.format(
        "{player} already had {} pending ({open_in_words})", count_of(pl.col("open_count"), "challenge")
    )
    rows = rows.with_columns(
        reason=pl.format("{player} is at the cap of {} pending, with {open_in_words}", count_of(cap, "challenge")),
        lifts=pl.lit("when one of those is over"),
        lifts_at=freeing(cap).struct["end"],
        against_all=pl.col("player") == pl.col("challenger"),
        message=pl.format("{}, but {}; the cap is {}", WHO_CHALLENGED, pending, cap),
        other_games="open_games",
        evidence=pl.struct(at_cap=pl.col("player"), open="open_count", cap=cap),
        doubt=unless_surely_open(cap),
        missing_rows=NOTHING_MISSING,
    )
    return rows.sort(pl.col("doubt").is_not_null(), ~pl.col("against_all"), maintain_order=True)  # the surest is given
