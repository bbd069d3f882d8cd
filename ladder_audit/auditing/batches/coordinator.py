"""Split a log into batches of ladders, and hand each to a worker or check it here."""

import os
import shutil
import tempfile
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ladder_audit import progress
from ladder_audit.auditing.batches import sizing, worker
from ladder_audit.auditing.checking import BatchResult, check_batch
from ladder_audit.checks.definition import Check
from ladder_audit.engine.history import History
from ladder_audit.engine.plan import no_table_to_open_from
from ladder_audit.engine.setup import Setup
from ladder_audit.errors import LadderError
from ladder_audit.log.database import open_database
from ladder_audit.log.digests import digests
from ladder_audit.log.loading import load
from ladder_audit.log.log import Log
from ladder_audit.log.read.sources import as_path, common_folder
from ladder_audit.log.store.by_ladder import ByLadder, origin_of
from ladder_audit.log.store.file_format import SMALL_CACHE, Store, open_store, write_store
from ladder_audit.messages import option
from ladder_audit.version import __version__

_Path = str | os.PathLike[str]


@dataclass
class StoredLog:
    """A log in a store, from which a few ladders can be read at a time."""

    reader: ByLadder
    outline: Log  # every ladder, player and event, but no games
    was_stored: bool  # or else it was read whole, and stored only for this audit
    memory: int | None  # the limit, in bytes


@contextmanager
def stored(
    log: Log | _Path, memory_limit: int | str | None, scratch: _Path | None, *, for_workers: bool
) -> Iterator[StoredLog]:
    """A store is read where it is, unless workers can see only `scratch`. Any other log is stored there meanwhile."""
    memory = None if memory_limit is None else sizing.in_bytes(memory_limit)
    with ExitStack() as opened:
        folder = opened.enter_context(_scratch_folder(scratch))
        copy = Path(folder, "log.duckdb")
        with open_store(as_path(log)) as store:  # apart, since closing a file that was digested lets go of its lock
            origin = store and origin_of(store)
        # While it is open here, no load can change it between two batches.
        if origin and (store := opened.enter_context(open_store(as_path(log)))):
            store.limit_memory()
            reader, place = ByLadder.of(store), common_folder([store.path])
            if for_workers and scratch and not reader.path.is_relative_to(Path(scratch).resolve()):
                reader = replace(reader, path=_copied(reader.path, copy))
        else:
            loaded = log if isinstance(log, Log) else load(log)
            with open_database(copy, read_only=False) as database:
                write_store(database, loaded)
                reader = ByLadder.of(Store(database, copy), loaded.names)
            origin, place = replace(loaded.origin, digests=digests(loaded)), loaded.folder
        if not for_workers:  # threads would have to share it
            reader = replace(reader, cache=SMALL_CACHE)
        yield StoredLog(reader, replace(reader.outline(), folder=place, origin=origin), store is not None, memory)


def _scratch_folder(scratch: _Path | None) -> tempfile.TemporaryDirectory[str]:
    try:
        return tempfile.TemporaryDirectory(prefix="ladder-audit-", dir=scratch)
    except OSError as error:
        raise LadderError(
            f"{scratch}: cannot hold scratch files ({error.strerror}). Give " + option("scratch") + " another folder."
        ) from error


def _copied(store: Path, copy: Path) -> Path:
    for ending in ("", ".wal"):  # a load that was killed after its commit is still in the second
        if Path(f"{store}{ending}").exists():
            shutil.copyfile(f"{store}{ending}", f"{copy}{ending}")
    return copy.resolve()


def check_in_batches(
    setup: Setup,
    source: StoredLog,
    checks: Sequence[Check],
    whole: Callable[[], History],
    executor: Executor | None,
) -> tuple[list[BatchResult], list[str]]:
    """Each batch's result, and warnings about the batching. `whole` replays the whole log, if a check needs that."""
    rows, players = source.reader.rows_by_ladder(), len(setup.log.names.player_keys)
    batches, warnings = sizing.divide(setup.log.ladders, rows, players, source.memory, spread=executor is not None)
    if source.memory and not source.was_stored:
        warnings.insert(0, "only a store is read in batches, so the memory limit does not cover reading this log")
    unsplit = [one for one in checks if one.scope == "site" and not one.gather]
    split = [one for one in checks if one not in unsplit]
    job = worker.Job(source.reader, setup.rules, setup.options, split)
    results = []
    with progress.bar(len(batches)) as bar, closing(_results(job, batches, executor)) as coming:
        for result in coming:
            results.append(result)
            bar.show(len(results), f"audited {len(results):,} of {len(batches):,} batches")
    if setup.options.opens_between and all(result.openings.is_empty() for result in results):
        raise no_table_to_open_from(setup.options.opens_between[1], "Give the time of one in the standings table.")
    for one in unsplit:
        warnings.append(f"{one.name} needs the whole site, so it ran here on the whole log, not in batches")
    if unsplit:  # the batches have already given the replay's own warnings
        results.append(replace(check_batch(whole(), unsplit), warnings=[]))
    return results, warnings


def _results(
    job: worker.Job, batches: list[list[str]], executor: Executor | None
) -> Generator[BatchResult, None, None]:
    if executor is None:
        for ladders in batches:
            yield worker.audit_batch(job, ladders)
            sizing.give_back_memory()
    else:  # closing this cancels the batches that have not begun
        yield from executor.map(partial(worker.in_worker, __version__, worker.packed(job)), batches)
