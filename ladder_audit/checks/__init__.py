"""The audit: running checks over a replay."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import polars as pl

from ladder_audit import errors
from ladder_audit.checks import coverage
from ladder_audit.checks.catalog import CHECKS
from ladder_audit.checks.definition import Check, NotCheckedError, Severity, check
from ladder_audit.checks.findings import SCHEMA, findings_of
from ladder_audit.checks.result import Audit
from ladder_audit.engine import History, frames, make_plan
from ladder_audit.errors import LadderError, unknown
from ladder_audit.log import Log
from ladder_audit.log.times import Moment
from ladder_audit.rules import Rules

__all__ = ["CHECKS", "Audit", "Check", "Severity", "audit", "check"]


def audit(
    log: Log,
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
) -> Audit:
    """Replay a log and run every check that the rule set calls for.

    Args:
        log, rules, as_of, restated, complete, from_table: As for `replay`.
        ladder: Report only this ladder's findings.
        select: Run only these checks.
        ignore: Leave these checks out.
        checks: Your own checks, made with `check`, to run as well.
    """
    plan = replace(make_plan(log, rules, as_of, restated, complete, from_table), resumes=True)
    chosen = _choose(list(checks), select, ignore)
    history = History(plan)
    ladders = [log.ladders[number] for number in history._ladders(ladder)]
    found = [pl.DataFrame(schema=SCHEMA)]
    covered: list[tuple[str, str, str | None]] = []
    for one in chosen:
        if select is None and not any(one.is_on(plan.rules.each[number]) for number in history._ladders(ladder)):
            continue
        try:
            if reason := coverage.why_not_checked(one, history):
                raise NotCheckedError(reason)
            found.append(findings_of(one, history))
        except NotCheckedError as error:
            covered.append((one.name, "not_checked", str(error)))
        else:
            gaps = "; also, ".join(dict.fromkeys(coverage.gaps(one, history)))
            covered.append((one.name, "partial" if gaps else "checked", gaps or None))
    findings = (
        pl.concat(found)
        .filter(pl.col("ladder").is_in(ladders).fill_null(True))
        .sort("ladder", "at", "check", "source_line", "id")
    )
    warnings = [*history.warnings, *_poor_fit(findings, history)]
    errors.warn(warnings)
    statuses = pl.DataFrame(covered, dict.fromkeys(("check", "status", "reason"), pl.String), orient="row")
    return Audit(findings, statuses, history, warnings, None if ladder is None else ladders[0])


def _choose(own: list[Check], select: str | Sequence[str] | None, ignore: str | Sequence[str]) -> list[Check]:
    known = {one.name: one for one in CHECKS}
    for one in own:
        if not isinstance(one, Check):
            raise LadderError(f"{one!r} is not a check. Decorate it with @ladder_audit.check(name, severity).")
        if known.setdefault(one.name, one) is not one:
            raise LadderError(f"there is already a check named {one.name}. Give yours another name.")

    def names(given: str | Sequence[str]) -> list[str]:
        listed = [name.strip() for part in ([given] if isinstance(given, str) else given) for name in part.split(",")]
        for name in listed:
            if name and name not in known:
                raise unknown("check", name, known)
        return listed

    wanted, unwanted = known if select is None else names(select), names(ignore)
    return [one for name, one in known.items() if name in wanted and name not in unwanted]


def _poor_fit(findings: pl.DataFrame, history: History) -> Iterator[str]:
    flagged = findings.filter(pl.col("severity") != Severity.NOTICE.value)
    if flagged.is_empty():
        return
    players = frames.moves(history)["player"].n_unique()
    counts = flagged.group_by("check").agg(pl.col("players").list.first().drop_nulls().n_unique()).sort("check")
    for name, count in counts.filter(pl.col("players") > players / 2).rows():
        yield f"{name} flags {count:,} of {players:,} players: the rule set {history.rules.name} may not fit this log"
