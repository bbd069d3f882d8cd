"""Whether the log proves that a table is wrong, or only that the two differ."""

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from ladder_audit.engine import doubts, frames
from ladder_audit.engine.comparison.tables import Table

if TYPE_CHECKING:
    from ladder_audit.engine.history import History

AFTER_GUESS = "an earlier table differed too, and does not show all that is needed to resume from it"
UNLOGGED_JOINS = "the log has no events table, which is where joins are recorded"
_SKIPPED_ROW = "a bad row of the standings was skipped"
_HOUR_UNKNOWN = "a game on the table's own day has no time, so it may have ended after the table was taken"


class Proof:
    def __init__(self, history: "History") -> None:
        self.history = history

    def has_opening(self, ladder: int) -> bool:
        return bool(doubts.from_the_start(self.history)[ladder])

    @cached_property
    def _top_only_sizes(self) -> set[tuple[int, int]]:
        rows = frames.published(self.history).filter(pl.col("omitted") > 0)
        return set(rows.select(pl.col("ladder").to_physical(), "size").unique().rows())

    def is_whole(self, table: Table) -> bool:
        """One as long as a table that left players out is probably the same top ten, however few the log has seen."""
        return table.opens or (table.ladder, len(table.players)) not in self._top_only_sizes

    @cached_property
    def _skipped(self) -> dict[int, list[doubts._Doubt]]:
        found: dict[int, list[doubts._Doubt]] = defaultdict(list)
        doubts._skipped_rows(self.history, found)
        return found

    @cached_property
    def _days(self) -> dict[int, list[doubts._Doubt]]:
        found: dict[int, list[doubts._Doubt]] = defaultdict(list)
        doubts._same_day(self.history, found)
        return found

    def unordered_days(self, table: Table, since: int) -> list[int]:
        """The first step of each day whose results could have come in another order."""
        return sorted(start for start, end, _ in self._days[table.ladder] if end is None and since < start < table.step)

    def doubt(self, table: Table, *, known: bool) -> str | None:
        history = self.history
        if not known:
            return doubts.NO_OPENING
        if any(start <= table.step for start, _, _ in self._skipped[table.ladder]):
            return doubts.SKIPPED
        if "standings" in history.log.rejected["table"]:
            return _SKIPPED_ROW
        if table.at and any(map(history.log.has, frames.ROUGH_TIMES)):
            ladders, ends, latest = (frames.whole_column(history, name) for name in ("ladder", "end", "end_latest"))
            if ((ladders.to_physical() == table.ladder) & (ends <= table.at) & (latest > table.at)).any():
                return _HOUR_UNKNOWN
        return None
