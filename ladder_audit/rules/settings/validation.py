"""Turns values as users write them into settings, or into an error that says what to write."""

from collections.abc import Mapping
from datetime import timedelta
from functools import cache
from typing import Annotated, Any, get_args, get_origin

import polars as pl
from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from ladder_audit.errors import LadderError, unknown
from ladder_audit.log.recognize.vocabulary import BOOLEANS
from ladder_audit.messages import Message
from ladder_audit.plugins import refuse_plugin_key
from ladder_audit.rules.settings.model import Declaration, Settings, setting_types

_adapter = cache(TypeAdapter)


def validated(values: Mapping[str, object], place: str, declared: Mapping[str, Declaration]) -> Settings:
    """Settings with these values, of built-in and `declared` settings. An error starts with `place`."""
    refuse_plugin_key(values, place)
    known = setting_types(declared)
    for name in values:
        if name not in known:
            load_it = Message("import that first", "name that with --plugin FILE")
            remedy = "`rules NAME` lists them. If it is a plugin's, " + load_it + "."
            raise LadderError(place + f": {unknown('setting', name, known)} " + remedy)
    meant = {
        name: declared_value(name, known[name], value, place) if name in declared else _as_meant(known[name], value)
        for name, value in values.items()
    }
    try:
        return Settings.model_validate(meant, context=declared)
    except ValidationError as error:
        first = error.errors()[0]
        if not first["loc"]:
            raise LadderError(place + f": {_reason(first)}.") from None
        name = str(first["loc"][0])
        raise LadderError(place + f": {_explain(first, name, known[name], values.get(name))}") from None


def declared_value(name: str, annotation: Any, value: object, place: str) -> object:
    """One value of a user's own setting, validated."""
    try:
        return _adapter(annotation).validate_python(_as_meant(annotation, value))
    except ValidationError as error:
        raise LadderError(place + f": {_explain(error.errors()[0], name, annotation, value)}") from None


def column_type(annotation: object) -> pl.DataType | None:
    """A setting's Polars type, so that a limit that is off is a blank of that type. None if there is no one type."""
    types = {str if isinstance(kind, str) else kind for kind in _kinds(annotation)} - {type(None)}
    return pl.Series(dtype=pl.DataType.from_python(types.pop())).dtype if len(types) == 1 else None


def choices(settings: Settings, name: str) -> list[str]:
    """The words that a setting can be set to. Empty for one that takes only a number, a duration or free text."""
    return _words(setting_types(settings.declared)[name])


def _kinds(annotation: object) -> list[Any]:
    """The types and literal values that a setting takes."""
    arguments = get_args(annotation)[:1] if get_origin(annotation) is Annotated else get_args(annotation)
    return [kind for argument in arguments for kind in _kinds(argument)] if arguments else [annotation]


def _words(annotation: object) -> list[str]:
    return [kind for kind in _kinds(annotation) if isinstance(kind, str)]


def _as_meant(annotation: object, value: object) -> object:
    kinds = _kinds(annotation)
    value = value.strip() if isinstance(value, str) else value
    if bool in kinds:
        return BOOLEANS.get(value.lower(), value) if isinstance(value, str) else value
    # TOML has no null, so a limit is lifted with `off`, `none` or false.
    is_off = value is False or (isinstance(value, str) and value.lower() in ("off", "none", "false"))
    if is_off and type(None) in kinds and value not in kinds:
        return None
    return str(value) if isinstance(value, bool) else value  # `true` is no number


def _reason(error: ErrorDetails) -> str:
    return error["msg"].removeprefix("Value error, ")


def _explain(error: ErrorDetails, name: str, annotation: object, value: object) -> str:
    words = _words(annotation)
    if error["type"] == "missing":
        return f'give a movement ({", ".join(words)}), or start from a preset with extends = "leapfrog".'
    if words and not {int, timedelta} & set(_kinds(annotation)):
        hint = " A function of your own must be declared first: on the command line, with --plugin FILE."
        return str(unknown(f"value for {name}:", value, words)) + (hint if name == "movement" else "")
    if words and error["type"] == "int_parsing":
        return f"{unknown(f'value for {name}:', value, words)} Or give a number."
    reason = _reason(error)
    or_words = f" Or write {' or '.join(words)}." if words and timedelta in _kinds(annotation) else ""
    return f"{name} = {value!r} is not valid: {reason[0].lower()}{reason[1:].rstrip('.')}.{or_words}"
