"""Judge what came before a correction on what the players saw then.

A replay applies a corrected result from the game's own time, so its rungs are not those that anyone acted on until the
correction was made. Each such span is replayed and checked again without it, and keeps the findings from there.
"""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from ladder_audit import text
from ladder_audit.auditing.ruled import is_ruled_by
from ladder_audit.checks.definition import Check
from ladder_audit.engine.history import History
from ladder_audit.log.log import extent
from ladder_audit.log.moments import latest_in
from ladder_audit.log.rulings import RULED

# Each replay costs a whole audit. Small logs get the most, and larger ones as many as fit into this many games.
_MOST_REPLAYS, _GAMES = 50, 500_000


class EarlierReplay(NamedTuple):
    history: History
    spans: pl.DataFrame  # at most one for each ladder, as `spans` gives them


def spans(history: History) -> pl.DataFrame:
    """Each time in which a ladder's players saw a result that was corrected later.

    Columns:
        ladder, since, until: From after one tick up to that of a correction.
        clerical: Whether the corrections still to come only mend slips in the record.
        turn: The replay that judges it, from 0. Rulings come first, and then the latest. Blank if there are too many.
    """
    rows = history.view("corrections").drop_nulls("at").drop("ladder").collect()
    rows = history.lookup(rows, "ladder", "made").select(
        "ladder", "kind", made=pl.col("made").to_physical(), until=latest_in("at", history.log.tz).to_physical()
    )
    until = pl.col("until")
    rows = rows.group_by("ladder", "until").agg(
        pl.col("made").min(),
        clerical=pl.col("kind").eq_missing("clerical").all(),
        ruled=(pl.col("kind") == RULED).any(),
    )
    rows = rows.sort("ladder", "until").with_columns(pl.col("made").cum_min(reverse=True).over("ladder"))
    most = min(max(_GAMES // max(extent(history.log).games, 1), 1), _MOST_REPLAYS) if rows.height else 0
    turn = (pl.struct("ruled", "until").rank("ordinal", descending=True) - 1).over("ladder")
    return rows.select(
        *("ladder", "until", "clerical"),
        since=pl.max_horizontal(pl.col("made") - 1, until.shift().over("ladder")),
        turn=pl.when(turn < most).then(turn),
    )


def earlier_replays(history: History, found: pl.DataFrame) -> Iterator[EarlierReplay]:
    """One at a time, so that only one is in memory."""
    for _, rows in found.drop_nulls("turn").sort("turn").group_by("turn", maintain_order=True):
        if (earlier := history.as_seen(dict(rows.select("ladder", "until").rows()))) is not history:
            yield EarlierReplay(earlier, rows)


def left_unjudged(found: pl.DataFrame) -> Iterator[str]:
    for ladder, times in found.filter(pl.col("turn").is_null()).group_by("ladder").len().sort("ladder").rows():
        yield (
            f"{ladder} was corrected too often to replay each time. Before {text.count(times, 'correction')}, games "
            "were judged on the corrected results, and a finding that rests on rungs is only a lead"
        )


def revised(check: Check, findings: pl.DataFrame, seen: pl.DataFrame, earlier: EarlierReplay) -> pl.DataFrame:
    """A check's findings, with those of the spans taken from what it had `seen` in an earlier replay.

    A finding that was ruled on in a span is taken from there too, whatever its own time.
    """
    history, rows = earlier
    if not check.reads_rungs(history):  # such a check goes by what really happened, not by a slip in recording it
        rows = rows.remove("clerical")
    # After the log's last game, the earlier replay has not run the daily checks that a later table shows.
    rows = rows.with_columns(last=pl.min_horizontal("until", history.of_ladder("now_tick")))

    def of_span(name: str) -> pl.Expr:
        return pl.col("ladder").replace_strict(rows["ladder"].cast(pl.String), rows[name], default=None)

    in_span = pl.col("at").to_physical().is_between(of_span("since"), of_span("last"), "right")
    ruled_at = pl.col("at").to_physical()
    ruled = (
        is_ruled_by(history.rulings.filter(ruled_at > (since or 0), ruled_at <= until)) & (pl.col("ladder") == ladder)
        for ladder, since, until in rows.select("ladder", "since", "until").rows()
        if history.log.has("rulings.finding")
    )
    kept = seen.filter(pl.any_horizontal(in_span, *ruled))
    # What is found at the very time of the correction is about the correction itself.
    in_hindsight = in_span & (pl.col("at").to_physical() < of_span("until")) & ~pl.col("id").is_in(seen["id"].implode())
    return pl.concat([findings.remove(pl.col("id").is_in(kept["id"].implode()) | in_hindsight), kept])
