"""Notice of absence protects a player from forfeits."""

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, Severity, as_findings, check
from ladder_audit.checks.phrases import AT_END, doubt, latest_of, local_date, other_than, unless_at_any_hour, winner
from ladder_audit.checks.vacations import absence
from ladder_audit.engine.history import History


@check("absent-forfeit", Severity.BREACH, needs=["games.termination", "vacations", TIMES], setting="absence_protects")
def absent_forfeit(history: History) -> Findings:
    """Flag forfeits charged to a player who had given notice of absence.

    Excused if the notice of absence came only after the forfeit, or the player was already back.

    Flagged: bo gives notice of absence from 1 to 20 March, and loses a game by forfeit on 10 March.

    Not flagged: The forfeit is on 25 March, after he is back.
    """
    charged = pl.col("termination").is_in(["forfeit", "timeout"]) & ~pl.col("forfeited_by_leaving")
    games = history.view("games").filter(charged, "in_log", "counts").with_columns(winner=winner(pl.col("result")))
    forfeits = games.drop_nulls("winner").select(
        *AT_END, "game", "ended_at", "winner", loser=other_than(pl.col("winner"))
    )
    # A refusal is judged when the challenge was issued.
    refusals = history.view("challenges").filter(response="declined").unique("game", keep="first", maintain_order=True)
    refusals = refusals.select("game", "issued_at", issued_latest=latest_of(history, "issued_at"))
    forfeits = forfeits.join(refusals, on="game", how="left").with_columns(
        judged=pl.coalesce("issued_at", "end"), judged_latest=pl.coalesce("issued_latest", "end_latest")
    )
    found = absence.while_away(history, forfeits.collect(), "loser", "judged")
    surely = absence.surely_away(history, found, "loser", "judged", "judged_latest")
    untimed = pl.col("issued_at").is_null() & pl.col("ended_at").is_null()
    since = local_date(history, "away_from")
    return as_findings(
        found,
        pl.format("{loser} was forfeited in game {game_id} although absent with notice since {}", since),
        at="end",
        players=["loser", "winner"],
        responsible="operator",
        doubts=[unless_at_any_hour(pl.lit(surely)), doubt(untimed, "the log does not say when the game ended")],
        missing_rows=absence.unseen_return(history, "loser", "judged"),
        absent_from="away_from",
        absent_until="away_until",
    )
