"""Split a sheet with a row for each player of a game into the games and their seats."""

from dataclasses import replace

import polars as pl

from ladder_audit import text
from ladder_audit.errors import LadderError
from ladder_audit.log.options import ReadOptions
from ladder_audit.log.read.sheet import Sheet
from ladder_audit.log.recognize import cells
from ladder_audit.log.recognize.header_row import lay_out, mentions
from ladder_audit.log.recognize.headers import SAMPLE_ROWS
from ladder_audit.log.recognize.synonyms import SYNONYMS


def split(sheet: Sheet, options: ReadOptions) -> list[tuple[str, Sheet]] | None:
    """None unless it has a game, a player and a place on each row, and cannot be read as games."""
    if not (options.map_for("seats") or mentions(sheet, SYNONYMS["seats"]["place"])) or _is_games(sheet, options):
        return None
    try:
        seats, layout = lay_out("seats", sheet, options)
    except LadderError:
        return None
    own = [header for name, header in layout.columns.items() if name not in ("game_id", "ladder")]
    key = [layout.columns[name] for name in ("ladder", "game_id") if name in layout.columns]
    # A game's id and date are often written only on its first row.
    rows = seats.cells.with_columns(cells.trimmed(seats.cells[header]).forward_fill().rename(header) for header in key)
    seats = replace(seats, cells=rows, has_header=True, widths=None)
    shared = rows.drop(own).with_columns(pl.exclude(*key, *own).forward_fill().backward_fill().over(key))
    games = replace(seats, cells=shared.rename({key[-1]: "game_id"}), warnings=[])
    times = lay_out("games", games, options, seated=True)[1]
    is_time = {*times.clocks.values(), *(header for name, header in times.columns.items() if name.endswith("_at"))}
    # A time that differs stays with the game: it shows that one id was given to two games.
    varying = shared.select((pl.exclude(*key, *is_time).n_unique().over(key) > 1).any())
    if not is_time and sheet.notes.get("format") != "query":
        runs = rows.select(game=pl.struct(key), run=pl.struct(key).rle_id())
        if len(lines := seats.lines.filter(runs.select(pl.col("run") > pl.min("run").over("game")).to_series())):
            fault = (
                f"{sheet.file} line {text.some(lines)}: taken for more seats of an earlier game, with that {key[-1]!r}"
            )
            seats.warnings.append(fault + ". If it is another game, give it an id of its own")
    personal = [column.name for column in varying if column.item()]
    games = replace(games, cells=games.cells.drop(personal))
    is_repeat = ~games.cells.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    return [("games", games.without(is_repeat)), ("seats", replace(seats, cells=rows.select(*key, *own, *personal)))]


def _is_games(sheet: Sheet, options: ReadOptions) -> bool:
    try:
        lay_out("games", sheet.slice(0, SAMPLE_ROWS), options)
    except LadderError:
        return False
    return True
