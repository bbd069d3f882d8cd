"""Running checks on one replay, and putting the outcomes of several replays together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from ladder_audit import background, progress
from ladder_audit.auditing import coverage
from ladder_audit.auditing.findings import SCHEMA, findings_of
from ladder_audit.checks.definition import Check, NotCheckedError, Severity
from ladder_audit.checks.records.multi_account import multi_account
from ladder_audit.checks.records.win_feeding import win_feeding
from ladder_audit.engine.arrays import Array
from ladder_audit.engine.history import History
from ladder_audit.engine.plan import Plan
from ladder_audit.reasons import Reason, told


@dataclass
class Outcome:
    """What one check made of one replay. Without `findings` it did not run, for the reasons in `refusals`."""

    findings: pl.DataFrame | None
    refusals: Sequence[Reason] = ()
    gaps: Sequence[Reason] = ()


@dataclass
class Judged:
    outcomes: dict[str, list[Outcome]]  # by check, one for each replay that it ran on
    entrants: Array
    warnings: list[str]


def replayed(plan: Plan) -> History:
    """A replay for checking. The checks' sort by pair needs nothing from it, so the two go side by side."""
    if plan.log.games.height > background.WORTH_A_THREAD:
        steps = plan.timeline
        background.in_background(lambda: steps.meetings)
    return History(plan)


def judge_whole(history: History, checks: Sequence[Check]) -> Judged:
    return Judged({name: [one] for name, one in judge(history, checks).items()}, entrants(history), history.warnings)


def judge(history: History, checks: Sequence[Check]) -> dict[str, Outcome]:
    outcomes, games = {}, history.log.games.height
    # These share most of their work and take as long as all the rest, so they get a core of their own.
    aside = [one for one in checks if one in (multi_account, win_feeding) and games > background.WORTH_A_THREAD]
    with progress.bar(len(checks), long=games > progress.MANY_GAMES) as bar:
        weighing = background.beside(lambda: {one.name: _outcome(one, history) for one in aside}, games)
        for done, one in enumerate(one for one in checks if one not in aside):
            bar.show(done, "checking")
            outcomes[one.name] = _outcome(one, history)
        outcomes |= weighing.result()
    return {one.name: outcomes[one.name] for one in checks}


def _outcome(check: Check, history: History) -> Outcome:
    if reason := coverage.why_not_checked(check, history):
        return Outcome(None, [reason])
    try:
        found, refusals = findings_of(check, history), ()
    except NotCheckedError as error:
        found, refusals = None, error.args
    # The gaps of a batch in which it could not run still count if it ran in another.
    wanted = found is not None or history.log.batch is not None
    return Outcome(found, refusals, list(dict.fromkeys(coverage.gaps(check, history))) if wanted else ())


def findings_table(judged: Judged, ladders: Sequence[str]) -> pl.DataFrame:
    found = (one.findings for each in judged.outcomes.values() for one in each if one.findings is not None)
    return (
        pl.concat([pl.DataFrame(schema=SCHEMA), *found])
        .filter(pl.col("ladder").is_in(ladders).fill_null(True))
        .sort("ladder", "at", "check", "source_line", "id")
    )


def coverage_table(judged: Judged) -> pl.DataFrame:
    rows: list[tuple[str, str, str | None]] = []
    for name, each in judged.outcomes.items():
        if all(one.findings is None for one in each):
            rows.append((name, "not_checked", told(reason for one in each for reason in one.refusals)))
        else:
            gaps = told(reason for one in each for reason in one.gaps)
            rows.append((name, "partial" if gaps else "checked", gaps or None))
    return pl.DataFrame(rows, dict.fromkeys(("check", "status", "reason"), pl.String), orient="row")


def entrants(history: History) -> Array:
    """By player: whether they were ever on a ladder."""
    rows = history._replay.ledger.rows
    entered = np.zeros(history._replay.ledger.players, bool)
    entered[np.asarray(rows.player)[np.asarray(rows.source) == 0]] = True
    return entered


def poor_fit(findings: pl.DataFrame, players: int, rules: str) -> Iterator[str]:
    flagged = findings.filter(pl.col("severity") != Severity.NOTICE.value)
    counts = flagged.group_by("check").agg(pl.col("players").list.first().drop_nulls().n_unique()).sort("check")
    for name, count in counts.filter(pl.col("players") > players / 2).rows():
        yield f"{name} flags {count:,} of {players:,} players: the rule set {rules} may not fit this log"
