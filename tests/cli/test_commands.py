import io
import json
import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from ladder_audit.bundled import preset_names
from ladder_audit.checks.catalog import CHECKS

CASES = Path(__file__).parents[1] / "cases"
IYT = (CASES / "itsyourturn/log", "--rules", "itsyourturn")
DGCC = CASES / "dgcc/log"


@pytest.fixture
def log(tmp_path):
    def write(*rows):
        (tmp_path / "games.csv").write_text("\n".join(["started_at,ended_at,player1,player2,result", *rows]), "utf-8")
        return tmp_path / "games.csv"

    return write


ONE, SOON_AFTER = "2024-01-01 10:00,2024-01-01 11:00,ada,bo,1-0", "2024-01-02 10:00,2024-01-02 11:00,ada,bo,0-1"


@pytest.mark.parametrize(
    ("name", "extra"), [("yahoo", []), ("squadleader", ["rating"]), ("dgcc", ["points", "games", "cumulative"])]
)
def test_standings_columns(cli, name, extra):
    as_csv, as_json = (
        cli("standings", CASES / name / "log", "--rules", name, "--format", form) for form in ("csv", "json")
    )
    table = pl.read_csv(io.StringIO(as_csv.out))
    assert table.columns == ["ladder", "rank", "player", "wins", "losses", "draws", *extra]
    assert (as_csv.code, json.loads(as_json.out)) == (0, table.to_dicts())
    assert "assumed:" in as_csv.err


def test_exit_codes(cli, log):
    rules = ("--rules", "itsyourturn")
    assert cli("audit", log(ONE), *rules).code == 0
    assert cli("audit", log(ONE, SOON_AFTER), *rules).code == 1
    assert cli("audit", log(ONE, SOON_AFTER), *rules, "--ignore", "rechallenge").code == 0
    assert cli("audit", log(ONE, SOON_AFTER), *rules, "--set", "rechallenge_wait=12h").code == 0
    assert cli("audit", log(ONE, ONE), "--rules", "elo").code == 0
    assert cli("audit", log(ONE, ONE), "--rules", "elo", "--fail-on", "lead").code == 1


@pytest.mark.parametrize(
    ("rows", "options", "said"),
    [
        ([], [], "no games"),
        ([ONE], ["--select", "vacation-quota"], "no check could run"),
        ([ONE, SOON_AFTER.replace("0-1", "banana")], [], "games.csv line 3, column 'result', value 'banana'"),
        ([ONE], ["--set", "k"], "KEY=VALUE"),
        ([ONE], ["--set", "kk=3"], "Did you mean 'k'"),
        ([ONE], ["--as-of", "tomorrow"], "not a time"),
        ([ONE], ["--ladder", "x"], "unknown ladder"),
        ([ONE], ["--format", "xml"], "--format"),
        ([ONE], ["-o", f"{__file__}/out.json"], "cannot be written"),
    ],
)
def test_bad_input_exits_2_with_a_message(cli, log, rows, options, said):
    code, _, err = cli("audit", log(*rows), "--rules", "itsyourturn", *options)
    assert (code, said in err, "Traceback" in err) == (2, True, False)


def test_an_internal_error_exits_3(cli, log, monkeypatch):
    monkeypatch.setattr("ladder_audit.engine.history.run", lambda plan: 1 / 0)
    assert cli("standings", log(ONE), "--rules", "elo").code == 3


def test_skipped_rows_mark_every_format(cli, log):
    arguments = (log(ONE, "x,y,a,a,?!"), "--rules", "elo", "--skip-bad-rows")
    assert "INCOMPLETE" in cli("standings", *arguments).out
    assert json.loads(cli("standings", *arguments, "--format", "json").out)[0]["incomplete"] is True
    assert json.loads(cli("audit", *arguments, "--format", "json").out)["incomplete"] is True


def test_output_goes_to_a_file_but_never_over_the_log(cli, log, tmp_path):
    source = log(ONE)
    assert cli("standings", source, "--rules", "elo", "-o", tmp_path / "out.json").out == ""
    assert json.loads((tmp_path / "out.json").read_text())[0]["rating"] == 1516
    assert [cli("standings", given, "--rules", "elo", "-o", source).code for given in (source, tmp_path)] == [2, 2]
    assert "ada,bo" in source.read_text()


def test_names_cannot_drive_the_terminal(cli, log):
    source = log(*(row.replace("ada", "a\x1b[2Jda") for row in (ONE, SOON_AFTER)))
    for command in ("standings", "audit"):
        out = cli(command, source, "--rules", "itsyourturn").out
        assert ("\x1b" in out, "a\\x1b[2Jda" in out) == (False, True)


def test_the_text_audit_groups_findings_and_says_what_was_not_checked(cli):
    brief, whole = cli("audit", *IYT).out, cli("audit", *IYT, "--all").out
    assert all(part in brief for part in ("BREACH  rechallenge (", "more (--all lists them)", "Not checked", "Assumed"))
    assert "more (--all" not in whole


@pytest.mark.slow
def test_json_is_the_same_bytes_on_any_host():
    def run(**environment):
        command = [sys.executable, "-m", "ladder_audit", "audit", *map(str, IYT), "--format", "json"]
        return subprocess.run(command, capture_output=True, env=os.environ | environment, check=False)

    here, there = (
        run(TZ="Asia/Tokyo", PYTHONHASHSEED="1", POLARS_MAX_THREADS="4"),
        run(TZ="America/Chicago", PYTHONHASHSEED="2", LC_ALL="C", POLARS_MAX_THREADS="1"),
    )
    assert (here.returncode, here.stdout) == (1, there.stdout)
    assert json.loads(here.stdout)["findings"]


def test_help_imports_nothing_heavy():
    code = "import sys; from ladder_audit.cli import run; run(['audit', '--help']); print(*sys.modules)"
    loaded = set(
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    )
    assert "click" in loaded
    assert loaded.isdisjoint({"polars", "duckdb", "pandera", "altair", "numba", "numpy", "pydantic"})


def test_rules_and_checks_describe_themselves(cli):
    assert all(name in cli("rules").out for name in preset_names())
    assert "(assumed)" in cli("rules", "netchess").out
    assert "K is 24" in cli("rules", "elo", "--set", "k=24").out
    listing = cli("checks").out
    assert all(check.name in listing and check.summary for check in CHECKS)
    assert "Turned on by: rechallenge_wait" in cli("checks", "rechallenge").out
    assert "Did you mean 'rechallenge'" in cli("checks", "rechalenge").err


def test_pair_and_cups(cli):
    boards = json.loads(cli("pair", DGCC, "--present", "gutepe,nuzivi", "--present", "zakihe", "--format", "json").out)
    assert [(row["board"], row["black"] is None) for row in boards] == [(1, False), (None, True)]
    assert json.loads(cli("cups", DGCC, "--format", "json").out)["fields"][0]["player"] == "gutepe"
    assert "Pawn's Cup (swiss)" in cli("cups", DGCC).out
    assert cli("pair", DGCC).code == 2


def test_a_real_log_with_misspelt_winners_is_refused(cli, real_logs):
    code, out, err = cli("standings", real_logs / "table_tennis.csv", "--rules", "elo")
    assert (code, out, err.count("table_tennis.csv line")) == (2, "", 32)


def test_a_ladder_is_found_in_either_unicode_form(cli, tmp_path):
    (tmp_path / "games.csv").write_text("ladder,winner,loser\nE\u0301lite,ada,bo\nopen,cy,di", "utf-8")
    outcome = cli("standings", tmp_path, "--rules", "elo", "--ladder", "\xe9lite")
    assert (outcome.code, "ada" in outcome.out, "cy" in outcome.out) == (0, True, False)
