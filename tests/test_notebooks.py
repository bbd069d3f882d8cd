"""Every notebook runs from top to bottom in a real kernel of this interpreter."""

import json
import re
import sys
from pathlib import Path

import nbformat
import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

import ladder_audit as la

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("notebooks")]

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
VEGA = "application/vnd.vega.v5+json"  # what JupyterLab can draw with no network


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """One for all, since importing the libraries takes longer than a notebook does."""
    # A kernel named python3 may belong to some other environment.
    spec = tmp_path_factory.mktemp("kernels") / "here"
    spec.mkdir()
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (spec / "kernel.json").write_text(json.dumps({"argv": argv, "display_name": "here", "language": "python"}))
    manager = AsyncKernelManager(
        kernel_name="here", kernel_spec_manager=KernelSpecManager(kernel_dirs=[str(spec.parent)])
    )
    client = NotebookClient(nbformat.v4.new_notebook(), km=manager, timeout=300)
    client.reset_execution_trackers()
    with client.setup_kernel(cleanup_kc=True, cwd=str(spec)):
        yield client


def executed(kernel, path, folder, **parameters):
    """Run in an empty folder, with no names left from another notebook."""
    notebook = kernel.nb = nbformat.read(path, as_version=4)
    first = next(cell for cell in notebook.cells if cell.cell_type == "code")
    first.source += "".join(f"\n{name} = {value!r}" for name, value in parameters.items())
    notebook.cells.insert(0, nbformat.v4.new_code_cell(f"%reset -f\n__import__('os').chdir({str(folder)!r})"))
    for place, cell in enumerate(notebook.cells):
        kernel.execute_cell(cell, place)
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def shown(outputs):
    return "\n".join(output.get("text") or output["data"]["text/plain"] for output in outputs)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_saved_clean_and_opens_with_the_log_to_use(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in code)
    assert code[0].source.startswith("LOG = None")
    assert "simulated" in notebook.cells[0].source
    assert not re.search(r"""["'](/|~|\.\./|[A-Z]:\\)|sample_data""", "\n".join(cell.source for cell in code))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_draws_offline(kernel, path, tmp_path):
    outputs = executed(kernel, path, tmp_path)
    # Altair reports a chart that it cannot draw as a traceback, without failing the cell.
    assert [output for output in outputs if output.output_type == "error"] == []
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    charts = [output["data"] for output in outputs if VEGA in output.get("data", ())]
    assert charts
    assert "shape: (0," not in shown(outputs), "the simulated log no longer tells this notebook's story"
    assert all(chart[VEGA]["marks"] and "image/png" in chart and "text/html" not in chart for chart in charts)


def test_the_first_notebook_runs_on_a_users_own_log(kernel, tmp_path):
    (tmp_path / "mine.csv").write_text("winner,loser\nAda,Bo\nCy,Ada\nBo,Cy\nCy,Bo\n")
    outputs = executed(kernel, NOTEBOOKS[0], tmp_path, LOG="mine.csv", RULES="leapfrog")
    assert "games: 4" in shown(outputs)
    assert sum(VEGA in output.get("data", ()) for output in outputs) == 2
    assert "<td>Cy</td>" in (tmp_path / "output" / "report.html").read_text(encoding="utf-8")


def test_an_error_shows_as_its_message_and_completion_offers_public_names(kernel, tmp_path):
    cells = [
        "import ladder_audit as la\nlog = la.sample('club')\naudit = la.audit(log, 'club')",
        "log.player('Oskar')",
        "from IPython.core.completer import provisionalcompleter\n"
        "with provisionalcompleter():\n"
        "    for name in ('la.', 'log.', 'audit.'):\n"
        "        print(*(one.text.removeprefix(name) for one in get_ipython().Completer.completions(name, len(name))))",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    notebook.cells[1].metadata["tags"] = ["raises-exception"]
    nbformat.write(notebook, tmp_path / "asks.ipynb")
    error, *printed = executed(kernel, tmp_path / "asks.ipynb", tmp_path)
    assert error.traceback == ["UnknownNameError: unknown player 'Oskar'. Did you mean 'Oscar' or 'Rosa'?"]
    lines = "".join(output.text for output in printed).splitlines()
    package, log, audit = ({name for name in line.split() if name[0] != "_"} for line in lines)
    assert package == set(la.__all__) - {"__version__"}
    assert ("players" in log, "origin" in log, "standings" in audit, "setup" in audit) == (True, False, True, False)
