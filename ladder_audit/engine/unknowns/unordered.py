"""Find the steps whose order the log does not give, and the places where that order matters."""

import numpy as np
import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array, enum, numbers, times
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.views.games import lookup
from ladder_audit.engine.views.moves import ledger
from ladder_audit.engine.views.seats import seats_of
from ladder_audit.log.log import extent
from ladder_audit.schemas import models

_KIND, _ROW = pl.col("kind"), pl.col("row")
_IS_GAME, _IS_EVENT = _KIND.is_between(machine.END, machine.PLAY), _KIND <= machine.REMOVE
_IS_CHALLENGE = _KIND.is_between(machine.ISSUE, machine.LAPSE)


def may_be_unordered(replay: Replay) -> bool:
    """Whether the times are too rough to order all steps. If not, there are no `unordered_steps`."""
    log = replay.plan.log
    by_time = replay.plan.timeline.timed and log.order != "file"
    return by_time and (log.has(models.BARE_DATES) or extent(log).to_the_minute)


@once
def unordered_steps(replay: Replay) -> pl.DataFrame:
    """The rows of `described` that share a bare date, or a time given to the minute, with no `seq` to order them.

    Each has the `first` and `last` step of its group, and whether that is a `whole_day`.
    """
    log, steps = replay.plan.log, replay.plan.timeline
    chosen = np.full(len(steps.at), may_be_unordered(replay))
    if chosen.any() and not log.has(models.BARE_DATES):
        chosen[0] = False
        chosen[1:] = steps.at[1:] == steps.at[:-1]
        chosen[:-1] |= chosen[1:]
    rows = described(replay, np.flatnonzero(chosen))
    rows = rows.filter(_KIND != machine.PENALTY)  # which follows all else of its time
    day = pl.col("at").dt.convert_time_zone(log.tz).dt.date()
    rows = rows.with_columns(day=day, whole_day=pl.col("rough").any().over("ladder", day))
    group = ("ladder", "day", pl.when(~pl.col("whole_day")).then("at"))
    # Within a minute, events are taken in the order of their rows, and a leaver's forfeits come with the leave.
    in_order = ~pl.col("whole_day") & (_IS_EVENT | pl.col("by_leaving"))
    rows = rows.with_columns(subject=pl.when(in_order).then(-1).otherwise("subject"))
    rows = rows.with_columns(first=pl.col("step").min().over(group), last=pl.col("step").max().over(group))
    # A vacation that begins or ends on the day of a challenge may excuse its refusal.
    absences = replay.plan.vacation_rows
    turning = pl.concat([absences["start"], absences["end"]]).dt.convert_time_zone(log.tz).dt.date()
    may_be_excused = pl.col("refused") & pl.col("whole_day") & pl.col("day").is_in(turning.implode())
    unordered = (pl.col("seq").is_null().any() & (pl.col("subject").n_unique() > 1)) | may_be_excused.any()
    return rows.filter(unordered.over("first"), pl.col("whole_day") | extent(log).to_the_minute)


def described(replay: Replay, chosen: Array) -> pl.DataFrame:
    """Some steps, other than tables and the ends of months, with their `ladder`, `kind`, `at` and `seq`.

    Columns:
        game: The game that it starts or ends, or that an expiry may forfeit.
        subject: A number for its game, event or challenge.
        rough: Whether its time is a bare date.
        refused, by_leaving: Whether it belongs to a refusal that could be a forfeit, or ends a leaver's game.
    """
    plan, steps = replay.plan, replay.plan.timeline
    homes = enum(np.searchsorted(steps.ladder_from, chosen, "right") - 1, plan.log.names.ladders)
    rows = pl.DataFrame({"ladder": homes, "step": chosen, "kind": steps.kind[chosen], "row": steps.row[chosen]})

    def of_event(name: str) -> pl.Expr:
        return pl.lit(steps.events[name]).gather(pl.when(_IS_EVENT).then(_ROW))

    def of_challenge(name: str) -> pl.Expr:
        return pl.lit(steps.games.challenges[name]).gather(pl.when(_IS_CHALLENGE).then(_ROW))

    game = pl.when(_IS_GAME).then(_ROW).when(kind=machine.EXPIRE).then(of_challenge("game"))
    rows = rows.with_columns(at=times(steps.at[chosen]), game=game.cast(pl.UInt32))
    of_games = ("seq", "result", "started_at_precision", "ended_at_precision", "forfeited_by_leaving")
    rows = lookup(replay, rows.filter(_KIND < machine.TABLE), *of_games)
    own_precision = pl.when(_KIND == machine.START).then("started_at_precision").otherwise("ended_at_precision")
    forfeits = plan.rules.value(lambda one: one.forfeits_refusals)
    return rows.with_columns(
        subject=pl.coalesce("game", of_challenge("game"), -2 - 2 * _ROW.cast(pl.Int64) - _IS_EVENT),
        seq=pl.coalesce("seq", of_event("seq"), of_challenge("seq")),
        rough=pl.coalesce(own_precision, of_event("at_precision"), of_challenge("issued_at_precision")).is_not_null(),
        refused=of_challenge("response").eq_missing("declined") & forfeits,
        by_leaving=(_KIND == machine.END) & pl.col("forfeited_by_leaving").fill_null(False),
        player=of_event("player"),
    )


def footprints(replay: Replay, steps: pl.DataFrame) -> pl.DataFrame:
    """For rows of `described`, the rungs from `low` to `high` that each reads or changes, and whether it `moves` any.

    Two steps whose footprints do not overlap give the same result in either order. Where ratings alone matter, a
    footprint is a player's number, and a step has a row for each of its players.
    """
    rules, steps = replay.plan.rules, steps.with_columns(pl.col("step").cast(pl.Int64))
    starts, ends = _KIND != machine.END, _KIND != machine.START
    seats = seats_of(replay, numbers(steps["game"].drop_nulls().unique(), np.int64))
    seated = steps.drop("player").join(seats.drop("ladder"), on="game")
    draws_matter = rules.value(lambda one: one.ranked_by != "rung" or one.on_draw != "nothing")
    matters = ends & (pl.col("result").is_in([models.FIRST_WINS, models.SECOND_WINS]) | draws_matter)
    rung = pl.when(ends).then("rung_end").otherwise("rung_start")
    is_entry, made = pl.col("cause") == "entry", ledger(replay).collect()
    issues = lookup(replay, steps.filter(kind=machine.ISSUE), "rung1_made", "rung2_made", game="subject")
    issues = issues.with_columns(game=pl.col("subject").cast(pl.UInt32))
    by_game = steps.join(made.select("game", "cause", "from_rung", "to_rung", entered="at"), on="game")
    by_event = steps.filter(_IS_EVENT).join(made.filter(pl.col("game").is_null()), on=["ladder", "at", "player"])
    enters_here = starts & pl.col("entered").eq_missing(pl.col("at"))  # and not at its challenge
    parts = [
        seated.select("step", "player", from_rung=rung, to_rung=rung, moves=matters),
        by_game.filter(pl.when(is_entry).then(enters_here).otherwise(ends)).select("step", "^.*_rung$", moves=True),
        issues.join(made.filter(is_entry), on="game").select("step", "from_rung", "to_rung", moves=True),
        issues.filter(rules.value(lambda one: one.limits_by_rung)).select(
            "step", from_rung="rung1_made", to_rung="rung2_made", moves=False
        ),
        by_event.select("step", "from_rung", "to_rung", moves=True),
        steps.filter(_IS_EVENT).select("step", "player", moves=True),  # one with no effect might have had one
        steps.filter("refused").select("step", from_rung=pl.lit(1, pl.Int32), moves=True),
    ]
    touched = pl.concat(parts, how="diagonal_relaxed").join(steps.select("step", "ladder", "subject"), on="step")
    on_rungs, needs_rungs = (rules.value(lambda one: one.ranked_by == "rung"), rules.value(lambda one: one.needs_rungs))
    # Points add up in any order.
    touched = touched.filter(
        needs_rungs | (rules.value(lambda one: one.ranked_by == "rating") & pl.col("player").is_not_null())
    )
    both = pl.col("from_rung", "to_rung").fill_null(machine.BOTTOM)
    own = pl.when(~needs_rungs).then(pl.col("player").to_physical().cast(pl.Int32))
    return touched.group_by("ladder", "step", "subject", own=own).agg(
        pl.col("moves").any(),
        low=pl.coalesce(own, pl.when(on_rungs).then(pl.min_horizontal(both)), 1).min(),
        high=pl.coalesce(own, pl.when(on_rungs).then(pl.max_horizontal(both)), machine.BOTTOM).max(),
    )


@once
def clashes(replay: Replay) -> pl.DataFrame:
    """Each part of a ladder in which the order of a group of `unordered_steps` matters, in order.

    Columns:
        ladder, first, last, whole_day: The group.
        low, high: The part, as in `footprints`.
        lasting: Whether another order could leave other standings, and not only give a game other rungs at its start.
    """
    steps = unordered_steps(replay)
    groups = steps.select("step", "first", "last", "whole_day", "refused")
    rows = footprints(replay, steps).join(groups, on="step")
    rows = rows.group_by("ladder", "first", "last", "whole_day", "subject", "own").agg(
        pl.col("moves", "refused").any(), pl.col("low").min(), pl.col("high").max()
    )
    stands_apart = (pl.col("low") > pl.col("high").cum_max().shift().over("first")).fill_null(True)
    rows = rows.sort("first", "low").with_columns(part=stands_apart.cum_sum())
    # Whether a refusal is a forfeit depends on all else, even on what moves nobody.
    movers = pl.col("subject").filter("moves").n_unique() + pl.col("refused").any()
    parts = rows.group_by("ladder", "first", "last", "whole_day", "part", maintain_order=True).agg(
        pl.col("low").min(), pl.col("high").max(), movers=movers, subjects=pl.col("subject").n_unique()
    )
    parts = parts.filter(pl.col("movers") > 0, pl.max_horizontal("movers", "subjects") > 1)
    # Under these rules, a game's rungs at its start decide what it is worth later.
    starts_matter = replay.plan.rules.value(lambda one: bool(one.defenses or one.rematch_top))
    return parts.with_columns(lasting=(pl.col("movers") > 1) | starts_matter).drop("part", "movers", "subjects")
