"""`la.load`: check its arguments, and then read a log or add it to a store."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from ladder_audit import errors
from ladder_audit.files import user_path
from ladder_audit.log.loader import Loader
from ladder_audit.log.log import Log
from ladder_audit.log.read.sources import LogSource, TableSource
from ladder_audit.log.store.appending import load_into
from ladder_audit.log.store.unread_log import whole_store


def load(
    source: LogSource | Sequence[LogSource],
    *,
    tz: str | None = None,
    map: Mapping[str, str] | None = None,
    columns: str | Sequence[str] | None = None,
    tables: Mapping[str, TableSource] | None = None,
    sheet: str | None = None,
    query: str | Mapping[str, str] | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
    order: str | None = None,
    blank_result: str | None = None,
    exact_names: bool | None = None,
    skip_bad_rows: bool = False,
    into: str | os.PathLike[str] | None = None,
    overlap: str | None = None,
) -> Log:
    """Read and validate a log.

    Args:
        source: A file, a folder of files named after tables, a store, a Polars or pandas frame of games, or a dict
            of files and frames by table. A list of these is merged, and rows that they share count once.
        tz: The zone of times with no offset, and of the ladder's midnights. UTC unless given.
        map: Headers that are not recognized, such as `{"player1": "red_1", "vacations.player": "Who"}`.
        columns: The columns of a games file with no header; `_` skips one.
        tables: Further tables, such as `{"standings": "final.csv"}`.
        sheet: The sheet, or database table, that holds the games.
        query: DuckDB SQL that gives the games from the source's tables; a lone file is the table `source`. Or a
            query for each of several tables, such as `{"standings": "select …"}`.
        date_format: `day-first`, `month-first`, `year-first` or a strptime pattern.
        encoding: The encoding of text files, if not UTF-8, UTF-16 or Windows-1252.
        order: `file` replays games in file order even where a date steps back.
        blank_result: `draw` if a blank result or winner is a draw, and not a game yet to be played.
        exact_names: Keep apart names that differ only in case, outer spaces or Unicode form.
        skip_bad_rows: Go on without bad rows, keep them in `Log.rejected`, and mark results as incomplete.
        into: A store to create or add to. The log returned is all that the store then holds. A large store is
            read only when the log is first used.
        overlap: Where an export lacks earlier games from its span of time: `replace` them, or `keep` both. Without
            it, a load into a store stops if the export has others like them.

    Returns:
        The log. Each of its `warnings` is also emitted, as a `LadderWarning`.

    Raises:
        BadRowsError: If rows cannot be used. It lists them all.
        LadderError: If a file cannot be read, or can be read in two ways.

    Example:
        >>> log = la.load(pl.DataFrame({"Date": ["2024-03-09"], "Winner": ["ann"], "Loser": ["bo"]}))
        >>> log.games.select("player1", "player2", "result").rows()
        [('ann', 'bo', '1-0')]
    """
    given = {
        "tz": tz,
        "map": map,
        "columns": columns,
        "sheet": sheet,
        "query": {"games": query} if isinstance(query, str) else query,
        "date_format": date_format,
        "encoding": encoding,
        "order": order,
        "blank_result": blank_result,
        "exact_names": exact_names,
        "skip_bad_rows": skip_bad_rows,
        "overlap": overlap,
    }
    sources: Sequence[Any] = source if isinstance(source, list | tuple) else [source]
    if into is None:
        log = Loader(sources, tables or {}, given).log()
    else:
        log, changes = load_into(user_path(into), sources, tables or {}, given)
        log = whole_store(user_path(into), log, int(changes["rows"].sum()))
    errors.warn(log.warnings)
    return log
