"""Warn about sheets that can be read, but that may mean something else."""

import re

import polars as pl

from ladder_audit.log.options import pair_option
from ladder_audit.log.recognize import cells
from ladder_audit.log.recognize.columns import is_mirrored
from ladder_audit.log.recognize.sheet_rows import MOST_TYPED, SheetRows
from ladder_audit.log.recognize.vocabulary import squeeze
from ladder_audit.schemas.models import FIRST_WINS, REVERSED

_SAYS_DRAW = (
    r"(?i)^\W*(draw|drawn|tie|tied|remis|stalemate|½\W*½|1/2\W*1/2|0?[.,]5\W+0?[.,]5)\W*($|(by|agreed|after)\b)"
)
_DISCARDED = re.compile("(is)?(deleted|removed|void|voided|cancell?ed|annulled|undone)(at)?")


def warn_about_games(rows: SheetRows, games: pl.DataFrame) -> None:
    if rows.layout.sides is None:
        return
    for header in (name for name in rows.sheet.cells.columns if name not in rows.layout.used()):
        if _DISCARDED.fullmatch(squeeze(header)):
            flags = cells.without_blanks(rows.sheet.cells[header])
            marked = flags.is_not_null() & cells.parse_booleans(flags).values.ne_missing(False)
            rows.warn(marked, f"marked in {header!r}, but counted. Delete the row, or write void as its result")
    if rows.layout.winner_first:
        _warn_of_hidden_draws(rows, games)
    elif not rows.has("winner"):
        _warn_of_other_side(rows, rows.layout.sides[0])
    if rows.layout.sides[0] == "player" and not rows.has("game_id"):
        _warn_of_both_sides(rows, games)


def warn_of_swapped_dates(rows: SheetRows, games: pl.DataFrame) -> None:
    """A spreadsheet reads 01/05 in its own locale's order wherever it can, so single rows end up months away."""
    name = rows.layout.lone_time or "ended_at"
    if games.height > MOST_TYPED or name not in games.columns:
        return
    day = pl.col(name).dt.convert_time_zone(rows.options.tz).dt.date()
    ends = day.shift(1), day.shift(-1)
    earliest, latest = pl.min_horizontal(ends), pl.max_horizontal(ends)
    swapped = pl.date(day.dt.year(), day.dt.day().clip(1, 12), day.dt.month())
    stray = (day.dt.day() <= 12) & ~day.is_between(earliest, latest) & swapped.is_between(earliest, latest)
    steps = day.diff().dt.total_days()
    in_order = pl.min_horizontal((steps < 0).mean(), (steps > 0).mean()) < 0.1
    found = games.select((stray & in_order & (latest - earliest).dt.total_days().lt(31)).fill_null(False)).to_series()
    rows.warn(found, "this date is out of sequence, and would fit with day and month swapped; check it")


def _warn_of_hidden_draws(rows: SheetRows, games: pl.DataFrame) -> None:
    """Columns for winner and loser leave no place for a draw, so keepers note it in another."""
    sides = {rows.layout.columns[name] for name in ("player1", "player2", "result", "draw", "status") if rows.has(name)}
    for column in rows.sheet.cells.drop(sides):
        if column.dtype == pl.String:
            noted = column.str.contains(_SAYS_DRAW) & (games["result"] == FIRST_WINS)
            advice = "To count it as a draw, pass " + pair_option("map", {"result": column.name})
            rows.warn(noted, f"{column.name!r} says draw, but the winner named is taken to have won. " + advice)


def _warn_of_other_side(rows: SheetRows, first_side: str) -> None:
    """A result is read from the first side, which the keeper may not have put first."""
    layout, sheet = rows.layout, rows.sheet
    header = layout.columns.get("result") or layout.columns["score1"]
    if {"player1", "player2"} & rows.options.map_for("games").keys():
        return
    others = {squeeze(name) for name in sheet.cells.columns}
    by_color = False
    if rows.has("result"):
        chess_like = cells.as_text(rows.raw("result").head(200)).str.contains(r"^\s*(1\W+0|0\W+1)\s*$").any()
        by_color = first_side == "player" and chess_like and bool(others & {"color", "colour", "playedas"})
        by_color |= first_side == "white" and rows.has("challenger") and not chess_like
    unnamed = rows.has("result") or squeeze(header)[-1:] in ("1", "a")
    turned = first_side not in ("player1", "white") and unnamed and is_mirrored(layout, sheet.cells)
    if by_color or turned:
        first, second = layout.columns["player1"], layout.columns["player2"]
        advice = "If it is not, give a winner column"
        if turned:
            advice += ", or pass " + pair_option("map", {"player1": second, "player2": first})
        rows.warn_of_file(f"{header!r} is read from the side of {first!r}. " + advice)


def _warn_of_both_sides(rows: SheetRows, games: pl.DataFrame) -> None:
    """A sheet of `player` and `opponent` often has a row for each player of a game."""
    times = [name for name in ("started_at", "ended_at") if name in games.columns]
    listed = games.select(*times, "player1", "player2", "result")
    opposite = pl.col("result").replace(REVERSED)
    turned = games.select(*times, player1="player2", player2="player1", result=opposite)
    if 0 < games.height * 0.9 <= listed.join(turned, on=listed.columns, how="semi").height:
        rows.warn_of_file(
            "each game seems to be listed once for each player, and so counts twice. "
            "Give the two rows one game_id, or keep only one of them"
        )
