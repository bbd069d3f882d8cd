"""Some ladders are only for members, or for members with enough wins."""

from collections.abc import Iterator
from datetime import timedelta

import polars as pl

from ladder_audit.checks.definition import TIMES, Findings, NotCheckedError, Severity, as_findings, check
from ladder_audit.checks.membership import members
from ladder_audit.checks.phrases import AFTER_END, doubt, format_setting, local_date, unless_at_any_hour
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import Setup
from ladder_audit.schemas.models import TIME
from ladder_audit.text import count_of, duration_of, either

_NO_RESTRICTION = "no ladder is known to be for members; add members_only, turbo or elite_wins to a ladders table"


def _gaps(setup: Setup) -> Iterator[str]:
    if not members.has_membership_events(setup):
        yield members.NO_EVENTS
    elif not setup.options.complete:
        yield "only lapses and joins that the log shows were judged; pass --complete if it holds every membership"


def _early_wins(history: History) -> pl.DataFrame:
    """When each `player`'s first wins came to an `end`: at least as many as any Elite ladder asks for."""
    most = max(settings.elite_wins or 0 for settings in history.settings.each)
    if not most:
        return pl.DataFrame(schema={"player": history.log.names.players, "end": TIME})
    won = history.lookup(history.view("seats").filter(score=1).select("player", "game").collect(), "end")
    return won.filter(pl.col("end").rank("ordinal").over("player") <= most).select("player", "end")


@check(
    "ineligible-player",
    Severity.BREACH,
    needs=[TIMES],
    setting=["membership_grace", "members_only", "elite_wins"],
    relies_on=["events", "games"],
    gaps=_gaps,
    gather=[members.stays, members.playing, _early_wins],
)
def ineligible_player(setup: Setup, stays: pl.DataFrame, playing: pl.DataFrame, wins: pl.DataFrame) -> Findings:
    """Flag players on a members' ladder too long after their membership lapsed, or on an Elite one without the wins.

    One who joins while not a member has no grace.

    Excused if the log lacks a renewal of the membership, the wins that qualify, or the player's leaving.

    Flagged: With a grace of 7 days, ann's membership ends on 1 March and she is still on a members' ladder on 20 March.

    Not flagged: She renews it, or leaves the ladder, on 6 March.
    """
    has_elite = setup.settings.any(lambda one: one.elite_wins)
    if not has_elite and not setup.settings.any(lambda one: one.members_only is not None or one.turbo is not None):
        raise NotCheckedError(_NO_RESTRICTION)
    if not has_elite and not members.has_membership_events(setup):
        raise NotCheckedError(members.NO_EVENTS)
    return pl.concat([_lapsed(setup, stays, playing), _short_of_wins(setup, stays, wins)], how="diagonal_relaxed")


def _lapsed(setup: Setup, stays: pl.DataFrame, playing: pl.DataFrame) -> pl.DataFrame:
    restricted = setup.settings.value(members.is_for_members)
    lapses = members.lapses(setup, stays)
    grace, lag = setup.setting("membership_grace").fill_null(timedelta()), setup.setting("site_lag")
    found = stays.filter(restricted).join(lapses, on="player", suffix="_lapse")
    never_a_member = pl.col("lapsed").is_null() & (not setup.options.complete)
    found = found.filter(~never_a_member | pl.col("joined"))
    found = found.join(
        playing.group_by("ladder", "player").agg(seen=pl.col("end").max()), on=["ladder", "player"], how="left"
    )
    # The grace is for those who were on the ladder already.
    joined_unpaid = pl.col("joined") & (pl.col("entered") > pl.col("lapsed_latest"))
    found = found.with_columns(
        *(pl.coalesce(f"{name}_lapse", name).alias(name) for name in ("source_file", "source_line")),
        since=pl.max_horizontal("entered", pl.when(~joined_unpaid).then(pl.col("lapsed") + grace)),
        until=pl.min_horizontal("left", "renewed", "now"),
    )
    over = pl.col("until") - pl.col("since")
    hidden = timedelta(days=int(setup.log.has("events.at_precision")))
    lapsed_on, allowed = local_date(setup, "lapsed"), format_setting(setup, "membership_grace")
    graced = (
        pl.when(joined_unpaid).then(pl.lit("before they joined")).otherwise(pl.format("and the grace is {}", allowed))
    )
    why = pl.format("membership lapsed on {}, {}", lapsed_on, graced).fill_null("not a member")
    may_have_left = (pl.col("seen") <= pl.col("since") + lag).fill_null(True) & (not members.leaves_are_logged(setup))
    return as_findings(
        found.filter(over > timedelta()),
        pl.format("{player} was on this members' ladder for {} without the right to be: {}", duration_of(over), why),
        at="since",
        responsible="operator",
        severity=either(over <= lag, "notice", "breach"),
        doubts=[
            unless_at_any_hour(over - hidden > lag),
            members.unsure_stay(pl.col("unsure")),
            doubt(pl.col("since") + lag > pl.col("last_at"), AFTER_END),
            doubt(
                never_a_member, "their membership may have begun before the log; pass --complete if it holds every one"
            ),
            doubt(pl.col("may_be_extended"), members.EXTENDED),
            doubt(may_have_left, members.NO_LEAVES),
        ],
        missing_rows=setup.missing_rows("events", since="lapsed", until=pl.col("since") + lag, player="player"),
        lapsed_at="lapsed",
        until="until",
    )


def _short_of_wins(setup: Setup, stays: pl.DataFrame, wins: pl.DataFrame) -> pl.DataFrame:
    needed = setup.setting("elite_wins")
    entries = stays.filter(needed.is_not_null()).with_row_index("entry")
    # With bare dates, a win later in the day of entry may have come first.
    earlier = entries.join(wins, on="player").filter(pl.col("end") <= pl.col("entered"))
    given = pl.when(pl.col("wins").count() > 0).then(pl.col("wins").sum())
    before = setup.log.scan("players").group_by("player").agg(before=given).collect()
    found = entries.join(earlier.group_by("entry").len("logged"), on="entry", how="left")
    found = found.join(before, on="player", how="left").with_columns(wins=pl.sum_horizontal("logged", "before"))
    won = count_of(pl.col("wins"), "ladder win")
    unknown = pl.col("before").is_null() & (not setup.options.complete)
    return as_findings(
        found.filter(pl.col("wins") < needed),
        pl.format("{player} entered this Elite ladder with {}; it takes {}", won, needed),
        at="entered",
        key=pl.format("wins {}", pl.col("entered").to_physical()),
        responsible="operator",
        doubts=[doubt(unknown, "wins before the log are not known; give players.wins, or pass --complete")],
        missing_rows=setup.missing_rows("games", until="entered", player="player"),
        wins="wins",
    )
