"""What each result shows in a notebook."""

import html
import re

import pytest

import ladder_audit as la
from tests.builders import build, game, published
from tests.present.helpers import HOSTILE, hostile_audit


def words(result):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", result._repr_html_())).split())


@pytest.fixture(scope="module")
def club():
    return la.audit(la.sample("club"), "club")


def test_each_result_shows_its_content(club):
    log = club.history.log
    assert all(message in words(club) for message in club.findings["message"])
    assert f"1 {club.standings()['player'][0]} " in words(club.history)
    assert "A challenge may reach 3 rungs." in words(club.rules)
    assert all(part in words(log) for part in ("18 players", "games.csv", "Date played → ended_at", "separator: comma"))
    assert (len(log.players), club.standings("2024-02-01").equals(club.history.standings("2024-02-01"))) == (18, True)
    assert la.presets().filter(name="club")["title"].item() == club.rules.title


def test_a_club_is_not_told_of_bits_plies_or_devices_unless_it_asks(club, tmp_path):
    page = la.report(club, tmp_path / "report.html").read_text("utf-8")
    shown = [words(club), words(club.rules), str(club.rules), re.sub(r"(?s)<script.*?</script>|<meta.*?>", "", page)]
    shown.append(la.suspects(club, pair=["Oscar", "Liam"]).summary)
    assert re.findall(r"bits\b|plies\b|\bdevices?\b", " ".join(shown)) == []
    assert "plies" in str(la.rule_set("club", multi_account_bits=5))


def test_names_stay_text_in_every_display():
    audit = hostile_audit()
    results = [audit, audit.history, la.explain(audit, finding=audit.findings["id"][0])]
    results += [la.explain(audit, HOSTILE[0], about=about) for about in ("vacations", "defenses")]
    assert [name for result in results for name in HOSTILE if "<" in name and name in result._repr_html_()] == []


def test_where_a_published_table_differs_each_view_says_which_it_follows(cli, tmp_path):
    log = build([game("b", "a"), game("c", "a", 5, result="0-1")], list("abc"), standings=published(2, "cba"))
    history, audit = la.replay(log, "leapfrog"), la.audit(log, "leapfrog")
    differs = "the table published on 2024-01-03 differs from the games; these standings follow the"
    assert f"{differs} games" in words(history)
    assert f"{differs} games" in " ".join(la.charts.trajectory(history).title.subtitle)
    assert f"{differs} published tables" in la.report(audit, tmp_path / "report.html").read_text("utf-8")
    audit.save(tmp_path / "log.duckdb")
    assert f"{differs} games" in cli("standings", tmp_path / "log.duckdb", "--rules", "leapfrog").err
    assert "differs" not in words(la.replay(log, "leapfrog", as_of="2024-01-02"))
