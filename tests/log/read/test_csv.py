"""Text files: encodings, separators, stray rows and quotes."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ladder_audit as la
from ladder_audit.log.read import csv_files, csv_rows
from tests.log.helpers import WIN, column, games, refusal, warned, write, write_tables

CLEAN = "winner,loser,note\nZoë,bo,x\nbo,José,y\n"
GAMES = [("Zoë", "bo", WIN), ("bo", "José", WIN)]


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ", " ; ", " ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", "\n\n", "\n,,\n", "\n  \n", ",\n")),
        gzip.compress(CLEAN.encode("utf-16"), mtime=0),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Club ladder, spring\n\nKept by:,Ann\n" + CLEAN,
        "# exported\n" + CLEAN + "# end\n",
        f"```csv\n{CLEAN}```\n",
        "| winner | loser |\n|---|:--|\n| Zoë | bo |\n| bo | José |\n",
        'winner, loser, note\n"Zoë", "bo", "a, b"\nbo, José, y\n',
        'winner,loser,note\nZoë,bo,"long, tense, and fun\nsaid ""Zoë"""\nbo,José,6\'2"\n',
        "winner,loser\nZoë,bo\n\ufeffWinner,LOSER\nbo,José\n",
        "Spring\nwinner,loser\nZoë,bo\n\nSummer\nwinner,loser\nbo,José\n",
        "winner,loser,goals\nZoë,bo,2\nbo,José,3\nTotal,,5\n",
        "no,winner,loser\nWeek 1,,\n1,Zoë,bo\nWeek 2,,\n2,bo,José\n3,,\n4,,\n",
        "winner,loser,note\nZoë,bo\nbo,José,y",
        "winner,loser,,\nZoë,bo,,\nbo,José,,a stray note\n",
    ],
)
def test_an_ordinary_file_reads_like_a_clean_one(tmp_path, content):
    assert games(la.load(write(tmp_path, content))) == GAMES


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("winner,loser\nSmith, J,bo\nDoe, K,bo\nRoe, L,bo\n", "line 2, value 'Smith, J,bo': the row has more fields"),
        ('"winner","loser"\n"1","ada","bo"\n"2","bo","cy"\n"3","cy","bo"', "more fields than the header"),
        ("p1,p2,result\nada,bo,0,5\n", "more fields than the header"),
        ("p1,p2,result\nada,bo,1-0\nbo,c", "line 3, value 'bo,c': the row has too few fields"),
        ('winner,loser,note\nada,bo,"oops\nbo,cy,x\n', "line 2: a quote"),
        ('winner,loser,note\nada,bo,"oops\nbo,cy,x\ncy,ada,"again\n', "line 2: a quote"),
        ('day,winner,loser\nMon,a,b\n",a,b\n",b,c\n', "line 3: a quote"),
        ('winner,loser\nada,"bo\nbo,cy"\n', "line 2: a quote"),
        ("winner,loser\nada,bo\nloser,winner\nbo,ada\n", "line 3: the header is repeated with its columns in another"),
        ("date,winner,loser\n2024-01-13,,\n,ada,bo\n", "line 2, column 'winner'"),
        ("no,winner,loser\n1,ada,bo\n2;bo;cy,,\n", "line 3, column 'winner'"),
        ("winner,loser\nada,b\0o\n", "line 2: a NUL byte"),
        ("winner,loser\nada,b\0oo\n", "line 2: a NUL byte"),
        ("winner,loser\nZoë,bo\n".encode() + "bo,José\n".encode("cp1252"), "line 2 is UTF-8 and line 3 is not"),
        ("\n \n", "it is empty"),
        (b"", "it is empty"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "damaged or cut short"),
    ],
)
def test_a_broken_file_is_refused_at_its_line(tmp_path, content, cause):
    assert cause in refusal(write(tmp_path, content))


def test_a_row_that_may_be_shifted_gets_a_warning(tmp_path):
    log = la.load(write(tmp_path, "winner,loser,note\na,b,\nb,c,\nc,a,\nSmith, J,b,\nb,close game\n"))
    assert warned(log, "lines 5, 6: not the usual 3 fields")


def test_lines_are_those_of_the_file(tmp_path):
    log = la.load(write(tmp_path, 'Title\n\nwinner,loser,note\na,b,"two\nlines"\n\nb,c,\n'))
    assert column(log, "source_line") == [4, 7]
    assert log.origin.readings[0].notes["header line"] == "3"


def test_games_above_the_header_are_not_dropped_in_silence(tmp_path):
    assert warned(la.load(write(tmp_path, "a,b,1-0\np1,p2,result\nb,c,1-0\n")), "line 1: skipped")


def test_commas_in_names_do_not_hide_semicolons(tmp_path):
    log = la.load(write(tmp_path, "Doe, J;Roe, K;1\nRoe, K;Doe, J;1\n"), columns="player1,player2,result")
    assert games(log)[0] == ("Doe, J", "Roe, K", WIN)


def test_details_above_a_list_of_players_are_not_its_header(tmp_path):
    write_tables(tmp_path, games="winner,loser\na,b", players="Name:,Spring ladder\nplayer,rank\na,1\nb,2\nTotal,3")
    assert column(la.load(tmp_path), "player", "players") == ["a", "b"]


def test_another_encoding_can_be_named(tmp_path):
    path = write(tmp_path, "winner,loser\nИван,Олег\n".encode("cp1251"))
    assert warned(la.load(path), "name its encoding with encoding=")
    assert games(la.load(path, encoding="cp1251")) == [("Иван", "Олег", WIN)]
    assert "unknown encoding" in refusal(path, encoding="rot13")


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(
    pieces=st.lists(st.sampled_from(["a", "é", ",", ",", "\n", "\r\n", '"', '"b,\n"', '""', " ", "\r"]), min_size=1),
    block=st.sampled_from([1, 3, 2**18]),
)
def test_polars_agrees_with_the_csv_module_wherever_it_is_used(pieces, block):
    data = "".join(pieces).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(csv_rows, "_BLOCK", block)
        quick = csv_files.read_with_polars(data, ",", "f", padded=False)
    if quick is not None:
        plain = csv_files.read_with_csv(data, ",", "f", padded=False)
        assert quick.cells.rows() == plain.cells.rows()
        assert (quick.lines.to_list(), quick.widths.to_list()) == (plain.lines.to_list(), plain.widths.to_list())


def test_titles_and_ragged_rows_stay_on_the_vectorized_path():
    sheet = csv_files.read_with_polars(b'Title\r\n\r\na,b,c\r\n"1\r\n",2\r\n4,5,6,7\r\n\r\n', ",", "f", padded=False)
    assert (sheet.lines.to_list(), sheet.widths.to_list()) == ([1, 2, 3, 4, 6, 7], [1, 1, 3, 2, 4, 1])
