"""An audit that could not be made. Each report then holds the error, so that an older one cannot pass for it."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl

from ladder_audit import text
from ladder_audit.errors import LadderError
from ladder_audit.log.problems import PROBLEM_SCHEMA, BadRowsError, describe_problems
from ladder_audit.messages import with_flags
from ladder_audit.present.ci.places import from_root

TITLE = "Nothing was checked"


class BadRow(NamedTuple):
    message: str
    path: str | None
    line: int | None


@dataclass(frozen=True)
class Failure:
    error: LadderError
    folder: Path  # that which the log's files are named from

    @property
    def lines(self) -> list[str]:
        return list(map(text.printable, with_flags(self.error).split("\n")))

    @property
    def problems(self) -> pl.DataFrame:
        """Empty unless bad rows were the cause."""
        return self.error.problems if isinstance(self.error, BadRowsError) else PROBLEM_SCHEMA.to_frame()

    def bad_rows(self, most: int) -> list[BadRow]:
        first = self.problems.head(most)
        places = zip(describe_problems(first, None), first["file"], first["line"], strict=True)
        return [BadRow(message, from_root(self.folder / file), line) for message, file, line in places]
