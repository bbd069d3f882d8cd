"""Add exports to a store, creating it if need be."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from ladder_audit.errors import LadderError
from ladder_audit.log.database import open_database
from ladder_audit.log.loader import Loader
from ladder_audit.log.log import Log
from ladder_audit.log.read.binary import is_duckdb
from ladder_audit.log.read.sources import LogSource, TableSource, as_path
from ladder_audit.log.store.file_format import fetch_store, write_store
from ladder_audit.messages import option
from ladder_audit.schemas.models import Tables


def load_into(
    path: Path, sources: Sequence[LogSource], attached: Mapping[str, TableSource], options: dict[str, Any]
) -> tuple[Log, pl.DataFrame]:
    """Add sources to a store, creating it if need be. Gives all that it now holds, and what changed by table."""
    give = "Give " + option("into")
    if any(source and source.resolve() == path.resolve() for source in map(as_path, [*sources, *attached.values()])):
        raise LadderError(f"{path} is both a source and the store. " + give + " another file.")
    if not path.parent.is_dir():
        raise LadderError(f"{path.parent}: no such folder. Create it, or give " + option("into") + " another place.")
    if "?" in str(path.resolve()):  # DuckDB would put its write-ahead log somewhere else
        raise LadderError(f"{path}: a store's path cannot have a question mark in it. " + give + " another place.")
    if not path.exists():
        loader = Loader(sources, attached, options, into_store=True)
        log = loader.log()
        _create(path, log, loader.replaced)
        return log, _changes({}, log, loader)
    if is_duckdb(path):
        # The lock is held from reading to writing, so two loads cannot lose each other's rows.
        with open_database(path, read_only=False) as database:
            if before := fetch_store(database, path):
                loader = Loader([before, *sources], attached, options, into_store=True)
                log = loader.log()
                write_store(database, log, loader.replaced)
                return log, _changes(before.tables, log, loader)
    raise LadderError(f"{path} exists and is not a ladder-audit store, so it is left alone. " + give + " a new file.")


def _create(path: Path, log: Log, replaced: Tables) -> None:
    """Built under another name, so that a killed first load leaves no half-made store."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with open_database(draft, read_only=False) as database:
            write_store(database, log, replaced)
        if path.exists():
            raise LadderError(f"{path} was created by another process meanwhile. Run this load again.")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _changes(before: Tables, log: Log, loader: Loader) -> pl.DataFrame:
    rows = []
    for name in log.tables:
        size, replaced = log.table(name).height, len(loader.replaced.get(name, ()))
        rows.append(
            (name, size - len(before.get(name, ())) + replaced, loader.problems.completed[name], replaced, size)
        )
    return pl.DataFrame(rows, schema=["table", "added", "completed", "replaced", "rows"], orient="row")
