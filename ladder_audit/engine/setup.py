"""A log together with its rules, before any replay: the part of a `History` that costs nothing to make."""

from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

import polars as pl

from ladder_audit.engine.options import ReplayOptions
from ladder_audit.engine.plan import Plan
from ladder_audit.engine.timeline.challenges import is_timed
from ladder_audit.engine.unknowns.blind_spots import BlindSpot, Players, Time, reason_for
from ladder_audit.errors import unknown
from ladder_audit.log.log import Log
from ladder_audit.log.rulings import rulings
from ladder_audit.rules.per_ladder import LadderRules
from ladder_audit.rules.ruleset import RuleSet
from ladder_audit.schemas import models


class Setup:
    """A log, a rule set and the options to replay with."""

    log: Log
    rules: RuleSet
    as_of: datetime | None
    options: ReplayOptions
    """The choices that it was replayed with, such as `options.complete`."""
    settings: LadderRules
    """The settings of each ladder, which the log's `ladders` table may change."""

    def __init__(self, plan: Plan) -> None:
        self.log, self.rules, self.settings = plan.log, plan.rule_set, plan.rules
        self.options, self.as_of = plan.options, plan.options.as_of
        self._plan = plan

    @property
    def assumptions(self) -> list[str]:
        """The assumed readings that this result rests on."""
        return self.settings.assumptions

    @property
    def incomplete(self) -> bool:
        """Whether bad rows were skipped."""
        return self.log.incomplete

    @property
    def timed(self) -> bool:
        """Whether the games have times. If not, a tick counts steps."""
        return is_timed(self.log)

    @property
    def rulings(self) -> pl.DataFrame:
        """The rulings that had been made by the cut-off, in order.

        Columns:
            Those of the log's `rulings` table. A bare date in `at` has become the end of that day.
        """
        return self._plan.known(rulings(self.log))

    @property
    def blind_spots(self) -> list[BlindSpot]:
        """Where the log may lack rows: each `table`, with the time `since` and `until`, and the `reason`."""
        return self._plan.blind_spots

    def missing_rows(self, table: str, *, since: Time = None, until: Time = None, player: Players = ()) -> pl.Expr:
        """Why the log may lack rows of a table between two times, or at any time. Blank where it covers them.

        A time is a column or an expression. `player` names a column, or several, to ask only about rows with them all.
        """
        if table not in models.MODELS:
            raise unknown("table", table, models.MODELS)
        return reason_for(self.blind_spots, table, since=since, until=until, player=player)

    def setting(self, name: str) -> pl.Expr:
        """A rule setting for each row of a frame with a `ladder` column, since ladders may differ."""
        return self.settings.column(name)

    def local(self, moment: pl.Expr) -> pl.Expr:
        """A time as the wall clock showed it in the zone of each row's ladder."""
        return self.settings.local(moment)


def zone_of(setup: Setup) -> str:
    """The zone in which times are shown and typed."""
    return setup.rules.settings.tz or setup.log.tz


def when(setup: Setup, moment: datetime, *, exact: bool = False) -> str:
    """A time on the ladder's own clock. Unless `exact`, the first or last instant of a day is just its date."""
    local = moment.astimezone(ZoneInfo(zone_of(setup)))
    if local.time() in (time.min, time.max) and not exact:
        return f"{local:%Y-%m-%d}"
    return f"{local:%Y-%m-%d %H:%M} {'UTC' if local.utcoffset() == UTC.utcoffset(None) else local.tzname()}"


def day_of(setup: Setup, moment: datetime) -> str:
    """The date of a time on the ladder's own clock."""
    return when(setup, moment).partition(" ")[0]
