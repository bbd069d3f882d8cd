"""`ladder-audit validate` and `ladder-audit load`."""

import json

import pytest

from ladder_audit.cli.program import run
from tests.log.helpers import write

SOUND = "Club ladder\nDatum;White;Black;Score;Venue\n13.01.2024;Zoë;bo;1-0;Pub\n14.01.2024;bo;Zoë;½-½;Pub\n"
MISSPELT = "p1,p2,winner\nMargaret,bo,Margaret\nMargaret,bo,Magaret\n"


@pytest.fixture
def command(capsys):
    def call(*arguments) -> tuple[int, str, str]:
        return run([str(argument) for argument in arguments]), *capsys.readouterr()

    return call


def test_validate_shows_how_the_log_was_read(tmp_path, command):
    code, out, err = command("validate", write(tmp_path, SOUND.encode("utf-16")))
    assert (code, err) == (0, "")
    for line in (
        *("games: 2 rows from games.csv", "  separator: semicolon", "  encoding: utf-16", "  header line: 2"),
        *("  dates: day-first", "  order: by time", "  result <- Score", "  kept, not interpreted: Venue"),
        "No problems.",
    ):
        assert line in out.splitlines()


def test_validate_says_which_checks_the_data_allows(tmp_path, command):
    def checks(*options) -> dict[str, list[str]]:
        report = json.loads(command("validate", write(tmp_path, SOUND), "--format", "json", *options)[1])
        return {one["check"]: one["needs"] for one in report["checks"]}

    assert checks()["rechallenge"] == []
    assert "vacations" in checks()["vacation-quota"]
    assert "vacation-quota" not in checks("--rules", "yahoo")


def test_validate_lists_every_problem(tmp_path, command):
    path = write(tmp_path, "p1,p2,result\n" + "a,b,\x1b[2J\n" * 80)
    code, out, err = command("validate", path)
    assert (code, out.count("not a result"), err) == (2, 80, "error: the log has 80 problems.\n")
    assert "\x1b" not in out
    report = json.loads(command("validate", path, "--format", "json")[1])
    assert (report["valid"], [problem["line"] for problem in report["problems"]]) == (False, list(range(2, 82)))


def test_suggested_aliases_are_ready_to_use(tmp_path, command):
    path, aliases = write(tmp_path, MISSPELT), tmp_path / "aliases.csv"
    code, out, _ = command("validate", path, "--aliases", aliases)
    assert code == 2
    assert aliases.read_text() == "alias,player\nMagaret,Margaret\n"
    assert f"\n{aliases.read_text()}" in out
    assert command("validate", tmp_path)[0] == 0
    code, _, err = command("validate", path, "--aliases", path)
    assert (code, path.read_text()) == (2, MISSPELT)
    assert "never overwritten" in err


@pytest.mark.parametrize(("content", "cause"), [("p1,p2,result\n", "no games"), ("a,b,1\n", "--columns")])
def test_validate_fails_on_a_file_with_nothing_to_read(tmp_path, command, content, cause):
    code, _, err = command("validate", write(tmp_path, content))
    assert code == 2
    assert cause in err


def test_load_says_what_changed_and_other_commands_take_the_store(tmp_path, command):
    store, options = tmp_path / "ladder.duckdb", ["--columns", "game_id,date,player1,player2,result"]
    first = write(tmp_path, "1,2024-01-13,ada,bo,1-0\n2,2024-01-14,bo,cy,*\n", "first.csv")
    second = write(tmp_path, "2,2024-01-15,bo,cy,0-1\n3,2024-01-16,cy,ada,1-0\n", "second.csv")
    assert "games: 2 added, 0 completed, 2 in all" in command("load", first, "--into", store, *options)[1]
    code, out, _ = command("load", first, second, "--into", store, *options)
    assert (code, out) == (0, f"Loaded into {store}\n  games: 1 added, 1 completed, 3 in all\n")
    assert command("validate", store)[0] == 0
    standings = command("standings", store, "--rules", "leapfrog", "--format", "csv")[1]
    assert [line.split(",")[2] for line in standings.splitlines()[1:]] == ["cy", "ada", "bo"]


def test_a_refused_load_creates_nothing(tmp_path, command):
    code, out, err = command("load", write(tmp_path, MISSPELT), "--into", tmp_path / "ladder.duckdb")
    assert (code, out) == (2, "")
    assert "line 3" in err
    assert [path.name for path in tmp_path.iterdir()] == ["games.csv"]
