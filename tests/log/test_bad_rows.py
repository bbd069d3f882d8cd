"""Bad rows, limits, and text that must never be run."""

import gzip
import json
import zipfile

import duckdb
import polars as pl
import pytest
import xlsxwriter

import ladder_audit as la
from ladder_audit.log.read import size_limits
from tests.log.helpers import WIN, column, games, refusal, warned, write, write_tables

FAULTY = """game_id,Started,Ended,P1,P2,Winner
1,2024-01-13,2024-01-14,ada,bo,ada
2,2024-01-15,2024-01-16,ada,bo,cy
3,2024-01-17,2024-01-18,ada,ada,ada
4,2024-01-20,2024-01-19,ada,bo,bo
1,2024-01-21,2024-01-22,bo,cy,bo
6,soon,2024-01-24,,cy,cy
"""
SOUND = "game_id,date,winner,loser\ng1,2024-01-13,ada,bo"


def test_every_problem_is_listed_with_its_place_and_remedy(tmp_path):
    with pytest.raises(la.BadRowsError) as caught:
        la.load(write(tmp_path, FAULTY))
    problems = caught.value.problems
    places = [(3, "Winner"), (4, "P2"), (5, "Ended"), (6, "P1"), (7, "Started"), (7, "P1")]
    assert problems.select("line", "column").rows() == places
    assert problems["remedy"].str.len_chars().min() > 0
    assert str(caught.value).startswith("5 bad rows:\n  games.csv line 3, column 'Winner', value 'cy': ")


def test_skipped_rows_are_kept_and_mark_the_log(tmp_path):
    log = la.load(write(tmp_path, FAULTY), skip_bad_rows=True)
    assert games(log) == [("ada", "bo", WIN)]
    assert log.incomplete
    assert log.sql("select line from rejected order by 1")["line"].to_list() == [3, 4, 5, 6, 7]
    assert json.loads(log.rejected["row"][0])["game_id"] == "2"
    assert warned(log, "5 bad rows skipped")


def test_a_long_list_is_summarized(tmp_path):
    message = refusal(write(tmp_path, "p1,p2,result\n" + "a,b,what\n" * 20_000))
    assert message.startswith("20,000 bad rows")
    assert "19,950 more like these" in message
    assert len(message.splitlines()) < 60


@pytest.mark.parametrize(
    ("table", "content", "cause"),
    [
        ("events", "at,player,kind\n2024-01-13,ada,dance", "use one of join, leave"),
        ("events", "at,player,kind,value\n2024-01-13,ada,move_to,top", "move_to needs a rung"),
        ("events", "at,player,kind\n2024-01-13,ada,move_to", "move_to needs a rung"),
        ("events", "at,player,kind\n2024-01-13,ada,rename", "rename needs a new name"),
        ("players", "player,rank\nada,0", "too small"),
        ("players", "player,rank\nada,1\nADA,2", "conflicts with players.csv line 2"),
        ("vacations", "player,started_at,ended_at\nada,2024-01-14,2024-01-13", "ends before it starts"),
        ("challenges", "issued_at,challenger,defender\n2024-01-13,ada,ada", "challenges themselves"),
        ("corrections", "game_id,result\ng9,void", "no game has this id"),
        ("moves", "game_id,player,at\ng1,cy,2024-01-13", "not in the game"),
        ("standings", "at,player\n2024-01-13,ada\n,bo", "the time is blank"),
    ],
)
def test_bad_rows_of_other_tables(tmp_path, table, content, cause):
    message = refusal(write_tables(tmp_path, games=SOUND, **{table: content}))
    assert f"{table}.csv line " in message
    assert cause in message


def test_ladders_ignore_case_and_may_share_ids(tmp_path):
    content = "ladder,game_id,winner,loser\nChess,1,a,b\nchess ,2,a,b\nGo,1,b,a"
    assert column(la.load(write(tmp_path, content)), "ladder") == ["Chess", "Chess", "Go"]
    assert "several ladders" in refusal(write_tables(tmp_path, corrections="game_id,result\n1,void"))
    assert "the ladder is blank" in refusal(write(tmp_path, f"{content}\n,3,a,b"))


def test_control_characters_never_reach_a_message(tmp_path):
    message = refusal(write(tmp_path, "p1,p2,winner\n\x1b[2Ja,b,\x1b[31mc"))
    assert "\x1b" not in message
    assert "\\x1b[2Ja" in message


LONG = "x" * (size_limits.FIELD_LENGTH + 1)
WIDE = range(size_limits.COLUMNS + 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param(f"winner,loser\na,{LONG}\n", "line 2: a field is longer than the limit", id="field"),
        pytest.param(f'winner,loser\na,"{LONG}\n', "line 2: a field is longer than the limit", id="open field"),
        pytest.param(json.dumps([{"winner": LONG}]), "a field is longer than the limit", id="JSON field"),
        pytest.param(",".join(map(str, WIDE)), "columns is over the limit", id="columns"),
        pytest.param(json.dumps([dict.fromkeys(WIDE)]), "columns is over the limit", id="JSON columns"),
        pytest.param("," * 999 + "\n" * 300_000, "over the limit of 200,000,000 cells", id="cells"),
        pytest.param('[{"a":' + "[" * 60 + "]" * 60 + "}]", "nested deeper than the limit", id="nesting"),
        pytest.param('{"a":' * 200_000, "nested deeper than the limit", id="endless nesting"),
        pytest.param(gzip.compress(b"a" * 2**24) * 100, "decompressed size is over the limit", id="gzip"),
    ],
)
def test_limits(tmp_path, content, cause):
    assert cause in refusal(write(tmp_path, content))


def test_limits_of_workbooks(tmp_path, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "winner")
        sheet.write("XFD1048576", "x")
    assert "reaches to cell XFD1048576" in refusal(tmp_path / "far.xlsx")
    with xlsxwriter.Workbook(tmp_path / "formatted.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["winner", "ada"])
        sheet.write_column("B1", ["loser", "bo"])
        sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))
    assert games(la.load(tmp_path / "formatted.xlsx")) == [("ada", "bo", WIN)]
    monkeypatch.setattr(size_limits, "UNPACKED_ALLOWANCE", 2**20)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 2**22)
    assert "decompressed size is over the limit" in refusal(tmp_path / "big.xlsx")


@pytest.mark.parametrize("odd", ["x'); drop table games; --", 'x" from games; --', "^.*$", "*", "{} %s $1"])
def test_names_paths_and_headers_are_only_text(tmp_path, odd):
    path = tmp_path / odd / f"{odd}.csv"
    path.parent.mkdir()
    frame = pl.DataFrame({"ladder": [odd], "winner": [odd], "loser": ["bo"], odd: [odd]})
    path.write_text(frame.write_csv())
    store = path.with_suffix(".duckdb")
    for _ in range(2):
        la.load(path, into=store)
    log = la.load(store)
    assert log.sql("select ladder, player2 from games where player1 = ?", [odd]).rows() == [(odd, "bo")]
    assert log.games.row(0).count(odd) == 3


def test_table_names_in_a_database_are_only_text(tmp_path):
    with duckdb.connect(tmp_path / "log.duckdb") as database:
        database.execute("""create table "a""; drop table b; --" as select 'ada' as winner, 'bo' as loser""")
    assert games(la.load(tmp_path / "log.duckdb")) == [("ada", "bo", WIN)]


def test_a_bad_query_is_a_plain_error(tmp_path):
    with pytest.raises(la.LadderError, match="the query failed"):
        la.load(write(tmp_path, SOUND)).sql("select nothing from games")
