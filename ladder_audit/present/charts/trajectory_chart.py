"""The trajectory and ratings charts: players' rungs or ratings over time."""

from typing import Literal

import altair as alt
import polars as pl

from ladder_audit import text
from ladder_audit.auditing.result import Audit
from ladder_audit.errors import LadderError
from ladder_audit.investigate.sources import Source
from ladder_audit.log.moments import Moment
from ladder_audit.present.charts import paths, theme
from ladder_audit.present.charts.scene import Players, Scene, zoomable

_MOST_MARKS, _MOST_FLAGS, _MOST_VACATIONS, _MOST_PASSES = 250, 150, 300, 60
# A flag's pole stands on the point. The lead's flag is hollow, so that the two differ without color.
_POLE = "M-.09,0V-3H.09V0Z"
_SHAPES = {
    "win": "triangle-up",
    "loss": "triangle-down",
    "draw": "M-.7,-.7H.7V.7H-.7Z",
    paths.PASSED: "M-.6,0A.6,.6 0 1 1 .6,0A.6,.6 0 1 1 -.6,0Z",
    "vacation": "M-1.4,-.9H1.4V.9H-1.4Z",
    "breach": f"{_POLE}M.09,-3H1.7V-1.7H.09Z",
    "lead": f"{_POLE}M.09,-3H1.7V-1.7H.09ZM.15,-2.75V-1.95H1.45V-2.75Z",
    "notice": "M-.09,0V-2H.09V0ZM-.35,-2.6H.35V-1.9H-.35Z",
}


def trajectory(
    source: Source,
    players: Players = None,
    *,
    ladder: str | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
) -> alt.LayerChart:
    """Players' rungs over time, with rung 1 on top; or their ratings, where ratings do the ranking.

    Results and drops caused by others are marked, and vacations shaded. Given an audit, its findings are flagged too.

    Args:
        source: A history, or an audit.
        players: Whom to draw. By default, the top five.
        ladder: Which ladder, if the players are on several.
        since, until: The period, both included. By default, the whole log.

    Returns:
        An Altair chart.

    Example:
        >>> history = la.replay(la.sample("itsyourturn"), "itsyourturn")
        >>> la.charts.trajectory(history, "fablebadger", since="2024-03-01").title.text
        "fablebadger's rung over time"
    """
    scene = Scene.of(source, players, ladder, since, until)
    return _chart(source, scene, _measure(scene))


def ratings(
    source: Source,
    players: Players = None,
    *,
    ladder: str | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
) -> alt.LayerChart:
    """Players' ratings over time, also where ratings are only shown beside rungs.

    Args:
        source, players, ladder, since, until: As for `trajectory`.

    Returns:
        An Altair chart.

    Example:
        >>> history = la.replay(la.sample("squadleader"), "squadleader")
        >>> la.charts.ratings(history).title.text
        'Ratings over time'
    """
    scene = Scene.of(source, players, ladder, since, until)
    if not scene.settings.has_ratings:
        raise LadderError(f"the rule set {scene.history.rules.name} has no ratings. Replay the log under elo.")
    stand_in = "Elo is a stand-in here, and does not decide the rungs." if _measure(scene) == "rung" else None
    return _chart(source, scene, "rating", stand_in)


def _measure(scene: Scene) -> str:
    return "rating" if scene.settings.ranked_by == "rating" else "rung"


def _chart(source: Source, scene: Scene, measure: str, note: str | None = None) -> alt.LayerChart:
    names = scene.players or scene.leaders()
    whole, is_club = paths.path(scene, names, measure), scene.settings.ranked_by == "points"
    label = "Rank" if is_club else measure.capitalize()
    drawn = set(whole.drop_nulls("value")["player"].unique())
    absent = [name for name in names if name not in drawn]
    notes = [scene.unproved(), note, f"Not on the ladder then: {text.some(absent, 4)}." if absent else None]

    def unless_crowded(rows: pl.DataFrame, most: int, noun: str) -> pl.DataFrame:
        if rows.height > most:
            notes.append(f"{text.count(rows.height, noun)} are too many to mark: choose a shorter period.")
        return rows.clear() if rows.height > most else rows

    played = paths.results(scene, names)
    results = paths.result_marks(scene, unless_crowded(played, _MOST_MARKS, "result"), whole)
    if measure == "rung" and played.height <= _MOST_MARKS:
        passes = paths.pass_marks(scene, played, whole)
        # More would bury the lines, whose tooltips say the same.
        results = pl.concat([passes, results], how="vertical_relaxed") if passes.height <= _MOST_PASSES else results
    flags, away = results.clear(), pl.DataFrame()
    if isinstance(source, Audit):
        flags = unless_crowded(paths.finding_marks(scene, source.findings, whole), _MOST_FLAGS, "finding")
    if scene.timed and scene.history.log.has("vacations"):
        away = unless_crowded(paths.vacation_spans(scene, whole), _MOST_VACATIONS, "vacation")

    x, y, color = scene.x(), theme.level_axis(label, whole["value"]), theme.player_color(names)
    shape = _shape({*results["mark"], *flags["mark"], *(["vacation"] if away.height else [])})
    where = ["player:N", "when:N", alt.Tooltip("value:Q", title=label.lower(), format=".0f")]
    line = theme.layer(scene.placed(paths.line(scene, whole)))
    layers = [_vacations(scene, away).encode(scene.x(spans=True), y, color)] if away.height else []
    # A club's ranks change only once a night and are often shared, so steps would hide one another.
    joins: Literal["linear", "step-after"] = "linear" if is_club else "step-after"
    width = 2 if whole.height < 1_500 else 1.2
    lines = line.mark_line(interpolate=joins, strokeWidth=width, invalid="break-paths-filter-domains")
    layers.append(zoomable(lines.encode(x, y, *theme.player_lines(names), order="order:Q")))
    layers.append(line.mark_circle(size=90, opacity=0).encode(x, y, tooltip=[*where, "why:N"]))  # to hover over
    if results.height or away.height:  # this layer also carries the legend for vacations
        marks, size = theme.layer(scene.placed(results)), 110 if results.height <= 100 else 60
        marks = marks.mark_point(filled=True, opacity=1, size=size, stroke="white", strokeWidth=0.6)
        layers.append(marks.encode(x, y, color, shape, tooltip=[*where, alt.Tooltip("what:N", title="what")]))
    if flags.height:
        marks = theme.layer(scene.placed(flags)).mark_point(filled=True, opacity=1, size=220, color=theme.INK)
        owner = [color] if len(names) > 1 else []  # where lines cross, a flag must show whose it is
        tooltip = [*where[:2], alt.Tooltip("what:N", title="finding"), "responsible:N"]
        layers.append(marks.encode(x, y, *owner, shape, tooltip=tooltip))
    whose = f"{names[0]}'s {label.lower()}" if len(names) == 1 else f"{label}s"
    return theme.finished(layers, scene.title(f"{whose} over time", *notes))


def _shape(used: set[str]) -> alt.Shape:
    shapes = {name: shape for name, shape in _SHAPES.items() if name in used}
    key = theme.legend(
        symbolFillColor=theme.INK,
        symbolStrokeWidth=0,
        symbolSize=110,
        symbolOpacity=alt.ExprRef("datum.value === 'vacation' ? 0.2 : 1"),
        rowPadding=6,
        title=" ",  # room for a flag, which stands above its row
        titlePadding=2,
    )
    return alt.Shape("mark:N", scale=theme.scale_of(shapes), legend=key)


def _vacations(scene: Scene, away: pl.DataFrame) -> alt.Chart:
    """A band around the player's own line, so that several players' vacations do not blur into one."""
    top, bottom = ("most", "least") if away["most"].dtype.is_float() else ("least", "most")
    x2, until = scene.position("end"), scene.in_words("end")
    rows = away.select("player", "tick", value=top, bottom=bottom, x2=x2, until=until)
    bands: alt.Chart = theme.layer(scene.placed(rows)).mark_rect(opacity=0.2, yOffset=-9, y2Offset=9, cornerRadius=3)
    return bands.encode(x2="x2", y2="bottom", tooltip=["player:N", alt.Tooltip("when:N", title="away from"), "until:N"])
