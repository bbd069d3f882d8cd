"""A game with no communication may be adjudicated."""

from collections.abc import Iterator

import polars as pl

from ladder_audit.checks.clocks.moves import open_games, with_contact
from ladder_audit.checks.definition import Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import GAME, format_setting
from ladder_audit.engine.history import History
from ladder_audit.reasons import Counted, Reason
from ladder_audit.text import duration_of


def _gaps(history: History) -> Iterator[Reason]:
    if unknown := open_games(history)["contact"].null_count():
        yield Counted("no move or last_contact_at is given for {}", unknown, "open game")


@check(
    "stalled-game",
    Severity.LEAD,
    needs=["games.last_contact_at|moves.at", "games.started_at"],
    setting="stalled_after",
    gaps=_gaps,
)
def stalled_game(history: History) -> Findings:
    """Flag open games whose players have not been in touch for too long, and games adjudicated sooner than that.

    Excused if the log lacks the players' latest contact, or has a wrong date for it.

    Flagged: With a limit of 14 days, an open game's players were last in touch on 1 March. The log ends on 20 March.

    Not flagged: They were last in touch on 10 March.
    """
    silence, limit = history.of_ladder("now") - pl.col("contact"), history.setting("stalled_after")
    out_of_touch = pl.format("{player1} and {player2} have not been in touch about game {game_id}")
    stalled = as_findings(
        open_games(history).filter(silence > limit),
        pl.format("{} for {}, so it may be adjudicated", out_of_touch, duration_of(silence)),
        at=pl.col("contact") + limit,
        players=["player1", "player2"],
        responsible="unknown",
        last_contact_at="contact",
    )
    # A contact at the very end is the ruling itself.
    last_sign = pl.max_horizontal(pl.when(pl.col("contact") < pl.col("ended_at")).then("contact"), "start")
    silence = pl.col("ended_at") - last_sign
    hasty = as_findings(
        with_contact(history, pl.col("termination") == "adjudicated").filter(silence < limit),
        pl.format(
            "{} was adjudicated after {} of silence; it takes {}",
            GAME,
            duration_of(silence),
            format_setting(history, "stalled_after"),
        ),
        at="ended_at",
        players=["player1", "player2"],
        key=pl.lit("adjudicated"),
        responsible="operator",
        last_contact_at="contact",
    )
    return pl.concat([stalled, hasty], how="diagonal_relaxed")
