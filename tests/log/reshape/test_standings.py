"""Published tables as keepers lay them out."""

from datetime import date

import pytest
import xlsxwriter

import ladder_audit as la
from tests.log.helpers import column, refusal, warned, write, write_book, write_tables

GAMES = "date,winner,loser\n2024-12-15,Bo,Ann\n2025-01-20,Cy,Bo\n"
TABLES = [
    *(("2024-12-31", "Bo", 1), ("2024-12-31", "Ann", 2)),
    *(("2025-01-31", "Cy", 1), ("2025-01-31", "Bo", 2), ("2025-01-31", "Ann", 3)),
]


def loaded(folder, standings):
    return la.load(write_tables(folder, games=GAMES, standings=standings))


def published(log):
    rows = zip(*(column(log, name, "standings") for name in ("at", "player", "rank")), strict=True)
    return sorted(rows, key=lambda row: (row[0], row[2]))


@pytest.mark.parametrize(
    "standings",
    [
        "Position,December,January\n1,Bo,Cy\n2,Ann,Bo\n3,,Ann\n",
        "Our ladder\n\n,Jan,Dec\n1,Cy,Bo\n2,Bo,Ann\n3,Ann,-\n",
        "Dec 2024,Jan 2025\nBo,Cy\nAnn,Bo\n,Ann\n",
        "Name,31/12/2024,31/01/2025\nAnn,2,3\nBo,1,2\nCy,,1\n",
        ",Dec-24,Jan-25,Feb-25\nAnn,2nd,3rd,\nBo,1st,2nd,\nCy,-,1st,\n",
        "Name,45657,45688\nAnn,2,3\nBo,1,2\nCy,away,1\n",
        "Player;2024-12;2025-01-31 00:00:00\nAnn;2;3\nBo;1;2\nCy;;1\n",
        "Date,Name\n2024-12-31,Bo\n2024-12-31,Ann\n2025-01-31,Cy\n2025-01-31,Bo\n2025-01-31,Ann\n",
    ],
)
def test_a_table_for_each_date(standings, tmp_path):
    log = loaded(tmp_path, standings)
    assert (published(log), log.warnings) == (TABLES, [])


def test_a_start_column_is_the_opening_order_and_an_undated_one_is_named(tmp_path):
    log = loaded(tmp_path, "Name,Start,December,Now\nAnn,1,2,3\nBo,2,1,2\nCy,,,1\n")
    assert log.table("players").select("player", "rank").rows() == [("Ann", 1), ("Bo", 2)]
    assert (published(log), warned(log, "not read", "'Now'")) == (TABLES[:2], True)


def test_ratings_by_date_are_not_ranks_and_other_figures_are_refused(tmp_path):
    assert column(loaded(tmp_path, "Name,December\nAnn,1484\nBo,1516\n"), "rating", "standings") == [1484, 1516]
    assert "neither ranks nor ratings" in refusal(write_tables(tmp_path, standings="Name,December\nAnn,1\nBo,9\n"))


def test_a_month_that_could_be_in_two_years_is_refused(tmp_path):
    write_tables(tmp_path, games=GAMES + "2025-12-02,Ann,Cy\n", standings="Rank,December\n1,Bo\n")
    assert "which year 'December' is in" in refusal(tmp_path)
    assert "which year 'Jan 15' is in" in refusal(write_tables(tmp_path, standings="Rank,Jan 15\n1,Bo\n"))


@pytest.mark.parametrize(("shown", "at"), [("mmm-yy", "12-31"), (17, "12-31"), ("mmmm yyyy", "12-31"), (14, "12-01")])
def test_a_date_cell_that_shows_only_its_month_is_that_month(shown, at, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "tables.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_datetime(0, 1, date(2024, 12, 1), book.add_format({"num_format": shown}))
        sheet.write_column(0, 0, ["Rank", 1])
        sheet.write(1, 1, "Bo")
    log = la.load(write(tmp_path, GAMES), tables={"standings": path})
    assert (published(log), warned(log, "as of the 1st")) == ([(f"2024-{at}", "Bo", 1)], shown == 14)


@pytest.mark.parametrize(
    "standings",
    [
        *("Name\nCy\nBo\nAnn\n", "Cy\nBo\n\nAnn\n", "1. Cy\n2. Bo\n3) Ann\n", "Final ladder\nCy\nBo\nAnn\n"),
        *("Name,W,L\nCy,1,0\nBo,1,1\nAnn,0,1\n", "#,Name\n1,Cy\n2,Bo\n3,Ann\n"),
    ],
)
def test_a_list_whose_order_is_its_rank(standings, tmp_path):
    log = loaded(tmp_path, standings)
    assert log.table("standings").select("player", "rank").rows() == [("Cy", 1), ("Bo", 2), ("Ann", 3)]
    assert bool(log.warnings) == standings.startswith("Final")


@pytest.mark.parametrize(
    ("standings", "said"),
    [
        ("Name\nAnn\nBo\nCy\nDi\n", "alphabetical"),
        ("Name,mu\nBo,14.5\nAnn,15.5\n", "If 'mu' is"),
        ("Place in ladder,Name\n2nd,Cy\n1st,Ann\n", "If 'Place in ladder' is"),
        ("Name\nBo\nDivision 2\nAnn\n", "'Division 2' is more than a name"),
    ],
)
def test_a_list_that_may_be_in_another_order_gives_no_ranks(standings, said, tmp_path):
    log = loaded(tmp_path, standings)
    assert (log.has("standings.rank"), warned(log, "gives no order", said)) == (False, True)


def test_a_sheet_called_start_is_the_opening_order(tmp_path):
    log = la.load(write_book(tmp_path / "club.xlsx", Games=GAMES, Start="Name\nBo\nAnn"))
    assert log.table("players").select("player", "rank").rows() == [("Bo", 1), ("Ann", 2)]


def test_an_elo_rating_header(tmp_path):
    final = write(tmp_path, "Player,Elo Rating\nAnn,984.5\n", "final.csv")
    assert column(la.load(write(tmp_path, GAMES), tables={"standings": final}), "rating", "standings") == [984.5]
