"""The settings that users have declared in this process."""

from typing import Any, NamedTuple


class Declaration(NamedTuple):
    """What `la.setting` was told. `annotation` is the type that values are validated as."""

    annotation: Any
    sentence: str
    default: object


DECLARED: dict[str, Declaration] = {}
"""By name. Removing an entry undoes its declaration."""
