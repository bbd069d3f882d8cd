"""`la.audit`: replay a log, whole or in batches, and run the checks on it."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import cache

from ladder_audit import errors
from ladder_audit.auditing import checking, ruled
from ladder_audit.auditing.checking import BatchResult
from ladder_audit.auditing.choosing import called_for, chosen_checks
from ladder_audit.auditing.result import Audit
from ladder_audit.checks.definition import Check
from ladder_audit.engine.history import History
from ladder_audit.engine.plan import Plan
from ladder_audit.engine.replaying import make_plan
from ladder_audit.engine.setup import Setup
from ladder_audit.log.loading import load
from ladder_audit.log.log import Log
from ladder_audit.log.moments import Moment
from ladder_audit.log.read.sources import as_path
from ladder_audit.log.store.by_ladder import read_ladder
from ladder_audit.rules.reading import Rules


def audit(
    log: Log | str | os.PathLike[str],
    rules: Rules,
    *,
    as_of: Moment | None = None,
    restated: bool = False,
    complete: bool = False,
    partial: bool = False,
    from_table: Moment | None = None,
    ladder: str | None = None,
    select: str | Sequence[str] | None = None,
    ignore: str | Sequence[str] = (),
    checks: Iterable[Check] = (),
    memory_limit: int | str | None = None,
    executor: Executor | None = None,
    scratch: str | os.PathLike[str] | None = None,
) -> Audit:
    """Replay a log and run every check that the rule set calls for.

    Args:
        log: What `load` returned, or a path to load. In batches, a store given by its path is never read whole.
        rules, as_of, restated, complete, partial, from_table: As for `replay`.
        ladder: Report only this ladder's findings. Of a store given by its path, only this ladder is read, unless a
            check that runs compares ladders.
        select: Run only these checks.
        ignore: Leave these checks out.
        checks: Your own checks, made with `check`, to run as well. Those of installed plugins run without this.
        memory_limit: Audit in batches of ladders that each fit in this much, such as `"2GB"`.
        executor: Audit the batches on this, such as a `ProcessPoolExecutor` or a Dask client's `get_executor()`.
        scratch: A folder that every worker can see, where the log is put for them. Without it, a store is read where
            it is, and any other log is put in the folder for temporary files.

    Returns:
        An `Audit`, with its `findings` and the `coverage` of each check.

    Example:
        >>> audit = la.audit(la.sample("netchess"), "netchess", select="refused-challenge")
        >>> audit.coverage.row(0)
        ('refused-challenge', 'checked', None)
    """
    chosen = chosen_checks(checks, select, ignore)

    def plan_of(log: Log | str | os.PathLike[str]) -> Plan:
        loaded = load(log) if isinstance(log, str | os.PathLike) else log
        return make_plan(loaded, rules, as_of, restated, complete, from_table, partial=partial, resumes=True)

    def to_run(setup: Setup) -> list[Check]:
        return called_for(chosen, setup, ladder) if select is None else chosen

    def finished(
        setup: Setup, batches: list[BatchResult], history: Callable[[], History], warnings: Sequence[str] = ()
    ) -> Audit:
        running = to_run(setup)
        ladders = [setup.log.ladders[number] for number in setup.log.names.ladder_numbers(ladder)]
        outcomes = checking.site_outcomes(setup, running, batches)
        findings, coverage = checking.findings_table(outcomes, ladders), checking.coverage_table(outcomes)
        said = [*warnings, *dict.fromkeys(warning for batch in batches for warning in batch.warnings)]
        said += checking.poor_fit(findings, batches, setup.rules.name)
        if select is None and not ignore and ladder is None:
            said += ruled.unmatched(setup, findings)
        findings = ruled.with_rulings(setup, findings)
        until = max((batch.until for batch in batches if batch.until), default=None)
        return Audit(findings, coverage, said, ladder and ladders[0], running, setup, until, history)

    def in_one_pass(history: History, kept: Callable[[], History]) -> Audit:
        return finished(history, [checking.check_batch(history, to_run(history))], kept)

    def in_batches() -> Audit:
        from ladder_audit.auditing.batches import coordinator

        with coordinator.stored(source, memory_limit, scratch, for_workers=executor is not None) as stored:
            setup = Setup(plan_of(stored.outline))
            batches, warnings = coordinator.check_in_batches(setup, stored, to_run(setup), whole, executor)
        return finished(setup, batches, whole, warnings)

    own: Log | None  # one ladder of a store
    source: Log | str | os.PathLike[str]
    if isinstance(log, Log) and log.batch and log.batch.store:
        own, source = log, log.batch.store
    else:
        own, source = None if from_table else read_ladder(as_path(log), ladder), log
    whole = cache(lambda: History(plan_of(source)))
    result = None
    if own:
        history = History(plan_of(own))
        result = in_one_pass(history, (lambda: history) if own is log else whole)
    if result is None or _compared_ladders(result):
        result = in_one_pass(whole(), whole) if memory_limit is None and executor is None else in_batches()
    errors.warn(result.warnings)
    return result


def _compared_ladders(result: Audit) -> bool:
    """Whether a check ran that needs the other ladders too."""
    ran = set(result.coverage.remove(status="not_checked")["check"])
    return any(check.scope == "site" and check.name in ran for check in result.checks)
