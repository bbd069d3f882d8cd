"""What a ladder publishes must follow from its games."""

from datetime import datetime

import polars as pl

from ladder_audit import text
from ladder_audit.checks.definition import Findings, NotCheckedError, Severity, check
from ladder_audit.engine.arrays import times
from ladder_audit.engine.history import History
from ladder_audit.engine.kernel.machine import NEVER
from ladder_audit.reconciling.comparison import left_out, quick_comparison
from ladder_audit.reconciling.divergences import Parting, difference, name_of, rivals, worst_first
from ladder_audit.schemas.models import TIME

_NAMES = pl.List(pl.String)
_SCHEMA = pl.Schema(
    {
        "ladder": pl.String(),
        "message": pl.String(),
        "doubt": pl.String(),
        "key": pl.String(),
        "responsible": pl.String(),
        "source_file": pl.String(),
        "source_line": pl.Int64(),
        "at": TIME,
        "players": _NAMES,
        "games": _NAMES,
        "rows_differing": pl.Int64(),
        "tables_differing": pl.Int64(),
        "causes": _NAMES,
    }
)
_MOST_PLAYERS = 10


@check(
    "standings-mismatch",
    Severity.BREACH,
    needs=["standings"],
    gaps=lambda history: left_out(quick_comparison(history)),
)
def standings_mismatch(history: History) -> Findings:
    """Flag each point at which published standings part from the replay.

    The replay resumes after each one, so a fault is reported once. A table is judged on the results and corrections
    known at its time. The likeliest cause is given; `reconcile` lists the others that fit.
    """
    found = quick_comparison(history)
    if len(found.readings) == len(found.openings):
        opening = ["the only table is the one that the replay opens from"] * bool(found.openings)
        raise NotCheckedError(*left_out(found), *opening)
    return pl.DataFrame([_finding(history, parting) for parting in found.partings], _SCHEMA)


def _last_time(history: History, ladder: int) -> datetime | None:
    last = history._replay.plan.clock_end[ladder : ladder + 1]
    return times(last)[0] if history.timed and last[0] > NEVER else None


def _finding(history: History, parting: Parting) -> dict[str, object]:
    plan, table, rows = history._replay.plan, parting.table, worst_first(parting.reading)
    likeliest = parting.causes if parting.together else parting.causes[:1]
    words = " and ".join(cause.words for cause in likeliest)
    fits = any(cause.games or cause.players for cause in likeliest)
    listed = plan.timeline.listed.row(table.first_row + rows[0], named=True)
    ids = plan.timeline.fixtures.games["game_id"]
    remarks = "; ".join(filter(None, [rivals(parting), "`reconcile` tries more causes" * parting.cut_short]))
    others = f" ({remarks})" * bool(fits and remarks)
    later = f"; {text.count(len(parting.also), 'later table')} also differed" * bool(parting.also)
    return {
        "ladder": history.log.ladders[table.ladder],
        "message": f"{difference(plan, parting)}; {'the replay gives it if ' * fits}{words}{others}{later}",
        "doubt": parting.doubt,
        "key": text.iso(table.at) if table.at else "final",
        "responsible": "operator",
        "source_file": listed["source_file"],
        "source_line": listed["source_line"],
        "at": table.at or _last_time(history, table.ladder),
        "players": [name_of(plan, table.players[row]) for row in rows[:_MOST_PLAYERS]],
        "games": [ids[game] for cause in likeliest for game in cause.games],
        "rows_differing": len(rows),
        "tables_differing": 1 + len(parting.also),
        "causes": [cause.kind for cause in parting.causes],
    }
