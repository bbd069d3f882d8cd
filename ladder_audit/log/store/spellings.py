"""The spellings of a store's names. A list of them is kept in the store, to spare a load the search."""

import json
from collections.abc import Collection, Mapping

import polars as pl

from ladder_audit.log.database import database_of, table_names
from ladder_audit.log.identity.names import fold
from ladder_audit.log.log import Log
from ladder_audit.log.store.file_format import META, Store, write_table
from ladder_audit.schemas import models
from ladder_audit.schemas.models import Tables

_ALSO_NAMES = {"games": ("winner",), "aliases": ("alias", "player"), "events": ("value",)}
_LIST = "ladder_audit_spellings"
_ROWS_THEN = "spellings_of"  # in `META`, which every load writes anew: the store's size when the list was made


def in_store(store: Store) -> pl.DataFrame:
    """Each name as it was `written` in a `table`, with the name `shown` for it."""
    return _in_order(store.select(_search(store.types)))


def remembered(store: Store) -> pl.DataFrame:
    """As `in_store`, from the list unless another program has added or deleted rows since it was made."""
    then = store.select(f"select value from {META} where key = ?", [_ROWS_THEN])["value"].to_list()
    is_current = then == [_size(store)] and _LIST in table_names(store.database)
    return _in_order(store.select(f"from {_LIST}")) if is_current else in_store(store)


def remember(store: Store, log: Log, earlier: pl.DataFrame | None = None) -> None:
    """Once a load is committed. `earlier` are the spellings before it, if `log` is only a part of the store."""
    with database_of({name: log.table(name) for name in log.tables}, "UTC") as database:
        found = database.sql(_search({name: log.table(name).columns for name in log.tables})).pl()
    store.database.begin()
    write_table(store.database, _LIST, _in_order(found if earlier is None else pl.concat([earlier, found])))
    store.database.execute(f"insert into {META} values (?, ?)", [_ROWS_THEN, _size(store)])
    store.database.commit()


def of_players_in(tables: Tables, known: pl.DataFrame, exact: bool) -> pl.DataFrame:
    """Of some `known` spellings, all those of the players whom some tables name."""
    named = set()
    for table, rows in tables.items():
        columns = {*models.columns_holding(table, "player"), *_ALSO_NAMES.get(table, ())}.intersection(rows.columns)
        named |= {fold(name, exact) for column in columns for name in rows[column].drop_nulls().unique()}
    texts = [text for text in pl.concat([known["written"], known["shown"]]).unique() if fold(text, exact) in named]
    meant = known.filter(pl.col("written").is_in(texts) | pl.col("shown").is_in(texts))["shown"]
    return known.filter(pl.col("shown").is_in(meant.implode()))


def _search(tables: Mapping[str, Collection[str]]) -> str:
    """A query over tables that have these columns."""
    queries = []
    for table, columns in tables.items():
        for column in (column for column in models.columns_holding(table, "player") if column in columns):
            written = f"{column}_as_written" if f"{column}_as_written" in columns else "null::varchar"
            queries.append(f"select distinct '{table}' as table, {written} as written, {column} as shown from {table}")
    return " union all ".join(queries)


def _in_order(found: pl.DataFrame) -> pl.DataFrame:
    """A name is shown as it was first spelled, so the spellings that the store shows come first."""
    found = found.drop_nulls("shown").with_columns(written=pl.coalesce("written", "shown")).unique()
    return found.sort(pl.col("written") != pl.col("shown"), "written")


def _size(store: Store) -> str:
    tables = table_names(store.database)  # which a load may have added to
    return json.dumps({name: store.count(name) for name in models.MODELS if name in tables})
