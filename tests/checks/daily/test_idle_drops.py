import pytest

import ladder_audit as la
from tests.builders import HOUR, SECOND, audit_one, build, event, game, numbered, published, vacation

MONTHLY = {"idle_drop": 2, "idle_period": "month"}
MIDNIGHT = 12 * HOUR  # times count from noon
END_OF_JANUARY = 30 + MIDNIGHT


def dropped(log, settings, **options):
    found = audit_one("idle-drop", log, "leapfrog", settings, **options).findings
    assert set(found["severity"]) <= {"notice"}
    return sorted(found["players"].list.first())


def draw(one, other, day):
    return game(one, other, day, result="1/2-1/2")


@pytest.mark.parametrize(("last_game", "expected"), [(MIDNIGHT - SECOND, ["1"]), (MIDNIGHT, []), (3, [])])
def test_a_drop_comes_at_the_first_midnight_after_a_full_period(last_game, expected):
    log = build([draw("1", "2", last_game), draw("2", "3", 5), draw("2", "3", 10 + MIDNIGHT)], numbered(3))
    assert dropped(log, {"idle_drop": 1, "idle_period": "10 days"}) == expected


@pytest.mark.parametrize(("day", "expected"), [(END_OF_JANUARY - SECOND, []), (END_OF_JANUARY, ["1"])])
def test_a_month_ends_with_its_last_day(day, expected):
    log = build([draw("2", "3", 5), draw("1", "2", day), draw("2", "3", 35)], numbered(3))
    assert dropped(log, MONTHLY) == expected


def test_a_month_is_that_of_the_ladders_own_zone():
    log = build([draw("2", "3", 5), draw("1", "2", END_OF_JANUARY + HOUR), draw("2", "3", 35)], numbered(3))
    assert dropped(log, MONTHLY | {"tz": "America/Chicago"}) == []


def test_none_passes_another_who_is_dropping():
    history = la.replay(
        build([draw("3", "4", 5)], numbered(5)), la.rule_set("leapfrog", idle_drop=9, idle_period="month")
    )
    assert "".join(history.standings("2024-01-30")["player"]) == "12345"
    assert "".join(history.standings("2024-01-31")["player"]) == "34125"
    assert "Drops for finishing no game in a period" in la.explain(history, "1", until="2024-02-01").summary


def test_a_month_spares_those_who_joined_in_it_or_were_away():
    tables = {"events": [event(2, "new", "join"), event(2, "newer", "join")], "vacations": [vacation("2", 3, 4)]}
    log = build([draw("3", "4", 1), draw("3", "4", 35)], numbered(4), **tables)
    assert dropped(log, MONTHLY) == ["1", "2"]
    assert dropped(log, MONTHLY | {"vacation_pauses": True}) == ["1"]


def test_a_table_after_the_last_game_is_compared_after_the_drops_due_by_then():
    log = build([draw("2", "3", 5)], numbered(4), standings=published("2024-01-31", "2314"))
    assert la.reconcile(log, la.rule_set("leapfrog", **MONTHLY)).matches
    assert not la.reconcile(log, "leapfrog").matches


def test_infer_finds_idle_drops():
    rules = la.rule_set("leapfrog", idle_drop=3, idle_period="month")
    games = [game(str(3 + day % 6), str(2 + day % 6), day) for day in range(0, 85, 7)]
    history = la.replay(build(games, numbered(10)), rules)
    days = ("2024-01-31", "2024-02-29", "2024-03-31")
    tables = [row for day in days for row in published(day, history.standings(day)["player"])]
    found = la.infer(build(games, numbered(10), standings=tables), among="leapfrog")
    assert (found.fit, found.settings) == ("exact", {"idle_drop": 3, "idle_period": "month"})


def test_a_drop_needs_its_period():
    with pytest.raises(la.LadderError, match="idle_drop needs an idle_period"):
        la.rule_set("leapfrog", idle_drop=1)


@pytest.mark.parametrize(
    ("days", "settings", "options", "expected"),
    [
        (range(2, 31, 4), {}, {}, "breach"),
        ([26], {}, {}, "lead"),  # 1 may have played earlier that month
        ([26], {}, {"complete": True}, "breach"),
        (range(2, 31, 4), {"vacation_pauses": True}, {}, "lead"),  # or been away
    ],
)
def test_what_rests_on_an_unproved_drop_is_a_lead(days, settings, options, expected):
    log = build([*(draw("2", "3", day) for day in days), draw("2", "1", 32)], numbered(3))
    found = audit_one("challenge-range", log, "club", MONTHLY | settings, **options).findings
    assert found.filter(found["games"].list.first() == f"g{len(days) + 1}")["severity"].to_list() == [expected]
