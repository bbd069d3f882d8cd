"""Run checks on each batch of ladders, and put the batches' outcomes together. A whole log is one batch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

import polars as pl

from ladder_audit import background, progress
from ladder_audit.auditing import as_seen, coverage
from ladder_audit.auditing.findings import NO_FINDINGS, findings_of
from ladder_audit.checks.definition import Check, NotCheckedError, Severity
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import Setup
from ladder_audit.log.log import every_ladder
from ladder_audit.reasons import Reason, join_reasons
from ladder_audit.user_code import blame_function


@dataclass
class CheckOutcome:
    """What one check made of one batch."""

    findings: pl.DataFrame | None = None  # None if it did not run
    refusals: Sequence[Reason] = ()  # why it could not
    gaps: list[Reason] = field(default_factory=list)
    gathered: Sequence[pl.DataFrame] = ()  # for a check that runs later, on all the batches' frames


@dataclass
class BatchResult:
    """All that an audit keeps of one batch's replay."""

    outcomes: dict[str, CheckOutcome]  # by check
    openings: pl.DataFrame  # each `ladder` that was opened from a published table, and its `opened_at`
    entrants: pl.Series  # the number of each player who was ever on a ladder
    until: datetime | None
    warnings: list[str]


def check_batch(history: History, checks: Sequence[Check]) -> BatchResult:
    log, games, outcomes = history.log, history.log.games.height, {}
    openings = every_ladder(log).with_columns(history.of_ladder("opened_at")).drop_nulls()
    slow = [one for one in checks if one.slow and games > background.WORTH_A_THREAD]
    with progress.bar(len(checks), long=games > progress.MANY_GAMES) as bar:
        aside = background.in_background_if_large(
            lambda: {one.name: _in_batch(one, history, openings) for one in slow}, games
        )
        for done, one in enumerate(one for one in checks if one not in slow):
            bar.show(done, "checking")
            outcomes[one.name] = _in_batch(one, history, openings)
        outcomes |= aside.result()
        unjudged = _as_seen(history, checks, outcomes, openings) if log.has("corrections|rulings") else []
        entries = history.view("ledger").filter(pl.col("from_rung").is_null())
        entrants = entries.select(pl.col("player").to_physical().unique()).collect().to_series()
        return BatchResult(outcomes, openings, entrants, history.until, [*history.warnings, *unjudged])


def _as_seen(
    history: History, checks: Sequence[Check], outcomes: dict[str, CheckOutcome], openings: pl.DataFrame
) -> list[str]:
    """Revise the outcomes' findings from before each correction. Gives any warnings."""
    spans = as_seen.spans(history)
    for earlier in as_seen.earlier_replays(history, spans):
        for check in checks:
            outcome = outcomes[check.name]
            if outcome.findings is None or check.hindsight:
                continue
            if (seen := _run(replace(check, gaps=None), earlier.history, openings).findings) is not None:
                outcome.findings = as_seen.revised(check, outcome.findings, seen, earlier)
    return list(as_seen.left_unjudged(spans))


def _in_batch(check: Check, history: History, openings: pl.DataFrame) -> CheckOutcome:
    if reason := coverage.why_not_checked(check, history):
        return CheckOutcome(refusals=[reason])
    if check.gather:
        with blame_function(check.run, f"the check {check.name}"):
            outcome = CheckOutcome(gathered=[gather(history).lazy().collect() for gather in check.gather])
    else:
        outcome = _run(check, history, openings)
    outcome.gaps = list(dict.fromkeys([*outcome.gaps, *coverage.gaps(check, history)]))
    return outcome


def _run(check: Check, setup: Setup, openings: pl.DataFrame, *gathered: pl.DataFrame) -> CheckOutcome:
    with blame_function(check.run, f"the check {check.name}"):
        try:
            outcome = CheckOutcome(findings_of(check, check.run(setup, *gathered), setup, openings))
        except NotCheckedError as error:
            outcome = CheckOutcome(refusals=error.args)
        # The gaps of a batch in which it could not run still count if it ran in another.
        if check.gaps and (outcome.findings is not None or setup.log.batch):
            outcome.gaps += check.gaps(setup)
    return outcome


def site_outcomes(
    setup: Setup, checks: Sequence[Check], batches: Sequence[BatchResult]
) -> dict[str, list[CheckOutcome]]:
    """By check, its outcome in each batch. One that gathers frames runs now, and that outcome comes last."""
    outcomes, openings = {}, pl.concat(batch.openings for batch in batches)
    for check in checks:
        each = [batch.outcomes[check.name] for batch in batches if check.name in batch.outcomes]
        frames = [pl.concat(parts) for parts in zip(*(one.gathered for one in each), strict=True)]
        outcomes[check.name] = [*each, _run(check, setup, openings.unique(), *frames)] if frames else each
    return outcomes


def findings_table(outcomes: dict[str, list[CheckOutcome]], ladders: Sequence[str]) -> pl.DataFrame:
    found = (one.findings for each in outcomes.values() for one in each if one.findings is not None)
    rows = pl.concat([NO_FINDINGS, *found]).filter(pl.col("ladder").is_in(ladders).fill_null(True))
    return rows.sort("ladder", "at", "check", "source_line", "id")


def coverage_table(outcomes: dict[str, list[CheckOutcome]]) -> pl.DataFrame:
    rows: list[tuple[str, str, str | None]] = []
    for name, each in outcomes.items():
        if all(one.findings is None for one in each):
            rows.append((name, "not_checked", join_reasons(reason for one in each for reason in one.refusals)))
        else:
            gaps = join_reasons(reason for one in each for reason in one.gaps)
            rows.append((name, "partial" if gaps else "checked", gaps or None))
    return pl.DataFrame(rows, dict.fromkeys(("check", "status", "reason"), pl.String), orient="row")


def poor_fit(findings: pl.DataFrame, batches: Sequence[BatchResult], rules: str) -> Iterator[str]:
    """A warning for each check that flags more than half of the players."""
    players = pl.concat(batch.entrants for batch in batches).n_unique()
    flagged = findings.filter(pl.col("severity") != Severity.NOTICE.value)
    counts = flagged.group_by("check").agg(pl.col("players").list.first().drop_nulls().n_unique()).sort("check")
    for name, count in counts.filter(pl.col("players") > players / 2).rows():
        yield f"{name} flags {count:,} of {players:,} players: the rule set {rules} may not fit this log"
