"""The worked examples of the five ladders' own rule pages, and of the other presets."""

from pathlib import Path

import polars as pl
import pytest

import ladder_audit as la
from tests.builders import build, game, numbered, order_after

CASES = Path(__file__).parents[1] / "cases"
DRAW = "1/2-1/2"


def after(rules, winner, loser, players=120, settings=None, **more):
    log = build([game(str(winner), str(loser), **more)], numbered(players))
    return [int(name) for name in order_after(log, la.rule_set(rules, **(settings or {})))]


def test_yahoo_30_beats_10():
    assert after("yahoo", 30, 10, 31) == [*range(1, 10), 11, 10, *range(12, 20), 30, *range(20, 30), 31]


@pytest.mark.parametrize(
    ("rules", "winner", "loser", "top"),
    [
        *[
            ("yahoo", 2, 1, [2, 1, 3]),
            ("yahoo", 3, 1, [3, 1, 2]),
            ("yahoo", 4, 1, [2, 1, 4, 3]),
            ("yahoo", 1, 3, [1, 2, 3, 4]),
        ],
        *[
            ("netchess", 11, 1, [11, 2, 3, 4, 1, 5, 6, 7, 8, 9, 10]),
            ("netchess", 1, 3, [1, 2, 4, 3]),
            ("netchess", 2, 1, [2, 1, 3]),
        ],
        *[("itsyourturn", 2, 5, [2, 1, 3]), ("itsyourturn", 1, 2, [1, 2, 3]), ("cases", 10, 1, [1, 2, 3, 4, 10, 5])],
        *[
            ("leapfrog", 4, 2, [1, 4, 2, 3, 5]),
            ("leapfrog", 2, 4, [1, 2, 3, 4]),
            ("swap", 4, 2, [1, 4, 3, 2, 5]),
            ("ogs", 4, 2, [1, 4, 2, 3]),
        ],
    ],
)
def test_one_game(rules, winner, loser, top):
    assert after(rules, winner, loser)[: len(top)] == top
    assert after(rules, winner, loser, result=DRAW) == list(range(1, 121))


def test_itsyourturn_100_beats_90_or_110():
    assert after("itsyourturn", 100, 90)[88:101] == [89, 100, *range(90, 100), 101]
    assert after("itsyourturn", 100, 110, challenger="110")[97:101] == [98, 100, 99, 101]


def test_itsyourturn_moves_by_the_rungs_at_the_end():
    log = build([game("60", "40", 0, 5), game("40", "21", 1, 2)], numbered(60))
    assert order_after(log, "itsyourturn")[20:22] == ["60", "40"]


@pytest.mark.parametrize(
    ("rules", "settings", "winner", "loser", "more", "top"),
    [
        ("yahoo", {"climb_rounding": "up"}, 4, 1, {}, [4, 1, 2, 3]),
        ("yahoo", {"beaten_lower_drops": True}, 1, 3, {}, [1, 2, 4, 3]),
        ("netchess", {"drop_table": {1: 1, 3: 3}}, 5, 1, {}, [5, 2, 3, 1, 4]),
        ("netchess", {"drop_table": "1, 2"}, 5, 1, {}, [5, 2, 1, 3, 4]),
        ("leapfrog", {"on_draw": "lower_wins"}, 2, 5, {"result": DRAW}, [1, 5, 2, 3, 4]),
        ("leapfrog", {"on_draw": "lower_moves_below"}, 5, 2, {"result": DRAW}, [1, 2, 5, 3, 4]),
        ("leapfrog", {"on_timeout": "void"}, 3, 1, {"termination": "timeout"}, [1, 2, 3]),
        ("ogs", {}, 3, 1, {"termination": "timeout"}, [3, 2, 4]),
        ("ogs", {}, 3, 1, {"challenger": "1"}, [3, 1, 2]),
        ("ogs", {"movement": "challenger_leapfrog"}, 3, 1, {"challenger": "1"}, [1, 2, 3]),
        ("dgs", {}, 4, 2, {"termination": "timeout"}, [1, 3, 4, 2, 5]),
        ("dgs", {}, 2, 4, {"termination": "timeout", "challenger": "4"}, [1, 2, 3, 5, 6, 7, 8, 9, 4]),
    ],
)
def test_alternatives(rules, settings, winner, loser, more, top):
    assert after(rules, winner, loser, 9, settings, **more)[: len(top)] == top


def test_cases_ranks_only_winners():
    assert order_after(build([game("a", "b", 0), game("c", "a", 1), game("d", "e", 2, result=DRAW)]), "cases") == [
        "c",
        "a",
    ]


def test_yahoo_partnerships_and_free_for_all():
    assert after("yahoo", 9, 3, 9, partner1="5", partner2="1") == [2, 1, 5, 4, 3, 6, 9, 7, 8]
    seats = [{"game_id": "g1", "player": player, "place": place} for place, player in enumerate("7538", 1)]
    table = la.replay(build([{"ended_at": 0}], numbered(8), seats=seats), "yahoo").standings()
    assert "".join(table["player"]) == "12437568"
    assert (table["wins"].sum(), table["losses"].sum()) == (1, 3)


def exchange(winner, loser, result="1-0", games=25, **settings):
    players = [{"player": name, "rating": rating, "games": games} for name, rating in (("w", winner), ("l", loser))]
    history = la.replay(build([game("w", "l", result=result)], players=players), la.rule_set("squadleader", **settings))
    return history.rating_changes.select("change", "base", "bonus", "newcomer").rows()


def test_squadleader_examples():
    assert exchange(1200, 1400) == [(47, 35, 12, 0), (-47, -35, -12, 0)]
    assert exchange(1400, 200) == [(3, 5, -2, 0), (-3, -5, 2, 0)]


def test_squadleader_draws_newcomers_and_limits():
    assert [exchange(1500 + gap, 1500, DRAW)[0][0] for gap in (0, 3, 4, 39, 400, -9)] == [0, 0, -1, -9, -10, 2]
    assert exchange(1500, 1500, games=24) == [(37, 25, 10, 2), (-33, -25, -10, 2)]
    assert exchange(1500, 1500, games=24, newcomer_winner_only=True)[1] == (-35, -25, -10, 0)
    assert exchange(3000, 1000)[0][0] == 0
    assert [exchange(1550, 1500, halves=way)[0][1:3] for way in ("away_from_zero", "to_even")] == [(23, 10), (22, 10)]
    assert [exchange(1500 + lead, 1500, base_table={-100: 30, 0: 20})[0][1] for lead in (-500, -1, 0)] == [30, 30, 20]


def test_elo_teams_and_shared_ranks():
    ratings = [
        {"player": name, "rating": rating} for name, rating in zip("abcd", (1700, 1300, 1500, 1500), strict=True)
    ]
    table = la.replay(build([game("a", "c", partner1="b", partner2="d")], players=ratings), "elo").standings()
    assert table.select("rank", "player", "rating").rows() == [
        (1, "a", 1716),
        (2, "c", 1484),
        (2, "d", 1484),
        (4, "b", 1316),
    ]


@pytest.mark.parametrize("name", ["yahoo", "itsyourturn", "netchess", "squadleader", "dgcc"])
def test_cases_give_their_standings(name):
    expected = pl.read_csv(CASES / name / "standings.csv", infer_schema_length=None)
    assert la.replay(la.load(CASES / name / "log"), name).standings().select(expected.columns).rows() == expected.rows()


def test_a_real_challenge_ladder(real_logs):
    table = la.replay(la.load(real_logs / "top10_ladder"), "leapfrog").standings()
    assert table.select("rank", "player").rows() == pl.read_csv(real_logs / "top10_ladder.expected.csv").rows()


def test_a_real_office_ladder(real_logs):
    table = la.replay(la.load(real_logs / "office_chess.csv", columns="date,player1,player2,result"), "elo").standings()
    expected = dict(pl.read_csv(real_logs / "office_chess.expected.csv").rows())
    assert dict(table.select("player", "rating").rows()) == pytest.approx(expected, abs=1e-4)
