"""How a result finds the code in `present/results/` that shows it."""

import importlib
from types import ModuleType


def presenter(name: str) -> ModuleType:
    """The module that renders one kind of result.

    Python and Jupyter ask the result itself for its text and HTML, so this is the one call from a lower layer up to
    `present`. It is made only when something is shown.
    """
    return importlib.import_module(f"ladder_audit.present.results.{name}")
