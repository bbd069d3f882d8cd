"""Look up a sheet's headers by the names that each column goes by."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import polars as pl

from ladder_audit import text
from ladder_audit.errors import LadderError, unknown
from ladder_audit.log.options import IN_MAP, pair_option
from ladder_audit.log.problems import HIDDEN
from ladder_audit.log.recognize import synonyms
from ladder_audit.log.recognize.cells import is_error, without_blanks
from ladder_audit.log.recognize.synonyms import SYNONYMS
from ladder_audit.log.recognize.vocabulary import squeeze
from ladder_audit.messages import message_of, option
from ladder_audit.schemas import models

SAMPLE_ROWS = 200
_DUPLICATE = re.compile(r" \(again( \d+)?\)$")  # what a header gets when an earlier column has it too


class LayoutError(LadderError):
    """A sheet's columns cannot be told."""


class MissingColumnsError(LayoutError):
    """The headers do not give what the table needs."""


@dataclass
class Layout:
    """The header of each field. A time may have its time of day in a second column."""

    columns: dict[str, str] = field(default_factory=dict)
    clocks: dict[str, str] = field(default_factory=dict)
    sides: tuple[str, str] | None = None  # which of `synonyms.SIDES` the games have
    score: list[str] = field(default_factory=list)  # the headers of the score as written: one, or one for each set
    warnings: list[str] = field(default_factory=list)

    def used(self) -> set[str]:
        return {*self.columns.values(), *self.clocks.values()}

    @property
    def lone_time(self) -> str | None:
        """Which of its two times a game has, if it has only one."""
        times = [name for name in ("started_at", "ended_at") if name in self.columns]
        return times[0] if len(times) == 1 else None

    @property
    def winner_first(self) -> bool:
        """Whether the sides are the winner and the loser."""
        return "winner" in self.columns and self.columns["winner"] == self.columns.get("player1")


def targets(table: str) -> list[str]:
    """What `map` and `columns` may name."""
    return list(dict.fromkeys([*models.fields(table), *SYNONYMS[table]]))


def _spellings(header: str) -> list[str]:
    """A header as it stands, then without a remark in brackets, then without `name` or `utc` at its end."""
    forms = [squeeze(header), squeeze(re.sub(r"\(.*\)|\[.*\]", "", header[:200]))]
    for suffix in (*synonyms.NAME_SUFFIXES, "utc"):
        forms += [forms[1].removesuffix(suffix), forms[1].removesuffix(suffix).removesuffix("user")]
    return [form for form in dict.fromkeys([*forms, forms[1].removeprefix("nameof")]) if form]


class Headers:
    """A sheet's headers, and the layout found among them so far."""

    def __init__(self, table: str, cells: pl.DataFrame, mapping: Mapping[str, str]) -> None:
        self.table, self.cells, self.layout = table, cells, Layout()
        self.spellings = {header: _spellings(header) for header in cells.columns}
        self.mapped: dict[str, str] = {}
        self.unwanted: set[str] = set()  # fields that `map` sets to `_`, since the file lacks them
        for target, header in mapping.items():
            name = next((name for name in targets(table) if squeeze(name) == squeeze(target)), None)
            if name is None:
                raise LayoutError(message_of(unknown(f"{table} column" + IN_MAP, target, targets(table))))
            if header == "_":
                self.unwanted.add(name)
            else:
                self.mapped[name] = self._header(header)

    def _header(self, given: str) -> str:
        close = [header for header in self.cells.columns if squeeze(header) == squeeze(given)]
        if given in close or len(close) == 1:
            return given if given in close else close[0]
        raise MissingColumnsError(message_of(unknown("header" + IN_MAP, given, self.cells.columns)))

    def missing(self, what: str, example: str) -> MissingColumnsError:
        headers = text.some((repr(header[:60]) for header in self.cells.columns), 20)
        if self.table == "logins":  # with no header row, these are an address and a device
            headers = HIDDEN
        unheaded = ", or, if the file has no header, name them all with " + option("columns") + "."
        return MissingColumnsError(f"{what} among the headers {headers}. Name the column with " + example + unheaded)

    def candidates(self, words: Iterable[str]) -> list[str]:
        """Headers that match, best first. One that `map` has claimed is not guessed at again."""
        ranks = {word: rank for rank, word in enumerate(dict.fromkeys(words))}
        scored = {
            header: min((ranks[form], loose) for loose, form in enumerate(forms) if form in ranks)
            for header, forms in self.spellings.items()
            if not ranks.keys().isdisjoint(forms) and header not in self.mapped.values()
        }
        return sorted(scored, key=scored.__getitem__)

    def words(self, name: str) -> tuple[str, ...]:
        """The headers that a field goes by, best first."""
        return (squeeze(name), *SYNONYMS[self.table].get(name, synonyms.COMMON.get(name, ())))

    def look_up(self, name: str, words: Iterable[str] | None = None) -> str | None:
        """The best header for a field, if there is one."""
        if name in self.mapped or name in self.unwanted:
            return self.mapped.get(name)
        found = self.candidates(self.words(name) if words is None else words)
        self.refuse_twins(name, found)
        return found[0] if found else None

    def refuse_twins(self, name: str, found: list[str]) -> None:
        """Two different columns that have an equal claim, such as `Result (Ada)` and `Result (Bo)`."""
        for other in found[1:]:
            claims = {squeeze(re.sub(r"\(.*\)", "", header)) for header in (found[0], other)}
            is_equal = squeeze(_DUPLICATE.sub("", other)) == squeeze(found[0]) or (len(claims) == 1 and "(" in found[0])
            if is_equal and not self.cells[other].equals(self.cells[found[0]]):
                target = name if self.table == "games" else f"{self.table}.{name}"
                choice = pair_option("map", {target: found[0]})
                raise LayoutError(f"both {found[0]!r} and {other!r} could be {name}. Choose with " + choice + ".")

    def pair(self, words: Iterable[str]) -> list[str]:
        """Two columns under one header, in file order."""
        for word in words:
            found = [header for header in self.free() if squeeze(_DUPLICATE.sub("", header)) == word]
            if len(found) == 2:
                return found
        return []

    def free(self) -> list[str]:
        """The headers that no field has yet."""
        taken = {*self.layout.used(), *self.mapped.values()}
        return [header for header in self.cells.columns if header not in taken]

    def take(self, name: str, header: str | None) -> bool:
        """Give a field its header, and say whether it got one."""
        if header is None or name in self.unwanted:
            return False
        self.layout.columns[name] = header
        return True

    def filled(self, header: str) -> pl.Series:
        """A sample of a column's values."""
        sample = _values(self.cells[header].head(SAMPLE_ROWS))
        if len(sample) < SAMPLE_ROWS / 10 and self.cells.height > SAMPLE_ROWS:
            return _values(self.cells[header]).head(SAMPLE_ROWS)
        return sample


def _values(cells: pl.Series) -> pl.Series:
    filled = without_blanks(cells).drop_nulls()
    return filled.filter(~is_error(filled))
