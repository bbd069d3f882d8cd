"""Tell open, scheduled and cancelled games apart, and give each the right times."""

import polars as pl

from ladder_audit.log.problems import ROW
from ladder_audit.log.recognize.outcomes.results import set_result
from ladder_audit.log.recognize.sheet_rows import SheetRows
from ladder_audit.log.recognize.sheet_times import DATE_FROM_ABOVE
from ladder_audit.messages import option
from ladder_audit.schemas.models import DRAW, FIRST_WINS, OPEN, PRECISION, TIME, VOID


def mark_unplayed(rows: SheetRows, games: pl.DataFrame, seated: bool) -> pl.DataFrame:
    absent = [name for name in ("started_at", "ended_at") if not rows.has(name)]
    games = games.with_columns(pl.lit(None, TIME).alias(name) for name in absent)
    start, end = pl.col("started_at"), pl.col("ended_at")
    bad = rows.problems.rows("games")
    sound = ~pl.col(ROW).is_in(bad.implode()) if len(bad) else pl.lit(True)
    blank = pl.col("result").is_null() & pl.col("winner").is_null() & sound
    if seated:  # seats give their game's result later
        games = set_result(games, blank & pl.col("player1").is_null() & pl.col("player2").is_null(), FIRST_WINS)
    if rows.options.blank_result == "draw":
        games = set_result(games, blank & (end.is_not_null() | (not rows.has("ended_at"))), DRAW)
    column = next((name for name in ("result", "winner", "score1") if rows.has(name)), "result")
    as_draws = option("blank_result", "draw")
    remedy = (
        "fill it in, write * if the game is open or void if it was called off, or pass "
        + as_draws
        + " if blanks are draws"
    )
    ended_blank = games.filter(blank & start.is_not_null() & end.is_not_null())
    rows.problems.add("games", ended_blank, column, "the game has ended but has no result", remedy, pl.lit(""))
    unplayed = games.select(blank & (start.is_null() | (not rows.has("ended_at")))).to_series()
    message = "no result, so taken as scheduled and left out of the replay. If blanks are draws, pass "
    only_challenged = pl.col("issued_at").is_not_null() & end.is_null() if rows.has("issued_at") else pl.lit(False)
    rows.warn(games.select(pl.lit(unplayed) & ~only_challenged).to_series(), message + as_draws)
    unplayed |= games["_scheduled"]
    not_begun = games.select(only_challenged & start.is_null()).to_series()
    says_open = (games["result"] == OPEN).fill_null(False)
    unplayed |= not_begun & says_open
    is_open = says_open & ~unplayed
    games = set_result(games.drop("_scheduled"), blank, OPEN)
    if rows.has("issued_at") and len(absent) < 2:
        games = _start_at_challenge(rows, games, not_begun & ~unplayed)
    if lone := rows.layout.lone_time:
        undated = games.select(start.is_null() & end.is_null() & sound & ~unplayed).to_series()
        games = _fill_blank_dates(rows, games, lone, undated)
    games = _move_time(games, unplayed, "started_at", "scheduled_at")
    games = _move_time(games, unplayed, "ended_at", "scheduled_at")
    # Some exports give an open game the time of its last move as its end. A lone end stays where it is: it places
    # the game, but is not known to be its start.
    return _move_time(games, is_open & games["started_at"].is_not_null(), "ended_at", "last_contact_at")


def _start_at_challenge(rows: SheetRows, games: pl.DataFrame, undated: pl.Series) -> pl.DataFrame:
    """A row with a result and no date played goes by its challenge's last date. When it ended is not known."""
    if not undated.any():
        return games
    rows.warn(undated & games["result"].ne_missing(VOID), "no date played, so the game is placed at its challenge")
    is_answered = pl.coalesce("^responded_at$", pl.lit(None, TIME)).is_not_null()
    for suffix, dtype in (("", TIME), ("_precision", PRECISION)):
        answered, issued, start = (
            pl.coalesce(f"^{name}{suffix}$", pl.lit(None, dtype))
            for name in ("responded_at", "issued_at", "started_at")
        )
        last = pl.when(is_answered).then(answered).otherwise(issued)
        games = games.with_columns(pl.when(undated).then(last).otherwise(start).alias(f"started_at{suffix}"))
    return games


def _fill_blank_dates(rows: SheetRows, games: pl.DataFrame, name: str, blank: pl.Series) -> pl.DataFrame:
    if not games[name].count() or not blank.any():
        return games
    rows.warn(blank, DATE_FROM_ABOVE)
    time, rough = pl.col(name), f"{name}_precision"
    precision = pl.col(rough) if rough in games.columns else pl.lit(None, PRECISION)
    known = pl.when(time.is_not_null()).then(precision.fill_null(pl.lit("day", PRECISION)))
    return games.with_columns(
        pl.when(blank).then(time.forward_fill().backward_fill()).otherwise(time).alias(name),
        pl.when(blank).then(known.forward_fill().backward_fill()).otherwise(precision).alias(rough),
    )


def _move_time(games: pl.DataFrame, where: pl.Series, source: str, target: str) -> pl.DataFrame:
    moving = where & games[source].is_not_null()
    if not moving.any():
        return games
    for suffix in ("", "_precision"):
        if source + suffix in games.columns:
            kept = [target + suffix] if target + suffix in games.columns else []
            games = games.with_columns(
                pl.coalesce(*kept, pl.when(moving).then(source + suffix)).alias(target + suffix),
                pl.when(~moving).then(source + suffix).alias(source + suffix),
            )
    return games
