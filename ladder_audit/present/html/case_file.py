"""What a report on one player adds: a summary, their changes and their games."""

from typing import NamedTuple

import polars as pl

from ladder_audit.auditing.result import Audit
from ladder_audit.investigate.explain import explain
from ladder_audit.present.html.cells import Table, table, zone_of

_MOST_ROWS = 1_000


class Case(NamedTuple):
    summary: str
    cautions: list[str]
    ladders: list[str]
    changes: Table
    games: Table


def of(audit: Audit, player: str) -> Case:
    explained, log = explain(audit, player, ladder=audit.ladder), audit.history.log

    def latest_first(rows: pl.DataFrame) -> Table:
        rows = rows.drop("ladder") if len(log.ladders) == 1 else rows
        return table(rows.reverse(), zone_of(audit.history), _MOST_ROWS)

    changes = explained.changes.select("ladder", "at", "before", "after", "why")
    games = explained.games.select("ladder", "at", "game_id", "opponents", "outcome", "rung_start", "rung_end", "note")
    games = games.rename({"rung_start": "rung_at_start", "rung_end": "before_result"})
    ladders = explained.totals["ladder"].to_list()
    return Case(explained.summary, explained.cautions, ladders, latest_first(changes), latest_first(games))
