"""Deciding which of a file's columns holds what."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import polars as pl

from ladder_audit import text
from ladder_audit.errors import LadderError, unknown
from ladder_audit.log import models, synonyms
from ladder_audit.log.cells import without_blanks
from ladder_audit.log.results import read_result
from ladder_audit.log.synonyms import SHAPES, SYNONYMS, Shape
from ladder_audit.log.times import CLOCK_ONLY, EXCEL_CLOCK, TimeColumn
from ladder_audit.log.vocabulary import squeeze

SAMPLE_ROWS = 200
DUPLICATE = re.compile(r" \(again( \d+)?\)$")  # what a header gets when an earlier column has it too


class MissingColumnsError(LadderError):
    """The headers do not give what the table needs."""


@dataclass
class Layout:
    """The header of each field. A time may have its time of day in a second column."""

    columns: dict[str, str] = field(default_factory=dict)
    clocks: dict[str, str] = field(default_factory=dict)
    shape: Shape | None = None
    warnings: list[str] = field(default_factory=list)

    def used(self) -> set[str]:
        return {*self.columns.values(), *self.clocks.values()}


def targets(table: str) -> list[str]:
    """What `--map` and `--columns` may name."""
    return list(dict.fromkeys([*models.fields(table), *SYNONYMS[table]]))


def recognize(table: str, sample: pl.DataFrame, mapping: Mapping[str, str], *, seated: bool = False) -> Layout:
    """`seated` says that the log has a seats table, so that games need no players."""
    finder = _Finder(table, sample, mapping)
    if table == "games":
        finder.find_games(seated)
    for name in models.fields(table):
        if table != "games" or name not in (*Shape("player1", "player2"), "started_at", "ended_at", "result"):
            finder.find(name)
    missing = [name for name in models.required(table) if name not in finder.layout.columns]
    if table != "games" and missing:
        raise finder.missing(f"no column for {' or '.join(missing)}", f"--map {table}.{missing[0]}=HEADER")
    return finder.layout


def _spellings(header: str) -> list[str]:
    """A header as it stands, then without a remark in brackets, then without `name` or `utc` at its end."""
    forms = [squeeze(header), squeeze(re.sub(r"\(.*\)|\[.*\]", "", header))]
    for suffix in (*synonyms.NAME_SUFFIXES, "utc"):
        forms += [forms[1].removesuffix(suffix), forms[1].removesuffix(suffix).removesuffix("user")]
    return [form for form in dict.fromkeys([*forms, forms[1].removeprefix("nameof")]) if form]


class _Finder:
    def __init__(self, table: str, sample: pl.DataFrame, mapping: Mapping[str, str]) -> None:
        self.table, self.sample, self.layout = table, sample, Layout()
        self.spellings = {header: _spellings(header) for header in sample.columns}
        self.mapped: dict[str, str] = {}
        for target, header in mapping.items():
            name = next((name for name in targets(table) if squeeze(name) == squeeze(target)), None)
            if name is None:
                raise unknown(f"{table} column in --map", target, targets(table))
            self.mapped[name] = self._header(header)

    def _header(self, given: str) -> str:
        close = [header for header in self.sample.columns if squeeze(header) == squeeze(given)]
        if given in self.sample.columns or len(close) == 1:
            return given if given in self.sample.columns else close[0]
        raise MissingColumnsError(str(unknown("header in --map", given, self.sample.columns)))

    def missing(self, what: str, example: str) -> MissingColumnsError:
        return MissingColumnsError(
            f"{what} among the headers {text.some(map(repr, self.sample.columns), 20)}. Name the column with "
            f"{example}, or, if the file has no header, name them all with --columns."
        )

    def candidates(self, words: Iterable[str]) -> list[str]:
        """Headers that match, best first. One that `--map` has claimed is not guessed at again."""
        ranks = {word: rank for rank, word in enumerate(dict.fromkeys(words))}
        scored = {
            header: min((ranks[form], loose) for loose, form in enumerate(forms) if form in ranks)
            for header, forms in self.spellings.items()
            if not ranks.keys().isdisjoint(forms) and header not in self.mapped.values()
        }
        return sorted(scored, key=scored.__getitem__)

    def words(self, name: str) -> tuple[str, ...]:
        return (squeeze(name), *SYNONYMS[self.table].get(name, synonyms.COMMON.get(name, ())))

    def look_up(self, name: str, words: Iterable[str] | None = None) -> str | None:
        if name in self.mapped:
            return self.mapped[name]
        found = self.candidates(self.words(name) if words is None else words)
        twins = [other for other in found[1:] if squeeze(DUPLICATE.sub("", other)) == squeeze(found[0])]
        if twins and not self.sample[twins[0]].equals(self.sample[found[0]]):
            raise LadderError(
                f"both {found[0]!r} and {twins[0]!r} could be {name}. Choose with --map '{name}={found[0]}'."
            )
        return found[0] if found else None

    def take(self, name: str, header: str | None) -> bool:
        if header is not None:
            self.layout.columns[name] = header
        return header is not None

    def find(self, name: str) -> None:
        if name in self.layout.columns:
            return
        if models.fields(self.table).get(name) == "time":
            self.take_time(name, *self.time_columns(name, self.words(name)))
        elif name in self.mapped or (header := self.look_up(name)) not in self.layout.used():
            self.take(name, self.mapped.get(name) or header)
        elif name in ("white", "challenger"):
            self.take(name, header)

    def filled(self, header: str) -> pl.Series:
        return without_blanks(self.sample[header]).drop_nulls()

    # Times

    def is_clock(self, header: str) -> bool:
        cells = self.filled(header).str.replace(EXCEL_CLOCK, "").str.replace(r"^(\d\d:\d\d:\d\d)\.0+$", "$1")
        clocks = cells.str.contains(CLOCK_ONLY) & cells.str.contains(r"(?i)^([01]?\d|2[0-4])([:h]|\s*[ap])")
        return clocks.sum() > 0.8 * len(cells)

    def is_dated(self, header: str) -> bool:
        cells = self.filled(header)
        times = TimeColumn(cells.filter(~cells.str.contains(r"^\d{1,4}$")))
        read = max(times.settle(order, "UTC").values.count() for order in ("day-first", "month-first"))
        return read > 0.5 * len(cells)

    def time_columns(self, name: str, words: Iterable[str]) -> tuple[str | None, str | None]:
        """The column with a time's date, and the one with its time of day if that is separate."""
        free = [header for header in self.candidates(words) if header not in self.layout.used()]
        found = [self.mapped[name], *free] if name in self.mapped else free
        if len(found) > 1 and name not in self.mapped and not self.is_clock(found[1]):
            self.look_up(name, words)  # refuses two columns with one header
        clocks = [header for header in found if self.is_clock(header)]
        dated = [
            header
            for header in found
            if header not in clocks
            and (header == self.mapped.get(name) or squeeze(header) not in synonyms.WEAK_TIME or self.is_dated(header))
        ]
        return next(iter(dated), None), next(iter(clocks), None)

    def take_time(self, name: str, dated: str | None, clock: str | None) -> None:
        if self.take(name, dated) and clock:
            self.layout.clocks[name] = clock

    def find_game_times(self) -> None:
        start, start_clock = self.time_columns("started_at", synonyms.STARTS)
        end, end_clock = self.time_columns("ended_at", synonyms.ENDS)
        day, clock = self.time_columns("", synonyms.ANY_TIME)
        created, _ = self.time_columns("", synonyms.CREATED[: len(synonyms.CREATED) // 4 if end else None])
        if "ended_at" in self.mapped:
            end_clock = end_clock or clock
        if start_clock and not start:
            start, day = day or end, day if end_clock else None
        if end and not start:
            start = created
        if not end:
            end = day or (start if end_clock else None)
            end_clock = end_clock or clock
        if not (start and end):  # a lone time is the end
            start, end, end_clock = None, end or start or created, end_clock if end else start_clock or clock
        self.take_time("started_at", start, start_clock)
        self.take_time("ended_at", end, end_clock)
        if not end:
            for header in self.sample.columns:
                if header not in self.layout.used() and self.filled(header).str.contains(r"\d\D+\d").any():
                    self.warn_of_unused_dates(header)

    def warn_of_unused_dates(self, header: str) -> None:
        if self.is_dated(header):
            self.layout.warnings.append(
                f"no time column was recognized, so file order holds. {header!r} looks like dates: "
                f"to use it, pass --map 'ended_at={header}'"
            )

    # Games

    def find_games(self, seated: bool) -> None:
        self.find_sides(seated)
        shape = self.layout.shape
        if shape:
            self.find_scores(shape)
            self.take("winner", self.side("winner"))
            self.take("loser", self.side("loser"))
            self.take("draw", self.look_up("draw"))
        self.take("result", self.look_up("result"))
        columns = self.layout.columns
        if shape and not ({"result", "winner"} & columns.keys() or {"score1", "score2"} <= columns.keys()):
            weak = self.look_up("result", synonyms.WEAK_RESULT)
            if not self.take("result", weak or next(filter(self.holds_chess_results, self.sample.columns), None)):
                raise self.missing("no result, winner or pair of scores", "--map result=HEADER or --map winner=HEADER")
        self.find_game_times()
        if not self.take("game_id", self.look_up("game_id")):
            weak_ids = (header for header in self.candidates(synonyms.WEAK_GAME_ID) if self.is_serial(header))
            self.take("game_id", next(weak_ids, None))

    def side(self, name: str) -> str | None:
        """A column of players: by name if there is one, otherwise by id."""
        found = self.look_up(name)
        return found or self.look_up(name, [f"{word}id" for word in self.words(name)])

    def find_sides(self, seated: bool) -> None:
        named = sorted(
            SHAPES, key=lambda shape: -len(self.mapped.keys() & set(shape) - {"white", "challenger", "winner"})
        )
        for shape in named:
            first, second = self.side(shape.first), self.side(shape.second)
            if first and second and first != second:
                self.layout.shape = shape
                self.layout.columns |= {"player1": first, "player2": second}
                for mapped_as, header in (("player1", first), ("player2", second)):
                    self.note_role(mapped_as, header)
                return
        if not (seated and self.look_up("game_id")):
            raise self.missing("no two columns of players", "--map player1=HEADER --map player2=HEADER")

    def note_role(self, side: str, header: str) -> None:
        """A side that `--map` named keeps what its header says of it."""
        for role in ("white", "challenger", "winner"):
            if self.mapped.get(side) == header and set(self.spellings[header]) & set(self.words(role)):
                self.layout.columns[role] = header

    def find_scores(self, shape: Shape) -> None:
        """Scores named after the sides come first, so that they cannot be given to the wrong one."""
        for name, seat, side in (("score1", "player1", shape.first), ("score2", "player2", shape.second)):
            stems = (*self.spellings[self.layout.columns[seat]], *self.words(side))
            forms = [form for word in synonyms.SCORE_WORDS for stem in stems for form in (stem + word, word + stem)]
            self.take(name, self.look_up(name, forms))
        if {"score1", "score2"} <= self.layout.columns.keys():
            return
        twins = [h for h in self.sample.columns if squeeze(DUPLICATE.sub("", h)) in synonyms.SCORE_WORDS[:4]]
        listed = self.candidates(["score0"]) + self.candidates(["score1"])
        pair = listed if len(listed) == 2 else twins if len(twins) == 2 and DUPLICATE.search(twins[1]) else None
        for name, header in zip(("score1", "score2"), pair or (None, None), strict=True):
            self.take(name, self.mapped.get(name) or header or self.look_up(name))

    def holds_chess_results(self, header: str) -> bool:
        cells = self.filled(header)
        return len(cells) > 0 and all(len(cell) > 2 and cell[1] in "-/" and read_result(cell, {}) for cell in cells)

    def is_serial(self, header: str) -> bool:
        cells = self.filled(header)
        return len(cells) == self.sample.height and cells.is_unique().all() and cells.str.contains(r"\d$").all()
