import polars as pl

import ladder_audit as la
from tests.investigate.keeper import day, log_of

GAMES = ["ada bo", "ada cy", {"pair": "ada bo", "result": "1/2-1/2"}, "bo ada", {"pair": "ada bo", "counted": False}]


def test_a_players_record_and_streaks():
    history = la.replay(log_of(GAMES), "leapfrog")
    assert la.player_stats(history, "ada").drop("ladder").row(0) == (
        2,
        "ada",
        4,
        2,
        1,
        1,
        0.625,
        2,
        2,
        1,
        -1,
        day(1),
        day(4),
    )
    assert la.player_stats(history, since=day(2), until=day(3)).select("player", "games").rows() == [
        *(("ada", 2), ("bo", 1), ("cy", 1), ("di", 0), ("ed", 0))
    ]


def test_the_records_are_those_of_the_standings(request):
    history = la.replay(la.load(request.config.rootpath / "tests/cases/squadleader/log"), "squadleader")
    stats, columns = la.player_stats(history), ("player", "rank", "wins", "losses", "draws", "rating")
    assert stats.select(columns).equals(history.standings().select(columns))
    assert (stats["peak_rating"] >= stats["rating"]).all()


def test_head_to_head_is_from_the_players_side():
    found = la.head_to_head(la.replay(log_of(GAMES), "elo"), opponent="ada")
    assert found.select("player", "games", "wins", "losses", "draws").rows() == [("bo", 3, 1, 1, 1), ("cy", 1, 0, 1, 0)]


def test_partners_are_not_opponents_and_the_better_place_wins():
    doubles = la.replay(log_of([{"pair": "ada bo", "partner1": "cy", "partner2": "di"}]), "elo")
    assert la.head_to_head(doubles, "cy").select("opponent", "wins").rows() == [("bo", 1), ("di", 1)]
    seats = pl.DataFrame({"game_id": "g", "player": ["ada", "bo", "cy"], "place": [1, 2, 3]})
    hearts = la.replay(
        la.load({"games": pl.DataFrame({"game_id": ["g"], "ended_at": [day(0)]}), "seats": seats}), "elo"
    )
    assert la.head_to_head(hearts, "bo").select("opponent", "wins", "losses").rows() == [("ada", 0, 1), ("cy", 1, 0)]
