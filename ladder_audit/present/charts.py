"""Altair charts. Each is a plain chart that can be changed, layered or shown in a notebook."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import altair as alt
import polars as pl

from ladder_audit import text
from ladder_audit.checks import Audit
from ladder_audit.engine import History
from ladder_audit.errors import LadderError

__all__ = ["save", "trajectory"]

# Okabe and Ito's colors, which stay distinct under the common kinds of color blindness.
_COLORS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
_MOST_POINTS = 4_000  # Altair refuses more than 5,000 rows
_MOST_MARKS = 400
_DEFAULT_PLAYERS = 5


def trajectory(
    source: History | Audit, players: str | Sequence[str] | None = None, *, ladder: str | None = None
) -> alt.LayerChart:
    """Players' rungs over time, with rung 1 on top; or their ratings, where ratings do the ranking.

    Args:
        source: A history, or an audit of one.
        players: Whom to draw. By default, the top five.
        ladder: Which ladder, if the players are on several.
    """
    history = source.history if isinstance(source, Audit) else source
    if players is None:
        table = history.standings(ladder=ladder)
        ladder = _only_ladder(table, "the log has")
        players = table["player"].head(_DEFAULT_PLAYERS).to_list()
    path = history._trajectory(players, ladder)
    ladder = _only_ladder(path, "these players are on")
    ranked_by = history._plan.rules.each[history.log.ladders.index(ladder)].ranked_by
    value, label = {"rung": ("rung", "Rung"), "rating": ("rating", "Rating"), "points": ("rung", "Rank")}[ranked_by]
    timed = history.until is not None
    data = _as_data(_thinned(_held_to_the_end(path, history, ladder), value), history, value)
    names = path["player"].unique(maintain_order=True).to_list()
    # Times are the ladder's wall clock passed off as UTC, so that the viewer's own zone cannot shift them.
    x = alt.X("x:T", title=None, scale=alt.Scale(type="utc")) if timed else alt.X("x:Q", title="Game")
    rungs = data[value].drop_nulls()
    axis = alt.Axis(format="d", tickMinStep=1)
    scale = alt.Scale(zero=False) if value == "rating" else alt.Scale(domain=[rungs.sort()[-1] + 0.5, 0.5], nice=False)
    if value == "rung":
        axis.values = _rung_ticks(rungs.sort()[-1])
    colors = (
        alt.Scale(domain=names, range=_COLORS)
        if len(names) <= len(_COLORS)
        else alt.Scale(domain=names, scheme="tableau20")
    )
    base = alt.Chart(data).encode(
        x, alt.Y(f"{value}:Q", title=label, scale=scale, axis=axis), alt.Color("player:N", title=None, scale=colors)
    )
    lines = base.mark_line(interpolate="step-after", strokeWidth=2, invalid="break-paths-filter-domains").encode(
        order="order:Q"
    )
    tooltip = [
        "player:N",
        "when:N",
        alt.Tooltip(f"{value}:Q", title=label, format=".0f"),
        "why:N",
        alt.Tooltip("game_id:N", title="game"),
    ]
    points = base.mark_circle(size=36).encode(opacity=alt.Opacity("own:Q", scale=None), tooltip=tooltip)
    title = alt.Title(
        f"{label} over time" + (f" on {ladder}" if len(history.log.ladders) > 1 else ""),
        subtitle=f"Replayed under {history.rules.name}" + ". Incomplete: bad rows were skipped" * history.incomplete,
        anchor="start",
    )
    chart = alt.LayerChart(layer=[lines, points.interactive(bind_y=False)], title=title, width=720, height=340)
    return (
        chart.configure_axis(gridColor="#ececec", labelFontSize=12, titleFontSize=12)
        .configure_legend(labelFontSize=12, symbolOpacity=1)
        .configure_view(stroke=None)
    )


def save(chart: alt.TopLevelMixin, path: str | os.PathLike[str]) -> None:
    """Write a chart as .png, .svg, or .html that works offline."""
    path = Path(path)
    try:
        if path.suffix.lower() == ".html":
            # Names must not be able to close the script element that holds the data.
            page = chart.to_html(inline=True, json_kwds={"cls": _ScriptSafeEncoder})
            path.write_text(page, encoding="utf-8")
        elif path.suffix.lower() in (".png", ".svg"):
            chart.save(path, format="png" if path.suffix.lower() == ".png" else "svg", scale_factor=2)
        else:
            raise LadderError(f"{path}: a chart is saved as .png, .svg or .html. Give the file one of those endings.")
    except OSError as error:
        raise LadderError(f"{path}: cannot be written ({error.strerror}). Choose another place.") from error


class _ScriptSafeEncoder(json.JSONEncoder):
    def encode(self, o: object) -> str:
        return super().encode(o).replace("<", "\\u003c")


def _only_ladder(rows: pl.DataFrame, subject: str) -> str:
    ladders = rows["ladder"].unique().sort()
    if len(ladders) > 1:
        raise LadderError(f"{subject} several ladders ({text.some(ladders)}). Choose one with ladder= or --ladder.")
    if ladders.is_empty():
        raise LadderError("there is nothing to draw: none of these players was on the ladder. Name others.")
    return str(ladders[0])


def _rung_ticks(lowest: int) -> list[int]:
    step = next(
        size for power in range(10) for size in (10**power, 2 * 10**power, 5 * 10**power) if lowest / size <= 12
    )
    return sorted({1, *(rung for rung in range(step, lowest + 1, step) if step < 2 or rung > 2 or lowest < 30)})


def _held_to_the_end(path: pl.DataFrame, history: History, ladder: str) -> pl.DataFrame:
    """A line runs on to the ladder's last moment, or to the moment of leaving."""
    end = int(history._plan.clock_end[history.log.ladders.index(ladder)])
    blank = pl.lit(None, pl.String)
    last = path.unique("player", keep="last", maintain_order=True)
    last = last.with_columns(tick=pl.col("tick").clip(lower_bound=end), cause=blank, by=blank, game_id=blank)
    path = path.with_row_index("order").with_columns(pl.col("order") * 2 + 1)
    is_off = pl.col("rung").is_null() & pl.col("rating").is_null()
    leaving = (
        path.with_columns(pl.col("rung", "rating").shift(), pl.col("order") - 1, _off=is_off)
        .filter("_off")
        .drop("_off")
    )
    return (
        pl.concat([path, leaving, last], how="diagonal")
        .sort("order", nulls_last=True, maintain_order=True)
        .drop("order")
    )


def _thinned(path: pl.DataFrame, value: str) -> pl.DataFrame:
    """Each slice of time keeps its first, last, best and worst point, so the line looks the same."""
    if path.height <= _MOST_POINTS:
        return path
    slices = max(_MOST_POINTS // (5 * path["player"].n_unique()), 1)
    tick, place = pl.col("tick"), pl.int_range(pl.len())
    path = path.with_columns(_slice=((tick - tick.min()) / (tick.max() - tick.min() + 1) * slices).floor())
    extreme = (
        (place == 0) | (place == pl.len() - 1) | (place == pl.col(value).arg_min()) | (place == pl.col(value).arg_max())
    )
    first_gap = pl.col(value).is_null() & pl.col(value).is_first_distinct()
    return path.filter((extreme | first_gap).over("player", "_slice")).drop("_slice")


def _as_data(path: pl.DataFrame, history: History, value: str) -> pl.DataFrame:
    own = pl.col("by").eq_missing(pl.col("player"))
    why = pl.when(own | pl.col("by").is_null()).then("cause").otherwise(pl.format("shifted by {} ({})", "by", "cause"))
    if history.until is None:
        x, when = pl.col("tick"), pl.format("game {}", "tick")
    else:
        path = path.with_columns(pl.col("ladder").cast(history.log._ladder_dtype))
        local = history.local(pl.col("tick").cast(pl.Datetime("us", "UTC")))
        x, when = local.dt.epoch("ms"), local.dt.strftime("%Y-%m-%d %H:%M")
    marked = (own & (own.sum() <= _MOST_MARKS)).cast(pl.Int8)
    return path.select("player", value, "game_id", x=x, when=when, why=why, own=marked).with_row_index("order")
