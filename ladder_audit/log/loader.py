"""The steps of a load, in order: parse each source, match names, validate, and make the `Log`."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import polars as pl

from ladder_audit import progress, text
from ladder_audit.cache import once
from ladder_audit.errors import LadderError
from ladder_audit.files import absolute
from ladder_audit.log import validation
from ladder_audit.log.find.date_orders import share_date_orders
from ladder_audit.log.find.opening import Opener
from ladder_audit.log.find.table_finder import Found, TableFinder
from ladder_audit.log.identity import misspellings, seating
from ladder_audit.log.identity.final_totals import date_final_standings, with_final_totals_as_published
from ladder_audit.log.identity.game_ids import OCCURRENCE, with_game, with_game_ids
from ladder_audit.log.identity.ladders import resolve_ladders
from ladder_audit.log.identity.names import Names
from ladder_audit.log.identity.overlaps import find_overlaps
from ladder_audit.log.identity.players import names_for_ids, resolve_names
from ladder_audit.log.identity.repeated_rows import merge_repeats, warn_of_respelt_games, warn_of_unmatched_games
from ladder_audit.log.log import Log, split_source_cells
from ladder_audit.log.options import ReadOptions
from ladder_audit.log.parts import Parts
from ladder_audit.log.problems import PART, ROW, SOURCE, BadRowsError, Problems
from ladder_audit.log.read.sources import STDIN, LogSource, TableSource, as_path, common_folder
from ladder_audit.log.skipped_rows import lacking_rows, rejected_rows, still_rejected
from ladder_audit.log.store import spellings, stored_names
from ladder_audit.log.store.excerpt import excerpt_for
from ladder_audit.log.store.file_format import Store, open_store
from ladder_audit.messages import option, with_flags
from ladder_audit.schemas import models
from ladder_audit.schemas.models import Tables

_READING = 0.6  # its share of a load's time


class Loader:
    """Parses each source by itself, then resolves and validates them together.

    With a `target`, the load adds to that store, and sees only an `excerpt` of it wherever that is enough.
    """

    def __init__(
        self,
        sources: Sequence[LogSource],
        attached: Mapping[str, TableSource],
        given: dict[str, Any],
        *,
        into_store: bool = False,
        target: Store | None = None,
    ):
        self.problems = Problems()
        self.bad_cells = pl.DataFrame()
        self.replaced: Tables = {}  # the rows that gave way to a later export's
        self.row_numbers: dict[str, pl.Series] = {}  # the `ROW` of each row of the log
        self.warnings: list[str] = []
        self.folder = common_folder(sources)
        self._first = next((absolute(path) for path in map(as_path, sources) if path and path != STDIN), None)
        self.stored_spellings: pl.DataFrame | None = None  # those of the target
        self._into_store, self._target, self._sees_every_name = into_store, target, True
        self._long = sum(map(_size, sources)) > progress.MANY_BYTES
        with ExitStack() as opened:
            sources_or_stores = [opened.enter_context(open_store(as_path(one))) or one for one in sources]
            stores = [one for one in (target, *sources_or_stores) if isinstance(one, Store)]
            self.options = _options(given, stores)
            self._rejected_earlier = [store.rejected for store in stores]
            self._parts = Parts(self.options, self.problems)
            self._opener = Opener(self.options, self.folder, opened)
            self._read(sources_or_stores, attached)
        self.excerpt = self._add_stored_rows(target) if target else None
        self._stored_ladders = stored_names.ladders(target) if target and self.excerpt else []

    def _read(self, sources: Sequence[LogSource | Store], attached: Mapping[str, TableSource]) -> None:
        parts, adding = self._parts, len(sources) > 1 or self._target is not None
        finder = TableFinder(self._opener, self.options, self.problems.warnings, adding=adding)
        if self._target:  # which is about to change, and so has no digest
            self._opener.only_files = False
            parts.leave_room_for(self._target)
        sources = sources or [{}]  # there may be only attached tables
        queries = [table for table in self.options.query if table not in attached]
        with progress.bar(2 * len(sources) / _READING, long=self._long) as bar:
            # All are found before any is parsed, since a later sheet's dates may explain an earlier one's.
            found: list[Found] = []
            for index, one in enumerate(sources):
                bar.show(index, "reading")
                found.append([] if isinstance(one, Store) else finder.find(one, queries))
            found[-1] += [sheet for name, table in attached.items() for sheet in finder.table(name, table)]
            share_date_orders([sheet for sheets in found for sheet in sheets])
            for index, one in enumerate(sources):
                bar.show(len(sources) + index, "reading times and results")
                if isinstance(one, Store):
                    self._opener.register(one.path)
                    parts.add_store(one)
                parts.add_sheets(found[index], finder.query_advice)
        parts.keep_periods_apart()
        finder.warn_of_unread({reading.file for reading in parts.readings})
        if "games" not in parts.tables:
            raise LadderError("the log has no games table. Give a file of games, or a folder with games.csv.")
        if unused := {target.partition(".")[0] for target in self.options.map if "." in target} - parts.tables:
            fault = option("map") + f" names the table {min(unused)}, which the log lacks. "
            raise LadderError(fault + "Attach it with " + option("tables") + ".")

    def _add_stored_rows(self, store: Store) -> Tables | None:
        store.limit_memory()
        known = self.stored_spellings = spellings.remembered(store)
        excerpt = excerpt_for(store, known, self._parts.stacked(), self.options)
        if not excerpt:
            store.database.execute("reset memory_limit; reset threads")
        self._parts.fill_in(store, excerpt or {name: store.rows(name) for name in store.tables})
        self._sees_every_name = not excerpt or known["shown"].n_unique() <= misspellings.TYPED
        if not self._sees_every_name:
            known = spellings.of_players_in(self._parts.stacked(), known, self.options.exact_names)
        self._parts.spellings.insert(0, known)
        return excerpt

    @once
    def suggested_aliases(self) -> pl.DataFrame:
        """Likely misspellings, once `log` has run, even if it found bad rows."""
        return misspellings.suggest_aliases(*self._resolved)

    def log(self) -> Log:
        """Call this once. For `validate`, it fills in `bad_cells` and `warnings`, worded for the command line."""
        tables = date_final_standings(names_for_ids(self._parts.take()), self._parts.stored)
        tables, ladders = resolve_ladders(tables, self.problems, self._stored_ladders)
        with progress.bar(1, long=self._long) as bar:
            bar.show(_READING, "matching names")
            tables, names = self._with_names(tables, ladders)
            bar.show(0.85, "validating")
            tables = self._without_overlaps(tables | {"games": self._completed_games(tables, names)})
            if not self.excerpt:
                tables = with_final_totals_as_published(tables, self.problems)
            sound = self._validated(tables)
        self.bad_cells = self.problems.frame([reading.columns for reading in self._parts.readings])
        if self.bad_cells.height and not self.options.skip_bad_rows:
            raise BadRowsError(self.bad_cells)
        warnings = [text.printable(warning) for warning in dict.fromkeys(self.problems.warnings)]
        earlier = [still_rejected(rows, sound, self._parts.stored) for rows in self._rejected_earlier]
        warnings += lacking_rows(sum(rows.height for rows in earlier))
        self.warnings = list(map(with_flags, warnings))
        rejected = pl.concat([*earlier, rejected_rows(self.bad_cells, tables)]).unique(maintain_order=True)
        if rejected.height:
            warnings.append(f"{text.count(rejected.height, 'bad row')} skipped: results are incomplete")
        self.row_numbers = {name: frame[ROW] for name, frame in sound.items()}
        finished, cells = split_source_cells({name: _finished(name, frame) for name, frame in sound.items()})
        origin = replace(self._opener.origin(self._parts.readings), source=self._first)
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

    def _with_names(self, tables: Tables, ladders: pl.Enum) -> tuple[Tables, Names]:
        stored = self._parts.spellings
        tables, names = self._resolved = resolve_names(tables, ladders, self.problems, self.options.exact_names, stored)
        if not self._sees_every_name:  # nobody typed so many
            return tables, names
        if self.excerpt and self._target:
            new = {name: rows.remove(pl.col(PART).is_in(self._parts.stored)) for name, rows in tables.items()}
            return tables, stored_names.with_misspellings(self._target, names, self.problems, new)
        misspellings.warn_about_names(tables, names, self.problems)
        if misspellings.may_be_typed(names):
            names = misspellings.with_misspellings(names, self.suggested_aliases(), tables, self.problems)
        return tables, names

    def _completed_games(self, tables: Tables, names: Names) -> pl.DataFrame:
        games = with_game_ids(seating.apply_winners(seating.as_singles(tables["games"]), self.problems), names)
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
            theirs = (seats["matches"] > 0) & seats[PART].is_in(self._parts.stored)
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
        validation.check_references(sound | {"games": known}, problems, self._parts.stored)
        sound = {name: problems.without_bad_rows(name, frame) for name, frame in sound.items()}
        validation.warn_of_far_dates(sound, problems)
        return sound


def _options(given: dict[str, Any], stores: Sequence[Store]) -> ReadOptions:
    given = {name: value for name, value in given.items() if value is not None}
    given["tz_given"] = "tz" in given
    for store in stores:
        given = store.with_stored_options(given)
    return ReadOptions(**given)


def _size(source: LogSource) -> int:
    """In bytes, roughly."""
    path = as_path(source)
    try:
        return sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path])) if path else 0
    except OSError:
        return 0  # reported when it is read


def _finished(table: str, frame: pl.DataFrame) -> pl.DataFrame:
    own = [name for name in models.fields(table) if name in frame.columns]
    return frame.select(*own, pl.exclude(*own, *SOURCE, ROW, PART), *SOURCE)
