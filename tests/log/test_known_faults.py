"""Faults that other ladder software has shipped, followed from the file to the standings."""

import time

import pytest

import ladder_audit as la
from tests.log.helpers import write, write_tables

PLAYERS = "player,rank\nada,1\nbo,2\ncy,3\ndi,4"


def ladder(folder, games: str, tz: str | None = None, **tables: str) -> list[tuple]:
    log = la.load(write_tables(folder, games=games, players=PLAYERS, **tables), tz=tz)
    return la.replay(log, "leapfrog").standings().select("player", "wins", "losses", "draws").rows()


def top(*arguments, **tables) -> list[str]:
    return [player for player, *_ in ladder(*arguments, **tables)[:3]]


@pytest.mark.parametrize(("listed", "winner"), [("bo", "Robert"), ("Robert", "bo"), ("bo", "bo")])
def test_a_player_renamed_during_a_game_still_wins_it(tmp_path, listed, winner):
    games = f"started_at,ended_at,p1,p2,winner\n2024-01-01,2024-01-20,ada,{listed},{winner}"
    standings = ladder(tmp_path, games, events="at,player,kind,value\n2024-01-10,bo,rename,Robert")
    assert standings[:2] == [("Robert", 1, 0, 0), ("ada", 0, 1, 0)]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="a process cannot change its zone on Windows")
@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "America/Los_Angeles"])
def test_standings_do_not_depend_on_the_hosts_zone(tmp_path, zone):
    # Read in the host's zone, the middle game would come first or last.
    games = "at,winner,loser\n2024-03-10T09:00Z,bo,ada\n2024-03-10 10:00,cy,bo\n2024-03-10T11:00Z,di,cy"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        found = top(tmp_path, games)
    time.tzset()
    assert found == ["di", "cy", "bo"]


def test_games_keep_their_order_when_the_clocks_go_back(tmp_path):
    times = ("2024-11-03 00:30", "2024-11-03 01:50", "2024-11-03 01:10", "2024-11-03 02:10")
    games = "at,winner,loser\n{},ada,di\n{},bo,ada\n{},cy,bo\n{},ada,di".format(*times)
    assert top(tmp_path, games, "America/Chicago") == ["cy", "bo", "ada"]


def test_results_at_one_time_go_by_seq_or_else_by_file_order(tmp_path):
    assert top(tmp_path, "date,winner,loser\n2024-01-13,bo,ada\n2024-01-13,cy,bo") == ["cy", "bo", "ada"]
    assert top(tmp_path, "date,winner,loser\n2024-01-13,cy,bo\n2024-01-13,bo,ada") == ["bo", "ada", "cy"]
    assert top(tmp_path, "seq,date,winner,loser\n2,2024-01-13,cy,bo\n1,2024-01-13,bo,ada") == ["cy", "bo", "ada"]


def test_games_imported_out_of_order_are_replayed_by_time(tmp_path):
    store = tmp_path / "ladder.duckdb"
    la.load(write_tables(tmp_path / "1", games="date,winner,loser\n2024-02-13,cy,bo", players=PLAYERS), into=store)
    la.load(write(tmp_path / "2", "date,winner,loser\n2024-01-13,bo,ada"), into=store)
    assert la.replay(la.load(store), "leapfrog").standings()["player"].to_list() == ["cy", "bo", "ada", "di"]


def test_a_draw_reported_twice_counts_once(tmp_path):
    games = "game_id,p1,p2,result\n7,ada,bo,draw\n7,bo,ada,draw\n7,ada,bo,draw"
    assert ladder(tmp_path, games)[:2] == [("ada", 0, 0, 1), ("bo", 0, 0, 1)]


def test_an_old_result_can_be_corrected(tmp_path):
    games = "date,p1,p2,result\n2020-01-13,ada,bo,1-0\n2024-01-13,cy,bo,1-0"
    assert top(tmp_path, games) == ["ada", "cy", "bo"]
    old_game = la.load(tmp_path).games["game_id"][0]
    assert top(tmp_path, games, corrections=f"game_id,result\n{old_game},0-1") == ["cy", "bo", "ada"]
    assert la.load(tmp_path).games["result"][0] == "1-0"


def test_doubles_count_for_all_four_players(tmp_path):
    standings = ladder(tmp_path, "player1,partner1,player2,partner2,result\nada,bo,cy,di,0-1")
    assert sorted(standings) == [("ada", 0, 1, 0), ("bo", 0, 1, 0), ("cy", 1, 0, 0), ("di", 1, 0, 0)]


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffDate,Player 1,Player 2,Result\r\n1/2/2024,Zoë,bo,0.5\r\n1/13/2024,cy,Zoë,1\r\n,,,\r\n",
        "Datum;Spieler 1;Spieler 2;Ergebnis\r\n02.01.2024;Zoë;bo;0,5\r\n13.01.2024;cy;Zoë;1,0\r\n".encode("cp1252"),
        "Ladder\t\t\t\n\ndate\tp1\tp2\tresult\n13 Jan 2024\tcy\tZoë\tW\n2 Jan 2024\tZoë\tbo\tD\n".encode("utf-16"),
    ],
)
def test_the_same_games_saved_another_way_give_identical_standings(tmp_path, content):
    clean = "ended_at,player1,player2,result\n2024-01-02,Zoë,bo,1/2-1/2\n2024-01-13,cy,Zoë,1-0\n"
    first, second = (la.replay(la.load(write(tmp_path, one)), "elo").standings() for one in (clean, content))
    assert first.equals(second)
