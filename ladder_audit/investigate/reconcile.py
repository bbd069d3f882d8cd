"""`reconcile`: where a replay and the published standings part, and why."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, overload

import polars as pl

from ladder_audit import text
from ladder_audit.engine.history import History
from ladder_audit.errors import LadderError
from ladder_audit.investigate.result import Result
from ladder_audit.investigate.sources import Source, history_of, require_standings
from ladder_audit.log.log import Log
from ladder_audit.reasons import told
from ladder_audit.reconciling.comparison import Comparison, comparison, left_out
from ladder_audit.reconciling.divergences import Parting, difference, name_of, rivals, title_of, when
from ladder_audit.rules.reading import Rules
from ladder_audit.schemas.models import TIME

_NAMES = pl.List(pl.String)
_CAUSES = pl.Schema(
    {
        "parting": pl.Int64(),
        "ladder": pl.String(),
        "at": TIME,
        "kind": pl.String(),
        "games": _NAMES,
        "players": _NAMES,
        "message": pl.String(),
        "doubt": pl.String(),
    }
)
_MOST_SHOWN = 20


@dataclass(frozen=True, eq=False, repr=False)
class Reconciliation(Result):
    """Made by `reconcile`. In every frame, `at` is blank for final standings that were given with no time."""

    snapshots: int
    """How many published tables were compared."""
    matching: int
    """How many of them the replay gives, having resumed after each earlier parting."""
    causes: pl.DataFrame
    """Earliest first and then likeliest: parting (from 1), ladder, at, kind, games, players, message, doubt.

    Rows with the same `parting` are about the same fault. `doubt` says why the log does not prove the table wrong.
    """
    tables: pl.DataFrame
    """One row per table: ladder, at, rows, differing, matches."""
    rows: pl.DataFrame
    """One row per table and player: ladder, at, player, measure, published, replayed, differs, published_rank,
    replayed_rank, source_file, source_line.

    `measure` is rung, rating or points, or rank where a table of ratings or points gives only that. `published` and
    `replayed` are floats in that measure; `replayed` is blank for a player who is not on the replayed ladder.
    """
    cautions: list[str]
    """What was not compared, or not tried."""
    history: History

    @property
    def matches(self) -> bool:
        return self.matching == self.snapshots

    @property
    def summary(self) -> str:
        said = f"The replay gives {self.matching:,} of {text.count(self.snapshots, 'published table')}."
        if self.matches:
            return said
        poor = " Most differ, so the rule set may not fit, and a cause may fit by chance: try `infer`."
        poor *= self.matching * 2 < self.snapshots - 2
        return f"{said} The two part at {text.count(self.causes['parting'].n_unique(), 'point')}.{poor}"

    _presenter = "reconcile"

    def to_dict(self) -> dict[str, Any]:
        causes = self.causes.select("kind", "games", "message").to_dicts()
        marked = {"incomplete": True} if self.history.incomplete else {}
        return {"snapshots": self.snapshots, "matching": self.matching, "causes": causes} | marked


@overload
def reconcile(source: Source, *, ladder: str | None = None) -> Reconciliation: ...
@overload
def reconcile(source: Log, rules: Rules, *, ladder: str | None = None) -> Reconciliation: ...
def reconcile(source: Source | Log, rules: Rules | None = None, *, ladder: str | None = None) -> Reconciliation:
    """Compare a replay with the log's published standings, and test what could have caused each difference.

    Args:
        source: What `audit` or `replay` returned; or a log, with `rules`.
        rules: For a log, the rule set to replay it under.
        ladder: Only this ladder.
    """
    history = history_of(source, rules)
    require_standings(history.log)
    found, wanted = comparison(history), set(history.log.names.ladder_numbers(ladder))
    rows = _rows(found).filter(pl.col("ladder").is_in([history.log.ladders[number] for number in wanted]))
    if rows.is_empty():
        raise LadderError(f"there is no published table to compare: {told(left_out(found))}.")
    tables = rows.group_by("table", "ladder", "at", maintain_order=True).agg(
        rows=pl.len().cast(pl.Int64), differing=pl.col("differs").sum().cast(pl.Int64), matches=~pl.col("differs").any()
    )
    partings = [parting for parting in found.partings if parting.table.ladder in wanted]
    partings.sort(key=lambda parting: (parting.table.at is None, parting.table.tick, parting.table.step))
    causes = [row for number, parting in enumerate(partings, 1) for row in _causes(history, number, parting)]
    openings = [
        f"the replay opens from {title_of(history._replay.plan, table)}, so that one matches by definition"
        for table in found.openings
        if table.ladder in wanted
    ]
    hurried = [str(number) for number, parting in enumerate(partings, 1) if parting.cut_short]
    limits = [f"only the likeliest causes were tried, so others may fit too, at parting {text.some(hurried)}"]
    return Reconciliation(
        tables.height,
        int(tables["matches"].sum()),
        pl.DataFrame(causes, _CAUSES, orient="row"),
        tables.drop("table"),
        rows.drop("table"),
        [*map(str, left_out(found)), *limits * bool(hurried), *openings[:_MOST_SHOWN]],
        history,
    )


def _rows(found: Comparison) -> pl.DataFrame:
    ranked_by = found.history.settings.value(lambda settings: settings.ranked_by)
    score = pl.when(ranked_by == "rating").then("rating").when(ranked_by == "points").then("points")
    scored = score.is_not_null()
    return found.rows.select(
        "table",
        pl.col("ladder").cast(pl.String),
        "at",
        pl.col("player").cast(pl.String),
        measure=pl.when(scored | (ranked_by == "rung")).then(ranked_by).otherwise(pl.lit("rank")),
        published=pl.coalesce(score, "rank").cast(pl.Float64),
        replayed=pl.when(scored).then("replayed_score").otherwise("replayed_rank").cast(pl.Float64),
        differs="differs",
        published_rank="rank",
        replayed_rank="replayed_rank",
        source_file=pl.col("source_file").cast(pl.String),
        source_line=pl.col("source_line").cast(pl.Int64),
    )


def _causes(history: History, number: int, parting: Parting) -> Iterator[tuple[object, ...]]:
    plan, table = history._replay.plan, parting.table
    ladder, ids = history.log.ladders[table.ladder], plan.timeline.fixtures.games["game_id"]
    where = f"On {ladder}, " * (len(history.log.ladders) > 1)
    dates = text.some(when(plan, one.at) if one.at else "the final one" for one in parting.also)
    later = f" That also accounts for {text.count(len(parting.also), 'later table')}: {dates}." * bool(parting.also)
    for place, cause in enumerate(parting.causes):
        opening = f"{where}{difference(plan, parting)}."
        if not (cause.games or cause.players):
            said = f"{opening} {cause.words[0].upper()}{cause.words[1:]}."
        elif parting.together and place:
            said = f"{where}{title_of(plan, table)} follows only if, as well, {cause.words}."
        elif parting.together:
            others = " and ".join(other.words for other in parting.causes if other is not cause)
            said = f"{opening} The replay gives it if {cause.words}, and also {others}."
        elif place:
            said = f"{where}{title_of(plan, table)} would also follow if {cause.words}."
        else:
            said = f"{opening} The replay gives it if {cause.words}{f'; {rivals(parting)}' * bool(parting.rivals)}."
        yield (
            *(number, ladder, table.at, cause.kind),
            [ids[game] for game in cause.games],
            [name_of(plan, player) for player in cause.players],
            said[0].upper() + said[1:] + later * (not place),
            parting.doubt,
        )
