"""Previewing a penalty, and recording a ruling wherever the log is kept."""

from pathlib import Path

import duckdb
import polars as pl
import pytest

import ladder_audit as la
from tests.builders import build, game, order_after, published
from tests.log.helpers import column, write, write_book, write_tables

GAMES = "id,date,challenger,defender,result\n1,2024-01-15,bo,ann,1-0\n2,2024-01-17,ann,bo,1-0\n3,2024-01-18,cy,bo,0-1\n"
RULES = {"extends": "leapfrog", "rechallenge_wait": "7 days"}
NOTE = '=1+1; -2 "rungs", José'


def folder(place):
    return write_tables(place, games=GAMES)


def store(place):
    la.load(write(place, GAMES), into=place / "ladder.duckdb")
    return place / "ladder.duckdb"


def keepers_own_rulings(place):
    return write_tables(place, games=GAMES, rulings="Date;Verdict;Name\n16/01/2024;Dismissed;CY\n")


HOMES = {
    "rulings.csv": folder,
    "games.rulings.csv": lambda place: write(place, GAMES),
    "ladder.rulings.csv": lambda place: write_book(
        place / "ladder.xlsx", Games=GAMES, Rulings="Date,Decision,Player\n2024-01-16,dismissed,cy"
    ),
    "added.rulings.csv": keepers_own_rulings,
    "ladder.duckdb": store,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", HOMES)
def test_a_ruling_is_kept_with_the_log_once_and_nothing_else_changes(name, tmp_path):
    home = HOMES[name](tmp_path)
    before = {file: file.read_bytes() for file in tmp_path.iterdir() if file.name != name}
    audit = la.audit(home, RULES)
    had, [id] = audit.history.log.table("rulings").height, audit.findings["id"]
    assert la.add_ruling(audit, "upheld", finding=id, penalty="void", note=NOTE) == tmp_path / name
    with pytest.warns(la.LadderWarning, match="has this ruling already"):
        la.add_ruling(audit, "Upheld", finding=id[:8], penalty="void", note=NOTE)
    la.add_ruling(audit, "upheld", player="BO", penalty="bottom")
    again = la.audit(home, RULES)
    assert again.history.log.table("rulings").height == had + 2
    assert again.findings.select("id", "decision", "note").rows() == [(id, "upheld", NOTE)]
    assert again.history.standings()["player"].to_list() == ["ann", "cy", "bo"]
    assert {file: file.read_bytes() for file in before} == before


@pytest.mark.parametrize("options", [{"encoding": "cp1252"}, {"date_format": "%d/%m/%Y"}, {"tz": "Asia/Tokyo"}])
def test_a_ruling_is_read_back_under_the_logs_own_options(tmp_path, options):
    games = (
        GAMES.replace("2024-01-15", "15/01/2024")
        .replace("2024-01-17", "17/01/2024")
        .replace("2024-01-18", "18/01/2024")
    )
    history = la.replay(la.load(write_tables(tmp_path, games=games), **options), RULES)
    la.add_ruling(history, "upheld", player="bo", note="José", at="2024-02-03T10:00Z")
    log = la.load(tmp_path, **options)
    assert (column(log, "at", "rulings"), column(log, "note", "rulings")) == (["2024-02-03 10:00"], ["José"])


def test_a_file_that_was_saved_again_by_a_spreadsheet_is_added_to(tmp_path):
    header = "at,decision,finding,ladder,player,game_id,penalty,note"
    write_tables(tmp_path, games=GAMES, rulings=f"{header}\r\n20/01/2024 10:00,dismissed,,,cy,,,first")
    la.add_ruling(la.audit(tmp_path, RULES), "upheld", player="bo", note="second")
    assert column(la.load(tmp_path), "note", "rulings") == ["first", "second"]


def test_a_file_of_rulings_may_be_among_the_logs_or_in_their_folder(tmp_path):
    la.add_ruling(la.audit(write(tmp_path, GAMES), RULES), "upheld", player="ann", penalty="drop 1")
    for source in (sorted(tmp_path.glob("*.csv")), tmp_path):
        assert order_after(la.load(source), RULES) == ["bo", "ann", "cy"]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"finding": "abcdef"}, "no finding of this audit"),
        ({"player": "anne"}, "Did you mean 'ann'"),
        ({"game": 9}, "unknown game"),
        ({"player": "ann", "penalty": "fine"}, "unknown penalty"),
        ({"player": "ann", "penalty": "void"}, "needs game="),
        ({"game": 1, "penalty": "bottom"}, "needs player="),
        ({"player": "cy", "penalty": "drop 2"}, "moves nobody"),
        ({"player": "ann", "at": "soon"}, "is not a time"),
        ({"player": "ann", "to": "nowhere/ladder.xlsx"}, "no such log"),
        ({"note": "about nothing"}, "must be about something"),
    ],
)
def test_a_ruling_that_does_not_fit_the_log_is_refused_and_nothing_is_written(tmp_path, given, said):
    with pytest.raises(la.LadderError, match=said):
        la.add_ruling(la.audit(folder(tmp_path), RULES), "upheld", **given)
    assert [file.name for file in tmp_path.iterdir()] == ["games.csv"]


def test_a_sample_or_a_frame_needs_a_place():
    for log in (la.sample("club"), la.load(pl.DataFrame({"winner": ["a"], "loser": ["b"]}))):
        with pytest.raises(la.LadderError, match="Say where to keep the ruling with to="):
            la.add_ruling(la.replay(log, "leapfrog"), "dismissed", game=log.games["game_id"][0])


def test_a_penalty_names_its_ladder_and_never_falls_by_default_for_a_fault_of_the_site(tmp_path):
    games = [game(name, "a", day, 9, ladder="x") for day, name in enumerate("bc")] + [game("b", "a", ladder="y")]
    audit = la.audit(build(games), {"extends": "leapfrog", "accept_cap": 1})
    with pytest.raises(la.LadderError, match="b is on x, y"):
        la.add_ruling(audit, "upheld", player="b", penalty="bottom", to=tmp_path)
    with pytest.raises(la.LadderError, match="needs player="):
        la.add_ruling(audit, "upheld", finding=audit.findings["id"][0], penalty="bottom", to=tmp_path)


def test_a_store_of_format_1_becomes_format_2_with_its_first_ruling_and_loses_nothing(tmp_path):
    path, fixture = tmp_path / "old.duckdb", Path(__file__).parents[1] / "log" / "store" / "store_format_1.sql"
    with duckdb.connect(path) as database:
        database.execute(fixture.read_text(encoding="utf-8"))

    def version():
        with duckdb.connect(path) as database:
            return database.execute("select value from ladder_audit where key = 'format_version'").fetchone()[0]

    old = la.load(path)
    la.load(write(tmp_path, "player,rank\nbo,1\n", "players.csv"), into=path)
    assert version() == "1"
    la.add_ruling(la.replay(la.load(path), "leapfrog"), "upheld", player="ada", penalty="bottom")
    new = la.load(path)
    assert (version(), order_after(new, "leapfrog")) == ("2", ["bo", "cy", "Lovelace"])
    assert (new.games.rows(), new.table("events").rows()) == (old.games.rows(), old.table("events").rows())
    assert (new.rejected.equals(old.rejected), new.tz) == (True, old.tz)


def test_compare_previews_a_penalty_on_the_table_that_players_see():
    log = build([game("b", "a")], ["a", "b", "c", "d"], standings=published(2, "dbac"))
    preview = la.compare(log, "leapfrog", penalty="drop 2", player="d")
    assert preview.standings.filter(scenario="d: drop 2")["player"].to_list() == ["b", "a", "d", "c"]
    assert "The penalty would move d from 1 to 3, b from 2 to 1, a from 3 to 2." in preview.summary


def test_the_commands_preview_and_record_the_same_penalty(tmp_path, cli):
    given = (folder(tmp_path), "--rules", "leapfrog", "--game", 2, "--penalty", "reverse")
    assert "would move ann from 1 to 2, bo from 2 to 1" in cli("compare", *given).out
    assert [file.name for file in tmp_path.iterdir()] == ["games.csv"]
    outcome = cli("ruling", *given, "--decision", "upheld")
    assert (outcome.code, outcome.err) == (0, f"the ruling is in {tmp_path / 'rulings.csv'}\n")
    assert order_after(la.load(tmp_path), "leapfrog") == ["bo", "ann", "cy"]
