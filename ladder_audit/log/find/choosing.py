"""Choose the files or sheets that hold one table."""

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
_GAMES_BY_ANOTHER_NAME = ("matches", "match", "results", "gamelog")


def table_of(source: Source) -> str | None:
    """The table that it is named after."""
    return (_TABLE_NAMES if source.path else _SHEET_NAMES).get(_key(source))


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
    readable = [member for member in others if _can_be(table, member, options)]
    # A month that cannot be read must stop the load, and not drop out of it.
    series = [
        one for one in others if any(one is other or periods.are_akin(one.name, other.name) for other in readable)
    ]
    choice = series or likely or others
    if len(choice) == 1:
        return choice
    if order := periods.in_order([member.name for member in choice]):
        return [choice[place] for place in order]
    raise _no_choice(table, source)


def _can_be(table: str, source: Source, options: ReadOptions) -> bool:
    try:
        sample = holding(table, source, options)[0].cells().slice(0, SAMPLE_ROWS)
        if not (table == "games" and placings.split(sample, options)):
            lay_out(table, sample, options)
    except LadderError:
        return False
    return True


def _no_choice(table: str, source: Source) -> LadderError:
    if source.is_folder:
        holds = text.some(member.file_name for member in source.members) or "no data files"
        fault = f"{source.label}: no {table} file among what it holds ({holds}). "
        return LadderError(
            fault + f"Name one {table}.csv, give its path, or join several with " + option("query") + "."
        )
    names = text.some(repr(member.name) for member in source.members)
    pick = option("sheet", "NAME") if table == "games" else f"{source.label}[NAME]"
    fault = f"{source.label}: none of its sheets ({names}) is named {table}. Pick one with " + pick + ". "
    return LadderError(fault + query.advice(cells_by_name(source.members)))


def _key(source: Source) -> str:
    """Its name as `_TABLE_NAMES` spells it. Of a list nested in JSON, the last key."""
    return squeeze(source.name if source.path else source.name.rpartition(".")[2])
