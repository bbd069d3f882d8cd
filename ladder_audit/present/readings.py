"""What `validate` and `load` print: how a log was read, and what a store gained."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import polars as pl

from ladder_audit import text
from ladder_audit.frames import as_csv
from ladder_audit.log.log import Log
from ladder_audit.log.problems import PROBLEM_SCHEMA, describe_problems
from ladder_audit.log.recognize.parsing import Reading
from ladder_audit.messages import with_flags

_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}


@dataclass(frozen=True)
class Validation:
    log: Log  # without its bad rows
    problems: pl.DataFrame
    aliases: pl.DataFrame
    needs: Mapping[str, Sequence[str]]  # for each check, what the log lacks
    warnings: Sequence[str]

    @property
    def is_valid(self) -> bool:
        return self.problems.is_empty() and not self.log.games.is_empty()

    def as_json(self) -> str:
        report = {
            "schema_version": 1,
            "valid": self.is_valid,
            "tz": self.log.tz,
            "tables": [asdict(reading) for reading in self.log.origin.readings],
            "warnings": list(map(with_flags, self.warnings)),
            "problems": self.problems.select(PROBLEM_SCHEMA.names()).to_dicts(),
            "aliases": self.aliases.to_dicts(),
            "checks": [{"check": name, "allowed": not lacks, "needs": lacks} for name, lacks in self.needs.items()],
        }
        return json.dumps(report, indent=2)

    def as_text(self) -> str:
        return "\n".join(map(text.printable, self._lines()))

    def _lines(self) -> Iterator[str]:
        for reading in self.log.origin.readings:
            yield from _reading_lines(reading)
        yield f"Times without an offset are in {self.log.tz}."
        if self.warnings:
            yield from _section("Warnings:", self.warnings)
        if self.problems.is_empty():
            yield from _section("No problems.", [])
        else:
            problems = describe_problems(self.problems, None)
            yield from _section(f"{text.count(self.problems.height, 'problem')}:", problems)
        if self.aliases.height:
            yield ""
            yield "Likely misspellings. Save the rows that are right in a file, and pass --table aliases=FILE:"
            yield from as_csv(self.aliases).removesuffix("\n").split("\n")
        yield from _section("Checks that the data allows:", [name for name, lacks in self.needs.items() if not lacks])
        if lacking := [f"{name}: needs {', '.join(lacks)}" for name, lacks in self.needs.items() if lacks]:
            yield from _section("Checks that need more data:", lacking)


def _section(title: str, lines: Sequence[str]) -> list[str]:
    return ["", title, *(f"  {with_flags(line)}" for line in lines)]


def how_read(reading: Reading) -> list[str]:
    return [f"{name}: {_SEPARATORS[note] if name == 'separator' else note}" for name, note in reading.notes.items()]


def _reading_lines(reading: Reading) -> Iterator[str]:
    yield f"{reading.table}: {text.count(reading.rows, 'row')} from {reading.file}"
    yield from (f"  {note}" for note in how_read(reading))
    for name, header in reading.columns.items():
        yield f"  {name} <- {header}"
    if reading.kept:
        yield f"  kept, not interpreted: {', '.join(reading.kept)}"
    yield ""


def changes_text(store: Path, changes: pl.DataFrame) -> str:
    lines = [
        f"  {table}: {added:,} added, {completed:,} completed, {rows:,} in all"
        + (f"; {replaced:,} replaced, and kept in the table replaced_{table}" if replaced else "")
        for table, added, completed, replaced, rows in changes.iter_rows()
    ]
    return "\n".join([text.printable(f"Loaded into {store}"), *lines])
