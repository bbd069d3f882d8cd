"""`la.rule_set`, which finds and reads presets and rule files."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from ladder_audit import plugins
from ladder_audit.bundled import PRESETS, preset_names
from ladder_audit.errors import LadderError, unknown
from ladder_audit.files import user_path
from ladder_audit.messages import Message
from ladder_audit.rules.ruleset import RuleSet, with_overrides, with_own_start, with_values
from ladder_audit.rules.settings.declaring import setting_names
from ladder_audit.rules.settings.model import DECLARED
from ladder_audit.rules.settings.validation import validated
from ladder_audit.toml_files import read_toml

Rules: TypeAlias = str | os.PathLike[str] | Mapping[str, object] | RuleSet


def rule_set(rules: Rules, /, **settings: object) -> RuleSet:
    """Read a rule set, and change any of its settings.

    Args:
        rules: A preset's name, a TOML file, a dict with a file's keys, or a rule set.
        **settings: Values to change, written as in a rule file. They also win over a log's `ladders` table.

    Returns:
        The rule set. Printing it gives the rules as prose.

    Example:
        >>> la.rule_set("itsyourturn", rechallenge_wait="7 days").settings.rechallenge_wait.days
        7
    """
    plugins.load_installed()  # they may declare settings
    if isinstance(rules, Mapping):
        rules = _from_values(dict(rules), "custom", "the rules", Path(), ())
    elif not isinstance(rules, RuleSet):
        rules = _from_name(os.fspath(rules), Path(), ())
    return with_overrides(rules, settings, Message("rule_set", "--set"))


def _from_name(name: str, folder: Path, extending: tuple[Path, ...]) -> RuleSet:
    is_preset = name.lower() in preset_names()
    path = PRESETS / f"{name.lower()}.toml" if is_preset else folder / user_path(name)
    if not path.is_file():
        if path.suffix or len(Path(name).parts) > 1:
            presets = ", ".join(preset_names())
            raise LadderError(f"{path}: no such rule file. Check the path, or name a preset: {presets}.")
        raise unknown("rule set", name, preset_names())
    if path.resolve() in extending:
        raise LadderError(f"{path}: the rule files extend each other in a circle. Let one of them extend a preset.")
    values = read_toml(path, "rules", 'Write TOML in UTF-8, with text in quotes: key = "14 days".')
    rules = _from_values(values, path.stem, str(path), path.parent, (*extending, path.resolve()))
    return replace(rules, written=frozenset()) if is_preset else rules


def _from_values(values: dict[str, Any], name: str, place: str, folder: Path, extending: tuple[Path, ...]) -> RuleSet:
    name, title, parent = str(values.pop("name", name)), values.pop("title", None), values.pop("extends", None)
    assumed, notes = values.pop("assumed", []), values.pop("also_assumed", {})
    if not isinstance(assumed, list) or not isinstance(notes, dict):
        raise LadderError(
            f"{place}: `assumed` is a list of settings, and `also_assumed` a table of sentences by setting."
        )
    plugins.refuse_plugin_key(values, place)
    known = setting_names()
    for key in (*values, *map(str, assumed), *notes):
        if key not in known:
            raise LadderError(f"{place}: {unknown('setting', key, [*known, 'extends', 'name', 'title'])}")
    if parent is None:
        base = RuleSet(name, "a club's own rules", validated(with_own_start(values), place, DECLARED))
    else:
        base = _from_name(str(parent), folder, extending)
        base = replace(with_values(base, values, place), title=f"based on {base.name}")
    notes = {**base.also_assumed, **{key: str(note) for key, note in notes.items()}}
    return RuleSet(
        name,
        str(title or base.title),
        base.settings,
        base.assumed | set(assumed),
        notes,
        written=base.written.union(values),
    )


def presets() -> pl.DataFrame:
    """List the rule sets that come with the package.

    Returns:
        One row for each: its `name`, and the `title` that says whose rules it has.

    Example:
        >>> "itsyourturn" in la.presets()["name"]
        True
    """
    return pl.DataFrame({"name": preset_names(), "title": [rule_set(name).title for name in preset_names()]})
