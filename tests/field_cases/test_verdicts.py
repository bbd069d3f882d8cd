"""Logs on which it is easy to accuse wrongly, or to miss a breach."""

import json
import re
from pathlib import Path

import pytest

import ladder_audit as la

CASES = Path(__file__).parent / "verdicts"


def found(case, rules, **options):
    return la.audit(la.load(CASES / case), rules, **options).findings.select("check", "severity").rows()


def order(cli, case, *options):
    table = json.loads(cli("standings", CASES / case, *options, "--format", "json").out)
    return [row["player"] for row in table]


@pytest.mark.parametrize(
    ("case", "rules", "expected"),
    [
        ("one-player-yahoo", "yahoo", []),
        ("publish-lag", "itsyourturn", [("standings-mismatch", "lead")]),
        ("range-lag", "itsyourturn", []),
        ("moves-cut", "itsyourturn", [("missed-timeout", "lead")]),
        ("friday-deadline", "itsyourturn", [("missed-timeout", "notice")]),
        ("monday-move", "itsyourturn", [("missed-timeout", "lead")]),
        ("no-leave-rows", "itsyourturn", [("ladder-limit", "lead")]),
        ("early-renewal", "itsyourturn", []),
        ("waitlist-second", "itsyourturn", [("waiting-list", "breach")]),
        ("cancelled-in-games", "itsyourturn", [("restored-game", "breach")]),
        ("dates-range", "itsyourturn", [("challenge-range", "breach")]),
        ("accepted-game-unseen", "netchess", [("refused-challenge", "lead")]),
        ("color-months-later", "netchess", []),
    ],
)
def test_findings(case, rules, expected):
    assert found(case, rules, ignore="unreported-game") == expected


@pytest.mark.parametrize(
    ("case", "rules", "check"),
    [
        ("one-player-yahoo", "yahoo", "delinquent-defense"),
        ("moves-cut", "itsyourturn", "missed-timeout"),
        ("no-leave-rows", "itsyourturn", "ladder-limit"),
    ],
)
def test_the_same_log_proves_a_breach_if_it_is_complete(case, rules, check):
    assert (check, "breach") in found(case, rules, complete=True)


def test_a_weekend_rule_that_is_given_proves_a_breach():
    assert found("monday-move", la.rule_set("itsyourturn", weekend="roll")) == [("missed-timeout", "breach")]


def test_a_refusal_and_its_logged_forfeit_are_one_loss(cli):
    assert order(cli, "forfeit-twice", "--rules", "netchess")[:3] == ["bob", "ann", "cy"]


def test_an_illegal_challenge_may_be_refused(cli):
    assert order(cli, "illegal-challenge", "--as-of", "2025-04-06") == ["Ann", "Bob", "Cat", "Dan", "Eve"]
    for options in ([], ["--complete"]):
        audit = json.loads(cli("audit", CASES / "illegal-challenge", *options, "--format", "json").out)
        assert [one for one in audit["findings"] if one["check"] == "refused-challenge"] == []


def test_commands_agree_once_a_game_in_a_published_table_is_voided(cli, tmp_path):
    case = CASES / "void-after-table"
    assert order(cli, case)[0] == order(cli, case, "--as-of", "2025-04-10")[0] == "Ann"
    assert "ended on rung 1" in cli("explain", case, "--player", "Ann").out
    cli("report", case, "--output", tmp_path / "report.html")
    assert (
        re.search(r"<td[^>]*>1</td>\s*<td[^>]*>(?:<[^>]+>)*(\w+)", (tmp_path / "report.html").read_text())[1] == "Ann"
    )


def test_reconcile_finds_a_leave_that_was_never_applied(cli):
    out = " ".join(cli("reconcile", CASES / "leave-not-applied", "--rules", "leapfrog").out.split())
    assert "The replay gives it if bay's leave was never applied" in out


def test_reconcile_compares_published_records(cli):
    code, out, _ = cli("reconcile", CASES / "published-wins", "--rules", "elo", "--complete")
    assert code == 1
    assert "ash with 0 wins (replay: 1)" in out


def test_challenges_allows_what_the_audit_would_on_tied_points(cli):
    case = CASES / "tied-points"
    out = cli("challenges", case, "--rules", case / "rules.toml", "--player", "fig", "--complete").out
    assert "5 of 5 other players: ash," in out
