"""Which charts a report holds."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial

import altair as alt
import polars as pl

from ladder_audit import charts
from ladder_audit.auditing.result import Audit
from ladder_audit.present.charts.scene import NothingToDrawError

MOST_LADDERS, _MOST_PAIRS = 3, 3


def of(audit: Audit, player: str | None, ladders: list[str]) -> list[alt.LayerChart]:
    drawn = [charts.findings(audit, player)] if audit.findings["at"].count() else []
    for ladder in ladders[:MOST_LADDERS]:
        for draw in _of_ladder(audit, player, ladder):
            with contextlib.suppress(NothingToDrawError):
                drawn.append(draw())
    return drawn


def _of_ladder(audit: Audit, player: str | None, ladder: str) -> Iterator[Callable[[], alt.LayerChart]]:
    history = audit.history
    settings = history.settings.each[history.log.ladders.index(ladder)]
    yield partial(charts.trajectory, audit, player, ladder=ladder)
    if player is None:
        yield partial(charts.bump, audit, ladder=ladder)
    if settings.has_ratings and settings.ranked_by != "rating":
        yield partial(charts.ratings, audit, player, ladder=ladder)
    if settings.vacation_quota is not None:
        yield partial(charts.vacation_days, audit, player, ladder=ladder)
    if settings.defenses:
        yield partial(charts.defenses, audit, player, ladder=ladder)
    if history.log.has("standings"):
        yield partial(charts.published, audit, player, ladder=ladder)
    leads = audit.findings.filter(pl.col("check").is_in(["multi-account", "win-feeding"]), pl.col("ladder") == ladder)
    for check, pair in leads.select("check", "players").head(_MOST_PAIRS).rows():
        yield partial(charts.evidence, audit, pair, ladder=ladder, check=check)
