"""CSV and its relatives.

The `csv` module is the reference: it knows each row's line and width. Polars reads a file instead when counting
shows that it has one full row per line, which is what large exports look like.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
import polars as pl

from ladder_audit.errors import LadderError
from ladder_audit.log import limits
from ladder_audit.log.formats.decoding import Text
from ladder_audit.log.formats.sheet import Sheet, numbered

SEPARATORS = (",", ";", "\t", "|")
_EXCEL_HINT = re.compile(r'"?sep=([,;\t|])"?\r?\n')
_SMALL_FILE = 256 * 1024


def read_delimited(text: Text, label: str) -> list[Sheet]:
    separator = _separator(text.head())
    sheet = _read_regular(text.data, separator, label) if len(text.data) > _SMALL_FILE else None
    sheet = sheet or _read_any(text.data, separator, label)
    sheet.notes = {"format": "CSV", "separator": separator}
    return [sheet]


def _separator(head: str) -> str:
    """The one that splits the most rows into the same number of fields."""
    if hint := _EXCEL_HINT.match(head):
        return hint[1]

    def fit(separator: str) -> tuple[int, int]:
        widths: Counter[int] = Counter()
        try:
            for row in islice(csv.reader(io.StringIO(head, newline=None), delimiter=separator), 200):
                widths[len(row)] += len(row) > 1
        except csv.Error:
            pass  # the head may stop inside a field; the real read reports true faults
        return max(((rows, width) for width, rows in widths.items() if rows), default=(0, 0))

    return max(SEPARATORS, key=fit)


def _read_regular(data: bytes, separator: str, label: str) -> Sheet | None:
    first_line = data[: max(data.find(b"\n"), 0)]
    limits.check_columns(label, first_line.count(separator.encode()) + 1)
    try:
        cells = pl.read_csv(data, has_header=False, separator=separator, infer_schema=False)
    except pl.exceptions.PolarsError:
        return None
    separators = _occurrences(data, separator)
    if b'"' in data:
        inside = cells.select(pl.sum_horizontal(pl.all().str.count_matches(separator, literal=True).sum())).item()
        separators -= inside
    lines = _occurrences(data, "\n") + (not data.endswith(b"\n"))
    if cells.height != lines or separators != lines * (cells.width - 1):
        return None
    return Sheet(label, cells, numbered(lines), has_header=False)


def _occurrences(data: bytes, character: str) -> int:
    view, block = np.frombuffer(data, np.uint8), 2**18  # blocks that stay in the processor's cache
    return sum(int(np.count_nonzero(view[i : i + block] == ord(character))) for i in range(0, len(view), block))


def _read_any(data: bytes, separator: str, label: str) -> Sheet:
    rows = _rows(data, separator, label)
    batches = [pl.DataFrame(schema={"line": pl.UInt32, "width": pl.UInt32})]
    while batch := list(islice(rows, 100_000)):
        width = max(len(row) for _, row in batch)
        limits.check_columns(label, width)
        schema = {"line": pl.UInt32, "width": pl.UInt32} | {str(i): pl.String for i in range(width)}
        padded = [[line, len(row), *row, *[None] * (width - len(row))] for line, row in batch]
        batches.append(pl.DataFrame(padded, schema=schema, orient="row"))
    frame = pl.concat(batches, how="diagonal")
    return Sheet(label, frame.drop("line", "width"), frame["line"], has_header=False, widths=frame["width"])


def _rows(data: bytes, separator: str, label: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line on which it starts."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.FIELD_LENGTH))
    exhausted = False

    def lines() -> Iterator[str]:
        nonlocal exhausted
        # Text written twice on Windows ends its lines with CR CR LF.
        yield from io.TextIOWrapper(io.BytesIO(data.replace(b"\r\r\n", b"\n")), encoding="utf-8")
        exhausted = True

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            # An open quote swallows the rows after it, up to the next quote or the end of the file.
            spans_lines = reader.line_num > line
            if exhausted or (spans_lines and _holds_rows(row, separator)):
                raise LadderError(
                    f'{label} line {line}: a quote (") opens and is not closed in its row. Close it or remove it.'
                )
            if row:
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise limits.field_too_long(f"{label} line {line}") from error


def _holds_rows(row: list[str], separator: str) -> bool:
    """Whether a field that spans lines has a whole row's separators for each line break."""
    return len(row) > 2 and any(
        "\n" in cell and cell.count(separator) >= cell.count("\n") * (len(row) - 1) for cell in row
    )
