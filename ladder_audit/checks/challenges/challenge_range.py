"""A challenge may reach only so far."""

import polars as pl

from ladder_audit.checks.limits import WHO_CHALLENGED, limit
from ladder_audit.engine.history import History
from ladder_audit.text import count_of


@limit(
    "challenge-range",
    setting="challenge_range",
    needs=["games"],
    relies_on=[],
    uses_rungs=True,
    doubts=["rungs", "start"],
)
def challenge_range(history: History, challenges: pl.DataFrame) -> pl.LazyFrame:
    """Flag games between players who were too far apart when the game started.

    Without a challenger, a game is flagged only if neither player could have challenged the other.

    Flagged: With a range of 3, ann on rung 9 challenges bo on rung 5.

    Not flagged: She challenges cy on rung 6, exactly 3 rungs up.
    """
    if history.timed and history.settings.any(lambda settings: settings.publish_every):
        challenges = _as_published(history, challenges)
    own, their = pl.col("challenger_rung"), pl.col("defender_rung")
    the_other_way = pl.col("named_challenger").is_null() & _may_challenge(history, their, own)
    rows = challenges.lazy().filter(~(_may_challenge(history, own, their) | the_other_way))

    rule = (
        pl.when(_is_pyramid(history))
        .then(pl.lit("the pyramid does not allow that"))
        .otherwise(pl.format("the range is {}", _reach(history, own)))
    )
    gap = count_of((own - their).abs(), "rung")
    return rows.with_columns(
        reason=pl.format("rung {} is out of range from rung {}", their, own),
        lifts=pl.lit("when the rungs change"),
        against_all=False,
        message=pl.format("{} across {}, from rung {} to rung {}; {}", WHO_CHALLENGED, gap, own, their, rule),
        evidence=pl.struct(rungs=pl.concat_list(own, their), ladder_size="ladder_size"),
    )


def _may_challenge(history: History, own: pl.Expr, their: pl.Expr) -> pl.Expr:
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


def _as_published(history: History, challenges: pl.DataFrame) -> pl.DataFrame:
    """With the rungs of the last publication. Someone who was not in it yet keeps their live rung."""
    every, at = history.setting("publish_every").to_physical(), pl.col("at").to_physical()
    # A side is on the rung of its first player, even if the partner challenged.
    first = pl.when(pl.col("defender") == pl.col("player1")).then("player2").otherwise("player1")
    rows = history.lookup(challenges, "player1", "player2").with_columns(first=pl.coalesce(first, "challenger"))
    for player, rung in (("first", "challenger_rung"), ("defender", "defender_rung")):
        then = history.rungs_at(rows, player, (at - at % every).fill_null(at))
        # At the instant of a publication, the ledger would already show this game's own move.
        listed = (at % every > 0) & then["rung"].is_not_null()
        rows = rows.with_columns(
            pl.when(listed).then(then["rung"]).otherwise(rung).alias(rung),
            ladder_size=pl.when(listed).then(then["ladder_size"]).otherwise("ladder_size"),
        )
    return rows
