"""Fills a rule set's values into its settings' sentences, for `rules NAME` and for a result's assumptions."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import time, timedelta
from string import Formatter
from typing import NamedTuple

from ladder_audit import text
from ladder_audit.rules.settings.model import SECTIONS, Settings
from ladder_audit.rules.settings.sentence import is_on, stated


class Statement(NamedTuple):
    """One rule that is in force, in words."""

    section: str
    setting: str
    text: str
    settings: list[str]  # all that the text speaks of


def statements(settings: Settings) -> Iterator[Statement]:
    """What is in force, in reading order. A user's own setting is stated only by a rule set that sets it."""
    declared = settings.declared
    own = {name: stated(None, one.sentence) for name, one in declared.items() if name in settings.model_fields_set}
    for section, sentences in (SECTIONS | {"Your own settings": own}).items():
        for name, sentence in sentences.items():
            template = sentence.template_for(getattr(settings, name))
            if template and (sentence.when is None or sentence.when(settings)):
                shown = {one: show(getattr(settings, one)) for one in (name, *named_in(template))}
                yield Statement(section, name, template.format_map(shown), list(shown))


def turned_on_by(settings: Settings, names: Sequence[str]) -> list[str]:
    """The sentences that speak of any of these settings, or that are in force only because of them."""
    without = {one.setting for one in statements(settings.model_copy(update=dict.fromkeys(names)))}
    return [one.text for one in statements(settings) if set(one.settings) & set(names) or one.setting not in without]


def unused(settings: Settings, names: Iterable[str]) -> set[str]:
    """Those of these built-in settings that are on, and do nothing: no rule that is in force speaks of them."""
    sentences = {name: sentence for section in SECTIONS.values() for name, sentence in section.items()}
    found = set()
    for name in Settings.model_fields.keys() & names:
        value, sentence = getattr(settings, name), sentences.get(name)
        # A default such as `on_timeout = "loss"` goes without saying, but is in force.
        goes_unsaid = sentence and not sentence.template_for(value) and (not sentence.when or sentence.when(settings))
        if is_on(value) and not goes_unsaid:
            found.add(name)
    return found - {name for statement in statements(settings) for name in statement.settings} if found else found


def does_nothing(settings: Settings, name: str) -> str:
    """A warning about a setting that is `unused`."""
    given = f"{name} = {show(getattr(settings, name))}"
    return f"{given} does nothing: the movement {settings.movement} does not use it, or it needs a setting that is off"


def named_in(template: str) -> list[str]:
    """The settings whose values a sentence shows."""
    return [name for _, name, _, _ in Formatter().parse(template) if name]


def show(value: object) -> str:
    """A setting's value as a user would write it."""
    match value:
        case None:
            return "off"
        case bool():
            return str(value).lower()
        case timedelta():
            return text.duration(value) if value else "0 minutes"
        case time():
            return value.isoformat("seconds" if value.second else "minutes")
        case float() if value.is_integer():
            return str(int(value))
        case tuple():
            return ", ".join(f"{item[0]}: {item[1]}" if isinstance(item, tuple) else item for item in value)
    return str(value)
