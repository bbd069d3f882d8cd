"""Find a sheet's header row, and drop the rows that hold no data: titles, blanks, comments and totals."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from ladder_audit import text
from ladder_audit.errors import LadderError
from ladder_audit.log.options import ReadOptions
from ladder_audit.log.read.sheet import Sheet
from ladder_audit.log.recognize import columns
from ladder_audit.log.recognize.cells import ERROR, SPACES
from ladder_audit.log.recognize.headers import SAMPLE_ROWS, Layout, LayoutError, MissingColumnsError
from ladder_audit.log.recognize.vocabulary import TOTAL_WORDS, squeeze
from ladder_audit.messages import message_of, option

SKIPPED = "(skipped)"  # starts the header of a column that `columns` leaves out
_TITLE_ROWS = 50
_PLAY = ("player1", "player2", "result", "winner", "score1", "score2")
_Recognize = Callable[[pl.DataFrame], Layout]


def lay_out(table: str, sheet: Sheet, options: ReadOptions, *, seated: bool = False) -> tuple[Sheet, Layout]:
    """A sheet's data rows under their headers, and what each column holds, if it can be read as `table`."""
    sheet.check_limits()
    sheet = replace(sheet, notes=dict(sheet.notes), warnings=list(sheet.warnings))
    recognize = partial(columns.recognize, table, mapping=options.map_for(table), seated=seated)
    try:
        sheet = _data_rows(without_blank_rows(sheet), recognize, options.columns_for(table))
        layout = recognize(sheet.cells)
    except LayoutError as error:
        raise type(error)(f"{sheet.file}: " + message_of(error)) from None
    return sheet if sheet.has_header or seated else _without_stubs(sheet, layout), layout


def under_any_header(sheet: Sheet, names: Sequence[str] | None) -> Sheet:
    """The data rows of a sheet in no known layout. Its header is the first row that is mostly filled."""
    sheet = replace(sheet, notes=dict(sheet.notes), warnings=list(sheet.warnings))
    try:
        sheet = _data_rows(without_blank_rows(sheet), None, names)
    except LayoutError as error:
        raise LadderError(f"{sheet.file}: " + message_of(error)) from None
    if sheet.widths is not None and sheet.cells.width > sheet.header_fields:
        too_long = (sheet.widths > sheet.header_fields) & ~_blank_rows(sheet.cells[:, sheet.header_fields :])
        if too_long.any():
            fault = f"{sheet.file} line {text.some(sheet.lines.filter(too_long))}: more fields than the header has. "
            raise LadderError(fault + "Put quotes around any value with the separator in it.")
    unused = [
        column.name for column in sheet.cells[:, sheet.named :] if not sheet.has_header and _is_blank(column).all()
    ]
    return replace(sheet, cells=sheet.cells.drop(unused))


def mentions(sheet: Sheet, words: Sequence[str]) -> bool:
    """Whether one of these may be a header. Far quicker than laying the sheet out."""
    top = [sheet.cells.columns] if sheet.has_header else sheet.cells.head(_TITLE_ROWS).iter_rows()
    return any(squeeze(cell) in words for cell in {cell for row in top for cell in row if cell and len(cell) < 30})


def without_blank_rows(sheet: Sheet) -> Sheet:
    return sheet.without(_blank_rows(sheet.cells))


def _data_rows(sheet: Sheet, recognize: _Recognize | None, names: Sequence[str] | None) -> Sheet:
    """`names` are the headers that the user gave, for a file that has none."""
    if sheet.has_header:
        headers = _named(names, sheet.cells.width, sheet.cells.width) if names else sheet.cells.columns
        return replace(sheet, cells=_with_headers(sheet.cells, headers))
    top = [[(cell or "").strip(SPACES) for cell in row] for row in sheet.cells.head(_TITLE_ROWS).iter_rows()]
    if not top:
        raise LayoutError("it is empty. Export it again.")
    if names:
        sheet = _under_names(sheet, top, recognize, names)
    else:
        sheet = _under_header(sheet, top, _header_row(sheet, top, recognize) if recognize else _first_full_row(top))
    return _without_totals(_without_comments(sheet))


def _first_full_row(top: list[list[str]]) -> int:
    most = max(map(_filled, top))
    return next(row for row, cells in enumerate(top) if _filled(cells) > most / 2)


def _under_header(sheet: Sheet, top: list[list[str]], row: int) -> Sheet:
    header = top[row]
    sheet.notes["header line"] = str(sheet.lines[row])
    full = [sheet.lines[above] for above in range(row) if _filled(top[above]) >= max(_filled(header), 3)]
    if full:
        sheet.warnings.append(f"{sheet.file} line {text.some(full)}: skipped, since it is above the header")
    body = _body(sheet, row + 1, header, None if sheet.widths is None else sheet.widths[row])
    if all(re.fullmatch(r"(:?-+:?)?", cell) for cells in top[row + 1 : row + 2] for cell in cells):
        body = body.slice(1)  # the rule under a Markdown table's header
    return _without_repeated_headers(body, header, top[:row])


def _header_row(sheet: Sheet, top: list[list[str]], recognize: _Recognize) -> int:
    found: dict[int, int] = {}  # by row, how many columns it names
    failures = []
    for row, cells in enumerate(top):
        try:
            layout = recognize(_with_headers(sheet.cells.slice(row + 1, SAMPLE_ROWS), cells))
        except MissingColumnsError as error:
            failures.append((_filled(cells), error))
            continue
        found[row] = len(layout.used())
        # One column proves little: `Name: Spring ladder` may stand above the true header.
        if found[row] > 1 or sheet.cells.width == 1:
            break
    if found:
        return max(found, key=found.__getitem__)
    widest = max(filled for filled, _ in failures)
    raise next(error for filled, error in failures if filled >= min(widest, 3))


def _under_names(sheet: Sheet, top: list[list[str]], recognize: _Recognize | None, names: Sequence[str]) -> Sheet:
    start = next((row for row, cells in enumerate(top) if _filled(cells) > 1), 0)
    start += recognize is not None and _is_header(sheet.slice(start + 1, SAMPLE_ROWS), top[start], recognize)
    if start:
        sheet.warnings.append(f"{sheet.file} line {text.some(sheet.lines[:start])}: skipped as a title or header")
    filled = max(map(_reach, top[start:]), default=0)
    usual = filled if sheet.widths is None else min(filled, *sheet.widths.mode())
    return _body(sheet, start, _named(names, usual, sheet.cells.width), len(names))


def _is_header(below: Sheet, cells: list[str], recognize: _Recognize) -> bool:
    try:
        recognize(_with_headers(below.cells, cells))
    except LadderError:
        return False
    return not any(cell[:1].isdigit() for cell in cells)  # teams may be called Red and Blue


def _filled(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def _reach(cells: Sequence[str]) -> int:
    """How many cells there are, up to the last filled one."""
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)


def _named(names: Sequence[str], filled: int, width: int) -> list[str]:
    if not filled <= len(names) <= width:
        counts = f" gives {text.count(len(names), 'name')}, but the rows have {text.count(filled, 'field')}. "
        raise LayoutError(option("columns") + counts + "Give one name for each, with _ for any to skip.")
    headers = [f"{SKIPPED} {index + 1}" if name == "_" else name for index, name in enumerate(names)]
    return [*headers, *[""] * (width - len(names))]


def _distinct(headers: Sequence[str]) -> list[str]:
    """Headers that differ in more than case, since DuckDB ignores it."""
    seen: dict[str, str] = {}
    for index, header in enumerate(headers):
        base = " ".join(header.replace("\0", "").split()) or f"column {index + 1}"
        # Polars takes these for a wildcard and a pattern.
        if base == "*" or (base.startswith("^") and base.endswith("$")):
            base = f"[{base}]"
        header, copies = base, 1
        while header.casefold() in seen:
            header = f"{base} (again{f' {copies}' if copies > 1 else ''})"
            copies += 1
        seen[header.casefold()] = header
    return list(seen.values())


def _with_headers(cells: pl.DataFrame, headers: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame([column.rename(name) for column, name in zip(cells, _distinct(headers), strict=True)])


def _body(sheet: Sheet, start: int, header: Sequence[str], fields: int | None) -> Sheet:
    body = sheet.slice(start)
    return replace(body, cells=_with_headers(body.cells, header), named=_reach(header), header_fields=fields or 0)


def _without_repeated_headers(sheet: Sheet, header: list[str], titles: list[list[str]]) -> Sheet:
    """Files get pasted together, each with its header and perhaps a title."""
    words = [(index, word) for index, word in enumerate(header) if word]
    any_header = "|".join(pl.escape_regex(word) for _, word in words)
    rows = sheet.cells.to_series(words[0][0]).str.contains(rf"(?i)^[\s\ufeff]*(?:{any_header})\s*$").arg_true()
    wanted, copies = list(map(squeeze, header)), []
    candidates = sheet.cells[rows].with_columns(pl.all().fill_null(""))
    # Narrowed in Polars, since a player may share a name with a header and have many rows.
    matches = (pl.nth(index).str.contains(f"(?i){any_header}") for index, _ in words)
    alike = candidates.select(pl.all_horizontal(matches)).to_series()
    for row, cells in zip(rows.filter(alike), candidates.filter(alike).iter_rows(), strict=True):
        found = list(map(squeeze, cells))
        if found == wanted:
            copies.append(row)
        elif sorted(found) == sorted(wanted):
            raise LadderError(
                f"{sheet.file} line {sheet.lines[row]}: the header is repeated with its columns in another order. "
                "Split the file there, and load both parts."
            )
    for row in list(copies):
        # A line with one filled cell just above a header is a title, as is a copy of the first title.
        while (row := row - 1) >= 0 and row not in copies:
            above = [(cell or "").strip(SPACES) for cell in sheet.cells.row(row)]
            if above not in titles:
                if _filled(above) > 1 or len(words) == 1 or not titles:
                    break
                sheet.warnings.append(f"{sheet.file} line {sheet.lines[row]}: skipped as a title")
            copies.append(row)
    return sheet.without(_marked(sheet, copies))


def _without_comments(sheet: Sheet) -> Sheet:
    comments = sheet.cells.to_series().str.starts_with("#").fill_null(False)
    if not comments.any() or sheet.cells.width == 1:
        return sheet
    return _skipping(sheet, comments & _blank_rows(sheet.cells[:, 1:]), "a comment")


def _without_totals(sheet: Sheet) -> Sheet:
    """A last row of `Total` and numbers."""
    if sheet.cells.is_empty():
        return sheet
    label, *figures = (cell for cell in sheet.cells.row(-1) if cell and cell.strip(SPACES))
    if squeeze(label) in TOTAL_WORDS and all(re.fullmatch(r"[-+]?[\d\s.,%]+", cell) for cell in figures):
        return _skipping(sheet, _marked(sheet, [sheet.cells.height - 1]), "a row of totals")
    return sheet


def _without_stubs(sheet: Sheet, layout: Layout) -> Sheet:
    """Spreadsheet rows with one short cell and no game: `Week 2`, or numbers and dates filled in ahead."""
    if layout.sides is None:
        return sheet
    rows = sheet.cells[layout.columns["player1"]].is_null()
    if sheet.widths is not None:
        rows &= sheet.widths >= sheet.named
    if not rows.any():
        return sheet
    played = [layout.columns[name] for name in _PLAY if name in layout.columns]
    only = pl.coalesce(pl.all(), pl.lit(""))
    stub = (pl.sum_horizontal(pl.all().is_not_null()) <= 1) & pl.all_horizontal(pl.col(played).is_null())
    stub &= only.str.contains(r"^[^,;|\t]{0,30}$")
    # A date above games is theirs, so only those at the end can go.
    stub &= ~only.str.contains(r"\d\D+\d|\d{5}") | stub.cum_min(reverse=True)
    # Formulas that are filled in ahead give errors until their row has players.
    others = pl.exclude(played[:2])
    cells = sheet.cells.with_columns(pl.when(~others.str.contains(ERROR)).then(others))
    return _skipping(sheet, rows & cells.select(stub.fill_null(False)).to_series(), "holding no game")


def _skipping(sheet: Sheet, rows: pl.Series, what: str) -> Sheet:
    if rows.any():
        sheet.warnings.append(f"{sheet.file} line {text.some(sheet.lines.filter(rows))}: skipped as {what}")
    return sheet.without(rows)


def _marked(sheet: Sheet, rows: list[int]) -> pl.Series:
    return pl.repeat(False, sheet.cells.height, eager=True).scatter(sorted(rows), True)


def _blank_rows(cells: pl.DataFrame) -> pl.Series:
    """Column by column, so that a large file costs one column's comparison."""
    blank = pl.repeat(True, cells.height, eager=True)
    for column in cells:
        if column.dtype != pl.String:
            blank &= column.is_null()
        elif blank.sum() > cells.height / 8:
            blank &= _is_blank(column)
        else:
            blank = blank.scatter(rows := blank.arg_true(), _is_blank(column.gather(rows)))
        if not blank.any():
            break
    return blank


def _is_blank(column: pl.Series) -> pl.Series:
    blank = ((column < "!") | (column > "~")).fill_null(True)  # quick, and spares a stripped copy of the others
    return blank.scatter(rows := blank.arg_true(), column.gather(rows).str.strip_chars(SPACES).fill_null("") == "")
