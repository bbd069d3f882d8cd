"""The bump chart: who held the top places of a ladder."""

import altair as alt
import polars as pl

from ladder_audit import text
from ladder_audit.engine.ticks import DAY
from ladder_audit.errors import LadderError
from ladder_audit.investigate.sources import Source
from ladder_audit.log.moments import Moment
from ladder_audit.present.charts import theme
from ladder_audit.present.charts.scene import Scene

_MOMENTS, _MOST_NIGHTS, _MOST_PLACES = 12, 16, 30
_ROW_HEIGHT = 30


def bump(
    source: Source,
    top: int = 10,
    *,
    ladder: str | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
) -> alt.LayerChart:
    """Who held the top places, at a dozen evenly spaced moments or after each club night.

    Those who end the period at the top are in color and named on the right. The rest are gray.

    Args:
        source: A history, or an audit.
        top: How many places, up to 30.
        ladder, since, until: As for `trajectory`.

    Returns:
        An Altair chart.

    Example:
        >>> history = la.replay(la.sample("dgcc"), "dgcc")
        >>> la.charts.bump(history, top=5).title.text
        'The top 5'
    """
    if not 1 <= top <= _MOST_PLACES:
        raise LadderError(f"a bump chart shows 1 to {_MOST_PLACES} places, not {top}. Give top a number in that range.")
    scene = Scene.of(source, None, ladder, since, until)
    ticks = _moments(scene)
    place = pl.int_range(1, pl.len() + 1)
    tables = [
        scene.top(read_at, top).with_columns(place=place, tick=pl.lit(tick, pl.Int64), snapshot=number)
        for number, (tick, read_at) in enumerate(ticks)
    ]
    rows = pl.concat(tables)
    tied = "Equal ranks are stacked by name." if (rows["rank"] != rows["place"]).any() else None
    heading = scene.title(f"The top {top}", f"Read at {text.count(len(ticks), 'moment')}.", tied, scene.unproved())
    if rows.is_empty():
        return theme.message("Nobody was on the ladder at these moments.", heading)
    final, places = tables[-1]["player"].to_list(), rows["place"].sort()[-1]
    # A line breaks while its player is outside the top.
    rows = rows.with_columns(spell=(pl.col("snapshot").diff().fill_null(1) > 1).cum_sum().over("player"))
    rows = rows.with_columns(ends_on_top=pl.col("player").is_in(final))
    rows = scene.placed(rows.sort("ends_on_top", "snapshot", "place"))

    x = scene.x(padding=32)
    scale = alt.Scale(domain=[0.5, places + 0.5], reverse=True, nice=False, zero=False)
    ranks = theme.axis(values=list(range(1, places + 1)), format="d", grid=False, domain=False, ticks=False)
    y = alt.Y("place:Q", title="Place", scale=scale, axis=ranks)
    color = alt.when("datum.ends_on_top").then(theme.player_color(final, with_legend=False))
    pointed = alt.selection_point(fields=["player"], on="pointerover", clear="pointerout")
    opacity = alt.when(pointed).then(alt.value(1)).otherwise(alt.value(0.2))
    base = theme.layer(rows).encode(x, y, color=color.otherwise(alt.value("#d5d8dc")), opacity=opacity)
    names = theme.layer(rows).mark_text(fontSize=12, color=theme.INK, align="left", dx=12, limit=140)
    others = rows.filter(ends_on_top=False).unique(["player", "spell"], keep="first", maintain_order=True)
    layers = [
        base.mark_line(strokeWidth=2.5, interpolate="monotone").encode(detail=["player:N", "spell:N"]),
        base.mark_circle(size=90).encode(tooltip=["player:N", "when:N", "rank:Q"]).add_params(pointed),
        theme.layer(others).mark_text(fontSize=10, color=theme.INK, dy=-11, limit=58).encode(x, y, text="player:N"),
        names.transform_filter(alt.datum.snapshot == len(ticks) - 1).encode(x, y, text="player:N"),
    ]
    return theme.finished(layers, heading, max(places * _ROW_HEIGHT, 90))


def _moments(scene: Scene) -> list[tuple[int, int]]:
    """Where each column is drawn, and when its table is read: for a club night, just before the next."""
    if scene.settings.ranked_by == "points" and scene.timed:
        starts = scene.history.view("nights").filter(scene.on_ladder).select(tick=pl.col("at").to_physical()).collect()
        # A night starts at midnight, so the log's first one starts before the log's clock does.
        starts = starts.filter(pl.col("tick").is_between(scene.first - DAY + 1, scene.last)).sort("tick")
        if 1 < starts.height <= _MOST_NIGHTS:
            return list(zip(starts["tick"].clip(scene.first), [*(starts["tick"][1:] - 1), scene.last], strict=True))
    span = scene.last - scene.first
    ticks = {scene.first + span * step // (_MOMENTS - 1) for step in range(_MOMENTS)}
    return [(tick, tick) for tick in sorted(ticks)]
