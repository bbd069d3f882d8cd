"""The errors and warnings that the package gives."""

import warnings
from collections.abc import Iterable, Sequence


class LadderError(ValueError):
    """Bad input or usage. The message names the place and the remedy."""

    def _render_traceback_(self) -> list[str]:
        """What IPython shows. The fault is in the input, so our own frames would only hide the message."""
        from ladder_audit.text import printable

        return [f"{type(self).__name__}: " + "\n".join(map(printable, str(self).split("\n")))]


class UnknownNameError(LadderError):
    """A name that does not exist. Made by `unknown`.

    `what` is the kind of thing that was asked for, `given` the name, and `nearest` up to three that do exist.
    `suggestion` is the sentence that offers those, and `hint` the message without its list of `choices`.
    """

    def __init__(self, what: str, given: object, nearest: Sequence[str], choices: Sequence[str]) -> None:
        self.what, self.given, self.nearest, self.choices = what, given, nearest, choices
        self.suggestion = f"Did you mean {' or '.join(map(repr, nearest))}?" if nearest else ""
        self.hint = "unknown " + what + f" {given!r}. {self.suggestion}".rstrip()
        super().__init__(self.hint + f" Choose from: {', '.join(choices)}." if choices else self.hint)

    def __reduce__(self) -> tuple[type["UnknownNameError"], tuple[object, ...]]:
        """So that it can come back from a worker."""
        return type(self), (self.what, self.given, self.nearest, self.choices)


class LadderWarning(UserWarning):
    """Something that did not stop the run but may change how far its result can be trusted."""


def warn(messages: Iterable[str]) -> None:
    """Emit warnings on behalf of the public function that calls this. A `Message` keeps both of its wordings."""
    for message in messages:
        warnings.warn(message, LadderWarning, stacklevel=3)


def unknown(what: str, given: object, known: Iterable[str]) -> UnknownNameError:
    """The error for a name that does not exist, with the nearest ones that do."""
    from rapidfuzz import fuzz, process

    by_folded = {name.casefold(): name for name in sorted(known)}
    matches = process.extract(str(given).casefold(), list(by_folded), scorer=fuzz.ratio, score_cutoff=55, limit=None)
    nearest = [by_folded[name] for _, name in sorted(((score, name) for name, score, _ in matches), reverse=True)[:3]]
    is_short = len(by_folded) <= (12 if nearest else 60)
    return UnknownNameError(what, given, nearest, list(by_folded.values()) if is_short else [])
