"""Limits that users declare."""

import json

import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.checks.catalog import CHECKS, known_checks
from tests.builders import HOUR, SECOND, audit_one, build, flagged, game, moment, numbered
from tests.checks.declaring import REST_DAY, declare_rest_day, own_limits

SUNDAY, RULES = 6, {"extends": "leapfrog", "rest_day": "Sunday"}


@pytest.fixture(autouse=True)
def rest_day():
    with own_limits():
        yield declare_rest_day()


def upward_only(**options):
    @la.limit("upward", setting=la.setting("upward", bool, "Challenges go upward."), **options)
    def upward(history, challenges):
        return challenges.filter(pl.col("challenger_rung") < pl.col("defender_rung"))


@pytest.mark.parametrize(("start", "expected"), [(5.5 - SECOND, []), (5.5, ["breach g1"]), (6.5, [])])
def test_a_day_of_rest(start, expected):
    assert flagged("rest-day", build([game("a", "b", start, 9)]), RULES) == expected


def test_the_finding_is_filled_in_and_passing_the_limit_as_well_does_no_harm(rest_day):
    log = build([game("a", "b", 0), game("a", "b", SUNDAY, challenger="b")])
    for checks in ([], [rest_day]):
        (found,) = la.audit(log, RULES, checks=checks, ignore="multi-account").to_dict()["findings"]
        assert (found["message"], found["responsible"]) == ("b challenged a, but it is Sunday", "player")
        assert (found["players"], found["games"], found["source"]["line"]) == (["b", "a"], ["g2"], 2)


@pytest.mark.parametrize(
    ("damage", "doubt"),
    [
        ({"drop": ["started_at"]}, "when the game started"),
        ({"drop": ["challenger"]}, "who challenged"),
        ({"dates": True}, "bare dates"),
    ],
)
def test_what_the_log_does_not_prove_is_a_lead(damage, doubt):
    (found,) = audit_one("rest-day", build([game("a", "b", SUNDAY)], **damage), RULES).findings.to_dicts()
    assert (found["severity"], doubt in found["message"]) == ("lead", True)


def test_without_times_it_is_not_checked():
    audit = la.audit(build([game("a", "b")], drop=["started_at", "ended_at"]), RULES)
    assert audit.coverage.filter(check="rest-day")["status"].item() == "not_checked"
    assert (
        "breaches of rest-day were not checked: the log has no games.started_at"
        in la.challenges(audit, "a").cautions[0]
    )


def test_challenges_gives_a_reason_against_everyone_once():
    history = la.replay(build([game("1", "2")], numbered(4)), RULES)
    found = la.challenges(history, "3", at=moment(SUNDAY))
    assert found.reasons.select("check", "reason").rows() == [("rest-day", "it is Sunday")] * 3
    assert found.summary.endswith("could challenge 0 of 3 other players. That is because it is Sunday.")
    assert str(found).count("Sunday") == 2  # in the summary, and in one row
    assert la.challenges(history, "3", at=moment(SUNDAY + 12 * HOUR)).opponents["allowed"].all()


def test_each_ladder_has_its_own_day():
    games = [game("a", "b", SUNDAY, ladder=name) for name in "xyz"]
    log = build(games, ladders=[{"ladder": "x", "rest_day": "Monday"}, {"ladder": "y", "rest_day": "Sunday"}])
    assert flagged("rest-day", log, "leapfrog") == ["breach g2"]
    assert la.challenges(la.replay(log, "leapfrog"), "a").reasons["ladder"].to_list() == ["y"]


@pytest.mark.parametrize(("order", "expected"), [("ab", ["breach g1"]), (None, ["lead g1"]), ("ba", [])])
def test_rungs_are_doubted_unless_the_log_proves_them(order, expected):
    upward_only(uses_rungs=True)
    assert flagged("upward", build([game("a", "b")], order), "leapfrog", {"upward": True}) == expected


def test_a_ladder_that_keeps_no_rungs_says_so():
    upward_only(uses_rungs=True)
    audit = audit_one("upward", build([game("a", "b")]), "elo", {"upward": True}, complete=True)
    assert "upward needs rungs" in audit.coverage["reason"].item()
    assert "upward needs rungs" in la.challenges(audit, "a").cautions[0]


def test_rungs_cannot_be_used_without_their_doubt_and_the_error_names_the_line():
    upward_only()
    log, rules = build([game("a", "b")]), {"extends": "leapfrog", "upward": True}
    for ask in (lambda: la.audit(log, rules), lambda: la.challenges(la.replay(log, rules), "a")):
        with pytest.raises(la.LadderError, match=r"test_own_limits.py line \d+: .*upward.*challenger_rung"):
            ask()


def test_a_limit_may_word_everything_itself():
    @la.limit("rest-day", "lead", setting="rest_day", doubts=[])
    def replaced(history, challenges):
        return challenges.with_columns(
            lifts=pl.lit("tomorrow"),
            lifts_at=pl.col("at") + pl.duration(days=1),
            message=pl.lit("no"),
            evidence=pl.struct(hour=pl.col("at").dt.hour()),
        )

    assert known_checks() == (*CHECKS, replaced)
    audit = audit_one("rest-day", build([game("a", "b")]), RULES)
    assert audit.findings.select("severity", "message", "evidence").rows() == [("lead", "no", '{"hour":12}')]
    assert la.challenges(audit, "a").reasons.row(0)[3:] == ("rest-day does not allow it", "tomorrow", moment(1))


def test_a_limit_with_no_setting_always_applies_and_its_reason_joins_the_others():
    la.limit("closed", doubts="start")(lambda history, challenges: challenges)
    log = build([game("a", "b"), game("b", "c", SUNDAY)])
    assert flagged("closed", log, "leapfrog") == ["breach g1", "breach g2"]
    summary = la.challenges(la.replay(log, RULES), "a").summary
    assert "That is because it is Sunday, and closed does not allow it." in summary


@pytest.mark.parametrize(("doubted", "severity"), [(True, "lead"), (False, "breach"), (None, "breach")])
def test_a_doubt_that_is_true_or_false_is_taken_as_meant(doubted, severity):
    given = {"doubt": pl.lit(doubted, pl.Boolean), "message": pl.lit("no")}
    la.limit("closed")(lambda history, challenges: challenges.with_columns(**given))
    plain = la.check("plain", "breach")(lambda history: history.games.select("game_id", **given))
    audit = la.audit(build([game("a", "b")]), "leapfrog", checks=[plain], select=["closed", "plain"])
    assert audit.findings["severity"].to_list() == [severity] * 2


def test_a_limit_on_rungs_alone_can_run_without_times():
    upward_only(uses_rungs=True, needs=[], doubts=["rungs", "challenger"])
    log = build([game("1", "2")], numbered(2), drop=["started_at", "ended_at"])
    assert flagged("upward", log, "leapfrog", {"upward": True}) == ["breach g1"]


def test_mistakes_in_a_declaration():
    with pytest.raises(la.LadderError, match="already a check named rechallenge"):
        la.limit("rechallenge", setting="rest_day")(lambda history, challenges: challenges)
    with pytest.raises(la.LadderError, match="unknown doubt 'hours'"):
        la.limit("other", setting="rest_day", doubts=["hours"])
    la.limit("other", setting="rest_day")(lambda history, challenges: challenges.select("game"))
    with pytest.raises(la.LadderError, match="must return rows of its challenges"):
        la.audit(build([game("a", "b")]), RULES)


def test_on_the_command_line(cli, tmp_path):
    log = tmp_path / "games.csv"
    log.write_text("started_at,player1,player2,challenger,result\n2024-01-07T12:00Z,ann,bo,ann,1-0\n")
    given = (log, "--rules", "leapfrog", "--plugin", REST_DAY, "--set", "rest_day=Sunday")
    with own_limits():
        (run,) = json.loads(cli("audit", *given, "--format", "sarif").out)["runs"]
        assert [result["ruleId"] for result in run["results"]] == ["rest-day"]
        assert "it is Sunday" in cli("challenges", *given, "--player", "bo").out
