"""Keepers' files in layouts that need no option, and two that need a query."""

from pathlib import Path

import pytest

import ladder_audit as la
from tests.log.helpers import DRAW, LOSS, WIN, column, games, recipe, refusal

CASES = Path(__file__).parent / "shapes"
EXPORTS = CASES / "exports"


def test_every_finished_tennis_score_reads():
    log = la.load(CASES / "tennis-scores" / "games.csv", skip_bad_rows=True)
    assert column(log, "result") == [WIN] * 9
    assert column(log, "score")[:2] == ["6-4 3-6 10-8", "7-6(5) 6-4"]
    assert dict(log.rejected.select("value", "problem").rows()) == {
        **dict.fromkeys(("6-3 2-1 ret.", "w/o", "walkover", "3-6 1-0 ret"), "this does not say who won"),
        "6-4 3-5": "this score is unfinished",
    }


def test_a_walkover_or_retirement_takes_its_winner_from_the_winner_column():
    log = la.load(CASES / "tennis-scores" / "with_winner.csv")
    assert log.games.select("result", "termination").rows() == [
        *((LOSS, None), (WIN, "resign")),
        *((WIN, "forfeit"), (WIN, "forfeit")),
    ]


MONTHS = sorted((CASES / "monthly").iterdir())


@pytest.mark.parametrize("source", [CASES / "monthly", MONTHS, MONTHS[::-1]])
def test_march_settles_the_dates_of_april(source):
    log = la.load(source)
    assert sorted(column(log, "ended_at")) == ["2024-03-01", "2024-03-20", "2024-04-01", "2024-04-05"]
    assert log.warnings == []


def test_monthly_sheets_are_one_log():
    log = la.load(CASES / "sheets" / "months.xlsx")
    assert column(log, "source_file") == ["months.xlsx[March]"] * 5 + ["months.xlsx[April]"] * 2
    assert log.warnings == []


def test_a_column_for_each_set():
    log = la.load(CASES / "sheets" / "setcols.csv")
    assert log.games.select("result", "score").rows() == [(WIN, "6-4 3-6 7-5"), (LOSS, "1-6 1-6")]


def test_a_forms_own_times_are_not_the_games():
    log = la.load(CASES / "sheets" / "msforms.csv")
    assert (column(log, "started_at"), column(log, "ended_at")) == ([None, None], ["2024-03-02", "2024-03-18"])


@pytest.mark.parametrize(
    ("name", "played", "terminations"),
    [
        ("ogs.json", [("ash", "bay", LOSS), ("bay", "cob", WIN), ("ash", "cob", LOSS)], "resign normal timeout"),
        (
            "chesscom.json",
            [("ash", "bay", WIN), ("cob", "ash", LOSS), ("bay", "cob", DRAW), ("bay", "ash", LOSS)],
            "normal resign normal timeout",
        ),
        ("keyed.json", [("ash", "bay", WIN), ("cob", "ash", WIN)], None),
    ],
)
def test_exports_read_with_no_option(name, played, terminations):
    log = la.load(EXPORTS / name)
    assert (games(log), log.warnings) == (played, [])
    assert log.games["ended_at"].null_count() == 0
    assert not terminations or column(log, "termination") == terminations.split()


def test_a_dump_compressed_with_zstandard():
    assert column(la.load(EXPORTS / "dump.pgn.zst"), "game_id") == ["1001", "1002", "1003"]


def test_a_bots_database(cli):
    done = cli("validate", EXPORTS / "bot.sqlite")
    assert done.code == 2
    assert "--query, from these tables:\n  qc_matches (match_id, at, ranked, winner)\n  qc_player_matches (" in done.err
    log = la.load(EXPORTS / "bot.sqlite", query=recipe("A bot's database"))
    assert (games(log), log.warnings) == ([("ash", "bay", WIN), ("cob", "ash", WIN)], [])


def test_results_as_codes():
    assert "'bot2_name'. Name the column" in (message := refusal(EXPORTS / "results.json"))
    assert message.endswith("reshape it in SQL with query=, from the table source.")
    log = la.load(EXPORTS / "results.json", query=recipe("Results as codes"))
    assert column(log, "result") == [WIN, LOSS, DRAW, "void"]
