"""The limits of club ladders: each is broken, kept, and met exactly."""

import pytest

import ladder_audit as la
from tests.builders import SECOND, audit_one, build, challenge, event, flagged, game, numbered, vacation

ORDER = numbered(12)
WAITS = {
    "loser-wait": ({"loser_waits": "7 days"}, game("2", "3", 0), ("3", "1")),
    "protected-winner": ({"winner_protected": "7 days"}, game("2", "3", 0), ("4", "2")),
    "defend-first": ({"defend_first": "7 days"}, game("4", "3", 0), ("4", "2")),
}


@pytest.mark.parametrize("check", WAITS)
@pytest.mark.parametrize(("day", "expected"), [(7 - SECOND, ["breach g2"]), (7, []), (9, [])])
def test_a_wait_is_judged_when_the_challenge_is_made(check, day, expected):
    settings, earlier, pair = WAITS[check]
    log = build([earlier, game(*pair, 12, issued_at=day)], ORDER)
    assert flagged(check, log, "leapfrog", settings) == expected


@pytest.mark.parametrize("check", WAITS)
def test_a_draw_starts_no_wait(check):
    settings, earlier, pair = WAITS[check]
    assert flagged(check, build([earlier | {"result": "1/2-1/2"}, game(*pair, 1)], ORDER), "leapfrog", settings) == []


@pytest.mark.parametrize(("day", "expected"), [(0, ["lead g2"]), (6, ["breach g2"]), (7, [])])
def test_with_bare_dates_a_wait_is_counted_in_days(day, expected):
    log = build([game("2", "3", 0), game("3", "1", 12, issued_at=day)], ORDER, dates=True)
    assert flagged("loser-wait", log, "leapfrog", {"loser_waits": "7 days"}) == expected


def test_a_wait_is_only_a_lead_without_the_time_of_the_challenge():
    log = build([game("2", "3", 0), game("3", "1", 2)], ORDER, drop=["started_at"])
    assert flagged("loser-wait", log, "leapfrog", {"loser_waits": "7 days"}) == ["lead g2"]


@pytest.mark.parametrize(("between", "expected"), [(game("5", "4", 1, result="0-1"), []), (game("9", "8", 1), ["g3"])])
def test_a_defense_ends_the_wait_to_defend(between, expected):
    log = build([game("4", "3", 0), between, game("4", "2", 2)], ORDER)
    assert flagged("defend-first", log, "leapfrog", {"defend_first": "7d"}) == [f"breach {one}" for one in expected]


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        (game("9", "8", 1), ["breach g3"]),
        (game("2", "5", 1), ["breach g3"]),  # it is the challenger's own last game that matters
        (game("3", "4", 1), []),
        (game("3", "4", 1, 2), []),  # which ends at that very instant
        (game("3", "4", 1, 2 + SECOND), ["breach g3"]),
    ],
)
def test_no_repeat(between, expected):
    log = build([game("3", "2", 0, result="0-1"), between, game("3", "2", 2)], ORDER)
    assert flagged("repeat-challenge", log, "leapfrog", {"no_repeat": True}) == expected


@pytest.mark.parametrize("check", ["repeat-challenge", "defend-first"])
def test_in_a_filtered_export_the_game_between_may_be_missing(check):
    log = build([game("3", "2", 0), game("3", "2", 2)], ORDER)
    assert flagged(check, log, "leapfrog", {"no_repeat": True, "defend_first": "7d"}, partial=True) == ["lead g2"]


@pytest.mark.parametrize("pair", [("3", "1"), ("2", "1"), ("4", "3"), ("4", "2")])
@pytest.mark.parametrize(("day", "expected"), [(1, ["breach g2"]), (5 - SECOND, ["breach g2"]), (5, [])])
def test_the_open_cap_binds_both_players_in_both_roles(pair, day, expected):
    log = build([game("3", "2", 5, issued_at=0), game(*pair, 9, issued_at=day)], ORDER)
    assert flagged("open-cap", log, "club") == expected


@pytest.mark.parametrize(
    ("earlier", "settings", "expected"),
    [
        (challenge("3", "2", 0, "declined", 1), {}, []),
        (challenge("3", "2", 0, "declined", 5), {"answer_within": None}, ["breach g2"]),
        (challenge("3", "2", 0), {}, []),  # it has expired
        (challenge("3", "2", 0), {"on_expiry": "nothing"}, ["breach g2"]),
        (challenge("3", "2", 0, "accepted", 1), {}, ["lead g2"]),  # its game may only be missing
        (challenge("9", "2", 2), {}, ["lead g2"]),  # which was out of range
    ],
)
def test_a_challenge_with_no_game_is_pending_until_it_is_closed(earlier, settings, expected):
    log = build([game("12", "11", -1), game("4", "2", 4, result="0-1")], ORDER, challenges=[earlier])
    assert flagged("open-cap", log, "club", settings) == expected


def test_a_challenge_lapses_when_one_of_its_players_leaves():
    log = build(
        [game("4", "2", 2), game("9", "8", 9)],
        ORDER,
        challenges=[challenge("3", "2", 0)],
        events=[event(1, "3", "leave")],
    )
    audit = la.audit(log, "club")
    assert audit.findings.is_empty()
    assert audit.history.standings()["player"].to_list()[:3] == ["1", "4", "2"]


@pytest.mark.parametrize(
    ("settings", "pair", "is_flagged"),
    [
        ({}, ("5", "2"), False),
        ({}, ("5", "1"), True),
        ({}, ("5", "6"), True),
        ({"challenge_range_down": 5}, ("5", "10"), False),
        ({"challenge_range_down": 5}, ("5", "11"), True),
        ({"challenge_range": None}, ("12", "1"), False),
        ({"challenge_range": None}, ("1", "2"), True),
        ({"challenge_range": {1: 2, 11: 5}}, ("10", "8"), False),
        ({"challenge_range": {1: 2, 11: 5}}, ("10", "7"), True),
        ({"challenge_range": "1:2, 11:5"}, ("11", "6"), False),
        ({"challenge_range": "1:2, 11:5"}, ("11", "5"), True),
    ],
)
def test_range_up_and_down(settings, pair, is_flagged):
    assert flagged("challenge-range", build([game(*pair)], ORDER), "club", settings) == ["breach g1"] * is_flagged


def test_range_is_judged_on_the_rungs_at_the_challenge():
    """By the time of their games, 5 has slipped out of range and 6 has slipped into it."""
    games = [game("8", "5", 1), game("5", "2", 9, issued_at=0), game("10", "6", 12, issued_at=0.5)]
    assert flagged("challenge-range", build(games, ORDER), "club") == ["breach g3"]


@pytest.mark.parametrize(("free", "expected"), [(1, ["g3", "g4"]), (2, ["g4"])])
def test_only_a_newcomers_first_challenges_are_free(free, expected):
    lost = {"result": "0-1"}
    games = [game("12", "new", 0, **lost), game("new", "1", 1, **lost), game("new", "2", 2, **lost), game("12", "1", 3)]
    settings = {"free_challenges": free, "challenge_range_down": None}
    assert flagged("challenge-range", build(games, ORDER), "club", settings) == [f"breach {one}" for one in expected]


@pytest.mark.parametrize(("defender", "most"), [("1", 5), ("2", 3)])
def test_the_cap_on_defenses_goes_by_the_defenders_rung(defender, most):
    games = [game(str(rung), defender, rung, 20) for rung in range(3, 4 + most)]
    assert flagged("accept-cap", build(games, ORDER), "ogs") == [f"breach g{most + 1}"]


def test_on_unknown_rungs_only_the_highest_cap_is_proved():
    games = [game("0", "1", -1), *(game(str(rung), "2", rung, 20) for rung in range(3, 9))]
    assert flagged("accept-cap", build(games), "ogs") == ["lead g5", "lead g6", "breach g7"]


@pytest.mark.parametrize(
    ("tables", "expected"),
    [
        ({"vacations": [vacation("1", 2.5, 3 + SECOND)]}, []),
        ({"vacations": [vacation("1", 2.5, 3)]}, ["breach g4"]),
        ({}, ["lead g4"]),
    ],
)
def test_a_defenders_vacation_frees_the_challengers_slot(tables, expected):
    games = [game("5", str(day + 1), day, 9) for day in range(4)]
    assert flagged("challenge-cap", build(games, ORDER, **tables), "ogs") == expected


@pytest.mark.parametrize("check", ["challenge-cap", "concurrent-pair"])
def test_challenges_that_never_became_games_are_judged_and_cited(check):
    made = [challenge("3", "2", 0), challenge("3", "2", 1, "declined", 2)]
    log = build([game("9", "8", 5)], ORDER, challenges=made)
    [found] = audit_one(check, log, "leapfrog", {"challenge_cap": 1, "open_per_pair": 1}).findings.to_dicts()
    assert (found["players"], found["games"], found["source_line"]) == (["3", "2"], [], 2)


def test_challenges_gives_the_club_limits_as_reasons():
    log = build([game("5", "4", 0), game("3", "2", 9, issued_at=0.5)], ORDER)
    rules = la.rule_set("club", no_repeat=True, loser_waits="7d", winner_protected="2d")
    reasons = la.challenges(la.replay(log, rules), "4", at="2024-01-02T12:00Z").reasons
    assert set(reasons.filter(opponent="5")["check"]) == {"repeat-challenge", "loser-wait", "protected-winner"}
    assert set(reasons.filter(opponent="3")["check"]) == {"open-cap", "loser-wait"}
    assert reasons.filter(check="loser-wait")["lifts_at"].dt.day().unique().to_list() == [8]


@pytest.mark.parametrize(("check", "settings"), [("repeat-challenge", {"no_repeat": True}), ("defend-first", {})])
def test_a_missing_game_may_have_been_the_last(check, settings):
    log = build([game("3", "2", 0), game("3", "2", 5)], ORDER, challenges=[challenge("4", "3", 1, "accepted", 1)])
    settings = settings or {"defend_first": "7 days"}
    assert flagged(check, log, "leapfrog", settings) == ["lead g2"]
    assert flagged(check, log, "leapfrog", settings, complete=True) == ["breach g2"]
