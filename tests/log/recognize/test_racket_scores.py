"""Scores of several sets, walkovers and retirements, and singles in a sheet for doubles."""

import pytest

import ladder_audit as la
from ladder_audit.log.recognize.outcomes.results import read_result
from tests.log.helpers import LOSS, WIN, column, games, refusal, warned, write


@pytest.mark.parametrize(
    ("score", "result"),
    [
        *(("4-6 6-4 8-10", LOSS), ("6:4; 6:7 (4:7); 7:5", WIN), ("6–4 / 6–2", WIN), ("4/6 6/7(5)", LOSS)),
        *(("6-4 4-6 [7-10]", LOSS), ("6-4 6-7(4) (10-8)", WIN), ("6-4 6-7 (10-8)", WIN), ("6-4 4-6 0-1(8)", LOSS)),
        *(
            ("46 63 810", LOSS),
            ("76(5) 64", WIN),
            ("119 811 1210", WIN),
            ("4-2 1-4 4-1", WIN),
            ("3-1 (11-9, 8-11)", WIN),
        ),
        *(("6-4 4-6 (MTB 10-8)", WIN), ("21-15 18-21 11-7", WIN), ("10-8 5-3", WIN), ("7-2 3-1", WIN)),
        *(
            ("6-4 3-1", None),
            ("9-5 9-2 3-1", None),
            ("6-4 6-6", None),
            ("6-4 6-7 (5-7)", None),
            ("6-4 6-7 (10-12)", None),
            ("21 15", None),
        ),
    ],
)
def test_who_won(score, result):
    told = read_result(score)
    assert (told and told.result) == result


@pytest.mark.parametrize(
    "score",
    ["6-3 2-1 ret.", "6/3 1/2 rtd", "6-3, 2-1 (retired)", "63 21 ret", "6-3 2-1 retired hurt", "6-7(4) 0-1 RET"],
)
def test_a_retirement_says_only_how_the_game_ended(score):
    assert read_result(score) == (None, "resign", None)


@pytest.mark.parametrize("header", ["Result", "Score"])
def test_a_walkover_beside_a_blank_winner_is_a_bad_row(header, tmp_path):
    assert "nothing says who won" in refusal(write(tmp_path, f"Challenger,Opponent,Winner,{header}\nAnn,Bo,,w/o\n"))


def test_a_remark_beside_a_name_is_no_new_player(tmp_path):
    rows = "Winner,Loser\nAnn (w/o),Bo\nCy,Bo (ret.)\nAnn,Col. Ed (ret.)\nCol. Ed (ret.),Cy\n"
    log = la.load(write(tmp_path, rows))
    assert [game[:2] for game in games(log)][:3] == [("Ann", "Bo"), ("Cy", "Bo"), ("Ann", "Col. Ed (ret.)")]
    assert column(log, "termination") == ["forfeit", "resign", None, None]


def test_set_columns_with_a_tie_break_and_beside_a_winner(tmp_path):
    log = la.load(write(tmp_path, "P1,P2,1st set,2nd set,Match tiebreak\nAnn,Bo,6-4,4-6,8-10\n"))
    assert log.games.select("result", "score").rows() == [(LOSS, "6-4 4-6 (8-10)")]
    log = la.load(write(tmp_path, "P1,P2,Winner,Set 1,Set 2\nAnn,Bo,Bo,6-4,2-1 ret\n"))
    assert log.games.select("result", "termination", "score").rows() == [(LOSS, "resign", "6-4 2-1 ret")]


@pytest.mark.parametrize(
    ("headers", "sets"),
    [
        *(("Score,,", "6-4,0-6,0-6"), ("Result,,", "6-4,0-6,0-6"), ("Leg 1,Leg 2,Leg 3", "2-1,0-5,0-5")),
        *(("Set 1,Set 2,Set 3", "64,06,06"), ("Set 1,Set 2,Set 3", "1-6,1-6,0-0")),
    ],
)
def test_every_set_counts(headers, sets, tmp_path):
    assert games(la.load(write(tmp_path, f"P1,P2,{headers}\nAnn,Bo,{sets}\n"))) == [("Ann", "Bo", LOSS)]


def test_a_score_does_not_decide_a_game_that_someone_gave_up(tmp_path):
    assert "nothing says who won" in refusal(write(tmp_path, "P1,P2,Score\nAnn (ret),Cy,6-3\n"))


def test_a_set_that_a_spreadsheet_made_a_date_is_a_bad_row(tmp_path):
    assert "line 2" in refusal(write(tmp_path, "P1,P2,Set 1,Set 2,Set 3\nAnn,Bo,6-0,04-Jun,0-6\n"))


def test_one_name_in_both_seats_is_a_single_player(tmp_path):
    log = la.load(write(tmp_path, "player1,partner1,player2,partner2,result\nAnn,ann,Bo,Bo,1-0\nAnn,Cy,Bo,Bo,0-1\n"))
    assert log.games.select("partner1", "partner2").rows() == [(None, None), ("Cy", None)]


def test_a_form_with_no_date_of_play_says_what_dates_its_games(tmp_path):
    log = la.load(write(tmp_path, "Start time,Completion time,Winner,Loser\n3/20/24 19:15:02,3/20/24 19:16:00,a,b\n"))
    assert (column(log, "started_at"), column(log, "ended_at")) == ([None], ["2024-03-20 19:16"])
    assert warned(log, "when the form was sent")
