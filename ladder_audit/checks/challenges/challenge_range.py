"""A challenge may reach only so far."""

from itertools import product

import polars as pl

from ladder_audit.checks.limits import WHO_CHALLENGED, limit
from ladder_audit.checks.phrases import by_rung, doubt
from ladder_audit.engine.history import History
from ladder_audit.schemas import models
from ladder_audit.text import count_of

_OWN, _THEIR = "challenger_rung", "defender_rung"


def _measure(history: History, challenges: pl.DataFrame) -> pl.DataFrame:
    own, their = pl.col(_OWN), pl.col(_THEIR)
    gap, down = (own - their).abs(), history.setting("challenge_range_down")
    reach = pl.when(their > own, down.is_not_null()).then(down).otherwise(_reach(history, own))
    across = pl.format(
        "{challenger} was on rung {} and {defender} on rung {}, {} apart", own, their, count_of(gap, "rung")
    )
    fact = pl.concat_str(across, pl.format(", and the range is {}", reach), ignore_nulls=True)
    return (
        _as_shown(history, challenges)
        .drop_nulls([_OWN, _THEIR])
        .select(fact=fact, spare=reach - gap, unit=pl.lit("rung"))
    )


@limit(
    "challenge-range",
    setting=["challenge_range", "challenge_range_down"],
    needs=["games"],
    relies_on=[],
    uses_rungs=True,
    doubts=["start"],
    measure=_measure,
)
def challenge_range(history: History, challenges: pl.DataFrame) -> pl.DataFrame:
    """Flag challenges that reached too far up or down, on the rungs when they were made.

    Without a challenger, a game is flagged only if neither player could have challenged the other.

    Excused if the table that the players saw then had the two within range.

    Flagged: With a range of 3, ann on rung 9 challenges bo on rung 5.

    Not flagged: She challenges cy on rung 6, exactly 3 rungs up.
    """
    own, their = pl.col(_OWN), pl.col(_THEIR)
    rows = _with_free(history, challenges).with_columns(pl.col(_OWN, _THEIR).name.suffix("_live"))
    every, at = history.setting("publish_every").to_physical(), pl.col("at").to_physical()
    rows = _as_shown(history, rows).filter(~_is_in_range(history, own, their))

    # The log does not say just when each ranking was published, so any since the last but one may have been shown.
    earlier = _as_of(history, rows, at - every - 1) if _lags(history) else rows
    on_another_ranking = _is_in_range(history, pl.col(f"{_OWN}_live"), pl.col(f"{_THEIR}_live")) | _is_in_range(
        history, pl.lit(earlier[_OWN]), pl.lit(earlier[_THEIR])
    )
    rows = history.rung_bounds(rows, "step", _OWN, _THEIR)
    owns, theirs = (
        [pl.col(f"{rung}_{end}").clip(1, "ladder_size") for end in ("best", "worst")] for rung in (_OWN, _THEIR)
    )
    in_some_order = pl.any_horizontal(_is_in_range(history, *pair) for pair in product(owns, theirs))
    in_some_order |= owns[0] == theirs[0]  # the two are in one shuffled part
    down = history.setting("challenge_range_down")
    rule = (
        pl.when(their > own, down == 0)
        .then(pl.lit("a challenge may only go upward"))
        .when(their > own, down > 0)
        .then(pl.format("the range downward is {}", down))
        .when(_is_pyramid(history))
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
        doubt=pl.coalesce(
            history.doubt("step", in_any_order=~in_some_order),
            doubt(on_another_ranking, "it was in range on a ranking that the site may have been showing"),
        ),
    )


def _is_in_range(history: History, own: pl.Expr, their: pl.Expr) -> pl.Expr:
    the_other_way = pl.col("named_challenger").is_null() & _may_challenge(history, their, own, "defender")
    return _may_challenge(history, own, their, "challenger") | the_other_way


def _may_challenge(history: History, own: pl.Expr, their: pl.Expr, player: str) -> pl.Expr:
    edge, targets, size = history.setting("edge_challengers"), history.setting("edge_targets"), pl.col("ladder_size")
    at_edge = ((own <= edge) & (their <= targets)) | ((own > size - edge) & (their > size - targets))
    in_range = (own - their).abs() <= _reach(history, own)
    if history.settings.any(lambda settings: settings.challenge_range == "pyramid"):
        # In row r of a pyramid, those to the left and those to the right above are the r - 1 rungs just ahead.
        row = (((8 * own + 1).sqrt() - 1) / 2).ceil()
        in_pyramid = (own - their).is_between(0, row - 1) | ((own == 3) & (their == 1))
        in_range = pl.when(_is_pyramid(history)).then(in_pyramid).otherwise(in_range)
    in_range |= at_edge.fill_null(False)
    if history.settings.any(lambda settings: settings.free_challenges):
        in_range |= pl.col(f"{player}_free") & (their < own)
    if not history.settings.any(lambda settings: settings.challenge_range_down is not None):
        return in_range
    down = history.setting("challenge_range_down")
    in_range |= history.settings.value(lambda settings: settings.challenge_range is None)
    return pl.when(their > own, down.is_not_null()).then(their - own <= down).otherwise(in_range)


def _with_free(history: History, challenges: pl.DataFrame) -> pl.DataFrame:
    """With `challenger_free` and `defender_free`: whether that player still had a free challenge."""
    if not history.settings.any(lambda settings: settings.free_challenges):
        return challenges
    allowed = history.setting("free_challenges")
    made = history.view("challenged_games").select("ladder", player="challenger", until="made_step").drop_nulls()
    last_free = made.filter(pl.col("until").rank("ordinal").over("ladder", "player") == allowed)
    opening = history.view("opening").filter("enters").select("ladder", "player", until=pl.lit(-1, pl.Int32))
    used_up = pl.concat([opening, last_free]).group_by("ladder", "player").min().collect()
    free = (pl.col("step") <= pl.col("until")).fill_null(True) & allowed.is_not_null()
    for side in ("challenger", "defender"):
        rows = challenges.join(used_up.rename({"player": side}), on=["ladder", side], how="left", maintain_order="left")
        challenges = rows.with_columns(free.alias(f"{side}_free")).drop("until")
    return challenges


def _is_pyramid(history: History) -> pl.Expr:
    return history.settings.value(lambda settings: settings.challenge_range == "pyramid")


def _reach(history: History, own: pl.Expr) -> pl.Expr:
    rungs = by_rung(history, "challenge_range", own).cast(pl.Int32)
    if not history.settings.any(lambda settings: settings.range_share):
        return rungs
    return pl.max_horizontal(rungs, (own * history.setting("range_share") + 1e-9).floor().cast(pl.Int32))


def _lags(history: History) -> bool:
    return history.timed and history.settings.any(lambda settings: settings.publish_every)


def _as_shown(history: History, challenges: pl.DataFrame) -> pl.DataFrame:
    """With the rungs of the last ranking that the site had published."""
    every, at = history.setting("publish_every").to_physical(), pl.col("at").to_physical()
    return _as_of(history, challenges, at - at % every) if _lags(history) else challenges


def _as_of(history: History, challenges: pl.DataFrame, tick: pl.Expr) -> pl.DataFrame:
    """With the rungs of an earlier time. Someone who was not on the ladder then keeps the rung that they have."""
    at = pl.col("at").to_physical()
    rows = challenges.with_columns(first="challenger")
    if history.log.has(models.MORE_THAN_TWO):  # a side is on its first player's rung, even if the partner challenged
        first = pl.when(pl.col("defender") == pl.col("player1")).then("player2").otherwise("player1")
        rows = history.lookup(rows, "player1", "player2").with_columns(first=pl.coalesce(first, "challenger"))
    then = history.rungs_at(rows, "first", tick.fill_null(at), their="defender")
    for found, rung in ((then["rung"], _OWN), (then["their"], _THEIR)):
        # At the instant of a publication, the ledger would already show this game's own move.
        listed = (tick < at) & found.is_not_null()
        rows = rows.with_columns(
            pl.when(listed).then(found).otherwise(rung).alias(rung),
            ladder_size=pl.when(listed).then(then["ladder_size"]).otherwise("ladder_size"),
        )
    return rows
