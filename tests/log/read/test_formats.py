"""Workbooks, JSON, PGN, databases, frames and folders."""

import json
import sqlite3
from contextlib import closing
from datetime import date, datetime, time

import duckdb
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import ladder_audit as la
from tests.log.helpers import DRAW, LOSS, WIN, column, games, refusal, warned, write, write_tables

RECORDS = [
    {"date": "2024-01-13", "player1": "007", "player2": "bo", "result": 1.0},
    {"date": "2024-01-14", "player1": "bo", "player2": "cy", "result": 0.5},
]
GAMES = [("007", "bo", WIN), ("bo", "cy", DRAW)]
ROWS = [list(RECORDS[0]), *(list(record.values()) for record in RECORDS)]
PGN = """[Event "Club"]
[Date "2024.01.13"]
[White "007"]
[Black "bo"]
[Result "1-0"]

1. e4 {a [%clk 0:05:00] comment
over lines} e5 (1... c5 2. Nf3) 2. O-O 1-0

[Event "Club"]
[Date "2024.01.14"]
[White "bo"]
[Black "cy"]

1/2-1/2
"""


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        formats = {date: book.add_format({"num_format": "d-mmm"}), time: book.add_format({"num_format": "h:mm"})}
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                for place, cell in enumerate(row):
                    sheet.write(number, place, cell, formats.get(type(cell)))
    return path


def test_a_workbook_with_a_title_dates_and_times(tmp_path):
    rows = [
        [],
        ["", "Ladder"],
        ["", "Date", "Time", "P1", "P2", "Result"],
        ["", date(2024, 1, 2), time(18, 30), 7, "bo", 1],
    ]
    log = la.load(workbook(tmp_path / "log.xlsx", Sheet1=rows))
    assert games(log) == [("7", "bo", WIN)]
    assert (column(log, "ended_at"), column(log, "source_line")) == (["2024-01-02 18:30"], [4])


def test_a_result_that_excel_made_a_date_is_diagnosed(tmp_path):
    path = workbook(tmp_path / "log.xlsx", Sheet1=[["p1", "p2", "result"], ["a", "b", date(2024, 2, 1)]])
    assert "Excel turns results" in refusal(path)


def test_the_sheet_of_games_is_found_among_others(tmp_path):
    others = {"Notes": [["Read me"]], "Ladder": [["rank", "name"], [1, "bo"]], "Players": [["player"], ["Bo"]]}
    log = la.load(workbook(tmp_path / "log.xlsx", **others, Spring=ROWS))
    assert log.tables == ["games", "players"]
    assert column(log, "player2") == ["Bo", "cy"]
    assert warned(log, "not read", "[Notes]", "[Ladder]")


def test_two_sheets_of_games_need_a_choice(tmp_path):
    path = workbook(tmp_path / "log.xlsx", Results=ROWS[:2], Summer=ROWS)
    assert 'sheet="NAME"' in refusal(path)
    assert games(la.load(path, sheet="summer")) == GAMES


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS, indent=2),
        json.dumps(RECORDS).encode("utf-16"),
        "\n".join(map(json.dumps, RECORDS)),
        json.dumps({"status": "ok", "data": {"matches": RECORDS}}),
        json.dumps({"games": RECORDS, "players": []}),
        json.dumps({"g1": RECORDS[0], "g2": RECORDS[1]}),
        json.dumps([row | {side: {"name": row[side], "id": 1} for side in ("player1", "player2")} for row in RECORDS]),
        json.dumps([{"players": [row["player1"], row["player2"]], "result": row["result"]} for row in RECORDS]),
        "// exported\n" + json.dumps(RECORDS),
        PGN,
        PGN.replace("\n", "\r\n").encode("utf-8-sig"),
    ],
)
def test_json_and_pgn_are_told_by_their_content(tmp_path, content):
    assert games(la.load(write(tmp_path, content, "export.txt"))) == GAMES


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(RECORDS, indent=1)[:-20], "not valid JSON"),
        ('[\n{"winner": "a", "loser": "b"},\n{"winner": "a"}]', "line 3, column 'loser'"),
        (json.dumps({"2023": {"games": RECORDS}, "2024": {"games": RECORDS}}), 'sheet="NAME"'),
        (json.dumps([{"players": ["a", "b", "c"], "winner": "a"}]), "third player"),
        (PGN.replace("O-O 1-0", "O-O 0-1"), "1-0 in the tag, but 0-1 after the moves"),
        (PGN.replace("lines}", "lines"), "line 7: a tag or comment is not closed"),
    ],
)
def test_broken_json_and_pgn(tmp_path, content, cause):
    assert cause in refusal(write(tmp_path, content, "export"))


def test_pgn_gives_plies_and_both_times(tmp_path):
    assert column(la.load(write(tmp_path, PGN, "a.pgn")), "plies") == [3, None]
    tags = '[UTCDate "2024.01.13"][UTCTime "23:50:00"][EndDate "2024.01.14"][EndTime "00:10:00"][Timezone "UTC"]'
    log = la.load(write(tmp_path, f'[White "a"][Black "b"]{tags}\n1-0', "b.pgn"), tz="Asia/Tokyo")
    assert (column(log, "started_at"), column(log, "ended_at")) == (["2024-01-13 23:50"], ["2024-01-14 00:10"])


def test_lichess_games_without_a_winner(tmp_path):
    players = {"white": {"user": {"name": "Ada"}}, "black": {"aiLevel": 3}}
    endings = [
        {"status": "mate", "winner": "black"},
        *({"status": word} for word in ("outoftime", "aborted", "started")),
    ]
    records = [{"players": players, "createdAt": 1710873000000, "lastMoveAt": 1710873060000} | end for end in endings]
    log = la.load(write(tmp_path, "\n".join(map(json.dumps, records)), "games.ndjson"))
    assert column(log, "result") == [LOSS, DRAW, "void", "*"]
    assert column(log, "ended_at") == ["2024-03-19 18:31"] * 3 + [None]


@pytest.mark.parametrize("days", [3, 3.0])  # pandas writes the second, when some games have no such clock
def test_lichess_days_per_turn(tmp_path, days):
    players = {"white": {"user": {"name": "Ada"}}, "black": {"user": {"name": "Bo"}}}
    record = {"players": players, "createdAt": 1710873000000, "status": "started", "daysPerTurn": days}
    assert column(la.load(write(tmp_path, json.dumps(record), "games.ndjson")), "time_control") == ["1/259200"]


def test_parquet_sqlite_and_duckdb(tmp_path):
    frame = pl.DataFrame(RECORDS).with_columns(pl.col("date").str.to_date(), pl.col("player2").cast(pl.Categorical))
    frame.write_parquet(tmp_path / "log[1].parquet")
    with closing(sqlite3.connect(tmp_path / "log#%.db")) as database:
        pd.DataFrame(RECORDS).to_sql("matches", database, index=False)
        database.execute("create table settings (key, value)")
    with duckdb.connect(tmp_path / "log.duckdb") as database:
        database.execute("create table games as select * replace (result::decimal(2, 1) as result) from frame")
    for path in sorted(tmp_path.iterdir()):
        before = path.read_bytes()
        log = la.load(path)
        assert (games(log), column(log, "ended_at")) == (GAMES, ["2024-01-13", "2024-01-14"])
        assert path.read_bytes() == before


@pytest.mark.parametrize("make", [pl.DataFrame, pl.LazyFrame, pd.DataFrame, lambda rows: {"games": pl.DataFrame(rows)}])
def test_frames(make):
    assert games(la.load(make(RECORDS))) == GAMES


def test_typed_columns_of_a_frame():
    when = pd.to_datetime([datetime.fromisoformat("2024-01-13T18:30+01:00"), None], utc=True)
    frame = pd.DataFrame({"game_id": [1, None], "p1": [1, "x"], "p2": ["b", "b"], "result": [1, None], "at": when})
    log = la.load(frame)
    assert games(log) == [("1", "b", WIN), ("x", "b", "*")]
    assert (column(log, "game_id")[0], column(log, "ended_at")) == ("1", ["2024-01-13 17:30", None])
    assert "cannot load a int" in refusal(3)


def test_a_folder_mixes_formats_and_names_what_it_skips(tmp_path):
    write_tables(tmp_path, Games="winner,loser\na,b", events="at,player,kind,value", vacatons="player\na")
    pl.DataFrame({"player": ["a"], "started_at": [date(2024, 1, 2)]}).write_parquet(tmp_path / "vacations.parquet")
    log = la.load(tmp_path, tables={"standings": write(tmp_path / "more", "Name,Pos\na,1st", "final.csv")})
    assert log.tables == ["games", "events", "vacations", "standings"]
    assert column(log, "rank", "standings") == [1]
    assert warned(log, "not read", "vacatons.csv")
    write(tmp_path, "[]", "games.json")
    assert "both Games.csv and games.json" in refusal(tmp_path)


def test_a_missing_file_gets_a_hint(tmp_path):
    write(tmp_path, "")
    assert "Did you mean 'games.csv'" in refusal(tmp_path / "game.csv")
