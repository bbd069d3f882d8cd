"""The findings chart: when an audit's findings arose."""

from datetime import timedelta

import altair as alt
import polars as pl

from ladder_audit import text
from ladder_audit.auditing.result import Audit
from ladder_audit.checks.definition import Severity
from ladder_audit.engine.setup import zone_of
from ladder_audit.errors import LadderError
from ladder_audit.investigate.sources import applies_to, ladder_named, span_of
from ladder_audit.present.charts import theme
from ladder_audit.present.charts.scene import ladder_of, time_axis
from ladder_audit.schemas.models import TIME

_PERIODS = {"day": ("1d", 1), "week": ("1w", 7), "month": ("1mo", 31), "quarter": ("1q", 92), "year": ("1y", 366)}
_MOST_PERIODS = 36
_ROW_HEIGHT = 28


def findings(audit: Audit, player: str | None = None, *, ladder: str | None = None) -> alt.LayerChart:
    """When findings arose: a row for each check and severity, and a dot whose area is the count in each period.

    Args:
        audit: What `audit` returned.
        player: Only the findings that name this player.
        ladder: Only this ladder's findings.

    Returns:
        An Altair chart.

    Example:
        >>> la.charts.findings(la.audit(la.sample("dgcc"), "dgcc")).title.text
        'Findings over time'
    """
    if not isinstance(audit, Audit):
        raise LadderError(f"findings are drawn from an audit, not a {type(audit).__name__}. Call audit first.")
    history, found, heading = audit.history, audit.findings, "Findings over time"
    if player is not None:
        player = history.log.player(player)
        found, heading = found.filter(pl.col("players").list.contains(player)), f"Findings that name {player}"
    if (ladder := ladder_of(audit, ladder)) is not None:
        ladder = ladder_named(history.log, ladder)
        found = found.filter(applies_to(ladder))
        if len(history.log.ladders) > 1:
            heading += f" on {ladder}"
    unchecked, undated = (audit.coverage["status"] != "checked").sum(), found["at"].null_count()
    notes = [
        f"{unchecked} of {text.count(audit.coverage.height, 'check')} did not run in full." if unchecked else None,
        f"Not shown, for want of a time: {text.count(undated, 'finding')}." if undated else None,
    ]
    title = theme.title(heading, history, *notes)
    if undated == found.height:
        return theme.message("No finding has a time." if undated else "The checks that ran found nothing.", title)

    zone = zone_of(history)
    at = pl.col("at").dt.convert_time_zone(zone).dt.replace_time_zone(None)
    found = found.select("check", pl.col("severity").cast(pl.Enum(Severity)), at).drop_nulls("at")
    # The axis spans the whole log, so that quiet stretches show as such.
    opened, closed = span_of(history, history.log.names.ladder_numbers(ladder))
    clock = pl.DataFrame({"at": [opened, closed] if history.until and opened <= closed else []}, {"at": TIME})
    extent = pl.concat([clock.select(at), found.select("at")])["at"].sort().gather([0, -1])
    period, every = _period(extent[1] - extent[0])
    counts = found.group_by("severity", "check", start=pl.col("at").dt.truncate(every)).agg(findings=pl.len())
    counts = counts.with_columns(total=pl.col("findings").sum().over("severity", "check"))
    start, end = pl.col("start").dt.epoch("ms"), pl.col("start").dt.offset_by(every).dt.epoch("ms")
    domain = pl.DataFrame({"start": extent.dt.truncate(every)}).select(first=start.min(), last=end.max()).row(0)
    total = pl.col("total").replace_strict({n: f"{n:,}" for n in counts["total"]}, return_dtype=pl.String)
    plural = pl.when(pl.col("total") == 1).then(pl.lit("")).when(pl.col("severity") == "breach").then(pl.lit("es"))
    counts = counts.sort("severity", "total", "check", "start", descending=[False, True, False, False]).select(
        "severity",
        "check",
        "findings",
        row=pl.format("{check}: {} {severity}", total) + plural.otherwise(pl.lit("s")),
        x=(start + end) // 2,
        period=pl.format(f"{period} from {{}}", pl.col("start").dt.date()),
    )
    rows, most = counts["row"].unique(maintain_order=True).to_list(), counts["findings"].sort()[-1]
    colors = {name: color for name, color in theme.SEVERITY_COLORS.items() if name in counts["severity"]}
    sizes = theme.legend(
        title=f"In one {period}",
        titleColor=theme.MUTED,
        values=sorted({max(most // 4, 1), max(most // 2, 1), most}),
        format=",d",
        symbolFillColor=theme.FAINT,
    )
    labels = theme.axis(grid=True, domain=False, ticks=False, labelPadding=8, labelLimit=280)
    dots = theme.layer(counts).encode(
        time_axis(list(domain), 8),
        alt.Y("row:N", title=None, scale=alt.Scale(domain=list(map(text.printable, rows))), axis=labels),
        alt.Color("severity:N", scale=theme.scale_of(colors), legend=None),
        # The least size keeps a lone finding visible beside thousands.
        alt.Size("findings:Q", scale=alt.Scale(domain=[0, max(most, 3)], range=[16, 380]), legend=sizes),
        tooltip=["check:N", "severity:N", "period:N", alt.Tooltip("findings:Q", format=",d")],
    )
    chart = theme.finished([dots.mark_circle(opacity=0.85)], title, max(len(rows) * _ROW_HEIGHT, 70))
    return chart.properties(width=theme.WIDTH - 160)  # the rows' labels are long


def _period(span: timedelta) -> tuple[str, str]:
    for name, (every, days) in _PERIODS.items():
        if span.days <= days * _MOST_PERIODS:
            return name, every
    years = span.days // 365 // _MOST_PERIODS + 1
    return f"{years}-year period", f"{years}y"
