"""Every planted fault is found, and nothing else is a breach."""

import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.bundled import preset_names
from ladder_audit.checks.catalog import CHECKS
from tests.simulation.verdicts import BY_PEOPLE, MISMATCH, STRICT_CLUB, audited, missed, plantable, unplanted

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("rules", "seed"), [*((name, 2) for name in preset_names()), ("netchess", 3), (STRICT_CLUB, 2)]
)
def test_all_of_a_presets_faults_together(rules, seed):
    """A false table is planted apart. It puts the rungs in doubt, which rightly makes leads of breaches near it."""
    others = [check for check in plantable(rules) if check != MISMATCH]
    for faults in (others, [MISMATCH]):
        made = la.simulate(rules, seed=seed, faults=faults)
        findings = audited(made.log, rules).findings
        assert set(made.planted["check"]) == set(faults)
        assert missed(made.planted, findings) == []
        assert unplanted(made.planted, findings) == []


@pytest.mark.parametrize("rules", [name for name in preset_names() if name != "dgcc"])
def test_a_second_account_and_a_feeder_are_planted_and_found(rules):
    made = la.simulate(rules, seed=7, faults=BY_PEOPLE, days=None if rules in ("itsyourturn", "ogs") else 42)
    findings = la.audit(made.log, rules).findings.filter(pl.col("severity") != "notice")
    assert made.planted["check"].to_list() == BY_PEOPLE
    found, planted = (rows.select("check", pl.col("players").list.sort()).rows() for rows in (findings, made.planted))
    assert sorted(found) == planted


def test_the_presets_and_one_more_rule_set_cover_every_check():
    covered = {name for rules in (*preset_names(), STRICT_CLUB) for name in plantable(rules)}
    assert covered | set(BY_PEOPLE) == {check.name for check in CHECKS}


def test_faults_come_in_the_numbers_asked_for():
    wanted = {"rechallenge": 4, "waiting-list": 3, "wrongful-timeout": 2}
    made = la.simulate("itsyourturn", days=45, faults=wanted)
    findings = audited(made.log, "itsyourturn").findings.filter(severity="breach")
    assert dict(made.planted["check"].value_counts().rows()) == wanted
    assert dict(findings["check"].value_counts().rows()) == wanted


def test_breaches_that_the_rules_make_unavoidable_are_listed():
    rules = {"extends": "yahoo", "rechallenge_wait": "14 days"}
    made = la.simulate(rules, players=8, days=20)
    # Everyone has to wait at once, and that lull looks like a gap in the log.
    findings = la.audit(made.log, rules, ignore=BY_PEOPLE, complete=True).findings
    assert set(made.planted["note"]) == {"side effect: did not defend often enough"}
    assert findings.filter(severity="breach").height == made.planted.height
    assert missed(made.planted, findings) == []


@pytest.mark.parametrize(
    ("rules", "arguments", "message"),
    [
        ("itsyourturn", {"faults": "rechalenge"}, "Did you mean 'rechallenge'"),
        ("elo", {"faults": "rechallenge"}, "has no such rule. Set rechallenge_wait"),
        ("ogs", {"faults": {"rechallenge": -1}}, "a whole number of faults"),
        ("itsyourturn", {"faults": "challenge-range", "players": 10, "days": 20}, r"challenge-range \(0 of 1\)"),
        ("itsyourturn", {"faults": "vacation-quota", "players": 10, "days": 20}, r"vacation-quota \(0 of 1\)"),
        ({"extends": "dgcc", "accept_cap": 1}, {"faults": "accept-cap"}, "is played on club nights"),
        ("dgcc", {"faults": "win-feeding"}, "is played on club nights"),
        ("dgcc", {"cast": {"households": 1}}, "is played on club nights"),
        ("itsyourturn", {"faults": "win-feeding", "players": 10, "days": 20}, r"win-feeding \(0 of 1\)"),
        ("elo", {"faults": {"multi-account": 9}, "players": 5}, "too few players"),
        ("elo", {"cast": {"household": 1}}, "Did you mean 'households'"),
        ("elo", {"cast": {"rivals": -1}}, "a whole number from 0"),
        ("elo", {"cast": ["rivals"]}, "a dict of counts"),
    ],
)
def test_a_fault_that_cannot_be_planted_is_refused(rules, arguments, message):
    with pytest.raises(la.LadderError, match=message):
        la.simulate(rules, **arguments)
