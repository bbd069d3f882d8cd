"""The defenses chart: a player's defenses at each midnight, against the quota."""

from datetime import timedelta

import altair as alt
import polars as pl

from ladder_audit import text
from ladder_audit.engine.ticks import microseconds
from ladder_audit.errors import LadderError
from ladder_audit.investigate.sources import Source, ladder_frame
from ladder_audit.log.recognize.times import Moment, start_of_day
from ladder_audit.present.charts import theme
from ladder_audit.present.charts.scene import NothingToDrawError, Scene, span_of, zoomable
from ladder_audit.schemas.models import MORE_THAN_TWO, TIME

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
    rows = _nights(scene, names[0]).filter(scene.in_period)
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


def _nights(scene: Scene, player: str) -> pl.DataFrame:
    """Each midnight that found the player on the ladder. The replay records only those with too few defenses, and
    its figures stand for these; the rest are worked out again from the ledger."""
    history, settings = scene.history, scene.settings
    opened = span_of(history, [scene.number])[0]
    clock = ladder_frame(history, [scene.number]).select(history.of_ladder("now_tick")).item()
    days = pl.Series([opened, scene.last], dtype=TIME).dt.convert_time_zone(scene.zone).dt.date()
    rows = pl.select(tick=start_of_day(pl.date_range(days[0], days[1]), scene.zone).to_physical().unique().sort())
    # Of all that happens at midnight, only removals for inactivity come before the check.
    seen = (pl.col("tick") + (pl.col("cause") != "inactivity")).cum_max().alias("seen")
    change = pl.col("from_rung").is_null().cast(pl.Int64) - pl.col("to_rung").is_null().cast(pl.Int64)
    sizes = history.view("ledger").filter(scene.on_ladder).select(seen, size=change.cum_sum()).collect()
    rungs = history.follow([player], scene.ladder, "rung").select(seen, "rung")
    rows = rows.filter(pl.col("tick") > opened, pl.col("tick") <= clock)
    for known in (rungs, sizes, _fewest_opponents(scene)):
        rows = rows.join_asof(known, left_on="tick", right_on="seen").drop("seen")

    on_top = (pl.col("rung") <= settings.defense_top).fill_null(False)
    streak = pl.int_range(1, pl.len() + 1).over(on_top.rle_id())
    each = pl.lit(settings.opponents_per_game) if settings.opponents_per_game else pl.col("opponents").fill_null(1)
    reach = pl.min_horizontal(settings.defense_farthest, pl.col("size") - pl.col("rung")) - settings.defense_nearest + 1
    quota = pl.min_horizontal(each.cast(pl.Int64) * (settings.defenses or 0), reach).clip(lower_bound=0)
    rows = rows.with_columns(quota=pl.when(on_top & (streak > settings.defense_grace)).then(quota)).drop_nulls("rung")
    judged = history.view("delinquencies").collect().filter(scene.on_ladder, pl.col("player") == player)
    judged = judged.select(tick=pl.col("at").to_physical(), had="defenses", owed="quota")
    for known in (_defended(scene, player, rows), judged):
        rows = rows.join(known, on="tick", how="left", maintain_order="left")
    met, short, free = map(pl.lit, _STATES)
    state = pl.when(pl.col("had").is_not_null()).then(short).when(pl.col("quota").is_null()).then(free).otherwise(met)
    defenses = pl.coalesce("had", "defenses", 0).cast(pl.Int64)
    return rows.select("tick", "rung", defenses=defenses, quota=pl.coalesce("owed", "quota"), state=state)


def _fewest_opponents(scene: Scene) -> pl.DataFrame:
    """The replay takes the smallest game so far as the ladder's number of opponents."""
    if scene.history.log.has(MORE_THAN_TWO):
        seats = scene.scored_seats.select("end_step", opponents=pl.len().over("game") - pl.len().over("game", "team"))
    else:
        seats = scene.scored_seats.select(pl.col("end_step").min(), opponents=1).drop_nulls()
    rows = seats.sort("end_step").collect()
    return rows.select(seen=scene.ticks_of(rows["end_step"]) + 1, opponents=pl.col("opponents").cum_min())


def _defended(scene: Scene, player: str, midnights: pl.DataFrame) -> pl.DataFrame:
    settings, seats = scene.settings, scene.history.view("seats")
    own = scene.scored_seats.filter(player=player)
    others = seats.select("game", opponent="player", opponent_team="team", opponent_rung="rung_start")
    gap = pl.col("opponent_rung") - pl.col("rung_start")
    in_reach = gap.is_between(settings.defense_nearest, settings.defense_farthest)
    met = own.select("game", "team", "rung_start", "end_step").join(others, on="game")
    games = met.filter(pl.col("team") != pl.col("opponent_team"), in_reach).collect()
    ended, ticks = scene.ticks_of(games["end_step"]), midnights["tick"]
    # Each game is a defense at every midnight after its end, until it leaves the window.
    first, stop = (ticks.search_sorted(at, "right") for at in (ended, ended + microseconds(settings.defense_window)))
    nights = games.select("opponent", night=pl.int_ranges(first, stop)).explode("night").drop_nulls("night")
    count = pl.col("opponent").n_unique() if settings.defense_counts == "opponents" else pl.len()
    return nights.group_by("night").agg(defenses=count).select("defenses", tick=pl.lit(ticks).gather("night"))
