"""Find the line and width of each row of a CSV file, with no Python loop over its rows."""

import numpy as np
import numpy.typing as npt

from ladder_audit.log.read.text_files import Mapped

Counts = npt.NDArray[np.uint32]
_BLOCK = 2**18  # stays in the processor's cache
_LF, _CR, _QUOTE = b'\n\r"'


def count_even_rows(data: bytes | Mapped, separator: str) -> tuple[int, int] | None:
    """The rows and width of a file with no quotes, if it has just enough separators for every row to be like the first.

    That is far quicker to count than each row's own, and is proof once a reader has found no row too long.
    """
    view, mark, has_returns = np.frombuffer(data, np.uint8), ord(separator), b"\r" in data
    if b'"' in data or b"\n" not in data or data[-1] == mark:  # at the very end, Polars lets a spare one pass
        return None
    rows, marks, width = int(data[-1:] != b"\n"), 0, data[: data.find(b"\n", 0)].count(mark) + 1
    for start in range(0, len(view), _BLOCK):
        block = view[start : start + _BLOCK]
        if has_returns and _has_lone_return(view, start):
            return None
        rows += int(np.count_nonzero(block == _LF))
        marks += int(np.count_nonzero(block == mark))
    return (rows, width) if width > 1 and marks == rows * (width - 1) else None


def _has_lone_return(view: npt.NDArray[np.uint8], start: int) -> bool:
    returns = np.flatnonzero(view[start : start + _BLOCK] == _CR)
    return bool((view.take(returns + start + 1, mode="clip") != _LF).any())


def scan_rows(data: bytes | Mapped, separator: str) -> tuple[Counts, Counts] | None:
    """Each row's first line and number of fields. None if a quote is out of place, or a CR has no LF after it."""
    view, mark = np.frombuffer(data, np.uint8), ord(separator)
    has_quotes, has_returns = b'"' in data, b"\r" in data
    next_lines, widths = [np.ones(1, np.uint32)], [np.empty(0, np.uint32)]
    lines = quotes = fields = 0  # seen in earlier blocks; `fields` only of the unfinished row
    for start in range(0, len(view), _BLOCK):
        block = view[start : start + _BLOCK]
        if has_returns and _has_lone_return(view, start):
            return None
        breaks, marks = np.flatnonzero(block == _LF), np.flatnonzero(block == mark)
        following = np.arange(lines + 2, lines + 2 + len(breaks), dtype=np.uint32)
        lines += len(breaks)
        if has_quotes:
            at = np.flatnonzero(block == _QUOTE)
            opening, closing = at[quotes % 2 :: 2] + start, at[1 - quotes % 2 :: 2] + start
            # Clipped at the file's ends, where a quote then counts as its own neighbor.
            neighbors = view.take(np.concatenate([opening - 1, closing + 1]), mode="clip")
            if not np.isin(neighbors, [mark, _LF, _CR, _QUOTE]).all():
                return None
            outside = (np.searchsorted(at, breaks) + quotes) % 2 == 0
            breaks, following = breaks[outside], following[outside]
            marks = marks[(np.searchsorted(at, marks) + quotes) % 2 == 0]
            quotes += len(at)
        before = np.searchsorted(marks, breaks)
        widths.append((np.diff(before, prepend=-fields) + 1).astype(np.uint32))
        next_lines.append(following)
        fields = len(marks) - int(before[-1]) if len(breaks) else fields + len(marks)
    if quotes % 2:
        return None
    if data[-1:] != b"\n":
        widths.append(np.array([fields + 1], np.uint32))
    all_widths = np.concatenate(widths)
    return np.concatenate(next_lines)[: len(all_widths)], all_widths
