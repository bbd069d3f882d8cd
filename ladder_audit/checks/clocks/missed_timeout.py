"""A player whose clock runs out must be timed out."""

from collections.abc import Iterator
from datetime import timedelta

import polars as pl

from ladder_audit.checks.clocks import deadlines
from ladder_audit.checks.clocks.moves import game_moves, turns
from ladder_audit.checks.definition import TIMES, Findings, NotCheckedError, Severity, as_findings, check
from ladder_audit.checks.phrases import after_the_log, doubt, unless_at_any_hour, unless_from_the_start
from ladder_audit.checks.vacations import absence
from ladder_audit.engine.history import History
from ladder_audit.reasons import Counted, Reason
from ladder_audit.text import duration_of, either

_MOVES_CUT = "the moves table starts after this game did, so its first moves may be missing"
_IF_PAUSED = "it was in time if the clock stops at weekends; set weekend to the site's rule"


def _gaps(history: History) -> Iterator[Reason]:
    yield from deadlines.clock_gaps(history)
    unmoved = history.view("games").filter("in_log").join(game_moves(history).lazy(), on="game", how="anti")
    if unseen := unmoved.select(pl.len()).collect().item():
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
    """Flag deadlines that passed with no timeout. One that is no later than the site's lag is a notice.

    Excused if the log lacks a move that was made in time, or a vacation that put the deadline off.

    Flagged: With 48 hours a move, ann moves at noon on Monday. bo replies at noon on Thursday, and was never timed out.

    Not flagged: He replies at noon on Wednesday, exactly 48 hours after.
    """
    if not history.settings.any(lambda settings: settings.move_hours):
        raise NotCheckedError(next(deadlines.clock_gaps(history)))
    slow = turns(history).filter(pl.col("until") - pl.col("since") > deadlines.shortest_time(history))
    slow = slow.with_columns(deadline=deadlines.deadlines(history, slow, "since", absence.as_logged(history)))
    missed = slow.filter(pl.col("until") > pl.col("deadline"))
    last_chance = deadlines.deadlines(history, missed, "since_latest", absence.at_longest(history))
    if_paused = deadlines.deadlines(history, missed, "since", absence.as_logged(history), latest=True)
    late, lag = pl.col("until") - pl.col("deadline"), history.setting("site_lag")

    def by_when(due: pl.Expr) -> pl.Expr:
        """A site that runs late into a weekend waits for Monday, and may run late again."""
        next_run = deadlines.on_a_weekday(history, due + lag)
        return pl.when(next_run > due + lag).then(next_run).otherwise(due) + lag

    overdue = by_when(pl.col("deadline"))
    before_any_move = pl.lit(game_moves(history)["at"]).min() - pl.col("since")
    return as_findings(
        missed,
        pl.format("{player} was {} past the deadline in game {game_id} when {ending}", duration_of(late)),
        at="deadline",
        players=["player", "rival"],
        key=pl.col("since").to_physical(),
        responsible="operator",
        severity=either(pl.col("until") <= overdue, "notice", "breach"),
        doubts=[
            unless_at_any_hour(pl.col("until") > by_when(pl.lit(last_chance))),
            doubt((pl.col("until") <= by_when(pl.lit(if_paused))).fill_null(True), _IF_PAUSED),
            deadlines.unseen_vacation(history),
            pl.when("is_open").then(after_the_log(history, overdue)),
            doubt(before_any_move > deadlines.allowed_time(history), _MOVES_CUT),
            unless_from_the_start(history, before_any_move > timedelta(), _MOVES_CUT),
        ],
        missing_rows=pl.coalesce(
            history.missing_rows("moves", since="since", until=overdue),
            deadlines.missing_vacation(history, overdue),
            pl.when("is_open").then(history.missing_rows("events", until=overdue)),
        ),
        clock_started_at="since",
        late=late,
    )
