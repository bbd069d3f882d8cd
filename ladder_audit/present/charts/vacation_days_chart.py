"""The vacation-days chart: days away in the rolling window, against the quota."""

from dataclasses import replace
from datetime import timedelta

import altair as alt
import polars as pl

from ladder_audit import text
from ladder_audit.checks.vacations import absence
from ladder_audit.engine.timeline import vacations
from ladder_audit.investigate.sources import Source
from ladder_audit.log.moments import Moment
from ladder_audit.present.charts import theme
from ladder_audit.present.charts.scene import DEFAULT_PLAYERS, NothingToDrawError, Players, Scene, thinned, zoomable
from ladder_audit.schemas.models import TIME

_DAY = timedelta(days=1)


def vacation_days(
    source: Source,
    players: Players = None,
    *,
    ladder: str | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
) -> alt.LayerChart:
    """Days of vacation within the rolling window, against the quota if the rules have one.

    Args:
        source: A history, or an audit.
        players: Whom to draw. By default, the five whose totals peaked highest.
        ladder, since, until: As for `trajectory`.

    Returns:
        An Altair chart.

    Example:
        >>> history = la.replay(la.sample("netchess"), "netchess")
        >>> la.charts.vacation_days(history).title.text
        'Vacation in the past 365 days'
    """
    scene = Scene.of(source, players, ladder, None, None)
    if not scene.history.log.has("vacations") or not scene.timed:
        raise NothingToDrawError(
            "the log has no vacations table, or its games have no times. Add them to draw vacations."
        )
    window, quota = scene.settings.vacation_window, scene.settings.vacation_quota
    away = absence.as_logged(scene.history).filter(scene.on_ladder)
    if scene.players:
        away = away.filter(pl.col("player").is_in(scene.players))
    # A vacation may outlast the games, and a later ruling says nothing of vacations.
    last = max([scene.narrowed(None, scene.history.now).last, *away["end"].to_physical().top_k(1)])
    scene = replace(scene, last=last).narrowed(since, until)
    totals = _totals(scene, away)
    peaks = totals.group_by("player").agg(pl.col("days").max()).sort("days", "player", descending=[True, False])
    names = scene.players or peaks.filter(pl.col("days") > 0)["player"].head(DEFAULT_PLAYERS).to_list()
    short = "Vacations from before the log are not counted." if any(absence.short_look_back(scene.history)) else None
    heading = scene.title(f"Vacation in the past {text.duration(window)}", short)
    if not names:
        return theme.message("Nobody took a vacation.", heading)

    rows = scene.placed(thinned(totals.filter(pl.col("player").is_in(names)), "days"))
    highest = max(rows["days"].sort()[-1], (quota or _DAY) / _DAY)
    scale = alt.Scale(domain=[0, highest * 1.08], nice=False)
    y = alt.Y("days:Q", title="Days", scale=scale, axis=theme.axis(tickCount=7))
    base, tooltip = theme.layer(rows).encode(scene.x(), y), ["player:N", "when:N", alt.Tooltip("days:Q", format=".2f")]
    lines = base.mark_line(strokeWidth=2).encode(*theme.player_lines(names))
    layers = [zoomable(lines), base.mark_circle(size=90, opacity=0).encode(tooltip=tooltip)]
    if quota is not None:
        limit = theme.layer(pl.DataFrame({"days": [quota / _DAY], "label": [f"quota: {text.duration(quota)}"]}))
        layers += [
            limit.mark_rule(color=theme.INK, strokeDash=[5, 4]).encode(y),
            limit.mark_text(align="left", x=8, dy=-9, fontSize=12, color=theme.INK).encode(y, text="label:N"),
        ]
    return theme.finished(layers, heading, 300)


def _totals(scene: Scene, away: pl.DataFrame) -> pl.DataFrame:
    """The total is straight between the moments at which a start or an end enters or leaves the window."""
    window = scene.settings.vacation_window
    named = pl.DataFrame({"player": scene.players}, {"player": away.schema["player"]})
    everyone = pl.concat([named, away.select("player")]).unique()
    corners = [
        *(away.select("player", at=pl.col(edge) + lag) for edge in ("start", "end") for lag in (timedelta(), window)),
        *(everyone.with_columns(at=pl.lit(tick, pl.Int64).cast(TIME)) for tick in (scene.first, scene.last)),
    ]
    rows = pl.concat(corners).unique().with_columns(tick=pl.col("at").to_physical()).filter(scene.in_period)
    rows = rows.with_columns(ladder=pl.lit(scene.ladder, away.schema["ladder"]))
    total = vacations.taken_within(rows, pl.col("at"), pl.lit(window), away)
    return rows.select(pl.col("player").cast(pl.String), "tick", days=total / _DAY).sort("player", "tick")
