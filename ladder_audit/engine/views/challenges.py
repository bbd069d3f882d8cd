"""The views of the log's challenges: whether each had to be accepted, and what came of it."""

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import column, numbers
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.views.columns import has_bit, or_blank
from ladder_audit.engine.views.games import lookup


@once
def challenges(replay: Replay) -> pl.DataFrame:
    """The challenges that had been issued by the cut-off: the `challenges` table's, and games' with an `issued_at`.

    An answer that came after the cut-off is blank.

    Columns:
        Those of the log's `challenges` table.
        challenge_id: A name made of its players and its time.
        game: The game that it names; or else the pair's next, if that has no other challenge; or else its stand-in.
        scheduled: Whether the games have a row for it that was never played.
        answered_at: `responded_at`, or else `issued_at`.
        step: The step at which it was issued.
        challenger_rung, defender_rung: The rungs then.
        from_just_below, defender_idle: The two reasons why `compulsory_challenges` can make it compulsory.
        legal: Whether it kept to the built-in limits, on the rungs of that moment.
        compulsory: Whether it was legal, one of those reasons or `must_accept` held, and the defender was neither gone
            nor away at any time up to the answer. With no answer, that is up to the end of `answer_within`.
    """
    plan, record = replay.plan, replay.record
    rows = plan.timeline.games.challenges

    def own(buffer: object) -> pl.Series:
        return column(buffer).gather(rows["game"])

    status = own(record.challenge_status)
    answered = pl.col("answered_at") <= plan.options.as_of if plan.options.as_of else pl.lit(True)
    return rows.with_columns(
        pl.when(answered).then(pl.col("response", "responded_at")).name.keep(),
        step=column(plan.timeline.issue_step),
        legal=has_bit(status, machine.LEGAL),
        compulsory=has_bit(status, machine.COMPULSORY),
        from_just_below=has_bit(status, machine.FROM_JUST_BELOW),
        defender_idle=has_bit(status, machine.DEFENDER_IDLE),
        challenger_rung=or_blank(own(record.challenger_rung)),
        defender_rung=or_blank(own(record.defender_rung)),
    ).filter(pl.Series(plan.timeline.issue_step < plan.stop_step[numbers(rows["ladder"])]))


@once
def challenge_games(replay: Replay) -> pl.DataFrame:
    """Each challenge with the game that the log has for it.

    Columns:
        Those of `challenges`.
        game: Blank unless it is in the log, and has started.
    """
    rows = lookup(replay, challenges(replay), "started", "in_log")
    return rows.with_columns(game=pl.when("started", "in_log").then("game")).drop("started", "in_log")
