"""Deadlines for answering and for playing, and what comes of a challenge that misses one."""

import pytest

import ladder_audit as la
from tests.builders import (
    SECOND,
    audit_one,
    build,
    challenge,
    event,
    flagged,
    game,
    moment,
    numbered,
    order_after,
    vacation,
)

ORDER = numbered(9)
LATER = game("9", "8", 40, result="0-1")


def with_challenges(*made, games=(), **tables):
    return build([*games, LATER], ORDER, challenges=list(made), **tables)


def match(issued, accepted, played, **more):
    """A row of a sheet with one row for each match."""
    unplayed = {"result": None} if played is None else {}
    return game("3", "2", played, issued_at=issued, responded_at=accepted, **more) | unplayed


def sheet(*rows, **options):
    return build([*rows, LATER], ORDER, drop=["started_at"], **options)


def checks(log, rules="club", **options):
    return sorted(la.audit(log, rules, **options).findings.select("check", "severity").rows())


UNANSWERED, OVERDUE = ("unanswered-challenge", "lead"), ("overdue-game", "breach")


@pytest.mark.slow
@pytest.mark.parametrize("dates", [False, True])
@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (match(0, 3, 14), []),
        (match(0, 4, 14), [UNANSWERED]),
        (match(0, 3, 15), [OVERDUE]),
        (match(0, 4, 15), [OVERDUE, UNANSWERED]),
        (match(0, None, 10), []),  # a game answers its challenge
        (match(0, None, 15), [OVERDUE]),
        (match(0, None, 15, termination="walkover"), [UNANSWERED]),
        (match(0, None, 3, termination="walkover"), []),
        (match(0, None, None), [UNANSWERED]),
        (match(0, 1, None), [OVERDUE]),
    ],
)
def test_one_row_for_each_match(row, expected, dates):
    assert checks(sheet(row, dates=dates)) == expected


@pytest.mark.parametrize(("late", "expected"), [(0, []), (SECOND, [OVERDUE, UNANSWERED])])
def test_a_deadline_met_to_the_second_is_kept(late, expected):
    assert checks(sheet(match(0, 3 + late, 14 + late))) == expected


@pytest.mark.parametrize(("end", "expected"), [(14, []), (15, ["breach g1"]), (None, ["breach g1"])])
def test_with_no_challenge_in_the_log_the_time_runs_from_the_games_start(end, expected):
    log = build([game("3", "2", 0, end, "1-0" if end else "*"), LATER], ORDER)
    assert flagged("overdue-game", log, "club") == expected


@pytest.mark.parametrize("row", [game("7", "2", 0, 20), game("7", "2", None, issued_at=0) | {"result": None}])
def test_an_illegal_challenge_has_no_deadline(row):
    log = build([row | {"result": row["result"] and "0-1"}, LATER], ORDER)
    assert checks(log) == [("challenge-range", "breach")]
    assert order_after(log, "club") == ORDER


def test_under_compulsory_challenges_only_those_have_deadlines():
    log = with_challenges(challenge("3", "1", 1), challenge("6", "5", 1), games=[game("2", "1", 0, 13, "0-1")])
    found = audit_one("unanswered-challenge", log, "leapfrog", {"compulsory_challenges": True, "answer_within": "3d"})
    assert found.findings["players"].to_list() == [["5", "6"]]


@pytest.mark.parametrize(
    ("made", "deadline"), [(challenge("3", "2", 0), 3), (challenge("3", "2", 0, "accepted", 1), 14)]
)
def test_the_challenger_wins_at_the_deadline(made, deadline):
    history = la.replay(with_challenges(made), "club")
    assert history.standings(moment(deadline - SECOND))["player"].to_list() == ORDER
    assert history.standings(moment(deadline)).row(1) == ("main", 2, "3", 1, 0, 0)
    assert (
        "3 won by forfeit when their challenge to 2 passed its deadline" in la.explain(history, "2").changes["why"][-1]
    )


@pytest.mark.parametrize("on_expiry", ["nothing", "void"])
def test_otherwise_nobody_moves(on_expiry):
    assert order_after(with_challenges(challenge("3", "2", 0)), la.rule_set("club", on_expiry=on_expiry)) == ORDER


def test_a_late_game_stands_in_place_of_the_forfeit():
    log = with_challenges(challenge("3", "2", 0), games=[game("3", "2", 20, result="0-1")])
    assert order_after(log, "club") == ORDER


def test_a_deadline_after_the_logs_end_comes_only_when_that_time_is_asked_for():
    history = la.replay(with_challenges(challenge("3", "2", 39)), "club")
    assert history.standings()["player"][1] == "2"
    assert history.standings(moment(42))["player"][1] == "3"


def test_an_accepted_challenges_game_may_only_be_missing():
    log = with_challenges(challenge("3", "2", 0, "accepted", 1))
    assert checks(log) == [("overdue-game", "lead")]
    assert checks(log, complete=True) == [OVERDUE]


def test_a_row_that_a_later_export_completes_is_not_also_forfeited():
    assert order_after(sheet(match(0, 1, None), match(0, 1, 5, result="0-1")), "club") == ORDER


@pytest.mark.slow
@pytest.mark.parametrize(
    ("away", "deadline"),
    [
        ([], 14),
        ([vacation("2", 5, 8)], 17),
        ([vacation("2", -5, 2), vacation("3", 1, 4)], 18),  # which overlap
        ([vacation("3", 10, 12), vacation("2", 15, 20)], 21),
        ([vacation("2", 14, 20)], 14),
        ([vacation("7", 5, 8)], 14),
    ],
)
def test_vacations_pause_a_deadline(away, deadline):
    rules = la.rule_set("club", vacation_pauses=True)
    assert checks(sheet(match(0, 1, deadline), vacations=away), rules) == []
    assert checks(sheet(match(0, 1, deadline + SECOND), vacations=away), rules) == [OVERDUE]
    moves = la.replay(sheet(match(0, 1, None), vacations=away), rules).moves
    assert moves.filter(cause="win")["at"].to_list() == [moment(deadline)]


def test_without_the_vacations_a_paused_deadline_is_not_proved():
    assert checks(sheet(match(0, 1, 20)), la.rule_set("club", vacation_pauses=True)) == [("overdue-game", "lead")]


@pytest.mark.parametrize(
    ("challenger", "away", "expected"), [("5", [], ["breach 2"]), ("6", [], []), ("5", [vacation("2", 0, 3)], [])]
)
def test_must_accept_makes_every_legal_challenge_compulsory(challenger, away, expected):
    log = with_challenges(challenge(challenger, "2", 1, "declined", 2), vacations=away)
    assert flagged("refused-challenge", log, "club", {"must_accept": True}) == expected
    assert order_after(log, la.rule_set("club", must_accept=True))[1] == ("5" if expected else "2")


def test_newcomers_enter_at_the_challenge_and_the_challenger_first():
    games = [game("c", "d", 1, result="1/2-1/2"), game("a", "b", 2, result="1/2-1/2", challenger="b", issued_at=0)]
    assert order_after(build(games), "leapfrog") == ["b", "a", "c", "d"]


def test_voiding_an_account_takes_away_its_forfeits_too():
    row = match(0, 1, None) | {"player1": "5", "challenger": "5"}
    for log in (with_challenges(challenge("5", "2", 0)), sheet(row)):
        assert la.compare(log, "club", void_players="2").standings.filter(player="5")["rank"].to_list() == [2, 4]


@pytest.mark.parametrize(
    ("challenged", "played", "expected"),
    [
        ([(0, "accepted"), (4, "accepted"), (9, "accepted")], [4, 9, 12], [0, 1, 2]),  # again on the day of each game
        ([(0, "accepted"), (4, "accepted")], [0, 4], [0, 1]),  # each played at once
        ([(0, None), (20, "accepted")], [20], [None, 0]),
        ([(0, "accepted"), (5, "accepted")], [9], [None, 0]),
        ([(0, "accepted")], [0, 9], [0]),
        ([(0, None)], [60], [0]),
        ([(0, None)], [61], [None]),
        ([(0, "accepted")], [200], [0]),
    ],
)
def test_the_game_of_a_challenge_that_names_none(challenged, played, expected):
    made = [challenge("3", "2", day, response) for day, response in challenged]
    log = build([game("3", "2", day) for day in played], ORDER, challenges=made, dates=True)
    assert la.replay(log, "club").view("challenge_games").collect()["game"].to_list() == expected


def test_a_game_with_its_own_date_challenged_takes_no_other_challenge():
    log = sheet(match(5, 6, 9), challenges=[challenge("3", "2", 0)])
    assert la.replay(log, "club").view("challenge_games").collect()["game"].to_list() == [None, 0]


DOWNWARD = game("2", "3", 20, result="0-1", issued_at=19)  # but upward if 3 has won by forfeit


@pytest.mark.slow
@pytest.mark.parametrize(
    ("made", "settings", "proof"),
    [
        (challenge("3", "2", 0, "accepted", 1), {}, {"complete": True}),
        (challenge("3", "2", 0), {"vacation_pauses": True}, {"vacations": []}),
        (challenge("3", "2", 0), {"vacation_blocks_challenges": True}, {"vacations": []}),
    ],
)
@pytest.mark.parametrize(("check", "later"), [("challenge-range", game("3", "2", 20)), ("loser-wait", DOWNWARD)])
def test_what_rests_on_an_unproved_forfeit_is_a_lead(made, settings, proof, check, later):
    rules = la.rule_set("club", loser_waits="30 days", **settings)
    later = later | {"issued_at": 19}
    assert (check, "lead") in checks(with_challenges(made, games=[later]), rules)
    tables = {"vacations": []} if "vacations" in proof else {}
    assert (check, "breach") in checks(with_challenges(made, games=[later], **tables), rules, complete=not tables)


def test_a_deadline_after_the_logs_end_is_only_a_lead():
    assert checks(sheet(match(38, 39, None)), as_of=moment(60)) == [("overdue-game", "lead")]


@pytest.mark.parametrize(
    ("settings", "played", "record", "returns"),
    [
        ({}, 9, (1, 0), False),
        ({"on_leave": "void"}, 9, (0, 0), False),
        ({"on_leave": "play_on"}, 9, (0, 1), True),
        ({"on_leave": "play_on", "reentry": "join"}, 9, (0, 1), False),
        ({}, 5, (0, 1), False),  # played on the day of leaving
    ],
)
def test_a_game_with_no_start_is_open_from_its_challenge(settings, played, record, returns):
    log = sheet(match(0, 1, played, result="0-1"), events=[event(5, "2", "leave")], dates=True)
    table = la.replay(log, la.rule_set("club", **settings)).standings()
    assert table.filter(player="3").select("wins", "losses").row(0) == record
    assert ("2" in table["player"].to_list()) == returns


def test_a_new_ladders_first_challenge_is_pending_before_any_game():
    history = la.replay(build([match(0, 1, None)], ORDER, drop=["started_at"]), "club")
    assert la.challenges(history, "4").opponents.filter("allowed")["opponent"].to_list() == ["1"]
