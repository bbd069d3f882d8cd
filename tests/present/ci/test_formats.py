import csv
import hashlib
import io
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import polars as pl
import pytest
from markdown_it import MarkdownIt

import ladder_audit as la
from ladder_audit.bundled import preset_names

SCHEMA = json.loads((Path(__file__).parents[3] / "schemas" / "audit.schema.json").read_text("utf-8"))
FORMATS = ("text", "json", "csv", "markdown", "junit", "sarif", "github")
HOSTILE = [
    *('=HYPERLINK("x")', "+1", "@all", "a;=1+1", "<img src=x>&amp;", "[a](b) ![c](d)", "**a** `b` _c_ ~~d~~ | e\\"),
    *("a\n::error::b", "::stop-commands::a", "##[error]a", "\x1b[2Ja\x07", "a\u202eb", "]]>\uffff", "100%0A, {0}"),
]
BREACH = [(1, "ada", "bo"), (3, "ada", "bo")]


@pytest.fixture
def hostile(export):
    export(*((2 * place + day, name, f"rival {place}") for place, name in enumerate(HOSTILE) for day in (1, 2)))


@pytest.mark.parametrize("form", FORMATS)
def test_no_format_lets_a_name_reach_a_terminal_or_a_runner(form, hostile, audit):
    outcome = audit("--format", form, "--all")
    assert (outcome.code, outcome.out.count("rival ") >= len(HOSTILE)) == (1, True)
    printed = outcome.out + outcome.err
    assert not re.search("[\x00-\x09\x0b-\x1f\u202e]|##\\[", printed)
    commands = [line for line in printed.split("\n") if line.lstrip().startswith("::")]
    assert [line for line in commands if not re.match("::(error file=export/|notice title=)", line)] == []
    assert sum(line.startswith("::error") for line in commands) == len(HOSTILE) * (form == "github")


@pytest.mark.parametrize("command", ["audit", "standings"])
@pytest.mark.parametrize("separator", ",;")
def test_no_cell_of_a_csv_is_a_formula(command, separator, hostile, cli):
    written = cli(command, "export", "--rules", "itsyourturn", "--format", "csv").out
    cells = [cell for row in csv.reader(io.StringIO(written), delimiter=separator) for cell in row]
    assert "'=HYPERLINK" in written
    assert [cell for cell in cells if cell.lstrip()[:1] in tuple("=+-@")] == []


def test_standings_that_were_guarded_for_a_spreadsheet_read_back_as_the_same_players(export, cli):
    export((1, "=ada", "-bo-"))
    cli("standings", "export", "--rules", "leapfrog", "-o", "final.csv")
    assert la.load("export", tables={"standings": "final.csv"}).table("standings")["player"].to_list() == [
        "=ada",
        "-bo-",
    ]


def test_a_csv_leaves_what_was_not_checked_to_stderr(export, audit):
    export(*BREACH)
    outcome = audit("--format", "csv")
    (row,) = csv.DictReader(io.StringIO(outcome.out))
    assert (row["check"], row["players"], row["games"], row["source_line"]) == ("rechallenge", "ada; bo", "g3; g1", "3")
    assert "not checked: vacation-quota" in outcome.err


def test_markdown_shows_names_as_they_are_with_no_markup(hostile, audit):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(audit("--format", "markdown").out)
    cells = [token.children for token in tokens if token.type == "inline" and "rival " in token.content]
    assert [{child.type for child in children} for children in cells] == [{"text"}] * len(HOSTILE)
    shown = [children[0].content.replace("\u2060", "") for children in cells]
    assert [words.partition(" challenged")[0] for words in shown[:7]] == HOSTILE[:7]


def test_junit_has_a_test_for_each_check_and_never_passes_what_was_not_checked(hostile, audit):
    suite = ElementTree.fromstring(audit("--format", "junit", "--require", "vacation-quota,rematch-limit").out)[0]
    outcomes = {case.get("name"): [child.tag for child in case] for case in suite.iter("testcase")}
    assert outcomes["rechallenge"] == ["failure"]
    assert outcomes["accept-cap"] == []
    assert outcomes["vacation-too-short"] == outcomes["challenge-range (in full)"] == ["skipped"]
    assert outcomes["vacation-quota"] == outcomes["rematch-limit"] == ["error"]
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == [str(len(outcomes)), "1", "2"]


def test_sarif_points_at_the_row_and_marks_what_was_accepted(export, audit):
    export(*BREACH)
    audit("-o", "old.json")
    export(*BREACH, (5, "[cy](x) {0}", "di"), (6, "[cy](x) {0}", "di"))
    audit("--baseline", "old.json", "-o", "audit.sarif")
    (run,) = json.loads(Path("audit.sarif").read_text())["runs"]
    old, new = run["results"]
    assert (old["baselineState"], new["baselineState"], new["level"]) == ("unchanged", "new", "error")
    assert new["message"]["text"].startswith("\\[cy\\](x) {{0}} challenged di")
    place = {"artifactLocation": {"uri": "export/games.csv"}, "region": {"startLine": 5}}
    assert new["locations"] == [{"physicalLocation": place}]
    assert new["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert "vacation-quota: not checked" in str(run["invocations"])


def test_annotations_name_the_file_from_where_the_job_runs(export, cli):
    folder = export(*BREACH).rename("a, b: 100%")
    outcome = cli("audit", folder.resolve() / "games.csv", "--rules", "itsyourturn", "--format", "github")
    assert outcome.out.startswith("::error file=a%2C b%3A 100%25/games.csv,line=3,title=rechallenge (breach)::ada ")
    Path("stores").mkdir()
    cli("load", folder, "--into", "stores/ladder.duckdb")
    from_store = cli("audit", "stores/ladder.duckdb", "--rules", "itsyourturn", "--format", "github").out
    assert re.match(r"::error title=rechallenge \(breach\)::ada .* \(games.csv line 3\)", from_store)


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_copes_with_no_findings_and_gives_the_same_bytes_again(form, export, audit):
    export(BREACH[0])
    first = audit("--format", form)
    assert (first.code, first.out) == (0, audit("--format", form).out)
    assert len(first.out) > 80


def test_bad_rows_show_where_the_findings_would(export, audit):
    export((1, "ada", "bo"), (2, "cy", "cy"))
    github, junit = audit("--format", "github"), audit("--format", "junit")
    assert (github.code, junit.code) == (2, 2)
    assert github.out.startswith("::error file=export/games.csv,line=3,title=Bad row::")
    assert "games.csv line 3" in ElementTree.fromstring(junit.out).find(".//error").text


def described(value, schema):
    """Whether the schema names every field that it could."""
    if isinstance(value, list):
        return all(described(item, schema["items"]) for item in value) if "items" in schema else True
    known = schema.get("properties")
    return not (known and value) or all(name in known and described(one, known[name]) for name, one in value.items())


def test_json_follows_its_schema_and_keeps_names_exact(hostile, audit):
    id = json.loads(audit("--format", "json").out)["findings"][0]["id"]
    Path("waivers.toml").write_text("".join(f'[[waiver]]\nid = "{one}"\nreason = "r"\n' for one in (id, "gone")))
    options = ("--waivers", "waivers.toml", "--require", "vacation-quota", "--map", "game_id=game_id")
    record = json.loads(audit("--format", "json", "--as-of", "2024-03-01", *options).out)
    untimed = la.audit(la.load(pl.DataFrame({"winner": ["a"], "loser": ["b"]})), "elo").to_dict()
    for one in (record, untimed, la.audit(la.sample("dgcc"), "dgcc").to_dict()):
        jsonschema.validate(one, SCHEMA, format_checker=jsonschema.FormatChecker())
        assert described(one, SCHEMA)
    assert [finding["players"][0] for finding in record["findings"]] == HOSTILE
    assert (record["options"]["map"], record["tool"]["version"]) == ({"game_id": "game_id"}, la.__version__)


def test_the_digest_is_that_of_the_files_wherever_they_are(export):
    games = export(*BREACH) / "games.csv"
    before, digest = la.audit("export", "elo").to_json(), hashlib.sha256(games.read_bytes()).hexdigest()
    listing = hashlib.sha256(f"{digest}  games.csv\n".encode()).hexdigest()
    assert json.loads(before)["input"] == {"sha256": listing, "files": [{"file": "games.csv", "sha256": digest}]}
    assert la.audit(games.parent.rename("moved"), "elo").to_json() == before


def test_frames_have_a_digest_too():
    def digest(loser):
        return la.audit(la.load(pl.DataFrame({"winner": ["a"], "loser": [loser]})), "elo").to_dict()["input"]["sha256"]

    assert digest("b") == digest("b") != digest("c")


@pytest.mark.parametrize("name", preset_names())
def test_the_recorded_settings_are_a_rule_set_that_repeats_the_audit(name, export):
    rules = la.rule_set(name, k=12.5, drop_table={1: 2, 5: 3}, rechallenge_wait="90 minutes")
    record = json.loads(la.audit(export(*BREACH), rules, select=[]).to_json())
    assert la.rule_set(record["settings"]).settings == rules.settings
