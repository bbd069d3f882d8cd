"""A players table holds opening figures, unless they are just those of the log's games."""

import pytest

import ladder_audit as la
from tests.log.helpers import column, warned, write_tables

GAMES = "date,winner,loser\n2024-03-01,ann,bob\n2024-03-02,ann,cy\n2024-03-03,bob,cy\n"
HEADER = "player,rating,wins,losses\n"


def test_final_figures_are_published_ones(tmp_path):
    log = la.load(write_tables(tmp_path, games=GAMES, players=HEADER + "ann,1531,2,0\nbob,1500,1,1\ncy,1469,0,2\n"))
    assert warned(log, "taken as published")
    assert column(log, "rating", "standings") == [1531, 1500, 1469]
    assert la.replay(log, "elo").standings()["wins"].to_list() == [2, 1, 0]


@pytest.mark.parametrize("records", [("0,0", "0,0", "0,0"), ("2,0", "5,3", "1,1")])
def test_other_figures_open_the_ladder(tmp_path, records):
    players = HEADER + "ann,1600,{}\nbob,1500,{}\ncy,1400,{}\n".format(*records)
    log = la.load(write_tables(tmp_path, games=GAMES, players=players))
    assert not log.has("standings")
    assert column(log, "rating", "players") == [1600, 1500, 1400]
