"""Day 0 is a Monday at noon, so the weekend runs from 4.5 to 6.5."""

import pytest

from tests.builders import HOUR, SECOND, audit_one, build, flagged, game, status, vacation

IYT, CLOCK = "itsyourturn", {"move_hours": 48}


def waiting_for_b(since, end, away=(), termination="timeout", **options):
    """a moved at `since`, and b never replied. A later game shows that the moves table goes on."""
    games = [game("a", "b", since - HOUR, end, termination=termination), game("c", "d", end)]
    moves = [{"game_id": "g1", "player": "a", "at": since}, {"game_id": "g2", "player": "c", "at": end}]
    return build(games, ["a", "b"], moves=moves, vacations=list(away), **options)


def both(log, **settings):
    return [
        found
        for check in ("wrongful", "missed")
        for found in (f"{check} {one}" for one in flagged(f"{check}-timeout", log, IYT, CLOCK | settings))
    ]


@pytest.mark.parametrize(
    ("end", "expected"),
    [
        (2 - SECOND, ["wrongful breach g1"]),
        (2, []),
        (2 + SECOND, ["missed notice g1"]),
        (2 + HOUR, ["missed notice g1"]),
        (2 + HOUR + SECOND, ["missed breach g1"]),
    ],
)
def test_the_deadline(end, expected):
    assert both(waiting_for_b(0, end)) == expected


def test_a_wrongful_timeout_is_the_operators_fault():
    (finding,) = audit_one("wrongful-timeout", waiting_for_b(0, 1), IYT, CLOCK).findings.to_dicts()
    assert (finding["responsible"], finding["players"][0]) == ("operator", "b")
    assert finding["message"] == "b was timed out in game g1 1 day before the deadline"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "deadline"),
    [
        ({"weekend": "roll"}, 6.5),
        ({"turbo": True}, 5),
        ({"weekend": "pause"}, 7),
        ({"weekend": "roll", "tz": "America/Chicago"}, 6.75),
    ],
)
def test_weekends(settings, deadline):
    assert both(waiting_for_b(3, deadline), **settings) == []
    assert both(waiting_for_b(3, deadline - SECOND), **settings) == ["wrongful breach g1"]
    assert both(waiting_for_b(3, deadline + 2 * HOUR), **settings) == ["missed breach g1"]


@pytest.mark.parametrize(("end", "verdict"), [(6.5 + 2 * HOUR, "lead"), (7 + HOUR, "lead"), (7 + 2 * HOUR, "breach")])
def test_under_the_assumed_weekend_rule_a_paused_clock_must_also_have_run_out(end, verdict):
    assert both(waiting_for_b(3, end)) == [f"missed {verdict} g1"]


@pytest.mark.parametrize(("due", "verdict"), [(4.5 - HOUR / 2, "notice"), (4.5 - 2 * HOUR, "breach")])
def test_a_timeout_due_just_before_the_weekend_may_wait_for_monday(due, verdict):
    assert both(waiting_for_b(due - 2, 6.5)) == [f"missed {verdict} g1"]


def test_a_weekend_timeout_needs_no_moves_but_is_a_lead_if_the_ladder_may_be_turbo():
    log = build([game("a", "b", 0, 5, termination="timeout")])
    assert flagged("wrongful-timeout", log, IYT) == ["lead g1"]
    assert flagged("wrongful-timeout", log, IYT, {"turbo": False}) == ["breach g1"]
    assert status("wrongful-timeout", log, IYT) == "partial"
    assert status("missed-timeout", log, IYT, CLOCK) == "not_checked"


def test_each_ladder_has_its_own_clock():
    games = [game("a", "b", 0, 28 * HOUR, termination="timeout", ladder=name) for name in ("fast", "slow")]
    ladders = [{"ladder": "fast", "move_hours": 28, "turbo": True}, {"ladder": "slow", "move_hours": 72}]
    assert flagged("wrongful-timeout", build(games, ladders=ladders, vacations=[]), IYT, complete=True) == ["breach g2"]


def test_a_vacation_protects_until_a_day_after_the_return():
    away = [vacation("b", 1, 8)]
    assert both(waiting_for_b(0, 3, away)) == ["wrongful breach g1"]
    assert both(waiting_for_b(0, 9 - SECOND, away)) == ["wrongful breach g1"]
    assert both(waiting_for_b(0, 9, away)) == []
    assert both(waiting_for_b(0, 10, away)) == ["missed breach g1"]
    assert both(waiting_for_b(0, 16, [*away, vacation("b", 8.5, 15)])) == []


def test_a_vacation_does_not_protect_the_opponent_or_undo_a_deadline():
    assert both(waiting_for_b(0, 2, [vacation("a", 1, 8)])) == []
    assert both(waiting_for_b(0, 9, [vacation("b", 3, 8)])) == ["missed breach g1"]


def test_a_late_move_and_an_open_game_are_missed_timeouts():
    moves = [{"game_id": "g1", "player": player, "at": at} for player, at in (("a", 0), ("b", 3), ("a", 3.1))]
    log = build([game("a", "b", 0, result="*"), game("c", "d", 9)], ["a", "b"], moves=moves, vacations=[])
    assert flagged("missed-timeout", log, IYT, CLOCK, complete=True) == ["breach g1", "breach g1"]
    assert flagged("missed-timeout", log, IYT, CLOCK) == ["breach g1", "lead g1"]  # the moves table may stop early


def test_without_a_vacations_table_only_the_impossible_is_a_breach():
    def log(end):
        return build(
            [game("a", "b", 0, end, termination="timeout")],
            ["a", "b"],
            moves=[{"game_id": "g1", "player": "a", "at": 0}],
        )

    assert [both(log(end)) for end in (0.5, 1.5, 3)] == [
        ["wrongful breach g1"],
        ["wrongful lead g1"],
        ["missed lead g1"],
    ]


def test_a_game_older_than_the_moves_table_may_have_lost_its_first_moves():
    moves = [{"game_id": "g2", "player": "c", "at": 1}, {"game_id": "g1", "player": "a", "at": 3}]
    log = build([game("a", "b", 0, 3), game("c", "d", 1, 2), game("e", "f", -90, -89)], moves=moves, vacations=[])
    assert flagged("missed-timeout", log, IYT, CLOCK) == ["lead g1"]
    assert flagged("missed-timeout", log, IYT, CLOCK, complete=True) == ["breach g1"]
