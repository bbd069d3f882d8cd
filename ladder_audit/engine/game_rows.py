"""Each game's row as formulas and users' functions see it: our columns, and the log's own under their headers."""

import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import enum
from ladder_audit.engine.plan import Plan
from ladder_audit.log.recognize.parsing import MOST_GAMES_AS_WRITTEN
from ladder_audit.schemas import models


@once
def game_columns(plan: Plan) -> dict[str, pl.Expr]:
    """By name, for `values_of`. `result` is the one that is applied. Where a header is also our name, ours wins."""
    rows, log = plan.timeline.games.rows, plan.log
    types = models.column_dtypes("games", pl.String(), pl.String())
    columns = {name: pl.repeat(None, rows.height, dtype=dtype) for name, dtype in types.items()}
    columns |= {column.name: pl.lit(column) for column in rows} | {"result": pl.lit(enum(plan.outcomes, models.RESULT))}
    stand_ins = rows.height - log.games.height
    written = {cells.name: pl.lit(cells).extend_constant(None, stand_ins) for cells in log.source_cells}
    kept = {name.removesuffix(" (kept)"): column for name, column in columns.items()}
    return columns | (kept | written | columns)


def values_of(plan: Plan, name: str) -> pl.Series:
    values = pl.select(game_columns(plan)[name].alias(name)).to_series()
    return values.cast(pl.String) if values.dtype in (pl.Enum, pl.Categorical) else values


def known_columns(plan: Plan) -> str:
    """For an error about a column that the games lack."""
    names = [*plan.log.games.columns, *plan.log.source_cells.columns]
    said = f"The games have: {', '.join(name for name in names if not name.endswith(('_precision', '_as_written')))}"
    if plan.log.games.height > MOST_GAMES_AS_WRITTEN:
        said += f". Beyond {MOST_GAMES_AS_WRITTEN:,} games, a column that was recognized goes only by our name for it"
    return said


def place_of(plan: Plan, game: int) -> str:
    file, line = plan.timeline.games.rows.select("source_file", "source_line").row(game)
    return f"{file} line {line}"
