"""Say when a player was away, and how many days they have used and have left."""

from collections.abc import Iterator
from datetime import datetime, timedelta

import polars as pl

from ladder_audit import text
from ladder_audit.checks.vacations import absence
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import day_of
from ladder_audit.engine.timeline import vacations
from ladder_audit.investigate.explaining.topic import Account
from ladder_audit.investigate.sources import Period, on_ladder
from ladder_audit.schemas import models
from ladder_audit.schemas.models import TIME

_TOTALS = pl.Schema({"at": TIME, **dict.fromkeys(("days_used", "days_allowed", "days_left"), pl.Float64())})
_ROWS = pl.Schema(
    {"start": TIME, "end": TIME, "days": pl.Float64(), "days_counted": pl.Float64()}
    | {"source_file": pl.String(), "source_line": pl.Int64()}
)
_DAY, _NONE, _MOST_NAMED = timedelta(days=1), timedelta(), 8


def account(history: History, ladder: int, player: str, period: Period) -> Account:
    """The days are those in the rolling window at the end of the period, or else of the log or their last vacation."""
    settings, now = history.settings.each[ladder], period.until or history.now
    if not history.log.has("vacations") or now is None:
        lacks = "the games have no times" if history.log.has("vacations") else "the log has no vacations table"
        unknown = pl.DataFrame([(now, None, None, None)], _TOTALS, orient="row")
        return Account([f"{player}'s vacations were not checked: {lacks}."], unknown, _ROWS.to_frame(), [lacks])
    now = period.until or max([now, *_logged(history, ladder, player)["end"]])
    quota, window = settings.vacation_quota, settings.vacation_window
    rows = taken(history, ladder, player, now, period.since)
    used = _DAY * float(rows["days_counted"].sum())
    within = f"in the {text.duration(window)} up to {day_of(history, now)}"
    had = f"{text.span(used) if used else 'no days'} of vacation {within}"
    if quota is None:
        answer = [f"These rules set no limit on vacations. {player} took {had}."]
    else:
        left = f", and have {text.span(quota - used) if used < quota else 'none'} left"
        state = "within" if used <= quota else "over"
        answer = [f"{player} is {state} the limit of {text.duration(quota)}: they took {had}{left}."]
        answer += _times_over(history, _own(history, ladder, player, now), quota, window, period.since)
    cautions = list(_cautions(history)) if quota is not None else []
    unproved = ["The log may not show every day of vacation in that time."] if cautions else []
    days = (used / _DAY, *((None, None) if quota is None else (quota / _DAY, max(quota - used, _NONE) / _DAY)))
    totals = pl.DataFrame([(now, *days)], _TOTALS, orient="row")
    return Account([" ".join(answer), " ".join([*dates(history, player, rows), *unproved])], totals, rows, cautions)


def taken(history: History, ladder: int, player: str, now: datetime, since: datetime | None) -> pl.DataFrame:
    """As `TopicExplanation.rows`: the vacations in the window that ends `now`, and any others `since` a time."""
    opens = now - history.settings.each[ladder].vacation_window
    start, end = pl.col("start"), pl.col("end")
    rows = _own(history, ladder, player, now).filter(end >= min(opens, since) if since else True)
    counted = (end - pl.max_horizontal(start, opens)).clip(lower_bound=_NONE)
    rows = rows.with_columns(
        days=(end - start) / _DAY, days_counted=counted / _DAY, end=pl.when(~pl.col("open")).then(end)
    )
    return rows.select(_ROWS.names()).cast(_ROWS)


def dates(history: History, player: str, rows: pl.DataFrame) -> Iterator[str]:
    """The rows of `taken` in words."""
    spans = [
        f"{day_of(history, start)} to {day_of(history, end) if end else 'now'} "
        f"({text.span(_DAY * days) if days else 'under a day'})"
        for start, end, days in rows.select("start", "end", "days").tail(_MOST_NAMED).rows()
    ]
    earlier = f", and {text.count(rows.height - len(spans), 'time')} before" if rows.height > len(spans) else ""
    never = f"The log shows {player} never away in that time."
    yield f"{player} was away from {', from '.join(spans)}{earlier}." if spans else never


def _logged(history: History, ladder: int, player: str) -> pl.DataFrame:
    return absence.as_logged(history).filter(on_ladder(ladder), player=player)


def _own(history: History, ladder: int, player: str, now: datetime) -> pl.DataFrame:
    """The player's vacations as they stood at a time."""
    rows = _logged(history, ladder, player).filter(pl.col("start") <= now)
    is_open = pl.col("open") | (pl.col("end") > now)
    return rows.with_columns(open=is_open, end=pl.when(is_open).then(now).otherwise("end"))


def _times_over(
    history: History, own: pl.DataFrame, quota: timedelta, window: timedelta, since: datetime | None
) -> Iterator[str]:
    over = vacations.over_quota(own, pl.lit(quota), pl.lit(window)).filter(pl.col("end") >= since if since else True)
    for reached, total in over.select("reached", "total").tail(_MOST_NAMED).rows():
        yield f"They reached the limit on {day_of(history, reached)}, and went {text.span(total - quota)} over."


def _cautions(history: History) -> Iterator[str]:
    yield from absence.short_look_back(history)
    yield from (spot.reason for spot in history.blind_spots if spot.table == "vacations")
    if history.log.has(models.BARE_VACATIONS):
        yield "vacations has bare dates, so each may have been up to a day longer or shorter than is shown"
