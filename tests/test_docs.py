import re
import tomllib

import pytest

import ladder_audit as la
from tests.reference_pages import DOCS, PAGES

README = DOCS.parent / "README.md"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("name", PAGES)
def test_generated_pages_are_current(name):
    assert (DOCS / name).read_text("utf-8") == PAGES[name](), "run: python -m tests.reference_pages"


@pytest.mark.parametrize("page", [README, DOCS / "audits.md"], ids=lambda page: page.name)
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert names["audit"].findings.height > 0


def test_the_example_rule_file_is_valid():
    assert la.rule_set(tomllib.loads(blocks(DOCS / "rules.md", "toml")[0])).settings.challenge_range == 3


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in (README, *DOCS.glob("*.md")):
        links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
        assert [link for link in links if not (page.parent / link).exists()] == [], page.name
    assert [page.name for page in DOCS.glob("*.md") if f"docs/{page.name}" not in README.read_text("utf-8")] == []
