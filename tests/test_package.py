import ast
from pathlib import Path

import ladder_audit as la

ROOT = Path(la.__file__).parent
LAYERS = ["log", "rules", "engine", "checks", "investigate", "present", "simulation", "cli"]


def test_imports_point_one_way():
    backward = []
    for rank, layer in enumerate(LAYERS):
        for path in (ROOT / layer).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("ladder_audit."):
                    backward += [(path.name, node.module)] * (node.module.split(".")[1] in LAYERS[rank + 1 :])
    assert backward == []


def test_every_public_name_exists_is_documented_and_is_no_modules_name():
    functions = {name for name in la.__all__ if callable(getattr(la, name))}
    assert [name for name in functions if not getattr(la, name).__doc__] == []
    assert functions.isdisjoint(path.stem for path in ROOT.rglob("*") if path.suffix == ".py" or path.is_dir())
