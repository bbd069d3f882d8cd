"""Dates, times, zones and the order of rows."""

import pytest

import ladder_audit as la
from tests.log.helpers import column, refusal, warned, write


def dated(folder, *times, header="date"):
    return write(folder, f"{header};winner;loser\n" + "".join(f"{moment};a;b\n" for moment in times))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *((day, "2024-03-19") for day in ("2024-03-19", "2024/3/19", "2024.03.19", "20240319", "45370", "19/03/2024")),
        *((day, "2024-03-19") for day in ("3/19/24", "19.3.24", "19-Mar-24", "19. März 2024", "2024年3月19日")),
        *((day, "2024-03-19") for day in ("Tuesday, March 19th, 2024", "19Mar2024", "2024-03-19 (Tue)")),
        *(
            (moment, "2024-03-19 18:30")
            for moment in (
                *("2024-03-19T18:30:00Z", "2024-03-19 18:30", "2024-03-19T18:30:00.000Z", "3/19/2024 6:30 PM"),
                *(
                    "2024-03-20T00:00:00+05:30",
                    "2024-03-19 13:30:00-0500",
                    "2024-03-19 18:30:00+00",
                    "19/03/2024 18h30",
                ),
                *("1710873000", "1710873000000", "45370.7708333", "45370,7708333", "20240319T183000Z"),
                *("Tue, 19 Mar 2024 18:30:00 GMT", "Tue Mar 19 18:30:00 UTC 2024", "2024-03-19 19:30 (CET)"),
                *("Tue Mar 19 2024 19:30:00 GMT+0100 (Central European Standard Time)", "March 19, 2024 at 6:30pm"),
                *("2024-03-19T19:30:00+01:00[Europe/Paris]", "2024/03/19 1:30:00 PM GMT-5", "19.03.2024 18.30"),
            )
        ),
        ("1901.??.??", "1901-01-01"),
    ],
)
def test_spellings_of_a_time(tmp_path, written, meant):
    assert column(la.load(dated(tmp_path, written)), "ended_at") == [meant]


@pytest.mark.parametrize(
    "written",
    ["2024-02-30", "19/03", "soon", "2024-03-19 25:00", "2024-03-19 10:00-11:30", "2024-03-19 18:30 BST", "0224-03-19"],
)
def test_what_is_no_time_is_a_bad_row(tmp_path, written):
    assert f"line 3, column 'date', value '{written}': not a date" in refusal(dated(tmp_path, "2024-03-18", written))


def test_the_whole_column_decides_between_day_and_month(tmp_path):
    early = ["01/02/2024"] * 300
    assert column(la.load(dated(tmp_path, *early, "13/02/2024")), "ended_at")[0] == "2024-02-01"
    assert column(la.load(dated(tmp_path, *early, "02/13/2024")), "ended_at")[0] == "2024-01-02"
    assert "cannot be day-first" in refusal(dated(tmp_path, "13/02/2024", "14/02/2024", "02/15/2024"))


def test_ambiguous_dates_need_an_option_or_a_header_that_says(tmp_path):
    path = dated(tmp_path, "01/02/2024")
    assert 'date_format="day-first" or date_format="month-first"' in refusal(path)
    for date_format in ("day-first", "%d/%m/%Y", "DD/MM/YYYY"):
        assert column(la.load(path, date_format=date_format), "ended_at") == ["2024-02-01"]
    assert column(la.load(dated(tmp_path, "01/02/2024", header="Date (mm/dd/yyyy)")), "ended_at") == ["2024-01-02"]


def test_two_digit_years(tmp_path):
    assert column(la.load(dated(tmp_path, "15/03/23", "15/04/24")), "ended_at") == ["2023-03-15", "2024-04-15"]
    assert 'date_format="year-first"' in refusal(dated(tmp_path, "24-01-13", "24-02-28"))
    write(tmp_path, "player,born\na,3/25/55\nb,3/25/12", "players.csv")
    dated(tmp_path, "2024-01-13")
    assert column(la.load(tmp_path), "born", "players") == ["1955-03-25", "2012-03-25"]


def test_a_pattern_overrules_what_looks_like_iso(tmp_path):
    assert column(la.load(dated(tmp_path, "2024-03-04"), date_format="%Y-%d-%m"), "ended_at") == ["2024-04-03"]


def test_precision_is_kept(tmp_path):
    log = la.load(dated(tmp_path, "1901.??.??", "1901.02.??", "1901.02.03", "1901.02.03 10:00"))
    assert column(log, "ended_at_precision") == ["year", "month", "day", None]


def test_a_blank_date_takes_the_one_above(tmp_path):
    log = la.load(dated(tmp_path, "2024-03-19", "", "2024-03-20"))
    assert column(log, "ended_at") == ["2024-03-19", "2024-03-19", "2024-03-20"]
    assert warned(log, "line 3: no date")


def test_date_and_time_in_two_columns(tmp_path):
    log = la.load(dated(tmp_path, "19/03/2024;6:30 pm", ";19:05", "20/03/2024;", header="Date;Time"))
    assert column(log, "ended_at") == ["2024-03-19 18:30", "2024-03-19 19:05", "2024-03-20"]


def test_a_game_may_end_after_midnight_or_not_yet(tmp_path):
    content = "date,start,end,p1,p2,result\n2024-03-19,23:30,00:15,a,b,1-0\n2024-03-20,19:00,,a,b,"
    log = la.load(write(tmp_path, content))
    assert column(log, "started_at") == ["2024-03-19 23:30", "2024-03-20 19:00"]
    assert column(log, "ended_at") == ["2024-03-20 00:15", None]


def test_an_end_before_the_start_is_a_bad_row(tmp_path):
    assert "ends before it starts" in refusal(dated(tmp_path, "2024-03-19;2024-03-18", header="started_at;ended_at"))


def test_an_end_column_is_found_below_many_open_games(tmp_path):
    content = "start,end,p1,p2,result\n" + "2024-03-19,,a,b,*\n" * 300 + "2024-03-01,2024-03-02,a,b,1-0\n"
    log = la.load(write(tmp_path, content))
    assert (column(log, "started_at")[0], column(log, "ended_at")[0]) == ("2024-03-01", "2024-03-02")


@pytest.mark.parametrize("header", ["Played", "tourney_date", "createdAt"])
def test_a_lone_time_is_the_end(tmp_path, header):
    log = la.load(dated(tmp_path, "20191114", header=header))
    assert (column(log, "started_at"), column(log, "ended_at")) == ([None], ["2019-11-14"])


@pytest.mark.parametrize("header", ["started_at", "Start", "Kick-off", "Match start date"])
def test_unless_its_header_says_start(tmp_path, header):
    log = la.load(dated(tmp_path, "20191114", header=header))
    assert (column(log, "started_at"), column(log, "ended_at")) == (["2019-11-14"], [None])


def test_a_second_or_unknown_column_of_dates_gets_a_warning(tmp_path):
    assert warned(
        la.load(dated(tmp_path, "2024-03-20 09:00;2024-03-19", header="Timestamp;Date")), '"ended_at": "Date"'
    )
    assert warned(la.load(dated(tmp_path, "2024-03-19", header="Evening")), '"ended_at": "Evening"')
    assert warned(la.load(dated(tmp_path, "2024-03-19;2024-03-20", header="Date;End date")), '"started_at": "Date"')
    assert warned(la.load(dated(tmp_path, "2024-03-19;1830", header="Date;Time")), "write it like 18:30")
    assert warned(la.load(dated(tmp_path, "2024-03-19 18:30;CET", header="Date;Time zone")), "is not applied")


def test_a_mistyped_year_gets_a_warning(tmp_path):
    log = la.load(dated(tmp_path, *(f"2024-03-{day}" for day in range(10, 20)), "2042-03-20"))
    assert warned(log, "line 12", "far from all other dates")


def test_local_times_across_daylight_saving(tmp_path):
    path = dated(tmp_path, "2024-03-10 01:30", "2024-03-10 03:30", "2024-03-10 09:00Z", "2024-03-11")
    meant = ["2024-03-10 07:30", "2024-03-10 08:30", "2024-03-10 09:00", "2024-03-11 05:00"]
    assert column(la.load(path, tz="America/Chicago"), "ended_at") == meant
    assert "does not exist in America/Chicago" in refusal(dated(tmp_path, "2024-03-10 02:30"), tz="America/Chicago")
    assert "Did you mean 'America/Chicago'" in refusal(path, tz="America/Chicgo")


def test_games_in_the_repeated_hour_keep_their_order(tmp_path):
    path = dated(tmp_path, *(f"2024-11-03 {clock}" for clock in ("00:30", "01:50", "01:10", "02:10")))
    log = la.load(path, tz="America/Chicago")
    assert [moment[11:] for moment in column(log, "ended_at")] == ["05:30", "06:50", "07:10", "08:10"]
    assert warned(log, "lines 3, 4", "happened twice")


def test_a_newest_first_file_is_reversed_with_its_ties(tmp_path):
    path = dated(tmp_path, "2024-03-21", "2024-03-20", "2024-03-20", "2024-03-19")
    assert column(la.load(path), "source_line") == [5, 4, 3, 2]
    assert column(la.load(path, order="file"), "source_line") == [2, 3, 4, 5]
