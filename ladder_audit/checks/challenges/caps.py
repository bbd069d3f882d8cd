"""A player may have only so many games open as challenger, and has to accept only so many as defender."""

from collections.abc import Callable, Iterator

import polars as pl

from ladder_audit.checks.challenges.open_games import (
    freeing,
    pending_seats,
    under_cap,
    unless_surely_open,
    with_open_games,
)
from ladder_audit.checks.definition import CHALLENGER, MADE
from ladder_audit.checks.limits import Limit, Rule, limit
from ladder_audit.checks.phrases import NOTHING_MISSING, by_rung, challenger_or_first, defender_or_second
from ladder_audit.engine.history import History
from ladder_audit.rules.settings import Settings
from ladder_audit.rules.values import as_steps
from ladder_audit.text import count_of, either

_SETTINGS = {"challenger": "challenge_cap", "defender": "accept_cap"}


def _cap(name: str, role: str, uses_rungs: bool | Callable[[Settings], bool] = False) -> Callable[[Rule], Limit]:
    def candidates(history: History) -> pl.DataFrame:
        games = history.view("challenged_games").filter(pl.col("challenger").is_not_null())
        return games.filter(pl.col(f"{role}_open") >= _of_all_rungs(history, role, min)).select("game").collect()

    def measure(history: History, challenges: pl.DataFrame) -> pl.DataFrame:
        rows = history.lookup(challenges, f"{role}_open")
        return under_cap(rows, role, pl.col(f"{role}_open"), f"open as {role}", _cap_of(history, role))

    return limit(
        name,
        setting=_SETTINGS[role],
        needs={MADE: "open games", CHALLENGER: "caps"},
        wants=["games.ended_at"],
        relies_on=["events"],
        uses_rungs=uses_rungs,
        doubts=["start"],
        candidates=candidates,
        cautions=_cautions,
        measure=measure,
    )


def _cap_of(history: History, role: str) -> pl.Expr:
    has_rungs = role == "defender" and history.settings.any(_goes_by_rung)
    return by_rung(history, _SETTINGS[role], pl.col("defender_rung") if has_rungs else pl.lit(1))


def _of_all_rungs(history: History, role: str, pick: Callable[..., int | None]) -> pl.Expr:
    """The lowest or the highest cap that any rung has."""
    return history.settings.value(
        lambda settings: pick((cap for _, cap in as_steps(getattr(settings, _SETTINGS[role]))), default=None),
        pl.Int64(),
    )


def _goes_by_rung(settings: Settings) -> bool:
    return isinstance(settings.accept_cap, tuple)


def _cautions(history: History, challenges: pl.DataFrame) -> Iterator[str]:
    ladder, step = (pl.lit(challenges[name]).first() for name in ("ladder", "step"))
    is_open = (pl.col("made_step") < step) & (pl.col("closed_step") >= step)
    unnamed = history.view("challenged_games").filter(is_open, pl.col("challenging_team").is_null(), ladder=ladder)
    if unnamed.select("game").collect().height:
        yield "some open games name no challenger, and were not counted against a cap"


@_cap("challenge-cap", "challenger")
def challenge_cap(history: History, challenges: pl.DataFrame) -> pl.LazyFrame:
    """Flag challenges by a player who already has the most allowed open or pending as challenger.

    Excused if one of the other games had ended, or its challenge had been withdrawn, before this one was made.

    Flagged: With a cap of 2, ann challenges di while her challenges to bo and cy are still being played.

    Not flagged: One of those two games has ended, or ann was the defender in it.
    """
    games, frees = _games_as(history, "challenger", challenges), history.setting("vacation_frees_slot")
    if history.settings.any(lambda settings: settings.vacation_frees_slot):
        games = games.with_columns(unless_away=pl.when(frees).then("defending"))
    rows = _at_cap(history, challenges, games, history.setting("challenge_cap"), "challenger", "defender")
    return rows.with_columns(
        against_all=True, missing_rows=pl.when(frees).then(history.missing_rows("vacations", until="at"))
    )


@_cap("accept-cap", "defender", _goes_by_rung)
def accept_cap(history: History, challenges: pl.DataFrame) -> pl.LazyFrame:
    """Flag challenges to a player who already has the most allowed open or pending as defender.

    The defender has no say in it, so the operator is responsible.

    Excused if one of the other games had ended, or its challenge had been withdrawn, before this one was made.

    Flagged: With a cap of 2, di challenges ann while the challenges of bo and cy to her are still being played.

    Not flagged: One of those two games has ended, or ann was the challenger in it.
    """
    cap = _cap_of(history, "defender")
    rows = _at_cap(history, challenges, _games_as(history, "defender", challenges), cap, "defender", "challenger")
    if history.settings.any(_goes_by_rung):
        on_some_rung = pl.col("surely_open") < _of_all_rungs(history, "defender", max)
        rows = rows.with_columns(doubt=pl.coalesce("doubt", pl.when(on_some_rung).then(history.doubt("step"))))
    return rows.with_columns(against_all=False, responsible=pl.lit("operator"), missing_rows=NOTHING_MISSING)


def _at_cap(
    history: History, challenges: pl.DataFrame, games: pl.DataFrame, cap: pl.Expr, role: str, rival: str
) -> pl.LazyFrame:
    """The challenges whose player in this role already had the most allowed of these games open."""
    rows = with_open_games(history, history.lookup(challenges, f"{role}_open", "start_step"), games, [role], cap)
    # The replay has the count for a game, and in doubles it is that of the side's busier player.
    by_replay = pl.when("unless_away" not in games.columns).then(f"{role}_open")
    rows = rows.filter(pl.coalesce(by_replay, "open_count") >= cap, pl.col("open_listed") > 0)
    did = "made a challenge to" if role == "challenger" else "was challenged by"
    return rows.with_columns(
        reason=pl.format(f"{{}} is at the cap of {{}} open as {role} ({{}})", role, cap, "open_in_words"),
        lifts=pl.lit("when one of those games ends"),
        lifts_at=freeing(cap).struct["end"],
        message=pl.format(
            f"{{}} {{}} {{}} with {{}} already open as {role}; the cap is {{}}",
            *(role, either(pl.col("step") == pl.col("start_step"), f"started a game as {role} against", did), rival),
            *(count_of(pl.col("open_listed"), "game"), cap),
        ),
        players=pl.concat_list(role, rival),
        other_games="open_games",
        evidence=pl.struct(open="open_listed", cap=cap),
        doubt=unless_surely_open(cap),
    )


def _games_as(history: History, role: str, challenges: pl.DataFrame) -> pl.DataFrame:
    """The games in which each challenge's player had the same role. Those as a mere partner are not `listed`."""
    as_challenger = role == "challenger"
    in_role = (pl.col("team") == pl.col("challenging_team")) == as_challenger
    listed = pl.col("player") == (challenger_or_first() if as_challenger else defender_or_second())
    seats = pending_seats(history, challenges, role).filter(in_role)
    own = ("ladder", "game", "made_step", "closed_step", pl.col("player").alias(role))
    return seats.select(*own, listed=listed, defending=defender_or_second())
