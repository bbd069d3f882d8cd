"""Load plugins: users' Python files, and installed modules, that add checks, settings, limits and movements."""

import ast
import importlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType

from ladder_audit.errors import LadderError
from ladder_audit.messages import Message
from ladder_audit.user_code import blame_module

GROUP = "ladder_audit.plugins"
_FILES: dict[Path, ModuleType] = {}


def modules() -> list[ModuleType]:
    """The plugins in force: the installed ones, and then the files."""
    return [*load_installed(), *_FILES.values()]


@cache
def load_installed() -> tuple[ModuleType, ...]:
    """Import the modules that the entry points of `GROUP` name, in the order of the entries' names."""
    from importlib.metadata import entry_points

    loaded = []
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: (entry.name, entry.value)):
        package = entry.dist.name if entry.dist else entry.module
        with blame_module(entry.module, f"the plugin {entry.name}", f"the installed package {package}"):
            loaded.append(importlib.import_module(entry.module))
    return tuple(loaded)


@contextmanager
def using_files(files: Iterable[Path]) -> Iterator[None]:
    """Run each file once, and count it among the `modules` until the block ends."""
    try:
        for file in files:
            if file.resolve() not in _FILES:
                _run(file)
        yield
    finally:
        while _FILES:
            del sys.modules[_FILES.popitem()[1].__name__]


def _run(file: Path) -> None:
    try:
        source = file.read_bytes()
    except OSError as error:
        raise LadderError(f"{file}: the plugin cannot be read ({error.strerror}). Give a Python file.") from error
    # Not named after the file, which could then hide a library of the same name.
    module = ModuleType(f"ladder_audit_plugin_{len(_FILES)}")
    module.__file__ = str(file)
    _FILES[file.resolve()] = sys.modules[module.__name__] = module
    with blame_module(module.__name__, "the plugin", str(file)):
        tree = ast.parse(source, file)
        exec(compile(tree, file, "exec"), module.__dict__)
    _refuse_reused_names(file, tree)


def _refuse_reused_names(file: Path, tree: ast.Module) -> None:
    """Checks are found by their functions' names, so a copied one that keeps its name would hide the first."""
    first_lines: dict[str, int] = {}
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and first_lines.setdefault(node.name, node.lineno) != node.lineno:
            raise LadderError(
                f"{file} line {node.lineno}: the function {node.name} replaces the one on line "
                f"{first_lines[node.name]}. Give each its own name."
            )


def refuse_plugin_key(keys: Iterable[object], place: object) -> None:
    """For a file that travels with a log, since whoever sent the log may have written it."""
    if any(key in ("plugin", "plugins") for key in keys):
        remedy = Message("import it in your own code", "name it with --plugin FILE")
        raise LadderError(
            f"{place}: a plugin cannot be named here, since a file that travels with a log never runs Python. "
            "Remove that key, and if you trust the plugin, " + remedy + " or install it."
        )
