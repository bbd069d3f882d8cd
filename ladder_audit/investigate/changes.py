"""Each change of one player's rung, rating or points on one ladder, with its cause in words."""

from itertools import pairwise

import numpy as np
import polars as pl

from ladder_audit import text
from ladder_audit.engine.arrays import Array, column, enum
from ladder_audit.engine.history import History
from ladder_audit.engine.views.columns import CAUSE, moments
from ladder_audit.engine.views.standings import standings
from ladder_audit.investigate.played import seats_of, told
from ladder_audit.investigate.sources import Period, code_of
from ladder_audit.reconciling.divergences import figure
from ladder_audit.schemas import models

SCHEMA = pl.Schema(
    {
        "ladder": pl.String(),
        "at": models.TIME,
        "measure": pl.String(),
        "before": pl.Float64(),
        "after": pl.Float64(),
        "change": pl.Float64(),
        "cause": pl.String(),
        "own": pl.Boolean(),
        "by": pl.String(),
        "game_id": pl.String(),
        "why": pl.String(),
    }
)
# The start and the end of the period. Blank is off the ladder.
Ends = tuple[float | None, float | None]

_WITHOUT_A_GAME = {
    "opening": "was in the opening order",
    "join": "joined the ladder",
    "admin": "was placed by an admin",
    "leave": "left the ladder",
    "inactivity": "was removed for inactivity",
    "vacation": "was removed for too much vacation",
    "published": "was placed as a published table shows, which the games do not explain",
}


def ledger_rows(history: History, rows: Array) -> pl.DataFrame:
    """Some direct moves, with what the mover `did`."""
    tick, mover, source, target, cause, game = (np.asarray(buffer)[rows] for buffer in history._replay.ledger.rows)
    moves = pl.DataFrame(
        {
            "tick": tick,
            "by": enum(mover, history.log.names.players).cast(pl.String),
            "source": column(source).replace(0, None),
            "target": column(target).replace(0, None),
            "cause": enum(cause, CAUSE).cast(pl.String),
            "game": column(game).replace(-1, None).cast(pl.UInt32),
        }
    ).with_columns(at=moments(history._replay, tick))
    games = told(seats_of(history, game[game >= 0]))
    moves = moves.join(games, left_on=["game", "by"], right_on=["game", "player"], how="left", maintain_order="left")
    shortfalls = (
        history.view("delinquencies")
        .collect()
        .filter(pl.col("at").to_physical().is_in(moves["tick"].implode()))
        .select(
            "defenses", "quota", tick=pl.col("at").to_physical(), by=pl.col("player").cast(pl.String), source="rung"
        )
    )
    demoted = ["tick", "by", "source"]
    moves = moves.join(shortfalls.unique(demoted), on=demoted, how="left", maintain_order="left")
    did = (
        pl.when(pl.col("cause") == "demotion")
        .then(pl.format("was demoted for too few defenses ({} of {})", "defenses", "quota"))
        .when(pl.col("cause") == "entry")
        .then(pl.format("entered the ladder with {}", "cited"))
        .when(pl.col("cause") == "timeout")
        .then(pl.format("was removed for timing out in {}", "cited"))
        .otherwise(pl.coalesce(pl.col("cause").replace_strict(_WITHOUT_A_GAME, default=None), "did"))
    )
    return moves.with_columns(did=did)


def of_rung(history: History, ladder: int, player: str, period: Period) -> tuple[pl.DataFrame, Ends]:
    ledger = history._replay.ledger
    rows, rungs = ledger.follow(ladder, code_of(history, player))
    ticks = np.asarray(ledger.rows.at)[rows]
    first, stop = np.searchsorted(ticks, [period.first - 1, period.last], "right")
    start, end = (float(rungs[place - 1]) or None if place else None for place in (first, stop))
    moves = ledger_rows(history, rows[first:stop]).with_columns(after=column(rungs[first:stop]).replace(0, None))
    before = pl.col("after").cast(pl.Float64).shift(fill_value=start)
    # Someone who comes back has moved by the difference from the rung that they left.
    change = (pl.col("after") - before.forward_fill()).fill_null(0)
    own = pl.col("by") == player
    went = pl.coalesce(
        pl.format(", going from rung {} to {}", "source", "target"),
        pl.format(", from rung {}", "source"),
        pl.format(", on rung {}", "target"),
    )
    effect = (
        pl.when(change > 0).then(pl.lit(f", which pushed {player} down")).otherwise(pl.lit(f", which lifted {player}"))
    )
    why = (
        pl.when(own).then(pl.format("{} {}", "by", "did")).otherwise(pl.format("{} {}{}{}", "by", "did", went, effect))
    )
    found = moves.with_columns(before=before, change=change, own=own, why=why, measure=pl.lit("rung"))
    return found, (start, end)


def of_rating(
    history: History, ladder: int, player: str, period: Period, seats: pl.DataFrame
) -> tuple[pl.DataFrame, Ends]:
    """`seats` are the player's own, whenever they were played."""
    plan, settings = history._replay.plan, history.settings.each[ladder]
    own = (pl.col("ladder").to_physical() == ladder) & (pl.col("player") == player)
    by_games = seats.filter("ended", "counts").with_columns(told(seats.filter("ended", "counts"))["did"])
    parts = pl.lit("")
    if settings.movement == "point_exchange":
        gains = pl.when(pl.col("outcome") == "draw").then(pl.col("team") == 0).otherwise(pl.col("outcome") == "win")
        base, bonus = (
            (pl.col(name) * pl.when(gains).then(1).otherwise(-1)).cast(pl.Int64) for name in ("base", "bonus")
        )
        parts = pl.format(" (base {}, bonus {}, newcomer points {})", base, bonus, "newcomer")
    by_games = by_games.select(
        *("step", "tick", "game_id"),
        before="rating_before",
        after="rating_after",
        cause="outcome",
        why=pl.format("{} {}{}", "player", "did", parts),
    )
    by_tables = history.view("published").collect().filter(own, "resumed", "differs")
    by_tables = by_tables.select(
        "step",
        tick=column(plan.timeline.at[by_tables["step"].to_numpy()]),
        before="replayed_rating",
        after="rating",
        cause=pl.lit("published"),
        why=pl.lit("a published table gives this rating, which the games do not explain"),
    )
    found = pl.concat([by_games, by_tables], how="diagonal_relaxed").sort("step", maintain_order=True)
    opening = plan.opening.filter(own)["rating"].to_list()
    known = [*(rating for rating in opening if rating is not None), settings.start][:1]
    start, end = (
        float([*known, *found.filter(pl.col("tick") <= tick)["after"]][-1]) for tick in (period.first - 1, period.last)
    )
    found = found.filter(period.holds)
    return found.with_columns(
        at=moments(history._replay, found["tick"].to_numpy()),
        measure=pl.lit("rating"),
        change=pl.col("after") - pl.col("before"),
        own=True,
        by=pl.lit(player),
    ), (start, end)


def of_points(
    history: History, ladder: int, player: str, period: Period, seats: pl.DataFrame
) -> tuple[pl.DataFrame, Ends]:
    """From the table itself after each of the player's games, since a league result can replace a ladder result."""
    played = seats.filter("ended", period.holds)
    played = played.with_columns(told(played)["did"])
    nights = history.follow([player], history.log.ladders[ladder]).filter(period.holds)["tick"]
    ticks = [period.first - 1, *sorted({*played["tick"], *nights})]
    points = [_row_of(history, ladder, player, tick).get("points", 0.0) for tick in ticks]
    rows = []
    for tick, (before, after) in zip(ticks[1:], pairwise(points), strict=True):
        games = played.filter(pl.col("tick") == tick)
        if after != before:
            cause, game = games.select("outcome", "game_id").row(-1) if games.height else ("night", None)
            why = (
                f"{player} {text.some(games['did'])}" if games.height else "an away league result counted on this night"
            )
            rows.append((tick, before, after, after - before, cause, game, why))
    names = ("before", "after", "change", "cause", "game_id", "why")
    found = pl.DataFrame(rows, {"tick": pl.Int64} | {name: SCHEMA[name] for name in names}, orient="row")
    at = moments(history._replay, found["tick"].to_numpy())
    return found.with_columns(at=at, measure=pl.lit("points"), own=True, by=pl.lit(player)), (points[0], points[-1])


def _row_of(history: History, ladder: int, player: str, tick: int) -> dict[str, float]:
    rows = standings(history._replay, np.array([ladder]), tick).filter(pl.col("player") == player).to_dicts()
    return rows[0] if rows else {}


def rank_sentences(history: History, ladder: int, player: str, period: Period, measure: str) -> list[str]:
    """Where a score decides the order, a rank also moves with other people's results."""
    start, end = (
        standings(history._replay, np.array([ladder]), tick).select("player", "rank", measure)
        for tick in (period.first - 1, period.last)
    )
    both = end.join(start, on="player", how="left", suffix="_before", maintain_order="left")
    own = both.filter(pl.col("player") == player).to_dicts()
    if not own:
        return [f"{player} is not in the standings at the end of this period."]
    rank, was = own[0]["rank"], own[0]["rank_before"]
    if was is None:
        return [f"{player} ended in place {rank} of {both.height}."]
    said = [f"{player} stayed in place {rank}." if rank == was else f"{player} went from place {was} to place {rank}."]
    passers = both.filter(pl.col("rank") < rank, (pl.col("rank_before") >= was).fill_null(True))
    if passers.height:
        named = (f"{name} (now on {figure(score)})" for name, score in passers.select("player", measure).rows())
        said.append(
            f"Places follow everyone's {measure}{'s' * (measure == 'rating')}, so one can be lost without losing a "
            f"game: {player} was passed by {text.some(named, 5)}."
        )
    return said
