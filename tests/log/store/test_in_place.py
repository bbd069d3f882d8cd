"""A load sees and writes only part of a store, and must leave it as a load of the whole would."""

import os
import random
import shutil
from datetime import date, timedelta

import duckdb
import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.log import loader
from ladder_audit.log.identity import misspellings
from ladder_audit.log.store import excerpt, unread_log
from ladder_audit.log.store.appending import load_into
from tests.log.helpers import column, games, warned, write, write_tables

pytestmark = pytest.mark.slow

PLAYERS = ["Ada", "Bo", "Cy", "Di", "Ed"]


@pytest.fixture(autouse=True)
def small_excerpts(monkeypatch):
    monkeypatch.setattr(excerpt, "EDGE", 1)


def stored(path):
    with duckdb.connect(path, read_only=True) as database:
        names = [name for (name,) in database.execute("show tables").fetchall() if "spellings" not in name]
        rows = {name: database.table(name).pl().to_dicts() for name in names}
    return {name: [{k: v for k, v in row.items() if v is not None} for row in own] for name, own in rows.items()}


def loaded_both_ways(path, export, monkeypatch, **options):
    """Whether the load was in place. Its outcome and the store must be those of a load of the whole store."""
    outcomes, excerpts = [], []
    whole = shutil.copy(path, path.with_name("whole.duckdb"))
    for store, choose in ((path, excerpt.excerpt_for), (whole, lambda *_: None)):
        monkeypatch.setattr(loader, "excerpt_for", lambda *given, f=choose: excerpts.append(f(*given)) or excerpts[-1])
        try:
            changes = load_into(store, [export], {}, options)[1].rows()
        except la.LadderError as error:
            changes = str(error)
        outcomes.append((changes, stored(store)))
    assert outcomes[0] == outcomes[1]
    return excerpts[0] is not None


def season(chance, with_ids):
    rows = []
    for number in range(60):
        first, second = chance.sample(PLAYERS, 2)
        day = date(2024, 1, 1) + timedelta(days=number // 3 * 6)
        row = {
            "started_at": day,
            "ended_at": day + timedelta(days=chance.randrange(int(os.environ.get("LADDER_SEEDS", 2)))),
            "p1": first,
            "p2": second,
        }
        row |= {"result": chance.choice(["1-0", "0-1"]), "ladder": chance.choice("xy")}
        rows.append(row | ({"game_id": f"g{number}"} if with_ids else {}))
    return rows


def export_of(chance, rows):
    """Some of a season as it stood on one day, with the slips that exports have."""
    start = chance.randrange(len(rows) - 5)
    rows = [dict(row) for row in rows[start : start + chance.randrange(3, 25)] if chance.random() < 0.85]
    today = rows[-1]["started_at"]
    for row in rows:
        if row["ended_at"] > today:
            row |= {"ended_at": None, "result": "*"}
        if chance.random() < 0.1:
            row["p1"] = row["p1"].upper()
        if chance.random() < 0.03:
            row["started_at"] -= timedelta(days=1)
    frame = pl.DataFrame(rows, infer_schema_length=None).cast({"ended_at": pl.Date})
    tables = {"games": frame.with_columns(venue=pl.lit("hall")) if chance.random() < 0.3 else frame}
    away = pl.DataFrame({"player": [chance.choice(PLAYERS)], "started_at": [today], "ended_at": [None]})
    extras = {"vacations": away, "standings": pl.DataFrame({"player": PLAYERS, "rank": range(1, 6)})}
    if "game_id" in frame.columns:
        extras["moves"] = frame.select("game_id", player="p2", at="started_at")
        extras["corrections"] = frame.head(1).select("game_id", result=pl.lit(chance.choice(["void", "1-0"])))
    return tables | {name: rows for name, rows in extras.items() if chance.random() < 0.4}


@pytest.mark.parametrize("seed", range(int(os.environ.get("LADDER_SEEDS", 2))))
def test_any_run_of_exports_leaves_the_same_store(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(misspellings, "TYPED", 0)  # as in a store with too many names to look at them all
    chance, path = random.Random(seed), tmp_path / "ladder.duckdb"
    rows = season(chance, with_ids=seed % 2)
    la.load(export_of(chance, rows), into=path)
    in_place = []
    for _ in range(6):
        options = {"overlap": chance.choice([None, "keep", "replace"]), "skip_bad_rows": chance.random() < 0.5}
        in_place.append(loaded_both_ways(path, export_of(chance, rows), monkeypatch, **options))
    assert any(in_place)


@pytest.fixture
def store(tmp_path):
    rows = "".join(f"{n},2024-{n:02}-01,{PLAYERS[n % 4]},{PLAYERS[n % 4 + 1]},{n}\n" for n in range(1, 13))
    tables = {"games": "id,date,winner,loser,table\n" + rows, "vacations": "player,from\nflo,2024-02-01"}
    la.load(write_tables(tmp_path / "first", **tables), into=tmp_path / "ladder.duckdb")
    return tmp_path / "ladder.duckdb"


@pytest.mark.parametrize(
    ("tables", "in_place"),
    [
        ({"games": "id,date,winner,loser\n20,2025-01-01,cy,Gil"}, True),
        ({"games": "id,date,winner,loser\n20,2024-05-01,Ada,Bo\n5,2024-05-01,Bo,Cy"}, True),
        ({"corrections": "game_id,result\n6,void"}, True),
        ({"corrections": "game_id,result\n66,void"}, True),
        ({"moves": "game_id,player,at\n6,Ada,2024-06-01"}, True),
        ({"events": "at,player,kind\n2024-06-01,bo,leave"}, True),
        ({"players": "player,rank\nCy,1"}, True),
        ({"aliases": "alias,player\nCyrus,Cy"}, True),
        ({"aliases": "alias,player\nCy,Cyrus"}, False),
        ({"players": "player,rank\nCY,1"}, False),
        ({"games": "id,date,winner,loser\n20,2025-01-01,Flo,Ada"}, False),
        ({"players": "id,name\nAda,Lovelace"}, False),
        ({"players": "player,wins,losses\nAda,3,0\nBo,3,3\nCy,3,3"}, False),
        ({"events": "at,player,kind,value\n2024-06-01,Bo,rename,Bob"}, False),
    ],
)
def test_only_a_load_that_may_change_any_row_rewrites_the_store(tables, in_place, store, tmp_path, monkeypatch):
    monkeypatch.setattr(misspellings, "TYPED", 0)
    assert loaded_both_ways(store, write_tables(tmp_path / "next", **tables), monkeypatch) == in_place


def test_a_column_of_ones_own_may_change_its_type(tmp_path, monkeypatch):
    path, game = tmp_path / "ladder.duckdb", {"winner": ["a"], "loser": ["b"]}
    la.load(pl.DataFrame(game | {"id": [1], "Board": [1]}), into=path)
    assert loaded_both_ways(path, pl.DataFrame(game | {"id": [2], "board": [2]}), monkeypatch)
    assert not loaded_both_ways(path, pl.DataFrame(game | {"id": [3], "board": ["top"]}), monkeypatch)
    assert loaded_both_ways(path, pl.DataFrame(game | {"id": [4], "board": [4]}), monkeypatch)
    assert column(la.load(path), "Board") == ["1", "2", "top", "4"]


def test_a_load_holds_only_the_games_near_its_own(store, tmp_path):
    part, changes = load_into(store, [write(tmp_path, "id,date,winner,loser\n20,2025-01-01,Ada,Bo")], {}, {})
    assert (column(part, "game_id"), changes.row(0)) == (["1", "12", "20"], ("games", 1, 0, 0, 13))


def test_a_misspelling_is_judged_by_all_the_stored_games(tmp_path):
    path, rows = tmp_path / "ladder.duckdb", "id,date,winner,loser\n1,2024-01-01,Bo,Cy\n9,2024-09-01,Bo,Cy\n"
    la.load(write(tmp_path, rows + "".join(f"{n},2024-0{n}-01,Margaret,Bo\n" for n in range(2, 7))), into=path)
    log = la.load(write(tmp_path, "id,date,winner,loser\n10,2024-09-02,Magaret,Cy"), into=path)
    assert warned(log, "'Magaret' for 'Margaret'")


def test_the_log_of_a_large_store_is_read_when_it_is_first_used(store, tmp_path, monkeypatch):
    monkeypatch.setattr(unread_log, "AT_ONCE", 0)
    first, second = (
        la.load(write(tmp_path, f"id,date,winner,loser\n{n},2025-01-{n},Ada,Bo"), into=store) for n in (20, 21)
    )
    assert games(second) == games(la.load(store))
    assert la.audit(second, "leapfrog").history.games.height == 14
    with pytest.warns(la.LadderWarning, match="has changed since"):
        assert first.games.height == 14


def test_a_name_stays_as_the_store_shows_it_when_an_earlier_game_spells_it_otherwise(tmp_path):
    path, late = tmp_path / "ladder.duckdb", "2024-02-01,Ada,Bo"
    for rows in (late, f"2024-01-01,ADA,Bo\n{late}"):
        la.load(write(tmp_path, f"date,winner,loser\n{rows}"), into=path)
    assert column(la.load(path), "player1") == [row["player1"] for row in stored(path)["games"]] == ["Ada", "Ada"]


def test_a_name_that_another_program_added_is_known_to_the_next_load(store, tmp_path):
    with duckdb.connect(store) as database:
        database.execute("insert into vacations select * replace ('Gil' as player) from vacations")
    la.load(write(tmp_path, "player,from\nGIL,2025-01-01", "vacations.csv"), into=store)
    assert [row["player"] for row in stored(store)["vacations"]] == ["flo", "Gil", "Gil"]


def test_a_new_spelling_of_a_listed_player_completes_their_row(tmp_path, monkeypatch):
    monkeypatch.setattr(misspellings, "TYPED", 0)
    tables = {"games": "winner,loser\na,b", "players": "player,rank\nCy,1\nDi,2", "aliases": "alias,player\nCyrus,Cy"}
    la.load(write_tables(tmp_path / "first", **tables), into=tmp_path / "ladder.duckdb")
    later = write_tables(tmp_path / "next", players="player,rating\ncyrus,1500")
    assert loaded_both_ways(tmp_path / "ladder.duckdb", later, monkeypatch)
