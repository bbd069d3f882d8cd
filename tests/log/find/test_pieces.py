"""A log in several files or sheets, in an archive, or on stdin."""

import bz2
import gzip
import io
import sys
import zipfile

import pyarrow
import pytest

import ladder_audit as la
from ladder_audit.log.find.periods import in_order
from tests.log.helpers import WIN, column, games, refusal, warned, write, write_book, write_tables

GAMES = "date,winner,loser\n2024-03-01,Ann,Bo\n"
AWAY = "player,started_at\nAnn,2024-03-05\n"


def zipped(path, **members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(
    "names",
    [
        ["March", "April", "May"],
        ["Nov", "Dec", "Jan"],
        ["Dec 24", "Jan 25"],
        ["Feb 14", "Feb 21", "Feb 28", "Mar 6"],
        ["07.03.2024", "28.03.2024", "04.04.2024"],
        ["1-8-24", "1-15-24", "2-5-24"],
        ["Nov 2024", "Dec", "Jan"],
        ["Spring 2024", "Autumn 2024"],
        ["results-2023-12", "results-2024-1", "results-2024-10"],
        ["202312", "202401"],
        ["2024-02-27", "2024-03-05"],
        ["Week 9", "Wk 10"],
        ["2023", "2024"],
    ],
)
def test_periods_are_put_in_order(names):
    assert in_order(names[::-1]) == list(range(len(names)))[::-1]


@pytest.mark.parametrize("names", [["Sheet1", "Sheet2"], ["men 2024", "women 2024"], ["export", "export (1)"]])
def test_names_that_differ_in_more_than_a_period_are_not_one_log(names, tmp_path):
    assert "each read as games" in refusal(write_tables(tmp_path, **dict.fromkeys(names, GAMES)))


@pytest.mark.parametrize("ids", [False, True])
def test_months_without_dates_all_count(ids, tmp_path):
    def month(*pairs):
        return "\n".join(f"{n or 'No'},{row}" if ids else row for n, row in enumerate(["winner,loser", *pairs]))

    log = la.load(write_book(tmp_path / "a.xlsx", April=month("c,a", "a,b"), March=month("a,b", "b,c")))
    assert [game[:2] for game in games(log)] == [("a", "b"), ("b", "c"), ("c", "a"), ("a", "b")]
    assert not ids or column(log, "game_id") == ["1", "2", "April:1", "April:2"]
    assert [warning.partition(". ")[0] for warning in log.warnings] == [
        "the games have no dates, so they are taken in this order: March, April"
    ]


@pytest.mark.parametrize("header", ["id,winner,loser", "note,winner,loser", "id,winner,loser,date"])
def test_a_store_keeps_the_first_month_once_when_a_rematch_opens_the_second(header, tmp_path):
    for month, name in enumerate(("March", "April"), 3):
        write(tmp_path / "log", f"{header}\n1,Ann,Bo" + f",2024-0{month}-01" * ("date" in header), f"{name}.csv")
        log = la.load(tmp_path / "log", into=tmp_path / "s.duckdb")
    assert column(log, "source_file") == ["March.csv", "April.csv"]


def test_the_keepers_order_of_tabs_holds_and_a_template_is_no_month(tmp_path):
    tabs = {name: f"winner,loser\n{name},Bo" for name in ("Week_52", "Week_1", "Week_2")}
    log = la.load(write_book(tmp_path / "a.xlsx", **tabs, Template="winner,loser"))
    assert column(log, "player1") == list(tabs)
    book = write_book(tmp_path / "b.xlsx", March=GAMES, Playoffs=GAMES.replace("03", "04"))
    assert "b.xlsx[March], b.xlsx[Playoffs] each read as games" in refusal(book)
    assert la.load([f"{book}[March]", f"{book}[Playoffs]"]).games.height == 2


def test_a_correction_says_which_months_game_it_means(tmp_path):
    months = {f"2024-0{month}": f"id,date,winner,loser\n1,2024-0{month}-01,Ann,Bo\n" for month in (3, 4)}
    log = la.load(write_tables(tmp_path, **months, corrections="game_id,result\n2024-04:1,void\n"))
    assert column(log, "game_id") == ["1", "2024-04:1"]
    assert warned(log, "1 means a game of 2024-03")


def test_exports_that_repeat_earlier_months_count_once(tmp_path):
    march = "id,date,winner,loser\n1,2024-03-01,Ann,Bo\n2,2024-03-02,Ann,Bo\n"
    log = la.load(write_tables(tmp_path, **{"2024-03": march, "2024-04": march + "3,2024-04-01,Bo,Ann\n"}))
    assert column(log, "game_id") == ["1", "2", "3"]


def test_a_month_that_cannot_be_read_stops_the_load(tmp_path):
    book = write_book(tmp_path / "a.xlsx", March=GAMES, April="date,who,whom\n2024-04-01,Bo,Ann")
    assert "a.xlsx[April]: no two columns of players" in refusal(book)


@pytest.mark.parametrize(
    "months",
    [
        {"2024-03": "20/03/2024", "2024-04": "04/01/2024"},
        {"2024-03": "20/03/2024", "2024-04": "01/04/2024", "2024-05": "05/20/2024"},
        {"2024-03": "03/03/2024", "2024-04": "01/04/2024"},
    ],
)
def test_dates_stay_ambiguous_unless_the_other_months_prove_one_order(months, tmp_path):
    write_tables(tmp_path, **{name: f"date,winner,loser\n{day},Ann,Bo\n" for name, day in months.items()})
    assert "2024-04.csv line 2" in (message := refusal(tmp_path))
    assert "ambiguous" in message


def test_a_sheet_that_is_not_understood_is_a_warning(tmp_path):
    book = write_book(tmp_path / "a.xlsx", Results=GAMES, Standings="Best of the year\nsee,the,board", Injuries=AWAY)
    log = la.load(book)
    assert (log.tables, warned(log, "not read as standings: a.xlsx[Standings]")) == (["games", "vacations"], True)
    assert "a.xlsx[Standings]" in refusal(write(tmp_path, GAMES), tables={"standings": f"{book}[Standings]"})


def test_a_folders_games_are_its_only_file_that_reads_as_games(tmp_path):
    log = la.load(write_tables(tmp_path, history=GAMES, elo="Player,Rating\nAnn,1016\n"))
    assert (games(log), warned(log, "not read", "elo.csv")) == ([("Ann", "Bo", WIN)], True)


@pytest.mark.parametrize(
    ("suffix", "pack"),
    [("gz", gzip.compress), ("bz2", bz2.compress), ("zst", lambda data: pyarrow.compress(data, "zstd", asbytes=True))],
)
def test_compressed_files(suffix, pack, tmp_path):
    write(tmp_path, pack(AWAY.encode()), f"vacations.csv.{suffix}")
    path = write(tmp_path, pack(GAMES.encode()) + pack(b"2024-03-02,Bo,Cy\n"), f"games.csv.{suffix}")
    assert [la.load(tmp_path).table(name).height for name in ("games", "vacations")] == [2, 1]
    path.write_bytes(pack(GAMES.encode())[:-6])
    assert "damaged or cut short" in refusal(path)


def test_a_zip_archive_is_a_folder(tmp_path):
    members = {"club/games.csv": GAMES, "club/vacations.csv": AWAY, "__MACOSX/club/._games.csv": "\0"}
    log = la.load(zipped(tmp_path / "log.zip", **members))
    assert (log.tables, log.warnings) == (["games", "vacations"], [])
    assert (column(log, "source_file"), list(log.origin.digests)) == (["log.zip/club/games.csv"], ["log.zip"])
    away = zipped(tmp_path / "away.zip", **{"list.csv": AWAY})
    assert la.load(write(tmp_path, GAMES), tables={"vacations": away}).table("vacations").height == 1


def test_an_archive_cannot_write_outside_its_own_folder(tmp_path):
    log = la.load(zipped(tmp_path / "log.zip", **{"games.csv": GAMES, str(tmp_path / "out.csv"): GAMES}))
    assert (log.games.height, (tmp_path / "out.csv").exists()) == (1, False)


@pytest.mark.parametrize("kind", ["csv", "xlsx", "zip"])
def test_stdin(kind, cli, tmp_path, monkeypatch):
    made = {
        "csv": write(tmp_path, GAMES),
        "xlsx": write_book(tmp_path / "a.xlsx", Sheet1=GAMES),
        "zip": zipped(tmp_path / "a.zip", **{"a.csv": GAMES}),
    }
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(made[kind].read_bytes())))
    done = cli("sql", "-", "select player1, source_file from games", "--format", "csv")
    assert done.out.splitlines()[1].startswith("Ann,<stdin>")
