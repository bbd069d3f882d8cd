"""Find all of a log's tables in a file, a folder, a workbook, a database or data frames."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ladder_audit import text
from ladder_audit.errors import unknown
from ladder_audit.log.find.choosing import RULINGS_ENDING, holding, refuse_twins, rulings_beside, table_of
from ladder_audit.log.find.opening import Opener
from ladder_audit.log.find.querying import queried
from ladder_audit.log.find.source import Source, cells_by_name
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

    def find(self, given: LogSource, queries: Sequence[str]) -> Found:
        """Every table that a source holds. `queries` are the tables that a query makes from it."""
        if isinstance(given, Mapping) and not queries:
            return [one for table, source in given.items() for one in self.table(table, source)]
        source = self._opener.open(given)
        if source.path and source.path.name.lower().endswith(RULINGS_ENDING):  # as when `*.csv` is given
            return self._read("rulings", source)[0]
        if self._adding and not source.is_folder and (table := table_of(source)) and table != "games":
            return self._read(table, source)[0]
        tables = {table_of(member) for member in source.members} if source.is_folder else set()
        lacks_games = self._adding and bool(tables) and tables.isdisjoint(("games", None)) and "games" not in queries
        found, taken = ([], []) if lacks_games else self._read("games", source)
        found += [one for table in queries if table != "games" for one in self._read(table, source)[0]]
        for file in (source, *source.members):
            if not file.is_folder and any(map(file.holds, taken)) and file.members:
                self._advice[taken[0].label] = query.advice(cells_by_name(file.members))
        found += self._named_tables(source, taken, queries)
        if source.path and source.path.is_file() and (beside := rulings_beside(source.path)).is_file():
            found += self.table("rulings", beside)
        return found

    def table(self, name: str, given: TableSource) -> Found:
        """One table, from a source that was given for it."""
        if name not in MODELS:
            raise unknown("table", name, MODELS)
        return self._read(name, self._opener.open(given, name))[0]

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

    def _read(self, table: str, source: Source) -> tuple[Found, list[Source]]:
        """One table, or games with their seats; and the sheets that it was taken from."""
        if table in self._options.query:
            sheets, taken = queried(table, source, self._options)
        else:
            taken = holding(table, source, self._options)
            sheets = [sheet.cells() for sheet in taken]
        found: Found = []
        for sheet in sheets:
            found += (table == "games" and placings.split(sheet, self._options)) or [(table, sheet)]
        return found, taken

    def _named_tables(self, source: Source, taken: list[Source], queries: Sequence[str]) -> Iterator[tuple[str, Sheet]]:
        """The tables beside the games, which were `taken` from some of the source's sheets."""
        for member in source.members:
            table = table_of(member)
            if any(map(member.holds, taken)):
                if table is None:  # such as a club's workbook in a folder
                    yield from self._named_tables(member, taken, queries)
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
