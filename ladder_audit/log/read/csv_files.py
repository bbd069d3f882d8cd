"""Read CSV and other text with separators, such as tabs or semicolons.

The `csv` module is the reference: it knows each row's line and width, and forgives stray quotes. Polars reads a file
instead whenever a scan of its bytes shows that the two would agree.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
import polars as pl

from ladder_audit.errors import LadderError
from ladder_audit.log.read import size_limits
from ladder_audit.log.read.csv_rows import Counts, count_even_rows, scan_rows
from ladder_audit.log.read.sheet import Sheet
from ladder_audit.log.read.text_files import Mapped

SEPARATORS = ("\t", ";", "|", ",")  # the comma loses a tie, since names and numbers hold commas too
_EXCEL_HINT = re.compile(r'"?sep=([,;\t|])"?\r?\n')


def read_delimited(data: bytes | Mapped, head: str, label: str) -> Sheet:
    """`head` is the start of `data`, as text."""
    separator = _separator(head)
    # Where even the first line has a space after each separator, those spaces are not data.
    first_line = head.lstrip().partition("\n")[0]
    padded = separator == " " or 0 < first_line.count(separator) == first_line.count(f"{separator} ")
    sheet = read_with_polars(data, separator, label, padded=padded)
    sheet = sheet or read_with_csv(data[:], separator, label, padded=padded)
    _check_no_rows_swallowed(sheet, separator, padded)
    sheet.notes = {"format": "CSV", "separator": separator}
    return sheet


def _separator(head: str) -> str:
    """The one that splits the most rows into the same number of fields."""
    if hint := _EXCEL_HINT.match(head):
        return hint[1]

    def widths(separator: str) -> Counter[int]:
        found: Counter[int] = Counter()
        rows = csv.reader(io.StringIO(head, newline=None), delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):  # the head may stop inside a field; the real read reports true faults
            found.update(len(row) for row in islice(rows, 200) if row)
        return found

    def fit(separator: str) -> tuple[int, int]:
        return max(((rows, width) for width, rows in widths(separator).items() if width > 1), default=(0, 0))

    best = max(SEPARATORS, key=fit)
    if fit(best) > (0, 0):
        return best
    spaced = widths(" ")
    return " " if len(spaced) == 1 and min(spaced) > 2 else ","


def read_with_polars(data: bytes | Mapped, separator: str, label: str, *, padded: bool) -> Sheet | None:
    """None if the file has anything that Polars and the `csv` module read differently."""
    if separator == " " or (padded and b'"' in data):
        return None
    if even := count_even_rows(data, separator):
        lines, widths = np.arange(1, even[0] + 1, dtype=np.uint32), np.full(*even, np.uint32)
        if sheet := _read_rows(data, separator, label, lines, widths, padded):
            return sheet
    rows = scan_rows(data, separator)
    return rows and _read_rows(data, separator, label, *rows, padded)


def _read_rows(
    data: bytes | Mapped, separator: str, label: str, lines: Counts, widths: Counts, padded: bool
) -> Sheet | None:
    width = int(widths.max(initial=1))
    size_limits.check_columns(label, width)
    size_limits.check_cells(label, width * len(lines), len(data))
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    has_quotes = b'"' in data
    has_returns = has_quotes and b"\r" in data
    if isinstance(data, Mapped):
        data.let_go()
    source = data.path if isinstance(data, Mapped) else data
    try:
        cells = pl.read_csv(
            source, glob=False, has_header=False, separator=separator, schema=schema, missing_columns="insert"
        )
    except pl.exceptions.PolarsError:
        return None
    if cells.height != len(lines):
        return None
    if padded:
        cells = cells.select(pl.all().str.strip_chars_start(" "))
    if has_returns:
        cells = cells.select(pl.all().str.replace_all("\r\n", "\n", literal=True))
    if padded or has_quotes:
        cells = cells.select(pl.all().replace("", None))
    return Sheet(label, cells, pl.Series(lines), has_header=False, widths=pl.Series(widths))


def read_with_csv(data: bytes, separator: str, label: str, *, padded: bool) -> Sheet:
    # A quote after a separator and a space opens a field, even in a file that is not padded throughout.
    rows = _rows(data, separator, label, padded or f'{separator} "'.encode() in data)
    batches = [pl.DataFrame(schema={"line": pl.UInt32, "width": pl.UInt32})]
    while batch := list(islice(rows, 100_000)):
        width = max(len(row) for _, row in batch)
        size_limits.check_columns(label, width)
        size_limits.check_cells(label, width * batch[-1][0], len(data))
        schema = {"line": pl.UInt32, "width": pl.UInt32} | {str(i): pl.String for i in range(width)}
        filled = [[line, len(row), *row, *[None] * (width - len(row))] for line, row in batch]
        batches.append(pl.DataFrame(filled, schema=schema, orient="row"))
    frame = pl.concat(batches, how="diagonal").with_columns(pl.col(pl.String).replace("", None))
    return Sheet(label, frame.drop("line", "width"), frame["line"], has_header=False, widths=frame["width"])


def _rows(data: bytes, separator: str, label: str, skip_spaces: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line on which it starts."""
    csv.field_size_limit(max(csv.field_size_limit(), size_limits.FIELD_LENGTH))
    exhausted = False

    def lines() -> Iterator[str]:
        nonlocal exhausted
        # Text written twice on Windows ends its lines with CR CR LF.
        yield from io.TextIOWrapper(io.BytesIO(data.replace(b"\r\r\n", b"\n")), encoding="utf-8")
        exhausted = True

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=skip_spaces)
    line = 1
    try:
        for row in reader:
            if exhausted:
                raise _open_quote(label, line)
            yield line, row or [""]
            line = reader.line_num + 1
    except csv.Error as error:
        raise size_limits.field_too_long(f"{label} line {line}") from error


def _check_no_rows_swallowed(sheet: Sheet, separator: str, padded: bool) -> None:
    """A stray quote swallows the rows after it, up to the next one, into a field full of separators."""
    if sheet.widths is None or sheet.lines.is_empty():
        return
    spanning = sheet.without((sheet.lines.shift(-1) - sheet.lines == 1).fill_null(False))
    # In prose, a space follows the comma.
    separators = pl.all().str.count_matches(separator, literal=True)
    if not padded:
        separators -= pl.all().str.count_matches(f"{separator} ", literal=True)
    breaks = pl.all().str.count_matches("\n", literal=True)
    per_row = pl.lit(spanning.widths).cast(pl.Int64).clip(2) - 1
    swallowed = spanning.cells.select(pl.any_horizontal((breaks > 0) & (separators >= per_row))).to_series()
    if swallowed.any():
        raise _open_quote(sheet.file, spanning.lines.filter(swallowed)[0])


def _open_quote(label: str, line: int) -> LadderError:
    return LadderError(f'{label} line {line}: a quote (") opens and is not closed in its row. Close it or remove it.')
