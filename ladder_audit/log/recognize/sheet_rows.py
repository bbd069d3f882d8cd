"""A sheet that is being parsed: its cells by field, and where its problems go."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from ladder_audit import text
from ladder_audit.log.options import ReadOptions
from ladder_audit.log.problems import Problems
from ladder_audit.log.read.sheet import Sheet
from ladder_audit.log.recognize.cells import Fault, as_text
from ladder_audit.log.recognize.headers import Layout
from ladder_audit.log.recognize.outcomes.score_columns import written_score

MOST_TYPED = 100_000  # rows, beyond which a sheet is taken for a server's


@dataclass
class SheetRows:
    table: str
    sheet: Sheet
    layout: Layout
    places: pl.DataFrame  # the file, line, part and number of each row
    options: ReadOptions
    problems: Problems

    def has(self, *names: str) -> bool:
        return all(name in self.layout.columns for name in names)

    def raw(self, name: str) -> pl.Series:
        """A field's cells, not yet parsed."""
        header = self.layout.columns[name]
        return self.score if [header] == self.layout.score[:1] else self.sheet.cells[header]

    @cached_property
    def score(self) -> pl.Series:
        """The score as it was written, if the layout has one."""
        return written_score(self.sheet.cells, self.layout.score)

    def report(self, name: str, faults: list[Fault], shown: pl.Series | None = None) -> None:
        """Record the faults of a field as bad rows. The value quoted is its cell, unless `shown` is given."""
        for rows, problem, remedy in faults:
            if rows.any():
                value = as_text(self.raw(name) if shown is None else shown).rename("value")
                found = self.places.with_columns(value).filter(rows)
                self.problems.add(self.table, found, name, problem, remedy, pl.col("value"))

    def warn(self, rows: pl.Series, message: str) -> None:
        if rows.any():
            self.problems.warn_about(self.places.filter(rows), message)

    def warn_of_words(self, name: str, unknown: pl.Series, known: Sequence[str]) -> None:
        """For a field that may hold any text. Rules that act on it refuse the log."""
        if unknown.any():
            found = text.some((repr(cell[:40]) for cell in as_text(self.raw(name)).filter(unknown).unique().sort()), 3)
            self.warn(unknown, f"{name} not understood, and kept as text: {found}. Write one of {', '.join(known)}")

    def warn_of_file(self, message: str) -> None:
        self.problems.warnings.append(f"{self.sheet.file}: " + message)
