"""`add_ruling`: check what an admin decided against the log, and record it."""

import os
import re
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import polars as pl

from ladder_audit import text
from ladder_audit.engine.history import History
from ladder_audit.engine.plan import Plan
from ladder_audit.engine.setup import zone_of
from ladder_audit.errors import LadderError, unknown, warn
from ladder_audit.files import user_path
from ladder_audit.investigate.sources import (
    Source,
    audit_of,
    finding_in,
    game_number,
    history_of,
    ladder_named,
    ladders_of,
)
from ladder_audit.log import ruling_files
from ladder_audit.log.log import Log
from ladder_audit.log.moments import Moment, instant
from ladder_audit.log.recognize.cells import parse_penalties, parse_words
from ladder_audit.messages import option
from ladder_audit.schemas import models

_UNSAVED = "<new ruling>"  # its file, until it has one


def add_ruling(
    source: Source,
    decision: str,
    *,
    finding: str | None = None,
    player: str | None = None,
    game: str | int | None = None,
    penalty: str | None = None,
    note: str | None = None,
    at: Moment | None = None,
    ladder: str | None = None,
    to: str | os.PathLike[str] | None = None,
) -> Path:
    """Record a decision on a finding or a complaint. Load the log again to see it take effect.

    Nothing is written unless the finding, the player and the game exist, and the penalty can be carried out. The
    same ruling on the same finding, or else on the same day, is recorded once, so a notebook's cell can be run again.

    Args:
        source: What `audit` returned; or what `replay` did, if no finding is named.
        decision: `upheld` or `dismissed`.
        finding: Its id, or the first six or more characters of that. It supplies the player, the game and the ladder.
        player: Whom it is about, and whom a penalty moves.
        game: The id of the game that it is about.
        penalty: `void` or `reverse` the game; `drop N`, `bottom` or `remove` the player. `compare` previews one.
        note: The reason, which is shown wherever the finding or the move is.
        at: When it was decided; by default, now. A bare date is the end of that day.
        ladder: The ladder, where the player or the game's id is on several.
        to: The folder, file or store that the log is kept in, if not the one that it was loaded from.

    Returns:
        The store, or the CSV file in the log's folder or beside its file, to which the ruling was added.

    Example:
        >>> audit = la.audit(la.sample("club"), "club")
        >>> first = audit.at_least("breach")["id"][0]
        >>> la.add_ruling(audit, "dismissed", finding=first, note="agreed by the committee", to="rulings.csv").name
        'rulings.csv'
    """
    history = history_of(source)
    ruling = ruling_of(
        history, {} if finding is None else finding_in(audit_of(source), finding), player, game, penalty, ladder
    )
    if not any(ruling[name] for name in ("finding", "player", "game_id")):
        asked = option("finding") + ", " + option("player") + " or " + option("game")
        raise LadderError("a ruling must be about something. Give " + asked + ".")
    word = parse_words(pl.Series([str(decision)]), "rulings.decision").item()
    if word not in models.DECISIONS:
        raise unknown("decision", decision, models.DECISIONS)
    if word == "dismissed" and ruling["penalty"]:
        raise LadderError("a dismissal carries no penalty. Uphold it, or leave out " + option("penalty") + ".")
    moment = decided_at(history, at)
    if ruling["penalty"]:
        with_penalty(history, ruling, moment)
    cells = ruling | {"at": text.iso(moment), "decision": word, "note": " ".join(str(note or "").split()) or None}
    file, is_new = ruling_files.append(history.log, cells, None if to is None else user_path(to))
    warn([] if is_new else [f"{file} has this ruling already, so nothing was added, and its note is unchanged"])
    return file


def ruling_of(
    history: History,
    finding: dict[str, Any],
    player: str | None,
    game: str | int | None,
    penalty: str | None,
    ladder: str | None,
) -> dict[str, str | None]:
    """The cells that say what a ruling is about, in the log's own spellings. `finding` is a row, or empty."""
    log, penalty = history.log, parse_penalties(pl.Series([penalty], dtype=pl.String, strict=False)).item()
    moves = bool(penalty and re.match(models.OF_A_PLAYER, penalty))
    if penalty and not moves and penalty not in models.OF_A_GAME:
        raise LadderError(f"unknown penalty {penalty!r}. Use void, reverse, drop 3, bottom or remove.")
    ladder = finding.get("ladder") if ladder is None else ladder_named(log, ladder)
    # A fault of the site's is not laid on whoever the finding happens to name first.
    if player is None and finding.get("players") and (finding["responsible"] == "player" or not moves):
        player = finding["players"][0]
    if game is None and finding.get("games") and finding["games"][0] in log.games["game_id"]:
        game = finding["games"][0]
    if penalty and (player if moves else game) is None:
        raise LadderError(f"the penalty {penalty} needs " + option("player" if moves else "game") + ".")
    player = None if player is None else log.player(player)
    if game is not None:
        row = game_number(history, game, ladder, in_log=True)
        game, ladder = log.games["game_id"][row], log.games["ladder"][row]
    if moves and player and len(homes := ladders_of(history, player, ladder)) > 1:
        on = text.some(log.ladders[number] for number in homes)
        raise LadderError(f"{player} is on {on}. Name the ladder of the penalty with " + option("ladder") + ".")
    ladder = None if log.ladders == [models.DEFAULT_LADDER] else ladder
    game_id = None if game is None else str(game)
    return {"finding": finding.get("id"), "ladder": ladder, "player": player, "game_id": game_id, "penalty": penalty}


def decided_at(history: History, at: Moment | None) -> datetime:
    return datetime.now(UTC).replace(microsecond=0) if at is None else instant(at, zone_of(history))


def with_penalty(history: History, ruling: dict[str, str | None], at: datetime) -> Log:
    """The log with one more ruling. One whose penalty would change nothing is refused."""
    log = history.log
    if not history.timed and ruling["penalty"] not in models.OF_A_GAME:
        raise LadderError("the games have no times, so a player cannot be moved among them. Add a date column.")
    types = models.column_dtypes("rulings", log.names.players, log.names.ladders)
    cells = ruling | {"at": at, "decision": "upheld", "source_file": _UNSAVED, "source_line": 1}
    row = pl.DataFrame([cells], {name: types[name] for name in cells})
    ruled = log.with_tables(rulings=pl.concat([log.table("rulings"), row], how="diagonal"))
    options = replace(history.options, as_of=history.as_of and max(history.as_of, at))
    for warning in History(Plan(ruled, history.rules, options)).warnings:
        if warning.startswith(_UNSAVED):
            raise LadderError(f"{warning.partition(': ')[2]}.")
    return ruled
