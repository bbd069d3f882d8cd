"""Ladders as clubs and Go servers run them."""

from pathlib import Path

import pytest

import ladder_audit as la

CASES = Path(__file__).parent / "rules"


@pytest.mark.parametrize(
    "case", ["ogs-crossed-ranks", "ogs-removed-player-returns", "ogs-cancel-false-breach", "dgs-defaults"]
)
def test_a_correctly_run_ladder_is_not_accused(case):
    audit = la.audit(CASES / case, case[:3])
    assert audit.findings.is_empty()
    assert la.reconcile(audit).matches


def test_a_cancelled_game_is_void_under_other_rules():
    assert not la.reconcile(la.load(CASES / "ogs-cancel-false-breach"), la.rule_set("ogs", on_cancel="void")).matches


def test_the_limits_of_ogs():
    found = la.audit(CASES / "ogs-missing-limits", "ogs").findings
    assert {
        (check, severity, players[0]) for check, severity, players in found["check", "severity", "players"].rows()
    } == {
        ("accept-cap", "breach", "p03"),
        ("challenge-range", "breach", "p01"),
        ("challenged-on-vacation", "breach", "p04"),
    }


def test_a_declined_challenge_that_was_out_of_range_is_the_challengers_breach(cli):
    done = cli("audit", CASES.parent / "verdicts" / "illegal-challenge")
    assert done.code == 1
    assert "Eve challenged Ann across 4 rungs" in done.out


def test_a_tennis_clubs_season():
    folder = CASES / "tennis-club"
    log = la.load(folder / "ladder.xlsx")
    audit = la.audit(log, folder / "rules.toml")
    assert not log.warnings
    assert la.reconcile(audit).matching == 3
    assert sorted(audit.findings.remove(check="idle-drop").select("source_line", "check").rows()) == [
        (6, "defend-first"),
        (7, "loser-wait"),
        (8, "overdue-game"),
        (8, "unanswered-challenge"),
        (9, "unanswered-challenge"),
        (11, "challenge-range"),
        (11, "loser-wait"),
        (12, "challenge-range"),
        (16, "challenge-range"),
    ]


def test_a_game_is_explained_with_its_score_and_note():
    folder = CASES / "tennis-club"
    history = la.replay(la.load(folder / "ladder.xlsx"), folder / "rules.toml")
    summary = la.explain(history, game=history.log.games.filter(source_line=16)["game_id"].item()).summary
    assert 'The score is given as 3-6 1-0 ret. Its row has the note "Ed retired when ahead".' in summary
