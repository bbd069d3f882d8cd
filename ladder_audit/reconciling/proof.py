"""Whether the log proves that a table is wrong, or only that the two differ."""

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import numbers
from ladder_audit.engine.kernel.machine import TABLE
from ladder_audit.engine.views import doubts
from ladder_audit.log.recognize.times import start_of_day
from ladder_audit.reconciling.tables import Table
from ladder_audit.schemas import models

if TYPE_CHECKING:
    from ladder_audit.engine.history import History

AFTER_GUESS = "an earlier table differed too, and does not show all that is needed to resume from it"
UNLOGGED_JOINS = "the log has no events table, which is where joins are recorded"
MIDDAY = "by dates alone, the table may have been taken before that day's last result; add times"
_SKIPPED_ROW = "a bad row of the standings was skipped"
_HOUR_UNKNOWN = "a game on the table's own day has no time, so it may have ended after the table was taken"


class Proof:
    def __init__(self, history: "History") -> None:
        self.history = history

    @cached_property
    def _with_opening(self) -> set[int]:
        return set(self.history.view("ladders").filter("from_the_start").collect()["ladder"].to_physical())

    def has_opening(self, ladder: int) -> bool:
        return ladder in self._with_opening

    @cached_property
    def _top_only_sizes(self) -> set[tuple[int, int]]:
        rows = self.history.view("published").collect().filter(pl.col("omitted") > 0)
        return set(rows.select(pl.col("ladder").to_physical(), "size").unique().rows())

    def is_whole(self, table: Table) -> bool:
        """One as long as a table that left players out is probably the same top ten, however few the log has seen."""
        return table.opens or (table.ladder, len(table.players)) not in self._top_only_sizes

    @cached_property
    def _doubts(self) -> dict[tuple[int, str], list[tuple[int, int | None]]]:
        """By ladder and kind: each doubt's first step and its end."""
        rows = self.history.view("doubts").select(pl.col("ladder").to_physical(), "kind", "from_step", "to_step")
        return defaultdict(list, rows.collect().rows_by_key(["ladder", "kind"]))

    def unordered_days(self, table: Table, since: int) -> list[int]:
        """The first step of each day whose results could have come in another order."""
        return sorted(
            start
            for start, end in self._doubts[table.ladder, doubts.SAME_DAY.kind]
            if end is None and since < start < table.step
        )

    @cached_property
    def _earliest(self) -> dict[int, int]:
        """For each table that is only roughly placed, the first instant of its day, month or year."""
        tables = self.history._replay.plan.timeline.listed.unique("table").with_columns(
            doubts.table_precision(self.history.log)
        )
        tables = tables.drop_nulls(["at", "at_precision"])
        tz, length = self.history.log.tz, {"day": "1d", "month": "1mo", "year": "1y"}
        every = pl.col("at_precision").replace_strict(length, return_dtype=pl.String)
        first = tables.select(start_of_day(pl.col("at").dt.convert_time_zone(tz).dt.date().dt.truncate(every), tz))
        return dict(zip(tables["table"], numbers(first.to_series(), np.int64).tolist(), strict=True))

    def own_day(self, table: Table) -> range:
        """The steps that a table may have been taken before, given bare dates on it or on them."""
        steps = self.history._replay.plan.timeline
        if table.number not in self._earliest:
            return range(0)
        first = int(steps.ladder_from[table.ladder])
        first += int(np.searchsorted(steps.at[first : table.step], self._earliest[table.number]))
        return range(first, table.step) if (steps.kind[first : table.step] != TABLE).any() else range(0)

    def doubt(self, table: Table, *, known: bool) -> str | None:
        history = self.history
        if not known:
            return doubts.NO_OPENING.reason
        if any(start <= table.step for start, _ in self._doubts[table.ladder, doubts.SKIPPED.kind]):
            return doubts.SKIPPED.reason
        if "standings" in history.log.rejected["table"]:
            return _SKIPPED_ROW
        if table.at and history.log.has(models.BARE_DATES):
            ladders, ends, latest = (
                history.view("all_games").select(name).collect().to_series() for name in ("ladder", "end", "end_latest")
            )
            if ((ladders.to_physical() == table.ladder) & (ends <= table.at) & (latest > table.at)).any():
                return _HOUR_UNKNOWN
        return None
