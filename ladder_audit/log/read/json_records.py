"""Read JSON and JSON Lines. Nested values become columns with dotted names, such as `player1.name`."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from types import ModuleType
from typing import Any

from ladder_audit.errors import LadderError
from ladder_audit.log.read import size_limits
from ladder_audit.log.read.sheet import Record, Sheet, from_records
from ladder_audit.log.read.sites import chess_com, lichess, ogs
from ladder_audit.schemas.models import MODELS

JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*([\[{\]"]|$))')
_SPACE = re.compile(r"\s*")
_SHORT_LIST = 8  # longer lists, such as a game's moves, stay in one cell
_Records = list[tuple[int, dict[str, Any]]]


def read_json(source: str, label: str) -> list[Sheet]:
    # Numbers keep their spelling: an id must not pass through a float.
    document = _Document(source, label, numbers=str)
    try:
        tables = document.tables()
    except json.JSONDecodeError as error:
        raise LadderError(
            f"{label} line {error.lineno}, character {error.colno}: not valid JSON ({error.msg}). "
            "Mend it there, or export the file again."
        ) from error
    except RecursionError:
        raise size_limits.nested_too_deep(f"{label} line {document.line()}") from None
    sheets = [_sheet(records, label, name) for name, records in tables.items()]
    for sheet in sheets:
        if sheet.notes["format"] == "JSON":  # a site's games are queried as they were translated
            sheet.nested = partial(_nested, source, label, sheet.name)
        if document.has_next_page:
            sheet.warnings.append(f"{label}: it is one page of a longer list. Save the other pages, and load them all")
    return sheets


def _sheet(records: _Records, label: str, name: str | None) -> Sheet:
    site = _site_of(records[0][1]) if records else None
    games = ((line, site.as_game(record) if site else record) for line, record in records)
    rows = ((line, _flatten(game, f"{label} line {line}")) for line, game in games)
    sheet = from_records(rows, label, site.NAME if site else "JSON", name)
    return site.review(sheet) if site and hasattr(site, "review") else sheet


def _site_of(record: dict[str, Any]) -> ModuleType | None:
    return next((site for site in (lichess, ogs, chess_com) if site.is_game(record)), None)


def _nested(source: str, label: str, name: str | None) -> list[str]:
    return [json.dumps(record) for _, record in _Document(source, label, numbers=None).tables()[name]]


def _is_list_of_records(value: object) -> bool:
    """Here and under ids, some databases leave a null where a record was deleted."""
    return isinstance(value, list) and isinstance(next((one for one in value if one is not None), {}), dict)


def _is_keyed_by_id(members: dict[str, Any]) -> bool:
    """Whether an object holds records under their ids, and is no wrapper around tables."""
    records = [record for record in members.values() if record is not None]
    if not records or not all(isinstance(record, dict) for record in records):
        return False
    lists = {key for record in records for key, value in record.items() if _is_list_of_records(value)}
    if len(records) == 1:
        return not lists and not all(isinstance(value, dict | None) for value in records[0].values())
    return bool(set.intersection(*map(set, records))) and lists.isdisjoint(("games", "matches", "results"))


class _Document:
    """Finds the lists of records in a document, and the line on which each record starts."""

    def __init__(self, source: str, label: str, numbers: Callable[[str], Any] | None) -> None:
        self._source, self._label = source, label
        self._position = self._counted_to = 0
        self._line = 1
        self._decoder = json.JSONDecoder(parse_int=numbers, parse_float=numbers, parse_constant=lambda _: None)
        self.has_next_page = False

    def tables(self) -> dict[str | None, _Records]:
        if self._peek() == "[":
            records: _Records = []
            while self._peek():
                records += self._array()
            return {None: records}
        start, values = self._position, []
        while self._peek():
            values.append(self._record())
        members = values[0][1]
        if len(values) > 1 or _site_of(members):
            return {None: values}
        self._position, self._counted_to, self._line = start, 0, 1
        lists = {".".join(path) or None: records for path, records in self._lists_in_object(members, ())}
        # One game may hold lists of its own (players, moves), and is then no wrapper of tables.
        is_one_game = any(key in members and key not in lists for key in ("result", "winner", "status", "player1"))
        if not lists or (is_one_game and lists.keys() <= {*MODELS, "teams", "sides"} - {"games"}):
            return {None: values}
        self.has_next_page = str(members.get("next")).startswith("http")
        return lists

    def line(self) -> int:
        self._line += self._source.count("\n", self._counted_to, self._position)
        self._counted_to = self._position
        return self._line

    def _lists_in_object(self, members: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], _Records]]:
        """`members` is the object that starts here, already decoded."""
        if _is_keyed_by_id(members):
            keyed = ((key, *self._record()) for key in self._keys() if not self._skip_null())
            yield path, [(line, {"id": key} | record) for key, line, record in keyed]
            return
        for key in self._keys():
            if self._peek() == "{" and isinstance(members.get(key), dict):
                yield from self._lists_in_object(members[key], (*path, key))
            elif self._peek() == "[" and _is_list_of_records(members.get(key)):
                yield (*path, key), self._array()
            else:
                self._value()

    def _keys(self) -> Iterator[str]:
        """Stop at each value of the object that starts here, for the caller to read it."""
        for _ in self._members("}"):
            key = self._value()
            self._expect(":")
            yield key

    def _array(self) -> _Records:
        if self._peek() != "[":
            raise json.JSONDecodeError("Extra data", self._source, self._position)
        return [self._record() for _ in self._members("]") if not self._skip_null()]

    def _members(self, closer: str) -> Iterator[None]:
        """Stop at each member of the array or object that starts here, for the caller to read it."""
        self._position += 1
        while self._peek() != closer:
            yield None
            if self._peek() != closer:
                self._expect(",")
        self._position += 1

    def _skip_null(self) -> bool:
        return self._peek() == "n" and self._value() is None

    def _record(self) -> tuple[int, dict[str, Any]]:
        self._peek()
        line, value = self.line(), self._value()
        if not isinstance(value, dict):
            raise LadderError(f'{self._label} line {line}: each record must be an object, such as {{"player1": …}}.')
        return line, value

    def _value(self) -> Any:
        self._peek()
        value, self._position = self._decoder.raw_decode(self._source, self._position)
        return value

    def _expect(self, character: str) -> None:
        if self._peek() != character:
            raise json.JSONDecodeError(f"Expecting {character!r}", self._source, self._position)
        self._position += 1

    def _peek(self) -> str:
        """The next character after any spaces, or nothing at the end."""
        if space := _SPACE.match(self._source, self._position):
            self._position = space.end()
        return self._source[self._position : self._position + 1]


def _flatten(record: dict[str, Any], place: str) -> Record:
    cells: Record = {}

    def visit(path: str, value: Any, depth: int) -> None:
        if depth > size_limits.JSON_DEPTH:
            raise size_limits.nested_too_deep(place)
        if isinstance(value, dict) or (isinstance(value, list) and len(value) <= _SHORT_LIST):
            for key, member in value.items() if isinstance(value, dict) else enumerate(value):
                visit(f"{path}.{key}" if path else str(key), member, depth + 1)
        else:
            cell = value if value is None or isinstance(value, str) else json.dumps(value)
            cells[_whole_characters(path)] = cell and _whole_characters(cell)

    visit("", record, 0)
    return cells


def _whole_characters(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no table can hold."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
