"""A query reshapes a source before it is recognized, and sees nothing else."""

import json

import duckdb
import polars as pl
import pytest

import ladder_audit as la
from tests.log.helpers import DRAW, WIN, column, games, recipe, refusal, warned, write, write_book, write_tables

WIDE = "Date,Ann,Bo,Cy,Never\n10/19/2015,0,1,0,\n10/20/2015,1,,0,\n"
UNPIVOT = recipe("A column for each player")
SEATS = [("1", "Ann", 2), ("1", "Bo", 1), ("1", "Cy", 2), ("2", "Ann", 1), ("2", "Cy", 2)]


def seats(log):
    return log.table("seats").select("game_id", "player", "place").rows()


@pytest.mark.parametrize(
    "content",
    [
        WIDE,
        f"Our scores\n\n{WIDE}",
        WIDE.replace(",", ";"),
        WIDE.replace(",", ", "),
        WIDE.encode("utf-16"),
        WIDE.replace("1,,0", "1,-,0"),
    ],
)
def test_a_column_for_each_player(content, tmp_path):
    log = la.load(write(tmp_path, content, "scores.csv"), query=UNPIVOT)
    assert (seats(log), log.warnings) == (SEATS, [])
    assert games(log) == [("Bo", "Ann", WIN), ("Ann", "Cy", WIN)]
    assert column(log, "ended_at") == ["2015-10-19", "2015-10-20"]
    assert set(column(log, "source_file")) == {"scores.csv (query)"}


def test_the_same_query_reads_a_workbook_a_folder_and_a_frame(tmp_path):
    folder = write(tmp_path / "log", WIDE, "scores.csv").parent
    for source in (write_book(tmp_path / "a.xlsx", Scores=WIDE), folder):
        assert seats(la.load(source, query=UNPIVOT)) == SEATS
    assert seats(la.load(pl.read_csv(folder / "scores.csv"), query=UNPIVOT)) == SEATS


def test_a_query_runs_on_each_month_and_their_row_numbers_stay_apart(tmp_path):
    write_tables(tmp_path, **{"2015-10": WIDE, "2015-11": "Date,Di,Ed\n11/2/2015,1,0\n"})
    log = la.load(tmp_path, query=UNPIVOT)
    assert column(log, "game_id") == ["1", "2", "2015-11:1"]
    assert (seats(log)[-1], column(log, "ended_at")[-1]) == (("2015-11:1", "Ed", 2), "2015-11-02")


def test_nested_json(tmp_path):
    nights = [{"date": "2024-03-01", "games": [{"winner": "007", "loser": f"p{n}"} for n in range(12)]}]
    log = la.load(write(tmp_path, json.dumps({"nights": nights}), "app.json"), query=recipe("Games nested"))
    assert games(log) == [("007", f"p{n}", WIN) for n in range(12)]


def test_some_rows_and_names_that_look_like_numbers(tmp_path):
    rows = "Season,Type,Winner,Loser\n2023,,007,1\n2024,friendly,007,2\n2024,,007,12345678901234567890\n"
    log = la.load(write(tmp_path, rows), query=recipe("Only some rows"))
    assert games(log) == [("007", "12345678901234567890", WIN)]


@pytest.mark.skipif(duckdb.__version__ < "2", reason="older versions take an empty column for one of numbers")
def test_an_empty_column_ids_with_points_and_a_workbooks_dates(tmp_path):
    rows = "Id,Season,Type,Date,Winner,Loser\n1.1,2024,,2024-04-01 00:00:00,a,b\n1.10,2024,,2024-04-01 00:00:00,a,b\n"
    query = recipe("Only some rows") + "and \"Date\" <= '2024-04-01'"
    assert column(la.load(write(tmp_path, rows), query=query), "game_id") == ["1.1", "1.10"]


def test_files_are_joined_and_one_that_the_query_reads_is_no_table_of_its_own(tmp_path):
    write_tables(
        tmp_path,
        duels="w,l\n1,2\n",
        players="id,name,rating\n1,Ann,1516\n2,Bo,1484\n",
        vacations="player,started_at\nAnn,2024-01-01\n",
    )
    query = "select a.name as winner, b.name as loser from duels, players a, players b where w = a.id and l = b.id"
    log = la.load(tmp_path, query=query)
    assert (games(log), log.tables, log.warnings) == ([("Ann", "Bo", WIN)], ["games", "vacations"], [])
    assert games(la.load({path.stem: pl.read_csv(path) for path in tmp_path.iterdir()}, query=query)) == games(log)
    both = la.load(tmp_path, query={"games": query, "standings": "select name, rating from players"})
    assert column(both, "rating", "standings") == [1516, 1484]


def test_a_query_for_an_attached_table_and_in_the_options_file(cli, tmp_path):
    log, final = write(tmp_path, "a,b\nAnn,Bo\n"), write(tmp_path, "who,mu\nAnn,1516\n", "final.csv")
    write(tmp_path, "query = 'select a as winner, b as loser from source'", "ladder-audit.toml")
    ratings = ("--table", f"standings={final}", "--query", "standings=select who, mu as rating from source")
    done = cli("sql", log, "select player, rating, player2 from standings, games", *ratings, "--format", "csv")
    assert done.out.splitlines()[1] == "Ann,1516.0,Bo"


def test_columns_name_the_source_and_map_the_result(tmp_path):
    log = la.load(write(tmp_path, "Ann,Bo\n"), columns="a,b", query="from source", map={"winner": "b", "loser": "a"})
    assert games(log) == [("Bo", "Ann", WIN)]


@pytest.mark.parametrize(
    "query",
    [
        "from '{other}'",
        "from read_csv('{other}')",
        "from source union all from read_csv('{other}')",
        "select *, (select content from read_text('{other}')) from source",
        "select *, (select count(*) from glob('{other}')) from source",
        "copy source to '{new}'; from source",
        "attach '{new}'; from source",
        "set enable_external_access = true; from '{other}'",
        "from frame",
    ],
)
def test_a_query_sees_only_the_source(query, tmp_path):
    log, other = (write(tmp_path, "winner,loser\nAnn,Bo\n", name) for name in ("log.csv", "other.csv"))
    frame = pl.read_csv(other)  # noqa: F841  DuckDB would find it by its name
    message = refusal(log, query=query.format(other=other, new=tmp_path / "new"))
    assert message.endswith("A query sees only these tables:\n  source (winner, loser)")
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("content", "query", "said"),
    [
        ("a,b\n1,2\n", "select c from source", 'column "c" not found'),
        ("a,b\n1,2\n", "select 1 winner, 2 loser", "must end in a select"),
        ("a,b\n1,2\n", "from source", "log.csv (query): no two columns of players among the headers 'a', 'b'"),
        ("a,b\n1,2\nSmith, J,3\n", "from source", "log.csv line 3: more fields than the header"),
        ("a,b\nAnn,Ann\n", "select a winner, b loser from source", "log.csv (query) line 1"),
    ],
)
def test_faults_name_their_place(content, query, said, tmp_path):
    assert said in refusal(write(tmp_path, content, "log.csv"), query=query)


def test_a_row_for_each_player_needs_no_query(tmp_path):
    rows = "Game,Date,Player,Place,Points,Table\n1,2024-03-01,Ann,1,9,A\n,,Bo,2,7,\n,,Cy,3,1,\n"
    log = la.load(write(tmp_path, rows + "2,2024-03-02,Bo,1,5,B\n2,2024-03-02,Cy,1,5,B\n"))
    assert (games(log), log.warnings) == ([("Ann", "Bo", WIN), ("Bo", "Cy", DRAW)], [])
    assert (column(log, "Table"), column(log, "source_line")) == (["A", "B"], [2, 5])
    assert column(log, "Points", "seats") == list("97155")


def test_one_id_on_two_dates_is_not_one_game(tmp_path):
    rows = "game,date,player,place\n1,2024-03-01,Ann,1\n1,2024-03-01,Bo,2\n1,2024-03-08,Cy,1\n1,2024-03-08,Di,2\n"
    assert "which has the same game_id (1)" in refusal(write(tmp_path, rows))


def test_an_id_that_comes_back_after_another_is_pointed_out(tmp_path):
    rows = "Game,Player,Place\nCatan,a,1\nCatan,b,2\nAzul,a,1\nAzul,b,2\nCatan,c,1\nCatan,d,2\n"
    assert warned(la.load(write(tmp_path, rows)), "line 6, 7: taken for more seats of an earlier game")


def test_such_rows_are_added_to_a_store_that_has_seats(tmp_path):
    for number in (1, 2):
        rows = "".join(f"{number},2024-03-0{number},{name},{place}\n" for place, name in enumerate("abc", 1))
        log = la.load(write(tmp_path, f"game,date,player,place\n{rows}"), into=tmp_path / "s.duckdb")
    assert (log.games.height, log.table("seats").height, warned(log, "")) == (2, 6, False)
