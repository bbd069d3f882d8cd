"""Choose the files or sheets that hold one table."""

from pathlib import Path

from ladder_audit import text
from ladder_audit.errors import LadderError
from ladder_audit.log.find import periods
from ladder_audit.log.find.source import Source, cells_by_name
from ladder_audit.log.options import ReadOptions
from ladder_audit.log.recognize.header_row import lay_out
from ladder_audit.log.recognize.headers import SAMPLE_ROWS
from ladder_audit.log.recognize.synonyms import OPENING_ORDER
from ladder_audit.log.recognize.vocabulary import squeeze
from ladder_audit.log.reshape import placings, query
from ladder_audit.messages import option
from ladder_audit.schemas.models import MODELS

# A sheet called Ladder holds the standings or the games, and no rule settings.
_TABLE_NAMES = {name: name for name in MODELS} | {name.removesuffix("s"): name for name in MODELS if name != "ladders"}
_TABLE_NAMES |= {"alias": "aliases", "absences": "vacations"} | dict.fromkeys(OPENING_ORDER, "players")
_SHEET_NAMES = _TABLE_NAMES | {"injuries": "vacations", "start": "players"}
RULINGS_ENDING = ".rulings.csv"  # any number of such files add to a log's rulings
_GAMES_BY_ANOTHER_NAME = ("matches", "match", "results", "gamelog")


def table_of(source: Source) -> str | None:
    """The table that it is named after."""
    if source.path and source.path.name.lower().endswith(RULINGS_ENDING):
        return "rulings"
    return (_TABLE_NAMES if source.path else _SHEET_NAMES).get(_key(source))


def rulings_beside(file: Path) -> Path:
    """Where the rulings on a log of one file are kept, such as `ladder.rulings.csv` for `ladder.xlsx`."""
    return file.with_name(file.stem + RULINGS_ENDING)


def holding(table: str, source: Source, options: ReadOptions) -> list[Source]:
    """The one sheet of a source that holds a table, or one for each period."""
    # A file of one sheet has no choice to make, unless it is all that was given.
    is_settled = source.sheet and (source.within is not None or not source.sheet.name)
    if table == "games" and options.sheet is not None and not source.is_folder and not is_settled:
        return [source.sheet_named(options.sheet)]
    if source.sheet:
        return [source]
    return [sheet for member in _choice(table, source, options) for sheet in holding(table, member, options)]


def refuse_twins(table: str, source: Source) -> None:
    first, *others = (member for member in source.members if table_of(member) == table)
    if table == "rulings":  # which add up
        return
    if others and source.is_folder:
        raise LadderError(f"{source.label}: both {first.file_name} and {others[0].file_name} are {table}. Remove one.")
    if others:
        remedy = "Use " + option("sheet", "NAME") if table == "games" else "Rename one"
        raise LadderError(f"{source.label}: both {first.name!r} and {others[0].name!r} are {table}. " + remedy + ".")


def _choice(table: str, source: Source, options: ReadOptions) -> list[Source]:
    if named := [member for member in source.members if table_of(member) == table]:
        refuse_twins(table, source)
        return named
    others = [member for member in source.members if not table_of(member)]
    likely = [member for member in others if table == "games" and _key(member) in _GAMES_BY_ANOTHER_NAME]
    if len(others) == 1 or (source.is_folder and len(likely) == 1):
        return likely or others
    rows = {member: count for member in others if (count := _rows_as(table, member, options)) is not None}
    readable = [member for member, count in rows.items() if count or not any(rows.values())]  # and so no template
    # A month that cannot be read must stop the load, and not drop out of it.
    series = [one for one in others if one in readable or any(periods.are_akin(one.name, its.name) for its in readable)]
    choice = series or likely or others
    if len(choice) == 1:
        return choice
    are_tabs = not source.is_folder and bool(choice) and not choice[0].cells().has_header
    if order := periods.in_order([member.name for member in choice], are_tabs=are_tabs):
        return [choice[place] for place in order]
    raise _too_many(table, source, readable) if len(readable) > 1 else _no_choice(table, source)


def _rows_as(table: str, source: Source, options: ReadOptions) -> int | None:
    """How many rows a sample of it has as that table. None if it cannot be that."""
    try:
        sample = holding(table, source, options)[0].cells().slice(0, SAMPLE_ROWS)
        split = table == "games" and placings.split(sample, options)
        return (split[0][1] if split else lay_out(table, sample, options)[0]).cells.height
    except LadderError:
        return None


def _too_many(table: str, source: Source, readable: list[Source]) -> LadderError:
    fault = f"{source.label}: {text.some(one.label for one in readable)} each read as {table}, and none is named so. "
    pick = ", or pick one with " + option("sheet", "NAME") if table == "games" and not source.is_folder else ""
    return LadderError(fault + "Give each that belongs to the log, by those names" + pick + ".")


def _no_choice(table: str, source: Source) -> LadderError:
    if source.is_folder:
        holds = text.some(member.file_name for member in source.members) or "no data files; subfolders are not read"
        fault = f"{source.label}: no {table} file among what it holds ({holds}). "
        remedy = f"Name one {table}.csv, give its path, or join several with " + option("query")
        return LadderError(fault + remedy + ".")
    names = text.some(repr(member.name) for member in source.members)
    pick = option("sheet", "NAME") if table == "games" else f"{source.label}[NAME]"
    fault = f"{source.label}: none of its sheets ({names}) is named {table}. Pick one with " + pick + ". "
    return LadderError(fault + query.advice(cells_by_name(source.members)))


def _key(source: Source) -> str:
    """Its name as `_TABLE_NAMES` spells it. Of a list nested in JSON, the last key."""
    return squeeze(source.name if source.path else source.name.rpartition(".")[2])
