"""The check that a ladder's published standings follow from its games."""

import polars as pl

from ladder_audit import text
from ladder_audit.checks.definition import Findings, NotCheckedError, Severity, check
from ladder_audit.engine.history import History
from ladder_audit.reconciling.budget import QUICK
from ladder_audit.reconciling.compare_tables import compare_tables
from ladder_audit.reconciling.divergences import Divergence
from ladder_audit.reconciling.records import RECORD_DOUBT, record_differences
from ladder_audit.reconciling.tables import PublishedTable
from ladder_audit.reconciling.wording import alternatives, difference, game_ids, player_name, table_title

_SCHEMA = {
    **dict.fromkeys(("message", "doubt", "key", "responsible"), pl.String()),
    **dict.fromkeys(("rows_differing", "tables_differing"), pl.Int64()),
    **dict.fromkeys(("players", "games", "causes"), pl.List(pl.String)),
}
_MOST_PLAYERS = 10


@check(
    "standings-mismatch",
    Severity.BREACH,
    needs=["standings"],
    gaps=lambda history: compare_tables(history, QUICK).left_out,
    hindsight=True,
)
def standings_mismatch(history: History) -> Findings:
    """Flag each point at which published standings part from the replay.

    The replay resumes after each one, so a fault is reported once. A table is judged on the results and corrections
    known at its time. The likeliest cause is given; `reconcile` lists the others that fit. Published wins,
    losses and draws that differ are a lead.

    Excused if the log lacks a result, a correction or an admin's move that the keeper rightly applied.

    Flagged: Under leapfrog, bo beats ann from the rung just below, and the next day's table still has ann above bo.

    Not flagged: That table has bo above ann.
    """
    found = compare_tables(history, QUICK)
    if len(found.replayed) == len(found.openings):
        opening = ["the only table is the one that the replay opens from"] if found.openings else []
        raise NotCheckedError(*found.left_out, *opening)
    worst_rows = found.published[[one.table.first_row + one.replayed.worst_first()[0] for one in found.divergences]]
    findings, records = [_finding(history, one) for one in found.divergences], found.wrong_records()
    findings += [_wrong_records(history, table, rows) for table, rows in records]
    worst_rows = pl.concat([worst_rows, *(rows.head(1).select(worst_rows.columns) for _, rows in records)])
    where = worst_rows.select("ladder", "source_file", "source_line", at=pl.coalesce("at", history.of_ladder("now")))
    return where.hstack(pl.DataFrame(findings, _SCHEMA))


def _wrong_records(history: History, table: PublishedTable, rows: pl.DataFrame) -> dict[str, object]:
    players = rows["player"].unique(maintain_order=True)
    return {
        "message": f"{table_title(history, table)} has {record_differences(rows)}",
        "doubt": RECORD_DOUBT,
        "key": f"records {text.iso(table.at) if table.at else 'final'}",
        "responsible": "operator",
        "players": players.head(_MOST_PLAYERS).to_list(),
        "rows_differing": len(players),
        "tables_differing": 1,
        "causes": ["wrong_record"],
    }


def _finding(history: History, divergence: Divergence) -> dict[str, object]:
    table, rows = divergence.table, divergence.replayed.worst_first()
    likeliest = divergence.causes if divergence.together else divergence.causes[:1]
    why = " and ".join(cause.words for cause in likeliest)
    if any(cause.gives_the_table for cause in likeliest):
        remarks = [alternatives(divergence)] if divergence.alternatives else []
        if divergence.cut_short:
            remarks.append("`reconcile` tries more causes")
        why = f"the replay gives it if {why}" + (f" ({'; '.join(remarks)})" if remarks else "")
    if divergence.later_tables:
        why += f"; {text.count(len(divergence.later_tables), 'later table')} also differed"
    return {
        "message": f"{difference(history, divergence)}; {why}",
        "doubt": divergence.doubt and divergence.doubt.reason,
        "key": text.iso(table.at) if table.at else "final",
        "responsible": "operator",
        "players": [player_name(history, table.players[row]) for row in rows[:_MOST_PLAYERS]],
        "games": [game for cause in likeliest for game in game_ids(history, cause)],
        "rows_differing": len(rows),
        "tables_differing": 1 + len(divergence.later_tables),
        "causes": [cause.kind for cause in divergence.causes],
    }
