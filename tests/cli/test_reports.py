"""Several reports from one audit, and what each holds when the export is broken or the findings are many."""

import csv
import json
import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest

from ladder_audit.present.ci import github, sarif

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads((ROOT / "schemas" / "audit.schema.json").read_text("utf-8"))
ENDINGS = {"txt": "text", "json": "json", "csv": "csv", "md": "markdown", "xml": "junit", "sarif": "sarif"}
EVERY = [word for ending in ENDINGS for word in ("-o", f"new/folder/audit.{ending}")]
OLD, NEW, BROKEN = [(1, "ada", "bo"), (3, "ada", "bo")], [(5, "cy", "di"), (6, "cy", "di")], (9, "eve", "eve")


def report(ending):
    return Path(f"new/folder/audit.{ending}").read_text("utf-8")


def run_of(text):
    (run,) = json.loads(text)["runs"]
    return run


def test_several_reports_are_each_what_one_alone_would_be(export, audit):
    export(*OLD)
    outcome = audit(*EVERY, "-o", "saved.duckdb", "--format", "github")
    assert (outcome.code, outcome.out, Path("saved.duckdb").is_file()) == (1, audit("--format", "github").out, True)
    assert {ending: report(ending) for ending in ENDINGS} == {
        ending: audit("--format", form).out for ending, form in ENDINGS.items()
    }


def test_format_names_a_lone_file_unless_stdout_is_an_output_too(export, audit):
    export(*OLD)
    lone = audit("--format", "github", "-o", "a.sarif")
    assert (lone.out, Path("a.sarif").read_text()[:7], "add -o -" in lone.err) == ("", "::error", True)
    both = audit("--format", "github", "-o", "a.sarif", "-o", "-")
    assert (both.out[:7], len(run_of(Path("a.sarif").read_text())["results"]), both.err) == ("::error", 1, "")


def test_a_report_that_cannot_be_written_does_not_hold_up_the_others(export, audit):
    export(*OLD)
    outcome = audit("-o", "export/games.csv/a.md", "-o", "a.json")
    assert (outcome.code, "a.md cannot be written" in outcome.err) == (2, True)
    assert len(json.loads(Path("a.json").read_text())["findings"]) == 1


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda export: export(*OLD, BROKEN), "games.csv line 4"),
        (lambda export: (export() / "games.csv").write_text("<html>502 Bad Gateway</html>"), "a web page"),
        (lambda export: (export() / "ladder-audit.toml").write_text("tz = "), "ladder-audit.toml"),
        (lambda export: (export() / "games.csv").unlink(), "export"),
    ],
)
def test_a_broken_export_puts_its_error_in_every_report(spoil, said, export, audit):
    export(OLD[0])
    assert audit(*EVERY).code == 0
    spoil(export)
    outcome = audit(*EVERY, "--format", "github")
    assert (outcome.code, outcome.out[:7], said in outcome.out) == (2, "::error", True)
    assert [ending for ending in ENDINGS if said not in report(ending)] == []
    record = json.loads(report("json"))
    jsonschema.validate(record, SCHEMA)
    assert "findings" not in record
    assert [row["severity"] for row in csv.DictReader(report("csv").splitlines())] == ["error"]
    assert ElementTree.fromstring(report("xml")).get("errors") == "1"
    assert run_of(report("sarif"))["invocations"][0]["executionSuccessful"] is False
    assert "audit that failed" in audit("--no-config", "--baseline", "new/folder/audit.json").err


@pytest.mark.parametrize(
    "options", [("--baseline", "a.json", "-o", "a.json"), ("-o", "baseline.json"), ("-o", "a.xlsx")]
)
def test_a_broken_export_spares_a_baseline_and_a_saved_audit(options, export, audit):
    export(*OLD)
    audit(*options)
    before = Path(options[-1]).read_bytes()
    export(*OLD, BROKEN)
    outcome = audit(*options)
    assert (outcome.code, "did not write" in outcome.err, Path(options[-1]).read_bytes()) == (2, True, before)


def test_an_error_is_never_written_over_the_input(export, audit):
    games = export(*OLD, BROKEN) / "games.csv"
    before = games.read_bytes()
    assert "never overwritten" in audit("-o", "a.json", "-o", games).err
    assert games.read_bytes() == before


@pytest.mark.parametrize("accepted_by", ["baseline", "waiver", "ruling"])
def test_new_only_leaves_accepted_findings_out_of_every_report(accepted_by, export, audit, cli):
    export(*OLD)
    audit("-o", "old.json")
    id = json.loads(Path("old.json").read_text())["findings"][0]["id"]
    Path("waivers.toml").write_text(f'[[waiver]]\nid = "{id}"\nreason = "agreed"')
    if accepted_by == "ruling":
        Path("export/rulings.csv").write_text(f"at,finding,decision\n2024-01-04,{id},dismissed\n")
    options = {"baseline": ["--baseline", "old.json"], "waiver": ["--waivers", "waivers.toml"], "ruling": []}
    export(*OLD, *NEW)
    outcome = audit(*options[accepted_by], "--new-only", *EVERY, "--format", "github")
    for written in (outcome.out, *map(report, ENDINGS)):
        assert ("cy challenged di" in written, "ada challenged" in written, id in written) == (True, False, False)
    record = json.loads(report("json"))
    jsonschema.validate(record, SCHEMA)
    assert (outcome.code, record["gate"]["left_out"]) == (1, 1)
    assert "made with --new-only" in audit("--no-config", "--baseline", "new/folder/audit.json").err


def test_new_only_never_thins_a_baseline(export, audit):
    renewing = ("--baseline", "old.json", "-o", "old.json", "--new-only")
    export(*OLD)
    audit(*renewing)
    export(*OLD, *NEW)
    assert [audit(*renewing).code for _ in range(2)] == [1, 0]


def test_sarif_has_what_github_needs_and_an_alert_outlasts_a_new_order_of_rows(export, audit):
    def fingerprints(run):
        return [result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]]

    export(*OLD, *NEW)
    run = run_of(audit("--format", "sarif").out)
    for rule in run["tool"]["driver"]["rules"]:
        assert rule["help"]["text"]
        assert 0 < len(rule["fullDescription"]["text"]) <= 1_024
    export(*reversed([*OLD, *NEW]))
    assert fingerprints(run_of(audit("--format", "sarif").out)) == fingerprints(run)
    assert len(set(fingerprints(run))) == 2


def test_a_full_report_keeps_what_fails_and_counts_the_rest(export, audit, monkeypatch):
    monkeypatch.setattr(sarif, "MOST", 1)
    monkeypatch.setattr(github, "MOST", 1)
    export(*OLD)
    audit("-o", "old.json")
    export(*OLD, *NEW, (7, "fay", "gus"), (8, "fay", "gus"))
    outcome = audit("--baseline", "old.json", "--format", "github", "-o", "a.sarif", "-o", "-")
    run = run_of(Path("a.sarif").read_text())
    assert [result["message"]["text"][:2] for result in run["results"]] == ["cy"]
    assert ("2 more are left out" in str(run["invocations"]), "2 more are left out" in outcome.err) == (True, True)
    assert (outcome.out.count("::error"), "1 more, of 2 in all" in outcome.out) == (1, True)


@pytest.mark.parametrize("games", [OLD, [BROKEN]])
def test_paths_start_at_the_workspace_when_the_job_runs_below_it(games, export, cli, monkeypatch, tmp_path):
    monkeypatch.chdir(export(*games))
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    outcome = cli("audit", "games.csv", "--rules", "itsyourturn", "--format", "github", "-o", "../a.sarif", "-o", "-")
    assert outcome.out.startswith("::error file=export/games.csv,line=")
    assert '"uri": "export/games.csv"' in Path("../a.sarif").read_text()


def test_junit_has_only_the_totals_that_jenkins_allows(export, audit):
    export(*OLD)
    root = ElementTree.fromstring(audit("--format", "junit").out)
    assert set(root.attrib) == {"name", "tests", "failures", "errors"}
    assert int(root[0].get("skipped")) == len(root.findall(".//skipped")) > 0


@pytest.mark.parametrize(
    "recipe", re.findall(r"```yaml\n(# \.git.*?)```", (ROOT / "docs/ci.md").read_text("utf-8"), re.S)
)
def test_a_recipe_audits_once_and_writes_each_file_that_it_uploads(recipe, export, cli):
    (export(*OLD) / "ladder-audit.toml").write_text('rules = "itsyourturn"')
    (command,) = re.findall("ladder-audit (audit .*)", recipe)
    outcome = cli(*shlex.split(command))
    assert (outcome.code, "ada challenged bo" in outcome.out) == (1, True)
    assert [
        file for file in re.findall(r"reports/[\w.]+", recipe) if "ada challenged" not in Path(file).read_text()
    ] == []


def test_an_export_that_is_lost_with_its_options_file_leaves_no_old_report(export, cli):
    (export(OLD[0]) / "ladder-audit.toml").write_text('rules = "itsyourturn"')
    assert cli("audit", "export", *EVERY).code == 0
    Path("export").rename("gone")
    outcome = cli("audit", "export", *EVERY)
    assert (outcome.code, "export does not exist" in outcome.err) == (2, True)
    assert [ending for ending in ENDINGS if "export does not exist" not in report(ending)] == []


def test_a_baseline_is_not_thinned_in_silence_or_replaced_by_another_command(export, audit, cli):
    (export(*OLD) / "ladder-audit.toml").write_text('baseline = "accepted.json"')
    renewing, baseline = ("--fail-on", "never", "-o", "export/accepted.json"), Path("export/accepted.json")
    audit(*renewing)
    before = baseline.read_bytes()
    assert audit(*renewing, "--select", "vacation-quota").code == 2
    assert cli("audit", "exprot", "--rules", "elo", *renewing).code == 2
    assert cli("standings", "export", "--rules", "elo", "-o", baseline).code == 2
    assert baseline.read_bytes() == before
    assert "without 1 that this audit did not find" in audit(*renewing, "--select", "accept-cap").err


def test_a_failing_audit_says_so_when_all_goes_to_files(export, audit):
    export(*OLD)
    assert audit("-o", "a.xml")[1:] == ("", "Failed: 1 failing\n")
