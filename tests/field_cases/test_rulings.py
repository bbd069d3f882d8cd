"""Answers that an admin would send."""

from pathlib import Path

CASES = Path(__file__).parent / "rulings"


def test_a_waived_finding_is_shown_as_set_aside(cli, tmp_path):
    for subject in ([], ["--player", "Cat"]):
        assert cli("report", CASES / "waiver", *subject, "-o", tmp_path / "page.html").code == 0
        page = (tmp_path / "page.html").read_text("utf-8")
        assert "Waived: Ruling 15: dismissed, both agreed" in page
    assert "no breach by Cat. That leaves out 1 breach that an admin set aside" in page
    assert "both agreed" in cli("explain", CASES / "waiver", "--finding", "7440343b").out


def test_a_climb_by_timeouts_is_called_that(cli):
    said = " ".join(cli("explain", CASES / "timeout-climb", "--rules", "ogs", "--player", "p30").out.split())
    assert "Their wins by timeout moved them up 28 rungs." in said
    assert "beat" not in said


def test_two_who_trade_wins_in_turn_are_a_lead(cli):
    said = " ".join(cli("audit", CASES / "win-trading", "--rules", "elo").out.split())
    assert "kit and lux may be trading wins: 20 of their 20 games were short, whoever won (kit 10, lux 10)" in said
    assert "1 lead" in said
