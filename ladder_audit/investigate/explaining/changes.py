"""Each change of one player's rung, rating or points on one ladder, with its cause in words."""

from itertools import pairwise
from typing import NamedTuple

import polars as pl

from ladder_audit import text
from ladder_audit.checks.citing import citation
from ladder_audit.engine.history import History, with_notes
from ladder_audit.engine.setup import zone_of
from ladder_audit.investigate.explaining.seats import FINISHED
from ladder_audit.investigate.sources import Period, ledger_of, on_ladder, tick_of_step
from ladder_audit.log.rulings import RULED
from ladder_audit.text import either

_WITHOUT_A_GAME = {
    "opening": "was in the opening order",
    "join": "joined the ladder",
    "admin": "was placed by an admin",
    "leave": "left the ladder",
    "inactivity": "was removed for inactivity",
    "idle": "dropped for finishing no game in the idle period",
    "vacation": "was removed for too much vacation",
    "published": "was placed as a published table shows, which the games do not explain",
}


class Changes(NamedTuple):
    """A period's changes, and the figures at its start and its end. None is off the ladder."""

    rows: pl.DataFrame  # tick, before, after, change, cause, by, game_id, why
    start: float | None
    end: float | None


def of_rung(history: History, player: str, period: Period, path: pl.DataFrame, seats: pl.DataFrame) -> Changes:
    """By the player's own moves, and by others' moves past them. The rows also have what each mover did, `dated`.

    `path` is from `History.follow`, and `seats` are those of its games in the period.
    """
    path = path.with_columns(after=pl.col("rung").cast(pl.Float64))
    start, end = _ends(path, period, None)
    moves = _with_what_movers_did(history, path.filter(period.holds), seats)
    before = pl.col("after").shift(fill_value=start)
    # Someone who comes back has moved by the difference from the rung that they left.
    change = (pl.col("after") - before.forward_fill()).fill_null(0)
    went = pl.coalesce(
        pl.format(", going from rung {} to {}", "from_rung", "to_rung"),
        pl.format(", from rung {}", "from_rung"),
        pl.format(", on rung {}", "to_rung"),
    )
    effect = (
        pl.when(change > 0).then(pl.lit(f", which pushed {player} down")).otherwise(pl.lit(f", which lifted {player}"))
    )
    past_them = pl.when(pl.col("by") == player).then(pl.lit("")).otherwise(went + effect)
    why = pl.format("{} {}{}", "by", "did", past_them)
    return Changes(moves.with_columns(before=before, change=change, why=why), start, end)


def _with_what_movers_did(history: History, path: pl.DataFrame, seats: pl.DataFrame) -> pl.DataFrame:
    moves = path.hstack(ledger_of(history)[path["move"], ["from_rung", "to_rung"]])
    games = seats.select("game", "cited", "dated", "did", by="player")
    moves = moves.join(games, on=["game", "by"], how="left", maintain_order="left")
    moves = moves.with_columns(cited=pl.coalesce("cited", citation(history)))  # its game may not have started
    demotions = history.view("delinquencies").collect().filter(pl.col("at").to_physical().is_in(path["tick"].implode()))
    demotions = demotions.select("at", "defenses", "quota", by=pl.col("player").cast(pl.String), from_rung="rung")
    demoted = ["at", "by", "from_rung"]
    moves = moves.join(demotions.unique(demoted), on=demoted, how="left", maintain_order="left")
    cause = pl.col("cause")
    ruled = either(pl.col("to_rung").is_null(), "was removed by a ruling", "was moved down by a ruling")
    moves = with_notes(history, moves, "by").with_columns(
        did=pl.when(cause == "demotion")
        .then(pl.format("was demoted for too few defenses ({} of {})", "defenses", "quota"))
        .when(cause == RULED)
        .then(pl.concat_str(ruled, pl.format('("{}")', pl.coalesce("^note$", None)), separator=" ", ignore_nulls=True))
        .when(cause == "entry")
        .then(pl.format("entered the ladder with {}", "cited"))
        .when(cause == "timeout")
        .then(
            pl.format("{} for timing out in {}", either(pl.col("to_rung").is_null(), "was removed", "dropped"), "cited")
        )
        .otherwise(pl.coalesce(cause.replace_strict(_WITHOUT_A_GAME, default=None), "did"))
    )
    day = pl.col("at").dt.convert_time_zone(zone_of(history)).dt.strftime(" on %Y-%m-%d")
    dated = pl.when(cause.is_in(FINISHED)).then("dated").otherwise(pl.concat_str("did", day, ignore_nulls=True))
    return moves.with_columns(dated=dated)


def of_rating(history: History, ladder: int, player: str, period: Period, seats: pl.DataFrame) -> Changes:
    """By the player's games, whose `seats` are given for the whole log, and by published tables.

    The view `rating_changes` has the same figures, but making it takes a pass over everyone's games.
    """
    settings = history.settings.each[ladder]
    why = pl.format("{} {}", "player", "did")
    if settings.mover.has_bonus:
        gains = pl.when(pl.col("outcome") == "draw").then(pl.col("team") == 0).otherwise(pl.col("outcome") == "win")
        base, bonus = (
            (pl.col(name) * pl.when(gains).then(1).otherwise(-1)).cast(pl.Int64) for name in ("base", "bonus")
        )
        why += pl.format(" (base {}, bonus {}, newcomer points {})", base, bonus, "newcomer")
    by_games = seats.filter("ended", "counts").select(
        "step", "tick", "game_id", before="rating_before", after="rating_after", cause="outcome", why=why
    )
    own = on_ladder(ladder) & (pl.col("player") == player)
    by_tables = history.view("published").filter(own, "resumed", "differs")
    by_tables = by_tables.select(
        "step",
        tick=tick_of_step(history, pl.col("step")),
        before="replayed_rating",
        after="rating",
        cause=pl.lit("published"),
        why=pl.lit("a published table gives this rating, which the games do not explain"),
    )
    rows = pl.concat([by_games, by_tables.collect()], how="diagonal_relaxed").sort("step", maintain_order=True)
    rows = rows.with_columns(change=pl.col("after") - pl.col("before"), by=pl.lit(player))
    opening = history.view("opening").filter(own).select(pl.col("rating").drop_nulls().first()).collect().item()
    return Changes(rows.filter(period.holds), *_ends(rows, period, settings.start if opening is None else opening))


def _ends(rows: pl.DataFrame, period: Period, opening: float | None) -> tuple[float | None, float | None]:
    """The figure just before a period, and at its end."""
    start, end = (rows["after"].filter(rows["tick"] <= tick) for tick in (period.first - 1, period.last))
    return start[-1] if len(start) else opening, end[-1] if len(end) else opening


def of_points(history: History, ladder: int, player: str, period: Period, seats: pl.DataFrame) -> Changes:
    """From the table itself after each of the player's games, since a league result can replace a ladder result."""
    name, played = history.log.ladders[ladder], seats.filter("ended", period.holds)
    nights = history.follow([player], name).filter(period.holds)["tick"]
    ticks = [period.first - 1, *sorted({*played["tick"], *nights})]
    points = [float(history.standings_at_tick(tick, name).filter(player=player)["points"].sum()) for tick in ticks]
    found = []
    for tick, (before, after) in zip(ticks[1:], pairwise(points), strict=True):
        if after == before:
            continue
        cause, game, why = "night", None, "an away league result counted on this night"
        if (games := played.filter(tick=tick)).height:
            cause, game, why = games["outcome"][-1], games["game_id"][-1], f"{player} {text.some(games['did'])}"
        found.append((tick, before, after, after - before, cause, player, game, why))
    rows = pl.DataFrame(found, ("tick", "before", "after", "change", "cause", "by", "game_id", "why"), orient="row")
    return Changes(rows, points[0], points[-1])
