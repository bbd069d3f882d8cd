"""Auditing one batch of ladders, in this process or a worker's."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle
import polars as pl

from ladder_audit import background, progress
from ladder_audit.auditing import judging
from ladder_audit.checks.catalog import CHECKS
from ladder_audit.checks.definition import Check
from ladder_audit.checks.membership import members, site
from ladder_audit.engine.arrays import Array
from ladder_audit.engine.history import History
from ladder_audit.engine.plan import Plan
from ladder_audit.engine.timeline.steps import clocks
from ladder_audit.errors import LadderError
from ladder_audit.log.store.file_format import altered
from ladder_audit.log.store.partitioning import validate_batch
from ladder_audit.log.store.partitions import Shelf
from ladder_audit.version import __version__

SITE_FACTS: tuple[Callable[[History], pl.DataFrame], ...] = (
    *(site.opened_at, members.stays, site.early_wins, site.opening_ranks),
)


@dataclass
class Job:
    folder: Path
    store: Path | None  # where the rows came from, if nothing has validated them yet
    plan: dict[str, Any]  # a plan's fields, but for its log
    checks: Sequence[str | Check]  # built-in ones by name
    site_facts: int  # how many of `SITE_FACTS` are wanted


@dataclass
class Result:
    outcomes: dict[str, judging.Outcome]
    site_facts: list[pl.DataFrame]
    clocks: tuple[Array, Array]
    entrants: Array
    warnings: list[str]


def audit_batch(job: Job, shelf: Shelf, ladders: Sequence[str]) -> Result:
    try:
        log = shelf.batch(ladders)
    except pl.exceptions.PolarsError as error:
        if job.store is None:
            raise
        raise altered(job.store, error) from error
    if job.store:
        validate_batch(log, job.store)
    history, built_in = judging.replayed(Plan(log, **job.plan)), {one.name: one for one in CHECKS}
    return Result(
        judging.judge(history, [built_in[one] if isinstance(one, str) else one for one in job.checks]),
        # As text, since an Enum would carry every name on the site back with each batch.
        [fact(history).with_columns(pl.col(pl.Enum).cast(pl.String)) for fact in SITE_FACTS[: job.site_facts]],
        clocks(log),
        judging.entrants(history),
        history.warnings,
    )


def packed(job: Job) -> bytes:
    """Plain pickle cannot send a user's check, and some executors have nothing else."""
    try:
        return bytes(cloudpickle.dumps(job))
    except (pickle.PicklingError, TypeError) as error:
        raise LadderError(f"a check cannot be sent to a worker ({error}). Open what it needs inside it.") from error


def in_worker(version: str, job: bytes, ladders: Sequence[str]) -> Result:
    if version != __version__:
        raise LadderError(f"a worker has ladder-audit {__version__}, not {version}. Install the same one everywhere.")
    if os.getpid() != background.IMPORTED_IN:
        return _in_new_process(version, job, ladders)
    unpacked: Job = pickle.loads(job)
    with progress.hidden():
        return audit_batch(unpacked, Shelf(unpacked.folder), ladders)


def _in_new_process(*arguments: object) -> Result:
    """A forked worker has Polars' thread pool without its threads, and would wait on them for ever."""
    program = f"import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); from {__name__} import serve; serve()"
    given = pickle.dumps(sys.path) + pickle.dumps(arguments)
    answer = pickle.loads(
        subprocess.run([sys.executable, "-c", program], input=given, stdout=subprocess.PIPE, check=True).stdout
    )
    if not isinstance(answer, Result):
        raise answer
    return answer


def serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr  # a user's check may print
    try:
        answer: Result | Exception = in_worker(*pickle.load(sys.stdin.buffer))
    except Exception as error:
        answer = error
    pickle.dump(answer, answers)
