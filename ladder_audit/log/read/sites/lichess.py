"""Turn games from Lichess's NDJSON export into rows of the games table."""

from typing import Any

from ladder_audit import text
from ladder_audit.log.read.sheet import Sheet
from ladder_audit.log.read.sites.nested import get, other_fields
from ladder_audit.schemas.models import DRAW, FIRST_WINS, OPEN, SECOND_WINS, VOID

NAME = "Lichess NDJSON"
# What each status means in a game with no winner. On time it is a draw: the opponent had too little to mate with.
_NO_WINNER = {"created": OPEN, "started": OPEN, "aborted": VOID, "noStart": VOID}
_NO_WINNER |= dict.fromkeys(("draw", "stalemate", "insufficientMaterialClaim", "variantEnd"), DRAW)
_NO_WINNER |= dict.fromkeys(("outoftime", "timeout"), DRAW)
_SILENCES = ("outoftime", "timeout", "noStart")
_TRANSLATED = ("id", "players", "winner", "status", "createdAt", "lastMoveAt", "clock", "opening")


def is_game(record: dict[str, Any]) -> bool:
    return "createdAt" in record and "status" in record and isinstance(get(record, "players", "white"), dict)


def review(sheet: Sheet) -> Sheet:
    if "source" in sheet.cells.columns and len(lines := sheet.lines.filter(sheet.cells["source"] == "import")):
        fault = "imported into Lichess, so its times may be those of the import"
        sheet.warnings.append(f"{sheet.file} line {text.some(lines)}: {fault}. The PGN export has the game's own date")
    return sheet


def as_game(record: dict[str, Any]) -> dict[str, Any]:
    status, winner, moves = str(record.get("status")), record.get("winner"), record.get("moves")
    result = {"white": FIRST_WINS, "black": SECOND_WINS}.get(str(winner), winner) or _NO_WINNER.get(status)
    # No time is given for the end. The last move is near it, unless days then went by in silence.
    fell_silent = status in _SILENCES and ("daysPerTurn" in record or record.get("speed") == "correspondence")
    control = _time_control(record)
    return {
        "game_id": record.get("id"),
        "white": _name(record, "white"),
        "black": _name(record, "black"),
        "result": result,
        "started_at": record.get("createdAt"),
        "ended_at": None if result == OPEN or fell_silent else record.get("lastMoveAt"),
        **({"last_contact_at": record.get("lastMoveAt")} if fell_silent else {}),
        "termination": None if result in (OPEN, VOID) or status == "unknownFinish" else record.get("status"),
        "plies": str(len(moves.split())) if isinstance(moves, str) else None,
        "opening": get(record, "opening", "name"),
        "time_control": control,
        "time_control_unit": control and "seconds",
        "white_rating": get(record, "players", "white", "rating"),
        "black_rating": get(record, "players", "black", "rating"),
    } | other_fields(record, *_TRANSLATED)


def _time_control(record: dict[str, Any]) -> str | None:
    """As PGN writes it."""
    initial, increment = get(record, "clock", "initial"), get(record, "clock", "increment")
    if (days := str(record.get("daysPerTurn")).removesuffix(".0")).isdecimal():
        return f"1/{int(days) * 86_400}"
    return f"{initial}+{increment}".replace(".0", "") if initial else None


def _name(record: dict[str, Any], color: str) -> Any:
    side = get(record, "players", color)
    if not isinstance(side, dict):
        return None
    if "aiLevel" in side:
        return f"Stockfish level {side['aiLevel']}"
    account = get(side, "user", "name") or get(side, "user", "id") or side.get("userId")
    return account or side.get("name") or "Anonymous"  # an imported game has names, but no accounts
