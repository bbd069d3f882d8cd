"""The steps of a load, in order: parse each source, match names, validate, and make the `Log`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from ladder_audit import progress, text
from ladder_audit.cache import once
from ladder_audit.errors import LadderError
from ladder_audit.log import validation
from ladder_audit.log.identity import misspellings, seating
from ladder_audit.log.identity.final_totals import with_final_totals_as_published
from ladder_audit.log.identity.game_ids import OCCURRENCE, with_game, with_game_ids
from ladder_audit.log.identity.ladders import resolve_ladders
from ladder_audit.log.identity.names import Names
from ladder_audit.log.identity.overlaps import find_overlaps
from ladder_audit.log.identity.players import names_for_ids, resolve_names
from ladder_audit.log.identity.repeated_rows import merge_repeats, warn_of_respelt_games, warn_of_unmatched_games
from ladder_audit.log.log import Log, split_source_cells
from ladder_audit.log.options import ReadOptions
from ladder_audit.log.problems import PART, ROW, SOURCE, BadRowsError, Problems
from ladder_audit.log.read.sheet import Sheet
from ladder_audit.log.read.sources import LogSource, TableSource, as_path, common_folder
from ladder_audit.log.recognize.parsing import Reading, parse_sheet
from ladder_audit.log.skipped_rows import rejected_rows, still_rejected
from ladder_audit.log.store.file_format import Store, date_final_standings, read_store
from ladder_audit.log.table_finder import TableFinder
from ladder_audit.messages import option, with_flags
from ladder_audit.schemas import models
from ladder_audit.schemas.models import Tables

_READING = 0.6  # its share of a load's time


class Loader:
    """Parses each source by itself, then resolves and validates them together.

    A *part* is one table of one source. `readings` has an entry for each, and rows carry its index in `PART`.
    """

    def __init__(
        self,
        sources: Sequence[LogSource | Store],
        attached: Mapping[str, TableSource],
        given: dict[str, Any],
        *,
        into_store: bool = False,
    ):
        # A store that is handed over open is about to change, and on Windows cannot be read meanwhile.
        is_adding = any(isinstance(source, Store) for source in sources)
        sources = [read_store(as_path(source)) or source for source in sources]
        self._stores = [source for source in sources if isinstance(source, Store)]
        given = {name: value for name, value in given.items() if value is not None}
        given["tz_given"] = "tz" in given
        for store in self._stores:
            given = store.with_stored_options(given)
        self.options = ReadOptions(**given)
        self.problems = Problems()
        self.readings: list[Reading] = []
        self.bad_cells = pl.DataFrame()
        self.replaced: Tables = {}  # the rows that gave way to a later export's
        self._into_store = into_store
        self.warnings: list[str] = []
        self.folder = common_folder(sources)
        self._parts: dict[str, list[pl.DataFrame]] = {}
        self._stored_parts: list[int] = []
        self._finder = TableFinder(self.options, self.folder, self.problems.warnings, adding=len(sources) > 1)
        if is_adding:
            self._finder.only_files = False
        else:
            for store in self._stores:
                self._finder.register(store.path)
        self._long = sum(map(_size, sources)) > progress.MANY_BYTES
        self._read(sources, attached)

    def _read(self, sources: Sequence[LogSource | Store], attached: Mapping[str, TableSource]) -> None:
        finder, last = self._finder, len(sources) - 1
        with progress.bar(len(sources) / _READING, long=self._long) as bar:
            for index, one in enumerate(sources):
                bar.show(index, "reading")
                extra = {name: finder.table(name, table) for name, table in attached.items() if index == last}
                if isinstance(one, Store):
                    self._add_store(one)
                found = {} if isinstance(one, Store) else finder.find(one)
                # An attached table adds to the log's own. It is parsed with them if it can be: games look for seats.
                for name in extra.keys() - found.keys():
                    found[name] = extra.pop(name)
                bar.show(index + 0.5, "reading times and results")
                self._add_sheets(found)
                self._add_sheets(extra)
        finder.warn_of_unread({reading.file for reading in self.readings})
        if "games" not in self._parts:
            raise LadderError("the log has no games table. Give a file of games, or a folder with games.csv.")
        if unused := {target.partition(".")[0] for target in self.options.map if "." in target} - self._parts.keys():
            fault = option("map") + f" names the table {min(unused)}, which the log lacks. "
            raise LadderError(fault + "Attach it with " + option("tables") + ".")

    def _row_numbers(self, table: str) -> list[pl.Expr]:
        """The `ROW` and `PART` columns for a table's next part."""
        first = sum(frame.height for frame in self._parts.get(table, []))
        rows = pl.int_range(first, first + pl.len(), dtype=pl.UInt32)
        return [rows.alias(ROW), pl.lit(len(self.readings), pl.UInt32).alias(PART)]

    def _add_store(self, store: Store) -> None:
        for table, frame in store.tables.items():
            self._stored_parts.append(len(self.readings))
            self._parts.setdefault(table, []).append(frame.with_columns(self._row_numbers(table)))
            self.readings.append(Reading(table, store.path.name, frame.height, notes={"format": "store"}))

    def _add_sheets(self, sheets: dict[str, Sheet]) -> None:
        seated = "seats" in sheets or "seats" in self._parts
        for table in [name for name in models.MODELS if name in sheets]:
            sheet = sheets.pop(table)  # so that its cells are freed once parsed
            if sheet.has_header and not sheet.cells.width:
                sheet = replace(sheet, cells=pl.DataFrame(schema=dict.fromkeys(models.required(table), pl.String)))
            numbers = self._row_numbers(table)
            frame, reading = parse_sheet(table, sheet, self.options, self.problems, numbers, seated=seated)
            self._parts.setdefault(table, []).append(frame)
            self.readings.append(reading)

    @once
    def suggested_aliases(self) -> pl.DataFrame:
        """Likely misspellings, once `log` has run, even if it found bad rows."""
        return misspellings.suggest_aliases(*self._resolved)

    def log(self) -> Log:
        """Call this once. For `validate`, it fills in `bad_cells` and `warnings`, worded for the command line."""
        tables = names_for_ids({name: _stacked(self._parts.pop(name)) for name in models.MODELS if name in self._parts})
        tables = date_final_standings(tables, self._stored_parts)
        tables, ladders = resolve_ladders(tables, self.problems)
        with progress.bar(1, long=self._long) as bar:
            bar.show(_READING, "matching names")
            tables, names = resolve_names(tables, ladders, self.problems, self.options.exact_names)
            self._resolved = tables, names
            misspellings.warn_about_names(tables, names, self.problems)
            if misspellings.may_be_typed(names):
                names = misspellings.with_misspellings(names, self.suggested_aliases(), tables, self.problems)
            bar.show(0.85, "validating")
            tables = tables | {"games": self._completed_games(tables, names)}
            tables = with_final_totals_as_published(self._without_overlaps(tables), self.problems)
            sound = self._validated(tables)
        self.bad_cells = self.problems.frame([reading.columns for reading in self.readings])
        if self.bad_cells.height and not self.options.skip_bad_rows:
            raise BadRowsError(self.bad_cells)
        warnings = [text.printable(warning) for warning in dict.fromkeys(self.problems.warnings)]
        earlier = [still_rejected(store.rejected, sound, self._stored_parts) for store in self._stores]
        if count := sum(rows.height for rows in earlier):
            warnings.append(f"the store lacks {text.count(count, 'bad row')}, listed in its table `rejected`")
        self.warnings = list(map(with_flags, warnings))
        rejected = pl.concat([*earlier, rejected_rows(self.bad_cells, tables)]).unique(maintain_order=True)
        if rejected.height:
            warnings.append(f"{text.count(rejected.height, 'bad row')} skipped: results are incomplete")
        finished, cells = split_source_cells({name: _finished(name, frame) for name, frame in sound.items()})
        origin = self._finder.origin(self.readings)
        return Log(
            finished,
            names,
            self.options.tz,
            self.options.order,
            rejected,
            warnings,
            self.folder,
            origin,
            source_cells=cells,
        )

    def _completed_games(self, tables: Tables, names: Names) -> pl.DataFrame:
        games = with_game_ids(seating.apply_winners(tables["games"], self.problems), names)
        if "seats" not in tables:
            return games
        seats = merge_repeats("seats", tables["seats"], Problems())  # their faults are reported with the others
        return seating.apply_seats(games, seats, self.problems)

    def _without_overlaps(self, tables: Tables) -> Tables:
        """Where games may be there twice and no choice was given, a load into a store stops. Any other warns."""
        choice, games = self.options.overlap, tables["games"]
        if choice == "keep" or games[PART].n_unique() < 2 or (choice != "replace" and OCCURRENCE not in games.columns):
            return tables
        found = find_overlaps(self.problems.without_bad_rows("games", games), self.options.tz)
        if choice != "replace":
            if found.pairs and self._into_store:
                raise LadderError(found.refusal())
            if found.pairs:
                self.problems.warnings.append(f"both count, though {found.described()}")
            return tables
        is_outdated = pl.col(ROW).is_in(found.outdated.implode())
        gone, kept = games.filter(is_outdated), {"games": games.remove(is_outdated)}
        self.replaced["games"] = _finished("games", gone)
        if "seats" in tables:
            seats = with_game(tables["seats"], gone)
            theirs = (seats["matches"] > 0) & seats[PART].is_in(self._stored_parts)
            self.replaced["seats"], kept["seats"] = (
                _finished("seats", tables["seats"].filter(theirs)),
                tables["seats"].remove(theirs),
            )
        return tables | kept

    def _validated(self, tables: Tables) -> Tables:
        """The tables without their bad rows, and with repeated rows merged."""
        problems = self.problems
        for name, frame in tables.items():
            validation.validate(name, frame, problems)
        validation.check_times_given(tables, problems)
        warn_of_unmatched_games(tables["games"], problems)
        sound = {name: merge_repeats(name, problems.without_bad_rows(name, f), problems) for name, f in tables.items()}
        warn_of_respelt_games(sound["games"], problems)
        # Against every game, so that one bad game is not reported again by each row that refers to it.
        known = tables["games"].unique(["ladder", "game_id"]) if len(problems.rows("games")) else sound["games"]
        validation.check_references(sound | {"games": known}, problems, self._stored_parts)
        sound = {name: problems.without_bad_rows(name, frame) for name, frame in sound.items()}
        validation.warn_of_far_dates(sound, problems)
        return sound


def _size(source: LogSource | Store) -> int:
    """In bytes, roughly."""
    path = source.path if isinstance(source, Store) else as_path(source)
    try:
        return sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path])) if path else 0
    except OSError:
        return 0  # reported when it is read


def _stacked(parts: list[pl.DataFrame]) -> pl.DataFrame:
    """Parts of one table. A kept column is matched whatever its case, and is text if its types differ."""
    if len(parts) == 1:
        return parts[0]
    names: dict[str, str] = {}
    parts = [part.rename({name: names.setdefault(name.casefold(), name) for name in part.columns}) for part in parts]
    mixed = [name for name in names.values() if len({part.schema[name] for part in parts if name in part.columns}) > 1]
    as_text = pl.selectors.by_name(mixed, require_all=False).cast(pl.String)
    return pl.concat((part.with_columns(as_text) for part in parts), how="diagonal")


def _finished(table: str, frame: pl.DataFrame) -> pl.DataFrame:
    own = [name for name in models.fields(table) if name in frame.columns]
    return frame.select(*own, pl.exclude(*own, *SOURCE, ROW, PART), *SOURCE)
