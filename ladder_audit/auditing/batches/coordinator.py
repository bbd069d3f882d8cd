"""Split a log into batches of ladders, and hand each to a worker or check it here."""

import os
import tempfile
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing, contextmanager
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
from ladder_audit.log.digests import digest_file, digests
from ladder_audit.log.loading import load
from ladder_audit.log.log import Log, Origin
from ladder_audit.log.read.sources import as_path, common_folder
from ladder_audit.log.store.partitioning import partition_store, store_options
from ladder_audit.log.store.partitions import Partitions
from ladder_audit.messages import option
from ladder_audit.version import __version__

_Path = str | os.PathLike[str]


@dataclass
class PartitionedLog:
    """A log as Parquet files, from which a few ladders can be read at a time."""

    partitions: Partitions
    outline: Log  # every ladder, player and event, but no games
    store: Path | None  # where the rows came from, if nothing has validated them yet
    memory: int | None  # the limit, in bytes


@contextmanager
def partitioned(log: Log | _Path, memory_limit: int | str | None, scratch: _Path | None) -> Iterator[PartitionedLog]:
    """Copy a log to a new folder in `scratch`, which is removed afterwards."""
    memory = None if memory_limit is None else sizing.in_bytes(memory_limit)
    try:
        made = tempfile.TemporaryDirectory(prefix="ladder-audit-", dir=scratch)
    except OSError as error:
        raise LadderError(
            f"{scratch}: cannot hold scratch files ({error.strerror}). Give " + option("scratch") + " another folder."
        ) from error
    with made:
        folder, path = Path(made.name).resolve(), as_path(log)
        if store := (path if path and store_options(path) else None):
            digest, place = digest_file(store), common_folder([store])
            partitions = partition_store(store, folder, memory and memory - sizing.PROGRAM)
            origin = Origin({store.name: digest.result()}, {store.name: store.absolute()})
        else:
            loaded = log if isinstance(log, Log) else load(log)
            partitions, place = Partitions.of_log(loaded, folder), loaded.folder
            origin = replace(loaded.origin, digests=digests(loaded))
        yield PartitionedLog(partitions, replace(partitions.outline(), folder=place, origin=origin), store, memory)


def check_in_batches(
    setup: Setup,
    source: PartitionedLog,
    checks: Sequence[Check],
    whole: Callable[[], History],
    executor: Executor | None,
) -> tuple[list[BatchResult], list[str]]:
    """Each batch's result, and warnings about the batching. `whole` replays the whole log, if a check needs that."""
    rows, players = source.partitions.rows_by_ladder(), len(setup.log.names.player_keys)
    batches, warnings = sizing.divide(setup.log.ladders, rows, players, source.memory, spread=executor is not None)
    if source.memory and not source.store:
        warnings.insert(0, "only a store is read in batches, so the memory limit does not cover reading this log")
    unsplit = [one for one in checks if one.scope == "site" and not one.gather]
    split = [one for one in checks if one not in unsplit]
    job = worker.Job(source.partitions.folder, source.store, setup.rules, setup.options, split)
    results = []
    with progress.bar(len(batches)) as bar, closing(_results(job, source.partitions, batches, executor)) as coming:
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
    job: worker.Job, partitions: Partitions, batches: list[list[str]], executor: Executor | None
) -> Generator[BatchResult, None, None]:
    if executor is None:
        for ladders in batches:
            yield worker.audit_batch(job, partitions, ladders)
            sizing.give_back_memory()
    else:  # closing this cancels the batches that have not begun
        yield from executor.map(partial(worker.in_worker, __version__, worker.packed(job)), batches)
