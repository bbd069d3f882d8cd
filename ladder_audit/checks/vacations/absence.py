"""Who was on vacation when: as the log gives it, and at the shortest and longest that bare dates allow."""

from collections.abc import Iterator

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.history import History
from ladder_audit.engine.timeline import vacations
from ladder_audit.log.log import extent
from ladder_audit.text import duration


@once
def as_logged(history: History) -> pl.DataFrame:
    """The view `vacations`, with rows that overlap or touch made one."""
    return vacations.merged(history.view("vacations").collect())


@once
def at_shortest(history: History) -> pl.DataFrame:
    """As `as_logged`, but only the time away whatever the hours behind any bare dates."""
    return vacations.surely_away(history.view("vacations").collect())


@once
def at_longest(history: History) -> pl.DataFrame:
    """As `as_logged`, but with all the time away that any bare dates could mean."""
    return vacations.maybe_away(history.view("vacations").collect())


def while_away(history: History, rows: pl.DataFrame, player: str, moment: str) -> pl.DataFrame:
    """The rows whose player is away at `moment`, with `away_from` and `away_until`."""
    found = vacations.away_at(rows, player, pl.col(moment), as_logged(history))
    return rows.with_columns(away_from=found["start"], away_until=found["end"]).drop_nulls("away_from")


def surely_away(history: History, rows: pl.DataFrame, player: str, moment: str, latest: str) -> pl.Series:
    """Whether each row's player is away from `moment` to `latest`, whatever the hours of the vacation's dates."""
    # With no seconds, a vacation that begins in the same minute may have begun later. One on the hour was booked.
    blurred = (pl.col(moment).dt.minute() != 0) & extent(history.log).to_the_minute
    earliest = pl.col(moment) - pl.duration(microseconds=blurred.cast(pl.Int64))
    first, last = (
        vacations.away_at(rows, player, at, at_shortest(history))["start"] for at in (earliest, pl.col(latest))
    )
    return (first == last).fill_null(False)


def unseen_return(history: History, player: str, moment: str) -> pl.Expr:
    """For rows of `while_away`: a vacation that was open when its table stopped may have ended by `moment`."""
    missing = history.missing_rows("vacations", since=moment, until=moment, player=player)
    return pl.when(pl.col("away_until").is_null()).then(missing)


def short_look_back(history: History) -> Iterator[str]:
    """Why totals of vacation are only partly checked: a ladder's window reaches back before the log."""
    if history.options.complete:
        return
    window, length = history.setting("vacation_window"), pl.col("now") - pl.col("first_at")
    covered = pl.col("from_the_start") & (length >= window)
    has_no_games = length.is_null() & history.timed
    short = history.view("ladders").filter(~covered.fill_null(False), ~has_no_games).with_columns(window=window)
    for one in short.collect()["window"].unique():
        yield (
            f"vacations are totalled over {duration(one)}, which reaches back before the log; "
            "add earlier vacations, or pass --complete if there were none"
        )
