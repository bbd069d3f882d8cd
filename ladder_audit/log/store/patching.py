"""Write a load into a store in place: only the rows that it added, completed or replaced."""

from typing import TYPE_CHECKING

import polars as pl

from ladder_audit.log.database import quoted, sql_types
from ladder_audit.log.log import Log, with_source_cells
from ladder_audit.log.problems import ROW
from ladder_audit.log.store.file_format import WITHOUT_ZONE, Store, write_records, write_table
from ladder_audit.schemas.models import Tables

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def patch_store(store: Store, excerpt: Tables, log: Log, numbers: dict[str, pl.Series], replaced: Tables) -> None:
    """`log` is what a load made of an excerpt and the new rows, and `numbers` has the `ROW` of each of its rows.

    It is one transaction, so that a load that is killed leaves the store as it was.
    """
    database = store.database
    database.begin()
    for name, rows in with_source_cells(log).items():
        if name in excerpt:
            _patch_table(database, name, excerpt[name], rows.with_columns(numbers[name]))
        else:
            write_table(database, name, rows)
    write_records(database, log, replaced)
    database.commit()


def _patch_table(database: "DuckDBPyConnection", table: str, before: pl.DataFrame, after: pl.DataFrame) -> None:
    after = after.with_columns(pl.col(pl.Enum, pl.Categorical).cast(pl.String))
    for column, sql_type in sql_types(database.from_arrow(after.clear().with_columns(WITHOUT_ZONE))).items():
        if column not in before.columns:
            database.execute(f"alter table {table} add column {quoted(column)} {sql_type}")
    before, after = _with_same_columns(before, after)
    is_stored = pl.col(ROW).is_in(before[ROW].implode())
    _update(database, table, before, after.filter(is_stored))
    _run(database, f"delete from {table} where rowid in (from rows)", before.select(ROW).join(after, ROW, "anti"))
    # The order of a table's rows is that of their `rowid`. Each new one goes before the stored row that follows it.
    new = after.with_columns(_before=pl.when(is_stored).then(ROW).backward_fill()).remove(is_stored).drop(ROW)
    if (first := new["_before"].min()) is None:
        _run(database, f"insert into {table} by name from rows", new.drop("_before"))
        return
    [(last,)] = database.execute(f"select max(rowid) from {table}").fetchall()
    moved = f"rowid between {first!s} and {last}"
    both = f"select *, rowid as _before from {table} where {moved} union all by name from rows"
    ordered = f"select * exclude (_before, _place) from ({both}) order by _before nulls last, _place nulls last"
    _run(database, f"insert into {table} by name {ordered}", new.with_row_index("_place"))
    database.execute(f"delete from {table} where {moved}")


def _with_same_columns(before: pl.DataFrame, after: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    both = pl.concat([before, after], how="diagonal_relaxed")
    return both.head(before.height), both.slice(before.height)


def _update(database: "DuckDBPyConnection", table: str, before: pl.DataFrame, after: pl.DataFrame) -> None:
    before = before.join(after.select(ROW), ROW, "semi").sort(ROW)
    after = after.sort(ROW)
    differs = pl.DataFrame([old.ne_missing(new) for old, new in zip(before, after, strict=True)])
    settings = ", ".join(f"{quoted(one.name)} = rows.{quoted(one.name)}" for one in differs if one.any())
    changed = after.filter(differs.select(pl.any_horizontal(pl.all())).to_series())
    _run(database, f"update {table} set {settings} from rows where {table}.rowid = rows.{ROW}", changed)


def _run(database: "DuckDBPyConnection", statement: str, rows: pl.DataFrame) -> None:
    """A statement about `rows`, if there are any."""
    if rows.height:
        database.register("rows", rows.with_columns(WITHOUT_ZONE))
        database.execute(statement)
        database.unregister("rows")
