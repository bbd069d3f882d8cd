"""Where a log may lack rows: in which table, for what time and for whom. All doubt about missing rows starts here."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

import polars as pl

from ladder_audit.engine.options import ReplayOptions
from ladder_audit.log.extent import Silence
from ladder_audit.log.log import Log, extent
from ladder_audit.rules.per_ladder import LadderRules

Time = pl.Expr | str | None
Players = str | Sequence[str]  # columns
# The tables that record what happened, as opposed to how things stood.
_RECORDS = ("games", "moves", "events", "vacations", "challenges")


class BlindSpot(NamedTuple):
    """A part of the ladder's history for which the log may lack one table's rows."""

    kind: str
    """`partial`, `one_player`, `gap`, `cut`, `last_move` or `no_table`."""
    table: str
    fact: str
    """What was found, in words."""
    remedy: str
    since: datetime | None = None
    """None, here or in `until`, is no limit."""
    until: datetime | None = None
    spares: str | None = None
    """The player whose rows are all there."""

    @property
    def reason(self) -> str:
        return f"{self.fact}; {self.remedy}"


def blind_spots(log: Log, rules: LadderRules, options: ReplayOptions) -> list[BlindSpot]:
    """Those that begin by the cut-off."""
    if options.complete:
        return []
    found = _found(log, rules, partial=options.partial)
    return [spot for spot in found if not (options.as_of and spot.since and spot.since >= options.as_of)]


def _found(log: Log, rules: LadderRules, *, partial: bool) -> Iterator[BlindSpot]:
    shown = extent(log)
    if partial:
        fact, remedy = "the export is filtered", "audit the whole ladder's export, without --partial"
        yield from (BlindSpot("partial", table, fact, remedy) for table in _RECORDS)
    elif player := shown.only_player:
        fact = f"{player} is in every game, so this looks like one player's export"
        remedy = "add the other players' games, or pass --complete if there were none"
        tables = (table for table in _RECORDS if table != "moves")  # moves go by game, and not by player
        yield from (BlindSpot("one_player", table, fact, remedy, spares=player) for table in tables)
    if not log.has("vacations"):
        remedy = "add one, with only its header if nobody was away"
        yield BlindSpot("no_table", "vacations", "the log has no vacations table", remedy)
    # A club is silent between its nights, and for the summer.
    has_nights = rules.any(lambda one: one.nights_per_month or one.pair_by_standing or one.ranked_by == "points")
    silent = (_of_silence(silence, log.tz) for silence in shown.silences)
    yield from (spot for spot in silent if not (has_nights and spot.kind == "gap"))
    if shown.last_move:
        fact = f"the moves table has nothing after {_day(shown.last_move, log.tz)}"
        yield BlindSpot("last_move", "moves", fact, _ADD_ROWS, since=shown.last_move)


_ADD_ROWS = "add the missing rows, or pass --complete if there were none"


def _of_silence(silence: Silence, tz: str) -> BlindSpot:
    table, since, until = silence
    if since and until:
        kind, when = "gap", f"from {_day(since, tz)} to {_day(until, tz)}"
    else:
        kind, when = "cut", f"after {_day(since, tz)}" if since else f"before {_day(until, tz)}"
    fact = f"the {table} table falls silent {when}, for longer than its rate explains"
    return BlindSpot(kind, table, fact, _ADD_ROWS, since, until)


def _day(moment: datetime | None, tz: str) -> str:
    return f"{moment.astimezone(ZoneInfo(tz)):%Y-%m-%d}" if moment else ""


def reason_for(
    spots: Iterable[BlindSpot], table: str, *, since: Time = None, until: Time = None, player: Players = ()
) -> pl.Expr:
    """For each row, the reason of the table's first spot that overlaps its time and does not spare its player."""

    def column(value: pl.Expr | str) -> pl.Expr:
        return pl.col(value) if isinstance(value, str) else value

    reasons, players = [], [player] if isinstance(player, str) else player
    for spot in (spot for spot in spots if spot.table == table):
        tests = [pl.lit(True)]
        if spot.since and until is not None:
            tests.append(column(until) > spot.since)
        if spot.until and since is not None:
            tests.append(column(since) < spot.until)
        if spot.spares:
            tests += [pl.col(name).cast(pl.String) != spot.spares for name in players]
        reasons.append(pl.when(*(test.fill_null(True) for test in tests)).then(pl.lit(spot.reason)))
    return pl.coalesce(*reasons, pl.lit(None, pl.String))
