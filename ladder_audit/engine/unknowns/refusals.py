"""Why a log may not show whether a refused challenge was compulsory."""

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.unknowns.blind_spots import reason_for
from ladder_audit.engine.views.challenges import challenge_games, challenges
from ladder_audit.engine.views.ladders import of_ladder
from ladder_audit.log.log import extent

_UNSEEN = "the log lacks the game of a challenge that was accepted, so it may have been open"


@once
def unseen_games(replay: Replay) -> pl.DataFrame:
    """The players of accepted challenges whose games the log lacks. None if it is said to be `complete`.

    Columns:
        ladder, player: Who may have a game open.
        step: That of their first such challenge.
    """
    lost = challenge_games(replay).filter(pl.col("game").is_null(), response="accepted", scheduled=False)
    lost = lost.clear() if replay.plan.options.complete else lost
    players = pl.concat(lost.select("ladder", "step", player=side) for side in ("challenger", "defender"))
    return players.group_by("ladder", "player").agg(pl.col("step").min())


@once
def refusals(replay: Replay) -> pl.DataFrame:
    """The challenges that were declined.

    Columns:
        Those of `challenges`.
        doubt: Why, even on known rungs, the log does not show whether it was compulsory. Blank if it does.
    """
    rows, spots = challenges(replay).filter(response="declined"), replay.plan.blind_spots
    if rows.is_empty():
        return rows.with_columns(doubt=pl.lit(None, pl.String))
    unseen = unseen_games(replay).rename({"player": "defender", "step": "_unseen"})
    issued, longest = pl.col("issued_at"), extent(replay.plan.log).game_lasts

    def because(condition: pl.Expr, reason: str) -> pl.Expr:
        return pl.when(condition).then(pl.lit(reason))

    may_be_busy = pl.coalesce(
        because(
            issued < of_ladder(replay, "unseen_until"), "a game from before the log began may still have been open"
        ),
        because(pl.col("_unseen") < pl.col("step"), _UNSEEN),
        reason_for(spots, "games", since=issued - longest, until=issued + longest, player="defender"),
    )
    times_missing = of_ladder(replay, "starts_missing") | of_ladder(replay, "ends_missing")
    only_some = ~replay.plan.rules.column("must_accept")
    doubt = pl.coalesce(
        because(only_some & times_missing, "without start and end times, the log does not show which games were open"),
        pl.when(only_some, "defender_idle", ~pl.col("from_just_below")).then(may_be_busy),
        reason_for(spots, "vacations", until="answered_at"),
    )
    rows = rows.join(unseen, on=["ladder", "defender"], how="left", maintain_order="left")
    return rows.with_columns(doubt=doubt).drop("_unseen")
