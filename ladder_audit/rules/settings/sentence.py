"""How a setting is given the sentence that states it in `rules NAME`, in assumptions and in the manual."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple

# A test of `Settings`, which is put together from the families and so cannot be named here.
Condition = Callable[[Any], object]
# One template for when the setting is on; or one for each value, with `...` for any other that is not off; or a
# function that gives those. `{name}` in a template stands for the value of that setting.
Wording = str | Mapping[Any, str] | Callable[[], Mapping[Any, str]]


class Sentence(NamedTuple):
    wording: Wording
    when: Condition | None = None
    after: str | None = None
    default: object = None

    @property
    def templates(self) -> Mapping[object, str]:
        if isinstance(self.wording, str):
            return {...: self.wording}
        return self.wording() if callable(self.wording) else self.wording

    def template(self, value: object) -> str | None:
        return self.templates.get(value, self.templates.get(...) if is_on(value) else None)


def stated(default: object, wording: Wording, *, when: Condition | None = None, after: str | None = None) -> Any:
    """A setting's default and its sentence. A setting that only fills in another's sentence needs just a default.

    Args:
        default: None is off, and `...` means that every rule set must give a value.
        wording: The sentence.
        when: The sentence is left out unless this holds of the settings.
        after: The setting whose sentence this one follows, if not the one written before it.
    """
    return Sentence(wording, when, after, default)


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
