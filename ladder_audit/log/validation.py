"""Check tables against the Pandera models, and against each other. Each failure is recorded with its row."""

from datetime import timedelta

import pandera.polars as pa
import polars as pl
from pandera.config import ValidationDepth, config_context
from pandera.errors import SchemaError, SchemaErrorReason, SchemaErrors

from ladder_audit.log.identity.game_ids import OCCURRENCE, with_game
from ladder_audit.log.problems import PART, Problems
from ladder_audit.messages import option
from ladder_audit.schemas import models
from ladder_audit.schemas.models import Tables

_SLICE = 1_000_000  # Pandera's memory grows with the number of failures in one call
_MANY = 10_000
_FAR = timedelta(days=120)
EDGE = 200  # games at each end of a log, which show whether its first or last date is far from the rest


def validate(table: str, frame: pl.DataFrame, problems: Problems) -> None:
    """The frame must be eager: Pandera checks no data in a LazyFrame."""
    if len(problems.rows(table)) > _MANY:
        frame = problems.without_bad_rows(table, frame)
    schema = models.row_schema(table)
    # Names are held as an Enum of the log's own values. Their numbers check the same, and much faster.
    coded = [name for name, holds in models.fields(table).items() if holds in ("player", "ladder")]
    own = [name for name in frame.columns if name in schema.columns]
    for rows in frame.iter_slices(_SLICE):
        checked = rows.select(*(pl.col(name).to_physical() if name in coded else name for name in own))
        try:
            # Whatever Pandera's environment variables say.
            with config_context(validation_enabled=True, validation_depth=ValidationDepth.SCHEMA_AND_DATA):
                schema.validate(checked, lazy=True)
        except SchemaErrors as errors:
            for error in errors.schema_errors:
                if not isinstance(error.check_output, pl.DataFrame):
                    raise
                problems.add(table, rows.filter(~error.check_output.to_series()), error.schema.name, *_explain(error))


def _explain(error: SchemaError) -> tuple[str, str]:
    if error.reason_code == SchemaErrorReason.SERIES_CONTAINS_NULLS:
        return "this is blank but required", "fill it in"
    check: pa.Check = error.check
    limits = check.statistics or {}
    if check.name == "isin":
        return "not a known value", f"use one of {', '.join(limits['allowed_values'])}"
    if check.name == "greater_than_or_equal_to":
        return "too small", f"use {limits['min_value']} or more"
    return str(check.error), str(check.description)


def check_times_given(tables: Tables, problems: Problems) -> None:
    """Rows can be put in order if all have a time, or none has."""
    games, unplaced = tables["games"], "the games have no times to place this among"
    if games["started_at"].count() or games["ended_at"].count():
        untimed = games.filter(models.lacks_a_time(pl.col("started_at"), pl.col("ended_at")))
        problems.add("games", untimed, "ended_at", *models.UNTIMED)
        return
    if "penalty" in tables.get("rulings", ()) and games.height:
        moving = tables["rulings"].filter(pl.col("penalty").str.contains(models.OF_A_PLAYER))
        problems.add("rulings", moving, "penalty", unplaced, "give the games a date")
    if "events" in tables and games.height:
        events = tables["events"].filter(pl.col("kind").is_in(["join", "leave", "move_to"]))
        if not all("seq" in frame.columns and not frame["seq"].null_count() for frame in (games, events)):
            remedy = "give the games a time, or give games and events a seq"
            problems.add("events", events, "at", unplaced, remedy)


def check_references(tables: Tables, problems: Problems, stored_parts: list[int]) -> None:
    """Each `game_id` outside `games` must mean exactly one game."""
    games = tables["games"]
    for table in ("seats", "moves", "corrections", "rulings", "challenges"):
        if table not in tables or "game_id" not in tables[table].columns:
            continue
        rows = with_game(tables[table].select(pl.col("^(_.*|source_.*|game_id|ladder|player)$")), games)
        rows = rows.drop_nulls("game_id")
        problem = "games on several ladders have this id"
        problems.add(table, rows.filter(pl.col("matches") > 1), "game_id", problem, "add a ladder column")
        orphans = rows.filter(pl.col("matches") == 0)
        if table == "moves":
            problems.warn_about(orphans, "no game has this id, so these moves are not judged")
            if "seats" not in tables:
                seats = (pl.lit(games[seat]).gather("game") for seat in models.SEATS if seat in games.columns)
                strangers = rows.filter(pl.col("matches") == 1).filter(pl.col("player").ne_missing(s) for s in seats)
                problems.add(table, strangers, "player", "this player is not in the game", "correct the name or the id")
        elif table != "challenges":
            if table != "seats":  # a stored correction's game may since have been replaced
                is_stored = pl.col(PART).is_in(stored_parts)
                problems.warn_about(orphans.filter(is_stored), "no game has this id any more, so this corrects nothing")
                orphans = orphans.remove(is_stored)
            remedy = "correct the id, or add the game"
            if OCCURRENCE in games.columns:
                remedy += "; generated ids change with " + option("tz")
            problems.add(table, orphans, "game_id", "no game has this id", remedy)


def warn_of_far_dates(tables: Tables, problems: Problems) -> None:
    """A mistyped year runs the ladder's clock for months with nobody playing."""
    for table, column in (("games", "started_at"), ("games", "ended_at"), ("events", "at")):
        if table not in tables:
            continue
        frame = tables[table]
        others = [tables["games"]["ended_at"]] if table == "events" else []
        times = pl.concat([frame[column], *others]).drop_nulls()
        for edge in (times.top_k(EDGE).sort(descending=True), times.bottom_k(EDGE).sort()):
            gaps = edge.diff().abs().drop_nulls()
            widest = gaps.head(2).arg_max()
            if widest is None or len(gaps) < widest + 3:
                continue
            if gaps[widest] > max(_FAR, 3 * gaps.slice(widest + 1).sort()[-2:][0]):
                far = frame.filter(pl.col(column).is_in(edge.head(widest + 1).implode()))
                message = f"{edge[0]:%Y-%m-%d} is far from all other dates ({gaps[widest].days:,} days); check its year"
                problems.warn_about(far, message)
