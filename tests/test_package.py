"""The package keeps its shape: layers, no import circles, small folders, and one way to read a replay."""

import ast
import graphlib
from collections import Counter
from pathlib import Path

import pytest

import ladder_audit as la

ROOT = Path(la.__file__).parent
# Lowest first. The files at the top of the package are below them all, apart from the entry points.
LAYERS = [
    *("schemas", "log", "rules", "engine", "reconciling", "club", "accounts", "checks", "auditing"),
    *("investigate", "present", "charts", "simulation", "cli", "__main__"),
]
FILES = {".".join(path.relative_to(ROOT.parent).with_suffix("").parts): path for path in sorted(ROOT.rglob("*.py"))}
TREES = {name.removesuffix(".__init__"): ast.parse(path.read_text("utf-8")) for name, path in FILES.items()}


def imported(tree, module):
    """The package's modules that a file imports, however and wherever it does so."""
    found = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            found |= {name if name in TREES else node.module for name in names}
    return found & TREES.keys()


IMPORTS = {module: imported(tree, module) for module, tree in TREES.items()}


def layer(module):
    # The public names of `ladder_audit` itself reach up to `simulation`.
    part = "simulation" if module == "ladder_audit" else module.split(".")[1]
    return LAYERS.index(part) if part in LAYERS else -1


def upward(module, imports):
    return sorted(other for other in imports if layer(other) > layer(module))


def test_imports_point_one_way():
    assert {module: found for module, imports in IMPORTS.items() if (found := upward(module, imports))} == {}
    assert [path.name for path in ROOT.iterdir() if (path / "__init__.py").exists() and path.name not in LAYERS] == []


@pytest.mark.parametrize(
    "code",
    [
        "from ladder_audit import checks",
        "from ladder_audit import audit",
        "import ladder_audit.checks.catalog",
        "import ladder_audit as la",
        "def later():\n    from ladder_audit.checks import catalog",
        "if TYPE_CHECKING:\n    from ladder_audit.checks.catalog import CHECKS",
    ],
)
def test_an_upward_import_is_caught_however_it_is_written(code):
    module = "ladder_audit.engine.history"
    assert upward(module, imported(ast.parse(code), module))


def test_no_files_import_each_other_in_a_circle():
    assert set(graphlib.TopologicalSorter(IMPORTS).static_order()) == TREES.keys()  # a circle raises CycleError


def test_no_file_imports_anothers_private_name():
    nodes = ((module, node) for module, tree in TREES.items() for node in ast.walk(tree))
    names = ((module, alias.name) for module, node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names)
    assert [(module, name) for module, name in names if name.startswith("_") and not name.endswith("__")] == []


def test_checks_and_charts_read_a_replay_only_through_history():
    insides = tuple(f"ladder_audit.engine.{part}" for part in ("views", "kernel", "runner", "ledger", "plan"))
    readers = [module for module in IMPORTS if module.startswith(("ladder_audit.checks", "ladder_audit.present"))]
    assert [(module, other) for module in readers for other in IMPORTS[module] if other.startswith(insides)] == []


def test_an_init_file_holds_no_logic():
    def is_plain(node):
        exports = isinstance(node, ast.Assign) and "__all__" in ast.unparse(node.targets[0])
        return exports or isinstance(node, ast.Import | ast.ImportFrom)

    packages = [name.removesuffix(".__init__") for name in FILES if name.endswith(".__init__")]
    assert [name for name in packages if not all(map(is_plain, TREES[name].body[1:]))] == []


def test_every_file_says_what_it_is_for_and_no_folder_is_a_heap():
    assert [module for module, tree in TREES.items() if not ast.get_docstring(tree)] == []
    files = Counter(path.parent for path in FILES.values() if path.name != "__init__.py")
    assert [folder.name for folder, count in files.items() if count > 20] == []


def test_every_public_name_exists_is_documented_and_is_no_modules_name():
    functions = {name for name in la.__all__ if callable(getattr(la, name))}
    assert [name for name in functions if not getattr(la, name).__doc__] == []
    assert functions.isdisjoint(path.stem for path in ROOT.iterdir())
