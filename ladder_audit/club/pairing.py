"""Propose a club night's pairings and colors."""

import hashlib
from collections.abc import Sequence
from datetime import date
from zoneinfo import ZoneInfo

import polars as pl

from ladder_audit import errors
from ladder_audit.club.matching import pair_in_order, relax
from ladder_audit.club.season import Night, Season, between
from ladder_audit.engine.history import History
from ladder_audit.errors import LadderError, UnknownNameError
from ladder_audit.log.identity.names import fold, tidy
from ladder_audit.log.moments import Moment, instant
from ladder_audit.messages import Message

_SCHEMA = pl.Schema({"board": pl.Int64, "white": pl.String, "black": pl.String, "note": pl.String})


def pair(
    history: History,
    present: Sequence[str] | None = None,
    *,
    night: Moment | None = None,
    ladder: str | None = None,
    seed: int = 0,
) -> pl.DataFrame:
    """Propose a club night's pairings and colors.

    Args:
        history: The season so far.
        present: Who is here. By default, those who signed in on time. A new name is a newcomer.
        night: The date to pair, from what was known before it. By default, the next night.
        ladder: The season, if the log has several.
        seed: Changes the lots that give a pair its first colors.

    Returns:
        One row for each board, top first. Whoever sits out is last.

    Columns:
        board: Its number, from 1. Blank for the player who sits out.
        white, black: The players. The one who sits out is `white`.
        note: How the colors were chosen, and whether the two had to meet again too soon.

    Example:
        >>> history = la.replay(la.sample("dgcc"), "dgcc")
        >>> boards = la.pair(history, night="2024-04-16")
        >>> boards.columns
        ['board', 'white', 'black', 'note']
    """
    season = Season.named(history, ladder)
    if any(game["night"] is None for game in season.games):
        raise LadderError("the games have no dates, so there are no nights to pair from. Add a date column.")
    day, tonight = _night(season, night)
    notes: list[str] = []
    players = _signed_in(season, tonight, notes) if present is None else _named(history, present, notes)
    if len(players) < 2:
        remedy = "Name them with " + Message("present=[…]", "--present") + ", or log their sign_in events."
        raise LadderError("fewer than two players are present. " + remedy)
    before = None if day == date.max else instant(day, season.zone, end_of_day=False)
    order = [player for player in season.seeding(before, players) if player in players]
    spare = min(reversed(order), key=season.sat_out(day).__getitem__) if len(order) % 2 else None
    order = [player for player in order if player != spare]
    exclusions = season.exclusions(day)
    rows: list[tuple[int | None, str, str | None, str]] = []
    for board, players_at in enumerate(pair_in_order(order, relax(order, exclusions)) or [], 1):
        white, black, note = _colors(season, day, players_at, seed)
        if frozenset(players_at) in exclusions:
            note = f"they met recently, but no legal pairing exists, so this exclusion was relaxed; {note}"
        rows.append((board, white, black, note))
    if spare:
        rows.append((None, spare, None, "sits out, for no points"))
    errors.warn(notes)
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row")


def _night(season: Season, night: Moment | None) -> tuple[date, Night | None]:
    """The date to pair, and what the log has of it. A next night that nobody has signed in to is `date.max`."""
    if night is None:
        waiting = season.nights[-1] if season.nights and not season.nights[-1].games else None
        return (waiting.date, waiting) if waiting else (date.max, None)
    day = instant(night, season.zone).astimezone(ZoneInfo(season.zone)).date()
    return day, next((one for one in season.nights if one.date == day), None)


def _signed_in(season: Season, night: Night | None, notes: list[str]) -> list[str]:
    players = season.on_time(night) if night else []
    if night and (late := sorted(night.signed_in.keys() - players - night.in_league)):
        notes.append(f"not paired, since they signed in late: {', '.join(late)}")
    return players


def _named(history: History, present: Sequence[str], notes: list[str]) -> list[str]:
    players: dict[str, str] = {}
    for name in filter(tidy, present.split(",") if isinstance(present, str) else present):
        try:
            name = history.log.player(name)
        except UnknownNameError as error:
            notes.append(f"{error.hint} Paired as a newcomer.")
        players.setdefault(fold(name, history.log.names.exact), tidy(name))
    return list(players.values())


def _colors(season: Season, day: date, players: tuple[str, str], seed: int) -> tuple[str, str, str]:
    """White, Black, and a note that says why."""
    earlier = [game for game in between(season.games, *players) if game["night"] < day]
    note = "colors by lot"
    if season.settings.alternate_colors and earlier:
        if black := earlier[-1]["white"]:
            return players[players[0] == black], black, f"colors swapped from game {earlier[-1]['game_id']}"
        note += f", since game {earlier[-1]['game_id']} does not give them"
    first, second = sorted(players)
    lot = hashlib.sha256(repr((seed, season.name, first, second)).encode()).digest()[0] % 2
    return (first, second, note) if lot else (second, first, note)
