"""A challenge may reach only so far."""

import numpy as np
import polars as pl

from ladder_audit.checks.definition import Findings, Severity, check, finding
from ladder_audit.checks.phrases import (
    AT_START,
    SIDES,
    blame_challenger,
    challenged,
    challenger_or_first,
    defender_or_second,
    start_unknown,
)
from ladder_audit.engine.arrays import column, numbers
from ladder_audit.engine.history import History
from ladder_audit.text import count_of


@check(
    "challenge-range",
    Severity.BREACH,
    needs=["games"],
    wants=["games.started_at", "games.challenger"],
    setting="challenge_range",
    uses_rungs=True,
)
def challenge_range(history: History) -> Findings:
    """Flag games between players who were too far apart when the game started.

    Without a challenger, a game is flagged only if neither player could have challenged the other.
    """
    games = (
        history.view("games")
        .filter("in_log")
        .select("game", "ladder", "start", "ladder_size", "rung1_start", "rung2_start", *SIDES)
    )
    if history.timed and history.settings.any(lambda settings: settings.publish_every):
        games = _as_published(history, games.collect()).lazy()
    first = defender_or_second() == pl.col("player2")
    own, their = (
        pl.when(first).then(a).otherwise(b) for a, b in (("rung1_start", "rung2_start"), ("rung2_start", "rung1_start"))
    )
    games = games.with_columns(own=own, their=their)
    own, their = pl.col("own"), pl.col("their")
    allowed = may_challenge(history, own, their) | (pl.col("challenger").is_null() & may_challenge(history, their, own))
    found = history.lookup(games.filter(~allowed).collect(), *AT_START)
    limit = (
        pl.when(_is_pyramid(history))
        .then(pl.lit("the pyramid does not allow that"))
        .otherwise(pl.format("the range is {}", _reach(history, own)))
    )
    return found.select(
        finding(
            pl.format(
                "{} across {}, from rung {} to rung {}; {}",
                challenged(challenger_or_first(), defender_or_second()),
                count_of((own - their).abs(), "rung"),
                own,
                their,
                limit,
            ),
            at="start",
            players=[challenger_or_first(), defender_or_second()],
            games=["game_id"],
            responsible=blame_challenger(),
            doubts=[history.doubt(), start_unknown()],
            rungs=pl.concat_list(own, their),
            ladder_size="ladder_size",
        )
    )


def may_challenge(history: History, own: pl.Expr, their: pl.Expr) -> pl.Expr:
    edge, targets, size = history.setting("edge_challengers"), history.setting("edge_targets"), pl.col("ladder_size")
    at_edge = ((own <= edge) & (their <= targets)) | ((own > size - edge) & (their > size - targets))
    in_range = (own - their).abs() <= _reach(history, own)
    if history.settings.any(lambda settings: settings.challenge_range == "pyramid"):
        # In row r of a pyramid, those to the left and those to the right above are the r - 1 rungs just ahead.
        row = (((8 * own + 1).sqrt() - 1) / 2).ceil()
        in_pyramid = (own - their).is_between(0, row - 1) | ((own == 3) & (their == 1))
        in_range = pl.when(_is_pyramid(history)).then(in_pyramid).otherwise(in_range)
    return in_range | at_edge.fill_null(False)


def _is_pyramid(history: History) -> pl.Expr:
    return history.settings.value(lambda settings: settings.challenge_range == "pyramid")


def _reach(history: History, own: pl.Expr) -> pl.Expr:
    rungs = history.settings.value(
        lambda s: s.challenge_range if isinstance(s.challenge_range, int) else None, pl.Int32()
    )
    if not history.settings.any(lambda settings: settings.range_share):
        return rungs
    return pl.max_horizontal(rungs, (own * history.setting("range_share") + 1e-9).floor().cast(pl.Int32))


def _as_published(history: History, games: pl.DataFrame) -> pl.DataFrame:
    """The rungs at the last publication before each start. Someone who was not in it yet keeps their live rung."""
    every, start = history.setting("publish_every").to_physical(), pl.col("start").to_physical()
    published = numbers(games.select((start - start % every).fill_null(start)).to_series(), np.int64)
    for side in "12":
        rungs, sizes = history._replay.ledger.rungs_at(
            numbers(games["ladder"]), numbers(games[f"player{side}"]), published
        )
        use = every.is_not_null() & (column(rungs) > 0)
        games = games.with_columns(
            pl.when(use).then(column(rungs)).otherwise(f"rung{side}_start").alias(f"rung{side}_start"),
            ladder_size=pl.when(use).then(column(sizes)).otherwise("ladder_size"),
        )
    return games
