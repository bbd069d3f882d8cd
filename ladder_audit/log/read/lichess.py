"""Turn games from Lichess's NDJSON export into rows of the games table."""

from typing import Any

from ladder_audit.schemas.models import DRAW, FIRST_WINS, OPEN, SECOND_WINS, VOID

_UNFINISHED = {"created": OPEN, "started": OPEN, "aborted": VOID, "noStart": VOID, "unknownFinish": VOID}
_TRANSLATED = ("id", "players", "winner", "status", "createdAt", "lastMoveAt", "clock", "opening")


def is_lichess_game(record: dict[str, Any]) -> bool:
    return "createdAt" in record and "status" in record and isinstance(_get(record, "players", "white"), dict)


def as_game(record: dict[str, Any]) -> dict[str, Any]:
    status, winner, moves = str(record.get("status")), record.get("winner"), record.get("moves")
    # No winner means a draw, even on time: the opponent had too little left to mate with.
    no_winner = _UNFINISHED.get(status, DRAW) if record.get("status") else None
    result = {"white": FIRST_WINS, "black": SECOND_WINS}.get(str(winner), winner) or no_winner
    initial, increment = _get(record, "clock", "initial"), _get(record, "clock", "increment")
    return {
        "game_id": record.get("id"),
        "white": _name(record, "white"),
        "black": _name(record, "black"),
        "result": result,
        "started_at": record.get("createdAt"),
        "ended_at": None if result == OPEN else record.get("lastMoveAt"),
        "termination": None if status in _UNFINISHED else status,
        "plies": str(len(moves.split())) if isinstance(moves, str) else None,
        "opening": _get(record, "opening", "name"),
        "time_control": f"{initial}+{increment}".replace(".0", "") if initial else None,
        "white_rating": _get(record, "players", "white", "rating"),
        "black_rating": _get(record, "players", "black", "rating"),
    } | {key: value for key, value in record.items() if key not in _TRANSLATED and not isinstance(value, list)}


def _name(record: dict[str, Any], color: str) -> Any:
    side = _get(record, "players", color)
    if not isinstance(side, dict):
        return None
    if "aiLevel" in side:
        return f"Stockfish level {side['aiLevel']}"
    return _get(side, "user", "name") or _get(side, "user", "id") or side.get("userId") or "Anonymous"


def _get(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value
