"""Decide which figures are final ones: those that apps export as a players table, and standings with no time."""

import polars as pl

from ladder_audit.log.problems import PART, ROW, SOURCE, Problems
from ladder_audit.schemas import models
from ladder_audit.schemas.models import Tables

_FIGURES = ("rank", "rating", "wins", "losses", "draws", "games")
_WARNING = (
    "these records equal the log's own, so the table's figures are taken as published at the end, not as opening ones"
)


def with_final_totals_as_published(tables: Tables, problems: Problems) -> Tables:
    """Where most records in a players table are just those of the log's games, move its figures to `standings`."""
    players = tables.get("players", pl.DataFrame())
    given = list({"wins", "losses"} & set(players.columns)) or ["games"]
    if not set(given) <= set(players.columns) or "seats" in tables:
        return tables
    own = _tallies(tables["games"])
    site_wide = own.group_by("player").agg(pl.exclude("ladder").sum())
    keys = ["ladder", "player"]
    rows = players.join(pl.concat([own, site_wide], how="diagonal"), on=keys, nulls_equal=True)
    equal = pl.all_horizontal(pl.col(name) == pl.col(f"logged_{name}") for name in given).fill_null(False)
    parts = rows.group_by(PART).agg(final=(equal.mean() > 0.5) & (equal.sum() > 1)).filter("final")[PART]
    if parts.is_empty():
        return tables
    is_final, figures = pl.col(PART).is_in(parts.implode()), [name for name in _FIGURES if name in players.columns]
    problems.warn_about(players.filter(is_final), _WARNING)
    earlier = tables.get("standings", players.select(ROW).clear())
    published = players.filter(is_final).select(*keys, "^player_as_written$", *figures, *SOURCE, PART)
    published = published.with_row_index(ROW, offset=earlier.height).drop("games", strict=False)
    return tables | {
        "players": players.with_columns(pl.when(~is_final).then(pl.col(figures))),
        "standings": pl.concat([earlier, published], how="diagonal_relaxed"),
    }


def _tallies(games: pl.DataFrame) -> pl.DataFrame:
    played = games.filter(~pl.col("result").is_in([models.OPEN, models.VOID])).unique(["ladder", "game_id"])
    outcomes = (models.FIRST_WINS, models.SECOND_WINS)
    seats = pl.concat(
        played.select(
            "ladder",
            player=seat,
            wins=pl.col("result") == outcomes[side],
            losses=pl.col("result") == outcomes[1 - side],
        )
        for seat, side in zip(models.SEATS, (0, 1, 0, 1), strict=True)
        if seat in games.columns
    )
    totals = pl.col("wins", "losses").sum().name.prefix("logged_")
    return seats.drop_nulls("player").group_by("ladder", "player").agg(totals, logged_games=pl.len())


def date_final_standings(tables: Tables, stored_parts: list[int]) -> Tables:
    """Stored standings with no time were the final ones. Once later games arrive, they belong to the old end."""
    if not stored_parts or "standings" not in tables:
        return tables
    stored, standings = pl.col(PART).is_in(stored_parts), tables["standings"]
    time = pl.max_horizontal("started_at", "ended_at")
    then, now = tables["games"].select(then=time.filter(stored).max(), now=time.max()).row(0)
    if then is None or then == now:
        return tables
    given = pl.col("at") if "at" in standings.columns else pl.lit(None, models.TIME)
    at = pl.coalesce(given, pl.when(stored).then(pl.lit(then, models.TIME)))
    return tables | {"standings": standings.with_columns(at=at)}
