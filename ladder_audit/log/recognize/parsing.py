"""Parse one sheet of cells into one typed table, with names still as they were written."""

from dataclasses import dataclass, field

import polars as pl

from ladder_audit.log.identity.game_ids import OCCURRENCE
from ladder_audit.log.options import ReadOptions
from ladder_audit.log.problems import CELL, SOURCE, Problems
from ladder_audit.log.read.sheet import Sheet
from ladder_audit.log.read.workbook_cells import UNCOMPUTED
from ladder_audit.log.recognize import cells, challenge_columns, header_row, listed_order, sheet_warnings
from ladder_audit.log.recognize.headers import SAMPLE_ROWS, targets
from ladder_audit.log.recognize.outcomes import marked_names, unplayed, winners
from ladder_audit.log.recognize.outcomes.results import has_points, parse_results, read_results
from ladder_audit.log.recognize.sheet_rows import SheetRows
from ladder_audit.log.recognize.sheet_times import parse_times
from ladder_audit.log.recognize.vocabulary import WORDS
from ladder_audit.schemas import models
from ladder_audit.text import FORMULA_MARKS

# The columns that tell a table's direction, best first.
_CHRONOLOGY = ("started_at", "issued_at", "at", "ended_at")
MOST_GAMES_AS_WRITTEN = 1_000_000  # in one sheet; beyond that, their text would double the memory that a log takes


@dataclass
class Reading:
    """How one table was read."""

    table: str
    file: str
    rows: int
    columns: dict[str, str] = field(default_factory=dict)  # each field's header
    kept: list[str] = field(default_factory=list)  # columns that were not recognized
    notes: dict[str, str] = field(default_factory=dict)


def parse_sheet(
    table: str, sheet: Sheet, options: ReadOptions, problems: Problems, numbers: list[pl.Expr], *, seated: bool
) -> tuple[pl.DataFrame, Reading]:
    """`numbers` make the `ROW` and `PART` columns. `seated` says that a seats table gives the games' players."""
    sheet, layout = header_row.lay_out(table, sheet, options, seated=seated)
    problems.warnings += [*sheet.warnings, *(f"{sheet.file}: " + warning for warning in layout.warnings)]
    places = sheet.lines.to_frame("source_line").with_columns(*numbers, source_file=pl.lit(sheet.file, pl.Categorical))
    rows = SheetRows(table, sheet, layout, places, options, problems)
    _check_widths(rows)
    _check_errors(rows)
    remarks = marked_names.take_remarks(rows) if table == "games" else None
    plain = {name: holds for name, holds in models.fields(table).items() if rows.has(name) and holds != "time"}
    if table == "games":
        plain = {name: holds for name, holds in plain.items() if name not in ("result", "termination")}
    frame = places.with_columns(_column(rows, name, holds).rename(name) for name, holds in plain.items())
    frame = frame.with_columns(parse_times(rows))
    if table == "standings" and rows.has("at") and frame["at"].count():
        untimed = cells.Fault(frame["at"].is_null(), "the time is blank, while other rows have one", "fill it in")
        rows.report("at", [untimed])
    if table == "events" and not rows.has("value"):  # so that a move or rename without one is caught
        frame = frame.with_columns(value=pl.lit(None, pl.String))
    if table == "games":
        frame = winners.with_results(rows, frame, remarks)
        sheet_warnings.warn_about_games(rows, frame)
        sheet_warnings.warn_of_swapped_dates(rows, frame)
        challenge_columns.warn_of_early_dates(rows, frame)
        frame = unplayed.mark_unplayed(rows, frame, seated)
    frame = listed_order.with_ranks(rows, frame)
    kept = _kept_columns(rows)
    frame = _oldest_first(rows, frame.with_columns(*kept, *_written_score(rows), *_recognized_cells(rows)))
    headers = layout.columns | {name: f"{layout.columns[name]} + {clock}" for name, clock in layout.clocks.items()}
    return frame, Reading(table, sheet.file, frame.height, headers, [column.name for column in kept], sheet.notes)


def _check_widths(rows: SheetRows) -> None:
    """Report rows with too many or too few fields, whose cells may stand under the wrong headers."""
    sheet, widths = rows.sheet, rows.sheet.widths
    if widths is None or (widths == sheet.header_fields).all():
        return
    needed = [*models.required(rows.table), "winner", *(["game_id"] if rows.table == "games" else [])]
    if not (rows.has("result") or rows.has("winner")):
        needed += ["score1", "score2"]
    places = [sheet.cells.columns.index(rows.layout.columns[name]) for name in needed if rows.has(name)]
    extra = widths > sheet.header_fields
    too_long = extra & _filled(sheet, range(sheet.named, sheet.cells.width))
    too_short = widths <= max(places, default=0)
    quote = "put quotes around any value with the separator in it, or give every column a header"
    faults = [
        cells.Fault(too_long, "the row has more fields than the header", quote),
        cells.Fault(too_short, "the row has too few fields", "complete it, or delete it if it is not data"),
    ]
    if too_long.any() or too_short.any():
        whole = pl.concat_str(pl.all(), separator=sheet.notes["separator"], ignore_nulls=True)
        rows.report("", faults, sheet.cells.select(whole).to_series())
    # Blanks at the end of a row may hide a shift, or may be harmless.
    usual = widths.mode().sort()[-1]
    odd = (widths < min(usual, sheet.named)) | (extra & (widths > usual) & _filled(sheet, [sheet.named - 1]))
    rows.warn(odd & ~too_long & ~too_short, f"not the usual {usual} fields; check that each is under its header")


def _check_errors(rows: SheetRows) -> None:
    """Report what a spreadsheet shows in place of a value, before it is taken for a name or a blank."""
    columns = {header: name for name, header in [*rows.layout.clocks.items(), *reversed(rows.layout.columns.items())]}
    read = pl.DataFrame([rows.sheet.cells[header] for header in columns])
    found = read.select(pl.col(pl.String).str.contains(cells.ERROR).fill_null(False))  # at once, to use every core
    for errors in found:
        if errors.any():
            name, column = columns[errors.name], read[errors.name]
            compute = "open the workbook in a spreadsheet program, and save it again"
            uncomputed = cells.Fault(column == UNCOMPUTED, "this formula was never computed", compute)
            failed = cells.Fault(errors, "this is a spreadsheet's error", "mend the formula, or type the value")
            rows.report(name, [uncomputed, failed], column)
    for column in rows.sheet.cells.drop(columns).head(SAMPLE_ROWS):
        if 0 < column.count() == cells.is_error(column).sum():
            rows.warn_of_file(f"{column.name!r} holds only errors or uncomputed formulas, and is not read")


def _filled(sheet: Sheet, columns: range | list[int]) -> pl.Series:
    filled = pl.repeat(False, sheet.cells.height, eager=True)
    for index in columns:
        filled |= sheet.cells.to_series(index).str.strip_chars().fill_null("") != ""
    return filled


def _column(rows: SheetRows, name: str, holds: str) -> pl.Series:
    raw = rows.raw(name)
    if holds in ("player", "ladder"):
        return cells.as_text(raw)  # trimmed later, once for each distinct name
    if rows.table == "rulings" and name == "note":  # which `as_csv` may have guarded
        return cells.without_blanks(raw).str.replace_all(rf"(^|;)'([\s\"]*[{FORMULA_MARKS}])", "$1$2")
    if holds in ("id", "text"):
        is_name = rows.table == "aliases" or name == "value"
        return cells.trimmed(raw) if is_name else cells.without_blanks(raw)
    if name == "penalty":
        return cells.parse_penalties(raw)
    if name == "response":
        return cells.parse_words(challenge_columns.answer_cells(rows, name), f"{rows.table}.{name}")
    if holds == "word":
        found = cells.parse_words(raw, f"{rows.table}.{name}")
        if rows.table == "games":
            known = list(dict.fromkeys(WORDS[f"games.{name}"].values()))
            rows.warn_of_words(name, ~found.is_in(known), known)
        return found
    if holds in ("int", "float"):
        values, faults = cells.parse_numbers(raw, whole=holds == "int", separator=rows.sheet.notes.get("separator"))
    elif holds == "bool":
        values, faults = cells.parse_booleans(raw)
    else:
        values, faults = parse_results(read_results(raw), pl.DataFrame(), {})
    # Beside a result or a winner, scores only describe: `W/O` or `ret.` there is no fault.
    if rows.table == "games" and name.startswith("rating"):  # such as `unrated`
        rows.warn(values.is_null() & cells.without_blanks(raw).is_not_null(), f"{name} is no number, and is left blank")
    elif not (name.startswith("score") and (rows.has("result") or rows.has("winner"))):
        rows.report(name, faults)
    return values


def _kept_columns(rows: SheetRows) -> list[pl.Series]:
    """Columns that were not recognized, under names that cannot be taken for the table's own."""
    own = {*targets(rows.table), *SOURCE, *_CHRONOLOGY, "scheduled_at", OCCURRENCE, models.WRITTEN_OFFSET} - {"status"}
    taken = {header.casefold() for header in rows.sheet.cells.columns}
    kept = []
    for column in rows.sheet.cells.drop(rows.layout.used() - {rows.layout.columns.get("status")}):
        name = column.name
        if name.startswith(header_row.SKIPPED) or (name.startswith("column ") and not cells.trimmed(column).count()):
            continue
        if name.casefold() in own or name.casefold().endswith(("_precision", "_as_written")) or name[0] == "_":
            name = f"{name.lstrip('_')} (kept)"
            while name.casefold() in taken:
                name += "'"
            taken.add(name.casefold())
        kept.append(_storable(column).rename(name))
    return kept


def _written_score(rows: SheetRows) -> list[pl.Series]:
    """A result says only who won, so a score that gave it stays with the game."""
    has_sets, header = len(rows.layout.score) > 1, rows.layout.columns.get("result")
    if rows.table != "games" or not (header or has_sets) or rows.sheet.cells.height > MOST_GAMES_AS_WRITTEN:
        return []
    written = cells.as_text(rows.score if has_sets else rows.raw("result"))
    name = next((other for other in rows.sheet.cells.columns if other.casefold() == "score"), None)
    return [written.rename(name or "score")] if name in (None, header) and has_points(written) else []


def _recognized_cells(rows: SheetRows) -> list[pl.Series]:
    """The games' other columns, for formulas and users' functions. A header that is a field's name means the field."""
    if rows.table != "games" or rows.sheet.cells.height > MOST_GAMES_AS_WRITTEN:
        return []
    used = rows.layout.used() - {rows.layout.columns.get("status"), *models.fields("games")}
    return [_storable(column).rename(CELL + column.name) for column in rows.sheet.cells if column.name in used]


def _storable(column: pl.Series) -> pl.Series:
    return column if column.dtype in (pl.Int32, pl.Int64, pl.Float64, pl.Boolean, pl.Date) else cells.as_text(column)


def _oldest_first(rows: SheetRows, frame: pl.DataFrame) -> pl.DataFrame:
    times = [name for name in _CHRONOLOGY if name in frame.columns and frame[name].count()]
    if not times or rows.options.order == "file":
        rows.sheet.notes["order"] = "file order"
        return frame
    at = frame.select(pl.coalesce(times)).to_series().drop_nulls()
    newest_first = (at[1:] < at[:-1]).sum() > (at[1:] > at[:-1]).sum()
    rows.sheet.notes["order"] = "by time; the file is newest first" if newest_first else "by time"
    return frame.reverse() if newest_first else frame
