"""Logs kept by real ladders. They are not part of the repository."""

from collections import Counter

import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.log.loader import Loader
from tests.log.helpers import DRAW, LOSS, REAL_LOGS, WIN, column, games, recipe, write

pytestmark = pytest.mark.skipif(not REAL_LOGS.is_dir(), reason="the real logs are not beside this checkout")


@pytest.mark.parametrize(
    ("name", "counts"),
    [("club_chess.csv", (29, 33, 8)), ("lichess.pgn", (150, 132, 18)), ("lichess.ndjson", (98, 93, 20))],
)
def test_results_by_color(name, counts):
    log = la.load(REAL_LOGS / name)
    assert Counter(column(log, "result")) == dict(zip((WIN, LOSS, DRAW), counts, strict=True))
    assert column(log, "white") == column(log, "player1")
    assert log.warnings == []


def test_top10_ladder_and_office_chess_load_whole():
    ladder = la.load(REAL_LOGS / "top10_ladder")
    assert (ladder.games.height, ladder.table("standings")["at"].n_unique()) == (347, 264)
    assert ladder.games["seq"].is_sorted()
    assert la.load(REAL_LOGS / "office_chess.csv", columns="date,player1,player2,result").games.height == 176


def test_table_tennis_is_refused_until_its_suggested_aliases_are_given(tmp_path):
    path = REAL_LOGS / "table_tennis.csv"
    raw = pl.read_csv(path).with_row_index("line", 2)
    stray = raw.filter(pl.col("Winner") != pl.col("Player 1"), pl.col("Winner") != pl.col("Player 2"))
    loader = Loader([path], {}, {})
    with pytest.raises(la.BadRowsError, match="32 bad rows") as caught:
        loader.log()
    assert caught.value.problems["line"].to_list() == stray["line"].to_list()
    assert all(f"line {line}," in str(caught.value) for line in stray["line"])
    aliases = write(tmp_path, loader.suggested_aliases().write_csv(), "aliases.csv")
    assert la.load(path, tables={"aliases": aliases}).games.height == 828


def test_foosball_doubles():
    mapping = {"winner": "WO", "partner1": "WD", "loser": "LO", "partner2": "LD"}
    log = la.load(REAL_LOGS / "foosball_doubles.csv", map=mapping)
    winners, losers = (column(log, f"player{side}") + column(log, f"partner{side}") for side in (1, 2))
    assert (len({*winners, *losers}), winners.count("Videkufa"), losers.count("Videkufa")) == (29, 231, 260)
    assert set(column(log, "result")) == {WIN}


def test_football_has_337_teams_and_no_misspellings():
    loader = Loader([REAL_LOGS / "football.csv"], {}, {})
    played = games(loader.log())
    assert (len(played), len({team for game in played for team in game[:2]})) == (49_520, 337)
    assert loader.suggested_aliases().rows() == []


def test_rummikub_gives_its_keepers_ratings():
    folder = REAL_LOGS / "rummikub"
    query = recipe("A column for each player")
    log = la.load(folder / "rummikub.csv", query=query, tables={"standings": folder / "elo_ratings.csv"})

    @la.rating("each_in_turn", start={"rating": 1000.0})
    def each_in_turn(game):
        [winner] = game.sides[game.places.index(1)]
        for loser in (player for [player] in game.sides if player is not winner):
            gain = 32 / (1 + 10 ** ((winner.rating - loser.rating) / 400))
            winner.rating += gain
            loser.rating -= gain

    replayed = la.replay(log, {"movement": "each_in_turn"}).standings().select("player", pl.col("rating").round(2))
    assert (log.games.height, log.warnings) == (181, [])
    assert replayed.rows() == log.table("standings").select("player", "rating").rows()
    assert replayed.height == 10
