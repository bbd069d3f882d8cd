"""Read spreadsheets: xlsx, xls and ods."""

import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from ladder_audit.errors import LadderError
from ladder_audit.log.read import size_limits
from ladder_audit.log.read.sheet import Sheet, from_frame
from ladder_audit.log.read.workbook_cells import with_cells_as_text

if TYPE_CHECKING:
    from fastexcel import ExcelReader

_EXTENT = re.compile(rb'<dimension ref="(?:[A-Z]+\d+:)?([A-Z]+)(\d+)"')
# Format 17 is the built-in mmm-yy.
_MONTH_FORMAT = re.compile(rb'(?i)<xf numFmtId="17"|formatCode="(\[[^\]"]*\])?(?=[^"]*mm)[my\\ /.,-]+(;@)?"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')


def read_workbook(path: Path, label: str) -> list[Sheet]:
    import fastexcel

    try:
        content, shows_months = path.read_bytes(), False
        if content.startswith(b"PK"):
            with zipfile.ZipFile(path) as archive:
                _check_size(archive, len(content), label)
                content, shows_months = with_cells_as_text(archive), _shows_months(archive)
        book = fastexcel.read_excel(content)
        grids = {name: _grid(book, name) for name in book.sheet_names}
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
        reason = str(error).partition("\n")[0]
        raise LadderError(
            f"{label}: not a workbook that can be read ({reason}). "
            "Save it again as xlsx, with no password, or as CSV. If it is a zip archive, download it again."
        ) from error
    grids = {name: grid for name, grid in grids.items() if not grid.is_empty()}
    sheets = []
    for name, grid in grids.items():
        file = f"{label}[{name}]" if len(grids) > 1 else label
        sheet = from_frame(grid.cast(pl.String), file, "workbook", name)
        sheets.append(replace(sheet, has_header=False, shows_months=shows_months))
    return sheets


def _shows_months(archive: zipfile.ZipFile) -> bool:
    return "xl/styles.xml" in archive.namelist() and bool(_MONTH_FORMAT.search(archive.read("xl/styles.xml")))


def _grid(book: "ExcelReader", name: str) -> pl.DataFrame:
    """As text, so that one stray cell cannot change the type of a column."""
    cells, errors = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_arrow_with_errors()
    grid = pl.DataFrame(cells)
    for error in errors.errors if errors else []:  # those of xls, which is no XML
        grid[error.offset_position] = "#ERROR!"
    return grid


def _check_size(archive: zipfile.ZipFile, size: int, label: str) -> None:
    size_limits.check_unpacked(label, size, sum(member.file_size for member in archive.infolist()))
    for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
        with archive.open(name) as member:
            declared = _EXTENT.search(member.read(4096))
        # The declared extent counts cells that are only formatted, which cost nothing.
        if declared and _is_too_far(*declared.groups()):
            filled = _FILLED_CELL.findall(archive.read(name)) or [(b"A", b"1")]
            column = max((letters for letters, _ in filled), key=lambda letters: (len(letters), letters))
            row = max((digits for _, digits in filled), key=int)
            if _is_too_far(column, row):
                raise LadderError(
                    f"{label}: a sheet reaches to cell {(column + row).decode()}, over the limit of "
                    f"{size_limits.SHEET_CELLS:,} cells. Delete the stray cells, or save the sheet as CSV."
                )


def _is_too_far(column: bytes, row: bytes) -> bool:
    """Whether too many cells lie above and to the left of this one."""
    columns = 0
    for letter in column:
        columns = columns * 26 + letter - ord("A") + 1
    return columns * int(row) > size_limits.SHEET_CELLS
