"""The audit: running checks over a replay."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import cache
from pathlib import Path

from ladder_audit import errors
from ladder_audit.auditing import judging
from ladder_audit.auditing.result import Audit
from ladder_audit.checks.catalog import CHECKS
from ladder_audit.checks.definition import Check, Severity, check, listed_names
from ladder_audit.engine.history import History
from ladder_audit.engine.plan import Plan
from ladder_audit.engine.replaying import make_plan
from ladder_audit.errors import LadderError
from ladder_audit.log.loading import load
from ladder_audit.log.log import Log
from ladder_audit.log.recognize.times import Moment
from ladder_audit.rules.reading import Rules

__all__ = ["CHECKS", "Audit", "Check", "Severity", "audit", "check"]


def audit(
    log: Log | str | os.PathLike[str],
    rules: Rules,
    *,
    as_of: Moment | None = None,
    restated: bool = False,
    complete: bool = False,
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
        rules, as_of, restated, complete, from_table: As for `replay`.
        ladder: Report only this ladder's findings.
        select: Run only these checks.
        ignore: Leave these checks out.
        checks: Your own checks, made with `check`, to run as well.
        memory_limit: Audit in batches of ladders that each fit in this much, such as `"2GB"`.
        executor: Audit the batches on this, such as a `ProcessPoolExecutor` or a Dask client's `get_executor()`.
        scratch: Where batches are read from. Every worker must see it. By default, the folder for temporary files.
    """
    chosen = _choose(list(checks), select, ignore)

    def plan_of(log: Log) -> Plan:
        return make_plan(log, rules, as_of, restated, complete, from_table, resumes=True)

    def called_for(outline: History) -> list[Check]:
        each = outline.settings
        variants = [
            each.variants[number]
            for number in {each.variant_of[own] for own in outline.log.names.ladder_numbers(ladder)}
        ]
        return [one for one in chosen if select is not None or any(one.is_on(own.settings) for own in variants)]

    @cache
    def whole() -> History:
        return judging.replayed(plan_of(load(log) if isinstance(log, str | os.PathLike) else log))

    if memory_limit is None and executor is None:
        outline = whole()
        judged = judging.judge_whole(outline, called_for(outline))
    else:
        from ladder_audit.auditing.batches import coordinator

        with coordinator.shelved(log, memory_limit, None if scratch is None else Path(scratch)) as source:
            outline = History(plan_of(source.outline()))
            judged = coordinator.judge_in_batches(outline, source, called_for(outline), whole, executor)
    result = _result(judged, outline, whole, ladder, [one for one in chosen if one.name in judged.outcomes])
    errors.warn(result.warnings)
    return result


def _result(
    judged: judging.Judged, outline: History, whole: Callable[[], History], ladder: str | None, checks: list[Check]
) -> Audit:
    names = outline.log.ladders
    ladders = [names[number] for number in outline.log.names.ladder_numbers(ladder)]
    findings = judging.findings_table(judged, ladders)
    warnings = [*judged.warnings, *judging.poor_fit(findings, int(judged.entrants.sum()), outline.rules.name)]
    return Audit(findings, judging.coverage_table(judged), warnings, ladder and ladders[0], outline, whole, checks)


def _choose(own: list[Check], select: str | Sequence[str] | None, ignore: str | Sequence[str]) -> list[Check]:
    known = {one.name: one for one in CHECKS}
    for one in own:
        if not isinstance(one, Check):
            raise LadderError(f"{one!r} is not a check. Decorate it with @ladder_audit.check(name, severity).")
        if known.setdefault(one.name, one) is not one:
            raise LadderError(f"there is already a check named {one.name}. Give yours another name.")
    wanted, unwanted = known if select is None else listed_names(select, known), listed_names(ignore, known)
    return [one for name, one in known.items() if name in wanted and name not in unwanted]
