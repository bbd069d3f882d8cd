"""Parse columns of text, numbers, yes/no answers and known words."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import polars as pl

from ladder_audit.background import WORTH_A_THREAD
from ladder_audit.log.recognize.vocabulary import BLANKS, BOOLEANS, WORDS, squeeze

SPACES = " \t\r\n\u00a0\u200b\u202f\u3000\ufeff"
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")  # 1,500 or 1.500
_PLAIN_MARKS = str.maketrans("−．，", "-.,")
# What spreadsheets show in place of a value. In every language, most are like #REF! or #NAME?; those for #N/A vary.
ERROR = (
    r"^\s*(#[¡¿]?\p{Lu}[\p{Lu}/_.]{2,}( \p{Lu}+)?0?[!?]|#{4,}|(Err|Errore|Erreur|Erro|Fehler|Fout) ?: ?[57]\d\d"
    r"|#(N/A|NV|N/D|N/B|I/T|Н/Д|Δ/Υ|YOK|BRAK|HIÁNYZIK|NENÍ_K_DISPOZICI|GETTING_DATA))\s*$"
)


class Fault(NamedTuple):
    """One thing that is wrong with some cells of a column."""

    rows: pl.Series  # true where it applies
    problem: str
    remedy: str


class Parsed(NamedTuple):
    values: pl.Series
    faults: list[Fault]


def as_text(cells: pl.Series) -> pl.Series:
    """Any column as text. A whole number loses the `.0` that pandas gives it in a column with blanks."""
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series(cells.name, [None if cell is None else str(cell) for cell in cells.to_list()], pl.String)
    if cells.dtype.is_decimal():
        return cells.cast(pl.String).str.replace(r"\.0+$", "")
    return cells.cast(pl.String)


def trimmed(cells: pl.Series) -> pl.Series:
    text = as_text(cells).str.strip_chars(SPACES)
    filled = text != ""
    return text if filled.all() else only(text, filled)


def without_blanks(cells: pl.Series) -> pl.Series:
    """Trimmed text in which `NA`, `null` and the like are blank. Not for names."""
    text = trimmed(cells)
    short = text.filter(text.str.len_bytes() <= max(map(len, BLANKS))).unique()
    spelled = [cell for cell in short if cell is not None and cell.lower() in BLANKS]
    return only(text, ~text.is_in(spelled)) if spelled else text


def only(values: pl.Series, where: pl.Series) -> pl.Series:
    """The values, blank except `where`."""
    return pl.select(pl.when(where).then(values)).to_series()


def encoded(text: pl.Series) -> tuple[pl.Series, pl.Series]:
    """A column's distinct values, in no set order, and each cell's place among them."""
    if len(text) > WORTH_A_THREAD:  # with many values, Arrow is twice as quick, which repays its import
        import pyarrow  # type: ignore[import-untyped, unused-ignore]

        found = pyarrow.chunked_array(text).dictionary_encode()
        places = pl.Series(text.name, pyarrow.concat_arrays([chunk.indices for chunk in found.chunks]))
        return pl.Series(found.chunks[-1].dictionary), places.reinterpret(signed=False)
    categories = pl.Categories.random()
    coded = text.cast(pl.Categorical(categories))  # the categories last only as long as this does
    return categories.to_series(), coded.to_physical()


def by_distinct(text: pl.Series, parse: Callable[[str], Any], dtype: pl.DataType) -> pl.Series:
    """Apply a Python function once to each distinct value."""
    distinct = text.drop_nulls().unique()
    if distinct.is_empty():
        return pl.repeat(None, len(text), dtype=dtype, eager=True)
    parsed = pl.Series([parse(cell) for cell in distinct], dtype=dtype)
    return text.replace_strict(distinct, parsed, default=None, return_dtype=dtype)


def unread(text: pl.Series, values: pl.Series) -> pl.Series:
    """True where a cell has text, but gave no value."""
    return text.is_not_null() & values.is_null()


def is_error(cells: pl.Series) -> pl.Series:
    """True where a cell holds a spreadsheet's error."""
    if cells.dtype != pl.String:
        return pl.repeat(False, len(cells), eager=True)
    return cells.str.contains(ERROR).fill_null(False)


def parse_booleans(cells: pl.Series) -> Parsed:
    text = without_blanks(cells)
    values = by_distinct(text, lambda cell: BOOLEANS.get(cell.lower().removesuffix(".0")), pl.Boolean())
    return Parsed(values, [Fault(unread(text, values), "not true or false", "write true or false, or leave it blank")])


def parse_words(cells: pl.Series, column: str) -> pl.Series:
    """Known words in their usual spellings. Any other text is kept, for the table's model to judge."""
    known = WORDS[column]
    return by_distinct(without_blanks(cells), lambda cell: known.get(squeeze(cell), cell) or None, pl.String())


def parse_penalties(cells: pl.Series) -> pl.Series:
    """As `parse_words`, with `Dropped 3 places` as `drop 3`."""
    drops = r"(?i)^(?:drop|dropped|down)\s*(?:by\s*)?(\d+)(?:\s*(?:rung|place)s?)?$"
    return parse_words(cells, "rulings.penalty").str.replace(drops, "drop $1")


def parse_numbers(cells: pl.Series, *, whole: bool, separator: str | None) -> Parsed:
    faults = []
    text = without_blanks(cells)
    values = text.cast(pl.Float64, strict=False)
    if unread(text, values).any() or text.str.contains(r"\.\d{3}$").any():
        # The whole column decides what commas and points mean, since `1,500` alone could be either.
        distinct = text.drop_nulls().unique().to_list()
        plain = (cell for cell in distinct if not _GROUPED.fullmatch(cell))
        decimal_marks = {match[1] for cell in plain if (match := re.search(r"([.,])\d+$", cell))}
        marks = set() if whole else decimal_marks or {"."}
        values = by_distinct(text, lambda cell: _read_number(cell, marks), pl.Float64())
        # A file with semicolons probably comes from a country that writes 1.500 for fifteen hundred.
        if not whole and not decimal_marks and separator == ";":
            problem = "the mark could be a decimal point or a thousands separator"
            remedy = "write it with no thousands separator, or with more or fewer than three decimals"
            faults.append(Fault(text.is_in(list(filter(_GROUPED.fullmatch, distinct))), problem, remedy))
    values = only(values, values.is_finite())
    if whole:
        values = only(values, (values % 1 == 0) & (values.abs() < 2**31)).cast(pl.Int64)
    kind = "a whole number" if whole else "a number"
    return Parsed(values, [*faults, Fault(unread(text, values), f"not {kind}", f"write {kind}, or leave it blank")])


def _read_number(cell: str, decimal_marks: set[str]) -> float | None:
    cell = re.sub(r"(?<=\d)[ '’\u00a0\u202f](?=\d{3})|^[#=T]|(?<=\d)(st|nd|rd|th|\.|=)$", "", cell)
    cell = cell.translate(_PLAIN_MARKS)
    if cell.endswith("½"):
        cell = f"{cell[:-1].strip()}.5"
    if grouped := _GROUPED.fullmatch(cell):
        cell = cell.replace(grouped[1], "." if grouped[1] in decimal_marks else "")
    elif mixed := re.fullmatch(r"[-+]?\d{1,3}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?", cell):
        cell = cell if cell.lstrip("-+").startswith("0") else cell.replace(mixed[1], "")
    try:
        return None if "_" in cell else float(cell.replace(",", "."))
    except ValueError:
        return None
