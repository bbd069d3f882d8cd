"""Errors and warnings name an option by its keyword in Python, and by its flag on the command line."""

import json
import pickle

import pytest

import ladder_audit as la
from ladder_audit.messages import message_of, with_flags
from tests.log.helpers import write, write_tables

PLAIN = "winner,loser\nada,bo\n"
# A file, the options to load it with, and what its error or warning says in Python and on the command line.
CASES = [
    (PLAIN, {"map": {"vacations.player": "Who"}}, "Attach it with tables=.", "--map names the table vacations"),
    (PLAIN, {"map": {"trips.player": "Who"}}, "table in `map` 'trips'", "table in --map 'trips'"),
    (PLAIN, {"map": {"victor": "winner"}}, "games.csv: unknown games column in `map`", "column in --map 'victor'"),
    (PLAIN, {"map": {"winner": "Who"}}, "games.csv: unknown header in `map` 'Who'", "header in --map 'Who'"),
    (PLAIN, {"columns": "a,b,c"}, "games.csv: columns= gives 3 names", "games.csv: --columns gives 3 names"),
    ("a,b,1-0\n", {}, 'map={"player1": "HEADER", "player2": "HEADER"}', "--map player1=HEADER --map player2=HEADER"),
    ("p1,p2\na,b\n", {}, 'or map={"winner": "HEADER"}', "--map result=HEADER or --map winner=HEADER"),
    ("p1,p2,p3,result\na,b,c,1\n", {}, "partner2 with map=.", "partner2 with --map."),
    ("p1,p2,Result (a),Result (b)\na,b,W,L\n", {}, 'map={"result": "Result (a)"}', "--map 'result=Result (a)'"),
    ("date,winner,loser\n01/02/2024,a,b\n", {}, 'or date_format="month-first"', "or --date-format month-first."),
    ("date,winner,loser\n01/02/2024,a,b\n", {"date_format": "x"}, 'date_format="x" is', "--date-format 'x' is"),
    ("date,winner,loser\nsoon,a,b\n", {}, "pattern with date_format=\n", "pattern with --date-format\n"),
    ("winner,loser\na,a\n", {}, "pass skip_bad_rows=True to go on", "pass --skip-bad-rows to go on"),
    ("date,winner,loser\n2024-03-31 02:30,a,b\n", {"tz": "Europe/Paris"}, "check tz=, or", "check --tz, or"),
    ("start,end,p1,p2,result\n2024-01-01,2024-01-02,a,b,\n", {}, 'blank_result="draw" if', "--blank-result draw if"),
    ("p1,p2,result\na,b,\n", {}, 'pass blank_result="draw"', "pass --blank-result draw"),
    ("winner,loser,Bo's note\na,b,draw\n", {}, """map={"result": "Bo's note"}""", r"--map 'result=Bo'\''s note'"),
    ("winner,loser,note\na,b,draw\n", {}, 'pass map={"result": "note"}', "pass --map 'result=note'"),
    (
        "away,home,result\na,b,2-1\n",
        {},
        '{"player1": "away", "player2": "home"}',
        "'player1=away' --map 'player2=home'",
    ),
    ("date,winner,loser,tz\n2024-01-01,a,b,CET\n", {}, "offset are in tz=", "offset are in --tz"),
    ("Sent,winner,loser\n2024-01-01,a,b\n", {}, 'map={"ended_at": "Sent"}', "--map 'ended_at=Sent'"),
    ("date,when,winner,loser\n2024-01-01,2024-01-02,a,b\n", {}, 'map={"ended_at": "when"}', "--map 'ended_at=when'"),
    ("date,p1,p2,result\n2024-01-01,a,b,1\n", {"map": {"started_at": "date"}}, "pass map={", "--map 'ended_at=date'"),
]


def said(source, **options):
    try:
        (warning,) = la.load(source, **options).warnings
    except la.LadderError as error:
        return message_of(pickle.loads(pickle.dumps(error)))
    return warning


def assert_reads(message, in_python, on_command_line):
    assert in_python in message
    assert "--" not in message
    assert on_command_line in with_flags(message)


@pytest.mark.parametrize(("content", "options", "in_python", "on_command_line"), CASES)
def test_a_message_about_a_file_has_both_wordings(tmp_path, content, options, in_python, on_command_line):
    assert_reads(said(write(tmp_path, content), **options), in_python, on_command_line)


@pytest.mark.parametrize(
    ("tables", "in_python", "on_command_line"),
    [
        ({"spring": PLAIN}, 'tables={"TABLE": "spring.csv"}', "--table 'TABLE=spring.csv'"),
        ({"players": "#,Name\n1,ada\n"}, 'map={"players.rank": "#"}', "--map 'players.rank=#'"),
        ({"vacations": "x,from\na,2024-01-01\n"}, '{"vacations.player": "HEADER"}', "--map vacations.player=HEADER"),
        ({"corrections": "game_id,result\nx,void\n"}, "ids change with tz=", "ids change with --tz"),
    ],
)
def test_a_message_about_a_folder_has_both_wordings(tmp_path, tables, in_python, on_command_line):
    assert_reads(said(write_tables(tmp_path, games=PLAIN, **tables)), in_python, on_command_line)


def test_a_message_about_sheets_has_both_wordings(tmp_path):
    games = [{"winner": "ada", "loser": "bo"}]
    path = write(tmp_path, json.dumps({"men": games, "women": games}), "games.json")
    assert_reads(said(path), 'with sheet="NAME".', "with --sheet NAME.")


def test_a_message_about_a_store_has_both_wordings(tmp_path):
    path, store = write(tmp_path, PLAIN), tmp_path / "ladder.duckdb"
    assert_reads(said(path, into=path), "Give into= another file", "Give --into another file")
    la.load(path, into=store, tz="Asia/Tokyo")
    assert_reads(said(store, tz="UTC"), 'use rule_set(…, tz="ZONE").', "was loaded with --tz Asia/Tokyo, not UTC")


def test_frames_keep_the_flags_since_they_go_into_json_and_stores(tmp_path):
    path = write(tmp_path, "date,winner,loser\n2024-01-01,a,b\nsoon,a,b\n")
    with pytest.raises(la.BadRowsError) as caught:
        la.load(path)
    for frame in (caught.value.problems, la.load(path, skip_bad_rows=True).rejected):
        assert frame["remedy"].item().endswith("with --date-format")
