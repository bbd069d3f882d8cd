"""The reasons why a table that differs may still be right, and the tests for those that apply to any ladder."""

from collections import defaultdict
from functools import cached_property

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import numbers
from ladder_audit.engine.history import History
from ladder_audit.engine.kernel.machine import TABLE
from ladder_audit.engine.ticks import FOREVER
from ladder_audit.engine.views.doubts import (
    DEADLINE,
    MISSING_ROWS,
    NO_ENDS,
    NO_OPENING,
    REFUSAL,
    SAME_DAY,
    SAME_MINUTE,
    SKIPPED,
    Doubt,
    table_lag,
    table_precision,
)
from ladder_audit.log.moments import LENGTHS, start_of_day
from ladder_audit.reconciling.lookups import game_column, plan_of
from ladder_audit.reconciling.tables import PublishedTable
from ladder_audit.schemas import models

OUT_OF_STEP = Doubt(
    "out_of_step", "an earlier table differed too, and does not show all that is needed to resume from it"
)
LAGGING = Doubt("lagging", "the replay gave this table just before, and a table may be published that late")
MIDDAY = Doubt("midday", "by dates alone, the table may have been taken before that day's last result", "add times")
_SKIPPED_STANDING = Doubt("skipped_standing", "a bad row of the standings was skipped")
_HOUR_UNKNOWN = Doubt(
    "hour_unknown", "a game on the table's own day has no time, so it may have ended after the table was taken"
)


class TableDoubts:
    """What a log's unknown opening, missing rows and rough times leave in doubt about its published tables."""

    def __init__(self, history: History) -> None:
        self.history = history

    def doubt(self, table: PublishedTable, since: int, *, opening_known: bool) -> Doubt | None:
        """`since` is the step from which everything matters to the table."""
        history = self.history
        if not opening_known:
            return NO_OPENING
        if any(start <= table.step for start, _, _ in self._spans[table.ladder, SKIPPED.kind]):
            return SKIPPED
        for kind in (MISSING_ROWS, NO_ENDS.kind, REFUSAL, DEADLINE):
            for start, end, reason in self._spans[table.ladder, kind]:
                if start <= table.step and (end or start) > since:
                    return Doubt(kind, reason)
        if "standings" in history.log.rejected["table"]:
            return _SKIPPED_STANDING
        if table.at and history.log.has(models.BARE_DATES):
            ladders, ends, latest = (game_column(history, name) for name in ("ladder", "end", "end_latest"))
            if ((ladders.to_physical() == table.ladder) & (ends <= table.at) & (latest > table.at)).any():
                return _HOUR_UNKNOWN
        return None

    def lists_everyone(self, table: PublishedTable) -> bool:
        """False for a table as long as one that left players out: it is probably the same top ten."""
        return table.opens or (table.ladder, len(table.players)) not in self._top_only_sizes

    def unordered(self, table: PublishedTable, since: int) -> dict[int, Doubt]:
        """The first step of each day or minute, between a step and a table, whose results have no known order."""
        spans = ((*span, one) for one in (SAME_DAY, SAME_MINUTE) for span in self._spans[table.ladder, one.kind])
        return dict(sorted((start, one) for start, end, _, one in spans if end is None and since < start < table.step))

    def just_before(self, table: PublishedTable) -> range:
        """The steps before a table that it may not show yet, given the publishing delay or times with no seconds."""
        lag = table_lag(self.history.log, self.history.settings.each[table.ladder])
        return self._steps_from(table, table.tick - lag + 1) if table.at else range(0)

    def own_day(self, table: PublishedTable) -> range:
        """The steps before a table that may really have come after it, given bare dates on it or on them."""
        return self._steps_from(table, self._earliest_ticks.get(table.number, FOREVER))

    def _steps_from(self, table: PublishedTable, tick: int) -> range:
        steps = plan_of(self.history).timeline
        first = int(steps.ladder_from[table.ladder])
        first += int(np.searchsorted(steps.at[first : table.step], tick))
        return range(first, table.step) if (steps.kind[first : table.step] < TABLE).any() else range(0)

    @cached_property
    def with_opening(self) -> set[int]:
        """The ladders whose log begins where they did, or says how they stood then."""
        ladders = self.history.view("published").select("ladder").unique().collect()
        return set(ladders.filter(self.history.of_ladder("from_the_start"))["ladder"].to_physical())

    @cached_property
    def _top_only_sizes(self) -> set[tuple[int, int]]:
        rows = self.history.view("published").filter(pl.col("omitted") > 0)
        return set(rows.select(pl.col("ladder").to_physical(), "size").unique().collect().rows())

    @cached_property
    def _spans(self) -> dict[tuple[int, str], list[tuple[int, int | None, str]]]:
        """The first and last step, and the reason, of each of the history's doubts, by ladder and kind."""
        rows = self.history.view("doubts").select(
            pl.col("ladder").to_physical(), "kind", "from_step", "to_step", "reason"
        )
        return defaultdict(list, rows.collect().rows_by_key(["ladder", "kind"]))

    @cached_property
    def _earliest_ticks(self) -> dict[int, int]:
        """For each table that is only roughly placed in time, the first instant of its day, month or year."""
        log, tz = self.history.log, self.history.log.tz
        published = self.history.view("published").unique("table")
        tables = published.select("table", "at", table_precision(log)).drop_nulls().collect()
        every = pl.col("at_precision").replace_strict(LENGTHS, return_dtype=pl.String)
        first = tables.select(start_of_day(pl.col("at").dt.convert_time_zone(tz).dt.date().dt.truncate(every), tz))
        return dict(zip(tables["table"], numbers(first.to_series(), np.int64).tolist(), strict=True))
