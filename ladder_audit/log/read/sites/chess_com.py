"""Turn a list of games from Chess.com's API into rows of the games table."""

from typing import Any

from ladder_audit.log.read.pgn import count_plies
from ladder_audit.log.read.sites.nested import get, other_fields
from ladder_audit.schemas.models import DRAW, FIRST_WINS, OPEN, SECOND_WINS

NAME = "Chess.com JSON"
_COLORS = ("white", "black")
# Each player has a code. That of the one who did not win says how the game ended.
_DRAWS = ("agreed", "repetition", "stalemate", "insufficient", "50move", "timevsinsufficient")
_TERMINATIONS = {"resigned": "resign", "timeout": "timeout", "timevsinsufficient": "timeout", "abandoned": "forfeit"}
_TRANSLATED = (*_COLORS, "uuid", "start_time", "end_time", "pgn", "tcn", "fen", "initial_setup")


def is_game(record: dict[str, Any]) -> bool:
    return {"url", "time_class", *_COLORS} <= record.keys()


def as_game(record: dict[str, Any]) -> dict[str, Any]:
    white, black = (get(record, color, "result") for color in _COLORS)
    result, code = (FIRST_WINS, black) if white == "win" else (SECOND_WINS, white) if black == "win" else (None, white)
    return {
        "game_id": _last_part(record.get("url")),  # as in the site's PGN
        # In a list of games in progress, a player is only the address of their profile.
        **{color: get(record, color, "username") or _last_part(record.get(color)) for color in _COLORS},
        "result": result or (DRAW if code in _DRAWS else code or OPEN),
        "started_at": record.get("start_time"),
        "ended_at": record.get("end_time"),
        "termination": code and _TERMINATIONS.get(str(code), "normal"),
        "plies": str(plies) if (plies := count_plies(str(record.get("pgn") or ""))) else None,
        "time_control_unit": "seconds" if record.get("time_control") else None,
        **{f"{color}_rating": get(record, color, "rating") for color in _COLORS},
    } | other_fields(record, *_TRANSLATED)


def _last_part(address: object) -> str | None:
    return address.rstrip("/").rpartition("/")[2] if isinstance(address, str) else None
