"""The views of what the replay was given: the log's side tables by ladder, and the order of its steps."""

import polars as pl

from ladder_audit.engine.arrays import column
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.timeline import ladders


def steps(replay: Replay) -> pl.LazyFrame:
    """One row for each start or end of a game, event, challenge and published table, by ladder and then in order.

    A row's number is its step.

    Columns:
        tick: When it happened.
    """
    return pl.LazyFrame({"tick": column(replay.plan.timeline.at)})


def opening(replay: Replay) -> pl.DataFrame:
    """What is known of each player from before the log, by ladder and then in opening order.

    Columns:
        Those of the log's `players` table. `rank` may come from a waiting list.
        enters: Whether they start on the ladder.
    """
    return replay.plan.opening


def memberships(replay: Replay) -> pl.DataFrame:
    """Each ladder and player that any table of the log names together, whatever the cut-off.

    Columns:
        ladder, player: The two.
    """
    return ladders.memberships(replay.plan.log)


def corrections(replay: Replay) -> pl.DataFrame:
    """The corrections that apply, in the order that they were made.

    A ruling that voids or reverses a game is one of them, of the kind `ruling`.

    Columns:
        Those of the log's `corrections` table.
        game: The game that it corrects.
    """
    return replay.plan.corrections


def events(replay: Replay) -> pl.DataFrame:
    """Joins, leaves and admins' moves, with a row for each ladder that one applies to.

    A removal for too much vacation has a row too, with a blank `kind`, and a penalty has one of the kind `ruling`.

    Columns:
        Those of the log's `events` table.
        rung: Where a `move_to` put the player, or how far a penalty dropped them.
    """
    return replay.plan.timeline.events.drop("_event")


def vacations(replay: Replay) -> pl.DataFrame:
    """The vacations known by the cut-off, with a row for each of the player's ladders. Rows may overlap.

    Columns:
        ladder, player: Who was away.
        start, end: When. One that is still open ends at its ladder's `now`.
        latest_start, latest_end: The last instant that each could mean, which differs only for a bare date.
        open: Whether the player is still away.
        source_file, source_line: Its row in the log.
    """
    return replay.plan.vacation_rows
