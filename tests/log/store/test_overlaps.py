"""An export that was corrected, or saved again, never makes a store count a game twice."""

import duckdb
import pytest

import ladder_audit as la
from tests.log.helpers import games, refusal, warned, write

HEADER = "date,winner,loser\n"
FIRST = HEADER + "2024-03-01 19:00:12,Ann,Bob\n2024-03-02 20:00:40,Cy,Ann\n2024-03-09 20:00:05,Bob,Cy\n"
AGAIN = {
    "date": FIRST.replace("03-02", "03-03"),
    "last date": FIRST.replace("03-09", "03-08"),
    "name": FIRST.replace("Cy,Ann", "Dee,Ann"),
    "no seconds": FIRST.replace(":12,", ",").replace(":40,", ",").replace(":05,", ","),
    "no times": HEADER + "2024-03-01,Ann,Bob\n2024-03-02,Cy,Ann\n2024-03-09,Bob,Cy\n",
}


@pytest.fixture
def store(tmp_path):
    la.load(write(tmp_path, FIRST), into=tmp_path / "club.duckdb")
    return tmp_path / "club.duckdb"


@pytest.mark.parametrize("change", AGAIN)
def test_the_load_stops_and_then_replaces(store, tmp_path, change):
    export, before = write(tmp_path, AGAIN[change]), la.load(store).games
    assert 'overlap="replace"' in refusal(export, into=store)
    assert la.load(store).games.equals(before)
    replaced = la.load(export, into=store, overlap="replace")
    assert sorted(replaced.games["game_id"]) == sorted(la.load(export).games["game_id"])
    with duckdb.connect(store, read_only=True) as database:
        kept = [one for (one,) in database.sql("select game_id from replaced_games").fetchall()]
    assert set(kept) == set(before["game_id"]) - set(replaced.games["game_id"])


@pytest.mark.parametrize(
    "export",
    [FIRST + "2024-03-10 20:00:00,Cy,Bob\n", HEADER + "2024-03-10 20:00:00,Cy,Bob\n2024-03-11 20:00:00,Ann,Bob\n"],
    ids=["longer", "later"],
)
def test_an_export_that_only_adds_games_needs_no_choice(store, tmp_path, export):
    assert ("Cy", "Bob", "1-0") in games(la.load(write(tmp_path, export), into=store))


def test_replaced_games_pile_up(store, tmp_path):
    for change in ("date", "name"):
        la.load(write(tmp_path, AGAIN[change]), into=store, overlap="replace")
    with duckdb.connect(store, read_only=True) as database:
        assert database.sql("select day(ended_at) from replaced_games").fetchall() == [(2,), (3,)]


def test_a_correction_of_a_replaced_game_is_kept_with_a_warning(store, tmp_path):
    fix = write(tmp_path, f"game_id,result\n{la.load(store).games['game_id'][1]},void\n", "corrections.csv")
    la.load(fix, into=store)
    log = la.load(write(tmp_path, AGAIN["date"]), into=store, overlap="replace")
    assert warned(log, "corrections.csv line 2", "corrects nothing")
    assert la.replay(la.load(store), "elo").standings()["wins"].sum() == 3


def test_overlapping_files_warn(tmp_path):
    log = la.load([write(tmp_path, FIRST, "a.csv"), write(tmp_path, AGAIN["date"], "b.csv")])
    assert warned(log, "both count", "a.csv line 3", "b.csv line 3")
