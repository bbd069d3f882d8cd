"""Check one batch of ladders, in this process or in a worker's."""

import functools
import inspect
import io
import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass

import cloudpickle

from ladder_audit import background, plugins, progress
from ladder_audit.auditing.checking import BatchResult, check_batch
from ladder_audit.checks.catalog import CHECKS
from ladder_audit.checks.definition import Check
from ladder_audit.engine.history import History
from ladder_audit.engine.options import ReplayOptions
from ladder_audit.engine.plan import Plan
from ladder_audit.engine.unsettled import refuse_unsettled
from ladder_audit.errors import LadderError
from ladder_audit.log.store.by_ladder import ByLadder
from ladder_audit.rules.ruleset import RuleSet
from ladder_audit.version import __version__

_CACHED = type(functools.cache(len))


@dataclass
class Job:
    """What is the same for every batch of an audit."""

    reader: ByLadder
    rules: RuleSet
    options: ReplayOptions
    checks: Sequence[Check]


def audit_batch(job: Job, ladders: Sequence[str]) -> BatchResult:
    plan = Plan(job.reader.batch(ladders), job.rules, job.options)
    refuse_unsettled(plan)
    return check_batch(History(plan), job.checks)


def packed(job: Job) -> bytes:
    """The job with its users' code, which a worker may lack. Plain pickle cannot send that, so this is done here."""
    for module in plugins.modules():
        cloudpickle.register_pickle_by_value(module)
    buffer = io.BytesIO()
    try:
        _JobPickler(buffer).dump(job)
    except (pickle.PicklingError, TypeError) as error:
        raise LadderError(f"a check cannot be sent to a worker ({error}). Open what it needs inside it.") from error
    return buffer.getvalue()


class _JobPickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: object) -> object:
        if isinstance(value, Check) and value in CHECKS:
            return _built_in, (value.name,)
        # Cloudpickle would send only the name of a cached function.
        if isinstance(value, _CACHED) and value.__module__ in cloudpickle.cloudpickle.list_registry_pickle_by_value():
            return functools.cache, (inspect.unwrap(value),)
        return super().reducer_override(value)


def _built_in(name: str) -> Check:
    return next(one for one in CHECKS if one.name == name)


def in_worker(version: str, job: bytes, ladders: Sequence[str]) -> BatchResult:
    if version != __version__:
        raise LadderError(f"a worker has ladder-audit {__version__}, not {version}. Install the same one everywhere.")
    if os.getpid() != background.IMPORTED_IN:
        return _in_new_process(version, job, ladders)
    try:
        unpacked: Job = pickle.loads(job)
    except ImportError as error:
        raise LadderError(f"a worker cannot load a check ({error}). Install what it uses on every worker.") from error
    with progress.hidden():
        return audit_batch(unpacked, ladders)


def _in_new_process(*arguments: object) -> BatchResult:
    """A forked worker has Polars' thread pool without its threads, and would wait on them for ever."""
    program = f"import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); from {__name__} import serve; serve()"
    given = pickle.dumps(sys.path) + pickle.dumps(arguments)
    answer = pickle.loads(subprocess.check_output([sys.executable, "-c", program], input=given))
    if not isinstance(answer, BatchResult):
        raise answer
    return answer


def serve() -> None:
    """The other end of `_in_new_process`."""
    answers, sys.stdout = sys.stdout.buffer, sys.stderr  # a user's check may print
    try:
        answer: BatchResult | Exception = in_worker(*pickle.load(sys.stdin.buffer))
    except Exception as error:
        answer = error
    pickle.dump(answer, answers)
