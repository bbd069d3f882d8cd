"""Tell open, scheduled and cancelled games apart, and give each the right times."""

import polars as pl

from ladder_audit.log.problems import ROW
from ladder_audit.log.recognize import cells
from ladder_audit.log.recognize.results import result
from ladder_audit.log.recognize.sheet_rows import SheetRows
from ladder_audit.log.recognize.sheet_times import DATE_FROM_ABOVE
from ladder_audit.log.recognize.vocabulary import DRAW_WORDS, OPEN_WORDS, UNPLAYED_WORDS, VOID_WORDS, squeeze
from ladder_audit.messages import option
from ladder_audit.schemas.models import DRAW, FIRST_WINS, OPEN, PRECISION, TIME, VOID

_SCHEDULED = "scheduled"
_STATUSES = dict.fromkeys(UNPLAYED_WORDS, _SCHEDULED) | dict.fromkeys(OPEN_WORDS, OPEN)
_STATUSES |= dict.fromkeys(VOID_WORDS, VOID) | dict.fromkeys(DRAW_WORDS - {"d", "t"}, DRAW)


def mark_unplayed(rows: SheetRows, games: pl.DataFrame, seated: bool) -> pl.DataFrame:
    absent = [name for name in ("started_at", "ended_at") if not rows.has(name)]
    games = _apply_status(rows, games.with_columns(pl.lit(None, TIME).alias(name) for name in absent))
    start, end = pl.col("started_at"), pl.col("ended_at")
    bad = rows.problems.rows("games")
    sound = ~pl.col(ROW).is_in(bad.implode()) if len(bad) else pl.lit(True)
    blank = pl.col("result").is_null() & pl.col("winner").is_null() & sound
    if seated:  # seats give their game's result later
        games = _set_result(games, blank & pl.col("player1").is_null() & pl.col("player2").is_null(), FIRST_WINS)
    if rows.options.blank_result == "draw":
        games = _set_result(games, blank & (end.is_not_null() | (not rows.has("ended_at"))), DRAW)
    column = next((name for name in ("result", "winner", "score1") if rows.has(name)), "result")
    as_draws = option("blank_result", "draw")
    remedy = "fill it in, write * if the game is open, or pass " + as_draws + " if blanks are draws"
    ended_blank = games.filter(blank & start.is_not_null() & end.is_not_null())
    rows.problems.add("games", ended_blank, column, "the game has ended but has no result", remedy, pl.lit(""))
    unplayed = games.select(blank & start.is_null()).to_series()
    message = "no result, so taken as scheduled and left out of the replay. If blanks are draws, pass "
    rows.warn(unplayed, message + as_draws)
    unplayed |= games["_scheduled"]
    is_open = (games["result"] == OPEN).fill_null(False) & ~unplayed
    games = _set_result(games.drop("_scheduled"), blank, OPEN)
    if absent == ["started_at"]:
        games = _fill_blank_dates(rows, games, games.select(end.is_null() & sound & ~unplayed).to_series())
    games = _move_time(games, unplayed, "started_at", "scheduled_at")
    games = _move_time(games, unplayed, "ended_at", "scheduled_at")
    # Some exports give an open game the time of its last move as its end. A lone time stays where it is: it places
    # the game, but is not known to be its start.
    return _move_time(games, is_open & games["started_at"].is_not_null(), "ended_at", "last_contact_at")


def _set_result(games: pl.DataFrame, where: pl.Expr | pl.Series, value: str) -> pl.DataFrame:
    return games.with_columns(result=pl.when(where).then(result(value)).otherwise("result"))


def _apply_status(rows: SheetRows, games: pl.DataFrame) -> pl.DataFrame:
    """Servers give games that are not over a score of 0-0, or the score so far, and say so in another column."""
    games = games.with_columns(_scheduled=False)
    if rows.has("termination"):
        drawn = _statuses(rows, "termination") == DRAW
        games = _set_result(games, drawn & games["result"].is_null() & games["winner"].is_null(), DRAW)
    if not rows.has("status"):
        return games
    status = _statuses(rows, "status")
    can_state = rows.has("result") or rows.has("winner")  # scores alone decide nothing
    stated = (games["winner"].is_not_null() | games["result"].is_not_null()) & can_state
    header = rows.layout.columns["status"]
    decided = ~games["result"].is_in([OPEN, VOID]) | games["winner"].is_not_null()
    contradicted = stated & decided & status.is_in([_SCHEDULED, OPEN])
    rows.warn(contradicted, f"{header!r} says that the game is not over, but its result is used")
    rows.warn((status == VOID) & decided, f"{header!r} says that the game was cancelled, so it is void")
    games = _set_result(games, (status == DRAW) & ~stated, DRAW)
    games = _set_result(games, status.is_in([_SCHEDULED, OPEN]) & ~stated, OPEN)
    games = _set_result(games, status == VOID, VOID)
    return games.with_columns(
        _scheduled=((status == _SCHEDULED) & (games["result"] == OPEN)).fill_null(False),
        winner=pl.when(status.ne_missing(VOID)).then("winner"),
    )


def _statuses(rows: SheetRows, name: str) -> pl.Series:
    return cells.by_distinct(cells.as_text(rows.raw(name)), lambda cell: _STATUSES.get(squeeze(cell)), pl.String())


def _fill_blank_dates(rows: SheetRows, games: pl.DataFrame, blank: pl.Series) -> pl.DataFrame:
    if not games["ended_at"].count() or not blank.any():
        return games
    rows.warn(blank, DATE_FROM_ABOVE)
    end = pl.col("ended_at")
    precision = pl.col("ended_at_precision") if "ended_at_precision" in games.columns else pl.lit(None, PRECISION)
    known = pl.when(end.is_not_null()).then(precision.fill_null(pl.lit("day", PRECISION)))
    return games.with_columns(
        ended_at=pl.when(blank).then(end.forward_fill().backward_fill()).otherwise(end),
        ended_at_precision=pl.when(blank).then(known.forward_fill().backward_fill()).otherwise(precision),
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
