"""A player on vacation may not move in ladder games."""

import polars as pl

from ladder_audit.checks.clocks.moves import game_moves
from ladder_audit.checks.definition import Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import local_date, unless_at_any_hour
from ladder_audit.checks.vacations import absence
from ladder_audit.engine.history import History
from ladder_audit.text import count_of


@check("move-on-vacation", Severity.BREACH, needs=["moves.at", "vacations"], setting="vacation_blocks_moves")
def move_on_vacation(history: History) -> Findings:
    """Flag moves made on vacation: one finding for each game, player and vacation.

    Excused if the move was made before the vacation began, or after the player was back.

    Flagged: ann is on vacation from 1 to 10 March, and moves in a ladder game on 5 March.

    Not flagged: She moves on 11 March.
    """
    made = absence.while_away(history, game_moves(history), "player", "at")
    made = made.with_columns(surely=absence.surely_away(history, made, "player", "at", "at_latest"))
    found = made.group_by("ladder", "game_id", "player", "away_from", maintain_order=True).agg(
        pl.col("at", "away_until", "source_file", "source_line").first(), pl.col("surely").any(), moves=pl.len()
    )
    moves, since = count_of(pl.col("moves"), "move"), local_date(history, "away_from")
    return as_findings(
        found,
        pl.format("{player} made {} in game {game_id} while on vacation since {}", moves, since),
        key=pl.col("at").to_physical(),
        responsible="player",
        doubts=[unless_at_any_hour(pl.col("surely"))],
        missing_rows=absence.unseen_return(history, "player", "at"),
        moves="moves",
        vacation_started_at="away_from",
        vacation_ended_at="away_until",
    )
