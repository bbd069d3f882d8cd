from itertools import combinations

import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.messages import with_flags
from tests.builders import build, event, game
from tests.club.helpers import NIGHTS, evening, nights


def rated(players):
    return [{"player": player, "rating": 2000 - place} for place, player in enumerate(players)]


def table(games, **settings):
    rows = (
        la.replay(build(games), la.rule_set("dgcc", **settings))
        .standings()
        .select("player", "rank", "points", "games", "cumulative")
    )
    return {player: tuple(rest) for player, *rest in rows.rows()}


def test_points_then_games_then_cumulative():
    games = nights("ab e=f", "ca", "db")
    assert table(games) == {
        "a": (1, 1, 2, 3),
        "c": (2, 1, 1, 2),
        "d": (3, 1, 1, 1),
        "e": (4, 0.5, 1, 1.5),
        "f": (4, 0.5, 1, 1.5),
        "b": (6, 0, 2, 0),
    }
    assert table(games, games_tiebreak="fewer")["a"][0] == 3
    assert table(games, cumulative="nights_played")["a"][3] == 2


@pytest.mark.parametrize(
    ("player", "kind", "days", "result", "expected"),
    [
        ("b", "league_away", -2, "1-0", (1, 1)),
        ("b", "league_away", 4, "1/2-1/2", (0.5, 1)),
        ("a", "league_away", 1, "0-1", (1, 1)),
        ("z", "league_away", 1, "1-0", (1, 1)),
        ("b", "league_away", 5, "1-0", (0, 1)),
        ("z", "league_home", 0, "1-0", (1, 1)),
        ("b", "league_home", 1, "1-0", (0, 1)),
        ("b", "league_playoff", 3, "1-0", (0, 1)),
    ],
)
def test_league_games(player, kind, days, result, expected):
    found = table([*nights("ab"), game(player, "outsider", evening(0) + days, result=result, kind=kind)])
    assert found[player][1:3] == expected
    assert "outsider" not in found


def test_cup_nights_change_nothing():
    season, cup = nights("ab", "ba cd"), game("b", "a", evening(2), kind="cup")
    with_cup = build([*season, cup], events=[event(evening(2, 0), "a", "sign_in")])
    assert la.replay(with_cup, "dgcc").standings().equals(la.replay(build(season), "dgcc").standings())


def boards(history, *present, **options):
    return [
        "".join(sorted(filter(None, row)))
        for row in la.pair(history, *present, **options).select("white", "black").rows()
    ]


def test_the_highest_meets_the_next_highest_available_with_backtracking():
    history = la.replay(build(nights("a=b c=d e=f"), players=rated("abcdef")), "dgcc")
    assert boards(history, list("abcdef")) == ["ac", "be", "df"]


def test_the_oldest_exclusion_gives_way_and_colors_swap():
    paired = la.pair(la.replay(build(nights("ab cd", "ac bd", "ad bc")), "dgcc"), list("abcd"))
    assert paired.select("white", "black").rows() == [("b", "a"), ("d", "c")]
    assert paired["note"].str.contains("relaxed").all()


def test_sign_ins_say_who_is_present_and_who_has_sat_out():
    signed = [event(evening(night, 0), player, "sign_in") for night in (0, 1) for player in "abc"]
    log = build(nights("ab"), events=[*signed, event(evening(1, 16), "d", "sign_in")], players=rated("abc"))
    with pytest.warns(la.LadderWarning, match="signed in late: d"):
        assert boards(la.replay(log, "dgcc")) == ["ac", "b"]
    assert boards(la.replay(log, "dgcc"), night="2024-01-10") == ["ab", "c"]


def test_first_colors_are_by_seeded_lot_and_a_new_name_is_a_newcomer():
    history = la.replay(build(nights("ab")), "dgcc")
    with pytest.warns(la.LadderWarning, match="newcomer"):
        whites = [la.pair(history, ["A", "new"], seed=seed % 8)["white"].item() for seed in range(16)]
    assert set(whites) == {"a", "new"}
    assert whites[:8] == whites[8:]


def season(players, *cup_games):
    names = "abcdefghijklmnopqr"[:players]
    games = [
        game(a, b, NIGHTS[0], result="1/2-1/2", counted=False) for a, b in zip(names, names[1:] + "a", strict=True)
    ]
    played = [game(a, b, 200 + n, kind="cup", white=a) for n, (a, b) in enumerate(cup_games)]
    return la.cups(la.replay(build([*games, *played], players=rated(names)), "dgcc"))


@pytest.mark.parametrize(
    ("players", "sizes"), [(3, "K3"), (7, "K4 P3"), (8, "K4 R4"), (11, "K4 R4 P3"), (18, "K4 R4 B4 P6")]
)
def test_cup_fields(players, sizes):
    assert (
        " ".join(
            f"{cup[0]}{size}" for cup, size in season(players).fields.group_by("cup", maintain_order=True).len().rows()
        )
        == sizes
    )


def test_a_round_robin_meets_everyone_once_and_is_scored():
    cups = season(4, "da", "bc", "dc")
    assert {frozenset(pair) for pair in cups.schedule.select("white", "black").rows()} == set(
        map(frozenset, combinations("abcd", 2))
    )
    assert cups.schedule["round"].to_list() == [1, 1, 2, 2, 3, 3]
    assert cups.tables.select("rank", "player", "points").rows() == [(1, "d", 2), (2, "b", 1), (3, "a", 0), (3, "c", 0)]


def test_the_swiss_pairs_one_round_ahead_by_score():
    def round_of(cups, number):
        rows = (
            cups.schedule.filter(pl.col("cup") == "Pawn's Cup", pl.col("round") == number)
            .select("white", "black")
            .rows()
        )
        return ["".join(filter(None, row)) for row in rows]

    assert round_of(season(17), 1) == ["mo", "pn", "q"]
    assert round_of(season(17), 2) == []
    assert [set(board) for board in round_of(season(17, "mo", "pn"), 2)] == [set("mp"), set("qn"), set("o")]
    assert round_of(season(17, "mo", "pn", "pm", "nq", "qp", "om"), 4) == []


def test_errors_name_the_keyword_in_python_and_the_flag_on_the_command_line():
    seasons = la.replay(build([*nights("ab", ladder="spring"), *nights("cd", ladder="fall")]), "dgcc")
    with pytest.raises(la.LadderError, match='Choose one with ladder="…": fall, spring') as several:
        la.cups(seasons)
    assert "Choose one with --ladder: fall, spring." in with_flags(several.value)
    with pytest.raises(la.LadderError, match=r"Name them with present=\[…\], or") as nobody:
        la.pair(seasons, ladder="fall")
    assert "Name them with --present, or" in with_flags(nobody.value)
