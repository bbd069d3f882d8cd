"""Read published tables as keepers lay them out: a column for each date or month, or just a list of names."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from ladder_audit.errors import LadderError
from ladder_audit.log.options import ReadOptions
from ladder_audit.log.read.sheet import Sheet
from ladder_audit.log.recognize import cells
from ladder_audit.log.recognize.header_row import mentions, under_any_header, without_blank_rows
from ladder_audit.log.recognize.headers import SAMPLE_ROWS, Headers, LayoutError
from ladder_audit.log.recognize.synonyms import OPENING_ORDER, SYNONYMS
from ladder_audit.log.recognize.vocabulary import squeeze
from ladder_audit.log.reshape.dated_headers import date_in, times_of
from ladder_audit.schemas.models import SEATS

_OPENING = (*OPENING_ORDER, "start", "initial", "opening", "seed")
_LOWEST_RATING = 100


@dataclass
class Played:
    """The games read so far, which give a month its year and tell a name from a title."""

    games: list[pl.DataFrame]

    @cached_property
    def months(self) -> set[tuple[int, int]]:
        times = (games[name] for games in self.games for name in ("started_at", "ended_at"))
        return {(day.year, day.month) for column in times for day in column.dt.date().drop_nulls().unique()}

    @cached_property
    def names(self) -> set[str]:
        seats = (games[name] for games in self.games for name in SEATS if name in games.columns)
        return {squeeze(name) for column in seats for name in column.drop_nulls().unique()}


def in_rows(table: str, sheet: Sheet, options: ReadOptions, played: Played) -> list[tuple[str, Sheet]]:
    """The sheet with a row for each published place. A column such as `Start` gives the players table."""
    if not options.map_for(table) and (names := _bare_list(table, sheet, played)):
        return [(table, names)]
    if table != "standings" or not _is_wide(sheet.slice(0, SAMPLE_ROWS), options):
        return [(table, sheet)]
    wide = under_any_header(sheet, None)
    headers = Headers(table, wide.cells, options.map_for(table))
    dated = _dated(wide)
    found = [
        ("standings", _stacked(wide, headers, dict(zip(dated, times_of(dated, wide, played.months), strict=True))))
    ]
    if opening := headers.candidates(_OPENING):
        found.append(("players", _stacked(wide, headers, {opening[0]: None})))
    left = [header for header in wide.cells.columns if header not in (*dated, *opening[:1], *headers.layout.used())]
    if left := [header for header in left if wide.cells[header].count() and not header.startswith("column ")]:
        wide.warnings.append(f"{sheet.file}: not read, since not headed by a date: {', '.join(map(repr, left))}")
    return found


def _is_wide(sample: Sheet, options: ReadOptions) -> bool:
    """A sheet with a player and a figure on each row is a table by itself, whatever its dated columns hold."""
    try:
        sample = under_any_header(sample, None)
        headers = Headers("standings", sample.cells, options.map_for("standings"))
        has = {name for name in ("at", "player", "rank", "rating", "points") if headers.look_up(name)}
    except LadderError:
        return False  # reported when it is laid out
    return has in (set(), {"player"}, {"rank"}) and bool(_dated(sample))


def _dated(wide: Sheet) -> list[str]:
    return [column.name for column in wide.cells if date_in(column.name) and column.count()]


def _bare_list(table: str, sheet: Sheet, played: Played) -> Sheet | None:
    """Names with no header, perhaps numbered as in `1. Ann`."""
    filled = [column for column in sheet.cells if column.count()]
    if sheet.has_header or len(filled) != 1 or mentions(sheet, SYNONYMS[table]["player"]):
        return None
    sheet = without_blank_rows(replace(sheet, cells=filled[0].to_frame(), widths=None))
    rows = cells.trimmed(sheet.cells.to_series()).str.extract_groups(r"^(?:(?P<rank>\d+)[.)]\s*)?(?P<player>.*)$")
    frame = rows.struct.unnest()
    is_numbered = frame["rank"].count() > frame.height / 2
    is_entry = (
        frame["rank"].is_not_null()
        if is_numbered
        else pl.Series(squeeze(one) in played.names for one in frame["player"])
    )
    if not is_entry.any():
        return None
    sheet = replace(sheet, cells=frame if is_numbered else sheet.cells.select(player=pl.first()), has_header=True)
    if start := is_entry.arg_max():
        skipped = ", ".join(map(repr, frame["player"][:start]))
        sheet.warnings = [*sheet.warnings, f"{sheet.file}: {skipped} is taken for a title. If not, add the header Name"]
    return sheet.slice(start or 0)


def _stacked(wide: Sheet, headers: Headers, times: dict[str, str | None]) -> Sheet:
    """The columns one below another. Their cells are names, or figures among which `away` or `-` is no entry."""
    columns = {header: cells.trimmed(wide.cells[header]) for header in times}
    figures = {header: cells.parse_numbers(one, whole=False, separator=None).values for header, one in columns.items()}
    is_figures = sum(one.count() for one in figures.values()) > sum(one.count() for one in columns.values()) / 2
    first = wide.cells.columns[0]
    if is_figures:
        across, down = _kind_of(figures, wide), "player"
        headers.take(down, headers.look_up(down) or first)
    else:
        across, down = "player", "rank"
        headers.take(down, headers.look_up(down) or (first if re.fullmatch(r"(?i)column 1|#|no\.?", first) else None))
    headers.take("ladder", headers.look_up("ladder"))
    fixed = [wide.cells[header].rename(name) for name, header in headers.layout.columns.items()]
    if down not in headers.layout.columns:
        fixed.append(wide.lines.rank("ordinal").rename(down))
    parts = [
        pl.DataFrame([wide.lines.rename("line"), *fixed, column.rename(across)])
        .with_columns(**({"at": pl.lit(times[name])} if times[name] else {}))
        .filter(column.str.contains(r"\d") | cells.is_error(column) if is_figures else column != "-")
        for name, column in columns.items()
    ]
    rows = pl.concat(parts)
    notes = wide.notes | {"columns": ", ".join(f"{name} as {time or 'the opening'}" for name, time in times.items())}
    return replace(wide, cells=rows.drop("line"), lines=rows["line"], has_header=True, widths=None, notes=notes)


def _kind_of(figures: dict[str, pl.Series], wide: Sheet) -> str:
    values = pl.concat(figures.values()).drop_nulls()
    are_places = values.is_between(1, wide.cells.height).all() and (values % 1 == 0).all()
    if are_places and all((column == 1).any() for column in figures.values()):
        return "rank"
    if (values >= _LOWEST_RATING).all():
        return "rating"
    fault = f"{wide.file}: the figures under {next(iter(figures))!r} look like neither ranks nor ratings. "
    raise LayoutError(fault + "Give a row for each player and date, with the figure under rank, rating or points.")
