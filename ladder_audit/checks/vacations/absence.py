"""Who was on vacation when."""

from collections.abc import Iterator

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.history import History
from ladder_audit.engine.timeline import vacations
from ladder_audit.engine.timeline.ladders import ladders
from ladder_audit.text import duration


@once
def nominal(history: History) -> pl.DataFrame:
    return vacations.merged(history.view("vacations").collect())


@once
def sure(history: History) -> pl.DataFrame:
    return vacations.surely_away(history.view("vacations").collect())


@once
def possible(history: History) -> pl.DataFrame:
    return vacations.maybe_away(history.view("vacations").collect())


def while_away(history: History, rows: pl.DataFrame, player: str, moment: str) -> pl.DataFrame:
    """The rows whose player is away at `moment`, with `away_from` and `away_until`."""
    found = vacations.away_at(rows, player, pl.col(moment), nominal(history))
    return rows.with_columns(away_from=found["start"], away_until=found["end"]).drop_nulls("away_from")


def surely_away(history: History, rows: pl.DataFrame, player: str, moment: str, latest: str) -> pl.Series:
    """Whether that holds at every time from `moment` to `latest`, whatever the hours of the vacation's own dates."""
    first, last = (vacations.away_at(rows, player, pl.col(name), sure(history))["start"] for name in (moment, latest))
    return (first == last).fill_null(False)


def short_look_back(history: History) -> Iterator[str]:
    """The gap in any check that totals vacations over a window which reaches back before the log."""
    if history.options.complete:
        return
    look_back, length = history.setting("vacation_window"), history.of_ladder("now") - history.of_ladder("first_at")
    covered = history.of_ladder("from_the_start") & (length >= look_back)
    has_no_games = length.is_null() & history.timed
    short = ladders(history.log).filter(~covered.fill_null(False), ~has_no_games).with_columns(window=look_back)
    for window in short.collect()["window"].unique():
        yield (
            f"vacations are totalled over {duration(window)}, which reaches back before the log; "
            "add earlier vacations, or pass --complete if there were none"
        )
