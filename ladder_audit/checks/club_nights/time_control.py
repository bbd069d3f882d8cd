"""Ladder games use the club's time control."""

import polars as pl

from ladder_audit.checks.definition import Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import AT_START, doubt, latest_of
from ladder_audit.engine.history import History

# G/85 d5, G85;d5, G/85 5s delay, 85+5 and G/90, once spaces are gone.
_CONTROL = (
    r"^(?<named>g(?:ame)?(?:/|in)?|sd/?)?(?<time>\d{1,6})(?<unit>m|mins?|minutes)?(?:sd)?"
    r"(?:[;,]?(?:(?:d|delay)/?(?<delay>\d{1,3})s?|\+?(?<after>\d{1,3})(?:s|sec|seconds?)?(?:d|delay)"
    r"|(?:\+|inc/?)(?<increment>\d{1,3})s?))?$"
)
# PGN's other forms: so many moves in a time, a sandclock, or several periods.
_PERIODS = r"^(\*\d+|\d+/\d+(\+\d+)?|(\d+/)?\d+(\+\d+)?(:[\d/+*]+)+)$"


@check("time-control", Severity.BREACH, needs=["games.time_control"], wants=["games.clock"], setting="game_minutes")
def time_control(history: History) -> Findings:
    """Flag games played at another time control than the club's for that clock.

    The shorter one needs a junior. It is a lead if their ages are not known, or if the time control cannot be read.

    Excused if the log has the wrong time control or clock, or a junior was playing.

    Flagged: The club plays G/90, or G/85 d5 on a digital clock, and G/60 with a junior. Two adults play at G/60.

    Not flagged: They play at G/85 d5 on a digital clock.
    """
    typed = pl.col("time_control").str.to_lowercase().str.replace_all(r"(\d)\s+(\d)", "${1};${2}")
    parts = typed.str.replace_all(r"\s", "").str.extract_groups(_CONTROL).struct.unnest()
    games = history.view("games").drop_nulls("time_control")
    games = games.select(*AT_START, "player1", "player2", "time_control", "time_control_unit", "clock", parts)
    for side in ("player1", "player2"):
        born = history.view("opening").select("ladder", "player", latest_of(history, "born").alias(f"{side}_born"))
        games = games.join(born, left_on=["ladder", side], right_on=["ladder", "player"], how="left")
    time, is_bare = pl.col("time").cast(pl.Int64), pl.col("named").is_null() & pl.col("unit").is_null()
    unit = pl.when(is_bare).then("time_control_unit").otherwise(pl.lit("minutes"))
    delay = pl.coalesce("delay", "after", "increment").cast(pl.Int64).fill_null(0)
    full, junior_age = history.setting("game_minutes"), history.setting("junior_age")
    club_delay, delay_costs = history.setting("delay_seconds"), history.setting("delay_costs_minutes")

    def lasts(minutes: pl.Expr) -> pl.Expr:
        """Where the log gives no unit, either will do: nobody plays G/5400."""
        return ((time == minutes) & unit.ne_missing("seconds")) | ((time == minutes * 60) & unit.ne_missing("minutes"))

    def is_control(length: pl.Expr) -> pl.Expr:
        digital = lasts(length - delay_costs) & (delay == club_delay) & pl.col("clock").ne_missing("analog")
        analog = lasts(length) & (delay == 0) & pl.col("clock").ne_missing("digital")
        return (digital | analog).fill_null(False)

    comes_of_age = pl.col("player1_born", "player2_born").dt.offset_by(pl.format("{}y", junior_age))
    has_junior = pl.any_horizontal(comes_of_age > pl.col("start"))
    is_short = is_control(history.setting("junior_minutes"))
    usual = pl.format("the club plays G/{} d{} on a digital clock, or else G/{}", full - delay_costs, club_delay, full)
    why = pl.when(is_short).then(pl.format("that needs a player under {}", junior_age)).otherwise(usual)
    clock = pl.format(" (clock: {clock})").fill_null("")
    in_seconds = unit.eq_missing("seconds")
    is_read = time.is_not_null() | (in_seconds & pl.col("time_control").str.contains(_PERIODS))
    seconds = pl.when(in_seconds & is_read).then(pl.lit(", in seconds")).otherwise(pl.lit(""))
    return as_findings(
        games.filter(~is_control(full), ~(is_short & has_junior.fill_null(False))),
        pl.format("game {game_id} was played at {time_control}{}{}; {}", seconds, clock, why),
        at="start",
        players=["player1", "player2"],
        responsible="player",
        doubts=[
            doubt(~is_read, "that time control could not be read; write it like G/85 d5"),
            doubt(is_short & has_junior.is_null(), "the log does not give both players' dates of birth"),
        ],
        evidence=["time_control", "clock"],
    )
