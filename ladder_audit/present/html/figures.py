"""Which charts a report holds."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial

import altair as alt
import polars as pl

from ladder_audit.auditing.result import Audit
from ladder_audit.investigate.explaining.retelling import OF_ACCOUNTS
from ladder_audit.present.charts.bump_chart import bump
from ladder_audit.present.charts.defenses_chart import defenses
from ladder_audit.present.charts.evidence_chart import evidence
from ladder_audit.present.charts.findings_chart import findings
from ladder_audit.present.charts.published_chart import published
from ladder_audit.present.charts.scene import NothingToDrawError
from ladder_audit.present.charts.trajectory_chart import ratings, trajectory
from ladder_audit.present.charts.vacation_days_chart import vacation_days

MOST_LADDERS, _MOST_PAIRS = 3, 3


def of(audit: Audit, ladders: list[str]) -> list[alt.LayerChart]:
    drawn = [findings(audit)] if audit.findings["at"].count() else []
    for ladder in ladders[:MOST_LADDERS]:
        for draw in _of_ladder(audit, ladder):
            with contextlib.suppress(NothingToDrawError):
                drawn.append(draw())
    return drawn


def _of_ladder(audit: Audit, ladder: str) -> Iterator[Callable[[], alt.LayerChart]]:
    history = audit.history
    settings = history.settings.each[history.log.ladders.index(ladder)]
    yield partial(trajectory, audit, ladder=ladder)
    yield partial(bump, audit, ladder=ladder)
    if settings.has_ratings and settings.ranked_by != "rating":
        yield partial(ratings, audit, ladder=ladder)
    if settings.vacation_quota is not None:
        yield partial(vacation_days, audit, ladder=ladder)
    if settings.defenses:
        yield partial(defenses, audit, ladder=ladder)
    if history.log.has("standings"):
        yield partial(published, audit, ladder=ladder)
    leads = audit.findings.filter(pl.col("check").is_in(OF_ACCOUNTS), pl.col("ladder") == ladder)
    for check, pair in leads.select("check", "players").head(_MOST_PAIRS).rows():
        yield partial(evidence, audit, pair, ladder=ladder, check=check)
