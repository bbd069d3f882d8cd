"""A player whose clock runs out must be timed out."""

from collections.abc import Iterator
from datetime import timedelta

import polars as pl

from ladder_audit.checks.clocks import deadlines
from ladder_audit.checks.clocks.moves import game_moves
from ladder_audit.checks.definition import TIMES, Findings, NotCheckedError, Severity, check, finding
from ladder_audit.checks.phrases import after_the_log, doubt, either, unless_at_any_hour, unless_from_the_start
from ladder_audit.checks.vacations import absence
from ladder_audit.engine.history import History
from ladder_audit.reasons import Counted, Reason
from ladder_audit.text import duration_of

_MOVES_CUT = "the moves table starts after this game did, so its first moves may be missing"


def _gaps(history: History) -> Iterator[Reason]:
    yield from deadlines.clock_gaps(history)
    unseen = (
        history.view("games")
        .filter("in_log")
        .join(game_moves(history).lazy(), on="game", how="anti")
        .select(pl.len())
        .collect()
        .item()
    )
    if unseen:
        yield Counted("the moves table has nothing for {}", unseen, "game")


@check(
    "missed-timeout",
    Severity.BREACH,
    needs=["moves.at", TIMES],
    wants=["vacations", "games.started_at"],
    setting=deadlines.CLOCKED,
    relies_on=["moves", "vacations", "events"],
    gaps=_gaps,
)
def missed_timeout(history: History) -> Findings:
    """Flag deadlines that passed with no timeout. One that is no later than the site's lag is a notice."""
    if not history.settings.any(lambda settings: settings.move_hours):
        raise NotCheckedError(next(deadlines.clock_gaps(history)))
    turns = _turns(history).filter(
        pl.col("until") - pl.col("since")
        > pl.min_horizontal(deadlines.allowed_time(history), history.setting("return_grace"))
    )
    turns = turns.with_columns(deadline=deadlines.deadlines(history, turns, "since", absence.nominal(history)))
    turns = turns.filter(pl.col("until") > pl.col("deadline"))
    turns = turns.with_columns(
        last_chance=deadlines.deadlines(history, turns, "since_latest", absence.possible(history))
    )
    late, lag = pl.col("until") - pl.col("deadline"), history.setting("site_lag")
    before_any_move = pl.lit(game_moves(history)["at"]).min() - pl.col("since")
    return turns.select(
        finding(
            pl.format(
                "{} was {} past the deadline in game {} when {}", "player", duration_of(late), "game_id", "ending"
            ),
            at="deadline",
            players=["player", "rival"],
            games=["game_id"],
            key=pl.col("since").to_physical(),
            responsible="operator",
            severity=either(late <= lag, "notice", "breach"),
            doubts=[
                unless_at_any_hour(pl.col("until") - pl.col("last_chance") > lag),
                deadlines.vacations_unknown(history, pl.lit(True)),
                deadlines.unseen_vacation(history),
                pl.when("is_open").then(after_the_log(history, pl.col("deadline") + lag)),
                doubt(before_any_move > pl.col("limit"), _MOVES_CUT),
                unless_from_the_start(history, before_any_move > timedelta(), _MOVES_CUT),
            ],
            clock_started_at="since",
            late=late,
        )
    )


def _turns(history: History) -> pl.DataFrame:
    """Each wait for a `player` to move in a game of two, from `since` to `until`."""
    moves = history.lookup(
        game_moves(history),
        "player1",
        "player2",
        "partner1",
        "started_at",
        "start_latest",
        "end",
        "termination",
    )
    moves = moves.filter(pl.col("partner1").is_null(), (pl.col("at") <= pl.col("end")).fill_null(True))
    opponent = (
        pl.when(pl.col("player") == pl.col("player1"))
        .then("player2")
        .when(pl.col("player") == pl.col("player2"))
        .then("player1")
    )
    moves = moves.with_columns(opponent=opponent).filter(pl.col("opponent").is_not_null().all().over("game"))
    shared = ("ladder", "game_id", "source_file", "source_line")
    follows = pl.col("game") == pl.col("game").shift()
    made = moves.select(
        *shared,
        "player",
        rival="opponent",
        until="at",
        is_open=False,
        ending=pl.lit("they moved"),
        # Two moves in a row by one player say nothing of when the clock started.
        since=pl.when(follows)
        .then(pl.when(pl.col("player") != pl.col("player").shift()).then(pl.col("at").shift()))
        .otherwise("started_at"),
        since_latest=pl.when(follows).then(pl.col("at_latest").shift()).otherwise("start_latest"),
    )
    ending = (
        pl.when(pl.col("end").is_null())
        .then(pl.lit("the log ends"))
        .otherwise(either(pl.col("termination") == "timeout", "they were timed out", "the game ended"))
    )
    awaited = moves.unique("game", keep="last", maintain_order=True).select(
        *shared,
        player="opponent",
        rival="player",
        until=pl.coalesce("end", history.of_ladder("now")),
        is_open=pl.col("end").is_null(),
        ending=ending,
        since="at",
        since_latest="at_latest",
    )
    return pl.concat([made, awaited]).with_columns(limit=deadlines.allowed_time(history))
