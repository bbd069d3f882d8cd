"""Players' statistics and head-to-head records, over the games that the replay counted."""

import polars as pl

from ladder_audit.engine.history import History
from ladder_audit.engine.views.games import of_game
from ladder_audit.engine.views.standings import WHO, tally
from ladder_audit.investigate.sources import Period, Source, history_of
from ladder_audit.log.recognize.times import Moment
from ladder_audit.tables import marked


def _results(history: History, period: Period, ladder: str | None) -> pl.LazyFrame:
    """One row per player of each counted game that ended in the period, in order of ending."""
    ticks = pl.lit(pl.Series(history._replay.plan.timeline.at)).gather("end_step")
    return (
        history.view("seats")
        .filter(
            pl.col("score").is_not_null(),
            pl.col("ladder").to_physical().is_in(history.log.names.ladder_numbers(ladder)),
        )
        .with_columns(of_game(history._replay, "end"), tick=ticks)
        .filter(period.holds)
        .sort("end_step", maintain_order=True)
    )


def _against(results: pl.LazyFrame, everyone: pl.LazyFrame) -> pl.LazyFrame:
    others = everyone.select("game", opponent="player", their_team="team", their_score="score", their_place="place")
    return results.join(others, on="game", maintain_order="left").filter(pl.col("team") != pl.col("their_team"))


def _record() -> list[pl.Expr]:
    return [pl.len().cast(pl.Int64).alias("games"), *tally(), pl.col("score").mean().alias("score_share")]


def player_stats(
    source: Source,
    player: str | None = None,
    *,
    since: Moment | None = None,
    until: Moment | None = None,
    ladder: str | None = None,
) -> pl.DataFrame:
    """One row for each ladder and player, best first. Only counted games in the log are included.

    The columns are ladder, rank (at the period's end; blank if off the ladder), player, games, wins, losses, draws,
    score_share (a draw is half), opponents, longest_win_streak, longest_loss_streak, streak (the current one: wins are
    positive), first_game and last_game; then rating and peak_rating where the rules have ratings.

    Args:
        source: What `audit` or `replay` returned.
        player: Only this player.
        since: Only games that ended then or later. A bare date is the start of that day.
        until: Only games that ended by then. A bare date is the end of that day.
        ladder: Only this ladder.
    """
    history = history_of(source)
    chosen = pl.lit(True) if player is None else pl.col("player") == history.log.player(player)
    everyone = _results(history, Period(history, since, until), ladder)
    results, score = everyone.filter(chosen), pl.col("score")
    runs = score.rle()
    length, kind = runs.struct.field("len").cast(pl.Int64), runs.struct.field("value")
    own = results.group_by(WHO).agg(
        *_record(),
        longest_win_streak=(length * (kind == 1)).max(),
        longest_loss_streak=(length * (kind == 0)).max(),
        streak=(length * (2 * kind - 1)).last().cast(pl.Int64),
        first_game=pl.col("end").min(),
        last_game=pl.col("end").max(),
        peak_rating=pl.max_horizontal("rating_before", "rating_after").max(),
    )
    met = _against(results, everyone).group_by(WHO).agg(opponents=pl.col("opponent").n_unique().cast(pl.Int64))
    played = own.join(met, on=WHO).with_columns(
        pl.when(history.settings.value(lambda settings: settings.has_ratings)).then("peak_rating")
    )
    table = history.standings(until, ladder=ladder).filter(chosen)
    ratings = ["rating", "peak_rating"] * ("rating" in table.columns)
    counts = ("games", "wins", "losses", "draws", "opponents", "longest_win_streak", "longest_loss_streak", "streak")
    found = (
        table.select(*WHO, "rank", *ratings[:1])
        .join(played.with_columns(pl.col(WHO).cast(pl.String)).collect(), on=WHO, how="full", coalesce=True)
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
    """One row for each ladder, player and opponent who have met in a counted game, from the player's side.

    The columns are ladder, player, opponent, games, wins, losses, draws, score_share, first_game and last_game.
    Partners are not opponents, and in a free-for-all the better place wins. The arguments are as for `player_stats`.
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
        .group_by(*WHO, "opponent")
        .agg(*_record(), first_game=pl.col("end").min(), last_game=pl.col("end").max())
        .with_columns(pl.col(*WHO, "opponent").cast(pl.String))
        .sort(*WHO, "games", "opponent", descending=[False, False, True, False])
    )
    return marked(found.collect(), history.incomplete)
