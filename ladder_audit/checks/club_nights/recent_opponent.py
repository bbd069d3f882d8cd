"""Nobody is paired with a recent opponent."""

from datetime import date

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, Severity, check, finding
from ladder_audit.checks.phrases import AT_START, doubt, either, said, unless_from_the_start
from ladder_audit.club.matching import pair_in_order
from ladder_audit.club.season import Season, players_of
from ladder_audit.engine.history import History
from ladder_audit.schemas import models
from ladder_audit.text import count_of


@check(
    "recent-opponent", Severity.BREACH, needs=["games"], wants=[TIMES], setting="recent_opponents", relies_on=["games"]
)
def recent_opponent(history: History) -> Findings:
    """Flag games against an opponent from either player's last few. It is a notice if no legal pairing existed."""
    games = (
        history.view("games")
        .filter("in_log", pl.col("result") != models.VOID)
        .select("game", *AT_START, "player1", "player2", night=history.local(pl.col("start")).dt.date())
        .collect()
    )
    seats = pl.concat(
        games.with_columns(player=a, opponent=b) for a, b in (("player1", "player2"), ("player2", "player1"))
    ).sort("start_step")
    seats = seats.with_columns(number=pl.int_range(pl.len()).over("ladder", "player"))
    met = ("ladder", "player", "opponent")
    seats = seats.with_columns(ago=pl.col("number").diff().over(met), earlier=pl.col("game_id").shift().over(met))
    found = (
        seats.filter(pl.col("ago") <= history.setting("recent_opponents"))
        .sort("ago", "player")
        .unique("game", keep="first", maintain_order=True)
    )
    nights = found.select("ladder", "night", number=pl.col("ladder").to_physical()).drop_nulls().unique()
    seasons = {number: Season(history, number) for number in nights["number"].unique()}
    verdicts = [_choice(seasons[number], night) for night, number in nights.select("night", "number").rows()]
    found = found.join(
        nights.select("ladder", "night", choice=pl.Series(verdicts, dtype=pl.String)),
        on=["ladder", "night"],
        how="left",
    )
    forced = pl.col("choice").eq_missing("none")
    return found.select(
        finding(
            pl.format(
                "{} was paired with {} again after {}; the last {} opponents are excluded{}",
                "player",
                "opponent",
                count_of(pl.col("ago") - 1, "other game"),
                said(history, "recent_opponents"),
                either(forced, ", but no legal pairing existed", ""),
            ),
            at="start",
            players=["player", "opponent"],
            games=["game_id", "earlier"],
            responsible="operator",
            severity=either(forced, "notice", "breach"),
            doubts=[
                doubt(pl.col("night").is_null(), "the games have no dates, so other pairings cannot be tried"),
                unless_from_the_start(
                    history,
                    pl.col("choice") == "narrow",
                    "on so small a night, games before the log may have left no legal pairing",
                ),
            ],
            games_ago="ago",
        )
    )


def _choice(season: Season, night: date) -> str:
    """How much choice the director had among those who played: none, narrow or wide."""
    players = players_of(game for game in season.games if game["night"] == night)
    excluded = set(season.exclusions(night))
    groups = (
        [players] if len(players) % 2 == 0 else [[other for other in players if other != spare] for spare in players]
    )
    if all(pair_in_order(group, excluded) is None for group in groups):
        return "none"
    # If each may meet half of the room, whoever their unseen opponents were, a pairing exists (Dirac's theorem).
    recent, seen = season.settings.recent_opponents or 0, season.opponents(night)
    unseen = any(len(seen[player]) < recent for player in players)
    return "narrow" if unseen and len(players) - 1 - recent < len(players) / 2 else "wide"
