"""Refuse a log that leaves open something on which its rules act. Under other rules, the same log can be used."""

from collections.abc import Callable

import polars as pl

from ladder_audit.engine.plan import Plan
from ladder_audit.errors import LadderError
from ladder_audit.log.recognize.outcomes.endings import read_ending
from ladder_audit.messages import Message, option
from ladder_audit.rules.settings import Settings
from ladder_audit.schemas import models

_PLACE = pl.format("{source_file} line {source_line}")


def refuse_unsettled(plan: Plan) -> None:
    _refuse_unknown_words(plan, "kind")
    _refuse_unknown_words(plan, "termination")
    if message := unknown_zone(plan, _goes_by_hours):
        raise LadderError(message + ".")


def _acts_on(name: str, settings: Settings) -> bool:
    if name == "kind":
        return settings.league_games or settings.cups is not None
    return settings.timeout_rules != ("loss", "loss") or settings.absence_protects or _is_clocked(settings)


def _is_clocked(settings: Settings) -> bool:
    return settings.move_clock or settings.move_hours is not None


def _refuse_unknown_words(plan: Plan, name: str) -> None:
    games = plan.log.games
    if name not in games.columns or not plan.rules.any(lambda settings: _acts_on(name, settings)):
        return
    known = models.GAME_KINDS if name == "kind" else (*models.TERMINATIONS, "other")
    others = games[name].filter(~games[name].is_in(known)).unique()
    unknown = [word for word in others if name == "kind" or not read_ending(word)]
    if not unknown:
        return
    rows = games.filter(pl.col(name).is_in(unknown) & plan.rules.value(lambda settings: _acts_on(name, settings)))
    if rows.height:
        firsts = rows.unique(name, keep="first", maintain_order=True).head(10).select(_PLACE, name).rows()
        listed = "".join(f"\n  {place}: {word[:120]!r}" for place, word in firsts)
        uncounted = ", and void as the result of a game that counts for nothing" if name == "kind" else ""
        raise LadderError(
            f"these rules act on each game's {name}, but some are not understood:{listed}\n"
            f"Write one of {', '.join(known)}{uncounted}. To leave the column unread, pass "
            + option("map", {name: "_"})
            + ". A store must then be built anew."
        )


def _goes_by_hours(settings: Settings) -> bool:
    return settings.start_by is not None or settings.sign_in_by is not None


def goes_by_days(settings: Settings) -> bool:
    has_weekends = _is_clocked(settings) and settings.weekend != "runs" and not settings.turbo
    return has_weekends or settings.ranked_by == "points" or settings.has_daily_check


def unknown_zone(plan: Plan, needs_it: Callable[[Settings], bool]) -> str | None:
    """An offset shows that local time is not UTC. It names no zone, and so cannot place other days' midnights."""
    tables = [table for table in plan.log.tables if plan.log.has(f"{table}.{models.WRITTEN_OFFSET}")]
    if not (tables and plan.rules.any(lambda settings: settings.tz is None and needs_it(settings))):
        return None
    return (
        f"times in {tables[0]} are written with an offset from UTC, and these rules go by local time, not by UTC. "
        "Give the ladder's zone, such as "
        + option("tz", "America/Chicago")
        + ", or UTC if it is that. For a store, use "
        + Message('rule_set(…, tz="ZONE")', "--set tz=ZONE")
    )
