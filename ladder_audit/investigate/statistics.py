"""Players' statistics and head-to-head records, over the games that the replay counted."""

import polars as pl

from ladder_audit.engine.history import History
from ladder_audit.frames import marked
from ladder_audit.investigate.sources import Period, Source, history_of, tick_of_step
from ladder_audit.log.moments import Moment

_WHO = ("ladder", "player")


def _results(history: History, period: Period, ladder: str | None) -> pl.LazyFrame:
    """One row per player of each counted game that ended in the period, in order of ending."""
    ends = history.view("all_games").select("end").collect().to_series()
    return (
        history.view("seats")
        .filter(
            pl.col("score").is_not_null(),
            pl.col("ladder").to_physical().is_in(history.log.names.ladder_numbers(ladder)),
        )
        .with_columns(end=pl.lit(ends).gather("game"), tick=tick_of_step(history, pl.col("end_step")))
        .filter(period.holds)
        .sort("end_step", maintain_order=True)
    )


def _against(results: pl.LazyFrame, everyone: pl.LazyFrame) -> pl.LazyFrame:
    others = everyone.select("game", opponent="player", their_team="team", their_score="score", their_place="place")
    return results.join(others, on="game", maintain_order="left").filter(pl.col("team") != pl.col("their_team"))


def _record() -> dict[str, pl.Expr]:
    score, end = pl.col("score"), pl.col("end")
    return {
        "games": pl.len().cast(pl.Int64),
        "wins": (score == 1).sum().cast(pl.Int64),
        "losses": (score == 0).sum().cast(pl.Int64),
        "draws": (score == 0.5).sum().cast(pl.Int64),
        "score_share": score.mean(),
        "first_game": end.min(),
        "last_game": end.max(),
    }


def player_stats(
    source: Source,
    player: str | None = None,
    *,
    since: Moment | None = None,
    until: Moment | None = None,
    ladder: str | None = None,
) -> pl.DataFrame:
    """Give each player's record and streaks. Only counted games in the log are included.

    Args:
        source: What `audit` or `replay` returned.
        player: Only this player.
        since: Only games that ended then or later. A bare date is the start of that day.
        until: Only games that ended by then. A bare date is the end of that day.
        ladder: Only this ladder.

    Returns:
        One row for each ladder and player, best first.

    Columns:
        ladder, rank, player: `rank` is at the period's end, and blank if off the ladder.
        games, wins, losses, draws, score_share: The record. In `score_share`, a draw is half a win.
        opponents: How many different players they met.
        longest_win_streak, longest_loss_streak, streak: `streak` is the current one, and negative for losses.
        first_game, last_game: When those games ended.
        rating, peak_rating: Under rules with ratings.

    Example:
        >>> games = pl.DataFrame({"winner": ["ann", "ann", "bo"], "loser": ["bo", "cy", "ann"]})
        >>> la.player_stats(la.replay(la.load(games), "elo"), "ann").select("wins", "losses", "streak").row(0)
        (2, 1, -1)
    """
    history = history_of(source)
    chosen = pl.lit(True) if player is None else pl.col("player") == history.log.player(player)
    everyone = _results(history, Period(history, since, until), ladder)
    results, score = everyone.filter(chosen), pl.col("score")
    runs = score.rle()
    length, kind = runs.struct.field("len").cast(pl.Int64), runs.struct.field("value")
    own = results.group_by(_WHO).agg(
        **_record(),
        longest_win_streak=(length * (kind == 1)).max(),
        longest_loss_streak=(length * (kind == 0)).max(),
        streak=(length * (2 * kind - 1)).last().cast(pl.Int64),
        peak_rating=pl.max_horizontal("rating_before", "rating_after").max(),
    )
    met = _against(results, everyone).group_by(_WHO).agg(opponents=pl.col("opponent").n_unique().cast(pl.Int64))
    played = own.join(met, on=_WHO).with_columns(
        pl.when(history.settings.value(lambda settings: settings.has_ratings)).then("peak_rating")
    )
    table = history.standings(until, ladder=ladder).filter(chosen)
    ratings = ["rating", "peak_rating"] if "rating" in table.columns else []
    counts = ("games", "wins", "losses", "draws", "opponents", "longest_win_streak", "longest_loss_streak", "streak")
    found = (
        table.select(*_WHO, "rank", *ratings[:1])
        .join(played.with_columns(pl.col(_WHO).cast(pl.String)).collect(), on=_WHO, how="full", coalesce=True)
        .with_columns(pl.col(counts).fill_null(0))
        .sort("ladder", "rank", "player", nulls_last=True)
        .select(
            "ladder", "rank", "player", *counts[:4], "score_share", *counts[4:], "first_game", "last_game", *ratings
        )
    )
    return marked(found, history.incomplete)


def head_to_head(
    source: Source,
    player: str | None = None,
    opponent: str | None = None,
    *,
    since: Moment | None = None,
    until: Moment | None = None,
    ladder: str | None = None,
) -> pl.DataFrame:
    """Give each player's record against each opponent whom they met in a counted game.

    Partners are not opponents, and in a free-for-all the better place wins.

    Args:
        source, player, since, until, ladder: As for `player_stats`.
        opponent: Only games against this player.

    Returns:
        One row for each ladder, player and opponent.

    Columns:
        ladder, player, opponent: Who met.
        games, wins, losses, draws, score_share: The record from the player's side. A draw is half a win.
        first_game, last_game: When those games ended.

    Example:
        >>> games = pl.DataFrame({"winner": ["ann", "ann", "bo"], "loser": ["bo", "cy", "ann"]})
        >>> la.head_to_head(la.replay(la.load(games), "elo"), "ann").select("opponent", "wins", "losses").rows()
        [('bo', 1, 1), ('cy', 1, 0)]
    """
    history = history_of(source)
    everyone = _results(history, Period(history, since, until), ladder)
    results = everyone if player is None else everyone.filter(pl.col("player") == history.log.player(player))
    met = _against(results, everyone)
    if opponent is not None:
        met = met.filter(pl.col("opponent") == history.log.player(opponent))
    lead = pl.col("score") - pl.col("their_score")
    lead = pl.when(lead == 0).then(pl.col("their_place") - pl.col("place")).otherwise(lead).fill_null(0)
    found = (
        met.with_columns(score=(lead.sign() + 1) / 2)
        .group_by(*_WHO, "opponent")
        .agg(**_record())
        .with_columns(pl.col(*_WHO, "opponent").cast(pl.String))
        .sort(*_WHO, "games", "opponent", descending=[False, False, True, False])
    )
    return marked(found.collect(), history.incomplete)
