"""Read chess games in PGN: each game's tags become a row, and its moves are counted.

The usual Python chess library is under the GPL, and no move needs to be understood here.
"""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from ladder_audit.errors import LadderError
from ladder_audit.log.read.sheet import Record, Sheet, from_records

PGN_START = re.compile(r'^\s*\[(Event|White|Result)\s+"', re.MULTILINE)
_TAG = r'\[\s*(?P<tag>\w+)\s+"(?P<value>(?:[^"\\\n]|\\.|"(?![ \t]*\]))*)"[ \t]*\]'
_TOKEN = re.compile(
    rf"{_TAG}|(?P<comment>\{{[^}}]*\}}|;[^\n]*|^%[^\n]*)|(?P<stray>[\[{{])|(?P<moves>[^\[{{;\n]+)", re.MULTILINE
)
_MOVE = re.compile(r"[()]|(?<![\w/-])(?:[KQRBN]?[a-h]?[1-8]?[x-]?[a-h][1-8]|[O0]-[O0](?:-[O0])?)")
_RESULT = re.compile(r"(1-0|0-1|1/2-1/2|\*)\s*$")
_GAME_LINK = re.compile(r"(?:lichess\.org|chess\.com/game/\w+)/(\w+)$")
_TIME_TAGS = ("Date", "Time", "UTCDate", "UTCTime", "StartTime", "EndDate", "EndTime")


def read_pgn(source: str, label: str) -> Sheet:
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    games = [(line, _as_row(tags, moves)) for line, tags, moves in _games(source, label)]
    return from_records(games, label, "PGN")


def _games(source: str, label: str) -> Iterator[tuple[int, dict[str, str], str]]:
    tags: dict[str, str] = {}
    moves: list[str] = []
    line, counted_to = 1, 0
    for token in _TOKEN.finditer(source):
        if token["tag"]:
            if tags and (moves or token["tag"] in tags):
                yield line, tags, " ".join(moves)
                tags = {}
            if not tags:
                line, counted_to, moves = line + source.count("\n", counted_to, token.start()), token.start(), []
            tags[token["tag"]] = re.sub(r'\\(["\\])', r"\1", token["value"])
        elif token["moves"] and token["moves"].strip(" \t\ufeff"):
            moves.append(token["moves"])
        elif token["stray"] or re.search(r'\n\[(Event|White) "', token["comment"] or ""):
            place = source.count("\n", 0, token.start()) + 1
            raise LadderError(f"{label} line {place}: a tag or comment is not closed. Close it, or export again.")
    if tags:
        yield line, tags, " ".join(moves)


def _as_row(tags: dict[str, str], moves: str) -> Record:
    tags = {tag: value for tag, value in tags.items() if value.strip("?.: ")}  # `?` is PGN's blank
    link = _GAME_LINK.search(tags.get("Link") or tags.get("Site") or "")
    started, ended = _times(tags)
    result = _result(tags.pop("Result", None), moves)
    if result == "*" and tags.get("Termination", "").lower() == "abandoned":  # as Lichess writes an aborted game
        result, tags["Termination"] = "void", "aborted"
    row: Record = {
        "game_id": tags.pop("GameId", None) or (link[1] if link else None),
        "White": tags.pop("White", None),
        "Black": tags.pop("Black", None),
        "Result": result,
        "plies": tags.pop("PlyCount", None) or (str(plies) if (plies := _plies(moves)) else None),
        "opening": tags.pop("Opening", None) or tags.get("ECO"),
    }
    row |= {name: time for name, time in (("started_at", started), ("ended_at", ended)) if time}
    if control := tags.pop("TimeControl", None):
        row |= {"TimeControl": "unlimited" if control == "-" else control, "time_control_unit": "seconds"}
    return row | {tag: value for tag, value in tags.items() if tag not in _TIME_TAGS}


def _times(tags: dict[str, str]) -> tuple[str | None, str | None]:
    """A game's start and end. The standard's dates and times are all of the start; the end's tags are Chess.com's."""
    day, clock = tags.get("Date") or tags.get("UTCDate"), tags.get("Time") or tags.get("StartTime")
    started = _moment(day, clock)
    if "UTCTime" in tags and ("UTCDate" in tags or not clock):
        clock = tags["UTCTime"]
        started = _moment(tags.get("UTCDate", day), clock + "Z")
    end_day, end_clock = tags.get("EndDate"), tags.get("EndTime")
    if end_clock and not end_day and not tags.get("TimeControl", "").startswith("1/"):  # a daily game takes longer
        end_day = _next_day(day) if day and clock and _is_earlier(end_clock, clock) else day
        started = started if clock else None  # the date alone could seem to come after an end in another zone
    times = [started, _moment(end_day, end_clock)]
    if tags.get("Timezone") == "UTC":
        times = [time and re.sub(r"(:\d\d)$", r"\1Z", time) for time in times]
    return times[0], times[1]


def _is_earlier(clock: str, other: str) -> bool:
    return [*map(int, re.findall(r"\d+", clock)[:3])] < [*map(int, re.findall(r"\d+", other)[:3])]


def _next_day(day: str) -> str:
    try:
        return str(date.fromisoformat(day.replace(".", "-")) + timedelta(days=1))
    except (ValueError, OverflowError):
        return day  # reported when it is parsed


def _result(tag: str | None, moves: str) -> str | None:
    """A game states its result twice. If the two differ, the text is one that will be refused."""
    last = found[1] if (found := _RESULT.search(moves[-200:])) else None
    if tag and last and len({tag, last} & {"1-0", "0-1", "1/2-1/2"}) == 2:
        return f"{tag} in the tag, but {last} after the moves"
    return last if last and tag in (None, "*") else tag


def _moment(day: str | None, clock: str | None) -> str | None:
    return f"{day} {clock}" if day and clock and "?" not in day + clock else day


def count_plies(game: str) -> int:
    """Of one game's whole text, with its tags and comments."""
    return _plies(" ".join(token["moves"] or "" for token in _TOKEN.finditer(game)))


def _plies(moves: str) -> int:
    plies = depth = 0
    for token in _MOVE.findall(moves):
        depth += {"(": 1, ")": -1}.get(token, 0)
        plies += depth == 0 and token != ")"
    return plies
