"""The points at which a replay and the published tables part, and how they are put in words."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, time
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from ladder_audit import text
from ladder_audit.engine.plan import Plan
from ladder_audit.reconciling.tables import Reading, Table

# Among causes that fit equally, the likelier comes first.
KINDS = (
    *("not_applied", "reversed", "counted", "applied_twice", "out_of_order", "wrong_result"),
    *("unknown_opening", "admin_move", "unexplained", "table_error"),
)
_MOST_CAUSES = 12


class Cause(NamedTuple):
    kind: str
    words: str
    games: tuple[int, ...] = ()
    players: tuple[int, ...] = ()


@dataclass
class Parting:
    """One fault: the first table that shows it, and any after it that differ for the same reason."""

    table: Table
    reading: Reading
    causes: list[Cause]
    together: bool = False  # the causes are all needed, and are not alternatives
    doubt: str | None = None  # why the log does not prove that the table is wrong
    cut_short: bool = False  # only the likeliest causes were tried
    also: list[Table] = field(default_factory=list)
    rivals: int = 0  # how many causes besides the first fit too, listed or not

    def offer(self, causes: list[Cause]) -> None:
        """Keep the likeliest, and always one of each kind, so that a rarer kind of fault is not hidden by the cut."""
        kinds = [cause.kind for cause in causes]
        self.causes = [
            cause for place, cause in enumerate(causes) if place < _MOST_CAUSES or kinds.index(cause.kind) == place
        ]
        self.rivals = 0 if self.together else len(causes) - 1


@dataclass
class Verdicts:
    """Each table's reading. One that the replay opens from is its own reading, since nothing precedes it."""

    readings: dict[Table, Reading] = field(default_factory=dict)
    partings: list[Parting] = field(default_factory=list)
    openings: list[Table] = field(default_factory=list)


def as_published(table: Table) -> Reading:
    rows = len(table.players)
    return Reading(table.ranks, table.scores, np.zeros(rows, bool), np.zeros(rows), 0)


def figure(value: float, digits: int = 1) -> str:
    """A rating or a score, with no needless zeros."""
    return f"{round(value, digits) + 0.0:.{digits}f}".rstrip("0").rstrip(".")


def when(plan: Plan, moment: datetime, *, exact: bool = False) -> str:
    """A time on the ladder's own clock. Unless `exact`, the first or last instant of a day is just its date."""
    local = moment.astimezone(ZoneInfo(plan.rule_set.settings.tz or plan.log.tz))
    if local.time() in (time.min, time.max) and not exact:
        return f"{local:%Y-%m-%d}"
    return f"{local:%Y-%m-%d %H:%M} {'UTC' if local.utcoffset() == UTC.utcoffset(None) else local.tzname()}"


def name_of(plan: Plan, player: int) -> str:
    return str(plan.log.names.players.categories[int(player)])


def title_of(plan: Plan, table: Table) -> str:
    return f"the table of {when(plan, table.at)}" if table.at else "the final table"


def game_words(plan: Plan, game: int) -> str:
    """`game 7 (ada beat bo)`."""
    games, outcome = plan.timeline.fixtures.games, int(plan.outcomes[game])
    verb = ("beat", "lost to", "drew with", "against", "against")[outcome]
    return f"game {games['game_id'][game]} ({games['player1'][game]} {verb} {games['player2'][game]})"


def worst_first(reading: Reading) -> list[int]:
    rows: list[int] = np.argsort(-reading.gaps, kind="stable")[: np.count_nonzero(reading.differs)].tolist()
    return rows


def rivals(parting: Parting) -> str:
    """So that the likeliest cause is not taken for a proved one."""
    return f"{text.count(parting.rivals, 'other cause')} would give it too" if parting.rivals else ""


def difference(plan: Plan, parting: Parting) -> str:
    """`the table of 2024-03-09 has ada on rung 2 (replay: 4)`, for the rows that are furthest out."""
    table, reading, rows = parting.table, parting.reading, worst_first(parting.reading)
    measure = plan.rules.each[table.ladder].ranked_by
    said = []
    for row in rows[:3]:
        published, replayed = table.scores[row], reading.scores[row]
        if np.isnan(published) or abs(published - replayed) < 1e-9:
            place = "on rung" if measure == "rung" else "in place"
            figures = f"{place} {table.ranks[row]} (replay: {reading.ranks[row] or 'not on the ladder'})"
        else:
            digits = 1 if abs(published - replayed) >= 0.2 else 6
            figures = f"on {figure(published, digits)} (replay: {figure(replayed, digits)})"
        said.append(f"{name_of(plan, table.players[row])} {figures}")
    more = f" and {text.count(len(rows) - 3, 'more difference')}" * (len(rows) > 3)
    return f"{title_of(plan, table)} has {', '.join(said)}{more}"
