"""Nobody is paired with a recent opponent."""

from datetime import date

import polars as pl

from ladder_audit.checks.citing import their_game
from ladder_audit.checks.definition import TIMES
from ladder_audit.checks.limits import limit
from ladder_audit.checks.pairs import PAIR, pair_games, with_last_game
from ladder_audit.checks.phrases import doubt, format_setting, unless_from_the_start
from ladder_audit.club.matching import pair_in_order
from ladder_audit.club.season import Season, players_of
from ladder_audit.engine.history import History
from ladder_audit.engine.timeline.challenges import pair_key
from ladder_audit.schemas import models
from ladder_audit.text import count_of, either


def _pairs_that_met_again(history: History) -> pl.DataFrame:
    games = history.lookup(pair_games(history).select("game").unique(), "player1", "player2", "result")
    return games.filter(pl.col("result") != models.VOID).select("game", one="player1", other="player2")


@limit(
    "recent-opponent",
    setting="recent_opponents",
    needs=["games"],
    wants=[TIMES],
    doubts=[],
    candidates=_pairs_that_met_again,
)
def recent_opponent(history: History, challenges: pl.DataFrame) -> pl.LazyFrame:
    """Flag games against an opponent from either player's last few. It is a notice if no legal pairing existed.

    Excused if the log lacks games that they played in between, or no other pairing was possible.

    Flagged: With the last 3 opponents excluded, ann plays bo, then cy and di, and then bo again.

    Not flagged: Each of them has played three other games in between.
    """
    last, words = history.setting("recent_opponents"), format_setting(history, "recent_opponents")
    rows = _since_they_met(history, challenges).filter(pl.col("ago") <= last).sort("ago", "player")

    rows = _with_choice(
        history, history.lookup(rows.unique(["game", "pair"], keep="first"), "game_id", "start", game="earlier")
    )
    forced, narrow = pl.col("choice").eq_missing("none"), pl.col("choice") == "narrow"
    return rows.lazy().with_columns(
        reason=pl.format("{} is among the last {} of one of them", their_game(history, "earlier"), last),
        lifts=pl.format("when each has played {} since", count_of(last, "game")),
        against_all=False,
        message=pl.format(
            "{} was paired with {} again after {}; the last {} opponents are excluded{}",
            *("player", "opponent", count_of(pl.col("ago") - 1, "other game"), words),
            either(forced, ", but no legal pairing existed", ""),
        ),
        players=pl.concat_list("player", "opponent"),
        other_games="game_id",
        responsible=pl.lit("operator"),
        severity=either(forced, "notice", "breach"),
        evidence=pl.struct(games_ago="ago"),
        missing_rows=history.missing_rows("games", since="start", until="at"),
        doubt=pl.coalesce(
            doubt(pl.col("night").is_null(), "the games have no dates, so other pairings cannot be tried"),
            unless_from_the_start(
                history, narrow, "on so small a night, games before the log may have left no legal pairing"
            ),
        ),
    )


def _since_they_met(history: History, challenges: pl.DataFrame) -> pl.DataFrame:
    """A row for each `player` of a pair that has met, with their `opponent`, and how many games `ago` it was."""

    def place(player: str, step: str) -> pl.Expr:
        return pl.col(player).to_physical().cast(pl.Int64) * 2**32 + pl.col(step)

    played = history.view("games").filter("in_log", pl.col("result") != models.VOID)
    pair = pair_key("player1", "player2")
    games = played.select("ladder", "game", "start_step", "player1", "player2", pair=pair).collect()
    met = games.filter(pl.col("pair").is_in(challenges.select(PAIR).to_series().implode()))
    rows = history.lookup(with_last_game(challenges, met, "start_step"), "start_step", game="earlier")
    rows = pl.concat(
        rows.with_columns(player=one, opponent=other)
        for one, other in (("challenger", "defender"), ("defender", "challenger"))
    )
    # Every player's games in one sorted list, where the distance between two places is a number of games.
    seats = pl.concat(games.select(place(side, "start_step")).to_series() for side in ("player1", "player2"))
    turns = pl.lit(seats.sort())
    now, then = (turns.search_sorted(place("player", step), "left").cast(pl.Int64) for step in ("step", "start_step"))
    return rows.with_columns(ago=now - then)


def _with_choice(history: History, rows: pl.DataFrame) -> pl.DataFrame:
    """With the `night` of each game, and the `choice` that its director had."""
    rows = rows.with_columns(night=pl.when(pl.col("game").is_not_null()).then(history.local(pl.col("at")).dt.date()))
    nights = rows.select("ladder", "night", number=pl.col("ladder").to_physical()).drop_nulls().unique()
    seasons = {number: Season(history, number) for number in nights["number"].unique()}
    choices = [_choice(seasons[number], night) for night, number in nights.select("night", "number").rows()]
    nights = nights.with_columns(choice=pl.Series(choices, dtype=pl.String))
    return rows.join(nights, on=["ladder", "night"], how="left")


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
