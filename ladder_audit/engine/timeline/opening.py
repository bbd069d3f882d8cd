"""The opening order and records of each ladder, from the players table or a waiting list."""

import polars as pl

from ladder_audit.engine.arrays import Array, column
from ladder_audit.engine.timeline.ladders import on_every_ladder, on_own_ladders
from ladder_audit.log.log import Log
from ladder_audit.rules.per_ladder import LadderRules


def player_rows(log: Log) -> pl.DataFrame:
    """The players table, one row for each ladder and player. A ladder's own row wins over a site-wide one."""
    rows = log.scan("players").with_row_index("_row").with_columns(_site_wide=pl.col("ladder").is_null())
    ranked = pl.col("rank").is_not_null()
    spread = pl.concat([on_every_ladder(log, rows.filter(ranked)), on_own_ladders(log, rows.filter(~ranked))])
    if log.has("players.ladder"):
        spread = (
            spread.sort("_site_wide", "_row")
            .group_by("ladder", "player", maintain_order=True)
            .agg(pl.all().first(ignore_nulls=True))
        )
    return (
        spread.sort("ladder", "rank", "_row", nulls_last=True)
        .with_columns(
            games=pl.max_horizontal(
                "games",
                pl.when(pl.any_horizontal(pl.col("wins", "losses", "draws").is_not_null())).then(
                    pl.sum_horizontal("wins", "losses", "draws")
                ),
            )
        )
        .drop("_row", "_site_wide")
        .collect()
    )


def opening(log: Log, rules: LadderRules, clock_start: Array) -> pl.DataFrame:
    """Player rows in opening order, with `enters` true for those who start on the ladder."""
    rows = player_rows(log)
    by_rating = rules.value(lambda settings: settings.ranked_by == "rating") & pl.col("rating").is_not_null()
    rows = rows.with_columns(enters=pl.col("rank").is_not_null() | by_rating)
    if not (rules.any(lambda settings: settings.waiting_lists) and log.has("events")):
        return rows
    queue = _from_waiting_lists(log, rules, clock_start).join(
        rows.filter("enters"), on="ladder", how="anti", maintain_order="left"
    )
    queue = queue.select("ladder", "player", rank=pl.int_range(1, pl.len() + 1).over("ladder"))
    rows = rows.join(queue, on=["ladder", "player"], how="full", coalesce=True, suffix="_queued")
    rows = rows.with_columns(rank=pl.coalesce("rank", "rank_queued")).drop("rank_queued")
    return rows.with_columns(enters=pl.col("enters").fill_null(False) | pl.col("rank").is_not_null()).sort(
        "ladder", "rank", "player", nulls_last=True
    )


def signups(log: Log) -> pl.LazyFrame:
    """Each sign-up to a ladder's waiting list, in order, with the time that it was `withdrawn` or renewed."""
    events = log.scan("events").filter(pl.col("kind").is_in(["waitlist_join", "waitlist_leave"]))
    events = on_every_ladder(log, events).sort("at", "seq", maintain_order=True)
    events = events.with_columns(withdrawn=pl.col("at").shift(-1).over("ladder", "player"))
    return events.filter(pl.col("kind") == "waitlist_join").with_row_index("signup")


def _from_waiting_lists(log: Log, rules: LadderRules, clock_start: Array) -> pl.DataFrame:
    """Who was waiting when a ladder began, where the log does not say who joined it."""
    opens = pl.lit(column(clock_start)).gather(pl.col("ladder").to_physical())
    waiting = signups(log).filter(
        rules.value(lambda settings: settings.waiting_lists is not None),
        pl.col("at").to_physical() <= opens,
        pl.col("withdrawn").is_null() | (pl.col("withdrawn").to_physical() > opens),
    )
    joins = on_every_ladder(log, log.scan("events").filter(pl.col("kind") == "join"))
    told = joins.filter(pl.col("at").to_physical() <= opens).join(waiting, on=["ladder", "player"], how="semi")
    # A sign-up that looks lapsed still counts for a player who then plays: the ladder may have opened earlier.
    fresh = (pl.col("at") + rules.value(lambda settings: settings.signup_lasts)).to_physical() >= opens
    seats = pl.concat(log.scan("games").select("ladder", player=side) for side in ("player1", "player2"))
    plays = seats.unique().join(joins, on=["ladder", "player"], how="anti").with_columns(_plays=True)
    waiting = waiting.join(told, on="ladder", how="anti").join(plays, on=["ladder", "player"], how="left")
    return waiting.filter(fresh | pl.col("_plays")).sort("ladder", "signup").collect()
