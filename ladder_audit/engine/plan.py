"""The input to one replay: the log as these rules and options see it, with corrections and the cut-off applied."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
import polars as pl

from ladder_audit.engine.arrays import Array, numbers
from ladder_audit.engine.kernel.machine import COMPARE, OPEN_AT, RESUME_IF_FULL, SKIP, VOIDED
from ladder_audit.engine.options import ReplayOptions
from ladder_audit.engine.ticks import FOREVER, NEVER, microseconds
from ladder_audit.engine.timeline import due, vacations
from ladder_audit.engine.timeline.opening import opening
from ladder_audit.engine.timeline.steps import Timeline, clocks, timeline
from ladder_audit.engine.unknowns.blind_spots import BlindSpot, blind_spots
from ladder_audit.errors import LadderError
from ladder_audit.log.log import Log
from ladder_audit.log.rulings import corrections
from ladder_audit.messages import option
from ladder_audit.rules.per_ladder import LadderRules
from ladder_audit.rules.ruleset import RuleSet
from ladder_audit.schemas.models import VOID
from ladder_audit.text import iso


def no_table_to_open_from(moment: datetime, remedy: str) -> LadderError:
    return LadderError(
        option("from_table") + f": no full table of rungs or ratings was published at {iso(moment)}. {remedy}"
    )


@dataclass(frozen=True)
class Plan:
    log: Log
    rule_set: RuleSet
    options: ReplayOptions

    @cached_property
    def rules(self) -> LadderRules:
        return LadderRules(self.log, self.rule_set)

    @cached_property
    def blind_spots(self) -> list[BlindSpot]:
        return blind_spots(self.log, self.rules, self.options)

    @cached_property
    def _playing_on(self) -> tuple[int, ...]:
        return tuple(ladder for ladder, settings in enumerate(self.rules.each) if settings.on_leave == "play_on")

    @cached_property
    def _logged(self) -> Timeline:
        return timeline(self.log, self._playing_on)

    @cached_property
    def timeline(self) -> Timeline:
        """The log's steps, and those that fall due under the rules."""
        steps, rules = self._logged, self.rules
        if not steps.timed:
            return steps
        if rules.any(lambda settings: settings.over_quota == "removed" and settings.vacation_quota):
            steps = due.with_removals(steps, rules, vacations.merged(self.vacation_rows))
        if self.log.has("rulings.penalty"):
            steps = due.with_penalties(steps, self.log, self._playing_on, self.clocks[1])
        if steps.games.rows.height > steps.games.logged:
            steps = due.with_expiries(steps, self.log, rules, vacations.maybe_away(self.vacation_rows), self._horizon)
        if rules.any(lambda settings: settings.drops_idle and settings.idle_period == "month"):
            steps = due.with_month_ends(steps, self.log, rules, self.clocks[0], self._horizon)
        return steps

    @cached_property
    def clocks(self) -> tuple[Array, Array]:
        """By ladder: the ticks of its first and last game or event."""
        return clocks(self.log, self._playing_on)

    @cached_property
    def clock_end(self) -> Array:
        """By ladder: the tick up to which daily checks are run."""
        start, end = self.clocks
        return np.where(start < FOREVER, microseconds(self.options.as_of), NEVER) if self.options.as_of else end

    @cached_property
    def _horizon(self) -> Array:
        """By ladder: `clock_end`, or its last published table if that is later, since the table shows what fell due."""
        horizon, listed = self.clock_end.copy(), self._logged.listed.drop_nulls("at")
        if not self.options.as_of:
            np.maximum.at(horizon, numbers(listed["ladder"]), numbers(listed["at"], np.int64))
        return horizon

    @cached_property
    def vacation_rows(self) -> pl.DataFrame:
        return vacations.vacation_rows(
            self.log,
            self.options.as_of,
            self.clock_end if self._logged.timed else np.full(len(self.log.ladders), NEVER),
        )

    @cached_property
    def stop_step(self) -> Array:
        """By ladder: the first step that lies beyond the cut-off."""
        steps, ladders = self.timeline, np.arange(len(self.log.ladders))
        return (
            steps.steps_until(ladders, np.array(microseconds(self.options.as_of)))
            if self.options.as_of
            else steps.ladder_from[1:]
        ).astype(np.int32)

    @cached_property
    def opening(self) -> pl.DataFrame:
        return opening(self.log, self.rules, self.clocks[0])

    @cached_property
    def corrections(self) -> pl.DataFrame:
        """The corrections that apply, in the order that they were made, each with its `game`."""
        rows = self.known(corrections(self.log)).drop_nulls("result")
        return rows.remove(pl.int_range(pl.len()).is_in(list(self.options.unmade_corrections)))

    def known(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The corrections or rulings that were made by the cut-off, or all if the replay is restated."""
        if self.options.as_of and not self.options.restated:
            return rows.filter((pl.col("at") <= self.options.as_of).fill_null(True))
        return rows

    @cached_property
    def outcomes(self) -> Array:
        """Each game's result under the rules for cancelled games and for leavers, and then after corrections."""
        games, result = self.timeline.games.rows, pl.col("result")
        if "cancelled_result" in games.columns:
            counts = (self.rules.column("on_cancel") == "loss") & (result == VOID)
            result = pl.coalesce(pl.when(counts).then("cancelled_result"), result)
        outcomes = numbers(games.select(result).to_series(), np.int8).copy()
        left = numbers(self.timeline.forfeits["game"])
        voids = games.select(pl.col("ladder").gather(left)).with_columns(self.rules.column("on_leave") == "void")
        voided = (outcomes[left] == VOIDED) | voids["on_leave"].to_numpy()
        outcomes[left] = np.where(voided, VOIDED, 1 - numbers(self.timeline.forfeits["loser"]))
        latest = self.corrections.unique("game", keep="last")
        outcomes[numbers(latest["game"])] = numbers(latest["result"])
        return outcomes

    @cached_property
    def tables(self) -> pl.DataFrame:
        """Each published table, with its rounding `tolerance` and the `action` to take at it."""
        ranked_by = self.rules.value(lambda settings: settings.ranked_by)
        rank, rating = pl.col("rank"), pl.col("rating")
        digits = pl.coalesce(*(pl.when(((rating.round(n) - rating).abs() < 1e-9).all()).then(n) for n in range(6)), 6)
        tables = self.timeline.listed.group_by("table", "ladder", "at", maintain_order=True).agg(
            size=pl.len(),
            tolerance=pl.lit(0.1).pow(digits) - 1e-9,
            from_the_top=(rank == pl.int_range(1, pl.len() + 1)).fill_null(False).all(),
            all_rated=rating.is_not_null().all(),
        )
        usable = (
            pl.when(ranked_by == "rung").then("from_the_top").otherwise((ranked_by == "rating") & pl.col("all_rated"))
        )
        resumable = usable & ~pl.lit(self._outdated(tables))
        action = pl.when(resumable).then(RESUME_IF_FULL).otherwise(COMPARE) if self.options.resumes else pl.lit(SKIP)
        action = pl.when(pl.col("table").is_in(list(self.options.skipped_tables))).then(SKIP).otherwise(action)
        if self.options.opens_between:
            earliest, latest = self.options.opens_between
            candidate = pl.when(usable & pl.col("at").is_between(earliest, latest)).then("at")
            opens = (pl.col("at") == candidate.max().over("ladder")).fill_null(False)
            # Of a batch, it is enough that another batch has the table.
            if not self.log.batch and not tables.select(opens.any()).item():
                near = tables.filter(usable).drop_nulls("at").sort((pl.col("at") - latest).abs())["at"].head(3).sort()
                remedy = f"The nearest are at {', '.join(map(iso, near))}." if len(near) else "Add a standings table."
                raise no_table_to_open_from(latest, remedy)
            action = pl.when(opens).then(OPEN_AT).otherwise(action)
        return tables.with_columns(action=action.cast(pl.Int8))

    def _outdated(self, tables: pl.DataFrame) -> pl.Series:
        """Whether each was published between a game and its correction, which resuming from it would undo.

        A first table is still needed if nothing else says how its ladder opened.
        """
        made = self.corrections.drop_nulls("at")
        if made.is_empty():
            return pl.repeat(False, tables.height, eager=True)
        games = self.log.scan("games").select("ladder", ended=pl.coalesce("ended_at", "started_at"))
        spans = games.select(pl.all().gather(made["game"])).collect().with_columns(corrected=made["at"])
        between = tables.join(spans, on="ladder").filter(pl.col("at").is_between("ended", "corrected", "left"))
        has_opening = pl.col("ladder").is_in(self.opening.filter("enters")["ladder"].implode()) | self.options.complete
        needed = pl.col("ladder").is_first_distinct() & ~has_opening
        return tables.select(pl.col("table").is_in(between["table"].implode()) & ~needed).to_series()
