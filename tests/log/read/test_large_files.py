"""The short cuts that are taken for large files, tried on small ones."""

import gzip

import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.log.read import text_files
from ladder_audit.log.read.csv_files import read_with_polars

PLAIN = "date,winner,loser\n2024-01-01,Zoë,bo\n2024-01-02,bo,cy\n"


@pytest.mark.parametrize(
    ("data", "widths"),
    [
        (b"a,b,c\n1,2,3\n", [3, 3]),
        (b"a,b,c\r\n1,2,\r\n1,2,3", [3, 3, 3]),
        (b"a,b,c\n1,2\n1,2,3,4\n", [3, 2, 4]),
        (b"a,b,c\n1,2,3,\n1,2\n", [3, 4, 2]),
        (b"a,b,c\n1,2\n1,2,3,", [3, 2, 4]),
        (b"a,b,c\r\n1,2\r\n1,2,3,\r\n", [3, 2, 4]),
        (b"a,b,c\n1,2,3,,\n\n", [3, 5, 1]),
    ],
)
def test_a_short_row_and_a_long_one_do_not_cancel_out(data, widths):
    assert read_with_polars(data, ",", "games.csv", padded=False).widths.to_list() == widths


@pytest.mark.parametrize(
    "data",
    [
        *(PLAIN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252")),
        PLAIN.replace("\n", "\r\n").encode(),
        PLAIN.replace("\n", "\r").encode(),
        PLAIN.replace("bo", '"bo"').encode(),
        PLAIN.encode() + b"\x1a",
        gzip.compress(PLAIN.encode(), mtime=0),
        pl.read_csv(PLAIN.encode()).write_json().encode(),
    ],
    ids=range(11),
)
def test_a_mapped_file_reads_as_any_other(data, tmp_path, monkeypatch):
    path = tmp_path / "games [1].csv"
    path.write_bytes(data)
    expected = la.load(path).games
    monkeypatch.setattr(text_files, "LARGE", 1)
    assert la.load(path).games.equals(expected)
    assert expected["player1"].to_list() == ["Zoë", "bo"]


def test_names_are_numbered_alike_in_a_large_log(monkeypatch):
    names = ["Ann", None, "ann ", "a name longer than twelve bytes", "BO", "bo", "Émile"]
    games = pl.DataFrame({"winner": names, "loser": ["cy", "di"] * 3 + ["ANN"], "ladder": ["x", "y"] * 3 + [None]})
    games = pl.concat([games[:3], games[3:]], rechunk=False)
    expected = la.load(games, skip_bad_rows=True).games
    monkeypatch.setattr("ladder_audit.log.recognize.cells.WORTH_A_THREAD", 0)
    monkeypatch.setattr("ladder_audit.background.WORTH_A_THREAD", 0)
    assert la.load(games, skip_bad_rows=True).games.rows() == expected.rows()
    assert expected["player1"].to_list()[:4] == ["Ann", "Ann", "a name longer than twelve bytes", "BO"]
