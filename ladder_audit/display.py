"""How a result shows itself: by the code in `present/results/`, and with only its public names."""

import importlib
from types import ModuleType
from typing import ClassVar


def presenter(name: str) -> ModuleType:
    """The module that renders one kind of result.

    Python and Jupyter ask the result itself for its text and HTML, so this is the one call from a lower layer up to
    `present`. It is made only when something is shown.
    """
    return importlib.import_module(f"ladder_audit.present.results.{name}")


class Public:
    """Tab completion leaves out the members through which the package's own layers work together."""

    _internal: ClassVar[tuple[str, ...]] = ()

    def __dir__(self) -> list[str]:
        return [name for name in super().__dir__() if name not in self._internal]
