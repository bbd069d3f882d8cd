"""Players' rungs or ratings over a period, and what happened along them, as rows to draw."""

import polars as pl

from ladder_audit.checks.vacations import absence
from ladder_audit.engine.history import with_notes
from ladder_audit.investigate.sources import applies_to, tick_of_step
from ladder_audit.log.identity.game_ids import OCCURRENCE
from ladder_audit.present.charts.scene import NothingToDrawError, Scene, thinned

PASSED = "passed by another"
_CAUSES = {
    "opening": "opening order",
    "join": "joined",
    "entry": "entered",
    "admin": "moved by an admin",
    "ruling": "moved by a ruling",
    "leave": "left",
    "inactivity": "removed for inactivity",
    "demotion": "demoted for too few defenses",
    "idle": "dropped for idleness",
    "vacation": "removed for too much vacation",
    "published": "set from the published table",
    "night": "after the club night",
}


def path(scene: Scene, players: list[str], measure: str) -> pl.DataFrame:
    """Each change of `value` and `why`, from the start of the period to its end. Blank is off the ladder."""
    rows = scene.history.follow(players, scene.ladder, "rating" if measure == "rating" else None)
    note = pl.coalesce("^note$", pl.lit(None, pl.String))
    rows = with_notes(scene.history, rows, "by")
    rows = rows.select("player", "tick", "cause", "by", "game_id", note=note, value=pl.col(measure))
    if scene.settings.ranked_by == "points" and scene.timed:
        rows = _at_the_night(scene, rows)

    def held(known: pl.DataFrame, tick: int) -> pl.DataFrame:
        latest = known.unique("player", keep="last", maintain_order=True).drop_nulls("value")
        return latest.select("player", "value", tick=pl.lit(tick, pl.Int64))

    before, within = rows.filter(pl.col("tick") < scene.first), rows.filter(scene.in_period)
    ends = held(rows.filter(pl.col("tick") <= scene.last), scene.last)
    rows = pl.concat([held(before, scene.first), within, ends], how="diagonal")
    if not rows["value"].count():
        raise NothingToDrawError("there is nothing to draw: none of these players was on the ladder then. Name others.")
    return rows


def _at_the_night(scene: Scene, rows: pl.DataFrame) -> pl.DataFrame:
    """A night's ranks are settled by league games later that week, but belong where its own games ended."""
    games = scene.history.view("games").filter(scene.on_ladder)
    ends = games.select(end=pl.col("end").to_physical()).drop_nulls().sort("end").collect()
    rows = rows.sort("tick", maintain_order=True).join_asof(ends, left_on="tick", right_on="end")
    return rows.with_columns(tick=pl.coalesce("end", "tick")).drop("end")


def line(scene: Scene, rows: pl.DataFrame) -> pl.DataFrame:
    """A path cut down to what can be seen. It runs up to the moment of leaving, and breaks there."""
    rows = rows.with_row_index("order").with_columns(pl.col("order") * 2 + 1)
    before = rows.with_columns(pl.col("value").shift().over("player"), pl.col("order") - 1)
    leaving = before.filter(rows["value"].is_null()).drop_nulls("value")
    rows = thinned(pl.concat([rows, leaving]).sort("order"), "value")
    cause = pl.concat_str(pl.col("cause").replace(_CAUSES), "note", separator=": ", ignore_nulls=True)
    own = pl.col("by").is_null() | (pl.col("by") == pl.col("player"))
    why = pl.when(own).then(cause).otherwise(pl.format("shifted by {} ({})", "by", cause))
    return rows.select("player", "tick", "value", "order", why=_in_game(scene, rows, why))


def _in_game(scene: Scene, rows: pl.DataFrame, words: pl.Expr) -> pl.Expr:
    """Words with their row's `game_id`, unless that was generated and so is in nobody's file."""
    games, game_id = scene.history.log.games, pl.col("game_id")
    if OCCURRENCE in games.columns:
        drawn = game_id.is_in(rows["game_id"].drop_nulls().implode())
        generated = games.lazy().filter(drawn, pl.col(OCCURRENCE).is_not_null()).select(game_id).collect().to_series()
        game_id = pl.when(~game_id.is_in(generated.implode())).then(game_id)
    return pl.concat_str(words, pl.format("game {}", game_id), separator=", ", ignore_nulls=True)


def along(scene: Scene, rows: pl.DataFrame, whole: pl.DataFrame) -> pl.DataFrame:
    """Rows with the last `value` that their player had by their `tick`; in a club, that at the night's end."""
    ahead = scene.settings.ranked_by == "points"
    values = whole.select("player", "tick", "value").drop_nulls("value").sort("tick", maintain_order=True)
    rows = rows.sort("tick", maintain_order=True)
    earlier, later = (
        rows.join_asof(values, on="tick", by="player", strategy=strategy, check_sortedness=False)["value"]
        for strategy in ("backward", "forward")
    )
    return rows.with_columns(value=later.fill_null(earlier) if ahead else earlier.fill_null(later)).drop_nulls("value")


def results(scene: Scene, players: list[str]) -> pl.DataFrame:
    """The players' counted games that ended in the period."""
    own = scene.scored_seats.filter(pl.col("player").is_in(players))
    rows = own.select("player", "game", "team", "score", "end_step").collect()
    return (
        rows.with_columns(tick=tick_of_step(scene.history, pl.col("end_step"))).filter(scene.in_period).sort("end_step")
    )


def result_marks(scene: Scene, rows: pl.DataFrame, whole: pl.DataFrame) -> pl.DataFrame:
    seated = scene.history.seats_of(rows["game"].unique().sort()).select("game", other="player", side="team")
    against = pl.col("other").filter(pl.col("side") != pl.col("team")).cast(pl.String).str.join(", ")
    rows = rows.join(seated, on="game", maintain_order="left_right").with_columns(pl.col("player").cast(pl.String))
    rows = rows.group_by("player", "game", "score", "tick", maintain_order=True).agg(against=against)
    outcome = pl.col("score").replace_strict({1.0: "win", 0.5: "draw", 0.0: "loss"}, return_dtype=pl.String)
    rows = scene.history.lookup(rows, "game_id").with_columns(mark=outcome)
    # Under bare dates several games share a tick, so a game that moved its player is put where it left them.
    moved = whole.drop_nulls(["game_id", "value"]).unique(["player", "game_id"], keep="last")
    moved = moved.select("player", "game_id", after="value")
    rows = along(scene, rows, whole).join(moved, on=["player", "game_id"], how="left", maintain_order="left")
    what = _in_game(scene, rows, pl.format("{} against {}", "mark", "against"))
    return rows.select("player", "tick", "mark", value=pl.coalesce("after", "value"), what=what)


def pass_marks(scene: Scene, played: pl.DataFrame, whole: pl.DataFrame) -> pl.DataFrame:
    """Drops that came from someone else moving past, in no game of the player's own."""
    own = scene.history.lookup(played, "game_id").select(pl.col("player").cast(pl.String), "game_id")
    rows = whole.filter(pl.col("value").diff().over("player") > 0, pl.col("by") != pl.col("player"))
    rows = rows.join(own, on=["player", "game_id"], how="anti", maintain_order="left")
    what = _in_game(scene, rows, pl.format("passed by {} ({})", "by", pl.col("cause").replace(_CAUSES)))
    return rows.select("player", "tick", mark=pl.lit(PASSED), value="value", what=what)


def finding_marks(scene: Scene, findings: pl.DataFrame, whole: pl.DataFrame) -> pl.DataFrame:
    """A finding is flagged on the line of the player whom it is about, never on an opponent's."""
    rows = findings.filter(applies_to(scene.ladder)).select(
        "responsible",
        player=pl.col("players").list.first(),
        tick=pl.col("at").to_physical(),
        mark="severity",
        what=pl.format("{} ({}): {}", "check", "severity", "message"),
    )
    rows = rows.filter(scene.in_period, pl.col("player").is_in(whole["player"].unique().implode()))
    return along(scene, rows, whole)


def vacation_spans(scene: Scene, whole: pl.DataFrame) -> pl.DataFrame:
    """Each vacation in the period, with the `least` and `most` that its player's line reached meanwhile."""
    away = absence.as_logged(scene.history).filter(scene.on_ladder)
    away = away.select(
        pl.col("player").cast(pl.String),
        tick=pl.col("start").to_physical().clip(lower_bound=scene.first),
        end=pl.col("end").to_physical().clip(upper_bound=scene.last),
    ).filter(pl.col("tick") < pl.col("end"), pl.col("player").is_in(whole["player"].unique().implode()))
    points, spans = whole.select("player", "value", at="tick").sort("at"), away.sort("tick")
    during = points.join_asof(spans, left_on="at", right_on="tick", by="player", check_sortedness=False)
    rows = pl.concat([along(scene, away, whole), during.filter(pl.col("at") <= pl.col("end"))], how="diagonal")
    return rows.group_by("player", "tick", "end", maintain_order=True).agg(least=pl.min("value"), most=pl.max("value"))
