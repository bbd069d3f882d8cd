"""Run a user's SQL on a source's sheets, before its columns are recognized."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

from ladder_audit import text
from ladder_audit.errors import LadderError
from ladder_audit.log.database import quoted, run_sql, sandbox
from ladder_audit.log.options import ReadOptions
from ladder_audit.log.read.sheet import Sheet, from_frame
from ladder_audit.log.recognize import cells
from ladder_audit.log.recognize.header_row import under_any_header
from ladder_audit.log.recognize.headers import SAMPLE_ROWS
from ladder_audit.messages import option

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

SOURCE = "source"
_MIDNIGHT = " 00:00:00"
_NO_FILES = "the query may not read or write files. To join several, put them in one folder and load that."
# Only numbers that can be written back as they were: `007` is a name, and twenty digits or `1.10` are an id.
_NUMBERS = ((r"^(0|-?[1-9]\d{0,17})$", pl.Int64), (r"^-?(0|[1-9]\d{0,8})(\.\d+)?$", pl.Float64))


class QueryError(LadderError):
    """The message does not yet name the source."""


def reads(sql: str, table: str) -> bool:
    """Whether a query names a table. DuckDB's `get_table_names` fails on pivots and on joins with `using`."""
    name = re.escape(table.replace('"', '""'))
    return bool(re.search(rf"""(?is)(\b(from|join|pivot|unpivot)\b|\bfrom\b.*,)\s*["']?{name}(?![\w.(])""", sql))


def run(sql: str, sheets: Mapping[str, Sheet], options: ReadOptions, table: str) -> Sheet:
    """The result as a sheet of `table`, whose lines are its rows. `sheets` go by their names in the query."""
    import duckdb

    warnings = []
    with sandbox(options.tz) as database:
        for name, sheet in sheets.items():
            warnings += _add_table(database, name, sheet, options.source_columns(table))
        try:
            result = run_sql(database, sql)
        except LadderError as error:
            is_refused = isinstance(error.__cause__, duckdb.PermissionException)
            raise QueryError(_NO_FILES if is_refused else str(error)) from error
    if not sheets or not result.width:
        raise QueryError("the query must end in a select from one of the source's tables.")
    first = sheets.get(SOURCE) or next(iter(sheets.values()))
    made = from_frame(result, f"{first.file.partition('[')[0] if len(sheets) > 1 else first.file} (query)", "query")
    made.notes["query reads"] = ", ".join(sheets)
    return replace(made, warnings=warnings, period=first.period)


def advice(sheets: Mapping[str, Sheet]) -> str:
    """For a refusal. With no `sheets`, the source is one table whose columns have been named already."""
    start = "For another layout, reshape it in SQL with " + option("query")
    return start + (f", from these tables:{listing(sheets)}" if sheets else f", from the table {SOURCE}.")


def listing(sheets: Mapping[str, Sheet], names: Sequence[str] | None = None) -> str:
    """A line for each table, with its columns."""
    lines = []
    for name, sheet in sheets.items():
        try:
            columns = under_any_header(sheet.slice(0, SAMPLE_ROWS), names).cells.columns
        except LadderError:
            columns = []
        if "login" in name.lower():  # with no header row, these are an address and a device
            columns = []
        lines.append(f"{_as_typed(name)} ({text.some((_as_typed(column[:60]) for column in columns), 30)})")
    return "".join(f"\n  {text.printable(line)}" for line in lines)


def _as_typed(name: str) -> str:
    return name if re.fullmatch(r"[^\W\d][\w.]*", name) else quoted(name)


def _add_table(database: "DuckDBPyConnection", name: str, sheet: Sheet, headers: Sequence[str] | None) -> list[str]:
    """A real table, since only those have a `rowid`. Gives what to warn of."""
    sheet.check_limits()
    if sheet.nested and (records := sheet.nested()):
        database.register("_rows", pl.DataFrame({"record": records}))
        [(types,)] = database.sql("select json_group_structure(record::json) from _rows").fetchall()
        select, parameters = "select unnest(from_json(record, ?)) from _rows", [types]
    else:
        sheet = under_any_header(sheet, headers)
        database.register("_rows", pl.DataFrame(list(map(_typed, sheet.cells))))
        select, parameters = "from _rows", []
    run_sql(database, f"create table {quoted(name)} as {select}", parameters)
    database.unregister("_rows")
    return sheet.warnings


def _typed(column: pl.Series) -> pl.Series:
    """Dates stay text, to be recognized afterwards like any others. An empty column goes with any type."""
    if column.dtype != pl.String:
        return column
    filled, figures = cells.trimmed(column), cells.without_blanks(column)
    if not figures.count():
        return pl.Series(column.name, [None] * len(column), pl.Null) if not filled.count() else filled
    for pattern, dtype in _NUMBERS:
        if (
            figures.str.contains(pattern).all()
            and figures.cast(dtype).n_unique() == figures.str.strip_suffix(".0").n_unique()
        ):
            return figures.cast(dtype)
    # As a spreadsheet's dates come, which would all compare as later than their own day.
    return filled.str.strip_suffix(_MIDNIGHT) if figures.str.ends_with(_MIDNIGHT).all() else filled
