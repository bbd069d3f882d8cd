"""What became of one game."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from ladder_audit import text
from ladder_audit.engine.history import History
from ladder_audit.engine.kernel.machine import FOREVER
from ladder_audit.engine.plan import microseconds
from ladder_audit.engine.setup import when
from ladder_audit.errors import LadderError, unknown
from ladder_audit.investigate.changes import ledger_rows
from ladder_audit.investigate.clock import turns_of
from ladder_audit.investigate.played import seats_of
from ladder_audit.investigate.player_explanation import findings_json
from ladder_audit.investigate.result import Result, basis, caveat
from ladder_audit.investigate.sources import doubts_between
from ladder_audit.reconciling.divergences import figure, name_of
from ladder_audit.schemas import models
from ladder_audit.tables import records

_MOVED = pl.Schema({"player": pl.String, "before": pl.Int64, "after": pl.Int64, "played": pl.Boolean})
_MOST_IDS_SEARCHED = 20_000
_LAST_TURNS = 6


@dataclass(frozen=True, eq=False, repr=False)
class GameExplanation(Result):
    """Made by `explain(…, game=…)`."""

    game: dict[str, Any]
    """ladder, game_id, started_at, ended_at, result, logged_result, counted, not_counted, source_file, source_line."""
    summary: str
    """Sentences to paste into a reply."""
    players: pl.DataFrame
    """Each seat: player, outcome, rung_start, rung_end (just before the result), rating_before, rating_after."""
    moved: pl.DataFrame
    """Everyone whose rung the result changed: player, before, after, and whether they `played` in it."""
    clock: pl.DataFrame
    """Each wait for a move: player, since, until, deadline, late, ending. Empty if the log has no moves for it."""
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
            "clock": records(self.clock),
            "findings": findings_json(self.findings),
            "cautions": self.cautions,
        }


def rows_with_id(games: pl.DataFrame, game_id: object) -> list[int]:
    """The rows of `games` with this id: one for each ladder that uses it."""
    ids, wanted = games["game_id"], str(game_id).strip()
    rows = (ids == wanted).arg_true().to_list()
    if not rows:
        # Comparing with millions of ids would take minutes, so a long log offers those that start alike.
        near = ids
        for length in range(1, len(wanted) + 1):
            if len(near) > _MOST_IDS_SEARCHED and len(alike := near.filter(near.str.starts_with(wanted[:length]))):
                near = alike
        raise unknown("game", wanted, near.head(_MOST_IDS_SEARCHED))
    return rows


def _find(history: History, game_id: object, ladder: str | None) -> tuple[int, int]:
    games = history._replay.plan.timeline.fixtures.games
    rows = rows_with_id(games, game_id)
    homes = games["ladder"].gather(rows)
    wanted = set(history.log.names.ladder_numbers(ladder))
    found = [(row, home) for row, home in zip(rows, homes.to_physical(), strict=True) if home in wanted]
    if len(found) != 1:
        raise LadderError(f"game {game_id} is on {text.some(homes)}. Name one of these with --ladder.")
    return found[0]


def explain_game(
    history: History, findings: pl.DataFrame | None, game_id: object, ladder: str | None
) -> GameExplanation:
    row, number = _find(history, game_id, ladder)
    seats, settings = seats_of(history, np.array([row])), history.settings.each[number]
    logged = history._replay.plan.timeline.fixtures.games.row(row, named=True)
    source = f"{logged['source_file']} line {logged['source_line']}"
    if seats.is_empty():
        by_then = f" by {text.iso(history.as_of)}" if history.as_of else ""
        raise LadderError(f"game {game_id} ({source}) had not started{by_then}, so the replay has nothing on it.")
    first = seats.row(0, named=True)
    game = {
        "ladder": first["ladder"],
        "game_id": first["game_id"],
        "started_at": logged.get("started_at"),
        "ended_at": first["at"] if first["ended"] else None,
        "result": first["result"],
        "logged_result": first["logged_result"],
        "counted": first["ended"] and first["counts"],
        "not_counted": first["not_counted"],
        "source_file": logged["source_file"],
        "source_line": logged["source_line"],
    }
    players = seats.select(
        "player",
        "outcome",
        pl.when(settings.needs_rungs).then(pl.col("rung_start", "rung_end")).name.keep(),
        pl.when(settings.has_ratings and game["counted"]).then(pl.col("rating_before", "rating_after")).name.keep(),
    )
    moved = _moved(history, number, row, seats) if settings.ranked_by == "rung" else pl.DataFrame(schema=_MOVED)
    clock = turns_of(history, row)
    sentences = [
        _what_happened(history, game, seats, logged.get("challenger")),
        *_overruled(history, row, game),
        *_effects(game, players, moved),
        *_on_the_clock(history, clock),
        f"It is recorded in {source}.",
    ]
    if findings is not None:
        findings = findings.filter(
            pl.col("games").list.contains(game["game_id"]), (pl.col("ladder") == game["ladder"]).fill_null(True)
        )
    start = min(microseconds(game["started_at"]), first["tick"]) if game["started_at"] else first["tick"]
    cautions = doubts_between(history, number, start, first["tick"] if first["ended"] else FOREVER)
    sentences += caveat(history, cautions)
    return GameExplanation(game, " ".join(sentences), players, moved, clock, findings, cautions, history)


def _moved(history: History, ladder: int, game: int, seats: pl.DataFrame) -> pl.DataFrame:
    """The ledger holds only direct moves, so those who were shifted are found by applying them to the order."""
    ledger, tick = history._replay.ledger, int(seats["tick"][0])
    first, stop = (int(ledger.moves_until(np.array([ladder]), np.array(moment))[0]) for moment in (tick - 1, tick))
    own = ledger_rows(history, np.arange(first, stop)).select((pl.col("game") == game) & (pl.col("cause") != "entry"))
    rows = own.to_series().arg_true() + first
    if not len(rows):
        return pl.DataFrame(schema=_MOVED)
    order: list[int] = ledger.orders(np.array([ladder]), tick - 1)[0].tolist()
    before: list[int] = []
    for row in range(first, rows[-1] + 1):
        before = order.copy() if row == rows[0] else before
        if ledger.rows.source[row]:
            del order[ledger.rows.source[row] - 1]
        if ledger.rows.target[row]:
            order.insert(ledger.rows.target[row] - 1, ledger.rows.player[row])
    after = {player: rung for rung, player in enumerate(order, 1)}
    changed = [
        (name_of(history._replay.plan, player), rung, after.get(player), False)
        for rung, player in enumerate(before, 1)
        if after.get(player) != rung
    ]
    return pl.DataFrame(changed, _MOVED, orient="row").with_columns(
        played=pl.col("player").is_in(seats["player"].implode())
    )


def _what_happened(history: History, game: dict[str, Any], seats: pl.DataFrame, challenger: str | None) -> str:
    def side(*outcomes: str) -> str:
        return " and ".join(seats.filter(pl.col("outcome").is_in(outcomes))["player"])

    if side("win"):
        said = f"{side('win')} beat {side('loss')}"
    elif side("draw"):
        said = f"{side('draw')} drew"
    else:
        said = f"{side('open', 'void')} {'are still playing' if side('open') else 'played'}"
    how = seats["termination"][0]
    said += f" ({how})" if game["ended_at"] and how not in (None, "normal") else ""
    times = [f"{verb} {when(history, game[f'{verb}_at'])}" for verb in ("started", "ended") if game[f"{verb}_at"]]
    return (
        f"{said}."
        + f" {challenger} was the challenger." * bool(challenger)
        + f" The game {' and '.join(times)}." * bool(times)
    )


def _overruled(history: History, row: int, game: dict[str, Any]) -> Iterator[str]:
    plan = history._replay.plan
    if game["result"] != models.OPEN and row in plan.timeline.forfeits["game"]:
        yield "It was forfeited when a player left the ladder."
    if row >= plan.timeline.fixtures.logged:
        yield "It is the forfeit of a compulsory challenge that was declined."
    for at, result in plan.corrections.filter(pl.col("game") == row).select("at", "result").rows():
        made = f" on {when(history, at)}" if at else ""
        yield f"Its row says {game['logged_result']}; a correction{made} made it {result}."


def _effects(game: dict[str, Any], players: pl.DataFrame, moved: pl.DataFrame) -> Iterator[str]:
    for when_, column in (("At its start", "rung_start"), ("When it ended", "rung_end")):
        rungs = players.drop_nulls(column).select(pl.format("{} was on rung {}", "player", column)).to_series()
        if len(rungs) and (column == "rung_end" or game["started_at"]):
            yield f"{when_}, {' and '.join(rungs)}."
    if game["not_counted"]:
        yield f"It does not count: {game['not_counted']}."
    if not game["counted"]:
        return
    yield "It counted" + (
        ", and moved nobody."
        if players["rung_end"].count() and moved.is_empty() and not players["rating_after"].count()
        else "."
    )
    for player, before, after, _ in moved.filter("played").rows():
        yield f"{player} went from rung {before} to {after}." if after else f"{player} was removed from rung {before}."
    if len(others := moved.filter(~pl.col("played"))["player"]):
        yield f"It also shifted {text.count(len(others), 'other player')}: {text.some(others)}."
    for player, before, after in players.select("player", "rating_before", "rating_after").drop_nulls().rows():
        yield f"{player}'s rating went from {figure(before)} to {figure(after)}."


def _on_the_clock(history: History, clock: pl.DataFrame) -> Iterator[str]:
    if late := clock.filter("late").height:
        yield f"{text.count(late, 'turn')} ran past the deadline."
    for player, deadline, ending in clock.select("player", "deadline", "ending").tail(1).drop_nulls().rows():
        due = when(history, deadline, exact=True)
        yield f"The last turn was {player}'s, due {due}; it lasted until {ending}."
