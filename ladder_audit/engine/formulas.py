"""Work out Elo's formulas for all games at once, in a DuckDB that can reach no file and no network."""

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from ladder_audit.cache import once
from ladder_audit.engine.arrays import Array, numbers
from ladder_audit.engine.game_rows import game_columns, known_columns, place_of, values_of
from ladder_audit.engine.kernel.machine import COUNTS, DRAWN, ENDED, Ints
from ladder_audit.engine.plan import Plan
from ladder_audit.errors import LadderError
from ladder_audit.log.database import sandbox
from ladder_audit.log.recognize import cells
from ladder_audit.rules.settings import Settings
from ladder_audit.schemas import models

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation


class _Term(NamedTuple):
    if_off: float
    least: float
    most: float
    in_words: str


# In the order in which the kernel reads them. With no `outcome`, the result gives the score.
_TERMS = {
    "k": _Term(0, 0, 1e9, "a number from 0 up"),
    "elo_scale": _Term(400, 1e-9, 1e9, "a number above 0"),
    "advantage": _Term(0, -1e9, 1e9, "a number"),
    "outcome": _Term(np.nan, 0, 1, "a number from 0 to 1"),
}
_GAME = "_game"
_ISO_DATE = re.compile(r"'\d{4}-\d\d")
_OTHER_DATE = r"^(\d\d?\W+\w+|[[:alpha:]]+\W+\d\d?)\W+(\d\d){1,2}(\s\d+:.*)?$"


def has_formulas(settings: Settings) -> bool:
    """Whether Elo needs more than its two plain figures."""
    plain = settings.advantage is None and settings.outcome is None
    return settings.uses_elo and not (plain and str not in (type(settings.k), type(settings.elo_scale)))


def elo_terms(plan: Plan) -> Array:
    """The four terms of each game in turn. Empty if no ladder has formulas. One that is not valid is as if off."""
    values, valid = _evaluated(plan)
    return np.where(valid, values, [term.if_off for term in _TERMS.values()]).ravel()


def refuse_failed(plan: Plan, status: Ints) -> None:
    """After a replay: a formula need give a number only for the games that were rated."""
    values, valid = _evaluated(plan)
    was_rated = np.asarray(status)[: len(values)] & (ENDED | COUNTS) == ENDED | COUNTS
    if len(failed := np.argwhere(~valid & was_rated[:, None])):
        (game, place), games = failed[0].tolist(), len(set(failed[:, 0]))
        name, value = list(_TERMS)[place], values[game, place]
        formula = getattr(plan.rules.each[plan.timeline.games.rows["ladder"].to_physical()[game]], name)
        others = f", and {games - 1:,} more fail too" if games > 1 else ""
        raise LadderError(
            f"{place_of(plan, game)}: {name} = {formula!r} gives {'no number' if np.isnan(value) else f'{value:g}'} "
            f"for this game{others}. It must give {_TERMS[name].in_words}. Correct the row, or have the formula "
            "cover it, as coalesce(column, 0) does a blank."
        )


@once
def _evaluated(plan: Plan) -> tuple[Array, Array]:
    """For each game and term, its value, and whether that is valid or not needed."""
    rules, rows = plan.rules, plan.timeline.games.rows
    values = np.zeros((rows.height if rules.any(has_formulas) else 0, len(_TERMS)))
    valid = np.ones(values.shape, bool)
    for number, variant in enumerate(rules.variants):
        if not has_formulas(variant.settings):
            continue
        on_its_ladders = np.asarray(rules.variant_of)[numbers(rows["ladder"])] == number
        games = np.flatnonzero(on_its_ladders & (plan.outcomes <= DRAWN))
        values[on_its_ladders] = [term.if_off for term in _TERMS.values()]
        for place, (name, term) in enumerate(_TERMS.items()):
            if (given := getattr(variant.settings, name)) is not None:
                found = _of_formula(plan, variant.settings, name, games) if isinstance(given, str) else given
                values[games, place], valid[games, place] = found, (term.least <= found) & (found <= term.most)
    return values, valid


def _of_formula(plan: Plan, settings: Settings, name: str, games: Array) -> Array:
    """Its value for these games, with NaN where it has none."""
    import duckdb

    formula = getattr(settings, name)
    # SQL ignores case, so of two names that differ only in that, the first is meant.
    names = {column.casefold(): column for column in reversed(game_columns(plan))}
    used = [column for key, column in names.items() if key.replace('"', '""') in formula.casefold()]
    written = [values_of(plan, column).gather(games) for column in used]
    rows = pl.DataFrame([pl.Series(_GAME, games), *map(_typed, written)])
    refusal = f"{name} = {formula!r} cannot be worked out for each game"
    compares_dates = _ISO_DATE.search(formula) and "strptime" not in formula.lower()
    if compares_dates and (dated := [column.name for column in written if _has_other_dates(column)]):
        raise LadderError(f"{refusal}: {dated[0]} is text, not a date. Compare ended_at or started_at.")
    with sandbox(settings.tz or plan.log.tz) as database:
        table = database.from_arrow(rows.to_arrow())
        try:
            found = _selected(table, formula)
        except duckdb.Error as error:
            reason = str(error).partition("\n")[0].partition(": ")[2].removesuffix(" in FROM clause!").rstrip(".!")
            raise LadderError(f"{refusal}: {reason}. {_advice(plan, written, games)}.") from None
    if found.height != len(games):
        raise LadderError(f"{refusal}: it gives more than one value for a game.")
    return numbers(found.sort(_GAME)["value"], np.float64, np.nan)


def _selected(table: "DuckDBPyRelation", formula: str) -> pl.DataFrame:
    import duckdb

    def of(expression: str) -> pl.DataFrame:
        value = duckdb.SQLExpression(f"try_cast({expression} as double)")
        found: pl.DataFrame = table.select(duckdb.ColumnExpression(_GAME), value.alias("value")).pl()
        return found

    try:
        return of(f"({formula}\n)")
    except (duckdb.ConversionException, duckdb.OutOfRangeException, duckdb.InvalidInputException):
        return of(f"try({formula}\n)")  # which shows the games that failed


def _advice(plan: Plan, written: list[pl.Series], games: Array) -> str:
    """For a formula that DuckDB refuses. One stray word makes a whole column text."""
    for column in written:
        if (values := _as_numbers(column)) is None or not values.count():
            continue
        if len(stray := (values.is_null() & cells.without_blanks(column).is_not_null()).arg_true()):
            row = stray[0]
            return f"{place_of(plan, int(games[row]))} has {column[row]!r} as its {column.name}, which is no number"
    return f"{known_columns(plan)}. Put double quotes around a header with a space in it"


def _as_numbers(column: pl.Series) -> pl.Series | None:
    """The cells that are numbers, in a text column of the log's own."""
    if column.dtype != pl.String or column.name in models.fields("games"):
        return None
    return cells.parse_numbers(column, whole=False, separator=None).values.rename(column.name)


def _typed(column: pl.Series) -> pl.Series:
    """A text column of the log's own is numbers if all of its cells are. A blank cell is NULL."""
    if (values := _as_numbers(column)) is None:
        return column
    if values.count() < (filled := cells.without_blanks(column)).count():
        return filled
    return values.cast(pl.Int64) if ((values % 1 == 0) & (values.abs() < 2**53)).all() else values


def _has_other_dates(column: pl.Series) -> bool:
    """Such as 25/02/2024, which as text does not sort by time."""
    return column.dtype == pl.String and bool(column.str.contains(_OTHER_DATE).any())
