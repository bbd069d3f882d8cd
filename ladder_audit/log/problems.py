"""Bad rows: collecting them, and the error that lists them."""

from collections import Counter
from collections.abc import Mapping

import polars as pl

from ladder_audit import text
from ladder_audit.errors import LadderError
from ladder_audit.schemas.models import TIME

# Columns that every table carries while it is being read.
ROW, PART = "_row", "_part"
SOURCE = ("source_file", "source_line")

_COLUMNS = ("table", "file", "line", "column", "value", "problem", "remedy")
PROBLEM_SCHEMA = pl.Schema([(name, pl.Int64() if name == "line" else pl.String()) for name in _COLUMNS])
_CONTEXT: list[tuple[str, pl.DataType]] = [("row", pl.String()), ("ladder", pl.String()), ("at", TIME), ("until", TIME)]
REJECTED_SCHEMA = pl.Schema([*PROBLEM_SCHEMA.items(), *_CONTEXT])
_LINES = 8  # named in a warning
_LISTED = 50  # problems shown for each kind before the rest are counted


def _expr(value: str | pl.Expr) -> pl.Expr:
    return pl.lit(value) if isinstance(value, str) else value.cast(pl.String)


def shown(rows: pl.DataFrame, column: str) -> pl.Expr:
    """A parsed column as a message shows it."""
    return pl.col(column).dt.strftime(text.ISO_FORMAT) if rows[column].dtype == TIME else pl.col(column)


class Problems:
    """Everything wrong with, or worth a warning about, the rows read so far."""

    def __init__(self) -> None:
        self._found = [pl.DataFrame(schema={**PROBLEM_SCHEMA, ROW: pl.UInt32, PART: pl.UInt32})]
        self.warnings: list[str] = []
        self.completed: Counter[str] = Counter()  # by table: rows whose blanks a later row filled

    def add(
        self,
        table: str,
        rows: pl.DataFrame,
        column: str | pl.Expr,
        problem: str | pl.Expr,
        remedy: str | pl.Expr,
        value: pl.Expr | None = None,
    ) -> None:
        """Record a problem in each of `rows`. The value shown is that of `column` unless given."""
        if rows.is_empty():
            return
        if value is None:
            value = shown(rows, column) if isinstance(column, str) and column in rows.columns else pl.lit(None)
        self._found.append(
            rows.select(
                table=pl.lit(table),
                file=pl.col("source_file").cast(pl.String),
                line=pl.col("source_line").cast(pl.Int64),
                column=_expr(column),
                value=_expr(value),
                problem=_expr(problem),
                remedy=_expr(remedy),
                **{ROW: pl.col(ROW), PART: pl.col(PART)},
            )
        )

    def warn_about(self, rows: pl.DataFrame, message: str) -> None:
        """One warning per file, naming the lines of `rows`."""
        for (file,), part in rows.select(SOURCE).partition_by("source_file", as_dict=True).items():
            lines = part["source_line"].unique().sort()
            more = f" and {len(lines) - _LINES:,} more" if len(lines) > _LINES else ""
            self.warnings.append(f"{file} line{'s' * (len(lines) > 1)} {text.some(lines[:_LINES])}{more}: {message}")

    def rows(self, table: str) -> pl.Series:
        return pl.concat(self._found).filter(pl.col("table") == table)[ROW].unique()

    def without_bad_rows(self, table: str, frame: pl.DataFrame) -> pl.DataFrame:
        bad = self.rows(table)
        return frame.filter(~pl.col(ROW).is_in(bad.implode())) if len(bad) else frame

    def frame(self, headers: Mapping[tuple[int, str], str]) -> pl.DataFrame:
        """The first problem of each cell, with columns under the headers that their files gave them."""
        renames = pl.DataFrame(
            [(part, column, header) for (part, column), header in headers.items()],
            schema={PART: pl.UInt32, "column": pl.String, "header": pl.String},
            orient="row",
        )
        found = pl.concat(self._found)
        # A row that could not be split into cells has one problem, whatever its cells then look like.
        unsplit = (pl.col("column") == "").any().over("table", ROW)
        return (
            found.filter(~unsplit | (pl.col("column") == ""))
            .join(renames, on=[PART, "column"], how="left", maintain_order="left")
            .with_columns(column=pl.coalesce("header", "column"))
            .unique(["table", ROW, "column"], keep="first", maintain_order=True)
            .drop("header")
            .sort(PART, "line", ROW, maintain_order=True)
        )


class BadRowsError(LadderError):
    """A log has rows that cannot be used. `problems` has one row per problem."""

    def __init__(self, problems: pl.DataFrame) -> None:
        self.problems = problems.select(PROBLEM_SCHEMA.names())
        rows = problems.n_unique(["table", ROW] if ROW in problems.columns else ["file", "line"])
        lines = [f"{text.count(rows, 'bad row')}:", *(f"  {line}" for line in describe_problems(problems))]
        lines.append("Mend them, or pass --skip-bad-rows to go on without them and get results marked as incomplete.")
        super().__init__("\n".join(lines))

    def __reduce__(self) -> tuple[type["BadRowsError"], tuple[pl.DataFrame]]:
        """So that it can come back from a worker."""
        return type(self), (self.problems,)


def describe_problems(problems: pl.DataFrame, most: int | None = _LISTED) -> list[str]:
    """One line per problem, or the first `most` of each kind and a count of the rest."""
    kind = ("file", "column", "remedy")
    listed = pl.lit(True) if most is None else pl.int_range(pl.len()).over(kind) < most
    lines = []
    for row in problems.filter(listed).iter_rows(named=True):
        place = f"{row['file']} line {row['line']}" + (f", column {row['column']!r}" if row["column"] else "")
        value = row["value"] or ""
        value = value if len(value) <= 120 else value[:120] + "…"
        lines.append(text.printable(f"{place}, value {value!r}: {row['problem']}; {row['remedy']}"))
    rest = problems.filter(~listed).group_by(kind, maintain_order=True).agg(pl.len(), pl.col("line").max())
    lines += [
        text.printable(
            f"{file}: {more:,} more like these in column {column!r}, up to line {last} (`validate` lists all)"
        )
        for file, column, _, more, last in rest.iter_rows()
    ]
    return lines
