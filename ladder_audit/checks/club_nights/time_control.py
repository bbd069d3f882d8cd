"""Ladder games use the club's time control."""

import polars as pl

from ladder_audit.checks.definition import Findings, Severity, check, finding
from ladder_audit.checks.phrases import AT_START, doubt, latest_of
from ladder_audit.engine.history import History

# G/85 d5, G85;d5, G/85 5s delay, 85+5 and G/90, once spaces are gone.
_CONTROL = (
    r"^(?:g(?:ame)?(?:/|in)?|sd/?)?(?<minutes>\d{1,4})(?:m|mins?|minutes)?(?:sd)?"
    r"(?:[;,]?(?:(?:d|delay)/?(?<delay>\d{1,3})s?|\+?(?<after>\d{1,3})(?:s|sec|seconds?)?(?:d|delay)"
    r"|(?:\+|inc/?)(?<increment>\d{1,3})s?))?$"
)


@check("time-control", Severity.BREACH, needs=["games.time_control"], wants=["games.clock"], setting="game_minutes")
def time_control(history: History) -> Findings:
    """Flag games played at another time control than the club's for that clock.

    The shorter one needs a junior. It is a lead if their ages are not known, or if the time control cannot be read.
    """
    parts = (
        pl.col("time_control")
        .str.to_lowercase()
        .str.replace_all(r"(\d)\s+(\d)", "${1};${2}")
        .str.replace_all(r"\s", "")
        .str.extract_groups(_CONTROL)
    )
    games = (
        history.view("games")
        .drop_nulls("time_control")
        .select(*AT_START, "player1", "player2", "time_control", "clock", parts.struct.unnest())
        .collect()
    )
    born = history.view("opening").collect().select("ladder", "player", born=latest_of(history, "born"))
    for side in ("player1", "player2"):
        games = games.join(born.rename({"player": side, "born": f"{side}_born"}), on=["ladder", side], how="left")
    minutes, delay = (
        pl.col("minutes").cast(pl.Int64),
        pl.coalesce("delay", "after", "increment").cast(pl.Int64).fill_null(0),
    )

    def is_control(setting: str) -> pl.Expr:
        full = history.setting(setting)
        digital = (minutes == full - history.setting("delay_costs_minutes")) & (
            delay == history.setting("delay_seconds")
        )
        return (
            (digital & pl.col("clock").ne_missing("analog"))
            | ((minutes == full) & (delay == 0) & pl.col("clock").ne_missing("digital"))
        ).fill_null(False)

    years = pl.format("{}y", history.setting("junior_age"))
    has_junior = pl.any_horizontal(
        pl.col("start") < pl.col(f"{side}_born").dt.offset_by(years) for side in ("player1", "player2")
    )
    is_short = is_control("junior_minutes")
    wanted = pl.format(
        "G/{} d{} on a digital clock, or else G/{}",
        history.setting("game_minutes") - history.setting("delay_costs_minutes"),
        history.setting("delay_seconds"),
        history.setting("game_minutes"),
    )
    why = (
        pl.when(is_short)
        .then(pl.format("that needs a player under {}", history.setting("junior_age")))
        .otherwise(pl.format("the club plays {}", wanted))
    )
    return games.filter(~is_control("game_minutes"), ~(is_short & has_junior.fill_null(False))).select(
        finding(
            pl.format(
                "game {} was played at {}{}; {}",
                "game_id",
                "time_control",
                pl.format(" (clock: {})", "clock").fill_null(""),
                why,
            ),
            at="start",
            players=["player1", "player2"],
            games=["game_id"],
            responsible="player",
            doubts=[
                doubt(minutes.is_null(), "that time control could not be read; write it like G/85 d5"),
                doubt(is_short & has_junior.is_null(), "the log does not give both players' dates of birth"),
            ],
            time_control="time_control",
            clock="clock",
        )
    )
