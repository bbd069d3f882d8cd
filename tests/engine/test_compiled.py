"""The cache of compiled code, tried on a copy of the package with one small kernel function."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ladder_audit as la

SECOND_RUNG = """
from array import array
from ladder_audit.engine.compiled import call_compiled
from ladder_audit.engine.kernel import machine, rungs
buffers = [memoryview(array("i", items)) for items in ([0, 1, 0, 0], [0, 1], [0], [2])]
print(call_compiled(rungs.rank_of, machine.Rungs(*buffers, 2), 1))
"""


def run(folder, **environment):
    """The function's answer, and whether it had to be compiled."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    command = [sys.executable, "-B", "-c", SECOND_RUNG]
    done = subprocess.run(command, cwd=folder, env=inherited | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return int(done.stdout), "Compiling the replay" in done.stderr


@pytest.fixture(scope="module")
def used_install(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    shutil.copytree(Path(la.__file__).parent, folder / "ladder_audit", ignore=shutil.ignore_patterns("__pycache__"))
    assert run(folder) == (2, True)
    return folder


@pytest.fixture
def install(used_install, tmp_path):
    """A copy of the package that has compiled the function once."""
    return shutil.copytree(used_install, tmp_path / "install")


pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("cache")]


def test_a_second_process_compiles_nothing(install):
    assert run(install) == (2, False)


@pytest.mark.parametrize(
    ("file", "old", "new", "answer"),
    [
        ("engine/kernel/rungs.py", "& mask)) + 1", "& mask)) + 5", 6),
        ("engine/kernel/machine.py", "range(11, 15)", "range(12, 16)", 2),
        ("engine/ticks.py", "2**31 - 1", "2**31 - 2", 2),
        ("rules/movements/elo.py", "700.0", "600.0", 2),
    ],
)
def test_a_change_to_the_kernel_or_a_movement_is_noticed(install, file, old, new, answer):
    path = install / "ladder_audit" / file
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    assert run(install) == (answer, True)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_repairs_itself(install, suffix):
    cut_short, overwritten = install.rglob(f"*.{suffix}")
    cut_short.write_bytes(cut_short.read_bytes()[:100])
    overwritten.write_bytes(b"garbage" * 100)
    assert run(install) == (2, True)
    assert run(install) == (2, False)


def test_an_install_with_nowhere_to_keep_a_cache_still_works(install):
    # A file in a folder's place stops even root, whom permissions do not.
    blocked = install / "ladder_audit/engine/__pycache__"
    shutil.rmtree(blocked)
    blocked.touch()
    assert run(install, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == (2, True)


def test_disabling_the_jit_compiles_nothing(install):
    shutil.rmtree(install / "ladder_audit/engine/__pycache__")
    assert run(install, NUMBA_DISABLE_JIT="1") == (2, False)
    assert not list(install.rglob("*.nbi"))


def test_a_small_log_is_replayed_without_numba():
    script = "import sys, ladder_audit as la; la.replay(la.sample('yahoo'), 'yahoo').standings(); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "numba" not in done.stdout.split()
