"""Reports and saved charts in headless Chromium, with no network."""

import re

import polars as pl
import pytest
from playwright.sync_api import expect

import ladder_audit as la
from ladder_audit import text
from tests.present.helpers import HOSTILE, case, hostile_audit

pytestmark = pytest.mark.slow

PATIENCE = 60_000


@pytest.fixture
def visit(browser):
    """Open a file. The test fails if the page asks for anything else, or complains."""
    context, trouble = browser.new_context(offline=True, timezone_id="Pacific/Auckland"), []
    context.route(lambda url: not url.startswith("file:"), lambda route: route.abort())

    def opened(path, charts):
        page = context.new_page()
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.on("console", lambda message: message.type in ("error", "warning") and trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.goto(path.as_uri())
        expect(page.locator("svg.marks")).to_have_count(charts, timeout=PATIENCE)
        return page

    yield opened
    context.close()
    assert trouble == []


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return la.report(case("itsyourturn"), tmp_path_factory.mktemp("report") / "report.html")


def test_charts_are_drawn_with_tooltips_and_zoom(visit, report):
    page = visit(report, charts=4)
    for chart in page.locator("svg.marks").all():
        assert chart.locator(".role-mark path").count() >= 5
    rungs = page.locator("figure", has_text="Rungs over time")
    assert rungs.locator(".mark-line path").count() == 5
    rungs.locator(".mark-symbol.role-mark").nth(1).locator("path").last.hover(force=True)
    expect(page.locator("#vg-tooltip-element")).to_contain_text("against")

    dates = rungs.locator(".role-axis-label").first
    before = dates.text_content()
    page.keyboard.down("Control")
    page.mouse.wheel(0, -1500)
    expect(dates).not_to_have_text(before)


def test_findings_can_be_filtered_and_opened(visit, report):
    page, findings = visit(report, charts=4), case("itsyourturn").findings

    def listed():
        return {
            name.removeprefix("f-") for name in page.locator(".finding:visible").evaluate_all("n => n.map(e => e.id)")
        }

    assert len(listed()) == 15
    page.click("#more")
    assert listed() == set(findings["id"])
    page.select_option("#check", "challenged-on-vacation")
    page.select_option("#severity", "breach")
    assert listed() == set(findings.filter(check="challenged-on-vacation", severity="breach")["id"])
    page.select_option("#check", "")
    page.fill("#words", "PEZUBO")
    wanted = findings.filter(pl.col("players").list.contains("pezubo"), severity="breach")
    assert listed() == set(wanted["id"]) != set()
    expect(page.locator("#matches")).to_have_text(f"{wanted.height} of {findings.height} match")

    first = wanted.row(0, named=True)
    finding = page.locator(f"#f-{first['id']}")
    expect(finding.locator(".evidence")).to_be_hidden()
    finding.locator("summary").click()
    expect(finding.get_by_text(f"{first['source_file']}, line {first['source_line']}").first).to_be_visible()
    page.fill("#words", "nobody at all")
    assert listed() == set()


def assert_nothing_ran(page):
    assert page.evaluate("window.ran") is None
    assert page.locator("img, i").count() == 0


def test_hostile_names_stay_text_in_a_case_file(visit, tmp_path):
    page = visit(la.report(hostile_audit(), tmp_path / "case.html", player=HOSTILE[0], note=HOSTILE[1]), 0)
    expect(page.locator("h1")).to_contain_text(HOSTILE[0])
    expect(page.locator("#note")).to_have_text(HOSTILE[1])
    assert page.locator("img").evaluate("chart => chart.naturalWidth") > 0
    assert (page.evaluate("window.ran"), page.locator("i, script").count()) == (None, 0)


def test_a_case_file_prints_on_one_or_two_pages(visit, tmp_path):
    audit = la.audit(la.sample("yahoo"), "yahoo")
    demotion = audit.findings.filter(check="delinquent-defense")["id"][0]
    busiest = audit.findings["players"].explode().mode().min()
    for subject in ({"finding": demotion}, {"player": busiest}, {"player": "umber_walrus", "about": "defenses"}):
        printed = visit(la.report(audit, tmp_path / "case.html", note="A note.", **subject), 0).pdf(format="Letter")
        assert len(re.findall(rb"/Type\s*/Page\b", printed)) in (1, 2)


def test_hostile_names_stay_text_in_a_report(visit, tmp_path):
    page = visit(la.report(hostile_audit(), tmp_path / "report.html"), 7)
    names = page.locator("#standings td:nth-child(2)").all_text_contents()
    assert HOSTILE[0] in names
    assert set(names) <= set(map(text.printable, HOSTILE))
    page.fill("#words", HOSTILE[1])
    expect(page.locator(".finding:visible").first).to_contain_text(HOSTILE[1])
    assert_nothing_ran(page)


def test_hostile_names_stay_text_in_a_saved_chart_and_its_tooltips(visit, tmp_path):
    la.charts.save(la.charts.trajectory(hostile_audit().history, HOSTILE[0]), tmp_path / "chart.html")
    page = visit(tmp_path / "chart.html", charts=1)
    for what in ("win against", "passed by"):
        page.locator(f'.mark-symbol.role-mark path[aria-label*="what: {what}"]').first.hover(force=True)
        expect(page.locator("#vg-tooltip-element")).to_contain_text(f"{what} {HOSTILE[1]}")
        page.mouse.move(0, 0)  # or the open tooltip covers the next mark
        expect(page.locator("#vg-tooltip-element")).to_be_hidden()
    assert page.title().startswith(HOSTILE[0])
    assert_nothing_ran(page)
