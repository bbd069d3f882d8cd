"""Report rows with too many or too few fields, whose cells may stand under the wrong headers."""

import polars as pl

from ladder_audit.log.read.sheet import Sheet
from ladder_audit.log.recognize.cells import Fault
from ladder_audit.log.recognize.sheet_rows import SheetRows


def check_widths(rows: SheetRows, needed: list[str]) -> None:
    """`needed` are the headers that no row can do without."""
    sheet, widths = rows.sheet, rows.sheet.widths
    if widths is None or (widths == sheet.header_fields).all():
        return
    extra = widths > sheet.header_fields
    too_long = extra & _filled(sheet, range(sheet.named, sheet.cells.width))
    too_short = widths <= max(map(sheet.cells.columns.index, needed), default=0)
    quote = "put quotes around any value with the separator in it, or give every column a header"
    faults = [
        Fault(too_long, "the row has more fields than the header", quote),
        Fault(too_short, "the row has too few fields", "complete it, or delete it if it is not data"),
    ]
    if too_long.any() or too_short.any():
        whole = pl.concat_str(pl.all(), separator=sheet.notes["separator"], ignore_nulls=True)
        rows.report("", faults, sheet.cells.select(whole).to_series())
    # Blanks at the end of a row may hide a shift, or may be harmless.
    usual = widths.mode().sort()[-1]
    odd = (widths < min(usual, sheet.named)) | (extra & (widths > usual) & _filled(sheet, [sheet.named - 1]))
    rows.warn(odd & ~too_long & ~too_short, f"not the usual {usual} fields; check that each is under its header")


def _filled(sheet: Sheet, columns: range | list[int]) -> pl.Series:
    filled = pl.repeat(False, sheet.cells.height, eager=True)
    for index in columns:
        filled |= sheet.cells.to_series(index).str.strip_chars().fill_null("") != ""
    return filled
