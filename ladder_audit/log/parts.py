"""The parts of a load. A part is one table of one source, parsed but with its names still as they were written."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import polars as pl

from ladder_audit import text
from ladder_audit.errors import LadderError
from ladder_audit.log.identity import restarted_ids
from ladder_audit.log.options import ReadOptions
from ladder_audit.log.problems import PART, ROW, Problems
from ladder_audit.log.read.sheet import Sheet
from ladder_audit.log.recognize.headers import LayoutError, MissingColumnsError
from ladder_audit.log.recognize.parsing import Reading, parse_sheet
from ladder_audit.log.reshape import standings
from ladder_audit.log.store import spellings
from ladder_audit.log.store.file_format import Store
from ladder_audit.messages import message_of
from ladder_audit.schemas import models
from ladder_audit.schemas.models import Tables

_CITING_GAMES = ("corrections", "rulings", "moves", "challenges")


class Parts:
    """`readings` has an entry for each part. Rows carry its index in `PART`, and a number of their own in `ROW`."""

    def __init__(self, options: ReadOptions, problems: Problems) -> None:
        self._options, self._problems = options, problems
        self.readings: list[Reading] = []
        self.stored: list[int] = []  # the parts that are a store's
        self.spellings: list[pl.DataFrame] = []  # by store, so that a name stays as it is shown there
        self._frames: dict[str, list[pl.DataFrame]] = {}
        self._next_row = Counter[str]()
        self._periods: dict[str, list[tuple[str, int]]] = {}  # each one's tables and places in `_frames`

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

    def add_sheets(self, found: list[tuple[str, Sheet]], advise: Callable[[Sheet], str]) -> None:
        """Empties `found`, so that cells are freed once parsed. `advise` words what else to try on unknown games."""
        seated = "seats" in self.tables or any(table == "seats" for table, _ in found)
        found.sort(key=lambda one: list(models.MODELS).index(one[0]))
        while found:
            table, sheet = found.pop(0)
            try:
                for one in self._in_rows(table, sheet):
                    self._add_sheet(*one, seated)
            except LayoutError as error:
                if sheet.optional:
                    self._problems.warnings.append(f"not read as {table}: " + message_of(error).removesuffix("."))
                    continue
                is_unknown = table == "games" and isinstance(error, MissingColumnsError) and not self._options.query
                raise LadderError(message_of(error) + (" " + advise(sheet) if is_unknown else "")) from None

    def _in_rows(self, table: str, sheet: Sheet) -> list[tuple[str, Sheet]]:
        if table not in ("players", "standings"):
            return [(table, sheet)]
        return standings.in_rows(table, sheet, self._options, standings.Played(self._frames.get("games", [])))

    def _add_sheet(self, table: str, sheet: Sheet, seated: bool) -> None:
        if sheet.has_header and not sheet.cells.width:
            sheet = replace(sheet, cells=pl.DataFrame(schema=dict.fromkeys(models.required(table), pl.String)))
        frame, reading = parse_sheet(table, sheet, self._options, self._problems, self._numbers(table), seated=seated)
        frames = self._frames.setdefault(table, [])
        if sheet.period and table in ("games", "seats") and frame.height:
            self._periods.setdefault(sheet.period, []).append((table, len(frames)))
        frames.append(frame)
        self.readings.append(reading)
        self._next_row[table] += frame.height

    def keep_periods_apart(self) -> None:
        """Call this when all sheets are in. Where each month's games start again from 1, all of them count."""
        periods = {name: parts for name, parts in self._periods.items() if parts[0][0] == "games"}
        frames = [[self._frames[table][place] for table, place in parts] for parts in periods.values()]
        if len(periods) < 2:
            return
        if not any(restarted_ids.is_dated(games) for games, *_ in frames):
            order = f"the games have no dates, so they are taken in this order: {text.some(periods, 24)}"
            self._problems.warnings.append(order + ". For another, give each file or FILE[SHEET] in turn")
        if restarted_ids.ids_restart(frames):
            first, second, *_ = periods
            if "game_id" in frames[0][0].columns and not self.tables.isdisjoint(_CITING_GAMES):
                meaning = f"game ids start again in {second}, so in other tables 1 means a game of {first}. "
                self._problems.warnings.append(meaning + f"Write a later one like {second}:1")
            for name, parts in list(periods.items())[1:]:
                for table, place in parts:
                    self._frames[table][place] = restarted_ids.continued(self._frames[table][place], name, frames[0][0])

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
