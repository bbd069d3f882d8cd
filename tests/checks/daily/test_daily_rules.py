"""Day 0 is noon, so the midnights are at 0.5, 1.5 and so on."""

import json

import polars as pl
import pytest

import ladder_audit as la
from tests.builders import HOUR, SECOND, audit_one, build, flagged, game, moment, numbered, order_after

DRAW = "1/2-1/2"
NO_DEFENSES = {"extends": "yahoo", "defenses": "off"}


def defended(opponents, players=20, last=7.4):
    """Only rung 1 must defend. It plays on day 1, and the log runs past the eighth midnight."""
    games = [game("1", other, 1 + number * HOUR / 2) for number, other in enumerate(opponents)]
    return build(
        [game("19", "20", 0, result=DRAW), *games, game("19", "20", last + 0.2, result=DRAW)], numbered(players)
    )


TOP_ONLY = {"defense_top": 1}


@pytest.mark.parametrize(("defenses", "expected"), [(15, []), (14, []), (13, ["breach 1"])])
def test_delinquent_defense(defenses, expected):
    assert flagged("delinquent-defense", defended(numbered(defenses + 1)[1:]), "yahoo", TOP_ONLY) == expected


def test_nobody_is_delinquent_before_the_eighth_check():
    assert flagged("delinquent-defense", defended([], last=7.2), "yahoo", TOP_ONLY) == []
    assert flagged("delinquent-defense", defended([], last=1.2), "yahoo", TOP_ONLY | {"defense_grace": 0}) == [
        "breach 1"
    ]


@pytest.mark.parametrize(
    ("opponent", "nearest", "is_defense"),
    [(101, 1, True), (400, 1, True), (401, 1, False), (99, 1, False), (199, 100, False), (200, 100, True)],
)
def test_rung_100_defends_against_101_to_400(opponent, nearest, is_defense):
    log = build([game("100", str(opponent), 0, result=DRAW), game("449", "450", 0.6, result=DRAW)], numbered(450))
    found = flagged("delinquent-defense", log, "yahoo", {"defenses": 1, "defense_grace": 0, "defense_nearest": nearest})
    assert ("breach 100" not in found) == is_defense


def test_opponents_count_once_unless_games_are_counted():
    log = build([game("1", "2", at) for at in (0, 1, 2, 2.6)], numbered(5))
    rules = TOP_ONLY | {"defenses": 2, "defense_grace": 2}
    assert flagged("delinquent-defense", log, "yahoo", rules) == ["breach 1"]
    assert flagged("delinquent-defense", log, "yahoo", rules | {"defense_counts": "games"}) == []


@pytest.mark.parametrize(("tables", "expected"), [(14, []), (13, ["breach 1"])])
def test_hearts_takes_42_opponents(tables, expected):
    seated = [["1", *(str(3 * table + seat) for seat in (2, 3, 4))] for table in range(tables)] + [numbered(60)[-4:]]
    games = [{"started_at": at, "ended_at": at} for at in (*(1 + table * HOUR for table in range(tables)), 8.6)]
    seats = [
        {"game_id": f"g{n}", "player": p, "place": place}
        for n, table in enumerate(seated, 1)
        for place, p in enumerate(table, 1)
    ]
    log = build(games, numbered(60), seats=seats)
    assert (
        flagged("delinquent-defense", log, "yahoo", TOP_ONLY | {"defense_grace": 6, "defense_window": "8d"}) == expected
    )


def test_a_run_of_days_is_one_finding_whose_id_does_not_grow():
    def run(until):
        log = build([game("39", "40", 0, result=DRAW), game("39", "40", until, result=DRAW)], numbered(40))
        found = audit_one("delinquent-defense", log, "yahoo", {"defense_top": 30, "defense_grace": 0}).findings
        (row,) = found.filter(pl.col("players").list.first() == "1").to_dicts()
        return row["id"], json.loads(row["evidence"])

    (first_id, two_days), (second_id, three_days) = run(2), run(3)
    assert first_id == second_id
    assert [(e["days"], e["defenses"], e["quota"], e["rungs_lost"]) for e in (two_days, three_days)] == [
        (2, 0, 14, 10),
        (3, 0, 14, 15),
    ]


def test_demotions_are_ledger_moves_and_do_not_pass_each_other():
    history = la.replay(build([game("3", "4", 0, 0.6, DRAW)], numbered(4)), la.rule_set("yahoo", defense_grace=0))
    assert history.standings()["player"].to_list() == ["4", "1", "2", "3"]
    assert history.moves.filter(pl.col("cause") == "demotion").select("player", "from_rung", "to_rung").rows() == [
        ("3", 3, 4),
        ("2", 2, 3),
        ("1", 1, 2),
    ]


@pytest.mark.parametrize(("played", "expected"), [(0.5, []), (0.5 - SECOND, ["notice a", "notice b"])])
def test_inactive_player(played, expected):
    log = build([game("a", "b", played), game("c", "d", 30.6)])
    assert sorted(flagged("inactive-player", log, NO_DEFENSES)) == expected
    assert len(order_after(log, NO_DEFENSES)) == 4 - len(expected)


def test_days_after_the_log_prove_nothing():
    log = build([game("1", "2", 0)], numbered(3))
    assert set(flagged("delinquent-defense", log, "yahoo", as_of=moment(12))) == {"lead 1", "lead 2", "lead 3"}
