"""New ladders fill from waiting lists, in order."""

import polars as pl

from ladder_audit.checks.definition import Findings, NotCheckedError, Severity, check, finding
from ladder_audit.checks.membership import members, site
from ladder_audit.checks.phrases import doubt, either, latest_of, said, unless_at_any_hour
from ladder_audit.engine.history import History
from ladder_audit.engine.timeline.ladders import on_every_ladder
from ladder_audit.text import count_of, duration_of


@check("waiting-list", Severity.BREACH, needs=["events"], setting="waiting_lists", relies_on=["events"], scope="site")
def waiting_list(history: History) -> Findings:
    """Flag a player on too many waiting lists, a sign-up used after it lapsed, and an opening out of sign-up order."""
    if not (history.log.table("events")["kind"] == "waitlist_join").any():
        raise NotCheckedError("the log has no waitlist_join events")
    rows = history.view("signups").with_columns(at_latest=latest_of(history, "at"), opens=history.of_ladder("first_at"))
    rows = rows.filter(pl.col("at") <= history.as_of) if history.as_of else rows
    joins = on_every_ladder(history.log, members.events(history, "join")).with_row_index("arrival")
    joins = joins.filter(pl.col("at") == history.of_ladder("first_at")).unique(
        ["ladder", "player"], keep="first", maintain_order=True
    )
    ranked = site.opening_ranks(history).lazy()
    rows = rows.join(joins.select("ladder", "player", "arrival"), on=["ladder", "player"], how="left").join(
        ranked, on=["ladder", "player"], how="left"
    )
    # Without joins, the ladder's first game is all that shows it had opened.
    listed = rows.with_columns(dated=pl.col("arrival").is_not_null().any().over("ladder")).sort("signup").collect()
    waited = listed.filter(
        pl.col("at") <= pl.col("opens"),
        (pl.col("withdrawn") >= pl.col("opens")).fill_null(True),
        pl.col("opens") <= history.of_ladder("now"),
        pl.col("arrival").is_not_null() | pl.col("rank").is_not_null(),
    ).unique(["ladder", "player"], keep="last", maintain_order=True)
    return pl.concat(
        [_too_many(history, listed), _lapsed(history, waited), _out_of_order(history, waited)], how="diagonal_relaxed"
    )


def _too_many(history: History, listed: pl.DataFrame) -> pl.DataFrame:
    most, lasts = history.setting("waiting_lists"), history.setting("signup_lasts")
    listed = listed.unique(["source_file", "source_line"], keep="first", maintain_order=True)
    spans = listed.select(
        "player",
        other="signup",
        on="ladder",
        since="at_latest",
        vague=pl.col("opens").is_not_null() & ~pl.col("dated"),
        until=pl.min_horizontal("withdrawn", "opens", pl.col("at") + lasts),
    )
    held = (
        listed.join(spans, on="player")
        .filter(pl.col("other") <= pl.col("signup"), pl.col("at") < pl.col("until"))
        .sort("other")
        .group_by("signup")
        .agg(
            pl.col("vague").any(),
            lists=pl.col("on").cast(pl.String),
            surely=(pl.col("at_latest") < pl.col("until")).sum(),
        )
    )
    on = pl.col("lists").list.len()
    return (
        listed.join(held, on="signup")
        .filter(on > most)
        .select(
            finding(
                pl.format("{} was on {} at once; the limit is {}", "player", count_of(on, "waiting list"), most),
                at="at",
                players=["player"],
                responsible="player",
                doubts=[unless_at_any_hour(pl.col("surely") > most), doubt(pl.col("vague"), _NO_JOINS)],
                lists="lists",
            )
        )
    )


_NO_JOINS = "the log has no join events to say when the ladder opened"


def _lapsed(history: History, waited: pl.DataFrame) -> pl.DataFrame:
    lasts, lag, age = history.setting("signup_lasts"), history.setting("site_lag"), pl.col("opens") - pl.col("at")
    return waited.filter(age > lasts).select(
        finding(
            pl.format(
                "{} was put on the new ladder {} after signing up; a sign-up lasts {}",
                "player",
                duration_of(age),
                said(history, "signup_lasts"),
            ),
            at="opens",
            players=["player"],
            key=pl.lit("lapsed"),
            responsible="operator",
            severity=either(age - lasts <= lag, "notice", "breach"),
            doubts=[
                doubt(~pl.col("dated"), _NO_JOINS),
                unless_at_any_hour(pl.col("opens") - pl.col("at_latest") - lasts > lag),
            ],
            signed_up_at="at",
        )
    )


def _out_of_order(history: History, waited: pl.DataFrame) -> pl.DataFrame:
    """One finding for a ladder: the highest player who is above someone who surely signed up before them."""
    fresh = waited.filter(pl.col("opens") - pl.col("at") <= history.setting("signup_lasts")).sort(
        "ladder", "rank", "arrival", nulls_last=True
    )
    fresh = fresh.with_columns(earliest_below=pl.col("at_latest").cum_min(reverse=True).shift(-1).over("ladder"))
    passed = fresh.select("ladder", passed="player", earliest_below="at_latest").unique(
        ["ladder", "earliest_below"], keep="last", maintain_order=True
    )
    jumped = fresh.filter(pl.col("earliest_below") < pl.col("at")).unique("ladder", keep="first", maintain_order=True)
    return jumped.join(passed, on=["ladder", "earliest_below"]).select(
        finding(
            pl.format("the ladder opened with {} above {}, who had signed up earlier", "player", "passed"),
            at="opens",
            players=["player", "passed"],
            key=pl.lit("order"),
            responsible="operator",
            signed_up_at="at",
        )
    )
