"""The warnings of a replay: where it had to assume something, or could not apply a rule."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from ladder_audit import text
from ladder_audit.engine.arrays import numbers
from ladder_audit.engine.kernel import machine
from ladder_audit.engine.runner import Replay
from ladder_audit.engine.ticks import DAY
from ladder_audit.engine.unsettled import goes_by_days, unknown_zone
from ladder_audit.engine.views.games import games
from ladder_audit.engine.views.league import league_games
from ladder_audit.engine.views.moves import ledger
from ladder_audit.engine.views.published import published
from ladder_audit.log.log import first_game_at
from ladder_audit.log.rulings import RULED, corrections, penalties, rulings
from ladder_audit.messages import option
from ladder_audit.rules.settings import Settings
from ladder_audit.schemas import models


def replay_warnings(replay: Replay) -> Iterator[str]:
    plan, log = replay.plan, replay.plan.log
    rules, steps = plan.rules, plan.timeline
    yield from rules.warnings
    if zone := unknown_zone(plan, goes_by_days):
        yield zone
    if log.has(models.BARE_DATES) and (zones := {one.tz for one in rules.each if one.tz} - {log.tz}):
        days = f"bare dates were read as days in {log.tz}, but the rules are in {min(zones)}, so some may be a day out"
        yield f"{days}. Load the log with " + option("tz", min(zones))
    yield from (
        spot.reason for spot in plan.blind_spots if spot.table == "games" and spot.kind in ("one_player", "gap")
    )
    if not steps.timed and rules.any(lambda s: s.has_daily_check or s.rematch_wait or s.ranked_by == "points"):
        yield "the games have no times, so rules that need them (daily checks, rematch limits, nights) were not applied"
    if not steps.timed and rules.any(lambda s: s.movement == "glicko2" and s.rating_period != "game"):
        yield "the games have no times, so each was taken as a rating period of its own"
    if rules.any(lambda s: s.mover.needs_challenger) and -1 in np.asarray(replay.given.challenging_team):
        yield "where a game names no challenger, a lower winner was moved up as if they had challenged"
    if rules.any(_goes_by_role) and _has_timeout_of_unknown_role(replay):
        yield "where a game that timed out names no challenger, on_timeout was applied, and not on_challenger_timeout"
    if (
        plan.options.as_of
        and (plan.stop_step == steps.ladder_from[:-1]).all()
        and plan.options.as_of < (first_game_at(log) or plan.options.as_of)
    ):
        yield f"nothing in the log happened by {text.iso(plan.options.as_of)}"
    elif (
        plan.options.as_of
        and rules.any(lambda s: s.penalizes_not_playing)
        and (plan.clock_end - DAY > plan.clocks[1]).any()
    ):
        yield "the log ends before the as-of time; daily checks and deadlines after its end assume that nobody played"
    ranked = plan.opening.drop_nulls("rank").filter(rules.value(lambda settings: settings.ranked_by == "rung"))
    if ranked.select((pl.col("rank") != pl.int_range(1, pl.len() + 1).over("ladder")).any()).item():
        yield "the opening ranks have gaps or ties; players were placed in rank order, then file order, from rung 1"
    overruled = steps.games.rows[numbers(steps.forfeits["game"])].filter(
        pl.col("result") != models.OPEN,
        pl.col("result").to_physical() != pl.Series(plan.outcomes[numbers(steps.forfeits["game"])]),
    )
    if overruled.height:
        ids = text.some(overruled["game_id"])
        does = "voids" if overruled.select((rules.column("on_leave") == "void").all()).item() else "forfeits"
        yield f"a player left while these games were open, which {does} them whatever their rows say: {ids}"
    if rules.any(lambda s: s.league_games) and (guessed := league_games(replay).filter("guessed")).height:
        ids = text.some(steps.games.rows["game_id"].gather(guessed["game"]))
        yield (
            f"the log does not show which side of these league games is the club's, so player1 was taken: {ids}. "
            "List the club's members, and no outsider, in a players table"
        )
    if log.has("rulings.penalty"):
        yield from _doubtful_penalties(replay)
    if plan.options.opens_between:
        opened = published(replay).filter(pl.col("action") == machine.OPEN_AT).unique("table")
        if omitted := opened["omitted"].sum():
            players = text.count(int(omitted), "player")
            removed = f" leaves out {players} whom the log has on the ladder; they were removed"
            yield "the table given by " + option("from_table") + removed


def _doubtful_penalties(replay: Replay) -> Iterator[str]:
    """The rulings whose penalty could not be carried out, or may not be meant."""
    plan, place = replay.plan, pl.format("{source_file} line {source_line}")
    for where in rulings(plan.log).drop_nulls("penalty").filter(decision="dismissed").select(place).to_series():
        yield f"{where}: this ruling is a dismissal, yet its penalty was applied. Uphold it, or delete the penalty"
    for where in plan.known(corrections(plan.log)).filter(pl.col("result").is_null()).select(place).to_series():
        yield f"{where}: a game with no winner cannot be reversed. Void it, or add a correction"
    moved = ledger(replay).filter(cause=RULED).select("at", "player").collect()
    due = penalties(plan.log).filter(pl.col("at") <= plan.options.as_of if plan.options.as_of else True)
    if plan.log.batch:  # it may be for another batch's ladder
        due = due.join(plan.timeline.events.filter(kind=RULED), on=["at", "player"], how="semi", maintain_order="left")
    for where, player in due.join(moved, on=["at", "player"], how="anti").sort("at").select(place, "player").rows():
        why = "was not on the ladder then, or was last already, or the ladder has no rungs to drop"
        yield f"{where}: this penalty moves nobody. {player} {why}"


def _goes_by_role(settings: Settings) -> bool:
    return len(set(settings.timeout_rules)) > 1


def _has_timeout_of_unknown_role(replay: Replay) -> bool:
    unknown = pl.col("challenger").is_null() & replay.plan.rules.value(_goes_by_role)
    return bool(games(replay).filter(unknown, termination="timeout").select(pl.len()).collect().item())
