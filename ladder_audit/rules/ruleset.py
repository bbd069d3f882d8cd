"""A rule set: named settings, and which of them are assumed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ladder_audit.display import Public, presenter
from ladder_audit.rules import prose
from ladder_audit.rules.movements.table import MOVEMENTS
from ladder_audit.rules.settings.model import Settings
from ladder_audit.rules.settings.validation import validated


@dataclass(frozen=True, repr=False)
class RuleSet(Public):
    """Made by `rule_set`. Printing it gives the rules as prose."""

    name: str
    title: str
    settings: Settings
    assumed: frozenset[str] = frozenset()
    """The names of the settings whose values are guesses, since the ladder never published them."""
    also_assumed: Mapping[str, str] = field(default_factory=dict)
    """Guesses that no value expresses: a sentence for each, by the setting that it belongs to."""
    overrides: Mapping[str, object] = field(default_factory=dict)
    """The settings that were changed with `rule_set` or `--set`, as written. They win over a log's `ladders` table."""
    written: frozenset[str] = frozenset()
    """The names of the settings that the user gave, as against a preset."""

    _internal = ("assumed", "also_assumed", "overrides", "written")

    @property
    def assumptions(self) -> list[str]:
        """The assumed readings that are in force."""
        found = []
        for statement in prose.statements(self.settings):
            if statement.setting in self.assumed:
                found.append(f"{statement.text} (setting: {statement.setting})")
            if statement.setting in self.also_assumed:
                found.append(self.also_assumed[statement.setting])
        return found

    def __str__(self) -> str:
        return str(presenter("rule_set").as_text(self))

    def __repr__(self) -> str:
        return f"<RuleSet {self.name}: {self.title}>"

    def _repr_html_(self) -> str:
        return str(presenter("rule_set").as_html(self))


def with_values(rules: RuleSet, values: Mapping[str, object], place: str) -> RuleSet:
    """The rule set with these values, which are then no longer assumed. An error names `place` as their source."""
    settings = validated(dict(rules.settings) | with_own_start(values), place, rules.settings.declared)
    kept = {name: note for name, note in rules.also_assumed.items() if name != "movement" or name not in values}
    assumed, written = rules.assumed - values.keys(), rules.written | values.keys()
    return replace(rules, settings=settings, assumed=assumed, also_assumed=kept, written=frozenset(written))


def with_own_start(values: Mapping[str, object]) -> dict[str, object]:
    """Naming a rating system that has a starting rating of its own also sets `start`, unless that is given too."""
    movement = MOVEMENTS.get(str(values.get("movement")).strip())
    return ({"start": movement.start["rating"]} if movement and "rating" in movement.start else {}) | dict(values)


def with_overrides(rules: RuleSet, values: Mapping[str, object], place: str) -> RuleSet:
    """As `with_values`, for values that also win over a log's `ladders` table."""
    return replace(with_values(rules, values, place), overrides={**rules.overrides, **values}) if values else rules
