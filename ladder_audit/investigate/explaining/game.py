"""Explain what became of one game."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from ladder_audit import text
from ladder_audit.checks.citing import as_logged
from ladder_audit.engine.history import History
from ladder_audit.engine.ticks import FOREVER, microseconds
from ladder_audit.errors import LadderError
from ladder_audit.frames import records
from ladder_audit.investigate.explaining import game_summary, limits
from ladder_audit.investigate.explaining.clock import turns_of
from ladder_audit.investigate.explaining.seats import seats_in
from ladder_audit.investigate.result import Result, basis, caveat, findings_json
from ladder_audit.investigate.sources import applies_to, doubts_between, game_number, ledger_of, on_ladder

_GAME = (
    *("ladder", "game_id", "started_at", "ended_at", "result", "logged_result", "counted", "not_counted"),
    *("source_file", "source_line"),
)
_MOVED = pl.Schema({"player": pl.String, "before": pl.Int64, "after": pl.Int64, "played": pl.Boolean})


@dataclass(frozen=True, eq=False, repr=False)
class GameExplanation(Result):
    """Made by `explain(…, game=…)`."""

    game: dict[str, Any]
    """ladder, game_id, started_at, ended_at, result, logged_result, counted, not_counted, source_file, source_line."""
    summary: str
    """Short paragraphs to paste into a reply. The answer comes first."""
    players: pl.DataFrame
    """One row for each player of the game.

    Columns:
        player, outcome: Who, and `win`, `loss`, `draw`, `void` or `open`.
        rung_start, rung_end: Their rung at the start, and just before the result.
        rating_before, rating_after: Their rating around the result.
    """
    moved: pl.DataFrame
    """One row for each player whose rung the result changed.

    Columns:
        player, before, after: Who, and their rungs. Blank is off the ladder.
        played: Whether they played in the game.
    """
    limits: pl.DataFrame
    """One row for each limit on challenges that the rules have.

    Columns:
        check, status: The limit; and `kept`, `broken`, `in doubt` or `not checked`.
        margin, fact: What it was kept or broken by, where that can be measured; and the figures in words.
        doubt: Why the log does not prove the status.
    """
    clock: pl.DataFrame
    """One row for each wait for a move. Empty if the log has no moves for the game.

    Columns:
        player, since, until: Whose turn it was, and when.
        deadline, late: When the move was due, and whether the wait lasted longer.
        ending: What ended the wait, in words.
    """
    findings: pl.DataFrame | None
    """The audit's findings that name the game. None if a history was explained: nothing was checked."""
    cautions: list[str]
    """Why the log does not prove these figures."""
    history: History

    _presenter = "game_explanation"

    def to_dict(self) -> dict[str, Any]:
        return basis(self.history) | {
            "game": records(pl.DataFrame([self.game]))[0],
            "summary": self.summary,
            "players": records(self.players),
            "moved": records(self.moved),
            "limits": records(self.limits),
            "clock": records(self.clock),
            "findings": findings_json(self.findings),
            "cautions": self.cautions,
        }


def explain_game(
    history: History, findings: pl.DataFrame | None, game_id: object, ladder: str | None
) -> GameExplanation:
    numbers = pl.Series("game", [game_number(history, game_id, ladder)], pl.UInt32)
    seats = seats_in(history, numbers)
    if seats.is_empty():
        file, line = history.lookup(numbers.to_frame(), "source_file", "source_line").drop("game").row(0)
        by_then = f" by {text.iso(history.as_of)}" if history.as_of else ""
        raise LadderError(
            f"game {game_id} ({file} line {line}) had not started{by_then}, so the replay has nothing on it."
        )
    game = seats.with_columns(
        ended_at=pl.when("ended").then("at"),
        counted=pl.col("ended") & pl.col("counts"),
        termination=pl.when("in_log").then(as_logged(history, "termination")).otherwise(pl.lit("forfeit")),
    ).row(0, named=True)
    number = history.log.ladders.index(game["ladder"])
    settings = history.settings.each[number]
    players = seats.select(
        "player",
        "outcome",
        pl.when(settings.needs_rungs).then(pl.col("rung_start", "rung_end")).name.keep(),
        pl.when(settings.has_ratings and game["counted"]).then(pl.col("rating_before", "rating_after")).name.keep(),
    )
    moved = _moved(history, number, game, players) if settings.ranked_by == "rung" else pl.DataFrame(schema=_MOVED)
    clock = turns_of(history, game["ladder"], game["game_id"])
    if findings is not None:
        findings = findings.filter(pl.col("games").list.contains(game["game_id"]), applies_to(game["ladder"]))
    start = min(microseconds(game["started_at"]), game["tick"]) if game["started_at"] else game["tick"]
    doubts = doubts_between(history, number, start, game["tick"] if game["ended"] else FOREVER)
    judged = limits.limits_of(history, number, game["game"])
    summary = text.paragraphs(
        [
            game_summary.result(history, game, players),
            *limits.verdict(judged),
            *game_summary.other_findings(history, game, findings, judged["check"]),
            *game_summary.effects(game, players, moved),
        ],
        limits.margins(judged),
        game_summary.on_the_clock(history, clock),
        [*game_summary.details(history, game, players), *caveat(history, doubts)],
    )
    facts = {name: game[name] for name in _GAME}
    return GameExplanation(facts, summary, players, moved, judged, clock, findings, doubts, history)


def _moved(history: History, ladder: int, game: dict[str, Any], players: pl.DataFrame) -> pl.DataFrame:
    """The ledger holds only direct moves, so those who were shifted are found by applying them to the order."""
    moves = ledger_of(history).filter(tick=game["tick"]).filter(on_ladder(ladder))
    own = ((moves["game"] == game["game"]) & (moves["cause"] != "entry")).arg_true()
    if own.is_empty():
        return pl.DataFrame(schema=_MOVED)
    order = history.order_at(game["tick"] - 1, game["ladder"]).to_physical().to_list()
    _apply(moves[: own[0]], order)
    before = np.array(order, np.int64)
    _apply(moves[own[0] : own[-1] + 1], order)
    rung_of = np.zeros(len(history.log.names.players.categories), np.int64)
    rung_of[order] = np.arange(1, len(order) + 1)
    rungs = pl.DataFrame({"player": before, "after": rung_of[before]}).with_row_index("before", 1)
    moved = rungs.filter(pl.col("before") != pl.col("after"))
    names = history.log.names.players.categories.gather(moved["player"])
    played = names.is_in(players["player"].implode())
    return moved.select(names.alias("player"), "before", pl.col("after").replace(0, None), played=played).cast(_MOVED)


def _apply(moves: pl.DataFrame, order: list[int]) -> None:
    """Make the moves of some ledger rows in a list of players' numbers, top first."""
    for player, from_rung, to_rung in moves.select(pl.col("player").to_physical(), "from_rung", "to_rung").rows():
        if from_rung:
            del order[from_rung - 1]
        if to_rung:
            order.insert(to_rung - 1, player)
