"""The parts of a load. A part is one table of one source, parsed but with its names still as they were written."""

from collections import Counter
from dataclasses import replace

import polars as pl

from ladder_audit.log.options import ReadOptions
from ladder_audit.log.problems import PART, ROW, Problems
from ladder_audit.log.read.sheet import Sheet
from ladder_audit.log.recognize.parsing import Reading, parse_sheet
from ladder_audit.log.store import spellings
from ladder_audit.log.store.file_format import Store
from ladder_audit.schemas import models
from ladder_audit.schemas.models import Tables


class Parts:
    """`readings` has an entry for each part. Rows carry its index in `PART`, and a number of their own in `ROW`."""

    def __init__(self, options: ReadOptions, problems: Problems) -> None:
        self._options, self._problems = options, problems
        self.readings: list[Reading] = []
        self.stored: list[int] = []  # the parts that are a store's
        self.spellings: list[pl.DataFrame] = []  # by store, so that a name stays as it is shown there
        self._frames: dict[str, list[pl.DataFrame]] = {}
        self._next_row = Counter[str]()

    @property
    def tables(self) -> set[str]:
        return {reading.table for reading in self.readings}

    def add_store(self, store: Store) -> None:
        if any(column.endswith("_as_written") for columns in store.types.values() for column in columns):
            self.spellings.append(spellings.in_store(store))
        for table in store.tables:
            rows = store.as_written(table).with_columns(self._numbers(table))
            self._frames.setdefault(table, []).append(rows)
            self._add_stored(store, table, rows.height)

    def leave_room_for(self, store: Store) -> None:
        """Its rows come first, with their `rowid` as `ROW`. Which of them are needed is not known yet."""
        for table in store.tables:
            self._add_stored(store, table, store.select(f"select coalesce(max(rowid), -1) + 1 from {table}").item())

    def _add_stored(self, store: Store, table: str, numbers: int) -> None:
        self.stored.append(len(self.readings))
        self.readings.append(Reading(table, store.path.name, store.count(table), notes={"format": "store"}))
        self._next_row[table] += numbers

    def fill_in(self, store: Store, rows: Tables) -> None:
        """Add rows of the store that room was left for."""
        for part, table in enumerate(store.tables):
            written = store.as_written(table, rows[table]).with_columns(pl.lit(part, pl.UInt32).alias(PART))
            self._frames.setdefault(table, []).insert(0, written)

    def add_sheets(self, sheets: dict[str, Sheet]) -> None:
        seated = "seats" in sheets or "seats" in self.tables
        for table in [name for name in models.MODELS if name in sheets]:
            sheet = sheets.pop(table)  # so that its cells are freed once parsed
            if sheet.has_header and not sheet.cells.width:
                sheet = replace(sheet, cells=pl.DataFrame(schema=dict.fromkeys(models.required(table), pl.String)))
            numbers = self._numbers(table)
            frame, reading = parse_sheet(table, sheet, self._options, self._problems, numbers, seated=seated)
            self._frames.setdefault(table, []).append(frame)
            self.readings.append(reading)
            self._next_row[table] += frame.height

    def _numbers(self, table: str) -> list[pl.Expr]:
        """The `ROW` and `PART` columns for a table's next part."""
        rows = pl.int_range(self._next_row[table], self._next_row[table] + pl.len(), dtype=pl.UInt32)
        return [rows.alias(ROW), pl.lit(len(self.readings), pl.UInt32).alias(PART)]

    def stacked(self) -> Tables:
        return {name: _stacked(self._frames[name]) for name in models.MODELS if name in self._frames}

    def take(self) -> Tables:
        """As `stacked`, letting go of the parts so that they can be freed."""
        tables = self.stacked()
        self._frames.clear()
        return tables


def _stacked(parts: list[pl.DataFrame]) -> pl.DataFrame:
    """Parts of one table. A kept column is matched whatever its case, and is text if its types differ."""
    if len(parts) == 1:
        return parts[0]
    names: dict[str, str] = {}
    parts = [part.rename({name: names.setdefault(name.casefold(), name) for name in part.columns}) for part in parts]
    mixed = [name for name in names.values() if len({part.schema[name] for part in parts if name in part.columns}) > 1]
    as_text = pl.selectors.by_name(mixed, require_all=False).cast(pl.String)
    return pl.concat((part.with_columns(as_text) for part in parts), how="diagonal")
