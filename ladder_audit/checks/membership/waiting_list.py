"""New ladders fill from waiting lists, in order."""

import polars as pl

from ladder_audit.checks.definition import Findings, NotCheckedError, Severity, as_findings, check
from ladder_audit.checks.membership import members
from ladder_audit.checks.phrases import doubt, format_setting, latest_of, unless_at_any_hour
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import Setup
from ladder_audit.engine.timeline.ladders import on_every_ladder
from ladder_audit.engine.timeline.opening import signups
from ladder_audit.log.log import own_ladders
from ladder_audit.text import count_of, duration_of, either

_NO_JOINS = "the log has no join events to say when the ladder opened"


def _clocks(history: History) -> pl.DataFrame:
    """When each `ladder` `opens`, with its first game or event, and how far its clock has run by `now`."""
    ladders = pl.DataFrame({"ladder": pl.Series(own_ladders(history.log), dtype=history.log.names.ladders)})
    return ladders.with_columns(history.of_ladder("now"), opens=history.of_ladder("first_at"))


def _opening_ranks(history: History) -> pl.LazyFrame:
    return history.view("opening").select("ladder", "player", "rank").drop_nulls("rank")


@check(
    "waiting-list",
    Severity.BREACH,
    needs=["events"],
    setting="waiting_lists",
    relies_on=["events"],
    gather=[_clocks, _opening_ranks],
)
def waiting_list(setup: Setup, clocks: pl.DataFrame, ranks: pl.DataFrame) -> Findings:
    """Flag a player on too many waiting lists, a sign-up used after it lapsed, and an opening out of sign-up order.

    Excused if the log lacks a sign-up that was renewed or withdrawn, or has a wrong time for one.

    Flagged: ann signs up on 1 March and bo on 2 March, and the ladder opens with bo above ann.

    Not flagged: It opens with ann above bo, before either sign-up has lapsed.
    """
    if not (setup.log.table("events")["kind"] == "waitlist_join").any():
        raise NotCheckedError("the log has no waitlist_join events")
    columns = ("signup", "ladder", "player", "at", "withdrawn", "source_file", "source_line")
    rows = signups(setup.log).select(*columns, at_latest=latest_of(setup, "at")).join(clocks.lazy(), on="ladder")
    rows = rows.filter(pl.col("at") <= setup.as_of) if setup.as_of else rows
    joins = on_every_ladder(setup.log, members.events(setup, "join")).with_row_index("arrival")
    # A site takes a moment to seat its founders.
    at_the_opening = pl.col("at") - pl.col("opens") <= setup.setting("site_lag")
    joins = joins.join(clocks.lazy(), on="ladder", maintain_order="left").filter(at_the_opening)
    joins = joins.unique(["ladder", "player"], keep="first", maintain_order=True)
    rows = rows.join(joins.select("ladder", "player", "arrival"), on=["ladder", "player"], how="left")
    rows = rows.join(ranks.lazy(), on=["ladder", "player"], how="left")
    # Without joins, the ladder's first game is all that shows it had opened.
    listed = rows.with_columns(dated=pl.col("arrival").is_not_null().any().over("ladder")).sort("signup").collect()
    waited = listed.filter(
        pl.col("at") <= pl.col("opens"),
        (pl.col("withdrawn") >= pl.col("opens")).fill_null(True),
        pl.col("opens") <= pl.col("now"),
        pl.col("arrival").is_not_null() | pl.col("rank").is_not_null(),
    ).unique(["ladder", "player"], keep="last", maintain_order=True)
    found = [_too_many(setup, listed), _lapsed(setup, waited), _out_of_order(setup, waited)]
    return pl.concat(found, how="diagonal_relaxed")


def _too_many(setup: Setup, listed: pl.DataFrame) -> pl.DataFrame:
    most, lasts = setup.setting("waiting_lists"), setup.setting("signup_lasts")
    listed = listed.unique(["source_file", "source_line"], keep="first", maintain_order=True)
    vague = pl.col("opens").is_not_null() & ~pl.col("dated")
    until = pl.min_horizontal("withdrawn", "opens", pl.col("at") + lasts)
    spans = listed.select("player", other="signup", on="ladder", vague=vague, until=until)
    held = listed.join(spans, on="player").filter(pl.col("other") <= pl.col("signup"), pl.col("at") < pl.col("until"))
    lists, surely = pl.col("on").cast(pl.String), (pl.col("at_latest") < pl.col("until")).sum()
    held = held.sort("other").group_by("signup").agg(pl.col("vague").any(), lists=lists, surely=surely)
    on = pl.col("lists").list.len()
    return as_findings(
        listed.join(held, on="signup").filter(on > most),
        pl.format("{player} was on {} at once; the limit is {}", count_of(on, "waiting list"), most),
        responsible="player",
        doubts=[unless_at_any_hour(pl.col("surely") > most), doubt(pl.col("vague"), _NO_JOINS)],
        missing_rows=setup.missing_rows("events", since=pl.col("at") - lasts, until="at", player="player"),
        lists="lists",
    )


def _lapsed(setup: Setup, waited: pl.DataFrame) -> pl.DataFrame:
    lasts, lag, age = setup.setting("signup_lasts"), setup.setting("site_lag"), pl.col("opens") - pl.col("at")
    waited_for, allowed = duration_of(age), format_setting(setup, "signup_lasts")
    surely = pl.col("opens") - pl.col("at_latest") - lasts > lag
    return as_findings(
        waited.filter(age > lasts),
        pl.format("{player} was put on the new ladder {} after signing up; a sign-up lasts {}", waited_for, allowed),
        at="opens",
        key=pl.lit("lapsed"),
        responsible="operator",
        severity=either(age - lasts <= lag, "notice", "breach"),
        doubts=[doubt(~pl.col("dated"), _NO_JOINS), unless_at_any_hour(surely)],
        missing_rows=setup.missing_rows("events", since="at", until="opens", player="player"),
        signed_up_at="at",
    )


def _out_of_order(setup: Setup, waited: pl.DataFrame) -> pl.DataFrame:
    """One finding for a ladder: the highest player who is above someone who surely signed up before them."""
    fresh = waited.filter(pl.col("opens") - pl.col("at") <= setup.setting("signup_lasts"))
    fresh = fresh.sort("ladder", "rank", "arrival", nulls_last=True)
    fresh = fresh.with_columns(earliest_below=pl.col("at_latest").cum_min(reverse=True).shift(-1).over("ladder"))
    passed = fresh.select("ladder", passed="player", earliest_below="at_latest")
    passed = passed.unique(["ladder", "earliest_below"], keep="last", maintain_order=True)
    jumped = fresh.filter(pl.col("earliest_below") < pl.col("at")).unique("ladder", keep="first", maintain_order=True)
    return as_findings(
        jumped.join(passed, on=["ladder", "earliest_below"]),
        pl.format("the ladder opened with {player} above {passed}, who had signed up earlier"),
        at="opens",
        players=["player", "passed"],
        key=pl.lit("order"),
        responsible="operator",
        missing_rows=setup.missing_rows("events", since="earliest_below", until="opens"),
        signed_up_at="at",
    )
