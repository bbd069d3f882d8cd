import json

import pytest

QUESTIONS = [
    ("explain", "--player", "ada"),
    ("explain", "--game", "3"),
    ("challenges", "--player", "ada"),
    ("stats",),
    ("stats", "--player", "ada", "--opponent", "bo"),
]


@pytest.fixture
def log(tmp_path):
    (tmp_path / "games.csv").write_text("ladder,game_id,winner,loser\nA,1,ada,bo\nB,2,cy,ada\nA,3,bo,ada\n")
    return tmp_path


@pytest.mark.parametrize("rules", ["itsyourturn", "elo", "dgcc"])
@pytest.mark.parametrize("question", QUESTIONS)
def test_each_answers_on_several_ladders_with_no_times(cli, log, rules, question):
    code, out, _ = cli(question[0], log, "--rules", rules, *question[1:])
    assert code == 0
    assert "ada" in out


@pytest.mark.parametrize("question", QUESTIONS)
def test_json_is_marked_when_rows_were_skipped(cli, log, question):
    with (log / "games.csv").open("a") as file:
        file.write("A,4,bo,bo\n")
    code, out, _ = cli(question[0], log, "--rules", "elo", *question[1:], "--skip-bad-rows", "--format", "json")
    found = json.loads(out)
    assert code == 0
    assert (found[0] if question[0] == "stats" else found)["incomplete"] is True


@pytest.mark.parametrize(
    ("question", "words"),
    [
        (("explain",), "--player NAME, --game ID or --finding ID"),
        (("challenges", "--player", "adda"), "Did you mean 'ada'"),
        (("reconcile",), "no published standings"),
    ],
)
def test_bad_usage_exits_2(cli, log, question, words):
    code, out, err = cli(question[0], log, "--rules", "elo", *question[1:])
    assert (code, out) == (2, "")
    assert words in err


PLUGIN = '''
import polars as pl
import ladder_audit as la

@la.check("every-game", "notice")
def every_game(history):
    """Note each game."""
    return history.games.select("ladder", "game_id", "player1", message=pl.lit("a game"))
'''


def test_a_plugins_check_reaches_compare_and_the_report(cli, log, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    (folder / "mine.py").write_text(PLUGIN)
    given = (log, "--rules", "elo", "--plugin", folder / "mine.py")
    _, out, _ = cli("compare", *given, "--try", "k=16", "--format", "json")
    assert [one["findings"] for one in json.loads(out)["scenarios"]] == [3, 3]
    cli("report", *given, "-o", folder / "report.html")
    assert "Note each game." in (folder / "report.html").read_text(encoding="utf-8")
