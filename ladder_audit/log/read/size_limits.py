"""Limits on the size of a file. They lie far above real use, and exist so that a damaged file fails quickly."""

from ladder_audit.errors import LadderError

FIELD_LENGTH = 1_000_000
COLUMNS = 1_000
JSON_DEPTH = 50
SHEET_CELLS = 200_000_000
UNPACKED_BYTES = 16 * 2**30
UNPACKED_RATIO = 200
UNPACKED_ALLOWANCE = 128 * 2**20  # a file this small may have any ratio


def field_too_long(place: str) -> LadderError:
    return LadderError(
        f"{place}: a field is longer than the limit of {FIELD_LENGTH:,} characters. "
        "Shorten it, or look there for a quote that is never closed."
    )


def nested_too_deep(place: str) -> LadderError:
    return LadderError(f"{place}: JSON is nested deeper than the limit of {JSON_DEPTH} levels. Flatten the records.")


def check_columns(label: str, columns: int) -> None:
    if columns > COLUMNS:
        raise LadderError(
            f"{label}: {columns:,} columns is over the limit of {COLUMNS:,}. Export only the columns that you need."
        )


def check_cells(label: str, cells: int, size: int) -> None:
    """Every row takes the room of the widest, so one wide row among many narrow ones can fill the memory."""
    if cells > max(SHEET_CELLS, size):
        raise LadderError(
            f"{label}: its rows times its widest row are over the limit of {SHEET_CELLS:,} cells. "
            "Delete the row that has far more fields than the others."
        )


def check_unpacked(label: str, packed: int, unpacked: int) -> None:
    if unpacked > min(UNPACKED_BYTES, max(UNPACKED_ALLOWANCE, packed * UNPACKED_RATIO)):
        raise LadderError(
            f"{label}: its decompressed size is over the limit ({UNPACKED_RATIO} times the file's size, and at most "
            f"{UNPACKED_BYTES // 2**30} GiB). If the file is sound, unpack it or save it as CSV, and load that."
        )
