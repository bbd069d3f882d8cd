"""What the package raises and warns with."""

import difflib
import warnings
from collections.abc import Iterable


class LadderError(ValueError):
    """Bad input or usage. The message names the place and the remedy."""


class LadderWarning(UserWarning):
    """Something that did not stop the run but may change how far its result can be trusted."""


def warn(messages: Iterable[str]) -> None:
    """Emit warnings on behalf of the public function that calls this."""
    for message in messages:
        warnings.warn(message, LadderWarning, stacklevel=3)


def unknown(what: str, given: object, known: Iterable[str]) -> LadderError:
    """The error for a name that does not exist, with the nearest ones that do."""
    by_folded = {name.casefold(): name for name in sorted(known)}
    nearest = [by_folded[name] for name in difflib.get_close_matches(str(given).casefold(), by_folded, cutoff=0.55)]
    message = f"unknown {what} {given!r}."
    if nearest:
        message += f" Did you mean {' or '.join(map(repr, nearest))}?"
    if 0 < len(by_folded) <= (12 if nearest else 60):
        message += f" Choose from: {', '.join(by_folded.values())}."
    return LadderError(message)
