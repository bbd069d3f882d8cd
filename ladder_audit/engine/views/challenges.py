"""The views of the log's challenges: whether each had to be accepted, and what came of it."""

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import column, numbers
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.timeline.games import pair_key
from ladder_audit.engine.views.columns import has_bit, or_blank
from ladder_audit.engine.views.games import games, lookup


@once
def challenges(replay: Replay) -> pl.DataFrame:
    """The challenges that had been issued by the cut-off. An answer that came after it is blank.

    Columns:
        Those of the log's `challenges` table.
        challenge_id: A name made of its players and its time.
        game: The game that came of it, or the forfeit if it was refused.
        answered_at: `responded_at`, or else `issued_at`.
        step: The step at which it was issued.
        challenger_rung, defender_rung: The rungs then.
        from_just_below, defender_idle: The two reasons why a challenge can be compulsory.
        legal: Whether it kept to the built-in limits, on the rungs of that moment.
        compulsory: Whether it was legal, one of those reasons held, and the defender was neither gone nor away at any
            time up to the answer. With no answer, that is up to the end of `answer_within`.
    """
    plan, record = replay.plan, replay.record
    status = column(record.challenge_status)
    answered = pl.col("answered_at") <= plan.options.as_of if plan.options.as_of else pl.lit(True)
    rows = plan.timeline.games.challenges
    return rows.with_columns(
        pl.when(answered).then(pl.col("response", "responded_at")).name.keep(),
        step=column(plan.timeline.issue_step),
        legal=has_bit(status, machine.LEGAL),
        compulsory=has_bit(status, machine.COMPULSORY),
        from_just_below=has_bit(status, machine.FROM_JUST_BELOW),
        defender_idle=has_bit(status, machine.DEFENDER_IDLE),
        challenger_rung=or_blank(column(record.challenger_rung)),
        defender_rung=or_blank(column(record.defender_rung)),
    ).filter(pl.Series(plan.timeline.issue_step < plan.stop_step[numbers(rows["ladder"])]))


@once
def challenge_games(replay: Replay) -> pl.DataFrame:
    """Each challenge with the game that the log has for it, whether or not its row names one.

    Columns:
        Those of `challenges`.
        game: The logged game that it names, or else the pair's next, if that has no other challenge.
    """
    rows = lookup(replay, challenges(replay).with_row_index("challenge"), "started", "in_log")
    rows = rows.with_columns(game=pl.when("started", "in_log").then("game"), pair=pair_key("challenger", "defender"))
    waiting = rows.filter(pl.col("game").is_null(), pl.col("response").ne_missing("declined"))
    if waiting.height:
        matched = (
            games(replay)
            .filter("in_log", ~pl.col("game").is_in(rows["game"].drop_nulls().implode()))
            .select("ladder", "start_latest", "game", pair=pair_key("player1", "player2"))
            .collect()
            .sort("start_latest", "game")
            .join_asof(
                waiting.select("ladder", "pair", "issued_at", "challenge").sort("issued_at", "challenge"),
                left_on="start_latest",
                right_on="issued_at",
                by=["ladder", "pair"],
                check_sortedness=False,
            )
            .unique("challenge", keep="first", maintain_order=True)
        )
        rows = rows.update(matched.select("challenge", "game"), on="challenge")
    return rows.drop("challenge", "started", "in_log", "pair")
