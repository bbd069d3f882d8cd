"""The turns of one game and their deadlines, by the same rules that the timeout checks apply."""

import polars as pl

from ladder_audit.checks.clocks import deadlines, moves
from ladder_audit.checks.vacations import absence
from ladder_audit.engine.history import History
from ladder_audit.schemas.models import TIME

_SCHEMA = pl.Schema(
    {"player": pl.String(), "since": TIME, "until": TIME, "deadline": TIME, "late": pl.Boolean(), "ending": pl.String()}
)


def turns_of(history: History, ladder: str, game_id: str) -> pl.DataFrame:
    """Each wait for a move. A deadline is blank where the rules give no time for a move, or the player is away."""
    if not (history.log.has("moves.at") and history.timed):
        return pl.DataFrame(schema=_SCHEMA)
    turns = moves.turns(history).filter(ladder=ladder, game_id=game_id)
    turns = turns.with_columns(deadline=deadlines.deadlines(history, turns, "since", absence.as_logged(history)))
    return turns.with_columns(late=pl.col("until") > pl.col("deadline")).select(_SCHEMA.names()).cast(_SCHEMA)
