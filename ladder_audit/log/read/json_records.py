"""Read JSON and JSON Lines. Nested values become columns with dotted names, such as `player1.name`."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ladder_audit.errors import LadderError
from ladder_audit.log.read import lichess, size_limits
from ladder_audit.log.read.sheet import Record, Sheet, from_records
from ladder_audit.schemas.models import MODELS

JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*([\[{\]"]|$))')
_SPACE = re.compile(r"\s*")
_SHORT_LIST = 8  # longer lists, such as a game's moves, stay in one cell
_Records = list[tuple[int, dict[str, Any]]]


def read_json(source: str, label: str) -> list[Sheet]:
    document = _Document(source, label)
    try:
        tables = document.tables()
    except json.JSONDecodeError as error:
        raise LadderError(
            f"{label} line {error.lineno}, character {error.colno}: not valid JSON ({error.msg}). "
            "Mend it there, or export the file again."
        ) from error
    except RecursionError:
        raise size_limits.nested_too_deep(f"{label} line {document.line()}") from None
    sheets = []
    for name, records in tables.items():
        is_lichess = bool(records) and lichess.is_lichess_game(records[0][1])
        games = ((line, lichess.as_game(record) if is_lichess else record) for line, record in records)
        rows = ((line, _flatten(game, f"{label} line {line}")) for line, game in games)
        sheets.append(from_records(rows, label, "Lichess NDJSON" if is_lichess else "JSON", name))
        if is_lichess:
            lichess.warn_of_imports(sheets[-1])
    return sheets


class _Document:
    """Finds the lists of records in a document, and the line on which each record starts."""

    def __init__(self, source: str, label: str) -> None:
        self._source, self._label = source, label
        self._position = self._counted_to = 0
        self._line = 1
        # Numbers keep their spelling: an id must not pass through a float.
        self._decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)

    def tables(self) -> dict[str | None, _Records]:
        if self._peek() == "[":
            records: _Records = []
            while self._peek():
                records += self._array()
            return {None: records}
        start, values = self._position, []
        while self._peek():
            values.append(self._record())
        if len(values) > 1 or lichess.is_lichess_game(values[0][1]):
            return {None: values}
        self._position, self._counted_to, self._line = start, 0, 1
        lists: dict[str | None, _Records] = dict(self._lists_in_object(""))
        line, members = values[0]
        # One game may hold lists of its own (players, moves), and is then no wrapper of tables.
        has_game_keys = members.keys() & {"result", "winner", "status", "player1"}
        if lists and not (has_game_keys and lists.keys() <= MODELS.keys() - {"games"}):
            return lists
        if members and all(isinstance(member, dict) for member in members.values()):  # records under their ids
            return {None: [(line, {"id": key} | member) for key, member in members.items()]}
        return {None: values}

    def line(self) -> int:
        self._line += self._source.count("\n", self._counted_to, self._position)
        self._counted_to = self._position
        return self._line

    def _lists_in_object(self, path: str) -> Iterator[tuple[str, _Records]]:
        for _ in self._members("}"):
            key = self._value()
            self._expect(":")
            if self._peek() == "{":
                yield from self._lists_in_object(f"{path}{key}.")
            elif re.compile(r"\[\s*[{\]]").match(self._source, self._position):
                yield f"{path}{key}", self._array()
            else:
                self._value()

    def _array(self) -> _Records:
        if self._peek() != "[":
            raise json.JSONDecodeError("Extra data", self._source, self._position)
        return [self._record() for _ in self._members("]")]

    def _members(self, closer: str) -> Iterator[None]:
        """Stop at each member of the array or object that starts here, for the caller to read it."""
        self._position += 1
        while self._peek() != closer:
            yield None
            if self._peek() != closer:
                self._expect(",")
        self._position += 1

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
