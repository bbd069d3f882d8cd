"""How a setting is given the sentence that states it in `rules NAME`, in assumptions and in the manual."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple

# A test of `Settings`, which is put together from the families and so cannot be named here.
Condition = Callable[[Any], object]
_VALUES = {"off": None, "true": True, "false": False, "zero": 0, "steps": tuple}


class Sentence(NamedTuple):
    """Made by `stated`."""

    default: object
    wording: str | Callable[[], Mapping[Any, str]]
    by_value: Mapping[object, str]
    when: Condition | None
    after: str | None

    @property
    def templates(self) -> Mapping[object, str]:
        """By value, with `...` for any other that is not off."""
        if callable(self.wording):
            return self.wording()
        return {**self.by_value, ...: self.wording} if self.wording else self.by_value

    def template_for(self, value: object) -> str | None:
        templates = self.templates
        return templates.get(value) or templates.get(type(value)) or (templates.get(...) if is_on(value) else None)


def stated(
    default: object, wording: Any = "", *, when: Condition | None = None, after: str | None = None, **by_value: str
) -> Any:
    """A setting's default and its sentence. A setting that only fills in another's sentence needs just a default.

    Args:
        default: None is off, and `...` means that every rule set must give a value.
        wording: The sentence for when the setting is on, in which `{name}` stands for the value of that setting. Or
            a function that gives a sentence for each value.
        when: The sentence is left out unless this holds of the settings.
        after: The setting whose sentence this one follows, if not the one written before it.
        **by_value: The sentences for particular values, as a user writes them: `off=…`, `false=…`, `pyramid=…`.
            `zero=…` is for 0, and `steps=…` for any table.
    """
    return Sentence(default, wording, {_VALUES.get(word, word): one for word, one in by_value.items()}, when, after)


class Family:
    """A group of settings: annotated attributes that `Settings` inherits as its fields."""

    sentences: ClassVar[dict[str, Sentence]]
    """By setting, in reading order."""

    def __init_subclass__(cls) -> None:
        """Take the sentences out of what is `stated`, which leaves Pydantic plain defaults."""
        found = {name: value for name, value in vars(cls).items() if isinstance(value, Sentence)}
        places = {name: (list(found).index(one.after or name), bool(one.after)) for name, one in found.items()}
        cls.sentences = {name: found[name] for name in sorted(found, key=places.__getitem__)}
        for name, sentence in found.items():
            setattr(cls, name, sentence.default)


def is_on(value: object) -> bool:
    """A limit of 0 is still a limit."""
    return value is not None and value is not False


def any_on(*names: str) -> Condition:
    return lambda settings: any(is_on(getattr(settings, name)) for name in names)


def moving_by(*movements: str) -> Condition:
    return lambda settings: settings.movement in movements


def ranking_by(measure: str) -> Condition:
    return lambda settings: settings.ranked_by == measure
