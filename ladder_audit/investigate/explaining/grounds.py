"""What a finding rests on: its rows of the log, and the details that its kind of finding turns on."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import polars as pl

from ladder_audit.accounts.signals.signal import BASE_RATE, TELLING
from ladder_audit.checks.phrases import local_date
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import day_of, when
from ladder_audit.engine.ticks import microseconds
from ladder_audit.investigate.explaining import defenses, game_summary, vacations
from ladder_audit.investigate.explaining.clock import turns_of
from ladder_audit.investigate.explaining.retelling import OF_ACCOUNTS, seats_of_finding
from ladder_audit.investigate.explaining.seats import seats_in
from ladder_audit.investigate.sources import games_of
from ladder_audit.schemas import models
from ladder_audit.text import either

_ROWS = pl.Schema(
    {"table": pl.String(), **dict.fromkeys(("issued_at", "started_at", "ended_at"), models.TIME), "what": pl.String()}
    | {"source_file": pl.String(), "source_line": pl.Int64()}
)
_LAST_TURNS = 4
_BY_LAST_GAME = ("inactive-player", "idle-drop")  # these rest on the games at each end of a gap


def rows_of(history: History, finding: dict[str, Any]) -> pl.DataFrame:
    """As `FindingExplanation.rows`: its games, and the row that it cites if that is in another table."""
    seats = seats_of_finding(history, finding)
    if finding["check"] in _BY_LAST_GAME:
        played = seats_in(history, games_of(history, finding["players"][0])["game"]).filter("counts", "ended")
        own = played.filter(ladder=finding["ladder"], player=finding["players"][0])
        is_before = pl.col("at") <= finding["at"]
        seats = pl.concat([own.filter(is_before).tail(1), own.remove(is_before).head(1)])
    if finding["check"] == "season-length":
        on_the_night = local_date(history, "start") == day_of(history, finding["at"])
        night = history.view("games").filter(on_the_night, ladder=finding["ladder"]).select("game").collect()
        seats = seats_in(history, night["game"])
    # Each game is told from the side of the player whom the finding is about, if they played in it.
    seats = seats.sort(~pl.col("player").is_in(finding["players"][:1]), maintain_order=True)
    seats = seats.unique("game", keep="first").sort("step", "game")
    # A challenge is judged on the rungs at its own time, which may not be those at the start.
    rung = pl.when(history.settings.any(lambda one: one.ranked_by == "rung"), pl.col("issued_at").is_null()).then(
        pl.format(" (rung {rung_start})")
    )
    games = seats.with_columns(
        table=either("in_log", "games", "challenges"),
        ended_at=pl.when("ended").then("at"),
        what=pl.concat_str("player", rung, pl.lit(" "), "did", ignore_nulls=True),
    )
    rows = games.select(_ROWS.names()).cast(_ROWS)
    if rows.filter(source_file=finding["source_file"] or "", source_line=finding["source_line"] or 0).height:
        return rows
    return pl.concat([rows, pl.DataFrame(list(_cited(history, finding)), _ROWS, orient="row")])


def _cited(history: History, finding: dict[str, Any]) -> Iterator[tuple[object, ...]]:
    file, line = finding["source_file"], finding["source_line"]
    for table in history.log.tables if file and line else ():
        found = history.log.table(table).filter(pl.col("source_line") == line).filter(pl.col("source_file") == file)
        for row in found.head(1).rows(named=True):
            cells = {name: row[name] for name in models.fields(table) if row.get(name) is not None and name != "ladder"}
            cells |= {name: when(history, cell) for name, cell in cells.items() if isinstance(cell, datetime)}
            what = ", ".join(f"{name.replace('_', ' ')}: {cell}" for name, cell in cells.items())
            yield table, None, None, None, what, file, line


def details_of(history: History, finding: dict[str, Any], facts: dict[str, Any]) -> tuple[pl.DataFrame, list[str]]:
    """`FindingExplanation.details`, and any sentences on them."""
    check, ladder = finding["check"], history.log.ladders.index(finding["ladder"] or history.log.ladders[0])
    if check == "delinquent-defense":
        player, midnight = finding["players"][0], microseconds(finding["at"])
        games = defenses.games_before(history, ladder, player, midnight)
        return games, list(defenses.tally(history, ladder, player, midnight, games))
    if check == "vacation-quota":
        end = datetime.fromisoformat(facts["ended_at"]) if facts["ended_at"] else history.now or finding["at"]
        taken = vacations.taken(history, ladder, finding["players"][0], end, end)
        return taken, list(vacations.dates(history, finding["players"][0], taken))
    if check in ("wrongful-timeout", "missed-timeout"):
        turns = turns_of(history, finding["ladder"], finding["games"][0])
        turns = turns.filter(pl.col("since") <= finding["at"]).tail(_LAST_TURNS)
        return turns, list(game_summary.on_the_clock(history, turns.tail(1))) if check == "wrongful-timeout" else []
    if check in OF_ACCOUNTS:
        signals = pl.DataFrame(facts["signals"]).filter(
            pl.col("signal") != BASE_RATE, pl.col("weight").abs() >= TELLING
        )
        points = either(pl.col("weight") > 0, "to", "against")
        return signals.sort("weight", descending=True).select(points=points, evidence="sentence"), []
    return pl.DataFrame(), []
