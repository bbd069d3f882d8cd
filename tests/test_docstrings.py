"""Every public function says what it takes and gives, and its example runs."""

import doctest
import inspect

import polars as pl
import pytest

import ladder_audit as la
from tests.checks.declaring import own_limits

pytestmark = pytest.mark.slow

PUBLIC = {name: getattr(la, name) for name in la.__all__} | {
    f"charts.{name}": getattr(la.charts, name) for name in la.charts.__all__
}
FUNCTIONS = {name: value for name, value in PUBLIC.items() if inspect.isfunction(value)}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_documents_its_arguments_and_its_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(FUNCTIONS[name])
    before, _, rest = text.partition("\nReturns:\n")
    arguments = before.partition("\nArgs:\n")[2]
    described = {word.strip("*, ") for line in arguments.splitlines() for word in line.partition(":")[0].split()}
    assert set(inspect.signature(FUNCTIONS[name]).parameters) - described == set()
    assert "\nExample:\n" in rest
    example = doctest.DocTestParser().get_doctest(text, {"la": la, "pl": pl}, name, None, None)
    with own_limits():
        failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert (failed, tried > 0) == (0, True)
