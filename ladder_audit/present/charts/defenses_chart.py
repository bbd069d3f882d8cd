"""The defenses chart: a player's defenses at each midnight, against the quota."""

from datetime import timedelta

import altair as alt
import polars as pl

from ladder_audit import text
from ladder_audit.errors import LadderError
from ladder_audit.investigate.explaining.midnights import midnights
from ladder_audit.investigate.sources import Source
from ladder_audit.log.moments import Moment
from ladder_audit.present.charts import theme
from ladder_audit.present.charts.scene import NothingToDrawError, Scene, zoomable

_STATES = {"quota met": theme.BLUE, "too few": theme.VERMILION, "not required": theme.FAINT}
_MOST_BARS = 720


def defenses(
    source: Source,
    player: str | None = None,
    *,
    ladder: str | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
) -> alt.LayerChart:
    """One player's defenses in the window before each midnight, against the quota that night.

    Args:
        source: A history, or an audit.
        player: Whom to draw. By default, whoever fell short most often, or else the leader.
        ladder, since, until: As for `trajectory`.

    Returns:
        An Altair chart.

    Example:
        >>> history = la.replay(la.sample("yahoo"), "yahoo")
        >>> la.charts.defenses(history).title.text
        "...'s defenses in the past 7 days"
    """
    if player is not None and not isinstance(player, str):
        raise LadderError("defenses are drawn for one player, since each has their own quota. Give one name.")
    scene = Scene.of(source, player, ladder, since, until)
    if not scene.settings.defenses or not scene.timed:
        raise NothingToDrawError(
            f"there are no defenses to draw: {scene.history.rules.name} asks for none, or the games have no times. "
            "Use yahoo, or set defenses."
        )
    names = scene.players or _most_delinquent(scene) or scene.leaders()
    if not names:
        raise NothingToDrawError("nobody was on the ladder then, so there is nothing to draw.")
    met, too_few, free = map(pl.lit, _STATES)
    state = pl.when("short").then(too_few).when(pl.col("quota").is_null()).then(free).otherwise(met)
    rows = (
        midnights(scene.history, scene.number, names[0]).filter(scene.in_period).with_columns(state=state).drop("short")
    )
    short, required = (rows["state"] == "too few").sum(), rows["quota"].count()
    notes = [f"Too few at {short:,} of the {text.count(required, 'midnight')} with a quota."]
    days = max(-(-rows.height // _MOST_BARS), 1)
    if days > 1:
        margin = (pl.col("defenses") - pl.col("quota")).fill_null(10**9)
        rows = rows.filter((margin.rank("ordinal") == 1).over(pl.int_range(pl.len()) // days))
        notes.append(f"Each bar is the worst night of {days}.")
    window = text.duration(scene.settings.defense_window)
    heading = scene.title(f"{names[0]}'s defenses in the past {window}", *notes, scene.unproved())
    if rows.is_empty():
        return theme.message("This player was not on the ladder at any midnight then.", heading)

    half = timedelta(days=days) / timedelta(milliseconds=1) * (0.42 if rows.height < 200 else 0.5)
    rows = scene.placed(rows).with_columns(x=pl.col("x") - half, x2=pl.col("x") + half, line=pl.lit("quota"))
    highest = rows.select(pl.max_horizontal(pl.col("defenses", "quota").max(), 1)).item()
    unit = "Different opponents" if scene.settings.defense_counts == "opponents" else "Defenses"
    scale = alt.Scale(domain=[-highest / 50, highest + 1], nice=False)
    axis = theme.axis(format="d", tickMinStep=1, tickCount=min(highest + 1, 8))
    y = alt.Y("defenses:Q", title=unit, scale=scale, axis=axis)
    states = alt.Color("state:N", scale=theme.scale_of(_STATES), legend=theme.legend())
    base = theme.layer(rows).encode(scene.x(spans=True))
    tooltip = [alt.Tooltip("when:N", title="midnight"), "rung:Q", "defenses:Q", "quota:N", "state:N"]
    dashes = alt.StrokeDash("line:N", scale=alt.Scale(range=[[1, 0]]), legend=theme.legend(symbolStrokeColor=theme.INK))
    # Bars start just below zero, so that a night with no defense shows its color too.
    bars = base.mark_rect(y2Offset=4).encode(y, states, x2="x2", y2=alt.datum(0), tooltip=tooltip)
    quotas = base.transform_filter("isValid(datum.quota)").mark_rule(color=theme.INK, strokeWidth=2)
    return theme.finished([zoomable(bars), quotas.encode(dashes, x2="x2", y="quota:Q")], heading, 260)


def _most_delinquent(scene: Scene) -> list[str]:
    found = scene.history.view("delinquencies").collect().with_columns(tick=pl.col("at").to_physical())
    counts = found.filter(scene.on_ladder, scene.in_period).group_by(pl.col("player").cast(pl.String)).len()
    return counts.sort("len", "player", descending=[True, False])["player"].head(1).to_list()
