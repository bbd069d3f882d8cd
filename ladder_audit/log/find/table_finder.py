"""Find all of a log's tables in a file, a folder, a workbook, a database or data frames."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from ladder_audit import text
from ladder_audit.errors import LadderError, unknown
from ladder_audit.log.find.choosing import holding, refuse_twins, table_of
from ladder_audit.log.find.opening import Opener
from ladder_audit.log.find.source import Source
from ladder_audit.log.options import ReadOptions, pair_option
from ladder_audit.log.read.sheet import Sheet
from ladder_audit.log.read.sources import LogSource, TableSource
from ladder_audit.log.reshape import placings, query
from ladder_audit.schemas.models import MODELS

Found = list[tuple[str, Sheet]]


class TableFinder:
    """`adding` says that a source is one of several, and so need hold no games."""

    def __init__(self, opener: Opener, options: ReadOptions, warnings: list[str], *, adding: bool) -> None:
        self._opener, self._options, self._warnings, self._adding = opener, options, warnings, adding
        self._unread: list[str] = []
        self._advice: dict[str, str] = {}  # by sheet, if it is one of several in its file

    def find(self, given: LogSource, queries: Mapping[str, str]) -> Found:
        """Every table that a source holds, and those that `queries` make from it."""
        if isinstance(given, Mapping) and (not queries or given.keys() <= MODELS.keys()):
            return [one for table, source in given.items() for one in self.table(table, source)]
        source = self._opener.open(given)
        if self._adding and not source.is_folder and (table := table_of(source)) and table != "games":
            return self._table(table, source)
        found: Found = []
        taken: list[Source] = []
        for table, sql in queries.items():
            made, read = self._queried(table, sql, source)
            found += made
            taken += read if table == "games" else []
        has_only_others = source.is_folder and source.members and all(map(table_of, source.members))
        if "games" not in queries and not (
            self._adding and has_only_others and "games" not in map(table_of, source.members)
        ):
            taken = holding("games", source, self._options)
            found += [one for sheet in taken for one in self._as_tables("games", sheet.cells())]
            for file in (source, *source.members):
                if file.holds(taken[0]) and file.members and not file.is_folder:
                    self._advice[taken[0].label] = query.advice({one.name: one.cells() for one in file.members})
        return [*found, *self._named_tables(source, taken, queries)]

    def table(self, name: str, given: TableSource) -> Found:
        """One table, from a source that was given for it."""
        if name not in MODELS:
            raise unknown("table", name, MODELS)
        return self._table(name, self._opener.open(given, name))

    def query_advice(self, sheet: Sheet) -> str:
        return self._advice.get(sheet.file) or query.advice({})

    def warn_of_unread(self, read: set[str]) -> None:
        if unread := [name for name in self._unread if name not in read]:
            self._warnings.append(
                f"not read, since not named after a table: {text.some(unread)}. Attach one with "
                + pair_option("tables", {"TABLE": unread[0]})
                + ", where TABLE is players for an opening order, standings for published ones, or one of "
                + ", ".join(name for name in MODELS if name not in ("games", "players", "standings"))
            )

    def _table(self, table: str, source: Source) -> Found:
        if sql := self._options.query.get(table):
            return self._queried(table, sql, source)[0]
        sheets = holding(table, source, self._options)
        return [one for sheet in sheets for one in self._as_tables(table, sheet.cells())]

    def _as_tables(self, table: str, sheet: Sheet) -> Found:
        return (table == "games" and placings.split(sheet, self._options)) or [(table, sheet)]

    def _named_tables(
        self, source: Source, taken: list[Source], queries: Mapping[str, str]
    ) -> Iterator[tuple[str, Sheet]]:
        """The tables beside the games, which were `taken` from some of the source's sheets."""
        for member in source.members:
            table = table_of(member)
            if any(map(member.holds, taken)):
                yield from self._named_tables(member, taken, queries) if table is None else ()
            elif table is None:
                if source.is_folder or not (self._options.sheet or "games" in queries):
                    self._unread.append(member.label)
            elif table == "games" or table in queries:
                continue
            elif member.path and not member.path.stat().st_size:
                self._warnings.append(f"{member.label} is empty, without even a header, and was not read")
            else:
                refuse_twins(table, source)
                is_optional = not source.is_folder and not self._options.map_for(table)
                for sheet in holding(table, member, self._options):
                    yield table, replace(sheet.cells(), optional=is_optional)

    def _queried(self, table: str, sql: str, source: Source) -> tuple[Found, list[Source]]:
        """What a query gives, and the sheets that it read. With `source` in it, it runs once for each period."""
        sheets = {sheet.name: sheet for sheet in _readable_sheets(source, sql)}
        # A file's only sheet or list goes by its own name too.
        names = {sheet.cells().name or name: sheet for name, sheet in sheets.items()} | sheets
        named = {name: sheet for name, sheet in names.items() if query.reads(sql, name)}
        runs = [named]
        if query.reads(sql, query.SOURCE) and query.SOURCE not in named:
            own = table if table in map(table_of, source.members) else "games"
            runs = [named | {query.SOURCE: sheet} for sheet in holding(own, source, self._options)]
        found: Found = []
        for run in runs:
            try:
                result = query.run(sql, {name: one.cells() for name, one in run.items()}, self._options, table)
            except query.QueryError as error:
                offered = {query.SOURCE: source} if source.sheet else sheets
                listing = query.listing(
                    {name: one.cells() for name, one in offered.items()}, self._options.source_columns(table)
                )
                raise LadderError(f"{source.label}: {error}\nA query sees only these tables:{listing}") from error
            found += self._as_tables(table, result)
        return found, [sheet for run in runs for sheet in run.values()]


def _readable_sheets(source: Source, sql: str) -> Iterator[Source]:
    """A folder may hold files that cannot be read, and that the query does not need."""
    if source.sheet:
        yield source
    for member in source.members:
        with suppress(*[] if query.reads(sql, member.name) or len(source.members) == 1 else [LadderError]):
            yield from _readable_sheets(member, sql)
