import polars as pl
import pytest

import ladder_audit as la
from tests.builders import build, event, game, moment, order_after

ABC = list("abc")


def top(log, rules="leapfrog", **options):
    return "".join(order_after(log, rules, **options))


def test_seq_orders_an_instant_only_if_everything_in_it_has_one():
    games = [game("c", "a", seq=2), game("b", "a", seq=1)]
    assert top(build(games, ABC)) == "bca"
    assert top(build(games, ABC, events=[event(0, "d", "join")])) == "cbad"


def test_at_one_instant_events_then_ends_then_starts():
    games = [game("c", "a", 0, 1), game("b", "a", 1, 1)]
    history = la.replay(build(games, ABC, events=[event(1, "a", "move_to", 2)]), "leapfrog")
    assert history.moves.filter(pl.col("cause") != "opening").select("player", "cause").rows() == [
        ("a", "admin"),
        ("c", "win"),
    ]
    assert history.games.select("rung1_start", "rung2_start", "rung1_end", "rung2_end").rows() == [
        (3, 1, 3, 2),
        (1, 3, 1, 3),
    ]


def test_file_order_can_overrule_a_date_that_steps_back():
    games = [game("b", "a", 0), game("c", "b", 5), game("a", "c", 3), game("a", "b", 6)]
    assert top(build(games, ABC)) == "cab"
    assert top(build(games, ABC, options={"order": "file"})) == "acb"


def test_with_no_times_file_order_holds():
    log = build([game("c", "a"), game("b", "c")], ABC, drop=["started_at", "ended_at"])
    with pytest.warns(la.LadderWarning, match="no times"):
        assert top(log, "yahoo") == "bca"
    with pytest.raises(la.LadderError, match="no times"):
        la.replay(log, "leapfrog").standings("2024-01-01")


def test_leaving_forfeits_open_games_once_and_rejoining_keeps_the_record():
    games = [game("b", "a", 0, 9, "0-1"), game("a", "c", 1, result="*")]
    log = build(games, ABC, events=[event(2, "a", "leave"), event(3, "a", "join")])
    with pytest.warns(la.LadderWarning, match="forfeits them whatever their rows say: g1"):
        history = la.replay(log, "leapfrog")
    assert history.standings().select("player", "wins", "losses").rows() == [("b", 1, 0), ("c", 1, 0), ("a", 0, 2)]
    assert history.games.select("ended_at", "result", "termination").rows() == [
        (moment(2), "1-0", "forfeit"),
        (moment(2), "0-1", "forfeit"),
    ]


def test_corrections_apply_at_the_games_own_place_and_the_latest_wins():
    corrections = [{"game_id": "g1", "result": result, "at": at} for result, at in (("0-1", 5), ("void", 7))]
    log = build([game("c", "a", 0), game("b", "a", 1)], ABC, corrections=corrections)
    assert [top(log, as_of=moment(at)) for at in (4, 5, 7)] == ["cba", "bac", "bac"]
    assert top(log, as_of=moment(4), restated=True) == "bac"
    assert la.replay(log, "leapfrog").standings()["losses"].sum() == 1
    assert log.games["result"].to_list() == ["1-0", "1-0"]


def test_an_uncounted_game_enters_its_players_and_changes_nothing():
    table = la.replay(build([game("a", "b", result="0-1", counted=False)]), "netchess").standings()
    assert table.select("player", "wins", "losses", "rating").rows() == [("a", 0, 0, 1500), ("b", 0, 0, 1500)]


def test_a_bare_date_is_the_end_of_that_day_in_the_ladders_zone():
    games = [game("b", "a", "2024-03-10T04:00:00Z"), game("c", "b", "2024-03-10T07:00:00Z")]
    assert top(build(games, ABC), as_of="2024-03-10") == "cba"
    assert top(build(games, ABC, options={"tz": "America/Chicago"}), as_of="2024-03-09") == "bac"


def test_midnights_follow_daylight_saving():
    log = build([game("a", "b", "2024-03-09 12:00", "2024-03-11 12:00")], ABC, options={"tz": "America/Chicago"})
    moves = la.replay(log, la.rule_set("yahoo", defense_grace=0)).moves.filter(pl.col("cause") == "demotion")
    assert moves["at"].unique().sort().dt.strftime("%d %H").to_list() == ["10 06", "11 05"]


def test_each_ladder_has_its_own_clock_and_settings():
    games = [game("b", "a", 0, ladder="x"), game("c", "a", 0, ladder="y"), game("c", "d", 90, ladder="y")]
    log = build(games, ABC, ladders=[{"ladder": "y", "movement": "elo"}])
    table = la.replay(log, la.rule_set("leapfrog", inactivity="30d")).standings()
    assert table.select("ladder", "player").rows() == [("x", "b"), ("x", "a"), ("x", "c"), ("y", "c"), ("y", "d")]
    assert table["rating"].is_null().to_list() == [True, True, True, False, False]


def test_a_trajectory_names_who_pushed_a_player_down():
    path = la.replay(build([game("c", "a")], ABC), "leapfrog").trajectory("B")
    assert path.select("rung", "cause", "by", "game_id").rows() == [(2, "opening", "b", None), (3, "win", "c", "g1")]


def test_netchess_shows_games_in_progress_and_the_game_list():
    history = la.replay(
        build([game("a", "b", 0, 2, opening="French", plies=61), game("a", "c", 1, result="*")]), "netchess"
    )
    assert history.standings(moment(1))["in_progress"].to_list() == [2, 1, 1]
    assert history.games.select("opening", "plies", "result", "ended_at").row(0) == ("French", 61, "1-0", moment(2))


def test_mistakes_get_a_remedy():
    history = la.replay(build([game("ada", "bo")]), "elo", as_of="2024-02-01")
    for call, remedy in (
        (lambda: history.trajectory("adda"), "Did you mean 'ada'"),
        (lambda: history.standings(ladder="mian"), "Did you mean 'main'"),
        (lambda: history.standings("soon"), "Write it like"),
        (lambda: history.standings("2024-03-01"), "Replay it again"),
        (lambda: la.replay("games.csv", "elo"), "load"),
    ):
        with pytest.raises(la.LadderError, match=remedy):
            call()


def test_only_those_who_share_first_place_draw_a_free_for_all():
    seats = [
        {"game_id": "g1", "player": player, "place": place} for player, place in zip("abc", (3, 1, 1), strict=True)
    ]
    table = la.replay(build([{"ended_at": 0}], seats=seats), "leapfrog").standings()
    assert table.select("player", "wins", "losses", "draws").rows() == [("a", 0, 1, 0), ("b", 0, 0, 1), ("c", 0, 0, 1)]


def test_ratings_resume_from_a_published_table():
    table = [
        {"at": 1, "player": player, "rating": rating} for player, rating in (("a", 1516), ("b", 1700), ("c", 1700))
    ]
    history = la.replay(build([game("a", "b", 0), game("c", "b", 2)], standings=table), "elo", from_table=moment(1))
    assert [dict(history.standings(moment(at)).select("player", "rating").rows()) for at in (0, 1, 2)] == [
        {"a": 1516, "b": 1484},
        {"a": 1516, "b": 1700, "c": 1700},
        {"a": 1516, "b": 1684, "c": 1716},
    ]
