"""The line and width of each row of a CSV file, found without Python over its rows."""

import numpy as np
import numpy.typing as npt

_Counts = npt.NDArray[np.uint32]
_BLOCK = 2**18  # stays in the processor's cache
_LF, _CR, _QUOTE = b'\n\r"'


def scan_rows(data: bytes, separator: str) -> tuple[_Counts, _Counts] | None:
    """Each row's first line and number of fields. None if a quote is out of place, or a CR has no LF after it."""
    view, mark = np.frombuffer(data, np.uint8), ord(separator)
    has_quotes, has_returns = _QUOTE in data, _CR in data
    next_lines, widths = [np.ones(1, np.uint32)], [np.empty(0, np.uint32)]
    lines = quotes = fields = 0  # seen in earlier blocks; `fields` only of the unfinished row
    for start in range(0, len(view), _BLOCK):
        block = view[start : start + _BLOCK]
        if has_returns and (view.take(np.flatnonzero(block == _CR) + start + 1, mode="clip") != _LF).any():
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
    if not data.endswith(b"\n"):
        widths.append(np.array([fields + 1], np.uint32))
    all_widths = np.concatenate(widths)
    return np.concatenate(next_lines)[: len(all_widths)], all_widths
