"""Explanations of findings, of a game's limits, and of a player's vacations and defenses."""

import json

import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.checks.catalog import CHECKS
from tests.builders import HOUR, audit_one, build, challenge, event, game, moment, numbered, published, vacation
from tests.checks.declaring import own_limits
from tests.checks.test_docstring_cases import CASES
from tests.club.helpers import nights
from tests.log.helpers import write

FIVE = numbered(5)
TWICE = [game("2", "1", 0), game("1", "2", 2)]
OPEN = [game("3", "1", 0, 9), game("2", "1", 1, 9), game("3", "2", 2, 9), game("3", "2", 3, 9)]
NET = la.rule_set("netchess")


def of_rungs(games, tables=None, **settings):
    return lambda: (build(games, FIVE, **tables or {}), la.rule_set("leapfrog", **settings))


def of_accounts():
    return la.simulate("elo", players=20, days=60, cast={"careless": 1}, seed=1).log, "elo"


def of_a_site(check):
    return lambda: (la.simulate("itsyourturn", seed=1, days=40, faults=[check]).log, "itsyourturn")


UNANSWERED = {"challenges": [challenge("2", "1", 1)], "events": [event(30, "5", "leave")]}
LOGS = {
    "multi-account": of_accounts,
    "win-feeding": of_accounts,
    "standings-mismatch": of_rungs(TWICE, {"standings": published(3, "54321")}),
    "rematch-limit": of_rungs(TWICE, rematch_wait="3 days"),
    "idle-drop": of_rungs(
        [game("2", "1", 0), game("5", "4", 8), game("4", "3", 12)], idle_drop=1, idle_period="10 days"
    ),
    "rechallenge": of_rungs(TWICE, rechallenge_wait="3 days"),
    "challenge-range": of_rungs([game("5", "1")], challenge_range=2),
    "challenge-cap": of_rungs(OPEN, challenge_cap=1),
    "accept-cap": of_rungs(OPEN, accept_cap=1),
    "open-cap": of_rungs(OPEN, open_cap=1),
    "concurrent-pair": of_rungs(OPEN, open_per_pair=1),
    "repeat-challenge": of_rungs([game("2", "1", 0, result="0-1"), game("2", "1", 2)], no_repeat=True),
    "loser-wait": of_rungs(TWICE, loser_waits="3 days"),
    "protected-winner": of_rungs(TWICE, winner_protected="3 days"),
    "defend-first": of_rungs([game("3", "2", 0), game("3", "1", 1)], defend_first="3 days"),
    "challenged-on-vacation": of_rungs(TWICE, {"vacations": [vacation("2", 1, 5)]}, vacation_blocks_challenges=True),
    "refused-challenge": lambda: (build(TWICE, FIVE, challenges=[challenge("4", "3", 1, "declined", 1.5)]), NET),
    "unanswered-challenge": of_rungs([game("4", "3")], UNANSWERED, answer_within="3 days"),
    "overdue-game": of_rungs([game("2", "1", 5, 6, issued_at=0)], play_within="3 days"),
    "recent-opponent": lambda: (build(nights("ab cd", "ab cd")), "dgcc"),
    **{check: of_a_site(check) for check in ("ineligible-player", "ladder-limit", "waiting-list")},
}


def audit_with(check):
    if check in CASES:
        rules, settings, make, flagged, _ = CASES[check]
        return audit_one(check, make(flagged), rules, settings)
    return audit_one(check, *LOGS[check]())


@pytest.mark.slow
@pytest.mark.parametrize("check", [check.name for check in CHECKS])
def test_a_finding_of_every_check_is_explained(check):
    audit = audit_with(check)
    finding = audit.findings.row(0, named=True)
    found = la.explain(audit, finding=finding["id"][:8])
    assert found.summary.count("\n\n") >= 2
    assert found.rule in found.summary and found.effect in found.summary
    assert found.rule.endswith(".") and found.effect.endswith(".")
    assert "rows that it rests on" not in found.excuse, "the check has no excuse of its own"
    assert found.facts == json.loads(finding["evidence"])
    assert found.rows.height + found.details.height > 0
    assert "--" not in found.summary and "None" not in found.summary
    assert json.loads(found.to_json())["finding"]["id"] == finding["id"]
    assert finding["id"] in str(found) and finding["id"] in found._repr_html_()


@pytest.mark.parametrize(
    ("check", "effect"),
    [
        ("challenge-range", "The game gained 5 4 rungs (from 5 to 1), and cost 1 1 rung (from 1 to 2)."),
        ("refused-challenge", "The game cost 3 1 rung (from 3 to 4), and gained 4 1 rung (from 4 to 3)."),
        ("delinquent-defense", "It cost 1 5 rungs (from 1 to 6)."),
        ("inactive-player", "It took ann off the ladder, from rung 1."),
        ("abandoned-game", "The game is still open, so it has changed no standing."),
        ("vacation-quota", "It moved nobody by itself."),
    ],
)
def test_what_a_finding_cost_or_gained(check, effect):
    audit = audit_with(check)
    first = audit.findings.filter(pl.col("players").list.first() == "ann") if "ann" in effect else audit.findings
    assert la.explain(audit, finding=first["id"][0]).effect == effect


def test_a_users_check_is_explained_from_its_docstring():
    @la.check("drawn-game", "lead")
    def drawn(history):
        """Flag draws.

        Excused if the light failed.
        """
        return history.games.select("ladder", "game_id", message=pl.lit("it was drawn"))

    audit = la.audit(build([game("a", "b", result="1/2-1/2")]), "elo", checks=[drawn], select="drawn-game")
    found = la.explain(audit, finding=audit.findings["id"][0])
    assert (found.rule, found.excuse) == ("The audit flags draws.", "It would be excused if the light failed.")
    assert found.rows["what"].to_list() == ["a drew with b in game g1"]


def test_a_finding_cites_games_by_date_and_never_by_a_generated_id():
    log = build(TWICE, FIVE, drop=["game_id"])
    audit = audit_one("rechallenge", log, "leapfrog", {"rechallenge_wait": "3 days"})
    summary = la.explain(audit, finding=audit.findings["id"][0]).summary
    assert "2 days after their game of 2024-01-01 ended" in summary
    assert not any(game_id in summary for game_id in log.games["game_id"])


def test_each_game_of_a_delinquents_week_says_why_it_did_or_did_not_count():
    games = [
        game("2", "5", 0.4),
        game("2", "3", 3),
        game("2", "3", 4),
        game("1", "2", 5),
        game("2", "4", 6, counted=False),
        game("2", "5", 7, 7.6),
        game("4", "5", 8),
    ]
    rules = la.rule_set("leapfrog", defenses=3, defense_top=2, demotion=0)
    audit = la.audit(build(games, FIVE), rules)
    [id] = audit.findings.filter(pl.col("players").list.first() == "2", check="delinquent-defense")["id"]
    found = la.explain(audit, finding=id)
    assert found.details.select("game_id", "counted", "why").rows() == [
        ("g1", False, "it ended more than 7 days before"),
        ("g2", True, "the opponent was 1 rung lower"),
        ("g3", False, "that opponent had been counted already"),
        ("g4", False, "the opponent was not lower on the ladder"),
        ("g5", False, "the log marks it as not counted"),
        ("g6", False, "it had not ended by that midnight"),
    ]
    assert la.explain(audit, "2", about="defenses").rows.drop("ladder").equals(found.details)


def test_the_games_that_count_add_up_to_the_replays_defenses():
    history = la.replay(la.sample("yahoo"), "yahoo")
    for player, day in [("umber_walrus", "2024-01-22"), ("mellowlynx", "2024-01-15"), ("copper_ibis", "2024-02-01")]:
        found = la.explain(history, player, about="defenses", since=day, until=day)
        assert found.rows["counted"].sum() == found.totals["defenses"].item() > 0
    assert found.summary.startswith("Defenses were due from copper_ibis at 1 midnight, and they had enough")
    assert "these rules ask for none" in la.explain(la.replay(history.log, "elo"), player, about="defenses").summary


@pytest.mark.parametrize(
    ("games", "settings", "row"),
    [
        (TWICE, {"rechallenge_wait": "1 day"}, ("rechallenge", "kept", "1 day")),
        (TWICE, {"rechallenge_wait": "2 days"}, ("rechallenge", "kept", "0 minutes")),
        (TWICE, {"rechallenge_wait": "51 hours"}, ("rechallenge", "broken", "3 hours")),
        (TWICE, {"rematch_wait": "1 day"}, ("rematch-limit", "kept", "1 day")),
        (TWICE, {"rematch_wait": "3 days"}, ("rematch-limit", "in doubt", "1 day")),
        (TWICE, {"loser_waits": "3 days"}, ("loser-wait", "broken", "1 day")),
        (TWICE, {"winner_protected": "36 hours"}, ("protected-winner", "kept", "12 hours")),
        ([game("5", "2")], {"challenge_range": 4}, ("challenge-range", "kept", "1 rung")),
        ([game("5", "2")], {"challenge_range": 1}, ("challenge-range", "broken", "2 rungs")),
        (
            [game("5", "2")],
            {"challenge_range": 1, "edge_challengers": 5, "edge_targets": 5},
            ("challenge-range", "kept", None),
        ),
        (OPEN, {"challenge_cap": 4}, ("challenge-cap", "kept", "1 challenge")),
        (OPEN, {"accept_cap": 1}, ("accept-cap", "broken", "1 challenge")),
        (OPEN, {"open_cap": 1}, ("open-cap", "broken", "2 challenges")),
        (TWICE, {"vacation_blocks_challenges": True}, ("challenged-on-vacation", "not checked", None)),
    ],
)
def test_a_game_says_which_limits_it_kept_or_broke_and_by_how_much(games, settings, row):
    found = la.explain(la.replay(build(games, FIVE), la.rule_set("leapfrog", **settings)), game=f"g{len(games)}")
    assert found.limits.select("check", "status", "margin").rows() == [row]
    words = {"kept": "It kept every limit", "broken": f"It broke a limit by {row[2]}", "in doubt": "may have broken"}
    assert words.get(row[1], "Not checked") in found.summary.partition("\n")[0]


def test_a_limit_is_kept_only_as_far_as_the_log_shows_and_on_the_rungs_that_players_saw():
    rules = la.rule_set("leapfrog", challenge_range=1)
    assert "as far as the log shows" in la.explain(la.replay(build([game("a", "b")]), rules), game="g1").summary
    log = build([game("5", "2"), game("5", "1", 1)], FIVE, corrections=[{"game_id": "g1", "result": "void", "at": 3}])
    assert la.explain(la.audit(log, rules), game="g2").limits["status"].item() == "kept"


@own_limits()
def test_a_users_limit_may_give_its_own_measure():
    def hours(_, rows):
        return rows.select(fact=pl.lit("it was noon"), spare=20 - pl.col("at").dt.hour(), unit=pl.lit("hour"))

    la.limit("curfew", measure=hours)(lambda _, rows: rows.filter(pl.col("at").dt.hour() > 20))
    limits = la.explain(la.replay(build([game("a", "b")]), "leapfrog"), game="g1").limits
    assert limits.select("check", "status", "margin", "fact").rows() == [("curfew", "kept", "8 hours", "it was noon")]


def test_vacations_give_dates_and_the_days_used_and_left():
    away = [vacation("a", 0, 10), vacation("a", 20, 22 + 12 * HOUR), vacation("a", 38), vacation("b", 1, 20)]
    rules = la.rule_set("leapfrog", vacation_quota="15 days", vacation_window="35 days")
    audit = la.audit(build([game("a", "b", 0, 40), game("c", "b", 1)], vacations=away), rules, complete=True)
    found = la.explain(audit, "a", about="vacations")
    assert found.totals.select("days_used", "days_allowed", "days_left").rows() == [(9.5, 15, 5.5)]
    assert found.rows.select("days", "days_counted").rows() == [(10, 5), (2.5, 2.5), (2, 2)]
    assert found.summary.startswith("a is within the limit of 15 days: they took 9 days 12 hours of vacation")
    assert "from 2024-01-21 to 2024-01-24 (2 days 12 hours), from 2024-02-08 to now" in found.summary
    assert la.explain(audit, "a", about="vacations", until="2024-01-04T12:00").totals["days_used"].item() == 3
    over = la.explain(audit, "b", about="vacations")
    assert "They reached the limit on 2024-01-17, and went 4 days over." in over.summary
    assert over.findings["check"].to_list() == ["vacation-quota"]
    assert "never away" in la.explain(audit, "c", about="vacations").summary


def test_a_later_ruling_adds_no_days_to_a_vacation_and_takes_none_away(tmp_path):
    ruled = [{"at": moment(900), "decision": "upheld", "player": "b", "penalty": "drop 1"}]
    log = build([game("a", "b", 0, 10)], vacations=[vacation("a", 7), vacation("b", 1, 3)], rulings=ruled)
    audit = la.audit(log, la.rule_set("leapfrog", vacation_quota="15 days"))
    assert [la.explain(audit, name, about="vacations").totals["days_used"].item() for name in "ab"] == [3, 2]
    assert "2024-01-01 to 2024-01-11" in " ".join(la.charts.vacation_days(audit).title.subtitle)
    assert "up to 2024-01-11" in la.report(audit, tmp_path / "case.html", player="a").read_text("utf-8")


def test_a_vacation_after_the_last_game_counts_as_it_does_in_the_audit():
    log = build([game("a", "b", 0, 10)], vacations=[vacation("a", 7, 32), vacation("b", 20, 39)])
    audit = la.audit(log, la.rule_set("leapfrog", vacation_quota="15 days"))
    found = [la.explain(audit, name, about="vacations") for name in "ab"]
    assert [(one.totals["days_used"].item(), one.findings.height) for one in found] == [(25, 1), (19, 1)]
    assert "2024-01-01 to 2024-02-09" in " ".join(la.charts.vacation_days(audit, "b").title.subtitle)


def test_too_few_defenses_are_not_proved_without_start_times():
    log = build([game("1", "3"), game("1", "4", 1), game("5", "4", 11)], FIVE, drop=["started_at"])
    found = la.explain(la.audit(log, la.rule_set("leapfrog", defenses=2, defense_top=1)), "1", about="defenses")
    assert found.summary.startswith(
        "The log shows 1 short of defenses at 1 midnight, which cost them 4 rungs. That is not"
    )
    assert (found.findings["severity"].to_list(), len(found.cautions)) == (["lead"], 1)


def test_bare_dates_that_were_read_in_another_zone_than_the_rules_give_a_warning():
    rules, games = la.rule_set("leapfrog", tz="America/New_York"), [game("a", "b")]
    assert "some may be a day out" in la.replay(build(games, dates=True), rules).warnings[0]
    assert la.replay(build(games, dates=True, options={"tz": "America/New_York"}), rules).warnings == []


def test_vacations_that_the_log_lacks_are_not_checked():
    found = la.explain(la.replay(build([game("a", "b")]), "itsyourturn"), "a", about="vacations")
    assert (found.summary, found.totals["days_left"].item()) == (
        "a's vacations were not checked: the log has no vacations table.",
        None,
    )


@pytest.mark.parametrize(
    ("score", "words"),
    [("w/o", "won by walkover against"), ("6-1 2-0 ret.", "won by retirement against"), ("6-1 6-0", "beat")],
)
def test_a_walkover_and_a_retirement_are_called_that(tmp_path, score, words):
    log = la.load(write(tmp_path, f"Date,Winner,Loser,Score\n2024-03-01,ann,cy,6-1 6-1\n2024-03-02,bo,ann,{score}\n"))
    history = la.replay(log, "leapfrog")
    assert f"bo {words} ann on 2024-03-02" in la.explain(history, game=log.games["game_id"][1]).summary
    assert f"bo {words} ann on 2024-03-02" in la.explain(history, "cy").summary


def test_only_someone_who_mostly_won_moved_down_despite_winning():
    games = [game("1", "5"), game("2", "1", 1), game("3", "1", 2)]
    assert "despite" not in la.explain(la.replay(build(games, FIVE), "leapfrog"), "1").summary
