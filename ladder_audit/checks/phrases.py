"""Expressions that many checks share: settings and dates in words, the sides of a game, and the usual doubts."""

from functools import partial

import polars as pl

from ladder_audit.engine.history import History
from ladder_audit.engine.setup import Setup
from ladder_audit.log.moments import latest_in
from ladder_audit.rules.prose import show
from ladder_audit.rules.settings import Settings
from ladder_audit.rules.values import as_steps
from ladder_audit.schemas import models

# What a finding about a game's start, or its end, needs from `all_games`.
AT_START = ("ladder", "game_id", "started_at", "start", "start_latest", "start_step", "source_file", "source_line")
AT_END = ("ladder", "game_id", "end", "end_latest", "source_file", "source_line")
AFTER_END = "the log ends before this"
GAME = pl.format("game {game_id} between {player1} and {player2}")
NOTHING_MISSING = pl.lit(None, pl.String)  # as `missing_rows`, for a finding that no further row could undo
SIDES = ("player1", "player2", "partner1", "challenger")


def format_setting(history: Setup, setting: str) -> pl.Expr:
    """A setting of each row's ladder in words, such as `14 days`."""
    return history.settings.value(lambda settings: show(getattr(settings, setting)))


def by_rung(history: Setup, setting: str, rung: pl.Expr) -> pl.Expr:
    """A setting that may be given in steps, for each row's ladder and a rung. Blank unless it is a number or steps."""
    found = []
    for value in {getattr(variant.settings, setting) for variant in history.settings.variants} - {None, "pyramid"}:
        (_, first), *later = as_steps(value)
        figure = pl.coalesce(*(pl.when(rung >= start).then(amount) for start, amount in reversed(later)), first)
        found.append(pl.when(history.settings.value(partial(_is_set_to, setting, value))).then(figure))
    return pl.coalesce(*found, None).cast(pl.Int64)


def _is_set_to(setting: str, value: object, settings: Settings) -> bool:
    return bool(getattr(settings, setting) == value)


def local_date(history: Setup, moment: str) -> pl.Expr:
    """The date of a time column, on the clock of each row's ladder."""
    return history.local(pl.col(moment)).dt.strftime("%Y-%m-%d")


def latest_of(history: Setup, moment: str) -> pl.Expr:
    """The last instant that a time column of the log could mean."""
    return latest_in(moment, history.log.tz)


def winner(result: pl.Expr) -> pl.Expr:
    """`player1` or `player2`, by the result. Blank unless one of them won."""
    return pl.when(result == models.FIRST_WINS).then("player1").when(result == models.SECOND_WINS).then("player2")


def other_than(player: pl.Expr) -> pl.Expr:
    """Whichever of `player1` and `player2` is not this player. Blank if the player is neither."""
    return pl.when(player == pl.col("player1")).then("player2").when(player == pl.col("player2")).then("player1")


def challenger_or_first() -> pl.Expr:
    return pl.coalesce("challenger", "player1")


def defender_or_second() -> pl.Expr:
    first_side = challenger_or_first().eq_missing(pl.col("player1")) | (pl.col("challenger") == pl.col("partner1"))
    return pl.when(first_side).then("player2").otherwise("player1")


def doubt(condition: pl.Expr | bool, reason: str) -> pl.Expr:
    """For a finding's `doubts`: the reason where the condition holds, and blank elsewhere."""
    return pl.when(condition).then(pl.lit(reason))


def start_unknown(started_at: str = "started_at") -> pl.Expr:
    return doubt(pl.col(started_at).is_null(), "the log does not say when the game started")


def unless_at_any_hour(holds: pl.Expr) -> pl.Expr:
    """A doubt, unless the breach `holds` whatever the hours behind any bare dates."""
    return doubt(~holds.fill_null(False), "the log has bare dates, and at some times of day the rule was kept")


def after_the_log(history: History, moment: pl.Expr) -> pl.Expr:
    """A doubt where a time is later than the last game or event of the row's ladder."""
    return doubt(moment > history.of_ladder("last_at"), AFTER_END)


def unless_from_the_start(history: History, condition: pl.Expr, reason: str) -> pl.Expr:
    """A doubt where the condition holds, unless the log begins where the row's ladder did."""
    unseen = ~history.of_ladder("from_the_start")
    return doubt(unseen & condition, f"{reason}; pass --complete if the log is the whole history")
