"""A player may be on only so many ladders."""

from collections.abc import Iterator
from datetime import timedelta

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, NotCheckedError, Severity, check, finding
from ladder_audit.checks.membership import members
from ladder_audit.checks.phrases import doubt, unless_at_any_hour
from ladder_audit.engine.setup import Setup
from ladder_audit.text import count_of

_NO_LAPSE = "the log does not show when a membership ended; pass --complete if it holds every membership"


def _gaps(setup: Setup) -> Iterator[str]:
    if not setup.options.complete:
        yield "only the ladders in this log were counted; pass --complete if it holds the whole site"


@check(
    "ladder-limit",
    Severity.BREACH,
    needs=[TIMES],
    wants=["players.allowance"],
    setting="free_ladders",
    relies_on=["events"],
    gaps=_gaps,
    gather=[members.stays],
)
def ladder_limit(setup: Setup, stays: pl.DataFrame) -> Findings:
    """Flag a non-member on too many ladders, or a member whose ladders and tournament games pass their allowance.

    Flagged: Where non-members may be on 2 ladders, ann, whose membership ended months ago, joins a third.

    Not flagged: She leaves one of the two before she joins the third.
    """
    knows_members = members.has_membership_events(setup)
    if not knows_members and not setup.log.has("players.allowance"):
        raise NotCheckedError("the log has no member_start or member_end events, and no players.allowance")
    grace = setup.setting("membership_grace").fill_null(timedelta())
    lapses = members.lapses(setup, stays if knows_members else stays.clear())
    accounts = setup.log.scan("players").group_by("player").agg(pl.col("allowance", "tournament_games").max()).collect()
    # The count can pass a limit when a player enters a ladder, and when the grace after a lapse runs out.
    expiries = stays.join(lapses.select("player", "lapsed"), on="player").with_columns(
        at=pl.col("lapsed") + grace + setup.setting("site_lag")
    )
    expiries = (
        expiries.filter(_covers("at"), pl.col("at") <= pl.col("now"))
        .sort("entered", "ladder")
        .unique(["player", "lapsed"], keep="last")
    )
    moments = (
        pl.concat([stays.with_columns(at="entered"), expiries.drop("lapsed")])
        .sort("entered", "ladder")
        .unique(["player", "at"], keep="last")
    )
    moments = moments.select("ladder", "player", "at", "source_file", "source_line").with_row_index("moment")
    hidden = timedelta(days=int(setup.log.has("events.at_precision")))
    held = (
        moments.join(stays.select("player", "entered", "left", "unsure", on="ladder"), on="player")
        .filter(_covers("at"))
        .sort("on")
        .group_by("moment")
        .agg(
            ladders=pl.col("on").cast(pl.String),
            unsure=pl.col("unsure").any(),
            surely=(pl.col("left") >= pl.col("at") + hidden).fill_null(True).sum(),
        )
    )
    unpaid = (
        moments.join(lapses.drop("source_file", "source_line"), on="player")
        .filter(
            (pl.col("lapsed") + grace < pl.col("at")).fill_null(True),
            (pl.col("at") < pl.col("renewed")).fill_null(True),
        )
        .select("moment", "lapsed", "lapsed_latest", "renewed", unpaid=True)
    )
    found = (
        moments.join(held, on="moment").join(unpaid, on="moment", how="left").join(accounts, on="player", how="left")
    )
    # Someone with an allowance and no lapse in the log is a member.
    is_free = pl.col("unpaid").fill_null(False) & (pl.col("lapsed").is_not_null() | pl.col("allowance").is_null())
    allowance, each = pl.coalesce("allowance", setup.setting("allowance")), setup.setting("games_per_ladder")
    most = (
        pl.when(is_free)
        .then(setup.setting("free_ladders"))
        .otherwise(((allowance - pl.col("tournament_games").fill_null(0)) // each).clip(0))
    )
    on = pl.col("ladders").list.len()
    limit = (
        pl.when(is_free)
        .then(pl.format("a non-member may be on {}", most))
        .otherwise(pl.format("an allowance of {} games leaves room for {}", allowance, most))
    )
    lapse_is_sure = ~is_free | (
        (pl.col("lapsed_latest") + grace < pl.col("at")).fill_null(True)
        & (pl.col("at") + hidden <= pl.col("renewed")).fill_null(True)
    )
    return found.filter(on > most).select(
        finding(
            pl.format("{} was on {} at once; {}", "player", count_of(on, "ladder"), limit),
            at="at",
            players=["player"],
            responsible="player",
            doubts=[
                doubt(is_free & pl.col("lapsed").is_null() & (not setup.options.complete), _NO_LAPSE),
                doubt(~is_free & pl.col("allowance").is_null(), "the player's own allowance is not in the log"),
                members.unsure_stay(pl.col("unsure")),
                unless_at_any_hour((pl.col("surely") > most) & lapse_is_sure),
            ],
            ladders="ladders",
            limit=most,
        )
    )


def _covers(moment: str) -> pl.Expr:
    return (pl.col("entered") <= pl.col(moment)) & (pl.col(moment) < pl.col("left")).fill_null(True)
