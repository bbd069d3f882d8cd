"""The chart `published`: the replay against the standings that were published."""

from dataclasses import replace

import altair as alt
import polars as pl

from ladder_audit import text
from ladder_audit.errors import LadderError
from ladder_audit.investigate.reconcile import reconcile
from ladder_audit.investigate.sources import Source
from ladder_audit.log.moments import Moment
from ladder_audit.messages import message_of
from ladder_audit.present.charts import theme
from ladder_audit.present.charts.scene import NothingToDrawError, Players, Scene, thinned, zoomable

_DEFAULT_PLAYERS, _MOST_DIFFERING, _MOST_TABLES, _MOST_DOTS = 3, 600, 1_500, 900
_CROWDED, _NEAREST = 60, 12  # tables
_CROSS = "M-1,-.6L-.6,-1L0,-.4L.6,-1L1,-.6L.4,0L1,.6L.6,1L0,.4L-.6,1L-1,.6L-.4,0Z"
_SHAPES = {"published: the same": "circle", "published: differs": _CROSS}
_TABLES = {"table matches": theme.FAINT, "table differs": theme.INK}


def published(
    source: Source,
    players: Players = None,
    *,
    ladder: str | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
) -> alt.LayerChart:
    """Players' replayed figures as lines, and their published ones as marks, compared as `reconcile` does.

    A strip along the bottom has every table, so a difference shows even if it is about none of these players.
    With over 60 tables and no period given, the chart closes in on the first difference.

    Args:
        source: A history, or an audit.
        players: Whom to draw. By default, the first three who differ, or else the top three.
        ladder, since, until: As for `trajectory`.

    Returns:
        An Altair chart.

    Example:
        >>> history = la.replay(la.sample("squadleader"), "squadleader")
        >>> la.charts.published(history, "northcrane").save("published.json")
    """
    scene = Scene.of(source, players, ladder, None, None)
    try:
        rows = reconcile(scene.history, ladder=scene.ladder).rows
    except LadderError as error:
        raise NothingToDrawError(message_of(error)) from None
    # A table can be published after the last game, and a final one has no time.
    rows = rows.with_columns(tick=pl.col("at").to_physical().fill_null(scene.last))
    ticks = rows["tick"].sort()
    scene = replace(scene, first=min(scene.first, ticks[0]), last=max(scene.last, ticks[-1])).narrowed(since, until)
    rows = rows.filter(scene.in_period).with_columns(table=pl.col("at").rle_id())
    if rows.is_empty():
        raise NothingToDrawError("no table was published in that period. Give an earlier since, or a later until.")
    tables = rows.group_by("table", "tick", maintain_order=True).agg(differing=pl.col("differs").sum())
    notes = [f"{(tables['differing'] == 0).sum():,} of {text.count(tables.height, 'table')} match."]
    if since is None and until is None and tables.height > _CROWDED and tables["differing"].sum():
        first = (tables["differing"] > 0).arg_true()[0]
        # The nearest in time, since a few distant tables would squeeze the difference into a corner.
        distance = (pl.col("tick") - tables["tick"][first]).abs().rank("ordinal")
        tables = tables.filter((distance <= _NEAREST) | ((pl.int_range(pl.len()) - first).abs() <= 1))
        scene = replace(scene, first=tables["tick"][0], last=tables["tick"][-1])
        rows = rows.filter(scene.in_period)
        notes = [f"Shown: the {tables.height} tables around the first difference. In all, {notes[0]}"]
    measure = rows["measure"].mode().sort()[-1]
    names = scene.players or _default_players(rows.filter(measure=measure))
    own = rows.filter(pl.col("player").is_in(names), measure=measure).drop_nulls("published").sort("player", "table")
    if own.is_empty():
        raise NothingToDrawError("none of these players is in a table that was published then. Name others.")

    # A line breaks where its player is missing from the tables.
    own = own.with_columns(spell=(pl.col("table").diff().fill_null(1) > 1).cum_sum().over("player"))
    x, color = scene.x(), theme.player_color(names)
    y = theme.level_axis(measure.capitalize(), pl.concat([own["published"], own["replayed"]]), padding=34)
    same, differing = own.filter(~pl.col("differs")), own.filter("differs")
    if same.height > _MOST_DOTS or differing.height > _MOST_DIFFERING:
        notes.append("Only some marks are drawn: choose a shorter period.")
    marks = pl.concat([_spread(same, _MOST_DOTS), _spread(differing, _MOST_DIFFERING)]).select(
        pl.col("player", "tick", "published", "replayed", "differs"),
        value="published",
        mark=pl.col("differs").replace_strict([False, True], list(_SHAPES)),
        size=pl.when("differs").then(130).otherwise(45 if tables.height <= _CROWDED else 14),
    )
    line = theme.layer(scene.placed(thinned(own.select("player", "tick", "spell", value="replayed"), "value")))
    key = theme.legend(symbolFillColor=theme.INK, symbolStrokeWidth=0)
    shape, size = alt.Shape("mark:N", scale=theme.scale_of(_SHAPES), legend=key), alt.Size("size:Q", scale=None)
    figures = [alt.Tooltip(f"{name}:Q", format=".2~f") for name in ("published", "replayed")]
    dots = theme.layer(scene.placed(marks)).encode(x, y, color)
    layers = [
        zoomable(line.mark_line(strokeWidth=1.5).encode(x, y, *theme.player_lines(names), detail="spell:N")),
        dots.transform_filter("datum.differs").mark_rule(strokeDash=[2, 2]).encode(y2="replayed"),
        dots.mark_point(filled=True, opacity=1).encode(shape, size, tooltip=["player:N", "when:N", *figures]),
        _strip(scene, tables).encode(x),
    ]
    heading = scene.title("Replayed (lines) against published (marks)", *notes, scene.unproved(beside="mismatch"))
    return theme.finished(layers, heading)


def _default_players(rows: pl.DataFrame) -> list[str]:
    """The players furthest out in the earliest tables that differ; or else the top of the last table."""
    gap = (pl.col("published") - pl.col("replayed")).abs()
    differing = rows.filter("differs").sort("table", -gap, "player", nulls_last=True)
    chosen = differing if differing.height else rows.filter(pl.col("table") == pl.col("table").max())
    return chosen["player"].unique(maintain_order=True).head(_DEFAULT_PLAYERS).to_list()


def _spread(rows: pl.DataFrame, most: int) -> pl.DataFrame:
    """Up to `most` of the rows, evenly spaced."""
    return rows.gather_every(max(-(-rows.height // most), 1))


def _strip(scene: Scene, tables: pl.DataFrame) -> alt.Chart:
    """A short line along the bottom for each table, dark if it differs."""
    differs = pl.col("differing") > 0
    rows = pl.concat([_spread(tables.filter(~differs), _MOST_TABLES), _spread(tables.filter(differs), _MOST_TABLES)])
    rows = rows.select("tick", "differing", state=differs.replace_strict([False, True], list(_TABLES)))
    key = theme.legend(symbolType="M0,-1V1", symbolStrokeWidth=2.5)
    ticks: alt.Chart = theme.layer(scene.placed(rows)).mark_rule(y=theme.HEIGHT - 12, y2=theme.HEIGHT, strokeWidth=2.5)
    stroke = alt.Stroke("state:N", scale=theme.scale_of(_TABLES), legend=key)
    return ticks.encode(stroke, tooltip=["when:N", alt.Tooltip("differing:Q", title="rows that differ")])
