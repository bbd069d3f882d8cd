"""Why a check could not run on a log, or could run only in part."""

from collections.abc import Iterator

import polars as pl

from ladder_audit import text
from ladder_audit.cache import once
from ladder_audit.checks.definition import CHALLENGER, MADE, Check
from ladder_audit.engine.history import History
from ladder_audit.reasons import Counted, Reason
from ladder_audit.schemas import models


def described(need: str) -> str:
    """`vacations|games.white` in words: vacations table or games.white."""
    return " or ".join(one if "." in one else f"{one} table" for one in need.split("|"))


def why_not_checked(check: Check, history: History) -> str | None:
    if not history.settings.any(check.is_on):
        return f"the rule set has no such rule; set {' or '.join(check.settings)}"
    missing = check.missing(history.log)
    return f"the log has no {' and no '.join(map(described, missing))}" if missing else None


def gaps(check: Check, history: History) -> Iterator[Reason]:
    """Each reason, besides its own `gaps`, why a check may have missed something or could not prove it."""
    log = history.log
    for want in check.wants:
        if not log.has(want):
            yield f"the log has no {described(want)}"
    for need in dict.fromkeys((*check.needs, *check.wants)):
        yield from _blanks(history, need)
    read = {one.partition(".")[0] for need in (*check.needs, *check.wants, *check.relies_on) for one in need.split("|")}
    # `wants` has named the tables that are absent, and every moves table has a last row.
    spots = [spot for spot in history.blind_spots if spot.kind not in ("no_table", "last_move")]
    found = [spot.reason for spot in spots if spot.table in read or spot.table == "games"]
    yield from found
    if check.reads_rungs(history):
        steps = history.view("steps").select(pl.len()).collect().item()
        spans = history.view("doubt_spans").filter(pl.col("step") < steps).collect()
        for reason in spans["reason"].drop_nulls().unique(maintain_order=True):
            if reason not in found:
                yield f"the standings are not known throughout: {reason}"
    if log.incomplete:
        yield f"{text.count(log.rejected.height, 'bad row')} skipped; mend the log"


def _blanks(history: History, need: str) -> Iterator[Reason]:
    log = history.log
    for one in filter(log.has, need.split("|")[:1] if need in (MADE, CHALLENGER) else need.split("|")):
        table, _, column = one.partition(".")
        times = models.columns_holding(table, "time") if table in ("vacations", "moves", "challenges") else []
        if any(log.has(f"{table}.{name}_precision") for name in ([column] if column else times)):
            yield f"{table} has bare dates, so close cases cannot be judged; add times of day"
    table, _, column = need.partition("|")[0].partition(".")
    is_one_fact = need in (MADE, CHALLENGER) or "|" not in need
    if column and table == "games" and is_one_fact and log.has(need) and (blank := _games_without(history, need)):
        yield Counted(f"games.{column} is blank in {{}}", blank, "game")


@once
def _games_without(history: History, need: str) -> int:
    """An open game has no end yet, a scheduled one has nothing, and league and cup games are not judged."""
    columns = [one.removeprefix("games.") for one in need.split("|") if one.startswith("games.")]
    games = history.log.scan("games")
    blank = games.select(pl.all_horizontal(pl.col(columns).is_null()) & (pl.col("result") != models.OPEN)).collect()
    if not blank.to_series().any():
        return 0
    # The replay's rows also have what the challenges table says.
    rows = history.view("all_games").head(blank.height).filter(blank.to_series(), "on_ladder")
    return int(rows.filter(pl.col(name).is_null() for name in columns).select(pl.len()).collect().item())
