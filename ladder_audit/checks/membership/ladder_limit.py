"""A player may be on only so many ladders."""

from collections.abc import Iterator
from datetime import timedelta

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, NotCheckedError, Severity, as_findings, check
from ladder_audit.checks.membership import members
from ladder_audit.checks.phrases import doubt, unless_at_any_hour
from ladder_audit.engine.setup import Setup
from ladder_audit.text import count_of

_ON_LADDER = (pl.col("entered") <= pl.col("at")) & (pl.col("at") < pl.col("left")).fill_null(True)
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
    gather=[members.stays, members.playing],
)
def ladder_limit(setup: Setup, stays: pl.DataFrame, playing: pl.DataFrame) -> Findings:
    """Flag a non-member on too many ladders, or a member whose ladders and tournament games pass their allowance.

    Excused if the player was a member then, or had already left one of the ladders.

    Flagged: Where non-members may be on 2 ladders, ann, whose membership ended months ago, joins a third.

    Not flagged: She leaves one of the two before she joins the third.
    """
    if not members.has_membership_events(setup) and not setup.log.has("players.allowance"):
        raise NotCheckedError(f"{members.NO_EVENTS}, and no players.allowance")
    grace = setup.setting("membership_grace").fill_null(timedelta())
    lapses = members.lapses(setup, stays)
    accounts = setup.log.scan("players").group_by("player").agg(pl.col("allowance", "tournament_games").max()).collect()

    # The count can pass a limit when a player enters a ladder, and when the grace after a lapse runs out.
    expires = pl.col("lapsed") + grace + setup.setting("site_lag")
    expiries = stays.join(lapses.select("player", "lapsed"), on="player").with_columns(at=expires)
    expiries = _last_entered(expiries.filter(_ON_LADDER, pl.col("at") <= pl.col("now")), "lapsed").drop("lapsed")
    moments = _last_entered(pl.concat([stays.with_columns(at="entered"), expiries]), "at")
    moments = moments.select("ladder", "player", "at", "source_file", "source_line").with_row_index("moment")

    # At each such moment: the ladders that the player was on, and any lapse that was past its grace.
    hidden = timedelta(days=int(setup.log.has("events.at_precision")))
    held = moments.join(stays.select("player", "entered", "left", "unsure", on="ladder"), on="player")
    surely = (pl.col("left") >= pl.col("at") + hidden).fill_null(True).sum()
    by_moment = held.filter(_ON_LADDER).sort("on").group_by("moment")
    held = by_moment.agg(pl.col("unsure").any(), ladders=pl.col("on").cast(pl.String), surely=surely)
    unpaid = moments.join(lapses, on="player").filter(
        (pl.col("lapsed") + grace < pl.col("at")).fill_null(True), (pl.col("at") < pl.col("renewed")).fill_null(True)
    )
    unpaid = unpaid.select("moment", "lapsed", "lapsed_latest", "renewed", "may_be_extended", unpaid=True)
    in_play = moments.join(playing, on="player").filter(pl.col("at").is_between("start", "end"))
    in_play = in_play.group_by("moment").agg(in_play=pl.col("ladder_right").n_unique())
    found = moments.join(held, on="moment").join(unpaid, on="moment", how="left")
    found = found.join(accounts, on="player", how="left").join(in_play, on="moment", how="left")

    # Someone with an allowance and no lapse in the log is a member.
    is_free = pl.col("unpaid").fill_null(False) & (pl.col("lapsed").is_not_null() | pl.col("allowance").is_null())
    allowance, each = pl.coalesce("allowance", setup.setting("allowance")), setup.setting("games_per_ladder")
    room = ((allowance - pl.col("tournament_games").fill_null(0)) // each).clip(0)
    most, on = pl.when(is_free).then(setup.setting("free_ladders")).otherwise(room), pl.col("ladders").list.len()
    of_member = pl.format("an allowance of {} games leaves room for {}", allowance, most)
    limit = pl.when(is_free).then(pl.format("a non-member may be on {}", most)).otherwise(of_member)
    lapse_is_sure = ~is_free | (
        (pl.col("lapsed_latest") + grace < pl.col("at")).fill_null(True)
        & (pl.col("at") + hidden <= pl.col("renewed")).fill_null(True)
    )
    return as_findings(
        found.filter(on > most),
        pl.format("{player} was on {} at once; {}", count_of(on, "ladder"), limit),
        responsible="player",
        doubts=[
            doubt(is_free & pl.col("lapsed").is_null() & (not setup.options.complete), _NO_LAPSE),
            doubt(~is_free & pl.col("allowance").is_null(), "the player's own allowance is not in the log"),
            members.unsure_stay(pl.col("unsure")),
            unless_at_any_hour((pl.col("surely") > most) & lapse_is_sure),
            doubt(is_free & pl.col("may_be_extended"), members.EXTENDED),
            doubt((pl.col("in_play").fill_null(0) <= most) & (not members.leaves_are_logged(setup)), members.NO_LEAVES),
        ],
        missing_rows=setup.missing_rows("events", until="at", player="player"),
        ladders="ladders",
        limit=most,
    )


def _last_entered(stays: pl.DataFrame, moment: str) -> pl.DataFrame:
    """For each player and value of `moment`, the stay that began last: its ladder is the one too many."""
    return stays.sort("entered", "ladder").unique(["player", moment], keep="last")
