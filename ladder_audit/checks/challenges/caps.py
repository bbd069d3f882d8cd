"""A player may have only so many games open as challenger, and has to accept only so many as defender."""

from collections.abc import Callable, Iterator

import polars as pl

from ladder_audit.checks.challenges.open_games import freeing, with_open_games
from ladder_audit.checks.limits import Limit, Rule, limit
from ladder_audit.checks.pairs import games_of
from ladder_audit.checks.phrases import (
    NOTHING_MISSING,
    SIDES,
    challenger_or_first,
    defender_or_second,
    format_setting,
    unless_at_any_hour,
)
from ladder_audit.engine.history import History
from ladder_audit.text import count_of

_SETTINGS = {"challenger": "challenge_cap", "defender": "accept_cap"}


def _cap(name: str, role: str) -> Callable[[Rule], Limit]:
    def candidates(history: History) -> pl.DataFrame:
        games = history.view("games").filter("in_log", pl.col("challenger").is_not_null())
        return games.filter(pl.col(f"{role}_open") >= history.setting(_SETTINGS[role])).select("game").collect()

    return limit(
        name,
        setting=_SETTINGS[role],
        needs={"games.started_at": "open games", "games.challenger": "caps"},
        wants=["games.ended_at"],
        relies_on=["events"],
        doubts=["start"],
        candidates=candidates,
        cautions=_cautions,
    )


def _cautions(history: History, challenges: pl.DataFrame) -> Iterator[str]:
    ladder, step = (pl.lit(challenges[name]).first() for name in ("ladder", "step"))
    is_open = (pl.col("start_step") < step) & (pl.col("end_step") >= step)
    unnamed = history.view("games").filter(is_open, pl.col("challenging_team").is_null(), ladder=ladder)
    if unnamed.select("game").collect().height:
        yield "some open games name no challenger, and were not counted against a cap"


@_cap("challenge-cap", "challenger")
def challenge_cap(history: History, challenges: pl.DataFrame) -> pl.LazyFrame:
    """Flag games that start while their challenger already has the most allowed open as challenger.

    Flagged: With a cap of 2, ann challenges di while her challenges to bo and cy are still being played.

    Not flagged: One of those two games has ended, or ann was the defender in it.
    """
    return _at_cap(history, challenges, "challenger", "defender").with_columns(against_all=True)


@_cap("accept-cap", "defender")
def accept_cap(history: History, challenges: pl.DataFrame) -> pl.LazyFrame:
    """Flag games that start while their defender already has the most allowed open as defender.

    The defender has no say in it, so the operator is responsible.

    Flagged: With a cap of 2, di challenges ann while the challenges of bo and cy to her are still being played.

    Not flagged: One of those two games has ended, or ann was the challenger in it.
    """
    rows = _at_cap(history, challenges, "defender", "challenger")
    return rows.with_columns(against_all=False, responsible=pl.lit("operator"))


def _at_cap(history: History, challenges: pl.DataFrame, role: str, rival: str) -> pl.LazyFrame:
    """The challenges whose player in this role already had the most allowed open in it."""
    games = _games_as(history, role, challenges)
    rows = with_open_games(history, history.lookup(challenges, f"{role}_open"), games, [role])
    cap, words = history.setting(_SETTINGS[role]), format_setting(history, _SETTINGS[role])
    listed = pl.col("open_games").list
    # The replay has the count for a game, and in doubles it is that of the side's busier player.
    rows = rows.filter(pl.coalesce(f"{role}_open", "open_count") >= cap, listed.len() > 0)
    return rows.with_columns(
        reason=pl.format(f"{{}} is at the cap of {{}} open as {role} ({{}})", role, cap, "open_in_words"),
        lifts=pl.lit("when one of those games ends"),
        lifts_at=freeing(cap).struct["end"],
        message=pl.format(
            f"{{}} started a game as {role} against {{}} with {{}} already open as {role}; the cap is {{}}",
            *(role, rival, count_of(listed.len(), "game"), words),
        ),
        players=pl.concat_list(role, rival),
        other_games=listed.tail(10),
        evidence=pl.struct(open=listed.len(), cap=cap),
        doubt=unless_at_any_hour(pl.col("surely_open") >= cap),
        missing_rows=NOTHING_MISSING,
    )


def _games_as(history: History, role: str, challenges: pl.DataFrame) -> pl.DataFrame:
    """The games in which each challenge's player had the same role. Those as a mere partner are not `listed`."""
    seats = history.seats_of(games_of(history, challenges, role)).select("ladder", "game", "player", "team")
    seats = history.lookup(seats, "started", "on_ladder", "start_step", "end_step", "challenging_team", *SIDES)
    as_challenger = role == "challenger"
    in_role = (pl.col("team") == pl.col("challenging_team")) == as_challenger
    listed = pl.col("player") == (challenger_or_first() if as_challenger else defender_or_second())
    seats = seats.filter("started", "on_ladder", in_role)
    return seats.select("ladder", "game", "start_step", "end_step", pl.col("player").alias(role), listed=listed)
