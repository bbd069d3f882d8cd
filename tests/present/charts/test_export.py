import struct
from xml.etree import ElementTree

import altair as alt
import pytest

import ladder_audit as la
from ladder_audit import text
from tests.present.helpers import CASES, HOSTILE, hostile_audit, small_audit


def svg_words(path):
    return "\n".join(ElementTree.parse(path).getroot().itertext())


def test_a_png_is_a_picture_at_twice_the_charts_size(tmp_path):
    la.charts.save(la.charts.trajectory(small_audit()), tmp_path / "chart.PNG")
    data = (tmp_path / "chart.PNG").read_bytes()
    assert data.startswith(b"\x89PNG")
    assert struct.unpack(">I", data[16:20])[0] > 2 * 720


def test_charts_can_be_combined_and_hostile_names_stay_text_in_an_svg(tmp_path):
    audit = hostile_audit()
    chart = la.charts.trajectory(audit, HOSTILE) & la.charts.defenses(audit, HOSTILE[0])
    la.charts.save(chart.resolve_scale(color="independent"), tmp_path / "chart.svg")
    words = svg_words(tmp_path / "chart.svg")
    assert f"{HOSTILE[0]}'s defenses" in words
    assert all(text.printable(name)[:12] in words for name in HOSTILE)


@pytest.mark.skipif(alt.__version__ < "6", reason="older versions number selections through the whole process")
def test_the_same_chart_is_the_same_bytes(tmp_path):
    for name in ("one.html", "two.html"):
        la.charts.save(la.charts.trajectory(small_audit()), tmp_path / name)
    assert (tmp_path / "one.html").read_bytes() == (tmp_path / "two.html").read_bytes()


@pytest.mark.parametrize(
    ("name", "message"), [("chart.gif", "one of those endings"), ("a file/chart.svg", "cannot be written")]
)
def test_a_bad_place_is_refused(tmp_path, name, message):
    (tmp_path / "a file").touch()
    with pytest.raises(la.LadderError, match=message):
        la.charts.save(la.charts.findings(small_audit()), tmp_path / name)


def test_jupyter_gets_our_charts_with_no_script_and_other_charts_as_before():
    ours = la.charts.findings(small_audit())
    for chart in (ours, ours | ours):
        assert set(chart._repr_mimebundle_()) == {"application/vnd.vega.v5+json", "image/png", "text/plain"}
    assert set(alt.Chart(alt.Data(values=[{"a": 1}])).mark_point()._repr_mimebundle_()) == {"text/html"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "arguments", "title"),
    [
        ("itsyourturn", [], "Rungs over time"),
        ("itsyourturn", ["--player", "pezubo", "--findings", "--since", "2024-09-01"], "breach"),
        ("netchess", ["--kind", "ratings"], "Ratings over time"),
        ("dgcc", ["--kind", "bump", "--top", "3"], "The top 3"),
        ("dgcc", ["--kind", "findings"], "Findings over time"),
        ("itsyourturn", ["--kind", "vacation-days"], "quota: 30 days"),
        ("yahoo", ["--kind", "defenses", "--player", "pezubo"], "pezubo's defenses"),
        ("yahoo", ["--kind", "evidence", "--player", "pezubo", "--player", "firerepe"], "base rate"),
    ],
)
def test_the_command_draws_each_kind(cli, tmp_path, rules, arguments, title):
    outcome = cli("chart", CASES / rules / "log", "--rules", rules, *arguments, "-o", tmp_path / "chart.svg")
    assert (outcome.code, outcome.out) == (0, "")
    assert title in svg_words(tmp_path / "chart.svg")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--top", "0"], "--top does not apply"),
        (["--kind", "bump", "--player", "pezubo"], "--player does not apply"),
        (["--kind", "evidence", "--player", "pezubo"], "Give --player twice"),
        (["--kind", "defenses", "--player", "a", "--player", "b"], "Give --player once"),
        (["--player", "pezuba"], "Did you mean 'pezubo'"),
    ],
)
def test_the_command_ignores_no_option_in_silence(cli, tmp_path, arguments, message):
    outcome = cli("chart", CASES / "yahoo" / "log", "--rules", "yahoo", *arguments, "-o", tmp_path / "chart.svg")
    assert outcome.code == 2
    assert message in outcome.err
    assert not (tmp_path / "chart.svg").exists()


def test_the_command_names_the_flag_that_attaches_standings(cli, tmp_path):
    log = tmp_path / "games.csv"
    log.write_text("date,winner,loser\n2024-01-02,ann,bo\n")
    outcome = cli("chart", log, "--rules", "elo", "--kind", "published", "-o", tmp_path / "chart.svg")
    assert outcome.code == 2
    assert "--table standings=FILE" in outcome.err
