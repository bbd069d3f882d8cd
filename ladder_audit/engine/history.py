"""The result of a replay."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from ladder_audit import text
from ladder_audit.engine.arrays import Array, times
from ladder_audit.engine.kernel.machine import FOREVER, NEVER
from ladder_audit.engine.plan import Plan, microseconds
from ladder_audit.engine.runner import run
from ladder_audit.engine.timeline.ladders import memberships
from ladder_audit.engine.views import doubts, frames
from ladder_audit.engine.views.replay_warnings import cautions
from ladder_audit.engine.views.standings import standings
from ladder_audit.engine.views.trajectories import SCHEMA, trajectory
from ladder_audit.errors import LadderError, unknown
from ladder_audit.log.log import Log
from ladder_audit.log.recognize.times import Moment, instant
from ladder_audit.rules.ruleset import RuleSet, setting_dtype
from ladder_audit.rules.settings import Settings
from ladder_audit.schemas import models

_REPLAYED = ("counts", "rung1_start", "rung2_start", "rung1_end", "rung2_end", "ladder_size", "start_step")


class History:
    """A log replayed under a rule set. Made by `replay`. Every view of it derives from one ledger of moves."""

    log: Log
    rules: RuleSet
    as_of: datetime | None

    def __init__(self, plan: Plan, *, replayed: bool = True) -> None:
        self._plan = plan
        if replayed:
            self._run = run(plan)
        self._memo: dict[object, Any] = {}
        self.log, self.rules, self.as_of = plan.log, plan.rule_set, plan.as_of

    @property
    def assumptions(self) -> list[str]:
        """The assumed readings that this result rests on."""
        return self._plan.rules.assumptions

    @property
    def incomplete(self) -> bool:
        return self.log.incomplete

    @cached_property
    def warnings(self) -> list[str]:
        return [text.printable(warning) for warning in cautions(self)]

    @property
    def until(self) -> datetime | None:
        """`as_of`, or else the log's last game or event. None if it has no times."""
        last = self._plan.clock_end.max()
        return self.as_of or (times(np.array([last]))[0] if self._plan.timeline.timed and last > NEVER else None)

    def standings(self, at: Moment | None = None, *, ladder: str | None = None) -> pl.DataFrame:
        """The table at an instant, best first; by default, at the end. A bare date is the end of that day."""
        ladders = self._ladders(ladder)
        if at is None:
            return standings(self, ladders, FOREVER)
        moment = cut_off(self.log, self.rules, at)
        if self.as_of and moment > self.as_of:
            raise LadderError(f"this history was replayed as of {text.iso(self.as_of)}. Replay it again for {at}.")
        clock_stopped = (self._plan.clock_end[ladders] < microseconds(moment)).any()
        if clock_stopped and self._plan.rules.any(
            lambda settings: settings.has_daily_check or settings.over_quota == "removed"
        ):
            return History(replace(self._plan, as_of=moment, restated=True)).standings(ladder=ladder)
        return standings(self, ladders, microseconds(moment))

    def trajectory(self, players: str | Sequence[str], *, ladder: str | None = None) -> pl.DataFrame:
        """Each change of the players' rung, or rating, with its cause and the player `by` whose move it came."""
        return self._trajectory(players, ladder).drop("tick")

    def _trajectory(self, players: str | Sequence[str], ladder: str | None) -> pl.DataFrame:
        names = list(dict.fromkeys(map(self.log.player, [players] if isinstance(players, str) else players)))
        ladders = self._ladders(ladder)
        if len(ladders) > 1:
            ladders = (
                memberships(self.log)
                .filter(pl.col("player").is_in(names))["ladder"]
                .to_physical()
                .unique()
                .sort()
                .to_numpy()
            )
        return pl.concat([pl.DataFrame(schema=SCHEMA), *(trajectory(self, int(one), names) for one in ladders)])

    @cached_property
    def moves(self) -> pl.DataFrame:
        """The ledger: one row per direct move, in order. A blank rung is off the ladder."""
        return frames.attach(self, frames.moves(self), "game_id").drop("game", "tick")

    @cached_property
    def games(self) -> pl.DataFrame:
        """The games as replayed, in order of starting: with corrections and forfeits, and each side's rungs."""
        own = [name for name in self.log.games.columns if name not in (*_REPLAYED, "started_at", "ended_at", "result")]
        own += [name for name in ("termination",) if name not in own]
        kept = self._plan.timeline.fixtures.games.lazy().select(
            name for name in own if name not in models.fields("games")
        )
        replayed = frames.all_games(self).select(
            *(name for name in own if name in models.fields("games")),
            "started_at",
            "result",
            "started",
            *_REPLAYED,
            ended_at="end",
        )
        first = ["ladder", "game_id", "started_at", "ended_at", "player1", "player2", "result"]
        found = pl.concat([replayed, kept], how="horizontal").filter("started").drop("started").sort("start_step")
        return found.select(*first, pl.exclude(first)).collect()

    @cached_property
    def rating_changes(self) -> pl.DataFrame:
        """Each change of rating, in order. Under `point_exchange` it is the sum of `base`, `bonus` and `newcomer`."""
        return frames.rating_changes(self).select(
            *("ladder", "at", "player", "before", "after"),
            (pl.col("after") - pl.col("before")).alias("change"),
            *("base", "bonus", "newcomer", "cause"),
            frames.of_game(self, "game_id"),
        )

    def setting(self, name: str) -> pl.Expr:
        """A rule setting for each row of a frame with a `ladder` column, since ladders may differ."""
        if name not in Settings.model_fields:
            raise unknown("setting", name, Settings.model_fields)
        return self._plan.rules.value(lambda settings: getattr(settings, name), setting_dtype(name)).alias(name)

    def local(self, moment: pl.Expr) -> pl.Expr:
        """A time as the wall clock showed it in the zone of each row's ladder."""
        return self._plan.rules.in_zone(lambda zone: moment.dt.convert_time_zone(zone).dt.replace_time_zone(None))

    def doubt(self, step: pl.Expr | str = "start_step") -> pl.Expr:
        """Why the rungs or ratings at a step of the replay are not proved by the log. Blank where they are."""
        spans = doubts.spans(self)
        step = pl.col(step) if isinstance(step, str) else step
        reason = pl.lit(spans["reason"]).gather(pl.lit(spans["step"]).search_sorted(step.cast(pl.Int32), "right") - 1)
        what = self._plan.rules.value(
            lambda s: {"rung": "rungs", "rating": "ratings", "points": "standings"}[s.ranked_by]
        )
        return pl.format("the {} are not known: {}", what, reason)

    def _ladders(self, ladder: str | None) -> Array:
        names = self.log.ladders
        if ladder is None:
            return np.arange(len(names))
        found = [number for number, name in enumerate(names) if name.casefold() == str(ladder).strip().casefold()]
        if not found:
            raise unknown("ladder", ladder, names)
        return np.array(found)

    def __repr__(self) -> str:
        until = f" as of {text.iso(self.until)}" if self.until else ""
        return f"<History under {self.rules.name}{until}: {text.count(len(self._run.ledger.rows.at), 'move')}>"


def cut_off(log: Log, rules: RuleSet, moment: Moment, *, end_of_day: bool = True) -> datetime:
    if not (log.has("games.started_at") or log.has("games.ended_at")):
        raise LadderError(f"the games have no times, so nothing can be said as of {moment}. Add a date column.")
    return instant(moment, rules.settings.tz or log.tz, end_of_day=end_of_day)
