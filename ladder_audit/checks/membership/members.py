"""Who was a paying member when, and who was on which ladder."""

import polars as pl

from ladder_audit.cache import once
from ladder_audit.checks.phrases import doubt, latest_of
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import Setup
from ladder_audit.engine.timeline.ladders import on_every_ladder
from ladder_audit.log.log import extent
from ladder_audit.log.problems import SOURCE
from ladder_audit.rules.settings import Settings

NO_EVENTS = "the log has no member_start or member_end events"
NO_LEAVES = "the log records no joins or leaves; add them to an events table, or pass --complete if there were none"
EXTENDED = "the membership may have been renewed before it ended"
_MEMBERSHIP = ["member_start", "member_end"]


def is_for_members(settings: Settings) -> bool:
    return bool(settings.members_only or settings.turbo or settings.elite_wins)


def events(setup: Setup, *kinds: str) -> pl.LazyFrame:
    rows = setup.log.scan("events").filter(pl.col("kind").is_in(kinds)).sort("at", "seq", maintain_order=True)
    return rows.filter(pl.col("at") <= setup.as_of) if setup.as_of else rows


def has_membership_events(setup: Setup) -> bool:
    return setup.log.has("events") and bool(setup.log.table("events")["kind"].is_in(_MEMBERSHIP).any())


def lapses(setup: Setup, stays: pl.DataFrame) -> pl.DataFrame:
    """Times without membership, from `lapsed` up to `renewed`. Where `lapsed` is blank the log shows none before.

    It `may_be_extended` if more memberships had begun than ended: the end may be that of a term already renewed.
    """
    stays = stays if has_membership_events(setup) else stays.clear()  # or everyone would seem to have no membership
    rows = events(setup, *_MEMBERSHIP).select("player", "kind", "at", *SOURCE, at_latest=latest_of(setup, "at"))
    # On one date, an end and a start are a renewal, whichever is listed first.
    rows = rows.sort("at", "kind", maintain_order=True)
    is_end, start = pl.col("kind") == "member_end", pl.when(kind="member_start").then("at")
    balance = (1 - 2 * is_end.cast(pl.Int32)).cum_sum()
    rows = rows.unique(["player", "kind", "at"], keep="first", maintain_order=True).with_columns(
        may_be_extended=(balance > balance.cum_min().clip(upper_bound=0)).over("player"),
        began=start.forward_fill().over("player"),
        term=(start - start.forward_fill().shift()).forward_fill().over("player"),
    )
    # An end that comes soon after a renewal is surely that of the term before.
    rows = rows.remove(is_end & pl.col("may_be_extended") & ((pl.col("at") - pl.col("began")) * 2 < pl.col("term")))
    state = pl.struct("kind", unsure=is_end & pl.col("may_be_extended"))
    rows = rows.filter(state.ne_missing(state.shift().over("player")))
    ends = rows.with_columns(renewed=pl.col("at").shift(-1).over("player")).filter(is_end)
    ends = ends.select("player", "renewed", "may_be_extended", *SOURCE, lapsed="at", lapsed_latest="at_latest")
    first = stays.lazy().select("player").unique().join(rows.unique("player", keep="first"), on="player", how="left")
    before = first.filter(pl.col("kind").ne_missing("member_end")).select("player", renewed="at")
    return pl.concat([ends, before], how="diagonal").collect()


@once
def stays(history: History) -> pl.DataFrame:
    """Each time on a ladder, from `entered` up to `left`, with the row that shows the entry.

    `now` and `last_at` are the ladder's, as in the view `ladders`. `joined` says that a join event began it.
    """
    enters, leaves = pl.col("from_rung").is_null(), pl.col("to_rung").is_null()
    moves = history.view("ledger").filter(enters | leaves)
    if not (history.log.has("events|players.allowance") or history.settings.any(lambda one: one.elite_wins)):
        moves = moves.clear()  # no check can judge them, and on a large log they take time
    entries = moves.with_columns(left=pl.col("at").shift(-1).over("ladder", "player")).filter(enters)
    rows = entries.select("ladder", "player", "left", "cause", "game", entered="at").collect()
    rows = history.lookup(rows, *SOURCE, "started_at", "start", "start_latest")
    joins = on_every_ladder(history.log, events(history, "join")).select("ladder", "player", *SOURCE, entered="at")
    joins = joins.unique(["ladder", "player", "entered"], keep="first", maintain_order=True)
    rows = rows.join(joins.collect(), on=["ladder", "player", "entered"], how="left")
    clocks = history.of_ladder("now"), history.of_ladder("last_at")
    source = (pl.coalesce(name, f"{name}_right") for name in SOURCE)
    # Such a game may be one that was played before the player left, and only seems to bring them back.
    inexact = pl.col("started_at").is_null() | (pl.col("start_latest") > pl.col("start"))
    unsure = (pl.col("cause") == "entry") & inexact
    return rows.select(
        "ladder", "player", "entered", "left", *clocks, *source, unsure=unsure, joined=pl.col("cause") == "join"
    )


def leaves_are_logged(setup: Setup) -> bool:
    return setup.options.complete or extent(setup.log).logs_joins


@once
def playing(history: History) -> pl.DataFrame:
    """The `start` and `end` of each `player`'s games on each `ladder`. With no leaves, only these show presence."""
    is_needless = leaves_are_logged(history) or stays(history).is_empty()
    seats = history.seats_of(pl.Series(dtype=pl.UInt32)).lazy() if is_needless else history.view("seats")
    rows = seats.select("player", "game").collect()
    rows = history.lookup(rows, "ladder", "start", "end", "termination").drop_nulls("start")
    # A forfeit or a timeout may come long after the player left, and a leaver's game may be left open.
    played_out = ~pl.col("termination").is_in(["forfeit", "timeout"]).fill_null(False)
    return rows.select("ladder", "player", "start", end=pl.coalesce(pl.when(played_out).then("end"), "start"))


def unsure_stay(unsure: pl.Expr) -> pl.Expr:
    return doubt(unsure, "only a game with no exact start puts the player on the ladder")
