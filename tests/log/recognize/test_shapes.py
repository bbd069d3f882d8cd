"""Which column is which, and who won."""

import pytest

import ladder_audit as la
from tests.log.helpers import DRAW, LOSS, WIN, column, games, refusal, warned, write, write_tables

THREE = [("ada", "bo", WIN), ("bo", "cy", LOSS), ("cy", "ada", DRAW)]


@pytest.mark.parametrize(
    "content",
    [
        "player1,player2,result\nada,bo,1-0\nbo,cy,0-1\ncy,ada,½-½",
        " PLAYER 1 ,Player_2,Outcome\nada,bo,W\nbo,cy,L\ncy,ada,D",
        "Black,White,Result\nbo,ada,1-0\ncy,bo,0-1\nada,cy,1/2",
        "white,black,result\nada,bo,White wins\nbo,cy,black\ncy,ada,Draw",
        "white,black,result\nada,bo,W+R\nbo,cy,B+6.5\ncy,ada,draw",
        "challenger,defender,winner\nada,bo,ada\nbo,cy, CY\ncy,ada,tie",
        "challenger,defender,winner\nada,bo,Challenger\nbo,cy,defender\ncy,ada,0.5",
        "Player A,Player B,Winner\nada,bo,A\nbo,cy,B\ncy,ada,=",
        "p1,p2,winner\nada,bo,1\nbo,cy,2\ncy,ada,0",
        "p1,p2,result\nada,bo,ada\nbo,cy,cy\ncy,ada,draw",
        "home,away,result\nada,bo,1\nbo,cy,2\ncy,ada,X",
        "HomeTeam,AwayTeam,FTR\nada,bo,H\nbo,cy,A\ncy,ada,D",
        "home,away,away_score,home_score\nada,bo,9,10\nbo,cy,3,0\ncy,ada,2,2",
        "Away,Score,Home,Score\nbo,9,ada,10\ncy,3,bo,0\nada,2,cy,2",
        "Team,Score,Team,Score\nada,10,bo,9\nbo,0,cy,3\ncy,2,ada,2",
        "Player,Score,Opponent,Opponent Score\nada,10,bo,9\nbo,0,cy,3\ncy,2,ada,2",
        "p1,p2,p1 points,p2 points,p1 sets,p2 sets\nada,bo,40,45,2,1\nbo,cy,44,40,1,2\ncy,ada,9,9,1,1",
        "White,Black,P1,P2,Result\nada,bo,1,0,1-0\nbo,cy,0,1,0-1\ncy,ada,.5,.5,½-½",
        "p1,p2,score\nada,bo,21-15\nbo,cy,9:11\ncy,ada,2 – 2",
        'p1,p2,score\nada,bo,"6-4, 3-6, 7-6(5)"\nbo,cy,6-0 4-6 4-6\ncy,ada,draw',
        "p1,p2,winner,result\nada,bo,ada,3-1\nbo,cy,cy,3-0\ncy,ada,,2-2",
        "p1,p2,winner,status\nada,bo,ada,mate\nbo,cy,cy,resign\ncy,ada,,draw",
        "p1,p2,winner,draw\nada,bo,ada,\nbo,cy,cy,no\ncy,ada,,Draw",
        "p1_name,p1_id,p2_name,p2_id,winner_id\nada,1,bo,2,1\nbo,2,cy,3,3\ncy,3,ada,1,draw",
        "p1,p2,result\nada,bo,W 3-1\nbo,cy,Lost on time\ncy,ada,Draw (agreement)",
        "Your name,Opponent's name,Who won?\nada,bo,ada\nbo,cy,cy\ncy,ada,draw",
        "white,x,black\nada,1-0,bo\nbo,0-1,cy\ncy,½-½,ada",
    ],
)
def test_every_shape_gives_the_same_games(tmp_path, content):
    log = la.load(write(tmp_path, content))
    assert games(log) == THREE
    assert log.warnings == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("p1,p2,winner\nada,bo,1\nbo,cy,0", "the winner is neither"),
        ("p1,p2,winner\nada,bo,cy", "line 2, column 'winner', value 'cy': the winner is neither ada nor bo"),
        ("p1,p2,winner,result\nada,bo,bo,1-0", "the result and the winner disagree"),
        ("p1,p2,winner,result\nada,bo,BO,1-0", "the result and the winner disagree"),
        ("p1,p2,winner,result\nada,bo,ada,3-1\nbo,cy,,3-1", "has no winner"),
        ("p1,p2,winner,loser\nada,bo,ada,ada", "also the loser"),
        ("p1,p2,winner,draw\nada,bo,ada,yes", "both drawn and won"),
        ("p1,p2,result\nada,ADA,1-0", "faces or partners themselves"),
        ("p1,p2,result\nada,bo,2", "not a result"),
        ("p1,p2,result\nada,bo,01-Jan", "Excel turns results"),
        ("p1,p2,score\nada,bo,45293", "Excel turns results"),
        ("p1,p2,result\nada,bo,21:15:00", "Excel turns results"),
        ("p1,p2,result\nada,bo,1-1 (4-3 pens)", "not a result"),
        ("white,black,result\nada,bo,1-0\nbo,cy,0-0", "double forfeit"),
        ("p1,p2,score1,score2\nada,bo,3,", "only one of the two scores"),
        ("p1,p2,score\nada,bo,7\nbo,cy,9", 'map={"winner": "HEADER"}'),
        ("player1,player2,player3,player4,result\na,b,c,d,1-0", "third player"),
        ("p1,p2,result,result\nada,bo,1-0,0-1", "both 'result' and 'result (again)'"),
        ("p1,p2,Result (Ada),Result (Bo)\nada,bo,1,0", "could be result"),
        ("ada,bo,1-0\nbo,cy,0-1", "columns="),
        ("p1,p2,result,white\nada,bo,1-0,cy", "not in the game"),
    ],
)
def test_what_cannot_be_settled_is_refused(tmp_path, content, cause):
    assert cause in refusal(write(tmp_path, content))


@pytest.mark.parametrize(
    ("content", "doubt"),
    [
        ("winner,loser,notes\nada,bo,draw", "'notes' says draw"),
        ("winner,loser,score\nada,bo,½-½", "'score' says draw"),
        ("winner,loser,winner_score,loser_score\nada,bo,2,2", "score is level"),
        ("Away,Home,Score\nbo,ada,3-1", "read from the side of 'Home'"),
        ("player,opponent,colour,result\nada,bo,black,1-0", "read from the side of 'player'"),
        ("player,opponent,result\nada,bo,W\nbo,ada,L", "once for each player"),
        ("p1,p2,result,deleted\nada,bo,1-0,true\nada,bo,1-0,false", "line 2: marked in 'deleted'"),
        ("p1,p2,result,score1,score2\nada,bo,1-0,1,3", "scores favor the other side"),
        ("p1,p2,result\nada,BYE,1-0", "taken as the name of a player: 'BYE'"),
    ],
)
def test_what_may_mean_something_else_gets_a_warning(tmp_path, content, doubt):
    log = la.load(write(tmp_path, content))
    assert games(log)[0][::2] == ("ada", WIN)
    assert warned(log, doubt), log.warnings


def test_winner_and_loser_can_be_a_draw(tmp_path):
    log = la.load(write(tmp_path, "winner,loser,result\nada,bo,0-1\nbo,cy,draw\ncy,ada,"))
    assert games(log) == [("ada", "bo", WIN), ("bo", "cy", DRAW), ("cy", "ada", WIN)]


def test_a_winner_settles_a_level_score(tmp_path):
    assert games(la.load(write(tmp_path, "p1,p2,result,winner\nada,bo,1-1,bo"))) == [("ada", "bo", LOSS)]


def test_a_player_may_be_called_like_a_result(tmp_path):
    log = la.load(write(tmp_path, "p1,p2,winner\nDraw,White,White\nDraw,White,draw"))
    assert games(log) == [("Draw", "White", LOSS), ("Draw", "White", WIN)]


def test_a_sides_header_fills_its_role(tmp_path):
    log = la.load(write(tmp_path, "white,black,challenger,result\nada,bo,black,1-0"))
    assert (column(log, "white"), column(log, "challenger")) == (["ada"], ["bo"])
    assert not la.load(write(tmp_path, "p1,p2,result\nada,bo,1-0")).has("games.challenger")


@pytest.mark.parametrize(
    ("header", "mapping"),
    [
        ("player1,partner1,player2,partner2,result", {}),
        ("Winner 1,Winner 2,Loser 1,Loser 2,x", {}),
        ("Team A Player 1,Team A Player 2,Team B Player 1,Team B Player 2,result", {}),
        ("a,b,c,d,x", {"winner": "a", "partner1": "b", "loser": "c", "partner2": "d"}),
        ("a,b,c,d,x", {"player1": "a", "partner1": "b", "player2": "c", "partner2": "d", "winner": "a"}),
    ],
)
def test_doubles_can_be_recorded(tmp_path, header, mapping):
    log = la.load(write(tmp_path, f"{header}\nada,bo,cy,di,1-0"), map=mapping)
    seats = log.games.select("player1", "partner1", "player2", "partner2", "result")
    assert seats.rows() == [("ada", "bo", "cy", "di", WIN)]


def test_free_for_all_games_take_their_players_from_seats(tmp_path):
    seats = "game_id,player,place\ng1,ada,3\ng1,bo,1\ng1,cy,2\ng2,ada,\ng2,bo,\ng2,cy,"
    games_csv = "game_id,started_at,ended_at\ng1,2024-01-01,2024-01-02\ng2,2024-01-03,"
    assert games(la.load(write_tables(tmp_path, games=games_csv, seats=seats))) == [
        ("bo", "cy", WIN),
        ("ada", "bo", "*"),
    ]


def test_map_turns_the_sides_and_their_scores_together(tmp_path):
    path = write(tmp_path, "home_team,away_team,home_score,away_score\nbo,ada,0,1")
    assert games(la.load(path, map={"player1": "away_team", "player2": "home_team"})) == [("ada", "bo", WIN)]


def test_a_winner_may_be_the_side_that_a_mapped_header_names(tmp_path):
    path = write(tmp_path, "red_1,blue_1,winner\nada,bo,Blue")
    assert games(la.load(path, map={"player1": "red_1", "player2": "blue_1"})) == [("ada", "bo", LOSS)]


def test_map_can_say_that_a_column_is_not_what_it_seems(tmp_path):
    path = write(tmp_path, "match_id,p1,p2,result\n1,ada,bo,1-0\n1,ada,bo,0-1")
    assert "conflicts with games.csv line 2" in refusal(path)
    assert la.load(path, map={"game_id": "_"}).games["match_id"].to_list() == ["1", "1"]


def test_map_reaches_other_tables_and_names_its_mistakes(tmp_path):
    write_tables(tmp_path, games="winner,loser\nada,bo", vacations="Absentee,from\nbo,2024-01-13")
    assert column(la.load(tmp_path, map={"vacations.player": "Absentee"}), "player", "vacations") == ["bo"]
    assert 'map={"vacations.player": "HEADER"}' in refusal(tmp_path)
    assert "Did you mean 'player1'" in refusal(tmp_path, map={"playr1": "winner"})
    assert "Did you mean 'winner'" in refusal(tmp_path, map={"player1": "winer"})


def test_columns_names_a_file_with_no_header(tmp_path):
    path = write(tmp_path, "x,Red,Blue,1-0\ny,Blue,Red,1-0")
    assert games(la.load(path, columns="_,player1,player2,result")) == [("Red", "Blue", WIN), ("Blue", "Red", WIN)]
    assert la.load(path, columns="_,player1,player2,result").origin.readings[0].kept == []
    assert "gives 3 names, but the rows have 4 fields" in refusal(path, columns="player1,player2,result")


def test_unknown_columns_and_words_are_kept(tmp_path):
    content = "p1,p2,result,termination,Venue,_row,source_line\na,b,1,Checkmate,Pub,x,y\na,b,0,Fire alarm,,,"
    log = la.load(write(tmp_path, content))
    assert column(log, "termination") == ["normal", "Fire alarm"]
    assert column(log, "Venue") == ["Pub", None]
    assert column(log, "source_line") == [2, 3]
    assert log.origin.readings[0].kept == ["Venue", "row (kept)", "source_line (kept)"]


def test_scheduled_games_have_no_result_and_no_times(tmp_path):
    path = write(tmp_path, "date,home,away,home_score,away_score\n2024-01-13,a,b,1,0\n2024-02-13,b,a,NA,NA")
    log = la.load(path)
    assert column(log, "result") == [WIN, "*"]
    assert column(log, "ended_at") == ["2024-01-13", None]
    assert column(log, "scheduled_at") == [None, "2024-02-13"]
    assert warned(log, "line 3", "scheduled")
    assert column(la.load(path, blank_result="draw"), "result") == [WIN, DRAW]


def test_a_status_column_overrules_scores(tmp_path):
    rows = ["finished,1,0", "Scheduled,0,0", "in progress,2,1", "cancelled,0,0"]
    content = "status,score1,score2,p1,p2,date\n" + "".join(f"{row},a,b,2024-01-13\n" for row in rows)
    log = la.load(write(tmp_path, content))
    assert column(log, "result") == [WIN, "*", "*", "void"]
    assert column(log, "started_at") == [None] * 4
    assert column(log, "ended_at") == ["2024-01-13", None, "2024-01-13", "2024-01-13"]
    assert column(log, "scheduled_at") == [None, "2024-01-13", None, None]


def test_a_game_that_ended_needs_a_result(tmp_path):
    content = "started_at,ended_at,p1,p2,result\n2024-01-13,2024-01-14,a,b,"
    assert "has ended but has no result" in refusal(write(tmp_path, content))


@pytest.mark.parametrize(
    ("separator", "written", "meant"),
    [
        (";", ["1500,5", "1.612,25"], [1500.5, 1612.25]),
        (";", ["1 500", "1'612.5"], [1500, 1612.5]),
        (",", ['"1,500"', "987"], [1500, 987]),
        (",", ["1500.125", "n/a"], [1500.125, None]),
    ],
)
def test_numbers_in_local_styles(tmp_path, separator, written, meant):
    players = f"player{separator}rating\na{separator}{written[0]}\nb{separator}{written[1]}"
    log = la.load(write_tables(tmp_path, games="winner,loser\na,b", players=players))
    assert column(log, "rating", "players") == meant


def test_a_number_that_could_be_either_is_refused(tmp_path):
    write_tables(tmp_path, games="winner,loser\na,b", players="player;rating\na;1.500")
    assert "decimal point or a thousands separator" in refusal(tmp_path)
