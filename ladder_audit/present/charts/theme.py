"""The one look that all charts share.

It is set on each axis, legend and title, and not in a chart's `config`, because Altair will not put a chart with a
config beside or on top of another.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import polars as pl

from ladder_audit import text
from ladder_audit.engine.history import History
from ladder_audit.present.charts import notebook

# Okabe and Ito's colors less the yellow, then three of Paul Tol's. Both sets were made for color-blind readers.
BLUE, VERMILION, GREEN, PINK, ORANGE, SKY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"
COLORS = (BLUE, VERMILION, GREEN, PINK, ORANGE, "#332288", SKY, "#882255", "#000000", "#999933")
INK, MUTED, FAINT = "#222222", "#5f6368", "#b4b9bf"
SEVERITY_COLORS = {"breach": VERMILION, "lead": BLUE, "notice": "#8d939a"}
WIDTH, HEIGHT = 720, 340
MOST_ROWS = 4_000  # Altair refuses more than 5,000 in one layer
_DASHES = ([1, 0], [6, 3])
MOST_PLAYERS = len(COLORS) * len(_DASHES)
_SUBTITLE_CHARACTERS = 125
_LINEAR_RUNGS = 500
_AXIS: dict[str, Any] = {
    "labelFontSize": 12,
    "labelColor": INK,
    "titleFontSize": 12,
    "titleColor": MUTED,
    "titlePadding": 8,
    "gridColor": "#ececec",
    "domainColor": FAINT,
    "tickColor": FAINT,
}
_LEGEND: dict[str, Any] = {"title": None, "labelFontSize": 12, "symbolOpacity": 1, "rowPadding": 4}


def axis(**more: Any) -> alt.Axis:
    return alt.Axis(**(_AXIS | more))


def legend(**more: Any) -> alt.Legend:
    return alt.Legend(**(_LEGEND | more))


def scale_of(looks: Mapping[str, Any]) -> alt.Scale:
    """A color or a shape for each value."""
    return alt.Scale(domain=list(looks), range=list(looks.values()))


def layer(rows: pl.DataFrame) -> alt.Chart:
    """A chart of rows whose text is safe to export: SVG cannot hold control characters."""
    words = pl.col(pl.String, pl.Enum, pl.Categorical)
    rows = rows.with_columns(words.cast(pl.String).fill_null(""))
    for column in rows.select(words):
        rows = rows.with_columns(column.replace({one: text.printable(one) for one in column.unique()}))
    return alt.Chart(rows)


def player_color(names: Sequence[str], *, with_legend: bool = True) -> alt.Color:
    scale = alt.Scale(domain=list(map(text.printable, names)), range=list(COLORS))
    key = legend(symbolType="stroke", symbolStrokeWidth=3, symbolSize=300) if with_legend else None
    return alt.Color("player:N", scale=scale, legend=key)


def player_lines(names: Sequence[str]) -> list[alt.Color | alt.StrokeDash]:
    """The channels that tell players' lines apart. Dashes take over when the colors run out."""
    if len(names) <= len(COLORS):
        return [player_color(names)]
    dashes = [_DASHES[place // len(COLORS)] for place in range(len(names))]
    scale = alt.Scale(domain=list(map(text.printable, names)), range=dashes)
    return [player_color(names), alt.StrokeDash("player:N", scale=scale, legend=legend())]


def level_axis(label: str, values: pl.Series, padding: int = 24) -> alt.Y:
    """Better is always up. The padding leaves room for a flag on the top rung."""
    known = values.drop_nulls().sort()
    if label in ("Rating", "Points"):
        scale = alt.Scale(domain=[known[0] - 0.5, known[-1] + 0.5], nice=False, padding=padding)
        return alt.Y("value:Q", title=label, scale=scale, axis=axis(format="d", tickMinStep=1))
    # Start from the top, unless that would flatten lines which are all far below it.
    best, worst = 1 if known[0] <= max(10, min(known[-1] // 3, 100)) else int(known[0]), int(known[-1])
    if best == 1 and worst > _LINEAR_RUNGS:  # on a large ladder, the places near the top would be one line
        scale = alt.Scale(type="log", domain=[1, worst], reverse=True, nice=False, padding=padding)
        ticks = [rung for power in range(10) for rung in (10**power, 3 * 10**power) if rung <= worst]
        return alt.Y("value:Q", title=f"{label} (log scale)", scale=scale, axis=axis(format="d", values=ticks))
    scale = alt.Scale(domain=[best, max(worst, best + 1)], reverse=True, nice=False, zero=False, padding=padding)
    return alt.Y("value:Q", title=label, scale=scale, axis=axis(format="d", values=_rung_ticks(best, worst)))


def _rung_ticks(best: int, worst: int) -> list[int]:
    """Round numbers, and rung 1 where there is room for it."""
    step = next(size * 10**power for power in range(12) for size in (1, 2, 5) if worst - best < 11 * size * 10**power)
    ticks = [rung for rung in range(best // step * step, worst + 1, step) if rung >= best]
    return sorted({1, *ticks}) if best == 1 else ticks


def title(heading: str, history: History, *notes: str | None) -> alt.Title:
    """Every chart says which rules it rests on, and whether rows were skipped, since a picture travels alone."""
    skipped = "INCOMPLETE: bad rows were skipped." if history.incomplete else None
    lines = [f"Replayed under the rules of {history.rules.name}."]
    for note in filter(None, (skipped, *notes)):
        if len(lines[-1]) + len(note) < _SUBTITLE_CHARACTERS:
            lines[-1] += f" {note}"
        else:
            lines.append(note)
    return alt.Title(
        text.printable(heading),
        subtitle=list(map(text.printable, lines)),
        anchor="start",
        fontSize=15,
        color=INK,
        subtitleFontSize=12,
        subtitleColor=MUTED,
        subtitlePadding=5,
        offset=12,
        limit=WIDTH + 120,
    )


def finished(layers: Sequence[alt.Chart], heading: alt.Title, height: int = HEIGHT) -> alt.LayerChart:
    """The layers as one chart, which Jupyter will draw offline."""
    notebook.use_unless_chosen()
    return alt.LayerChart(
        layer=list(layers),
        title=heading,
        description=f"{heading.text}. {notebook.SIGNATURE}",
        width=WIDTH,
        height=height,
        view=alt.ViewBackground(stroke=None),
    )


def message(words: str, heading: alt.Title) -> alt.LayerChart:
    """In place of empty axes."""
    note = layer(pl.DataFrame({"message": [words]})).mark_text(fontSize=14, color=MUTED).encode(text="message:N")
    return finished([note], heading, 60)
