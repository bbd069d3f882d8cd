"""Compare the ratings that a log publishes game by game with those that the rules give, each game on its own."""

from typing import Any, NamedTuple

import polars as pl

from ladder_audit import text
from ladder_audit.cache import once
from ladder_audit.engine.history import History
from ladder_audit.log.log import Log
from ladder_audit.reasons import Counted, Reason
from ladder_audit.rules.settings import Settings
from ladder_audit.schemas import models

_FIGURES = [f"rating{side}_{when}" for side in "12" for when in ("before", "after")]
# Both of a player's figures are rounded, and the expected score rests on rounded figures too.
SLACK = 1.5
# Replay options: each game is rated from its own row, and no table sets the ratings.
FROM_EACH_ROW: dict[str, Any] = {"takes_game_ratings": True, "resumes": False, "opens_between": None}


class ComparedGames(NamedTuple):
    """The games that could be judged, and why any others could not."""

    rows: pl.DataFrame  # as `published_changes`, with `replayed1`, `replayed2`, `distance` and `differs`
    left_out: list[Reason]


@once
def rounding_of(log: Log) -> float:
    """The last place to which the published ratings are given, such as 0.01."""
    figures = pl.concat(log.scan("games").select(_FIGURES).collect()).drop_nulls()
    return 0.1 ** next((places for places in range(6) if ((figures.round(places) - figures).abs() < 1e-9).all()), 6)


def published_changes(history: History) -> pl.DataFrame:
    """The finished games that give any published rating, in order of ending.

    Columns:
        Some of `all_games`, and the four ratings.
        change1, change2: Each player's published change.
        complete: Whether it is a game of singles with both ratings from before it, and one from after it.
    """
    games = history.view("games").filter("in_log", pl.col("result") != models.OPEN).sort("end_step")
    given = ("ladder", "game", "game_id", "end", "player1", "player2", "result", "counts", "source_file", "source_line")
    rows = games.select(*given, *_FIGURES).filter(pl.any_horizontal(pl.col(_FIGURES).is_not_null())).collect()
    singles = history.seats_of(rows["game"]).group_by("game").len().filter(len=2)["game"]
    changes = {f"change{side}": pl.col(f"rating{side}_after") - pl.col(f"rating{side}_before") for side in "12"}
    known = pl.all_horizontal(pl.col("^rating._before$").is_not_null()) & pl.coalesce(*changes.values()).is_not_null()
    return rows.with_columns(**changes, complete=known & pl.col("game").is_in(singles.implode()))


@once
def compare_games(history: History) -> ComparedGames:
    """Each game is rated from its own published ratings, so one slip does not make the later games differ."""
    rows, rated = published_changes(history), history.settings.value(lambda settings: settings.has_ratings)
    left_out: list[Reason] = []
    if unrated := rows.filter(~rated).height:
        left_out.append(Counted("the published ratings of {} were not compared: the rules have none", unrated, "game"))
    if partly := rows.filter(rated, ~pl.col("complete")).height:
        needs = "it takes two players, with both ratings from before the game and one from after it"
        left_out.append(Counted(f"the published ratings of {{}} were not compared: {needs}", partly, "game"))
    rows = rows.filter(rated, "complete")
    if rows.height and not history.options.takes_game_ratings:
        history = history.replayed_with(**FROM_EACH_ROW)
    change = pl.when(pl.col("score").is_not_null()).then(pl.col("rating_after") - pl.col("rating_before")).otherwise(0)
    seats = history.seats_of(rows["game"])
    for side in "12":
        own = seats.select("game", pl.col("player").alias(f"player{side}"), change.alias(f"replayed{side}"))
        rows = rows.join(own, on=["game", f"player{side}"], maintain_order="left")
    distance = pl.max_horizontal((pl.col(f"change{side}") - pl.col(f"replayed{side}")).abs() for side in "12")
    tolerance = pl.when(history.settings.value(_is_whole)).then(1e-6).otherwise(SLACK * rounding_of(history.log))
    return ComparedGames(rows.with_columns(distance=distance, differs=distance >= tolerance), left_out)


def _is_whole(settings: Settings) -> bool:
    """Whether every change is a whole number, so that no rounding blurs it."""
    return settings.mover.has_bonus or (settings.uses_elo and (settings.round_elo or settings.truncate_elo))


def wrong_change(game: dict[str, Any]) -> str:
    """A sentence about a row that `differs`, with both changes as published and by the rules."""
    parts, digits = [], 2 if game["distance"] >= 0.02 else 6
    for side in "12":
        theirs, ours = game[f"change{side}"], game[f"replayed{side}"]
        if theirs is not None:
            signed = [f"{'+' if figure > 0 else ''}{text.figure(figure, digits)}" for figure in (theirs, ours)]
            parts.append(f"{game[f'player{side}']}'s rating by {signed[0]} (the rules give {signed[1]})")
    return f"The game in {game['source_file']} line {game['source_line']} changed {' and '.join(parts)}."
