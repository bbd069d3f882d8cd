"""The manual's examples run. In them, `export/` is a copy of the ItsYourTurn sample."""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

import ladder_audit as la
from tests.checks.declaring import own_limits
from tests.reference_pages import DOCS, PAGES

ROOT = DOCS.parent
README = ROOT / "README.md"
EVERY_PAGE = [README, *sorted(DOCS.glob("*.md")), *sorted(ROOT.glob("sample_data/**/README.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("name", PAGES)
def test_generated_pages_are_current(name):
    assert (DOCS / name).read_text("utf-8") == PAGES[name](), "run: python -m tests.reference_pages"


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in EVERY_PAGE if blocks(page, "(?:sh|python)")], ids=lambda page: str(page.relative_to(ROOT))
)
@own_limits()
def test_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "sample_data", "sample_data")
    shutil.copytree(ROOT / "sample_data" / "itsyourturn", "export")
    for block in blocks(page, "toml"):
        if named := re.match(r"# (\S+\.toml)\n", block):
            Path(named[1]).write_text(block, "utf-8")
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if line.startswith("#"):
            continue
        program, *arguments = shlex.split(line, comments=True)
        outcome = cli(*arguments)
        assert (program, outcome.code in (0, 1)) == ("ladder-audit", True), f"{line}\n{outcome.err}"
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    for name in [name for name in names if name.startswith("test_")]:
        names[name]()


def test_the_example_rule_file_is_valid():
    assert la.rule_set(tomllib.loads(blocks(DOCS / "rules.md", "toml")[0])).settings.challenge_range == 3


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in EVERY_PAGE:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                assert anchor in [heading.lower().replace(" ", "-") for heading in headings], f"{page.name}: {anchor}"
    assert [page.name for page in DOCS.glob("*.md") if f"docs/{page.name}" not in README.read_text("utf-8")] == []
