"""The view of the log's challenges, with whether each had to be accepted."""

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import column, numbers
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.views.columns import has_bit, or_blank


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
        compulsory: Whether one of those held, and the defender was neither away nor gone.
    """
    plan, record = replay.plan, replay.record
    status = column(record.challenge_status)
    answered = pl.col("answered_at") <= plan.options.as_of if plan.options.as_of else pl.lit(True)
    rows = plan.timeline.games.challenges
    return rows.with_columns(
        pl.when(answered).then(pl.col("response", "responded_at")).name.keep(),
        step=column(plan.timeline.issue_step),
        compulsory=has_bit(status, machine.COMPULSORY),
        from_just_below=has_bit(status, machine.FROM_JUST_BELOW),
        defender_idle=has_bit(status, machine.DEFENDER_IDLE),
        challenger_rung=or_blank(column(record.challenger_rung)),
        defender_rung=or_blank(column(record.defender_rung)),
    ).filter(pl.Series(plan.timeline.issue_step < plan.stop_step[numbers(rows["ladder"])]))
