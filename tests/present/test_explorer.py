"""The explorer: through its widgets, and in a real JupyterLab in headless Chromium."""

import json
import os
import subprocess
import sys
import time
from datetime import date

import ipywidgets
import nbformat
import pytest
from playwright.sync_api import expect

import ladder_audit as la
from tests.builders import build, game
from tests.present.helpers import HOSTILE, hostile_audit

pytestmark = pytest.mark.slow

PATIENCE = 120_000


def parts(box):
    for child in box.children:
        yield from parts(child) if isinstance(child, ipywidgets.Box) else [child]


def control(box, name):
    return next(part for part in parts(box) if getattr(part, "description", None) == name)


def said(box):
    return " ".join(part.value for part in parts(box) if isinstance(part, ipywidgets.HTML))


def test_a_choice_outlasts_a_search_and_a_bad_period_clears_the_answer():
    games = [game("bo", "ann", 0, ladder="x"), game("ann", "bo", 2, ladder="x"), game("di", "cy", 1, ladder="y")]
    box = la.explore(la.audit(build(games), {"extends": "leapfrog", "rechallenge_wait": "7 days"}))
    assert "1 finding." in said(box)
    control(box, "Players").value = ("bo",)
    control(box, "Find").value = "AN"
    assert [name for _, name in control(box, "Players").options] == ["bo", "ann"]
    control(box, "To").value = date(2024, 1, 2)
    assert "0 findings" in said(box)
    assert said(box).index(">bo<") < said(box).index(">ann<")
    control(box, "From").value = date(2024, 2, 1)
    assert ("before it starts" in said(box), "Standings" in said(box)) == (True, False)
    control(box, "From").value, control(box, "Find").value, control(box, "Ladder").value = None, "", "y"
    assert [name for _, name in control(box, "Players").options] == ["di", "cy"]


def test_hostile_names_stay_text_in_the_explorer():
    box = la.explore(hostile_audit())
    control(box, "Players").value = (HOSTILE[0],)
    findings = next(part for part in parts(box) if type(part) is ipywidgets.Select)
    findings.index = 0
    assert "The rule:" in said(box)
    assert not any(name in said(box) for name in HOSTILE if "<" in name)


def test_without_ipywidgets_the_remedy_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    with pytest.raises(la.LadderError, match=r"ladder-audit\[lab\]"):
        la.explore(la.audit(build([game("a", "b")]), "leapfrog"))


@pytest.fixture
def lab(tmp_path):
    """The address of a JupyterLab that keeps all of its files in one folder, and runs this interpreter."""
    kernel = tmp_path / "data" / "kernels" / "here"
    kernel.mkdir(parents=True)
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (kernel / "kernel.json").write_text(json.dumps({"argv": argv, "display_name": "here", "language": "python"}))
    cell = nbformat.v4.new_code_cell('import ladder_audit as la\nla.explore(la.audit(la.sample("club"), "club"))')
    spec = {"kernelspec": {"name": "here", "display_name": "here"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=spec), tmp_path / "explore.ipynb")
    folders = {f"JUPYTER_{name.upper()}_DIR": str(tmp_path / name) for name in ("config", "data", "runtime")}
    flags = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--LabApp.news_url="]
    flags += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--LabApp.extension_manager=readonly"]
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *flags], cwd=tmp_path, env=os.environ | folders)
    try:
        for _ in range(PATIENCE // 100):
            if written := [
                file.read_text() for file in tmp_path.glob("runtime/jpserver-*.json") if file.stat().st_size
            ]:
                break
            assert server.poll() is None
            time.sleep(0.1)
        yield json.loads(written[0])
    finally:
        server.terminate()
        server.wait()


def test_the_explorer_works_in_jupyterlab_with_no_network(browser, lab):
    page = browser.new_page(viewport={"width": 1500, "height": 1500})
    page.route(lambda url: url.startswith("http") and not url.startswith(lab["url"]), lambda route: route.abort())
    page.set_default_timeout(PATIENCE)
    page.goto(f"{lab['url']}lab/tree/explore.ipynb?token={lab['token']}")
    page.get_by_text("here | Idle").wait_for()
    page.locator(".jp-Cell .cm-content").first.click()
    page.keyboard.press("Control+Enter")
    output, soon = page.locator(".jp-OutputArea-output"), {"timeout": PATIENCE}
    expect(output).to_contain_text("Standings at the end", **soon)
    chart = output.locator("img")
    drawn = chart.get_attribute("src")

    page.get_by_placeholder("Part of a name").fill("ele")
    players = output.locator("select[multiple]")
    expect(players.locator("option")).to_have_count(1, **soon)
    players.select_option(label="Elena")
    expect(chart).not_to_have_attribute("src", drawn, **soon)
    output.locator("input[type=date]").last.fill("2024-02-29")
    expect(output).to_contain_text("Standings on 2024-02-29", **soon)
    expect(output).to_contain_text("1 finding.", **soon)
    output.locator("select:not([multiple])").select_option(index=0)
    expect(output).to_contain_text("A challenge may reach 3 rungs", **soon)
    expect(output).to_contain_text("games.csv:28")
    assert chart.evaluate("chart => chart.naturalWidth") > 0
    page.close()
