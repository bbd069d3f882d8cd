"""`la.setting`, which adds a user's own setting to those that a rule set takes."""

from datetime import date, time, timedelta
from string import Formatter
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import Field

from ladder_audit.errors import LadderError, unknown
from ladder_audit.log.recognize.vocabulary import squeeze
from ladder_audit.rules.settings.model import DECLARED, Declaration, Settings
from ladder_audit.rules.settings.validation import declared_value
from ladder_audit.rules.values import Duration

# These stand beside settings in a rule file or a log's `ladders` table.
_RULE_FILE_KEYS = ("extends", "name", "title", "assumed", "also_assumed", "plugin", "plugins")
LADDER_COLUMNS = ("ladder", "seq", "source_file", "source_line")
_ANNOTATIONS: dict[object, Any] = {
    bool: bool,
    int: Annotated[int, Field(ge=-(10**9), le=10**9)],
    float: Annotated[float, Field(allow_inf_nan=False)],
    str: Annotated[str, Field(coerce_numbers_to_str=True)],
    timedelta: Duration,
    time: time,
    date: date,
}


def setting(name: str, kind: object, sentence: str, default: object = None) -> str:
    """Declare a rule setting of your own, which then works as a built-in one does.

    A rule file, `rule_set`, `--set` or a log's `ladders` table can set it, and a check reads it with
    `history.setting(name)`. Declaring a name again replaces it, for rule sets that are made afterwards.

    Args:
        name: Its key in a rule file. It cannot be that of a built-in setting.
        kind: `bool`, `int`, `float`, `str`, `timedelta`, `time`, `date`, or a `Literal` of words to choose from.
        sentence: The rule in words, for rule sets that turn it on. `{name}` stands for the value of that setting.
        default: Its value where it is not set. None is off.

    Returns:
        The name, to pass as a check's `setting`.

    Example:
        >>> la.setting("games_a_day", int, "A player may start {games_a_day} games a day.")
        'games_a_day'
        >>> la.rule_set("leapfrog", games_a_day="3").settings.games_a_day
        3
    """
    if not name.isidentifier() or name.startswith("_"):
        raise LadderError(f"{name!r} cannot name a setting. Use letters, digits and underscores, as in 'rest_day'.")
    # A `ladders` table's headers are matched without case or underscores.
    taken = {squeeze(one): one for one in (*setting_names(), *_RULE_FILE_KEYS, *LADDER_COLUMNS)}
    same = name if hasattr(Settings, name) else taken.get(squeeze(name))
    if same and not (same == name and name in DECLARED):
        raise LadderError(f"setting {name!r}: the name {same!r} is taken. Choose another.")
    _check_sentence(name, sentence)
    is_choice = get_origin(kind) is Literal and all(isinstance(choice, str) for choice in get_args(kind))
    if not is_choice and not (isinstance(kind, type) and kind in _ANNOTATIONS):
        raise LadderError(
            f"setting {name!r}: {kind!r} is not a kind of setting. "
            'Use bool, int, float, str, timedelta, time, date, or words to choose from, as in Literal["a", "b"].'
        )
    annotation = _ANNOTATIONS.get(kind, kind) | None
    DECLARED[name] = Declaration(annotation, sentence, declared_value(name, annotation, default, "the default"))
    return name


def setting_names() -> list[str]:
    """The built-in settings, then the declared ones."""
    return [*Settings.model_fields, *DECLARED]


def _check_sentence(name: str, sentence: str) -> None:
    """Fail now, and not when some rule set is first printed."""
    known = [*setting_names(), name]
    try:
        unknown_names = [one for _, one, _, _ in Formatter().parse(sentence) if one not in (None, *known)]
        if not unknown_names:
            sentence.format_map(dict.fromkeys(known, ""))
    except (ValueError, KeyError) as error:
        raise LadderError(f"setting {name!r}: in its sentence, {error}. Write a value as {{{name}}}.") from None
    if unknown_names:
        raise LadderError(f"setting {name!r}: in its sentence, {unknown('setting', unknown_names[0], known)}")
