"""Turn a list of games from the Online Go Server's API into rows of the games table."""

from typing import Any

from ladder_audit import text
from ladder_audit.log.read.sheet import Sheet
from ladder_audit.log.read.sites.nested import get, other_fields
from ladder_audit.schemas.models import DRAW, FIRST_WINS, OPEN, SECOND_WINS

NAME = "OGS JSON"
_COLORS = ("white", "black")
_TERMINATIONS = {"stone removal timeout": "timeout", "moderator decision": "adjudicated", "cancellation": None}
_TRANSLATED = (
    *("id", "players", "white", "black", "white_lost", "black_lost", "outcome", "annulled", "started", "ended"),
    *("creator", "related", "historical_ratings", "time_control"),
)


def is_game(record: dict[str, Any]) -> bool:
    return {"white_lost", "black_lost"} <= record.keys() and isinstance(get(record, "players", "white"), dict)


def as_game(record: dict[str, Any]) -> dict[str, Any]:
    outcome = str(record.get("outcome") or "")
    # Until a game ends, both players count as having lost it.
    lost = bool(record.get("white_lost")), bool(record.get("black_lost"))
    result = {(False, True): FIRST_WINS, (True, False): SECOND_WINS}.get(lost, DRAW if outcome else OPEN)
    is_cancelled = record.get("annulled") or outcome.lower() == "cancellation"
    is_counted_out = outcome[:1].isdigit()  # such as `6.5 points`
    names = {get(record, "players", color, "id"): get(record, "players", color, "username") for color in _COLORS}
    return {
        "game_id": record.get("id"),
        **{color: get(record, "players", color, "username") for color in _COLORS},
        "challenger": names.get(record.get("creator")) if record.get("ladder") else None,
        "result": result,
        "status": "cancelled" if is_cancelled else None,
        "started_at": record.get("started"),
        "ended_at": record.get("ended"),
        "termination": "normal" if is_counted_out else _TERMINATIONS.get(outcome.lower(), outcome),
        "score": outcome if is_counted_out else None,
    } | other_fields(record, *_TRANSLATED)


def review(sheet: Sheet) -> Sheet:
    """A player's list has all their games. Where some are ladder games, the others move no rung."""
    ladders = sheet.cells.get_column("ladder", default=None)
    if ladders is None or not ladders.count():
        sheet.cells = sheet.cells.drop("ladder", "challenger", strict=False)
        return sheet
    if len(casual := sheet.cells["game_id"].filter(ladders.is_null())):
        sheet.warnings.append(f"{sheet.file}: game {text.some(casual)} skipped, since it is not a ladder game")
    return sheet.without(ladders.is_null())
