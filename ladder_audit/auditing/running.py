"""`la.audit`: replay a log, whole or in batches, and run the checks on it."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from functools import cache

from ladder_audit import errors
from ladder_audit.auditing import checking
from ladder_audit.auditing.choosing import called_for, chosen_checks
from ladder_audit.auditing.result import Audit
from ladder_audit.checks.definition import Check
from ladder_audit.engine.history import History
from ladder_audit.engine.plan import Plan
from ladder_audit.engine.replaying import make_plan
from ladder_audit.engine.setup import Setup
from ladder_audit.log.loading import load
from ladder_audit.log.log import Log
from ladder_audit.log.recognize.times import Moment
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
        ladder: Report only this ladder's findings.
        select: Run only these checks.
        ignore: Leave these checks out.
        checks: Your own checks, made with `check`, to run as well. Those of installed plugins run without this.
        memory_limit: Audit in batches of ladders that each fit in this much, such as `"2GB"`.
        executor: Audit the batches on this, such as a `ProcessPoolExecutor` or a Dask client's `get_executor()`.
        scratch: Where batches are read from. Every worker must see it. By default, the folder for temporary files.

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

    whole_plan = cache(lambda: plan_of(log))
    whole = cache(lambda: History(whole_plan()))
    if memory_limit is None and executor is None:
        setup = Setup(whole_plan())
        running = to_run(setup)
        batches, warnings = [checking.check_batch(whole(), running)], list[str]()
    else:
        from ladder_audit.auditing.batches import coordinator

        with coordinator.partitioned(log, memory_limit, scratch) as source:
            setup = Setup(plan_of(source.outline))
            running = to_run(setup)
            batches, warnings = coordinator.check_in_batches(setup, source, running, whole, executor)
    ladders = [setup.log.ladders[number] for number in setup.log.names.ladder_numbers(ladder)]
    outcomes = checking.site_outcomes(setup, running, batches)
    findings = checking.findings_table(outcomes, ladders)
    warnings += dict.fromkeys(warning for batch in batches for warning in batch.warnings)
    warnings += checking.poor_fit(findings, batches, setup.rules.name)
    errors.warn(warnings)
    until = max((batch.until for batch in batches if batch.until), default=None)
    coverage = checking.coverage_table(outcomes)
    return Audit(findings, coverage, warnings, ladder and ladders[0], running, setup, until, whole)
