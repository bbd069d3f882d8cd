"""Match each row of the log's challenges table to the game that came of it."""

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.history import History
from ladder_audit.engine.timeline.games import pair_key


@once
def challenges_with_games(history: History) -> pl.DataFrame:
    """Challenges with their `game`: the one that they name, or else the pair's next, if it has no other challenge."""
    challenges = history.view("challenges").collect().with_row_index("challenge")
    challenges = history.lookup(challenges, "started", "in_log")
    challenges = challenges.with_columns(
        game=pl.when("started", "in_log").then("game"), pair=pair_key("challenger", "defender")
    )
    waiting = challenges.filter(pl.col("game").is_null(), pl.col("response").ne_missing("declined"))
    matched = (
        history.view("games")
        .filter("in_log", ~pl.col("game").is_in(challenges["game"].drop_nulls().implode()))
        .select("ladder", "start_latest", found="game", pair=pair_key("player1", "player2"))
        .collect()
        .sort("start_latest", "found")
        .join_asof(
            waiting.select("ladder", "pair", "issued_at", "challenge").sort("issued_at", "challenge"),
            left_on="start_latest",
            right_on="issued_at",
            by=["ladder", "pair"],
            check_sortedness=False,
        )
        .unique("challenge", keep="first", maintain_order=True)
    )
    found = challenges.join(matched.select("challenge", "found"), on="challenge", how="left", maintain_order="left")
    return found.with_columns(game=pl.coalesce("game", "found"))
