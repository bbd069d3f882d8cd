"""Pieces of findings: settings in words, sides of a game, and the usual reasons for doubt."""

import polars as pl

from ladder_audit.engine.history import History
from ladder_audit.log.recognize.times import latest
from ladder_audit.rules.prose import show

# What a finding about a game's start needs from `all_games`.
AT_START = ("ladder", "game_id", "started_at", "start", "start_latest", "start_step", "source_file", "source_line")
AFTER_END = "the log ends before this"
SIDES = ("player1", "player2", "partner1", "challenger")


def said(history: History, setting: str) -> pl.Expr:
    return history.settings.value(lambda settings: show(getattr(settings, setting)))


def either(condition: pl.Expr | str, if_so: str, if_not: str) -> pl.Expr:
    return pl.when(condition).then(pl.lit(if_so)).otherwise(pl.lit(if_not))


def day(history: History, moment: str) -> pl.Expr:
    return history.local(pl.col(moment)).dt.strftime("%Y-%m-%d")


def latest_of(history: History, moment: str) -> pl.Expr:
    """The last instant that a time column of the log could mean."""
    return latest(pl.col(moment), pl.col(f"{moment}_precision"), history.log.tz)


def challenger_or_first() -> pl.Expr:
    return pl.coalesce("challenger", "player1")


def defender_or_second() -> pl.Expr:
    first_side = challenger_or_first().eq_missing(pl.col("player1")) | (pl.col("challenger") == pl.col("partner1"))
    return pl.when(first_side).then("player2").otherwise("player1")


def challenged(one: pl.Expr, other: pl.Expr) -> pl.Expr:
    """Nobody is called the challenger unless the log says so."""
    named = pl.col("challenger") == one
    return (
        pl.when(named)
        .then(pl.format("{} challenged {}", one, other))
        .otherwise(pl.format("{} and {} started a game", one, other))
    )


def blame_challenger() -> pl.Expr:
    return either(pl.col("challenger").is_null(), "unknown", "player")


def doubt(condition: pl.Expr | bool, reason: str) -> pl.Expr:
    return pl.when(condition).then(pl.lit(reason))


def start_unknown(started_at: str = "started_at") -> pl.Expr:
    return doubt(pl.col(started_at).is_null(), "the log does not say when the game started")


def unless_at_any_hour(holds: pl.Expr) -> pl.Expr:
    return doubt(~holds.fill_null(False), "the log has bare dates, and at some times of day the rule was kept")


def after_the_log(history: History, moment: pl.Expr) -> pl.Expr:
    return doubt(moment > history.of_ladder("last_at"), AFTER_END)


def unless_from_the_start(history: History, condition: pl.Expr, reason: str) -> pl.Expr:
    """For what could be explained by something before the log."""
    unseen = ~history.of_ladder("from_the_start")
    return doubt(unseen & condition, f"{reason}; pass --complete if the log is the whole history")
