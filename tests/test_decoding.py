"""Bytes become the right text, or are refused."""

import subprocess
import sys
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ladder_audit as la
from ladder_audit.decoding import decode
from ladder_audit.messages import with_flags
from ladder_audit.toml_files import read_toml

WESTERN = ["José", "Müller", "Zoë", "Øyvind", "François", "O’Neil", "Straße", "Ángel", "bo"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("name", [*WESTERN, "Łukasz", "Иван", "山田太郎"])
def test_a_short_file_with_one_accented_name_reads_right(name, encoding):
    text = f"winner,loser\n{name},bo\n"
    decoded = decode(text.encode(encoding), "games.csv")
    assert (decoded.text, decoded.warnings) == (text, [])


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from([*WESTERN, ",", ";", "\t", "\r\n", "1-0", "½-½", "2024-01-02"])))
def test_windows_text_reads_right_and_is_warned_of(pieces):
    text = "winner,loser\nJosé," + "".join(pieces)
    decoded = decode(text.encode("cp1252"), "games.csv", has_option=True)
    assert (decoded.text, decoded.encoding) == (text, "windows-1252")
    (warning,) = decoded.warnings
    assert warning.endswith("(first at line 2). If names look wrong, name its encoding with encoding=")
    assert with_flags(warning).endswith("with --encoding")


@pytest.mark.parametrize(("name", "cause"), [("José", "line 3 is UTF-8 and line 2 is not"), ("Łukasz", "throughout")])
def test_mixed_encodings_are_refused(name, cause):
    with pytest.raises(la.LadderError, match=cause):
        decode("winner,loser\nJosé,bo\n".encode("cp1252") + f"{name},bo\n".encode(), "games.csv")


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_toml_reads_in_any_usual_encoding(tmp_path, encoding):
    path = tmp_path / "rules.toml"
    path.write_text('title = "Café"\n', encoding)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert read_toml(path, "rules", "") == {"title": "Café"}
    assert any("Windows-1252" in str(one.message) for one in caught) == (encoding == "cp1252")


def test_no_library_is_imported_until_it_is_needed():
    script = (
        "import sys; from ladder_audit.decoding import decode; decode('José'.encode(), 'f');"
        "assert not {'charset_normalizer', 'rapidfuzz', 'polars'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_the_zeros_give_the_byte_order_where_names_are_full_of_symbols(encoding):
    content = "winner,loser\n" + "É”,Пётр\nИван,É”\n" * 20
    assert decode(content.encode(encoding), "f").text == content
