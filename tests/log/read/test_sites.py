"""Game servers' lists, and JSON whose records are keyed by id."""

import json

import pytest

import ladder_audit as la
from tests.log.helpers import WIN, column, games, warned, write


def loaded(folder, document):
    return la.load(write(folder, json.dumps(document, indent=1), "export.json"))


def go_game(number, **changes):
    players = {"white": {"id": 1, "username": "ash"}, "black": {"id": 2, "username": "bay"}}
    game = {"id": number, "players": players, "creator": 2, "ladder": 7, "outcome": "Resignation"}
    times = {"started": f"2025-03-0{number}T10:00:00Z", "ended": f"2025-03-1{number}T10:00:00Z"}
    return game | times | {"white_lost": False, "black_lost": True, "annulled": False} | changes


def test_open_annulled_and_casual_go_games(tmp_path):
    still_open = go_game(2, white_lost=True, outcome="", ended=None)
    results = [go_game(1), still_open, go_game(3, annulled=True), go_game(4, ladder=None)]
    log = loaded(tmp_path, {"next": "https://example.invalid/?page=2", "results": results})
    assert log.games.select("result", "cancelled_result").rows() == [(WIN, None), ("*", None), ("void", WIN)]
    assert column(log, "challenger") == ["bay"] * 3
    assert warned(log, "not a ladder game")
    assert warned(log, "one page of a longer list")


def test_go_games_of_no_ladder_all_count(tmp_path):
    log = loaded(tmp_path, [go_game(1, ladder=None)])
    assert (games(log), log.ladders, log.warnings) == ([("ash", "bay", WIN)], ["main"], [])


def test_a_query_sees_a_sites_games_as_they_are_read(tmp_path):
    path = write(tmp_path, json.dumps([go_game(1), go_game(2, ladder=8)]), "export.json")
    assert games(la.load(path, query="from source where ladder = 8")) == [("ash", "bay", WIN)]


def test_a_chess_game_in_progress(tmp_path):
    sides = {"white": "https://example.invalid/player/ash", "black": "https://example.invalid/player/bay"}
    game = {"url": "https://example.invalid/game/daily/9", "time_class": "daily", "start_time": 1741000000} | sides
    assert games(loaded(tmp_path, {"games": [game]})) == [("ash", "bay", "*")]


GAME = {"winner": "ash", "loser": "bay"}
NESTED = {"players": [{"name": "ash"}, {"name": "bay"}], "result": "1-0"}


@pytest.mark.parametrize(
    ("document", "ids"),
    [
        ({"a": GAME, "b": GAME}, "ab"),
        ({"a": NESTED, "b": NESTED}, "ab"),
        ({"matches": {"a": GAME, "b": None}}, "a"),
        ({"games": [None, GAME | {"id": "a"}]}, "a"),
        ({"version": 2, "data": {"games": {"a": GAME, "b": GAME}}}, "ab"),
        ({"meta": {"v": 1}, "data": {"count": 1, "items": [GAME | {"id": "a"}]}}, "a"),
    ],
)
def test_records_keyed_by_id(document, ids, tmp_path):
    log = loaded(tmp_path, document)
    assert (games(log), column(log, "game_id")) == ([("ash", "bay", WIN)] * len(ids), list(ids))
    assert log.games["source_line"].n_unique() == len(ids)
