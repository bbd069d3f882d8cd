"""Add exports to a store, creating it if need be."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from ladder_audit.errors import LadderError
from ladder_audit.log.database import new_database
from ladder_audit.log.loader import Loader
from ladder_audit.log.log import Log
from ladder_audit.log.read.sources import LogSource, TableSource, as_path
from ladder_audit.log.store import spellings
from ladder_audit.log.store.file_format import Store, open_store, write_store
from ladder_audit.log.store.patching import patch_store
from ladder_audit.messages import option

_GIVE = "Give " + option("into")


def load_into(
    path: Path, sources: Sequence[LogSource], attached: Mapping[str, TableSource], options: dict[str, Any]
) -> tuple[Log, pl.DataFrame]:
    """Add sources to a store, creating it if need be. Gives the part that was worked on, and the changes by table."""
    if any(source and source.resolve() == path.resolve() for source in map(as_path, [*sources, *attached.values()])):
        raise LadderError(f"{path} is both a source and the store. " + _GIVE + " another file.")
    if not path.parent.is_dir():
        raise LadderError(f"{path.parent}: no such folder. Create it, or give " + option("into") + " another place.")
    if "?" in str(path.resolve()):  # DuckDB would put its write-ahead log somewhere else
        raise LadderError(f"{path}: a store's path cannot have a question mark in it. " + _GIVE + " another place.")
    if not path.exists():
        return _create(path, Loader(sources, attached, options, into_store=True))
    # The lock is held from reading to writing, so two loads cannot lose each other's rows.
    with open_store(path, read_only=False) as store:
        if store is None or store.is_saved_audit:
            kind = "a saved audit" if store else "not a ladder-audit store"
            raise LadderError(f"{path} exists and is {kind}, so it is left alone. " + _GIVE + " a new file.")
        return _add(store, Loader(sources, attached, options, into_store=True, target=store))


def _create(path: Path, loader: Loader) -> tuple[Log, pl.DataFrame]:
    log = loader.log()
    with new_database(path) as database:
        write_store(database, log, loader.replaced)
        spellings.remember(Store(database, path), log)
        if path.exists():
            raise LadderError(f"{path} was created by another process meanwhile. Run this load again.")
    return log, _changes({}, {name: log.table(name).height for name in log.tables}, loader)


def _add(store: Store, loader: Loader) -> tuple[Log, pl.DataFrame]:
    before, log = {name: store.count(name) for name in store.tables}, loader.log()
    if loader.excerpt:
        patch_store(store, loader.excerpt, log, loader.row_numbers, loader.replaced)
    else:
        write_store(store.database, log, loader.replaced)
    spellings.remember(store, log, loader.stored_spellings if loader.excerpt else None)
    return log, _changes(before, {name: store.count(name) for name in log.tables}, loader)


def _changes(before: dict[str, int], after: dict[str, int], loader: Loader) -> pl.DataFrame:
    rows = []
    for name, size in after.items():
        replaced = len(loader.replaced.get(name, ()))
        rows.append((name, size - before.get(name, 0) + replaced, loader.problems.completed[name], replaced, size))
    return pl.DataFrame(rows, schema=["table", "added", "completed", "replaced", "rows"], orient="row")
