"""From a grid of cells to a table: finding the header, and dropping rows that hold no data."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import polars as pl

from ladder_audit import text
from ladder_audit.errors import LadderError
from ladder_audit.log.cells import SPACES
from ladder_audit.log.formats.sheet import Sheet
from ladder_audit.log.layout import SAMPLE_ROWS, Layout, MissingColumnsError

_TITLE_ROWS = 50
UNNAMED = "column {}"


def lay_out(
    sheet: Sheet, recognize: Callable[[pl.DataFrame], Layout], names: Sequence[str] | None
) -> tuple[Sheet, Layout]:
    """The sheet's data rows under their headers, and what each column holds. `names` are those of `--columns`."""
    sheet.check_limits()
    if sheet.has_header:
        headers = _named(names, sheet.cells.width, sheet.cells.width) if names else sheet.cells.columns
        sheet = replace(sheet, cells=_with_headers(sheet.cells, headers))
        sheet = sheet.without(_blank_rows(sheet.cells))
        return sheet, recognize(sheet.cells.head(SAMPLE_ROWS))
    sheet = sheet.without(_blank_rows(sheet.cells))
    top = [[(cell or "").strip(SPACES) for cell in row] for row in sheet.cells.head(_TITLE_ROWS).iter_rows()]
    if not top:
        raise LadderError("it is empty. Export it again.")
    if names:
        return _without_header(sheet, top, recognize, names)
    row, layout = _find_header(sheet, top, recognize)
    sheet.notes["header line"] = str(sheet.lines[row])
    return _body(sheet, top[row], top[: row + 1]), layout


def _find_header(sheet: Sheet, top: list[list[str]], recognize: Callable[[pl.DataFrame], Layout]) -> tuple[int, Layout]:
    failures = []
    for row, cells in enumerate(top):
        sample = _body(replace(sheet.slice(0, row + 1 + SAMPLE_ROWS), warnings=[]), cells, top[: row + 1])
        try:
            return row, recognize(sample.cells)
        except MissingColumnsError as error:
            failures.append((sum(map(bool, cells)), error))
    widest = max(filled for filled, _ in failures)
    raise next(error for filled, error in failures if filled >= min(widest, 3))


def _without_header(
    sheet: Sheet, top: list[list[str]], recognize: Callable[[pl.DataFrame], Layout], names: Sequence[str]
) -> tuple[Sheet, Layout]:
    titles = next((row for row, cells in enumerate(top) if sum(map(bool, cells)) > 1), 0)
    try:
        recognize(_with_headers(sheet.cells.slice(titles + 1, SAMPLE_ROWS), top[titles]))
        titles += 1  # it has a header after all
    except LadderError:
        pass
    if titles:
        sheet.warnings.append(f"{sheet.file} line {text.some(sheet.lines[:titles])}: skipped as a title or header")
    filled = max((index + 1 for cells in top[titles:] for index, cell in enumerate(cells) if cell), default=0)
    usual = filled if sheet.widths is None else min(filled, *sheet.widths.mode())
    sheet = _body(sheet, _named(names, usual, sheet.cells.width), top[:titles])
    return sheet, recognize(sheet.cells.head(SAMPLE_ROWS))


def _named(names: Sequence[str], filled: int, width: int) -> list[str]:
    if not filled <= len(names) <= width:
        raise LadderError(
            f"--columns gives {text.count(len(names), 'name')}, but the rows have {text.count(filled, 'field')}. "
            "Give one name for each, with _ for any to skip."
        )
    headers = [f"skipped {index + 1}" if name == "_" else name for index, name in enumerate(names)]
    return [*headers, *[""] * (width - len(names))]


def _distinct(headers: Sequence[str]) -> list[str]:
    """Headers that differ in more than case, since DuckDB ignores it."""
    seen: dict[str, str] = {}
    for index, header in enumerate(headers):
        base = header = " ".join(header.replace("\0", "").split()) or UNNAMED.format(index + 1)
        # Polars takes these for a wildcard and a pattern.
        if header == "*" or (header.startswith("^") and header.endswith("$")):
            base = header = f"[{header}]"
        copies = 1
        while header.casefold() in seen:
            header = f"{base} (again{f' {copies}' if copies > 1 else ''})"
            copies += 1
        seen[header.casefold()] = header
    return list(seen.values())


def _with_headers(cells: pl.DataFrame, headers: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame([column.rename(name) for column, name in zip(cells, _distinct(headers), strict=True)])


def _body(sheet: Sheet, header: Sequence[str], above: list[list[str]]) -> Sheet:
    """The rows under those `above`, without later copies of them, and without comments."""
    start = len(above)
    body = sheet.slice(start)
    body.cells = _with_headers(body.cells, header)
    body.header_width = max((index + 1 for index, name in enumerate(header) if name), default=0)
    for row in above:
        body = body.without(_rows_like(body.cells, row))
    comments = body.cells.to_series().str.starts_with("#").fill_null(False)
    if comments.any() and body.cells.width > 1:
        comments &= _blank_rows(body.cells[:, 1:])
        if comments.any():
            body.warnings.append(f"{sheet.file} line {text.some(body.lines.filter(comments))}: skipped as a comment")
    return body.without(comments)


def _rows_like(cells: pl.DataFrame, row: Sequence[str]) -> pl.Series:
    """Column by column, so that a large file costs one column's comparison."""
    alike = pl.repeat(True, cells.height, eager=True)
    for column, wanted in sorted(zip(cells, row, strict=True), key=lambda pair: not pair[1]):
        if column.dtype == pl.String:
            alike &= column.str.strip_chars(SPACES).fill_null("") == wanted
        else:
            alike &= column.is_null()
        if not alike.any():
            break
    return alike


def _blank_rows(cells: pl.DataFrame) -> pl.Series:
    return _rows_like(cells, [""] * cells.width)
