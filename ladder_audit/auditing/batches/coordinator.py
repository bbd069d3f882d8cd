"""An audit in batches of ladders, to bound its memory or to spread it over workers. Its result is the same."""

import os
import tempfile
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from ladder_audit import progress
from ladder_audit.auditing import coverage, judging
from ladder_audit.auditing.batches import sizing, worker
from ladder_audit.cache import remember
from ladder_audit.checks.catalog import CHECKS
from ladder_audit.checks.definition import Check
from ladder_audit.checks.membership.ineligible_player import ineligible_player
from ladder_audit.checks.membership.ladder_limit import ladder_limit
from ladder_audit.checks.membership.waiting_list import waiting_list
from ladder_audit.engine.history import History
from ladder_audit.engine.plan import no_table_to_open_from
from ladder_audit.engine.timeline.steps import clocks
from ladder_audit.errors import LadderError
from ladder_audit.log.digests import digest_file, digests
from ladder_audit.log.loading import load
from ladder_audit.log.log import Log, Origin
from ladder_audit.log.read.sources import as_path, common_folder
from ladder_audit.log.store.partitioning import shelve_store, store_options
from ladder_audit.log.store.partitions import Shelf
from ladder_audit.version import __version__

# The other site-wide check, `multi-account`, needs only the logins, which every batch has.
_ON_OUTLINE = (ineligible_player, ladder_limit, waiting_list)


@dataclass
class Source:
    shelf: Shelf
    store: Path | None  # where the rows came from, if nothing has validated them yet
    memory: int | None
    warnings: list[str]
    describe: Callable[[Log], Log]  # gives an outline what is known of the log's origin

    def outline(self) -> Log:
        return self.describe(self.shelf.outline())


@contextmanager
def shelved(log: Log | str | os.PathLike[str], memory_limit: int | str | None, inside: Path | None) -> Iterator[Source]:
    """The log as Parquet files in a scratch folder, which is removed afterwards."""
    memory = None if memory_limit is None else sizing.in_bytes(memory_limit)
    path = as_path(log)
    try:
        made = tempfile.TemporaryDirectory(prefix="ladder-audit-", dir=inside)
    except OSError as error:
        raise LadderError(
            f"{inside}: cannot hold scratch files ({error.strerror}). Give --scratch another folder."
        ) from error
    with made:
        folder = Path(made.name).resolve()
        if path and store_options(path):
            digest, place = digest_file(path), common_folder([path])
            shelf = shelve_store(path, folder, memory and memory - sizing.PROGRAM)
            origin = Origin({path.name: digest.result()}, {path.name: path.absolute()})
            yield Source(shelf, path, memory, [], partial(replace, folder=place, origin=origin))
        else:
            warnings = ["only a store is read in batches, so the memory limit does not cover reading this log"]
            loaded = log if isinstance(log, Log) else load(log)
            origin = replace(loaded.origin, digests=digests(loaded))
            describe = partial(replace, folder=loaded.folder, origin=origin)
            yield Source(Shelf.of_log(loaded, folder), None, memory, warnings if memory else [], describe)


def judge_in_batches(
    outline: History, source: Source, checks: Sequence[Check], whole: Callable[[], History], executor: Executor | None
) -> judging.Judged:
    """`outline` is not replayed. It is given what the batches found, for the site-wide checks to run on."""
    plan, log, shelf = outline._plan, outline.log, source.shelf
    batches, warnings = sizing.divide(
        log.ladders, shelf.rows_by_ladder(), len(log.names.player_keys), source.memory, spread=executor is not None
    )
    on_outline = [one for one in checks if one in _ON_OUTLINE]
    own = [one for one in checks if one.scope == "site" and one not in CHECKS]
    of_site = on_outline + own
    job = worker.Job(
        shelf.folder,
        source.store,
        {field.name: getattr(plan, field.name) for field in fields(plan) if field.name != "log"},
        [one.name if one in CHECKS else one for one in checks if one not in of_site],
        len(worker.SITE_FACTS) if any(not coverage.why_not_checked(one, outline) for one in on_outline) else 1,
    )
    results = []
    with progress.bar(len(batches)) as bar, closing(_results(job, shelf, batches, executor)) as coming:
        for result in coming:
            results.append(result)
            bar.show(len(results), f"audited {len(results):,} of {len(batches):,} batches")
    _fill_in(outline, results)
    if plan.options.opens_between and worker.SITE_FACTS[0](outline).is_empty():
        raise no_table_to_open_from(plan.options.opens_between[1], "Give the time of one in the standings table.")
    site_wide = judging.judge(outline, on_outline)
    if own:
        warnings += [f"{one.name} needs the whole site, so it ran here on the whole log, not in batches" for one in own]
        site_wide |= judging.judge(whole(), own)
    return judging.Judged(
        {
            one.name: [site_wide[one.name]] if one in of_site else [result.outcomes[one.name] for result in results]
            for one in checks
        },
        np.logical_or.reduce([result.entrants for result in results]),
        list(
            dict.fromkeys(
                [*source.warnings, *warnings, *(warning for result in results for warning in result.warnings)]
            )
        ),
    )


def _results(
    job: worker.Job, shelf: Shelf, batches: list[list[str]], executor: Executor | None
) -> Generator[worker.Result, None, None]:
    if executor is None:
        for ladders in batches:
            yield worker.audit_batch(job, shelf, ladders)
            sizing.give_back_memory()
        return
    packed = worker.packed(job)
    futures = [executor.submit(worker.in_worker, __version__, packed, ladders) for ladders in batches]
    try:
        for future in futures:
            yield future.result()
    finally:
        for future in futures:
            future.cancel()


def _fill_in(outline: History, results: list[worker.Result]) -> None:
    log = outline.log
    starts, ends = zip(*(result.clocks for result in results), strict=True)
    remember(clocks, log, (np.minimum.reduce(starts), np.maximum.reduce(ends)))
    named = {"ladder": log.names.ladders, "player": log.names.players}
    for fact, parts in zip(
        worker.SITE_FACTS, zip(*(result.site_facts for result in results), strict=True), strict=False
    ):
        rows = pl.concat(parts)
        remember(fact, outline, rows.cast({name: named[name] for name in rows.columns if name in named}))
