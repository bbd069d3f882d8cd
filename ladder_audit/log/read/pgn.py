"""Read chess games in PGN: each game's tags become a row, and its moves are counted.

The usual Python chess library is under the GPL, and no move needs to be understood here.
"""

import re
from collections.abc import Iterator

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


def read_pgn(source: str, label: str) -> Sheet:
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    games = [(line, _as_row(tags, moves)) for line, tags, moves in _games(source, label)]
    if any("ended_at" in row for _, row in games):  # the date is then that of the start
        for _, row in games:
            row["started_at"] = row.pop("Date")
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
    if "UTCDate" in tags and "UTCTime" in tags:
        started: str | None = f"{tags.pop('UTCDate')} {tags.pop('UTCTime')}Z"
    else:
        started = _moment(tags.get("Date") or tags.get("UTCDate"), tags.get("Time") or tags.get("StartTime"))
    ended = _moment(tags.pop("EndDate", None), tags.pop("EndTime", None))
    if tags.get("Timezone") == "UTC":
        started, ended = (time and re.sub(r"(:\d\d)$", r"\1Z", time) for time in (started, ended))
    row: Record = {
        "game_id": tags.pop("GameId", None) or (link[1] if link else None),
        "White": tags.pop("White", None),
        "Black": tags.pop("Black", None),
        "Result": _result(tags.pop("Result", None), moves),
        "plies": tags.pop("PlyCount", None) or (str(plies) if (plies := _plies(moves)) else None),
        "opening": tags.pop("Opening", None) or tags.get("ECO"),
        "Date": started,
    }
    if ended:
        row["ended_at"] = ended
    return row | {tag: value for tag, value in tags.items() if tag not in ("Date", "Time", "StartTime", "UTCDate")}


def _result(tag: str | None, moves: str) -> str | None:
    """A game states its result twice. If the two differ, the text is one that will be refused."""
    last = found[1] if (found := _RESULT.search(moves[-200:])) else None
    if tag and last and len({tag, last} & {"1-0", "0-1", "1/2-1/2"}) == 2:
        return f"{tag} in the tag, but {last} after the moves"
    return last if last and tag in (None, "*") else tag


def _moment(day: str | None, clock: str | None) -> str | None:
    return f"{day} {clock}" if day and clock and "?" not in day + clock else day


def _plies(moves: str) -> int:
    plies = depth = 0
    for token in _MOVE.findall(moves):
        depth += {"(": 1, ")": -1}.get(token, 0)
        plies += depth == 0 and token != ")"
    return plies
