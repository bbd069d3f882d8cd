import gc
from pathlib import Path
from typing import NamedTuple

import pytest

from ladder_audit.cli.program import run
from ladder_audit.engine import arrays
from ladder_audit.rules.movements.table import MOVEMENTS

gc.set_threshold(100_000)  # at the default, much time goes on searching the imported modules for garbage


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def only_its_own_movements():
    before = dict(MOVEMENTS)
    yield
    MOVEMENTS.clear()
    MOVEMENTS.update(before)


@pytest.fixture(
    params=["plain", pytest.param("compiled", marks=[pytest.mark.slow, pytest.mark.xdist_group("compiled")])]
)
def either_path(request, monkeypatch):
    monkeypatch.setattr(arrays, "COMPILE_ABOVE", -1 if request.param == "compiled" else 10**9)


@pytest.fixture
def cli(capsys):
    """Run `ladder-audit` in this process."""

    def invoke(*arguments):
        code = run([str(argument) for argument in arguments])
        return Outcome(code, *capsys.readouterr())

    return invoke


@pytest.fixture(scope="session")
def real_logs():
    folder = Path(__file__).parents[2] / "shared" / "real_logs"
    if not folder.is_dir():
        pytest.skip("the real logs are other people's data, and are not in the repository")
    return folder
