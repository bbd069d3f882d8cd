"""Find the games that were open, and the challenges that were pending, when a challenge was made."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np
import polars as pl

from ladder_audit.checks.citing import citation
from ladder_audit.checks.pairs import games_of
from ladder_audit.checks.phrases import SIDES, doubt, unless_at_any_hour
from ladder_audit.checks.vacations import absence
from ladder_audit.engine.history import History
from ladder_audit.engine.timeline import vacations
from ladder_audit.text import count_of

GAME_UNSEEN = "the log lacks the game of an accepted challenge"
_NAMED = 10  # open games that a finding lists


def pending_seats(history: History, challenges: pl.DataFrame, player: str) -> pl.DataFrame:
    """The seats, in games that may have been pending at these challenges, of each `player` in that column."""
    seats = history.seats_of(games_of(history, challenges, player)).select("ladder", "game", "player", "team")
    return history.lookup(seats, "challenged", "made_step", "closed_step", "challenging_team", *SIDES).filter(
        "challenged"
    )


def with_open_games(
    history: History, challenges: pl.DataFrame, games: pl.DataFrame, by: Sequence[str], cap: pl.Expr
) -> pl.LazyFrame:
    """The challenges at which any of these games was pending. The frames are matched on `ladder` and the columns `by`.

    If `games` has a column `listed`, only those where it holds are named. If it has `unless_away`, a game is left out
    while that player is on vacation. For a challenge that was made, only the latest few beyond `cap` are looked at.

    Columns:
        open_count, open_in_words: How many there were in all, and their citations in order of ending.
        endings: In the same order, each one's `end`, `end_latest` and `challenger`.
        open_listed, open_games, last_open: How many are named, the last few ids in the log, and the last in words.
        surely_open, open_doubt: How many of those the log proves to have been pending, and why not the others.
    """

    def place(step: str) -> pl.Expr:
        return pl.col("group").cast(pl.Int64) * 2**32 + pl.col(step)

    # Each game is pending for a span of the sorted challenges.
    keys = ["ladder", *by]
    rows = challenges.sort(*keys, "step").with_columns(group=pl.struct(keys).rle_id()).with_row_index("row")
    places = pl.lit(rows.select(place("step")).to_series())
    spans = games.join(rows.select(*keys, "group").unique("group"), on=keys).with_columns(
        first=places.search_sorted(place("made_step"), "right"),
        stop=places.search_sorted(place("closed_step"), "right"),
        listed=pl.col("listed") if "listed" in games.columns else True,
    )
    spans = spans.filter(pl.col("first") < pl.col("stop")).sort("made_step")
    counts = {"open_count": _counts(spans, rows.height), "open_listed": _counts(spans.filter("listed"), rows.height)}
    most = (rows.select(cap.max()).item() or 0) + _NAMED
    # When a possible challenge becomes legal, and how many games a vacation frees, depend on every one of them.
    is_cut = counts["open_count"].gt(most).any() and not rows["game"].has_nulls() and "unless_away" not in games.columns
    found = _latest(spans, rows.height, most) if is_cut else _every(spans)
    at, at_latest = (pl.lit(rows[name]).gather("row") for name in ("at", "at_latest"))
    if "unless_away" in games.columns:
        found = found.filter(
            vacations.away_at(found, "unless_away", at, absence.at_longest(history))["start"].is_null()
        )
    opened = (
        history.lookup(found, "game_id", "in_log", "made", "made_latest", "closed", "closed_latest", *SIDES)
        .lazy()
        .with_columns(
            at_any_hour=(pl.col("made_latest") <= at) & (pl.col("closed") >= at_latest).fill_null(True),
            unproved=_unproved(history, at),
            words=citation(history),
        )
    )
    named = pl.when("in_log").then("game " + pl.col("game_id")).otherwise(pl.col("words").str.strip_prefix("the "))
    each = opened.group_by("row").agg(
        open_count=pl.len(),
        open_in_words=pl.col("words").sort_by("closed_step", "made_step").str.join(", "),
        endings=pl.struct("challenger", end="closed", end_latest="closed_latest").sort_by("closed_step", "made_step"),
        open_listed=pl.col("listed").sum(),
        open_games=pl.col("game_id").filter("listed", "in_log").tail(_NAMED),
        last_open=named.last(),
        surely_open=(pl.col("at_any_hour") & pl.col("unproved").is_null() & pl.col("listed")).sum(),
        open_doubt=pl.col("unproved").drop_nulls().first(),
    )
    if is_cut:
        whole = {name: pl.lit(values).gather("row") for name, values in counts.items()}
        rest = whole["open_count"] - pl.col("open_count")
        more = pl.when(rest > 0).then(pl.format(" and {} more", rest))
        each = each.with_columns(open_in_words=pl.concat_str("open_in_words", more, ignore_nulls=True), **whole)
    return rows.lazy().join(each, on="row", maintain_order="left")


def _counts(spans: pl.DataFrame, rows: int) -> pl.Series:
    """For each row, how many spans cover it."""
    opened, closed = (np.bincount(spans[edge].to_numpy(), minlength=rows + 1) for edge in ("first", "stop"))
    return pl.Series(np.cumsum(opened - closed)[:rows], dtype=pl.UInt32)


def _every(spans: pl.DataFrame) -> pl.DataFrame:
    """Each span once for each `row` that it covers, by row."""
    covered = spans.with_columns(row=pl.int_ranges("first", "stop", dtype=pl.UInt32))
    return covered.explode("row").sort("row", "made_step")


def _latest(spans: pl.DataFrame, rows: int, most: int) -> pl.DataFrame:
    """As `_every`, but only each row's last few spans. Where games never end, all of them would be rows squared."""
    opening, closing = defaultdict(list), defaultdict(list)
    for span, (first, stop) in enumerate(spans.select("first", "stop").iter_rows()):
        opening[first].append(span)
        closing[stop].append(span)
    pending: dict[int, None] = {}  # a set that keeps its order
    kept, owners = list[int](), list[int]()
    for row in range(rows):
        for span in closing.get(row, ()):
            del pending[span]
        pending |= dict.fromkeys(opening.get(row, ()))
        latest = sorted(islice(reversed(pending), most))
        kept += latest
        owners += [row] * len(latest)
    return spans[pl.Series(kept)].with_columns(row=pl.Series(owners, dtype=pl.UInt32))


def accepted_but_unseen(history: History) -> pl.Series:
    """The stand-ins of accepted challenges whose games may only be missing from the log."""
    challenges = history.lookup(history.view("challenges").collect(), "in_log")
    unseen = challenges.filter(not history.options.complete, response="accepted", scheduled=False, in_log=False)
    return unseen["game"]


def _unproved(history: History, at: pl.Expr) -> pl.Expr:
    """Why a challenge with no game may not have been pending after all."""
    illegal = history.view("challenges").filter(legal=False).collect()["game"]
    reason = pl.coalesce(
        history.missing_rows("games", since="made", until=at, player=["player1", "player2"]),
        doubt(pl.col("game").is_in(accepted_but_unseen(history).implode()), GAME_UNSEEN),
        doubt(pl.col("game").is_in(illegal.implode()), "a pending challenge was itself not legal"),
    )
    return pl.when(~pl.col("in_log")).then(reason)


def unless_surely_open(least: pl.Expr) -> pl.Expr:
    """A doubt, unless the log proves that so many were pending."""
    enough = pl.col("surely_open") >= least
    return pl.when(~enough).then(pl.coalesce("open_doubt", unless_at_any_hour(enough)))


def freeing(most: pl.Expr) -> pl.Expr:
    """The one of the `endings` that leaves fewer than `most` games open."""
    return pl.col("endings").list.get(-most, null_on_oob=True)


def under_cap(rows: pl.DataFrame, player: str, count: pl.Expr, state: str, cap: pl.Expr) -> pl.DataFrame:
    """The `measure` of a cap, for the player in a column who had `count` other challenges in some `state`."""
    fact = pl.format(f"{{}} had {{}} {state}, and the cap is {{}}", player, count_of(count, "other challenge"), cap)
    return rows.select(fact=fact, spare=cap - count.cast(pl.Int64) - 1, unit=pl.lit("challenge")).drop_nulls()
