"""Collect a load's bad rows and warnings, and word the error that lists the bad rows."""

from collections import Counter
from collections.abc import Mapping, Sequence

import polars as pl

from ladder_audit import text
from ladder_audit.errors import LadderError
from ladder_audit.messages import Message, option, with_flags
from ladder_audit.schemas.models import TIME

# Columns that every table carries while it is being read: each row's number in its table, and that of the sheet
# that it came from. Only the `SOURCE` columns stay.
ROW, PART = "_row", "_part"
SOURCE = ("source_file", "source_line")
CELL = "_cell:"  # before a header, it names a column of cells as they were written

_COLUMNS = ("table", "file", "line", "column", "value", "problem", "remedy")
PROBLEM_SCHEMA = pl.Schema([(name, pl.Int64() if name == "line" else pl.String()) for name in _COLUMNS])
REJECTED_SCHEMA = pl.Schema({**PROBLEM_SCHEMA, "row": pl.String(), "ladder": pl.String(), "at": TIME, "until": TIME})
HIDDEN = "(hidden)"
_HEX = r"[\da-fA-F]{1,4}"
ADDRESS = rf"\b(\d{{1,3}}\.){{3}}\d{{1,3}}\b|\b({_HEX}:){{7}}{_HEX}\b|\b({_HEX}:)+:[\da-fA-F:]*"
_IN_PYTHON = "_remedy_in_python"  # `remedy` names flags, since it goes into JSON and stores
_LINES = 8  # named in a warning
_LISTED = 50  # problems shown for each kind before the rest are counted
_Text = str | pl.Expr


def _expr(value: _Text) -> pl.Expr:
    return pl.lit(str(value)) if isinstance(value, str) else value.cast(pl.String)


def numbered(rows: pl.DataFrame) -> pl.DataFrame:
    """Rows that no load has numbered, as one part."""
    return rows.with_row_index(ROW).with_columns(pl.lit(0, pl.UInt32).alias(PART))


def shown(rows: pl.DataFrame, column: str) -> pl.Expr:
    """A parsed column as a message shows it."""
    return pl.col(column).dt.strftime(text.ISO_FORMAT) if rows[column].dtype == TIME else pl.col(column)


class Problems:
    """Everything wrong with, or worth a warning about, the rows read so far."""

    def __init__(self) -> None:
        self._found = [pl.DataFrame(schema={**PROBLEM_SCHEMA, _IN_PYTHON: pl.String, ROW: pl.UInt32, PART: pl.UInt32})]
        self.warnings: list[str] = []
        self.completed: Counter[str] = Counter()  # by table: rows whose blanks a later row filled

    def add(
        self, table: str, rows: pl.DataFrame, column: str, problem: _Text, remedy: str, value: pl.Expr | None = None
    ) -> None:
        """Record a problem in each of `rows`. The value shown is that of `column` unless given."""
        if rows.is_empty():
            return
        if value is None:
            value = shown(rows, column) if column in rows.columns else pl.lit(None)
        if table == "logins":  # in a row whose cells have slipped, any of them may be an address or a device
            value = pl.when(_expr(value) != "").then(pl.lit(HIDDEN))
        self._found.append(
            rows.select(
                table=pl.lit(table),
                file=pl.col("source_file").cast(pl.String),
                line=pl.col("source_line").cast(pl.Int64),
                column=_expr(column),
                value=_expr(value).str.replace_all(ADDRESS, HIDDEN),
                problem=_expr(problem),
                remedy=_expr(with_flags(remedy)),
                **{_IN_PYTHON: _expr(remedy), ROW: pl.col(ROW), PART: pl.col(PART)},
            )
        )

    def warn_about(self, rows: pl.DataFrame, message: str) -> None:
        """One warning per file, naming the lines of `rows`."""
        for (file,), part in rows.select(SOURCE).partition_by("source_file", as_dict=True).items():
            lines = part["source_line"].unique().sort()
            more = f" and {len(lines) - _LINES:,} more" if len(lines) > _LINES else ""
            noun = "lines" if len(lines) > 1 else "line"
            self.warnings.append(f"{file} {noun} {text.some(lines[:_LINES])}{more}: " + message)

    def rows(self, table: str) -> pl.Series:
        """The `ROW` of each bad row of a table."""
        return pl.concat(self._found).filter(pl.col("table") == table)[ROW].unique()

    def without_bad_rows(self, table: str, frame: pl.DataFrame) -> pl.DataFrame:
        bad = self.rows(table)
        return frame.filter(~pl.col(ROW).is_in(bad.implode())) if len(bad) else frame

    def frame(self, headers: Sequence[Mapping[str, str]]) -> pl.DataFrame:
        """The first problem of each cell, with columns under the `headers` that each `PART` gave them."""
        renames = {f"{part} {column}": header for part, own in enumerate(headers) for column, header in own.items()}
        header = pl.format("{} {}", PART, "column").replace_strict(renames, default=pl.col("column"))
        # A row that could not be split into cells has one problem, whatever its cells then look like.
        unsplit = (pl.col("column") == "").any().over("table", ROW)
        return (
            pl.concat(self._found)
            .filter(~unsplit | (pl.col("column") == ""))
            .with_columns(column=header)
            .unique(["table", ROW, "column"], keep="first", maintain_order=True)
            .sort(PART, "line", ROW, maintain_order=True)
        )


class BadRowsError(LadderError):
    """A log has rows that cannot be used. `problems` has one row per problem.

    Columns:
        table, file, line: Where the row is.
        column, value: The cell, under the file's own header. `column` is empty if the whole row is at fault.
        problem, remedy: What is wrong and what to do, as the command line words them.
    """

    def __init__(self, problems: pl.DataFrame) -> None:
        self.problems, self._found = problems.select(PROBLEM_SCHEMA.names()), problems
        rows = problems.n_unique(["table", ROW] if ROW in problems.columns else ["file", "line"])
        in_python = problems.with_columns(remedy=_IN_PYTHON) if _IN_PYTHON in problems.columns else problems
        listed = Message(*("".join(f"  {line}\n" for line in describe_problems(one)) for one in (in_python, problems)))
        skip = option("skip_bad_rows", True) + " to go on without them and get results marked as incomplete."
        super().__init__(f"{text.count(rows, 'bad row')}:\n" + listed + "Mend them, or pass " + skip)

    def __reduce__(self) -> tuple[type["BadRowsError"], tuple[pl.DataFrame]]:
        """So that it can come back from a worker."""
        return type(self), (self._found,)


def describe_problems(problems: pl.DataFrame, most: int | None = _LISTED) -> list[str]:
    """One line per problem, or the first `most` of each kind and a count of the rest."""
    kind = ("file", "column", "remedy")
    listed = pl.lit(True) if most is None else pl.int_range(pl.len()).over(kind) < most
    lines = []
    for row in problems.filter(listed).iter_rows(named=True):
        place = f"{row['file']} line {row['line']}" + (f", column {row['column']!r}" if row["column"] else "")
        value = row["value"] or ""
        value = value if len(value) <= 120 else value[:120] + "…"
        lines.append(f"{place}, value {value!r}: {row['problem']}; {row['remedy']}")
    rest = problems.filter(~listed).group_by(kind, maintain_order=True).agg(pl.len(), pl.col("line").max())
    for file, column, _, more, last in rest.iter_rows():
        lines.append(f"{file}: {more:,} more like these in column {column!r}, up to line {last} (`validate` lists all)")
    return list(map(text.printable, lines))
