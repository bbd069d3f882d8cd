"""Hand a query the sheets of a source that it names."""

from collections.abc import Iterator

from ladder_audit.errors import LadderError
from ladder_audit.log.find.choosing import holding, table_of
from ladder_audit.log.find.source import Source, cells_by_name
from ladder_audit.log.options import ReadOptions
from ladder_audit.log.read.sheet import Sheet
from ladder_audit.log.reshape import query


def queried(table: str, source: Source, options: ReadOptions) -> tuple[list[Sheet], list[Source]]:
    """What a table's query gives, and the sheets that it read. With `source` in it, it runs once for each period."""
    sql = options.query[table]
    sheets = [*_readable_sheets(source, sql)]
    # A file's only sheet or list goes by its own name, and by the file's.
    names = {sheet.cells().name or sheet.name: sheet for sheet in sheets} | {sheet.name: sheet for sheet in sheets}
    named = {name: sheet for name, sheet in names.items() if query.reads(sql, name)}
    runs = [named]
    if query.reads(sql, query.SOURCE) and query.SOURCE not in named:
        own = table if table in map(table_of, source.members) else "games"
        runs = [named | {query.SOURCE: sheet} for sheet in holding(own, source, options)]
    try:
        results = [query.run(sql, {name: one.cells() for name, one in run.items()}, options, table) for run in runs]
    except query.QueryError as error:
        offered = {query.SOURCE: source.sheet} if source.sheet else cells_by_name(sheets)
        listing = query.listing(offered, options.source_columns(table))
        raise LadderError(f"{source.label}: {error}\nA query sees only these tables:{listing}") from error
    return results, [sheet for run in runs for sheet in run.values()]


def _readable_sheets(source: Source, sql: str) -> Iterator[Source]:
    """A folder may hold files that cannot be read, and that the query does not need."""
    if source.sheet:
        yield source
    for member in source.members:
        try:
            yield from _readable_sheets(member, sql)
        except LadderError:
            if len(source.members) == 1 or query.reads(sql, member.name):
                raise
