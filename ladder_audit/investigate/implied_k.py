"""Work out the K of Elo that each game's published change of rating implies, and where it changes."""

from itertools import pairwise
from typing import NamedTuple

import polars as pl

from ladder_audit import text
from ladder_audit.engine.history import History
from ladder_audit.reconciling.game_ratings import SLACK, published_changes, rounding_of
from ladder_audit.schemas import models

_MOST_VALUES = 6


class Span(NamedTuple):
    """The games that imply one K."""

    k: float
    games: int
    first_line: int
    last_line: int


class ImpliedK(NamedTuple):
    """What the published ratings say of Elo's figures, at the usual scale of 400."""

    rows: pl.DataFrame  # as `Inference.implied_k`
    spans: list[Span]  # each K that several games imply, in order of lines
    start: float | None  # the commonest rating before a player's first game

    @property
    def formula(self) -> str | None:
        """K by line, if each value gave way to the next for good."""
        spans = self.spans
        in_turn = all(earlier.last_line < later.first_line for earlier, later in pairwise(spans))
        if len(spans) < 2 or not in_turn or self.rows["source_file"].n_unique() > 1:
            return None
        cases = (f"when source_line < {later.first_line} then {earlier.k:g}" for earlier, later in pairwise(spans))
        return f"case {' '.join(cases)} else {spans[-1].k:g} end"

    @property
    def summary(self) -> str:
        if not self.spans:
            return "The published changes imply no steady K."
        each = (
            f"{k:g} in {text.count(games, 'game')}, from line {first} to {last}" for k, games, first, last in self.spans
        )
        said = f"The published changes imply a K of {'; and of '.join(each)}."
        others = self.rows.filter(~pl.col("k").is_in([span.k for span in self.spans]).fill_null(False))["source_line"]
        if len(others):
            said += f" No such K gives {'line' if len(others) == 1 else 'lines'} {text.some(others)}."
        return said


def implied_k(history: History, ladders: list[int]) -> ImpliedK:
    """A rounded change allows a range of K. The games are given the few round values that lie in most ranges."""
    rows = published_changes(history).filter("complete", "counts", pl.col("ladder").to_physical().is_in(ladders))
    firsts = pl.concat(
        rows.with_row_index().select("index", player=f"player{n}", rating=f"rating{n}_before") for n in "12"
    )
    starts = firsts.sort("index").unique("player", keep="first")["rating"].mode().sort()

    expected = 1 / (1 + 10 ** ((pl.col("rating2_before") - pl.col("rating1_before")) / 400))
    surprise = pl.col("result").cast(pl.String).replace_strict(models.FIRST_SCORES, default=None) - expected
    each = [pl.col("change1") / surprise, -pl.col("change2") / surprise]
    slack = SLACK * rounding_of(history.log) / surprise.abs()
    rows = rows.filter(surprise.abs() > 1e-9).with_columns(
        low=pl.max_horizontal(each) - slack, high=pl.min_horizontal(each) + slack, middle=pl.mean_horizontal(each)
    )
    roundest = pl.coalesce(pl.when(_allows(guess)).then(guess) for guess in _roundings(pl.col("middle")))
    rows = rows.with_columns(own=roundest, k=pl.lit(None, pl.Float64))
    for _ in range(_MOST_VALUES):
        left = rows.filter(pl.col("k").is_null(), pl.col("own") > 0)
        guesses = left["own"].value_counts().sort("count", "own", descending=True)["own"].head(20)
        best = max(guesses, key=lambda k: left.filter(_allows(pl.lit(k))).height, default=None)
        if best is None or left.filter(_allows(pl.lit(best))).height < min(max(2, rows.height // 50), rows.height):
            break
        rows = rows.with_columns(k=pl.coalesce("k", pl.when(_allows(pl.lit(best))).then(best)))
    # Where two values would do, it is the one that the game before had.
    before = pl.when(pl.sum_horizontal(0, *(_allows(pl.lit(k)) for k in rows["k"].drop_nulls().unique())) == 1).then(
        "k"
    )
    rows = rows.with_columns(k=pl.when(_allows(before.forward_fill())).then(before.forward_fill()).otherwise("k"))

    line = pl.col("source_line")
    spans = rows.drop_nulls("k").group_by("k").agg(pl.len(), first=line.min(), last=line.max()).sort("first")
    shown = rows.select(pl.col("ladder", "game_id", "source_file").cast(pl.String), line, k=pl.coalesce("k", "own"))
    return ImpliedK(shown, [Span(*span) for span in spans.rows()], starts[0] if len(starts) else None)


def _allows(k: pl.Expr) -> pl.Expr:
    return k.is_between(pl.col("low"), pl.col("high"))


def _roundings(value: pl.Expr) -> list[pl.Expr]:
    return [value.round(places) for places in range(7)]
