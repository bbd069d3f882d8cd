"""A named rule set, and the readings in it that are assumed."""

import typing
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import time, timedelta
from itertools import groupby
from textwrap import fill

import polars as pl
from pydantic import ValidationError

from ladder_audit.errors import LadderError, unknown
from ladder_audit.log.recognize.vocabulary import BOOLEANS
from ladder_audit.rules import prose
from ladder_audit.rules.settings import Settings
from ladder_audit.rules.values import is_off


@dataclass(frozen=True, repr=False)
class RuleSet:
    """Made by `rule_set`. Printing it gives the rules as prose."""

    name: str
    title: str
    settings: Settings
    _assumed: frozenset[str] = frozenset()  # settings whose values the ladder never published
    _also_assumed: Mapping[str, str] = field(default_factory=dict)  # readings with no alternative, by their setting
    _overrides: Mapping[str, object] = field(default_factory=dict)  # these also win over a log's `ladders` table

    @property
    def assumptions(self) -> list[str]:
        """The assumed readings that are in force."""
        found = []
        for statement in prose.statements(self.settings):
            if statement.setting in self._assumed:
                found.append(f"{statement.text} (setting: {statement.setting})")
            if statement.setting in self._also_assumed:
                found.append(self._also_assumed[statement.setting])
        return found

    def _changed(self, values: Mapping[str, object], place: str) -> "RuleSet":
        """What a user states is no longer assumed."""
        settings = validated(dict(self.settings) | dict(values), place)
        kept = {name: note for name, note in self._also_assumed.items() if name != "movement" or name not in values}
        return replace(self, settings=settings, _assumed=self._assumed - values.keys(), _also_assumed=kept)

    def __str__(self) -> str:
        lines = [f"{self.name}: {self.title}"]
        for section, statements in groupby(prose.statements(self.settings), lambda statement: statement.section):
            lines += ["", section]
            for _, setting, sentence, named in statements:
                said = [f"{sentence}{' (assumed)' * (setting in self._assumed)} [{', '.join(named)}]"]
                said += [f"{self._also_assumed[setting]} (assumed)"] if setting in self._also_assumed else []
                lines += [fill(line, 100, initial_indent="  - ", subsequent_indent="    ") for line in said]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<RuleSet {self.name}: {self.title}>"


def validated(values: Mapping[str, object], place: str) -> Settings:
    for name in values:
        if name not in Settings.model_fields:
            raise LadderError(f"{place}: {unknown('setting', name, Settings.model_fields)} `rules NAME` lists them.")
    try:
        return Settings.model_validate({name: _as_meant(name, value) for name, value in values.items()})
    except ValidationError as error:
        raise LadderError(f"{place}: {_explain(error, values)}") from None


def _kinds(annotation: object) -> list[object]:
    """The types and literal values that a setting takes."""
    arguments = typing.get_args(annotation)
    return [kind for argument in arguments for kind in _kinds(argument)] if arguments else [annotation]


def setting_dtype(name: str) -> pl.DataType | None:
    """The type of a setting as a Polars column, so that a limit that is off is still a blank of the right type."""
    kinds = _kinds(Settings.model_fields[name].annotation)
    types = {timedelta: pl.Duration("us"), time: pl.Time(), float: pl.Float64(), int: pl.Int64(), bool: pl.Boolean()}
    is_plain = not any(isinstance(kind, str) or kind is Ellipsis for kind in kinds)
    return next((dtype for kind, dtype in types.items() if kind in kinds and is_plain), None)


def _as_meant(name: str, value: object) -> object:
    kinds = _kinds(Settings.model_fields[name].annotation)
    value = value.strip() if isinstance(value, str) else value
    if bool in kinds:
        return BOOLEANS.get(value.lower(), value) if isinstance(value, str) else value
    if type(None) in kinds and is_off(value):
        return None
    return str(value) if isinstance(value, bool) else value  # `true` is no number


def _explain(error: ValidationError, values: Mapping[str, object]) -> str:
    first = error.errors()[0]
    reason = first["msg"].removeprefix("Value error, ")
    if not first["loc"]:
        return f"{reason}."
    name = str(first["loc"][0])
    kinds = _kinds(Settings.model_fields[name].annotation)
    choices = [kind for kind in kinds if isinstance(kind, str)]
    if first["type"] == "missing":
        return f'give a movement ({", ".join(choices)}), or start from a preset with extends = "leapfrog".'
    if choices and (int not in kinds or first["type"] == "int_parsing"):
        return str(unknown(f"value for {name}:", values[name], choices)) + " Or give a number." * (int in kinds)
    return f"{name} = {values[name]!r} is not valid: {reason[0].lower()}{reason[1:].rstrip('.')}."
