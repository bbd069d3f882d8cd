"""`reconcile`: find where a replay and the published standings diverge, and why."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, overload

import polars as pl

from ladder_audit import text
from ladder_audit.engine.history import History
from ladder_audit.engine.setup import when
from ladder_audit.errors import LadderError
from ladder_audit.investigate.result import Result
from ladder_audit.investigate.sources import Source, history_of, require_standings
from ladder_audit.log.log import Log
from ladder_audit.reasons import join_reasons
from ladder_audit.reconciling.budget import THOROUGH
from ladder_audit.reconciling.compare_tables import compare_tables
from ladder_audit.reconciling.divergences import Divergence
from ladder_audit.reconciling.game_ratings import compare_games, wrong_change
from ladder_audit.reconciling.records import RECORD_DOUBT, record_differences
from ladder_audit.reconciling.tables import published_score
from ladder_audit.reconciling.wording import (
    alternatives,
    difference,
    game_ids,
    player_name,
    published_in_words,
    table_title,
)
from ladder_audit.rules.reading import Rules
from ladder_audit.schemas.models import TIME

_NAMES = pl.List(pl.String)
_CAUSES = {
    "parting": pl.Int64(),
    "ladder": pl.String(),
    "at": TIME,
    "kind": pl.String(),
    "games": _NAMES,
    "players": _NAMES,
    "message": pl.String(),
    "doubt": pl.String(),
}
_GAMES = (
    *("ladder", "game_id", "player1", "player2", "source_file", "source_line"),
    *("change1", "change2", "replayed1", "replayed2", "differs"),
)
_MOST_OPENINGS = 20


@dataclass(frozen=True, eq=False, repr=False)
class Reconciliation(Result):
    """Made by `reconcile`. In every frame, `at` is blank for final standings that were given with no time."""

    snapshots: int
    """How many published tables were compared."""
    matching: int
    """How many of them the replay gives, having resumed after each earlier divergence."""
    causes: pl.DataFrame
    """What could have caused each divergence: earliest first, and then likeliest. Wrong records come next,
    and then each game whose published change of rating is not the rules'.

    Columns:
        parting: The divergence's number, from 1. Rows with the same number are about the same fault.
        ladder, at: The first table that shows it.
        kind: The kind of cause, such as `not_applied` or `admin_move`.
        games, players: Those at fault.
        message: The difference and the cause, in words.
        doubt: Why the log does not prove the table wrong. Blank if it does.
    """
    tables: pl.DataFrame
    """One row for each published table.

    Columns:
        ladder, at: Which table.
        rows, differing: How many rows it has, and how many of them the replay does not give.
        matches: Whether the replay gives them all.
    """
    rows: pl.DataFrame
    """One row for each player in each published table, and one more for each figure of their record that differs.

    Columns:
        ladder, at, player: Which table, and who.
        measure: `rung`, `rating` or `points`; or `rank`, where a table of ratings or points gives only that. For
            a record, `wins`, `losses` or `draws`.
        published, replayed: Floats in that measure. `replayed` is blank for a player who is not on the replayed ladder.
        differs: Whether the replay does not give the row.
        published_rank, replayed_rank: The player's place in each.
        source_file, source_line: The row in the log.
    """
    cautions: list[str]
    """What was not compared, or not tried."""
    history: History
    games: pl.DataFrame
    """One row for each game whose published ratings were compared. Each is judged from its own ratings before.

    Columns:
        ladder, game_id, player1, player2, source_file, source_line: Which game.
        change1, change2, replayed1, replayed2: Each player's change of rating, as published and by the rules.
        differs: Whether the rules do not give the published changes.
    """

    @property
    def matches(self) -> bool:
        return self.matching == self.snapshots and not self.games["differs"].any()

    @property
    def summary(self) -> str:
        right = self.games.filter(differs=False).height
        said = f"The replay gives {published_in_words(self.matching, self.snapshots, right, self.games.height)}."
        if self.matches:
            return said
        said += f" The two part at {text.count(self.causes['parting'].n_unique(), 'point')}."
        if (self.matching + right) * 2 < self.snapshots + self.games.height - 2:
            said += " Most differ, so the rule set may not fit, and a cause may fit by chance: try `infer`."
        return said

    _presenter = "reconcile"

    def to_dict(self) -> dict[str, Any]:
        causes = self.causes.select("kind", "games", "message").to_dicts()
        marked = {"incomplete": True} if self.history.incomplete else {}
        games = {"games": self.games.height, "games_matching": self.games.filter(differs=False).height}
        tables = {"snapshots": self.snapshots, "matching": self.matching}
        return tables | (games if self.games.height else {}) | {"causes": causes} | marked


@overload
def reconcile(source: Source, *, ladder: str | None = None) -> Reconciliation: ...
@overload
def reconcile(source: Log, rules: Rules, *, ladder: str | None = None) -> Reconciliation: ...
def reconcile(source: Source | Log, rules: Rules | None = None, *, ladder: str | None = None) -> Reconciliation:
    """Compare a replay with the log's published standings and ratings, and test what could have caused each difference.

    Args:
        source: What `audit` or `replay` returned; or a log, with `rules`.
        rules: For a log, the rule set to replay it under.
        ladder: Only this ladder.

    Returns:
        A `Reconciliation`: which tables and `games` match, the rows that differ, and the `causes` that would give them.

    Example:
        >>> result = la.reconcile(la.sample("squadleader"), "squadleader")
        >>> result.matching, result.snapshots
        (29, 30)
        >>> result.causes.select("kind", "players").row(0)
        ('admin_move', ['northcrane'])
    """
    history = history_of(source, rules)
    require_standings(history.log)
    found, wanted = compare_tables(history, THOROUGH), set(history.log.names.ladder_numbers(ladder))
    is_wanted = pl.col("ladder").to_physical().is_in(wanted)
    games, not_compared = compare_games(history)
    games = games.filter(is_wanted)
    left_out = [*(found.left_out if history.log.has("standings.player") else ()), *not_compared]
    if games.is_empty() and not any(table.ladder in wanted for table in found.replayed):
        why = join_reasons(left_out) or "no finished game has published ratings"
        raise LadderError(f"there is no published table to compare: {why}.")
    rows = _rows(history, found.rows().filter(is_wanted))
    records = found.records.filter(is_wanted)
    records = records.with_columns(differs=True, published_rank="rank", replayed_rank=None).select(rows.columns)
    rows = pl.concat([rows, records.cast(rows.schema)]).sort(pl.col("table"), maintain_order=True)
    player = pl.col("player")
    tables = rows.group_by("table", "ladder", "at", maintain_order=True).agg(
        rows=player.n_unique().cast(pl.Int64),
        differing=player.filter("differs").n_unique().cast(pl.Int64),
        matches=~pl.col("differs").any(),
    )
    divergences = [one for one in found.divergences if one.table.ladder in wanted]
    divergences.sort(key=lambda one: (one.table.at is None, one.table.tick, one.table.step))
    explained = [row for number, one in enumerate(divergences, 1) for row in _causes(history, number, one)]
    wrong = [(table, own) for table, own in found.wrong_records() if table.ladder in wanted]
    for number, (table, own) in enumerate(wrong, len(divergences) + 1):
        message = _capitalized(f"{table_title(history, table)} has {record_differences(own)}.")
        ladder_name, players = history.log.ladders[table.ladder], own["player"].unique(maintain_order=True).to_list()
        explained.append((number, ladder_name, table.at, "wrong_record", [], players, message, RECORD_DOUBT))
    for number, game in enumerate(games.filter("differs").iter_rows(named=True), len(divergences) + len(wrong) + 1):
        who = ([game["game_id"]], [game["player1"], game["player2"]])
        explained.append((number, game["ladder"], game["end"], "wrong_change", *who, wrong_change(game), None))
    causes, matching = pl.DataFrame(explained, _CAUSES, orient="row"), int(tables["matches"].sum())
    cautions = list(map(str, left_out))
    if cut_short := text.some(number for number, one in enumerate(divergences, 1) if one.cut_short):
        cautions.append(f"only the likeliest causes were tried, so others may fit too, at parting {cut_short}")
    for table in [table for table in found.openings if table.ladder in wanted][:_MOST_OPENINGS]:
        cautions.append(f"the replay opens from {table_title(history, table)}, so that one matches by definition")
    frames = (causes, tables.drop("table"), rows.drop("table"))
    games = games.select(_GAMES).with_columns(pl.col(pl.Enum, pl.Categorical).cast(pl.String))
    return Reconciliation(tables.height, matching, *frames, cautions, history, games)


def _rows(history: History, compared: pl.DataFrame) -> pl.DataFrame:
    ranked_by, score = history.settings.value(lambda settings: settings.ranked_by), published_score(history.settings)
    scored = score.is_not_null()
    return compared.select(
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


def _causes(history: History, number: int, divergence: Divergence) -> Iterator[tuple[object, ...]]:
    table, later = divergence.table, divergence.later_tables
    ladder, doubt = history.log.ladders[table.ladder], divergence.doubt and divergence.doubt.reason
    where = f"On {ladder}, " if len(history.log.ladders) > 1 else ""
    for place, cause in enumerate(divergence.causes):
        message = where + _message(history, divergence, place)
        if later and not place:
            dates = text.some(when(history, one.at) if one.at else "the final one" for one in later)
            message += f" That also accounts for {text.count(len(later), 'later table')}: {dates}."
        games, players = game_ids(history, cause), [player_name(history, player) for player in cause.players]
        yield number, ladder, table.at, cause.kind, games, players, _capitalized(message), doubt


def _message(history: History, divergence: Divergence, place: int) -> str:
    """One of a divergence's causes, worded to be read after those before it."""
    cause, opening = divergence.causes[place], difference(history, divergence)
    if not cause.gives_the_table:
        return f"{opening}. {_capitalized(cause.words)}."
    if place:
        follows = "follows only if, as well," if divergence.together else "would also follow if"
        return f"{table_title(history, divergence.table)} {follows} {cause.words}."
    said = f"{opening}. The replay gives it if {cause.words}"
    if divergence.together:
        return f"{said}, and also {' and '.join(other.words for other in divergence.causes[1:])}."
    return f"{said}; {alternatives(divergence)}." if divergence.alternatives else f"{said}."


def _capitalized(words: str) -> str:
    """`str.capitalize` would lower the names in them."""
    return words[0].upper() + words[1:]
