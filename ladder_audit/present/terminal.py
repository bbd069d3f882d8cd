"""Standings and cups as text for a terminal, and the heading and assumptions that other results share."""

from datetime import datetime
from typing import TYPE_CHECKING

import polars as pl

from ladder_audit import text
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import Setup
from ladder_audit.present.tables import aligned
from ladder_audit.text import wrapped

if TYPE_CHECKING:  # `standings` starts sooner without it
    from ladder_audit.club.cups import Cups


def heading(what: str, setup: Setup, until: datetime | None) -> str:
    as_of = f", as of {until:%Y-%m-%d %H:%M} UTC" if until else ""
    skipped = f" (INCOMPLETE: {text.count(setup.log.rejected.height, 'bad row')} skipped)" if setup.incomplete else ""
    return text.printable(f"{what} under {setup.rules.name}{as_of}{skipped}")


def assumptions(setup: Setup) -> list[str]:
    return ["", "Assumed", *(wrapped(one, "  - ") for one in setup.assumptions)] if setup.assumptions else []


def _no_opening(history: History) -> list[str]:
    by_rung = pl.Series([settings.ranked_by == "rung" for settings in history.settings.each])
    known = history.view("ladders").select("from_the_start").collect().to_series()
    if history.options.opens_between or not (by_rung & ~known).any():
        return []
    note = (
        "The log has no full opening order, so players enter at the bottom as they appear. If the ladder began "
        "otherwise, attach its order with --table players=FILE, with the columns player and rank."
    )
    return ["", wrapped(note, "", "")]


def standings(history: History, table: pl.DataFrame) -> str:
    table = table if len(history.log.ladders) > 1 else table.drop("ladder")
    title = heading("Standings", history, history.until)
    return "\n".join([title, "", aligned(table), *_no_opening(history), *assumptions(history)])


def cups(result: "Cups") -> str:
    lines, places = [], result.fields.select("player", ladder_place="place")
    for cup, form in result.fields.select("cup", "format").unique(maintain_order=True).rows():
        own = pl.col("cup") == cup
        table = result.tables.filter(own).join(places, on="player", maintain_order="left")
        schedule = result.schedule.filter(own).drop("cup")
        lines += [text.printable(f"{cup} ({form})"), aligned(table.drop("cup"), "  "), "", aligned(schedule, "  "), ""]
    return "\n".join(lines)
